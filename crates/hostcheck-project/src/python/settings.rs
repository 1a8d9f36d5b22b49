//! What a Python project's configuration files say.

use std::collections::BTreeMap;

use hostcheck_syntax::usage::{Usage, read_usage};

use super::ini::Ini;
pub(crate) use crate::runners::PYTEST_FILES;
use crate::toml::Toml;
use hostcheck_tree::path::{join, resolve, split};
use hostcheck_tree::{Files, ReadError};

const PYTEST_KEYS: [&str; 4] = ["testpaths", "python_files", "addopts", "pythonpath"];

/// The configuration in one folder.
#[derive(Default)]
pub struct Settings {
    pub(crate) root: String,
    pub(crate) pyproject: Toml,
    pub(crate) setup_cfg: Ini,
    pub(crate) tox: Ini,
    /// `mypy.ini` and `.mypy.ini`.
    pub(crate) mypy: [Ini; 2],
    pub(crate) setup_py: Usage,
    /// The words of pytest's options; `None` where pytest is not configured here.
    pytest: Option<BTreeMap<&'static str, Vec<String>>>,
}

impl Settings {
    /// Reads the configuration in the folder `root`.
    pub fn read(tree: &Files, root: &str) -> Result<Self, ReadError> {
        let path = |name| join(root, name);
        let pyproject = Toml::read(tree, &path("pyproject.toml"))?;
        let setup_cfg = Ini::read(tree, &path("setup.cfg"))?;
        let tox = Ini::read(tree, &path("tox.ini"))?;
        let setup_py = tree.text(&path("setup.py"))?.unwrap_or_default();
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
                Some(from_toml(&Toml::read(tree, &file)?, &["pytest"]))
            }
            (Some(file), _) => Some(from_ini(&Ini::read(tree, &file)?, "pytest")),
            (None, Some(table)) => Some(from_toml(&pyproject, table)),
            (None, None) => section.map(|(ini, name)| from_ini(ini, name)),
        };
        Ok(Self {
            mypy: [
                Ini::read(tree, &path("mypy.ini"))?,
                Ini::read(tree, &path(".mypy.ini"))?,
            ],
            setup_py: read_usage("setup.py", &setup_py).unwrap_or_default(),
            root: root.to_owned(),
            pyproject,
            setup_cfg,
            tox,
            pytest,
        })
    }

    /// Each statement of the versions of Python that the project supports, such as `>=3.9`.
    pub(crate) fn python_requirements(&self) -> impl Iterator<Item = &str> {
        let poetry = ["tool", "poetry", "dependencies", "python"];
        let stated = [
            self.pyproject.get(&["project", "requires-python"]).as_str(),
            self.pyproject.get(&poetry).as_str(),
            self.setup_cfg.get("options", "python_requires"),
        ];
        (stated.into_iter().flatten()).chain(self.setup_py.values_of(&["python_requires"]))
    }

    pub(crate) fn configures_pytest(&self) -> bool {
        self.pytest.is_some()
    }

    /// The words of one of pytest's options, without their quotes.
    pub(crate) fn pytest(&self, key: &str) -> impl Iterator<Item = &str> + use<'_> {
        let words = self.pytest.as_ref().and_then(|options| options.get(key));
        words
            .into_iter()
            .flatten()
            .map(|word| word.trim_matches(['"', '\'']))
    }

    /// pytest's `testpaths`, from the repository's root.
    pub(crate) fn test_paths(&self) -> Vec<String> {
        let paths = self.pytest("testpaths");
        paths.filter_map(|path| resolve(&self.root, path)).collect()
    }

    /// The folders that hold the project's top-level modules, from the repository's root.
    pub fn import_roots(&self, tree: &Files) -> Vec<String> {
        let tool = self.pyproject.get(&["tool"]);
        let hatch = ["tool", "hatch", "build", "targets", "wheel", "packages"];
        let poetry = self.pyproject.items(&["tool", "poetry", "packages"]).iter();
        // As in `package_dir={"": "src"}`.
        let mut strings = self.setup_py.strings.iter();
        let in_setup_py = strings.find(|it| {
            ["package_dir", ""]
                .iter()
                .all(|key| it.keys.iter().any(|k| k == key))
        });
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
            in_setup_py.map(|it| it.text.as_str()),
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
}
