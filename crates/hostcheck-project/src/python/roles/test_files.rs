//! The names of Python's test files and folders.

use crate::python::settings::Settings;
use hostcheck_tree::Files;
use hostcheck_tree::Globs;
use hostcheck_tree::path::{join, split};

/// Which files a runner would load as tests, by their names.
pub(crate) struct TestNames(Globs);

impl TestNames {
    pub(crate) fn new(settings: &Settings) -> Self {
        // A pattern such as `*.py` says nothing of a file; its contents must.
        let configured = settings
            .pytest("python_files")
            .filter(|pattern| !pattern.ends_with("/*.py"));
        let telling = configured.filter(|pattern| *pattern != "*.py");
        let patterns = ["test_*.py", "*_test.py"].into_iter().chain(telling);
        Self(Globs::new(patterns.map(|pattern| format!("**/{pattern}"))))
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        path.ends_with(".py") && self.0.matches(path)
    }
}

/// unittest also loads names such as `tests.py` and `testing.py`, which source files have too.
pub(super) fn has_unittest_name(path: &str) -> bool {
    let name = split(path).1;
    name.ends_with(".py") && (name.starts_with("test") || name.ends_with("_tests.py"))
}

pub(crate) fn is_package(tree: &Files, folder: &str) -> bool {
    tree.contains(&join(folder, "__init__.py"))
}

/// Whether a folder's name says that it holds tests.
pub(crate) fn is_named_for_tests(folder: &str) -> bool {
    let name = split(folder).1.trim_matches('_');
    [
        "test",
        "tests",
        "testing",
        "unittests",
        "testsuite",
        "test_suite",
    ]
    .contains(&name)
        || name.ends_with("_tests")
        || name.ends_with("-tests")
        || name.starts_with("tests_")
}
