use gix::objs::tree;

use crate::{ObjectId, RepoPath};

/// What a tree's entry is: git's file mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntryKind {
    /// A plain file.
    File,
    /// A file with its run bit set.
    Executable,
    /// A symbolic link, whose blob is its target.
    Symlink,
    /// A commit of another repository.
    Submodule,
    /// A tree.
    Directory,
}

impl EntryKind {
    /// Whether it is a plain or an executable file.
    pub fn is_file(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }

    /// Whether its id names a blob: a file or a link.
    pub fn is_blob(self) -> bool {
        self.is_file() || self == Self::Symlink
    }

    /// The mode as a tree object spells it, in octal.
    pub fn mode(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
            Self::Directory => "40000",
        }
    }

    pub(crate) fn of(mode: tree::EntryMode) -> Self {
        match mode.kind() {
            tree::EntryKind::Blob => Self::File,
            tree::EntryKind::BlobExecutable => Self::Executable,
            tree::EntryKind::Link => Self::Symlink,
            tree::EntryKind::Commit => Self::Submodule,
            tree::EntryKind::Tree => Self::Directory,
        }
    }
}

/// What a tree holds at some path. Equal entries have equal content and mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    /// Its mode.
    pub kind: EntryKind,
    /// Its blob, tree or commit.
    pub id: ObjectId,
}

impl Entry {
    pub(crate) fn directory(id: ObjectId) -> Self {
        let kind = EntryKind::Directory;
        Self { kind, id }
    }

    /// Its id, if it is a directory.
    pub(crate) fn subtree(self) -> Option<ObjectId> {
        (self.kind == EntryKind::Directory).then_some(self.id)
    }
}

/// An entry with its path from the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeEntry {
    /// Where it is.
    pub path: RepoPath,
    /// What it is.
    pub entry: Entry,
}
