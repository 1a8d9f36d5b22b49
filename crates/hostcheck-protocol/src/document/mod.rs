//! The JSON documents that a harness brings.

mod contract;
mod error;
mod expectation_check;
mod lenient;
mod manifest;
mod policy;
mod read;
mod report;
mod roles;
mod shape;
mod task;
mod validate;
mod workload;

pub use contract::{Contract, Expectation};
pub use error::{DocumentError, DocumentKind, DocumentProblem};
pub use expectation_check::{ExpectationCheck, ExportSignature, InheritedTests};
pub use manifest::{Manifest, ProjectOverride};
pub use policy::{RecoveryPolicy, RecoveryRule};
pub use read::MAX_DOCUMENT_BYTES;
pub use report::{CitedEvidence, Consequence, Deviation, EmergentDecision, Report, Uncertainty};
pub use roles::SettledRoles;
pub use shape::MAX_DOCUMENT_DEPTH;
pub use task::Task;
pub use workload::{CheckEntry, UnitType, Workload, WorkloadRef};

/// JSON fields that only the check they are meant for understands.
pub type JsonObject = std::collections::BTreeMap<String, serde_json::Value>;
