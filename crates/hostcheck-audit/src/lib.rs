//! The audit log of closeouts, acceptances and approvals.
//!
//! A [`Store`] is a folder with two journals. The audit log holds each closeout whole, each
//! decision of a person, and each failure that a harness reports. The check ledger holds one
//! conformance record for each pass or fail, joined to its closeout by an id.

mod bound;
mod conformance;
mod entry;
mod error;
mod listing;
mod past;
mod status;
mod store;

pub use entry::{AUDIT_FORMAT, AuditEntry, AuditEvent, UnitHistory};
pub use error::StoreError;
pub use listing::ListedUnit;
pub use status::UnitStatus;
pub use store::Store;
