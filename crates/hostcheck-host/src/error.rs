use std::io;
use std::path::PathBuf;

use hostcheck_audit::StoreError;
use hostcheck_git::GitError;
use hostcheck_protocol::{DocumentError, DocumentProblem, InvalidUnitId};

use crate::check_error::CheckError;

/// Why a closeout gave no verdict. Nothing was recorded, unless the error is [`Error::Store`] and says otherwise.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The path is not in a git repository.
    #[error(transparent)]
    NotARepository(RepositoryError),
    /// The base or the revision names no commit, or several.
    #[error(transparent)]
    UnknownRevision(RepositoryError),
    /// The repository could not be read.
    #[error(transparent)]
    Repository(RepositoryError),
    /// A workload, contract, manifest, report or policy is wrong.
    #[error(transparent)]
    Document(#[from] DocumentError),
    /// The list given to [`Closeout::checks`](crate::Closeout::checks) is wrong.
    #[error("in the list of checks: {0}")]
    Checks(DocumentProblem),
    /// A registered check's name is taken, blank, or holds a colon.
    #[error("a check cannot be registered as `{0}`: the name is taken, blank, or holds a colon")]
    CheckName(String),
    /// The unit's id is not a usable one.
    #[error(transparent)]
    UnitId(#[from] InvalidUnitId),
    /// The unit type requires a contract, and none was given.
    #[error("the unit type `{0}` requires a contract")]
    ContractRequired(String),
    /// The withheld tests could not be read.
    #[error("the withheld tests at {}: {cause}", path.display())]
    #[non_exhaustive]
    Withheld {
        /// The folder, or the file in it.
        path: PathBuf,
        /// What is wrong.
        cause: io::Error,
    },
    /// The store could not be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The caller cancelled the closeout.
    #[error("the closeout was cancelled")]
    Cancelled,
}

/// What is wrong with a repository or a ref, in words.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct RepositoryError(Box<dyn std::error::Error + Send + Sync>);

impl Error {
    pub(crate) fn git(error: GitError) -> Self {
        let variant = match error {
            GitError::NotARepository { .. } => Self::NotARepository,
            GitError::UnknownRevision { .. } | GitError::AmbiguousRevision { .. } => {
                Self::UnknownRevision
            }
            GitError::Cancelled => return Self::Cancelled,
            _ => Self::Repository,
        };
        variant(RepositoryError(error.into()))
    }

    pub(crate) fn unreadable(cause: CheckError) -> Self {
        Self::Repository(RepositoryError(cause.to_string().into()))
    }
}
