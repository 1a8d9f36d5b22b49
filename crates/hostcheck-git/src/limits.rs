use std::fmt;

use crate::error::{GitError, Result};

/// A bound on the size of a revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Two million files and directories in a tree.
    Entries,
    /// 256 MiB of paths in a tree.
    PathBytes,
    /// 256 directories above a file.
    Depth,
    /// 1 GiB in one object.
    ObjectBytes,
    /// 16 GiB of files in an export.
    ExportBytes,
    /// 1 GiB in a patch, or in the files that a patch or a worktree changes.
    UncommittedBytes,
}

impl Limit {
    pub(crate) const fn value(self) -> u64 {
        match self {
            Self::Entries => 2_000_000,
            Self::PathBytes => 256 << 20,
            Self::Depth => 256,
            Self::ObjectBytes | Self::UncommittedBytes => 1 << 30,
            Self::ExportBytes => 16 << 30,
        }
    }

    pub(crate) fn check(self, amount: u64) -> Result<()> {
        if amount > self.value() {
            return Err(GitError::TooLarge(self));
        }
        Ok(())
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.value();
        match self {
            Self::Entries => write!(formatter, "more than {value} files and directories"),
            Self::PathBytes => write!(formatter, "more than {} MiB of paths", value >> 20),
            Self::Depth => write!(formatter, "directories more than {value} deep"),
            Self::ObjectBytes => write!(formatter, "a file of more than {} GiB", value >> 30),
            Self::ExportBytes => write!(formatter, "more than {} GiB of files", value >> 30),
            Self::UncommittedBytes => write!(
                formatter,
                "more than {} GiB of uncommitted files; ignore what is built",
                value >> 30
            ),
        }
    }
}
