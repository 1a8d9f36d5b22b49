use std::io;
use std::path::PathBuf;

use hostcheck_state::{Damage, InvalidCheck};

/// Why a ledger refused to record or to answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LedgerError {
    /// The check is invalid. Nothing was written.
    #[error(transparent)]
    Invalid(#[from] InvalidCheck),
    /// An entry is not a one-line JSON object with its key. Nothing was written.
    #[error("the entry cannot be stored: {reason}")]
    #[non_exhaustive]
    InvalidEntry {
        /// What is wrong with it.
        reason: String,
    },
    /// An entry's line would be over the limit. Nothing was written.
    #[error("the record would be {length} bytes long, and the limit is {limit}")]
    #[non_exhaustive]
    TooLong {
        /// The line's length in bytes.
        length: usize,
        /// The limit in bytes.
        limit: usize,
    },
    /// The text is not a checkpoint.
    #[error("{token:?} is not a checkpoint: one reads `hc1-`, a number, `-` and 64 hex digits")]
    #[non_exhaustive]
    InvalidCheckpoint {
        /// The text.
        token: String,
    },
    /// The append failed, and the file holds none of it.
    #[error("not recorded in {}: {cause}", path.display())]
    #[non_exhaustive]
    NotRecorded {
        /// The file.
        path: PathBuf,
        /// What failed.
        cause: io::Error,
    },
    /// The append failed and so did undoing it: the file may hold some or all of it.
    #[error(
        "the outcome is unknown: appending to {} failed ({cause}), and so did undoing it ({rollback})",
        path.display()
    )]
    #[non_exhaustive]
    OutcomeUnknown {
        /// The file.
        path: PathBuf,
        /// Why the append failed.
        cause: io::Error,
        /// Why it could not be undone.
        rollback: io::Error,
    },
    /// The file exists and cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What failed.
        cause: io::Error,
    },
    /// A line that the answer depends on cannot be understood.
    #[error("{}: {damage}", path.display())]
    #[non_exhaustive]
    Damaged {
        /// The file.
        path: PathBuf,
        /// The line.
        damage: Box<Damage>,
    },
}

impl LedgerError {
    /// Returns the stable code of this refusal, such as `CHECK_NOT_RECORDED`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Invalid(invalid) => invalid.code(),
            Self::InvalidEntry { .. } | Self::TooLong { .. } | Self::InvalidCheckpoint { .. } => {
                "INVALID_INPUT"
            }
            Self::NotRecorded { .. } => "CHECK_NOT_RECORDED",
            Self::OutcomeUnknown { .. } => "CHECK_OUTCOME_UNKNOWN",
            Self::Unreadable { .. } => "LEDGER_UNREADABLE",
            Self::Damaged { .. } => "LEDGER_DAMAGED",
        }
    }
}
