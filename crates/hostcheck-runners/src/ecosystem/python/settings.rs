//! What a Python project's configuration files say.

use std::collections::BTreeMap;

use super::ini::Ini;
use crate::Tree;
use crate::ecosystem::toml::Toml;
use crate::tree::{join, read_text, resolve, split};

/// The files that are pytest's alone, in the order in which it prefers them.
pub(super) const PYTEST_FILES: [&str; 4] =
    ["pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"];
const PYTEST_KEYS: [&str; 4] = ["testpaths", "python_files", "addopts", "pythonpath"];

/// The configuration in one folder.
pub(super) struct Settings {
    pub(super) root: String,
    pub(super) pyproject: Toml,
    pub(super) setup_cfg: Ini,
    pub(super) tox: Ini,
    /// The words of pytest's options; `None` where pytest is not configured here.
    pytest: Option<BTreeMap<&'static str, Vec<String>>>,
}

impl Settings {
    pub(super) fn read(tree: &dyn Tree, root: &str) -> Self {
        let path = |name| join(root, name);
        let pyproject = Toml::read(tree, &path("pyproject.toml"));
        let [setup_cfg, tox] = ["setup.cfg", "tox.ini"].map(|name| Ini::read(tree, &path(name)));
        let from_toml = |toml: &Toml, table: &[&str]| {
            let words = |key| {
                toml.words(&[table, &[key]].concat())
                    .into_iter()
                    .map(String::from)
            };
            BTreeMap::from(PYTEST_KEYS.map(|key| (key, words(key).collect())))
        };
        let from_ini = |ini: &Ini, section| {
            let words = |key| ini.get(section, key).unwrap_or_default().split_whitespace();
            BTreeMap::from(PYTEST_KEYS.map(|key| (key, words(key).map(String::from).collect())))
        };
        let own_file = PYTEST_FILES
            .into_iter()
            .map(path)
            .find(|file| tree.contains(file));
        let tables: [&[&str]; 2] = [&["tool", "pytest", "ini_options"], &["tool", "pytest"]];
        let table = tables.into_iter().find(|table| pyproject.has(table));
        let sections = [(&tox, "pytest"), (&setup_cfg, "tool:pytest")];
        let section = sections
            .into_iter()
            .find(|(ini, name)| ini.section(name).is_some());
        let pytest = match (own_file, table) {
            (Some(file), _) if file.ends_with(".toml") => {
                Some(from_toml(&Toml::read(tree, &file), &["pytest"]))
            }
            (Some(file), _) => Some(from_ini(&Ini::read(tree, &file), "pytest")),
            (None, Some(table)) => Some(from_toml(&pyproject, table)),
            (None, None) => section.map(|(ini, name)| from_ini(ini, name)),
        };
        Self {
            root: root.to_owned(),
            pyproject,
            setup_cfg,
            tox,
            pytest,
        }
    }

    pub(super) fn configures_pytest(&self) -> bool {
        self.pytest.is_some()
    }

    /// The words of one of pytest's options, without their quotes.
    pub(super) fn pytest(&self, key: &str) -> impl Iterator<Item = &str> + use<'_> {
        let words = self.pytest.as_ref().and_then(|options| options.get(key));
        words
            .into_iter()
            .flatten()
            .map(|word| word.trim_matches(['"', '\'']))
    }

    /// pytest's `testpaths`, from the repository's root.
    pub(super) fn test_paths(&self) -> Vec<String> {
        let paths = self.pytest("testpaths");
        paths.filter_map(|path| resolve(&self.root, path)).collect()
    }

    /// The folders that hold the project's top-level modules, from the repository's root.
    pub(super) fn import_roots(&self, tree: &dyn Tree) -> Vec<String> {
        let tool = self.pyproject.get(&["tool"]);
        let hatch = ["tool", "hatch", "build", "targets", "wheel", "packages"];
        let poetry = self.pyproject.items(&["tool", "poetry", "packages"]).iter();
        let setup_py = read_text(tree, &join(&self.root, "setup.py")).unwrap_or_default();
        let setup_py = setup_py
            .replace('\'', "\"")
            .replace(char::is_whitespace, "");
        let mapping = self
            .setup_cfg
            .get("options", "package_dir")
            .unwrap_or_default();
        let single = [
            tool["setuptools"]["package-dir"][""].as_str(),
            tool["maturin"]["python-source"].as_str(),
            tool["pdm"]["build"]["package-dir"].as_str(),
            tool["uv"]["build-backend"]["module-root"].as_str(),
            mapping
                .lines()
                .find_map(|line| line.strip_prefix('='))
                .map(str::trim),
            (setup_py.split_once("package_dir={\"\":\""))
                .and_then(|(_, rest)| rest.split('"').next()),
        ];
        let declared = (single.into_iter().flatten())
            .chain(
                self.pyproject
                    .words(&["tool", "setuptools", "packages", "find", "where"]),
            )
            .chain(
                self.pyproject
                    .words(&hatch)
                    .into_iter()
                    .map(|package| split(package).0),
            )
            .chain(poetry.map(|package| package["from"].as_str().unwrap_or_default()));
        let mut roots: Vec<String> = declared
            .filter_map(|path| resolve(&self.root, path))
            .collect();
        let src = join(&self.root, "src");
        let has_python = tree.below(&src).iter().any(|path| path.ends_with(".py"));
        if roots.is_empty() {
            let is_layout = has_python && !tree.contains(&join(&src, "__init__.py"));
            roots.push(if is_layout { src } else { self.root.clone() });
        }
        roots.dedup();
        roots
    }

    /// The files in which the project's build records its version, from the repository's root.
    pub(super) fn version_files(&self) -> Vec<String> {
        let tool = self.pyproject.get(&["tool"]);
        let declared = [
            &tool["setuptools_scm"]["write_to"],
            &tool["setuptools_scm"]["version_file"],
            &tool["hatch"]["build"]["hooks"]["vcs"]["version-file"],
            &tool["versioningit"]["write"]["file"],
        ];
        let paths = declared
            .into_iter()
            .filter_map(|path| resolve(&self.root, path.as_str()?));
        let is_version = |name: &str| name.trim_end_matches(".py").trim_matches('_') == "version";
        paths.filter(|path| is_version(split(path).1)).collect()
    }
}
