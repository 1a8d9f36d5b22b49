//! What differs between languages once their tests are read.

use super::name::TestName;
use crate::Language;
use crate::word::Word;

/// How a language's runners name tests, and where its tests find their helpers.
///
/// [`conventions_of`](super::conventions_of) gives those of a file.
pub trait Conventions {
    /// The language. Its dialects, which can call each other's helpers, all give the same.
    fn language(&self) -> Language;

    /// The name by which other files know a helper with this title.
    fn name_in_other_files(&self, _path: &str, title: &str) -> Word {
        Word::name(title)
    }

    /// Whether a test sees the helpers of the other test files in its folder.
    fn shares_helpers_in_folder(&self) -> bool {
        false
    }

    /// A reported name without what the runner adds to it, such as parameters.
    fn written_name<'n>(&self, reported: &'n str) -> &'n str {
        reported
    }

    /// The name under which the examples in the documentation of `owner` are reported. `owner` is
    /// the item's path inside the file, and empty for the file itself.
    fn doctest_name(&self, path: &str, owner: &str) -> TestName {
        TestName {
            file: path.to_owned(),
            groups: Vec::new(),
            name: owner.to_owned(),
        }
    }

    /// If a reported test can be a doctest, the owners that it may have, likeliest first.
    fn doctest_owners(&self, _reported: &TestName) -> Vec<String> {
        Vec::new()
    }

    /// Set where runners do not report a test's own file. They report the root file of what they
    /// built, and the modules from there to the test's file as its outermost groups.
    fn module_layout(&self) -> Option<&dyn ModuleLayout> {
        None
    }
}

/// Where the modules below a root file are kept.
pub trait ModuleLayout {
    /// Whether `path` is the file of the module that `modules` lead to from `root`.
    fn is_module_file(&self, root: &str, modules: &[&str], path: &str) -> bool;

    /// Whether `path` could be the file of any module below `root`.
    fn is_below(&self, root: &str, path: &str) -> bool;
}

/// A qualified name, then each shorter end of it: `a.b.c`, `b.c`, `c`.
pub(super) fn endings(name: &str, separator: &str) -> Vec<String> {
    let starts = name
        .match_indices(separator)
        .map(|(at, _)| at + separator.len());
    [0].into_iter()
        .chain(starts)
        .map(|start| name[start..].to_owned())
        .collect()
}
