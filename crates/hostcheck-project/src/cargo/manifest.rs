//! Giving the unit's `Cargo.toml` the base's keys for testing or linting, and keeping the rest.

use serde_json::Value;

use super::MANIFEST;
use super::packages::{DEVELOPMENT, Dependency, NORMAL, Packages, dependencies};
use crate::Purpose;
use crate::toml::{Edit, Toml};
use hostcheck_tree::path::{join, resolve, route, within};
use hostcheck_tree::{Files, ReadError};
use hostcheck_tree::{Globs, rooted};

/// The keys of a target that say whether and how it is tested.
const TARGET_KEYS: [&str; 3] = ["test", "doctest", "harness"];
/// The keys of a profile that turn failures off.
const PROFILE_KEYS: [&str; 2] = ["debug-assertions", "overflow-checks"];

pub(crate) struct Restoration<'a> {
    /// The manifest's folder.
    pub(crate) folder: &'a str,
    pub(crate) base_tree: &'a Files,
    pub(crate) unit_tree: &'a Files,
    pub(crate) base_packages: &'a Packages,
    pub(crate) unit_packages: &'a Packages,
}

impl Restoration<'_> {
    /// The restored manifest; `None` where the unit's stands as it is.
    pub(crate) fn apply(
        &self,
        purpose: Purpose,
        base: &[u8],
        unit: &[u8],
    ) -> Result<Option<Vec<u8>>, ReadError> {
        let is_new = base.is_empty();
        let (Some(base), Some(unit)) = (&Toml::parse(base), &Toml::parse(unit)) else {
            return Ok(None);
        };
        let mut edit = Edit::new(unit);
        let in_both = |table| base.has(&[table]) && unit.has(&[table]);
        if in_both("workspace") {
            self.members(&mut edit, base, unit);
        }
        match purpose {
            Purpose::Checks if is_new => {}
            Purpose::Checks => {
                // New packages may inherit lints that the base did not have.
                if in_both("workspace") && base.has(&["workspace", "lints"]) {
                    edit.copy(base, &["workspace", "lints"]);
                }
                if in_both("package") {
                    edit.copy(base, &["lints"]);
                }
            }
            Purpose::Tests => {
                if unit.has(&["package"]) {
                    edit.copy(base, &["test"]);
                }
                if in_both("package") {
                    edit.copy(base, &["package", "autotests"]);
                    self.targets(&mut edit, base, unit);
                    default_features(&mut edit, base, unit);
                    self.test_dependencies(&mut edit, base, unit)?;
                }
                profiles(&mut edit, base, unit);
                self.shared_dependencies(&mut edit, base, unit)?;
            }
        }
        Ok(edit.finish())
    }

    /// Whether the unit still has a package at `path`.
    fn survives(&self, path: &str) -> bool {
        let folder = resolve(self.folder, path);
        folder.is_some_and(|folder| self.unit_tree.contains(&join(&folder, MANIFEST)))
    }

    /// The base's members stay members. The unit's new ones do too, since its source may need them.
    fn members(&self, edit: &mut Edit<'_>, base: &Toml, unit: &Toml) {
        let listed = |toml: &Toml, key, folder: &str| {
            let patterns = toml.words(&["workspace", key]).into_iter();
            Globs::new(patterns.filter_map(|pattern| rooted(self.folder, pattern))).matches(folder)
        };
        let kept = self.base_packages.iter().map(|(folder, _)| folder);
        let kept = kept.filter(|folder| self.unit_tree.contains(&join(folder, MANIFEST)));
        let kept: Vec<&str> = kept.collect();
        for key in ["members", "default-members"] {
            let keys = ["workspace", key];
            if key == "default-members" && !base.has(&keys) {
                edit.copy(base, &keys);
                continue;
            }
            let dropped = kept.iter().filter(|folder| {
                listed(base, key, folder)
                    && !listed(unit, key, folder)
                    && !listed(base, "exclude", folder)
            });
            let dropped = dropped.map(|folder| Value::from(route(self.folder, folder)));
            let all: Vec<Value> = unit.items(&keys).iter().cloned().chain(dropped).collect();
            if !all.is_empty() {
                edit.set(&keys, &all.into());
            }
        }
        let keys = ["workspace", "exclude"];
        let hides_nothing = |path: &&Value| {
            let folder = path.as_str().and_then(|path| resolve(self.folder, path));
            let hides = |folder: String| kept.iter().any(|kept| within(&folder, kept));
            base.items(&keys).contains(path) || !folder.is_some_and(hides)
        };
        if unit.has(&keys) {
            let allowed = unit.items(&keys).iter().filter(hides_nothing);
            edit.set(&keys, &allowed.cloned().collect());
        }
    }

    /// The base's targets are tested as they were. A new one may be unable to have a harness.
    fn targets(&self, edit: &mut Edit<'_>, base: &Toml, unit: &Toml) {
        let had = |path: &str| self.base_tree.contains(&join(self.folder, path));
        if base.has(&["lib"]) || had("src/lib.rs") {
            for key in TARGET_KEYS {
                edit.copy(base, &["lib", key]);
            }
        }
        for kind in ["bin", "example", "bench"] {
            let mut targets = unit.items(&[kind]).to_vec();
            for target in &mut targets {
                let name = target["name"].as_str().unwrap_or_default();
                let declared = base.items(&[kind]).iter().find(|old| old["name"] == name);
                let was_found = kind == "bin"
                    && (had(&format!("src/bin/{name}.rs"))
                        || had(&format!("src/bin/{name}/main.rs"))
                        || had("src/main.rs") && base.get(&["package", "name"]) == name);
                let old = declared.or(was_found.then_some(&Value::Null));
                if let (Some(old), Some(target)) = (old, target.as_object_mut()) {
                    for key in TARGET_KEYS {
                        match &old[key] {
                            Value::Null => target.remove(key),
                            value => target.insert(key.to_owned(), value.clone()),
                        };
                    }
                }
            }
            if !targets.is_empty() {
                edit.set(&[kind], &targets.into());
            }
        }
    }

    /// What the base's tests depend on stays available to them, as the base chose it.
    fn test_dependencies(
        &self,
        edit: &mut Edit<'_>,
        base: &Toml,
        unit: &Toml,
    ) -> Result<(), ReadError> {
        let unit_normal = dependencies(unit, &NORMAL);
        let source_uses = |name: &str| unit_normal.iter().any(|dependency| dependency.name == name);
        for dependency in dependencies(base, &DEVELOPMENT) {
            // A crate that the source also uses must be of the source's version.
            if !source_uses(dependency.name) {
                self.restore_source(edit, unit, &dependency);
            }
        }
        let unit_development = dependencies(unit, &DEVELOPMENT);
        for mut dependency in dependencies(base, &NORMAL[..1]) {
            let name = dependency.name;
            if source_uses(name)
                || unit_development.iter().any(|other| other.name == name)
                || !self.tests_mention(name)?
            {
                continue;
            }
            let mut source = dependency.source.clone();
            source.as_object_mut().map(|keys| keys.remove("optional"));
            let table = dependency.keys.len() - 2;
            dependency.keys[table] = DEVELOPMENT[0];
            dependency.source = &source;
            self.restore_source(edit, unit, &dependency);
        }
        Ok(())
    }

    /// A workspace's shared dependencies and its patches, where only tests use them.
    fn shared_dependencies(
        &self,
        edit: &mut Edit<'_>,
        base: &Toml,
        unit: &Toml,
    ) -> Result<(), ReadError> {
        let only_tests_use = |name: &str| {
            Ok(!self.unit_packages.use_in(&NORMAL, name)
                && (self.base_packages.use_in(&DEVELOPMENT, name) || self.tests_mention(name)?))
        };
        for (name, source) in base.entries(&["workspace", "dependencies"]) {
            let keys = vec!["workspace", "dependencies", name];
            if unit.has(&["workspace"]) && unit.get(&keys) != source && only_tests_use(name)? {
                self.restore_source(edit, unit, &Dependency { keys, name, source });
            }
        }
        for (registry, _) in unit.entries(&["patch"]) {
            for (name, _) in unit.entries(&["patch", registry]) {
                if only_tests_use(name)? {
                    edit.copy(base, &["patch", registry, name]);
                }
            }
        }
        Ok(())
    }

    fn restore_source(&self, edit: &mut Edit<'_>, unit: &Toml, base: &Dependency<'_>) {
        // A package of this tree has the unit's version, and may have moved or gone.
        let stands = base.source["path"].as_str().is_some_and(|path| {
            !self.survives(path) || unit.get(&base.keys)["path"].as_str() == Some(path)
        });
        if !stands && !only_gained_features(base.source, unit.get(&base.keys)) {
            edit.set(&base.keys, base.source);
        }
    }

    /// Whether the base's tests or doctests, in or below this folder, name a crate.
    fn tests_mention(&self, name: &str) -> Result<bool, ReadError> {
        let path = format!("{}::", name.replace('-', "_"));
        let files = self.base_tree.below(self.folder).iter();
        for file in files.filter(|file| file.ends_with(".rs")) {
            let text = self.base_tree.text(file)?.unwrap_or_default();
            let is_named_in = |code: &str| {
                let is_in_a_path = |c: char| c.is_alphanumeric() || "_:".contains(c);
                let mut places = code.match_indices(&path);
                places.any(|(at, _)| !code[..at].ends_with(is_in_a_path))
            };
            let is_integration_test = file.contains("tests/");
            if is_integration_test && text.contains(&path)
                || inline_test_lines(&text).any(is_named_in)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The lines of a source file's doctests, and those from its inline module of tests onwards.
fn inline_test_lines(text: &str) -> impl Iterator<Item = &str> {
    let (mut is_fenced, mut is_in_tests, mut previous) = (false, false, "");
    text.lines().map(str::trim).filter(move |line| {
        is_in_tests |=
            previous == "#[cfg(test)]" && line.starts_with("mod ") && line.ends_with('{');
        is_fenced ^= line.starts_with("//") && line.contains("```");
        previous = line;
        is_fenced || is_in_tests
    })
}

/// The unit's new examples and exempt tests may need the features that it added.
fn only_gained_features(base: &Value, unit: &Value) -> bool {
    let parts = |source: &Value| {
        let version = || {
            [("version".to_owned(), source.clone())]
                .into_iter()
                .collect()
        };
        let mut keys = source.as_object().cloned().unwrap_or_else(version);
        let features = keys
            .remove("features")
            .and_then(|list| list.as_array().cloned());
        (keys, features.unwrap_or_default())
    };
    let ((old, had), (new, has)) = (parts(base), parts(unit));
    old == new && had.iter().all(|feature| has.contains(feature))
}

/// Features that were on by default stay on while they exist, since tests may hang on them.
fn default_features(edit: &mut Edit<'_>, base: &Toml, unit: &Toml) {
    let keys = ["features", "default"];
    let normal = dependencies(unit, &NORMAL);
    let exists = |feature: &str| {
        let name = feature.split(['/', '?']).next().unwrap_or_default();
        let is_usable = |dependency: &Dependency<'_>| {
            dependency.name == name.trim_start_matches("dep:")
                && (feature.contains('/') || dependency.source["optional"] == true)
        };
        unit.has(&["features", feature]) || normal.iter().any(is_usable)
    };
    let (old, mut features) = (base.words(&keys), unit.words(&keys));
    let dropped = old
        .into_iter()
        .filter(|old| !features.contains(old) && exists(old));
    let dropped: Vec<&str> = dropped.collect();
    if !dropped.is_empty() {
        features.extend(dropped);
        edit.set(&keys, &features.into());
    }
}

fn profiles(edit: &mut Edit<'_>, base: &Toml, unit: &Toml) {
    edit.copy(base, &["profile", "test"]);
    for toml in [base, unit] {
        let profiles = toml.entries(&["profile"]).map(|(name, _)| name);
        // A new profile that is not one of cargo's own is one that the base's command does not use.
        let is_used = |name: &&str| match *name {
            "test" => false,
            "dev" | "release" => true,
            custom => base.has(&["profile", custom]) && unit.has(&["profile", custom]),
        };
        for profile in profiles.filter(is_used) {
            for key in PROFILE_KEYS {
                edit.copy(base, &["profile", profile, key]);
                for (package, _) in toml.entries(&["profile", profile, "package"]) {
                    edit.copy(base, &["profile", profile, "package", package, key]);
                }
            }
        }
    }
}
