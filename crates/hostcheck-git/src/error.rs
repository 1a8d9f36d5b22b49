use std::error::Error;
use std::path::PathBuf;
use std::{fmt, io};

use crate::{Limit, ObjectId, RepoPath};

pub(crate) type Result<T, E = GitError> = std::result::Result<T, E>;

/// Why a repository could not be read, or a tree could not be exported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GitError {
    /// There is no repository at the path or above it.
    #[error("{} is not a git repository: {cause}", path.display())]
    NotARepository {
        /// The path as it was given.
        path: PathBuf,
        /// What was found instead.
        cause: String,
    },
    /// The repository is of a kind that cannot be read.
    #[error("the repository at {} cannot be read: {cause}", path.display())]
    Unsupported {
        /// The repository's folder.
        path: PathBuf,
        /// What is not supported.
        cause: &'static str,
    },
    /// The name leads to no commit.
    #[error("{name:?} names no commit: {cause}")]
    UnknownRevision {
        /// The name as it was given.
        name: String,
        /// Why not.
        cause: String,
    },
    /// The name fits several refs or ids that differ, such as a branch and a tag.
    #[error("{name:?} is ambiguous: give one of {}", meanings.join(", "))]
    AmbiguousRevision {
        /// The name as it was given.
        name: String,
        /// The full names and ids that it fits.
        meanings: Vec<String>,
    },
    /// An object is not in the repository.
    #[error(
        "the git object {id} is missing; if the clone is partial, fetch the rest with `git fetch --refetch --no-filter`; otherwise `git fsck` shows the damage"
    )]
    MissingObject {
        /// The object.
        id: ObjectId,
    },
    /// An object is not what its id or its use says that it is.
    #[error("the git object {id} is damaged: {cause}")]
    DamagedObject {
        /// The object.
        id: ObjectId,
        /// What is wrong with it.
        cause: String,
    },
    /// A tree or an overlay has an entry that cannot be checked out safely.
    #[error("the entry \"{path}\" {fault}")]
    UnsafeEntry {
        /// The entry's path, or its name alone where the fault is in a tree object.
        path: RepoPath,
        /// What is wrong with it.
        fault: TreeFault,
    },
    /// A tree or an object is past a limit.
    #[error("the revision is too large to check: it has {0}")]
    TooLarge(Limit),
    /// The folder to export into holds something.
    #[error("cannot export into {}: it is not empty", path.display())]
    NotEmpty {
        /// The folder.
        path: PathBuf,
    },
    /// An export could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// The operating system's error.
        cause: io::Error,
    },
    /// Part of the repository could not be read.
    #[error("cannot read {what}: {cause}")]
    Unreadable {
        /// The part.
        what: String,
        /// Why not.
        cause: String,
    },
    /// A patch is malformed, or does not fit the tree.
    #[error("the patch does not apply: {cause}")]
    Patch {
        /// The file that it does not fit, where it could be read that far.
        path: Option<RepoPath>,
        /// What is wrong.
        cause: String,
    },
    /// Two trees do not merge cleanly.
    #[error("the merge has conflicts")]
    Conflict {
        /// The paths in conflict, sorted.
        paths: Vec<RepoPath>,
    },
    /// The caller cancelled the work.
    #[error("the export was cancelled")]
    Cancelled,
}

/// What makes an entry unsafe to check out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TreeFault {
    /// Its name is empty, `.`, `..` or a spelling of `.git`, or holds a slash or a NUL.
    ForbiddenName,
    /// Its directory has two entries of that name.
    Duplicate,
    /// The file system takes it for another entry, as where case is ignored.
    Collision,
}

impl fmt::Display for TreeFault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::ForbiddenName => "has a name that git does not allow",
            Self::Duplicate => "is in its directory twice",
            Self::Collision => "is the same as another on this file system",
        })
    }
}

impl GitError {
    pub(crate) fn unreadable(what: impl fmt::Display, cause: &dyn Error) -> Self {
        Self::Unreadable {
            what: what.to_string(),
            cause: describe(cause),
        }
    }

    pub(crate) fn damaged(id: ObjectId, cause: impl fmt::Display) -> Self {
        let cause = cause.to_string();
        Self::DamagedObject { id, cause }
    }

    pub(crate) fn unsafe_entry(path: &[u8], fault: TreeFault) -> Self {
        let path = path.into();
        Self::UnsafeEntry { path, fault }
    }

    pub(crate) fn write(path: impl Into<PathBuf>, cause: impl Into<io::Error>) -> Self {
        Self::Write {
            path: path.into(),
            cause: cause.into(),
        }
    }
}

/// An error and its causes on one line.
pub(crate) fn describe(error: &dyn Error) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    let mut parts: Vec<_> = chain.map(ToString::to_string).collect();
    parts.dedup();
    parts.join(": ")
}
