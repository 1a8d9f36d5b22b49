//! Paths, globs and trees of files.
//!
//! [`SourceTree`] is the one trait through which files are read, whether they lie in git, in a
//! folder or in memory. [`Files`] is such a tree with its paths listed. Every read can fail, and a
//! failure is never reported as an absent file: that could hide a lost test.

mod files;
mod globs;
mod links;
pub mod os;
pub mod parallel;
pub mod path;
pub mod program;
mod source_tree;
pub mod text;

pub use files::{Files, ReadError};
pub use globs::{Globs, rooted};
pub use links::{Destination, follow};
pub use source_tree::{Folder, MAX_SOURCE_BYTES, MemoryTree, PathKind, SourceTree};
