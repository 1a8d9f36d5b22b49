//! Where one Python project keeps its tests.

use std::collections::BTreeSet;
use std::sync::Arc;

use hostcheck_syntax::usage::TestForm;
use hostcheck_tree::path::{ancestors, join, resolve, split};
use hostcheck_tree::{Globs, ReadError};

use super::shipping::Distribution;
use super::test_files::{TestNames, has_unittest_name, is_named_for_tests, is_package};
use crate::project::{Ecosystem, Purpose};
use crate::python::settings::Settings;
use crate::roles::decision::{FileRole, Reason};
use crate::roles::ecosystem::{Convention, Firmness};
use crate::roles::names::mentions_tests;
use crate::roles::once_map::OnceMap;
use crate::roles::trees::{ParsedTree, Trees};
use crate::runners::Runner;

/// Libraries that only tests have a use for.
const TEST_LIBRARIES: [&str; 4] = ["factory", "hypothesis", "mock", "django.test"];

pub(super) struct PythonLayout<'a> {
    trees: Arc<Trees<'a>>,
    root: String,
    pub(super) names: TestNames,
    pub(super) distribution: Distribution,
    /// The folders that are on the import path.
    pub(super) import_roots: BTreeSet<String>,
    /// Whether pytest is told to look for tests in files of any name.
    any_name: bool,
    test_paths: Vec<String>,
    /// Text files whose examples are run.
    doctests: Globs,
    /// The files and folders that the base's configuration loads into pytest.
    plugins: BTreeSet<String>,
    runs_pytest: bool,
    is_test_folder: OnceMap<String, bool>,
}

impl<'a> PythonLayout<'a> {
    pub(super) fn read(trees: Arc<Trees<'a>>, root: &str) -> Result<Self, ReadError> {
        let base = &trees.base;
        let settings = Settings::read(base.files, root)?;
        let distribution = Distribution::new(base.files, &settings);
        let mut import_roots = BTreeSet::from_iter(settings.import_roots(base.files));
        import_roots.insert(root.to_owned());
        let extra = settings.pytest("pythonpath");
        import_roots.extend(extra.filter_map(|path| resolve(root, path)));

        let invocations = trees.trace(Purpose::Tests).invocations.iter();
        let is_pytest = |word: &String| word.ends_with("pytest");
        let pytest_lines =
            invocations.filter(|it| it.folder == root && it.words.iter().any(is_pytest));
        let given: Vec<&str> = pytest_lines
            .flat_map(|it| &it.words)
            .map(String::as_str)
            .collect();
        let configured = settings.pytest("addopts").flat_map(str::split_whitespace);
        let options: Vec<&str> = configured.chain(given.iter().copied()).collect();

        let mut modules = option_values(&options, "-p");
        let paths = base.files.below(root).iter();
        for conftest in paths.filter(|path| split(path).1 == "conftest.py") {
            let usage = base.usage_with(conftest, ["pytest_plugins"])?;
            modules.extend(usage.values_of(&["pytest_plugins"]).map(String::from));
        }
        // Where the product is a plugin, what is loaded is what is under test.
        modules.retain(|module| !module.is_empty() && !distribution.is_plugin);
        let plugins = import_roots.iter().flat_map(|root| {
            let paths = modules.iter().map(|it| join(root, &it.replace('.', "/")));
            paths.flat_map(|path| [format!("{path}.py"), path])
        });
        let doctests = option_values(&options, "--doctest-glob");
        let runs_pytest = !given.is_empty();
        Ok(Self {
            root: root.to_owned(),
            names: TestNames::new(&settings),
            any_name: settings
                .pytest("python_files")
                .any(|pattern| split(pattern).1 == "*.py"),
            test_paths: settings.test_paths(),
            doctests: Globs::new(doctests.iter().map(|pattern| format!("**/{pattern}"))),
            plugins: plugins.collect(),
            runs_pytest,
            is_test_folder: OnceMap::default(),
            distribution,
            import_roots,
            trees,
        })
    }

    pub(super) fn convention(&self, path: &str) -> Result<Option<Convention>, ReadError> {
        let tree = self.trees.deciding(path);
        let found = |role, firmness, reason| Ok(Some(Convention::because(role, firmness, reason)));
        if self.may_hold_doctests(path) && tree.text(path)?.contains(">>>") {
            return found(FileRole::Test, Firmness::Final, Reason::DeclaresTests);
        }
        let (is_module, is_named) = (path.ends_with(".py"), self.names.matches(path));
        for folder in ancestors(split(path).0).take_while(|folder| *folder != self.root) {
            if *self
                .is_test_folder
                .get(folder.to_owned(), || self.holds_the_suite(folder))?
            {
                let is_test = is_named || is_module && tree.usage(path)?.declares_tests();
                let role = if is_test {
                    FileRole::Test
                } else {
                    FileRole::Support
                };
                return found(role, Firmness::Folder, Reason::Convention);
            }
        }
        if ancestors(path).any(|above| self.plugins.contains(above)) {
            return found(FileRole::Support, Firmness::Name, Reason::NamedByCommand);
        }
        let is_collected = is_named || is_module && (self.any_name || self.is_listed(path));
        if !is_collected && !has_unittest_name(path) {
            return Ok(None);
        }
        let usage = tree.usage(path)?;
        if is_collected && usage.declares_tests() && usage.asserts || is_unittest_file(tree, path)?
        {
            return found(FileRole::Test, Firmness::Name, Reason::DeclaresTests);
        }
        // The runner imports these whether or not they hold tests. In a package of the base, such
        // a module is more likely the product's, as `t_test.py` is in one for statistics.
        let is_imported = is_named || has_unittest_name(path) && !tree.is_base && !self.runs_pytest;
        let has_classes = [TestForm::PlainClass, TestForm::DerivedClass]
            .iter()
            .any(|it| usage.tests.contains(it));
        let is_product = tree.is_base
            && is_package(tree.files, split(path).0)
            && !has_classes
            && !imports_framework(tree, path)?;
        match is_imported && !is_product {
            true if usage.declares_tests() => {
                found(FileRole::Test, Firmness::Name, Reason::Convention)
            }
            true => found(FileRole::Support, Firmness::Name, Reason::Convention),
            false => Ok(None),
        }
    }

    fn is_listed(&self, path: &str) -> bool {
        self.test_paths.iter().any(|listed| listed == path)
    }

    /// Whether all that lies in `folder` is the suite's.
    fn holds_the_suite(&self, folder: &str) -> Result<bool, ReadError> {
        let ((parent, name), tree) = (split(folder), self.trees.deciding(folder));
        let files = tree.files;
        let is_django_app = name.ends_with("_tests") && files.contains(&join(folder, "apps.py"));
        let is_listed = self.is_listed(folder) && !self.import_roots.contains(folder);
        if is_django_app
            || self.distribution.is_own_package(folder)
            || !is_named_for_tests(folder) && !is_listed
        {
            return Ok(false);
        } else if is_named_for_tests(folder) && parent == self.root && name != "testing" {
            return Ok(true);
        }
        let (mut tests, mut has_others) = (Vec::new(), false);
        for path in files
            .below(folder)
            .iter()
            .filter(|path| path.ends_with(".py"))
        {
            if self.names.matches(path) || is_unittest_file(tree, path)? {
                tests.push(path);
            } else {
                has_others |= !["__init__.py", "conftest.py"].contains(&split(path).1);
            }
        }
        // A package's `testing` is what it offers to its users' tests.
        let is_offered = name == "testing"
            && (is_package(files, parent)
                || is_package(files, folder) && !tests.iter().any(|path| split(path).0 == folder));
        if is_named_for_tests(folder) {
            return Ok(!is_offered && !tests.is_empty());
        }
        // `testpaths` often names the source too, for its doctests.
        let is_named = mentions_tests(name)
            || name.ends_with("tests")
            || ["unittest", "testcases", "integration", "t"].contains(&name);
        Ok(if has_others {
            is_named
        } else {
            !tests.is_empty()
        })
    }

    /// Unasked, pytest runs `test*.txt`, and any text file that `testpaths` names.
    fn may_hold_doctests(&self, path: &str) -> bool {
        let name = split(path).1;
        self.doctests.matches(path) && !name.ends_with(".py")
            || name.ends_with(".rst") && self.is_listed(path)
            || name.ends_with(".txt") && (self.is_listed(path) || name.starts_with("test"))
    }
}

/// Whether a file such as `tests.py` declares tests, as opposed to a function such as `test_link`.
fn is_unittest_file(tree: &ParsedTree<'_>, path: &str) -> Result<bool, ReadError> {
    if !has_unittest_name(path) {
        return Ok(false);
    }
    let usage = tree.usage(path)?;
    Ok(usage.tests.contains(&TestForm::DerivedClass)
        || usage.declares_tests() && imports_framework(tree, path)?)
}

pub(super) fn imports_framework(tree: &ParsedTree<'_>, path: &str) -> Result<bool, ReadError> {
    let runners = Runner::all_of(Ecosystem::Python).flat_map(|runner| runner.modules);
    let frameworks: Vec<&str> = runners.chain(&TEST_LIBRARIES).copied().collect();
    let usage = tree.usage_with(path, frameworks.iter().copied())?;
    Ok(usage.imports.iter().any(|it| {
        let mut rests = frameworks.iter().filter_map(|name| it.strip_prefix(name));
        rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
    }))
}

/// The values that `words` give an option, in any of the ways to write one.
fn option_values(words: &[&str], option: &str) -> Vec<String> {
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
