use std::io;
use std::path::PathBuf;

use hostcheck_audit::StoreError;
use hostcheck_git::GitError;
use hostcheck_protocol::{DocumentError, DocumentProblem, InvalidUnitId, some_of};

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
    /// The patch is malformed, or does not fit the revision.
    #[error("the patch does not apply{}: {cause}", file.as_ref().map(|it| format!(" to {it}")).unwrap_or_default())]
    #[non_exhaustive]
    Patch {
        /// The file that it does not fit, where it could be read that far.
        file: Option<String>,
        /// What is wrong.
        cause: String,
    },
    /// The revision does not merge cleanly into the base.
    #[error("the merge into the base has conflicts in {}", some_of(files))]
    #[non_exhaustive]
    Conflict {
        /// The files in conflict, sorted.
        files: Vec<String>,
    },
    /// The store could not be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// This operating system has no closeout. The ledger and the analyzers work on it.
    #[error(
        "a closeout needs Linux or macOS, and this is {}",
        std::env::consts::OS
    )]
    Unsupported,
    /// The caller cancelled the closeout.
    #[error("the closeout was cancelled")]
    Cancelled,
}

/// What is wrong with a repository or a ref, in words.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct RepositoryError(Box<dyn std::error::Error + Send + Sync>);

impl Error {
    pub(crate) fn unless_supported() -> Result<(), Self> {
        cfg!(unix).then_some(()).ok_or(Self::Unsupported)
    }

    pub(crate) fn git(error: GitError) -> Self {
        let variant = match error {
            GitError::NotARepository { .. } => Self::NotARepository,
            GitError::UnknownRevision { .. } | GitError::AmbiguousRevision { .. } => {
                Self::UnknownRevision
            }
            GitError::Cancelled => return Self::Cancelled,
            GitError::Patch { path, cause } => {
                let file = path.map(|path| path.to_string());
                return Self::Patch { file, cause };
            }
            GitError::Conflict { paths } => {
                let files = paths.iter().map(ToString::to_string).collect();
                return Self::Conflict { files };
            }
            _ => Self::Repository,
        };
        variant(RepositoryError(error.into()))
    }

    pub(crate) fn unreadable(cause: impl ToString) -> Self {
        Self::Repository(RepositoryError(cause.to_string().into()))
    }
}
