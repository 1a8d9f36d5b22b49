//! Telling Python's test files from its other files.

use super::settings::Settings;
use crate::Tree;
use crate::globs::Globs;
use crate::tree::{join, read_text, split};

/// Which files a runner would load as tests, by their names.
pub(super) struct TestNames(Globs);

impl TestNames {
    pub(super) fn new(settings: &Settings) -> Self {
        // A pattern such as `*.py` says nothing of a file; its contents must.
        let configured = settings
            .pytest("python_files")
            .filter(|pattern| !pattern.ends_with("/*.py"));
        let telling = configured.filter(|pattern| *pattern != "*.py");
        let patterns = ["test_*.py", "*_test.py"].into_iter().chain(telling);
        Self(Globs::new(patterns.map(|pattern| format!("**/{pattern}"))))
    }

    pub(super) fn matches(&self, path: &str) -> bool {
        path.ends_with(".py") && self.0.matches(path)
    }

    /// Whether `path` is a test file by its name, or by a doubtful name and its contents.
    pub(super) fn is_test(&self, tree: &dyn Tree, path: &str) -> bool {
        self.matches(path) || is_unittest_file(tree, path)
    }
}

/// unittest also loads names such as `tests.py` and `testing.py`, which source files have too.
pub(super) fn has_unittest_name(path: &str) -> bool {
    let name = split(path).1;
    name.ends_with(".py") && (name.starts_with("test") || name.ends_with("_tests.py"))
}

pub(super) fn is_unittest_file(tree: &dyn Tree, path: &str) -> bool {
    has_unittest_name(path)
        && read_text(tree, path).is_some_and(|text| {
            let is_framework = ["TestCase", "unittest", "import pytest"].map(|w| text.contains(w));
            declares_tests(&text) && is_framework.contains(&true)
        })
}

pub(super) fn declares_tests(text: &str) -> bool {
    text.lines().any(|line| is_test_function(line.trim_start()))
}

fn is_test_function(line: &str) -> bool {
    line.starts_with("def test") || line.starts_with("async def test")
}

/// Whether a file has tests that only pytest would run, or uses pytest.
pub(super) fn needs_pytest(text: &str) -> bool {
    text.lines().any(|line| {
        let plain_class = line.strip_prefix("class Test").is_some_and(|rest| {
            !rest.contains('(') || rest.contains("(object)") || rest.contains("()")
        });
        is_test_function(line) && !line.starts_with("def test_suite(")
            || plain_class && !text.contains("TestCase")
            || ["import pytest", "from pytest "]
                .iter()
                .any(|start| line.starts_with(start))
    })
}

pub(super) fn is_package(tree: &dyn Tree, folder: &str) -> bool {
    tree.contains(&join(folder, "__init__.py"))
}

/// Whether a folder's name says that it holds tests.
pub(super) fn is_named_for_tests(folder: &str) -> bool {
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
