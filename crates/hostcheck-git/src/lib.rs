//! Revisions, changes and exact exports, read from git objects alone.
//!
//! A [`Repository`] resolves names to commits and compares their histories. A commit's [`Tree`] is
//! read lazily, compared with another, changed by an [`Overlay`], the worktree, a patch or a merge,
//! and exported to a folder.
//!
//! Whoever made the commits may also have written the rest of `.git`. So replace refs, grafts,
//! the commit graph, filters, hooks and uncommitted attributes have no effect, every object is
//! checked against its id as it is read, and nothing in the repository is written.
//!
//! ```
//! use hostcheck_git::{MergeBase, Repository};
//! # let fixture = hostcheck_testkit::TestRepo::new();
//! # fixture.write("a.txt", "one").commit_base();
//! # fixture.write("a.txt", "two").commit("Edit");
//! # let path = fixture.path();
//!
//! let repo = Repository::open(path)?;
//! let (base, unit) = (repo.resolve("main")?.commit(), repo.resolve("unit")?.commit());
//! let MergeBase::Found { commit, .. } = repo.merge_base(base, unit)? else { panic!() };
//! let changes = repo.tree(commit)?.changes(&repo.tree(unit)?)?;
//! assert_eq!(changes[0].path.to_str(), Some("a.txt"));
//! # Ok::<(), hostcheck_git::GitError>(())
//! ```

mod build;
mod changes;
mod directory;
mod entry;
mod error;
mod export;
mod extent;
mod history;
mod id;
mod limits;
mod lines;
mod links;
mod objects;
mod overlay;
mod path;
mod refs;
mod repository;
mod revision;
mod source_tree;
mod tree;
mod uncommitted;

pub use changes::Change;
pub use entry::{Entry, EntryKind, TreeEntry};
pub use error::{GitError, TreeFault};
pub use export::Export;
pub use history::{CommitMessage, MergeBase};
pub use id::ObjectId;
pub use limits::Limit;
pub use lines::added_lines;
pub use links::Followed;
pub use overlay::Overlay;
pub use path::RepoPath;
pub use repository::Repository;
pub use revision::Revision;
pub use tree::Tree;
