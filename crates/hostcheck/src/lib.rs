//! Verify a coding agent's commit with host checks, and record the verdict in an append-only ledger.
#![cfg_attr(feature = "closeout", doc = include_str!("guide.md"))]

#[cfg(feature = "exports")]
pub mod exports;
#[cfg(feature = "gaming")]
pub mod gaming;
#[cfg(feature = "glossary")]
pub mod glossary;
pub mod ledger;

#[cfg(feature = "closeout")]
mod closeout;
#[cfg(feature = "closeout")]
pub use closeout::*;

pub use hostcheck_ledger::{CheckLedger, check_ledger_path};
pub use hostcheck_state::{
    CHECK_KINDS, CheckFinding, CheckKind, CheckRecord, CheckState, FOREIGN_KIND_PREFIX,
    INVALID_CHECK_FINDING_CODE, RecordKind, VERDICTS, Verdict, derive_state, derive_state_pinned,
};
