use gix::index::entry::Stat;

use crate::{Entry, RepoPath};

/// A file, link or submodule in the export.
pub(super) struct Written {
    pub(super) path: RepoPath,
    pub(super) entry: Entry,
    pub(super) stat: Stat,
    pub(super) content: Content,
}

/// How a written file relates to its blob.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    /// Git, reading the file, would get the blob.
    Matches,
    /// It is what a clone has, but git would get another blob from it: a Git LFS file, or a text
    /// file that was committed with the wrong line ends.
    Differs,
    /// It is a Git LFS pointer, in place of the file that this names.
    LfsPointer,
    /// It is the blob, which could not be put in its `working-tree-encoding`.
    Unconverted,
}
