//! The packages that a Python project says it needs.

use hostcheck_tree::path::{join, split};
use hostcheck_tree::{Files, ReadError};
use serde_json::Value;

use super::settings::Settings;
use crate::packages::PackageMap;
use crate::toml::Toml;
use crate::yaml::strings;

/// One declared package.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    /// Its name, as written.
    pub name: String,
    /// The name with its extras and versions, as pip takes it.
    pub specifier: String,
    /// Whether every installation of the project has it: it is in no extra or group, and has no marker.
    pub is_always_needed: bool,
    /// Whether it holds only for some interpreters or platforms.
    pub has_a_marker: bool,
}

impl Requirement {
    /// The versions that it allows, such as `>=2,<3`.
    pub fn versions(&self) -> &str {
        let rest = &self.specifier[self.name.len()..];
        let after_extras = rest.split_once(']').map_or(rest, |(_, after)| after);
        after_extras.trim_matches([' ', '(', ')'])
    }

    /// `None` for a comment, an option, a path or an address.
    fn parse(line: &str, is_main: bool) -> Option<Self> {
        let line = line.split('#').next()?.trim().trim_end_matches('\\');
        let specifier = line.split(';').next()?.split(" --").next()?.trim();
        let end = specifier.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
        let (name, rest) = specifier.split_at(end.unwrap_or(specifier.len()));
        let is_named = name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && !rest.starts_with([':', '+', '/']);
        is_named.then(|| Self {
            name: name.to_owned(),
            specifier: specifier.to_owned(),
            is_always_needed: is_main && !line.contains(';'),
            has_a_marker: line.contains(';'),
        })
    }
}

/// Every package that the project's manifests and lists of requirements name.
pub fn declared(tree: &Files, settings: &Settings) -> Result<Vec<Requirement>, ReadError> {
    let (root, pyproject) = (settings.root.as_str(), &settings.pyproject);
    let mut found = Vec::new();
    let mut add = |text: &str, is_main| {
        found.extend(
            text.lines()
                .filter_map(|line| Requirement::parse(line, is_main)),
        )
    };
    let values = |keys: &[&str]| pyproject.entries(keys).map(|(_, value)| value);
    strings(pyproject.get(&["project", "dependencies"])).for_each(|it| add(it, true));
    let hatch = values(&["tool", "hatch", "envs"])
        .flat_map(|it| [&it["dependencies"], &it["extra-dependencies"]]);
    let groups = values(&["project", "optional-dependencies"])
        .chain(values(&["dependency-groups"]))
        .chain(values(&["tool", "pdm", "dev-dependencies"]))
        .chain([pyproject.get(&["tool", "uv", "dev-dependencies"])])
        .chain(hatch);
    groups.flat_map(strings).for_each(|it| add(it, false));

    // Poetry and Pipenv have a key for each package, whose value is a version or a table.
    let (poetry, pipfile) = (
        pyproject.get(&["tool", "poetry"]),
        Toml::read(tree, &join(root, "Pipfile"))?,
    );
    let main = [&poetry["dependencies"], pipfile.get(&["packages"])].map(|it| (it, true));
    let groups = values(&["tool", "poetry", "group"]).map(|it| &it["dependencies"]);
    let groups = groups.chain([&poetry["dev-dependencies"], pipfile.get(&["dev-packages"])]);
    for (table, is_main) in main.into_iter().chain(groups.map(|it| (it, false))) {
        let entries = table.as_object().into_iter().flatten();
        for (name, value) in entries.filter(|(name, _)| *name != "python") {
            add(name, is_main && value.is_string());
        }
    }

    add(
        settings
            .setup_cfg
            .get("options", "install_requires")
            .unwrap_or_default(),
        true,
    );
    let extras = settings.setup_cfg.section("options.extras_require");
    extras
        .iter()
        .flat_map(|it| &it.entries)
        .for_each(|(_, list)| add(list, false));
    settings
        .tox
        .sections
        .iter()
        .filter_map(|it| it.get("deps"))
        .for_each(|list| add(list, false));
    settings
        .setup_py
        .values_of(&["install_requires"])
        .for_each(|it| add(it, true));
    settings
        .setup_py
        .values_of(&["extras_require", "tests_require"])
        .for_each(|it| add(it, false));
    for path in tree.below(root).iter().filter(|path| is_list(root, path)) {
        add(
            &tree.text(path)?.unwrap_or_default(),
            *path == join(root, "requirements.txt"),
        );
    }
    Ok(found)
}

/// The packages whose versions the project dictates to uv, whatever is asked for elsewhere.
pub fn overridden(settings: &Settings) -> impl Iterator<Item = Requirement> {
    let lines = strings((settings.pyproject).get(&["tool", "uv", "override-dependencies"]));
    lines.filter_map(|line| Requirement::parse(line, false))
}

/// The name that the text of an `environment.yml` gives its conda environment.
pub fn conda_name(text: &str) -> Option<String> {
    crate::yaml::parse(text)?["name"].as_str().map(String::from)
}

/// Whether `path` is a list of requirements of the project in `root`.
fn is_list(root: &str, path: &str) -> bool {
    let folder = split(path).0;
    path.ends_with(".txt")
        && path.contains("requirements")
        && (folder == root || split(folder).0 == root)
}

/// Whether the project has a `conftest.py`, or names pytest or a plugin of it in a manifest or a
/// list of requirements.
pub(super) fn requires_pytest(
    tree: &Files,
    packages: &PackageMap<'_>,
    settings: &Settings,
) -> Result<bool, ReadError> {
    let root = settings.root.as_str();
    let sections = [&settings.setup_cfg, &settings.tox]
        .into_iter()
        .flat_map(|ini| &ini.sections);
    let mut in_ini = sections
        .flat_map(|section| &section.entries)
        .flat_map(|(_, value)| value.lines());
    if in_ini.any(names_pytest)
        || settings
            .setup_py
            .strings
            .iter()
            .any(|it| names_pytest(&it.text))
        || toml_names_pytest(&settings.pyproject)
        || toml_names_pytest(&Toml::read(tree, &join(root, "Pipfile"))?)
    {
        return Ok(true);
    }
    for path in tree.below(root) {
        let (folder, name) = split(path);
        if name == "conftest.py" && !packages.leaves_out(folder)
            || is_list(root, path)
                && tree
                    .text(path)?
                    .unwrap_or_default()
                    .lines()
                    .any(names_pytest)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a requirement or a command, such as `pytest-cov>=5` or `python -m pytest`, names it.
fn names_pytest(line: &str) -> bool {
    let code = line.split('#').next().unwrap_or_default();
    let mut words = code.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
    words.any(|word| word.split('-').next() == Some("pytest"))
}

/// Tools list requirements as keys or as strings, in tables of their own choice.
fn toml_names_pytest(toml: &Toml) -> bool {
    let mut pending = vec![toml.get(&[])];
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) if names_pytest(text) => return true,
            Value::Object(table) if table.keys().any(|key| names_pytest(key)) => return true,
            Value::Object(table) => {
                let settings = table
                    .iter()
                    .filter(|(key, _)| !["description", "keywords"].contains(&key.as_str()));
                pending.extend(settings.map(|(_, value)| value));
            }
            Value::Array(items) => pending.extend(items),
            _ => {}
        }
    }
    false
}
