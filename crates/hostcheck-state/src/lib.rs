//! Check records and the states derived from them.
//!
//! Everything here is a pure function of values: no file, clock or environment is read.
//! A checker's [`Check`] and the host's [`Subject`] make a [`CheckRecord`], and
//! [`derive_state_pinned`] says what the newest record is worth now.

mod carry;
mod check;
mod damage;
mod derive;
mod extra;
mod finding;
mod health;
mod independence;
mod kind;
mod record;
mod snapshot;
mod subject;
mod vocabulary;

pub use carry::{RenamePlanner, transition_copy};
pub use check::{Check, InvalidCheck};
pub use damage::{Damage, DamageCause};
pub use derive::{CheckState, derive_state, derive_state_pinned};
pub use extra::{CHAIN_KEY, Extra};
pub use finding::{CheckFinding, INVALID_CHECK_FINDING_CODE};
pub use health::{ForeignCounts, Health, IndependenceCounts, StateCounts, health};
pub use independence::{Independence, independence};
pub use kind::{CHECK_KINDS, CheckKind, FOREIGN_KIND_PREFIX, RecordKind, is_kind_name};
pub use record::{CarriedFrom, CheckRecord, RECORD_KEYS};
pub use snapshot::{Brief, Position, Snapshot, SnapshotBuilder};
pub use subject::{Subject, content_hash, short_content_hash};
pub use vocabulary::{Role, VERDICTS, Verdict};
