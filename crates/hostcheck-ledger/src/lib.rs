//! A durable, hash-chained JSONL journal and the check ledger on it.
//!
//! A [`Journal`] is a file of JSON objects, each filed under the value of one key. It is appended
//! to under a lock and read through a [`View`]. A [`CheckLedger`] is a journal of check records.

mod checks;
mod error;
mod journal;

pub use checks::{CheckLedger, History, MAX_LINE_BYTES, adjusted_ledger, check_ledger_path};
pub use error::LedgerError;
pub use hostcheck_state::{Damage, DamageCause};
pub use journal::{
    ChainBreak, ChainReport, Checkpoint, Disk, Entry, Journal, KeyLines, Line, Lines, View, Writer,
};
