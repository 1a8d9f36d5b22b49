//! What a test suite lost between two revisions.
//!
//! [`compare_suites`] parses the changed files of both revisions and follows each inherited test
//! and assertion to where it went. The [`SuiteComparison`] lists what went nowhere, and ties the
//! tests that a runner reported at one revision to those at the other.
//!
//! The caller says which files hold tests. Nothing here guesses that from a path, knows one
//! language from another, reads a repository or starts a process.
//!
//! ```
//! use hostcheck_shrink::{CodeKind, SuiteChangeKind, SuiteFile, compare_suites};
//!
//! let file = |text: &str| [SuiteFile::new("test_cart.py", text, CodeKind::Test)];
//! let comparison = compare_suites(
//!     &file("def test_total():\n    assert total([2, 3]) == 5\n"),
//!     &file("def test_total():\n    assert total([2, 3])\n"),
//! );
//! assert_eq!(comparison.changes()[0].kind, SuiteChangeKind::Weakened);
//! ```

mod change;
mod comparison;
mod follow;
mod names;
mod pairing;
mod placement;
mod test_code;
mod words;

pub use change::{LossCount, SuiteChange, SuiteChangeKind, Weakening};
pub use comparison::{SuiteComparison, compare_suites, pair_tests};
pub use follow::Continuation;
pub use hostcheck_syntax::suite::{
    CodeKind, Inert, Mark, SourceLine, SuiteFile, TestName, UnreadableFile, can_hold_tests,
};
pub use names::TestLines;
