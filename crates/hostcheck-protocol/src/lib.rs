//! The documents, evidence and verdict rules of a closeout.
//!
//! A [`Workload`] names the checks that a kind of unit runs, and a [`Contract`] says what one unit
//! must show. Each check gives [`Evidence`]. [`assess`] turns that evidence into an [`Outcome`],
//! and a [`RecoveryPolicy`] says what to do about a bad one. Apart from loading a document,
//! nothing here touches a file, a process or the clock.

mod acceptance;
mod approval;
mod binding;
mod built_tree;
mod claim;
mod command;
mod criterion;
mod document;
mod evidence;
mod finding;
mod id;
mod judge;
mod log_commands;
mod names;
mod nearest;
mod outcome;
mod recovery;
mod repo_path;
mod review;
mod schema;
mod test_record;
mod text;

pub use acceptance::{Acceptance, AcceptanceError, Decision};
pub use approval::{Approval, ApprovalError, Withdrawal};
pub use binding::{Binding, ContractRef};
pub use built_tree::{BuiltTree, TreeStep};
pub use claim::{Claim, ClaimStatus, ReportFinding};
pub use command::{CommandRun, TestCounts};
pub use criterion::{Criterion, CriterionStatus, SIGN_OFF};
pub use document::{
    CheckEntry, CitedEvidence, Consequence, Contract, Deviation, DocumentError, DocumentKind,
    DocumentProblem, EmergentDecision, Expectation, ExpectationCheck, ExportSignature,
    InheritedTests, JsonObject, MAX_DOCUMENT_BYTES, MAX_DOCUMENT_DEPTH, Manifest, ProjectOverride,
    RecoveryPolicy, RecoveryRule, Report, SettledRoles, Task, Uncertainty, UnitType, Workload,
    WorkloadRef,
};
pub use evidence::{Evidence, EvidenceClass, EvidenceVerdict, InconclusiveCause};
pub use finding::{Finding, Location, Severity, Side};
pub use id::{
    ChangeId, CloseoutId, ContractId, CriterionId, InvalidUnitId, Revision, RulesPin, UnitId,
};
pub use judge::{Facts, MAX_HINT_CHARS, assess};
pub use log_commands::{Notation, without_log_commands};
pub use names::{BUILT_IN_CHECK_NAMES, ENVIRONMENT_FILES, HOST_CHECK_NAMES};
pub use nearest::nearest;
pub use outcome::{DiscoveredProject, OUTCOME_FORMAT, Outcome, Standing, TechnicalVerdict};
pub use recovery::{FailureCause, Recovery, RecoveryAction};
pub use repo_path::RepoPath;
pub use review::{Difference, ReviewChange};
pub use schema::json_schemas;
pub use test_record::{TestRecord, TestStatus};
pub use text::{
    counted, json_for_terminal, one_line, shorten, some_of, steers, visible, visible_line,
};
