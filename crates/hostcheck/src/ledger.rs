//! What a [`CheckLedger`](crate::CheckLedger) takes and gives.
//!
//! The host describes an entity as it is now with a [`Subject`], and the checker says what it
//! found with a [`Check`]. The state is never stored: it is derived from the newest record each
//! time, so it goes stale by itself.
//!
//! ```
//! use hostcheck::ledger::{Check, Subject};
//! use hostcheck::{CheckKind, CheckLedger, CheckState, Verdict};
//!
//! # let workspace = tempfile::tempdir()?;
//! let ledger = CheckLedger::for_workspace(&workspace);
//! let plan = Subject::of_content("docs/plan.md", "Ship on Monday.");
//! ledger.record(&plan, Check::new(Verdict::Ok).method("read it through"))?;
//! assert_eq!(ledger.state(&plan, CheckKind::Verification)?, CheckState::CheckedOk);
//!
//! let edited = Subject::of_content("docs/plan.md", "Ship on Friday.");
//! assert_eq!(ledger.state(&edited, CheckKind::Verification)?, CheckState::CheckStale);
//!
//! let checkpoint = ledger.checkpoint()?;
//! assert!(ledger.verify(Some(&checkpoint))?.is_intact());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use hostcheck_ledger::{
    ChainBreak, ChainReport, Checkpoint, History, LedgerError, MAX_LINE_BYTES,
};
pub use hostcheck_state::{
    CarriedFrom, Check, Damage, DamageCause, Extra, ForeignCounts, Health, Independence,
    IndependenceCounts, InvalidCheck, Role, Snapshot, StateCounts, Subject, content_hash,
    independence, short_content_hash,
};
