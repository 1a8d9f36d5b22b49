//! The Cargo target that each Rust file of a package belongs to, whatever is turned on.

use std::collections::{HashMap, HashSet};

use hostcheck_syntax::Language;
use hostcheck_syntax::conditions::{Condition, PartKind, read_parts};
use hostcheck_tree::path::{ancestors, join, relative, resolve, split};
use hostcheck_tree::{Files, ReadError};
use serde_json::Value;

use super::left_out::conditions;
use crate::cargo::MANIFEST;
use crate::toml::Toml;

/// Each kind of target, with the folder in which cargo finds them unasked.
const KINDS: [(&str, &str); 4] = [
    ("bin", "src/bin"),
    ("test", "tests"),
    ("bench", "benches"),
    ("example", "examples"),
];

/// How a file comes to be in a crate.
#[derive(Clone)]
pub(super) struct Membership {
    /// The root file of the target.
    pub(super) root: String,
    /// Whether the target is a benchmark or an example, and is not tested.
    pub(super) is_sample: bool,
    pub(super) required_features: Vec<String>,
    /// Each file on the way from the root, with the conditions over the `mod` that leads on.
    pub(super) way: Vec<(String, Vec<Condition>)>,
}

/// The folder and the manifest of the nearest package above a file.
pub(super) fn package_of<'a>(
    files: &Files,
    path: &'a str,
) -> Result<Option<(&'a str, Toml)>, ReadError> {
    for folder in ancestors(split(path).0) {
        let manifest = Toml::read(files, &join(folder, MANIFEST))?;
        if manifest.has(&["package"]) {
            return Ok(Some((folder, manifest)));
        }
    }
    Ok(None)
}

/// The files that a package's targets declare. One in several targets gets the first, and
/// benchmarks and examples come last.
pub(super) fn memberships(
    files: &Files,
    package: &str,
    manifest: &Toml,
) -> Result<HashMap<String, Membership>, ReadError> {
    let mut found = HashMap::new();
    for target in targets(files, package, manifest) {
        // A root, a `mod.rs` and a file named by `path` keep their modules beside them.
        let mut pending = vec![(target.root.clone(), true, target)];
        while let Some((path, keeps_beside, membership)) = pending.pop() {
            if found.contains_key(&path) || !files.contains(&path) {
                continue;
            }
            let text = files.text(&path)?.unwrap_or_default();
            let beside = split(&path).0;
            let own_folder = if keeps_beside {
                beside
            } else {
                path.trim_end_matches(".rs")
            };
            let parts = read_parts(Language::Rust, &text).ok();
            for (parts, module) in parts
                .iter()
                .flat_map(|p| p.modules.iter().map(move |m| (p, m)))
            {
                let inline = parts
                    .enclosing(module.part)
                    .filter_map(|part| match &part.kind {
                        PartKind::Module(name) if !name.is_empty() => Some(name),
                        _ => None,
                    });
                let inline: Vec<&String> = inline.collect();
                let folder =
                    (inline.iter().rev()).fold(own_folder.to_owned(), |f, name| join(&f, name));
                let mut follow = |file: Option<String>, keeps_beside, own: &Option<Condition>| {
                    let mut over = conditions(parts, module.part);
                    over.extend(own.clone());
                    let mut inner = membership.clone();
                    inner.way.push((path.clone(), over));
                    pending.extend(file.map(|file| (file, keeps_beside, inner)));
                };
                for (named, condition) in &module.paths {
                    let from = if inline.is_empty() { beside } else { &folder };
                    follow(resolve(from, named), true, condition);
                }
                // The usual file is the module only where no `path` applies.
                let named = module.paths.iter().map(|(_, condition)| condition.clone());
                if let Some(named) = named.collect::<Option<Vec<_>>>() {
                    let otherwise = (!named.is_empty())
                        .then(|| Condition::Not(Box::new(Condition::Any(named))));
                    let stem = join(&folder, &module.name);
                    follow(Some(format!("{stem}.rs")), false, &otherwise);
                    follow(Some(format!("{stem}/mod.rs")), true, &otherwise);
                }
            }
            found.insert(path, membership);
        }
    }
    Ok(found)
}

/// The files of the Cargo package in a folder that only its examples and benchmarks have.
pub fn sample_targets(files: &Files, package: &str) -> Result<HashSet<String>, ReadError> {
    let manifest = Toml::read(files, &join(package, MANIFEST))?;
    if !manifest.has(&["package"]) {
        return Ok(HashSet::new());
    }
    let members = memberships(files, package, &manifest)?.into_iter();
    Ok(members
        .filter(|(_, it)| it.is_sample)
        .map(|(path, _)| path)
        .collect())
}

/// The targets that a manifest lists, and those that cargo finds by their place.
fn targets(files: &Files, package: &str, manifest: &Toml) -> Vec<Membership> {
    let mut all = Vec::new();
    let mut add = |root: &str, kind: &str, listed: &Value| {
        let features = listed["required-features"].as_array().into_iter().flatten();
        all.extend(resolve(package, root).map(|root| {
            Membership {
                root,
                is_sample: ["bench", "example"].contains(&kind) && listed["test"] != true,
                required_features: features
                    .filter_map(|f| Some(f.as_str()?.to_owned()))
                    .collect(),
                way: Vec::new(),
            }
        }));
    };
    let named = |keys, usual| manifest.get(keys).as_str().unwrap_or(usual);
    add(named(&["lib", "path"], "src/lib.rs"), "lib", &Value::Null);
    add(
        named(&["package", "build"], "build.rs"),
        "build",
        &Value::Null,
    );
    for (kind, folder) in KINDS {
        for listed in manifest.items(&[kind]) {
            let name = listed["name"].as_str().unwrap_or_default();
            if let Some(path) = listed["path"].as_str() {
                add(path, kind, listed);
                continue;
            }
            add(&format!("{folder}/{name}.rs"), kind, listed);
            add(&format!("{folder}/{name}/main.rs"), kind, listed);
            if kind == "bin" && *manifest.get(&["package", "name"]) == name {
                add("src/main.rs", kind, listed);
            }
        }
        if kind == "bin" {
            add("src/main.rs", kind, &Value::Null);
        }
        let place = join(package, folder);
        for inside in files
            .below(&place)
            .iter()
            .filter_map(|path| relative(&place, path))
        {
            let name = inside
                .strip_suffix("/main.rs")
                .or(inside.strip_suffix(".rs"));
            if name.is_some_and(|name| !name.contains('/')) {
                add(&join(folder, inside), kind, &Value::Null);
            }
        }
    }
    all
}
