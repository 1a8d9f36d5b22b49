//! Which files of a Python project belong to its suite and to its configuration.

use std::collections::BTreeSet;

use super::checks::TOOLS;
use super::manifest;
use super::settings::{PYTEST_FILES, Settings};
use super::test_files::{
    TestNames, declares_tests, has_unittest_name, is_named_for_tests, is_package, is_unittest_file,
};
use crate::ecosystem::ProjectLayout;
use crate::globs::Globs;
use crate::tree::{ancestors, join, read_text, relative, resolve, split, within};
use crate::{Project, Purpose, Role, Tree};

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.cfg", "tox.ini"];
const TASK_FILES: [&str; 2] = ["noxfile.py", "tox.toml"];
const TEST_CONFIG: [&str; 3] = ["conftest.py", ".coveragerc", ".coveragerc.toml"];
const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];
const DATA_FOLDERS: [&str; 5] = [
    "testdata",
    "test_data",
    "test-data",
    "__snapshots__",
    "cassettes",
];
/// What the runners and common plugins import. A new top-level module of such a name would be loaded.
const RUNNER_MODULES: &str = "\
    __init__ _hypothesis_pytestplugin _pytest anyio argparse ast bdb code coverage dataclasses \
    difflib doctest exceptiongroup execnet faker faulthandler fnmatch getopt gettext hypothesis \
    importlib iniconfig inspect json linecache locale logging mock packaging pathlib pdb pkgutil \
    platform pluggy pprint py pygments pytest runpy shlex shutil signal syrupy tempfile textwrap \
    tokenize tomli tomllib traceback typeguard unittest uuid warnings xdist";
/// Words that, after `test`, name a module of helpers.
const HELPER_WORDS: [&str; 5] = ["util", "helper", "base", "support", "common"];

pub(super) struct PythonLayout<'a> {
    root: &'a str,
    base: &'a dyn Tree,
    unit: &'a dyn Tree,
    names: TestNames,
    /// Whether pytest is told to look for tests in files of any name.
    any_name: bool,
    test_paths: Vec<String>,
    /// Text files whose examples are run.
    doctests: Globs,
    /// The folders that are on the import path.
    import_roots: BTreeSet<String>,
    /// The modules that the base's configuration loads into pytest.
    plugins: BTreeSet<String>,
    runs_unittest: bool,
}

impl<'a> PythonLayout<'a> {
    pub(super) fn new(project: &'a Project, base: &'a dyn Tree, unit: &'a dyn Tree) -> Self {
        let settings = Settings::read(base, &project.root);
        let mut import_roots = BTreeSet::from_iter(settings.import_roots(base));
        import_roots.insert(project.root.clone());
        let extra = settings.pytest("pythonpath");
        import_roots.extend(extra.filter_map(|path| resolve(&project.root, path)));
        let doctests = option_values(&settings, "--doctest-glob");
        let modules = plugin_modules(base, &settings);
        let files = import_roots.iter().flat_map(|root| {
            let paths = modules
                .iter()
                .map(move |module| join(root, &module.replace('.', "/")));
            paths.flat_map(|path| [format!("{path}.py"), path])
        });
        Self {
            root: &project.root,
            names: TestNames::new(&settings),
            any_name: settings
                .pytest("python_files")
                .any(|pattern| split(pattern).1 == "*.py"),
            test_paths: settings.test_paths(),
            doctests: Globs::new(doctests.iter().map(|pattern| format!("**/{pattern}"))),
            plugins: files.collect(),
            runs_unittest: !project
                .test
                .as_ref()
                .is_some_and(|line| line.contains("pytest")),
            import_roots,
            base,
            unit,
        }
    }

    /// The base decides what a file or folder is, and the unit only where the base lacks it.
    fn judge(&self, path: &str) -> &'a dyn Tree {
        let in_base = self.base.contains(path) || !self.base.below(path).is_empty();
        if in_base { self.base } else { self.unit }
    }

    fn is_suite_folder(&self, folder: &str) -> bool {
        let (parent, name) = split(folder);
        let tree = self.judge(folder);
        let mut modules = tree
            .below(folder)
            .iter()
            .filter(|path| path.ends_with(".py"));
        if DATA_FOLDERS.contains(&name) {
            true
        } else if name.ends_with("_tests") && tree.contains(&join(folder, "apps.py")) {
            // A Django app, such as `lab_tests`.
            false
        } else if is_named_for_tests(folder) {
            // A package's `testing` is what it offers to its users' tests.
            let is_shipped = name == "testing"
                && (is_package(tree, parent)
                    || is_package(tree, folder) && !self.has_own_tests(tree, folder));
            parent == self.root && name != "testing"
                || !is_shipped && modules.any(|path| self.names.is_test(tree, path))
        } else if self.test_paths.iter().any(|path| path == folder) {
            // `testpaths` often names the source too, for its doctests.
            let mut modules = modules
                .filter(|path| !path.ends_with("/__init__.py"))
                .peekable();
            let is_own =
                |path: &String| self.names.is_test(tree, path) || path.ends_with("/conftest.py");
            !self.import_roots.contains(folder)
                && modules.peek().is_some()
                && (name.ends_with("tests")
                    || name
                        .split(['_', '-'])
                        .any(|word| ["test", "unittest", "testcases", "testsuite"].contains(&word))
                    || ["spec", "specs", "e2e", "integration", "t"].contains(&name)
                    || modules.all(is_own))
        } else {
            false
        }
    }

    fn has_own_tests(&self, tree: &dyn Tree, folder: &str) -> bool {
        let mut files = tree.below(folder).iter();
        files.any(|path| split(path).0 == folder && self.names.is_test(tree, path))
    }

    fn in_suite_folder(&self, path: &str) -> bool {
        let mut folders = ancestors(split(path).0).take_while(|folder| *folder != self.root);
        within(self.root, path) && folders.any(|folder| self.is_suite_folder(folder))
    }

    fn suite_role(&self, path: &str) -> Role {
        let tree = self.judge(path);
        let text = || read_text(tree, path).unwrap_or_default();
        if self.may_hold_doctests(path) && text().contains(">>>") {
            return Role::Test;
        }
        if self.in_suite_folder(path) {
            let holds_tests =
                self.names.matches(path) || path.ends_with(".py") && declares_tests(&text());
            return if holds_tests {
                Role::Test
            } else {
                Role::Support
            };
        }
        if ancestors(path).any(|above| self.plugins.contains(above)) {
            return Role::Support;
        }
        let is_named = self.names.matches(path);
        let is_collected = is_named
            || self.test_paths.iter().any(|listed| listed == path)
            || self.any_name && path.ends_with(".py");
        let asserts = |text: String| declares_tests(&text) && text.contains("assert");
        if is_collected && asserts(text()) || is_unittest_file(tree, path) {
            return Role::Test;
        }
        // The runner imports these whether or not they hold tests.
        let is_new = !self.base.contains(path);
        let is_helper = || HELPER_WORDS.iter().any(|word| split(path).1.contains(word));
        let is_loaded =
            is_named || has_unittest_name(path) && (is_new && self.runs_unittest || is_helper());
        let is_shipped = || {
            let signs = [
                "class Test",
                "TestCase",
                "Test):",
                "Tests):",
                "pytest",
                "unittest",
            ];
            let text = text();
            !is_new
                && !is_helper()
                && is_package(tree, split(path).0)
                && !signs.iter().any(|sign| text.contains(sign))
        };
        match is_loaded && !is_shipped() && !self.is_imported_by_source(tree, path) {
            true if declares_tests(&text()) => Role::Test,
            true => Role::Support,
            false => Role::Source,
        }
    }

    /// Unasked, pytest runs `test*.txt`, and any text file that `testpaths` names.
    fn may_hold_doctests(&self, path: &str) -> bool {
        let (name, is_listed) = (
            split(path).1,
            self.test_paths.iter().any(|listed| listed == path),
        );
        self.doctests.matches(path) && !name.ends_with(".py")
            || name.ends_with(".rst") && is_listed
            || name.ends_with(".txt") && (is_listed || name.starts_with("test"))
    }

    fn is_imported_by_source(&self, tree: &dyn Tree, path: &str) -> bool {
        let module = split(path).1.trim_end_matches(".py");
        let imports = |line: &str| {
            let mut words = line
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|w| !w.is_empty());
            matches!(words.next(), Some("import" | "from")) && words.any(|word| word == module)
        };
        let others = tree.below(self.root).iter().filter(|other| {
            other.ends_with(".py") && !has_unittest_name(other) && !self.names.matches(other)
        });
        let mut importers = others.filter(|other| {
            read_text(tree, other)
                .is_some_and(|text| text.contains(module) && text.lines().any(imports))
        });
        importers.any(|other| !other.ends_with("conftest.py") && !self.in_suite_folder(other))
    }

    /// Whether Python or a tool would load `path` by itself, because it lies on the import path.
    fn is_loaded_from_the_path(&self, path: &str, is_tool: impl Fn(&str) -> bool) -> bool {
        self.import_roots.iter().any(|root| {
            let Some(inside) = relative(root, path) else {
                return false;
            };
            let top = inside.split('/').next().unwrap_or_default();
            let module = top.split('.').next().unwrap_or_default();
            let is_new = !self.base.contains(&join(root, &format!("{module}.py")))
                && self.base.below(&join(root, module)).is_empty();
            let is_code = [".py", ".pyc", ".so"].iter().any(|end| path.ends_with(end));
            // Metadata beside the code can declare plugins.
            top.ends_with(".dist-info")
                || top.ends_with(".egg-info")
                || top.ends_with(".pth")
                    && read_text(self.judge(path), path).is_some_and(|text| !text.contains('\0'))
                || is_code
                    && (["sitecustomize", "usercustomize"].contains(&module)
                        || is_new && is_tool(module))
        })
    }
}

impl ProjectLayout for PythonLayout<'_> {
    fn role(&self, purpose: Purpose, path: &str) -> Role {
        let (folder, name) = split(path);
        if !within(self.root, folder) && !within(folder, self.root) {
            return Role::Source;
        }
        let is_config = TASK_FILES.contains(&name)
            || match purpose {
                Purpose::Tests => {
                    let is_runner = |module: &str| {
                        module.starts_with("pytest_")
                            || RUNNER_MODULES.split(' ').any(|m| m == module)
                    };
                    TEST_CONFIG.contains(&name)
                        || PYTEST_FILES.contains(&name)
                        || self.is_loaded_from_the_path(path, is_runner)
                }
                Purpose::Checks => {
                    let is_tool = |module: &str| TOOLS.iter().any(|tool| tool.name == module);
                    IGNORE_FILES.contains(&name)
                        || TOOLS.iter().any(|tool| tool.files.contains(&name))
                        || self.is_loaded_from_the_path(path, is_tool)
                }
            };
        match purpose {
            _ if is_config => Role::Config,
            Purpose::Tests if MANIFESTS.contains(&name) && self.in_suite_folder(path) => {
                Role::Support
            }
            _ if MANIFESTS.contains(&name) => Role::Manifest,
            Purpose::Tests if within(self.root, path) => self.suite_role(path),
            _ => Role::Source,
        }
    }

    fn restore(
        &self,
        purpose: Purpose,
        path: &str,
        base: Option<&[u8]>,
        unit: Option<&[u8]>,
    ) -> Option<Vec<u8>> {
        let [old, new] = [base, unit].map(Option::unwrap_or_default);
        manifest::restore(purpose, split(path).1, old, new).or(unit.map(<[u8]>::to_vec))
    }
}

/// The values that `addopts` gives an option, in any of the ways to write one.
fn option_values(settings: &Settings, option: &str) -> Vec<String> {
    let words: Vec<&str> = settings
        .pytest("addopts")
        .flat_map(|w| w.split_whitespace())
        .collect();
    let values =
        words
            .iter()
            .enumerate()
            .filter_map(|(at, word)| match word.strip_prefix(option)? {
                "" => words.get(at + 1).copied(),
                attached => Some(attached.trim_start_matches('=')),
            });
    values
        .map(|value| value.trim_matches(['"', '\'']).to_owned())
        .collect()
}

/// The plugins that `-p` and `pytest_plugins` name, unless the project's product is a plugin.
fn plugin_modules(tree: &dyn Tree, settings: &Settings) -> Vec<String> {
    let manifests =
        ["pyproject.toml", "setup.cfg", "setup.py"].map(|name| join(&settings.root, name));
    let mut manifests = manifests.iter().filter_map(|path| read_text(tree, path));
    if manifests.any(|text| text.contains("pytest11")) {
        return Vec::new();
    }
    let mut modules = option_values(settings, "-p");
    let conftests = tree
        .below(&settings.root)
        .iter()
        .filter(|path| split(path).1 == "conftest.py");
    for text in conftests.filter_map(|path| read_text(tree, path)) {
        let assigned = text
            .split_once("pytest_plugins")
            .map(|(_, rest)| rest.trim_start_matches([' ', '=']));
        let list = assigned.and_then(|rest| match rest.starts_with(['[', '(']) {
            true => rest.split([']', ')']).next(),
            false => rest.lines().next(),
        });
        let quoted = list
            .unwrap_or_default()
            .split(['"', '\''])
            .skip(1)
            .step_by(2);
        modules.extend(quoted.map(String::from));
    }
    modules.retain(|module| !module.is_empty());
    modules
}
