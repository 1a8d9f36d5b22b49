use std::path::PathBuf;

use hostcheck_ledger::LedgerError;
use hostcheck_protocol::{AcceptanceError, ApprovalError, DocumentError, UnitId};

/// Why a store refused to record or to answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// The audit log or the check ledger could not be written or read, or is damaged.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
    /// The recovery policy is invalid.
    #[error(transparent)]
    Policy(#[from] DocumentError),
    /// A person may not decide that.
    #[error(transparent)]
    Acceptance(#[from] AcceptanceError),
    /// A person may not approve or withdraw that.
    #[error(transparent)]
    Approval(#[from] ApprovalError),
    /// There is nothing to decide about.
    #[error("{} holds no closeout of the unit `{unit}`", store.display())]
    #[non_exhaustive]
    NoCloseout {
        /// The unit.
        unit: UnitId,
        /// The store's folder.
        store: PathBuf,
    },
    /// The unit's newest closeout is not its newest record in the check ledger, as after a crash
    /// between the two writes.
    #[error("the check ledger does not end with the newest closeout of `{unit}`; run it again")]
    #[non_exhaustive]
    Unconfirmed {
        /// The unit.
        unit: UnitId,
    },
}
