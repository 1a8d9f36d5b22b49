//! What a test suite lost between two revisions.
//!
//! [`compare`] parses the changed files of both revisions and follows each inherited test and
//! assertion to where it went. The [`Comparison`] lists what went nowhere, and ties the tests that a
//! runner reported at one revision to those at the other.
//!
//! [`graft`] puts the base's inline tests and doctests back into the revision's source, so that
//! they can be run against it.
//!
//! Nothing here reads a repository or starts a process.
//!
//! ```
//! use hostcheck_shrink::{ChangeKind, SourceFile, compare};
//!
//! let file = |text: &'static str| [SourceFile { path: "test_cart.py", bytes: text.as_bytes() }];
//! let comparison = compare(
//!     &file("def test_total():\n    assert total([2, 3]) == 5\n"),
//!     &file("def test_total():\n    assert total([2, 3])\n"),
//! );
//! assert_eq!(comparison.changes()[0].kind, ChangeKind::Weakened);
//! ```

mod change;
mod comparison;
mod follow;
mod graft;
mod heirs;
mod names;
mod pairing;
mod placement;
mod side;
mod words;

pub use change::{Change, ChangeKind, FileLoss, Location, TestName, Unreadable};
pub use comparison::{Comparison, SourceFile, can_hold_tests, compare};
pub use follow::Continuation;
pub use graft::{Exempt, Graft, Reader, Twin, feeds_doctests, graft, is_test_module};
pub use hostcheck_syntax::suite::{Inert, Mark};
pub use names::{Locator, count_tests, locate};
