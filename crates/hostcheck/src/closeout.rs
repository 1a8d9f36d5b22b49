//! What the feature `closeout` adds. The crate's root re-exports all of it.

pub use hostcheck_audit::Store;
pub use hostcheck_exec::{Cancel, CancelGuard};
pub use hostcheck_host::{
    Closeout, Error, Progress, ProgressEvent, RepositoryError, default_store,
};
pub use hostcheck_protocol::{
    Acceptance, Approval, BUILT_IN_CHECK_NAMES, Contract, HOST_CHECK_NAMES, Manifest, Outcome,
    RecoveryPolicy, Report, Standing, TechnicalVerdict, UnitId, Workload,
};
pub use hostcheck_render::Format;
// Their types are in this API, so a harness needs these very versions.
pub use {camino, serde_json};

/// The parts of a [`Workload`], [`Contract`], [`Manifest`], [`Report`] and [`RecoveryPolicy`].
pub mod documents {
    pub use hostcheck_protocol::{
        CheckEntry, CitedEvidence, Consequence, ContractId, CriterionId, Deviation, DocumentError,
        DocumentKind, DocumentProblem, EmergentDecision, Expectation, ExpectationCheck,
        ExportSignature, InheritedTests, InvalidUnitId, JsonObject, ProjectOverride, RecoveryRule,
        RepoPath, SettledRoles, Uncertainty, UnitType, WorkloadRef, json_schemas,
    };
}

/// The parts of an [`Outcome`]: evidence, findings, changes to review, criteria, claims and recovery.
pub mod outcome {
    pub use hostcheck_protocol::{
        Binding, BuiltTree, ChangeId, Claim, ClaimStatus, CloseoutId, CommandRun, ContractRef,
        Criterion, CriterionStatus, Difference, DiscoveredProject, Evidence, EvidenceClass,
        EvidenceVerdict, FailureCause, Finding, InconclusiveCause, Location, Recovery,
        RecoveryAction, ReportFinding, ReviewChange, Revision, RulesPin, Severity, Side,
        TestCounts, TestRecord, TestStatus, TreeStep,
    };
}

/// What [`Closeout::plan`] shows.
pub mod plan {
    pub use hostcheck_host::{FileRole, Plan, PlannedFile, PlannedRole};
}

/// Checks of one's own, the registry, and measuring what each check is worth.
pub mod checks {
    pub use hostcheck_host::{
        ChangedFile, Check, CheckError, CheckOption, CommandOutput, FileLoss, Options, Registry,
        RegistryRecord, SuiteOutput, SuiteWeakened, Unit, suite_weakened,
    };
}

/// What a [`Store`] holds and answers.
pub mod audit {
    pub use hostcheck_audit::{
        AuditEntry, AuditEvent, ListedUnit, StoreError, UnitHistory, UnitStatus,
    };
    pub use hostcheck_protocol::{AcceptanceError, ApprovalError, Decision, SIGN_OFF, Withdrawal};
}

/// A stop hook for coding agents.
pub mod hook {
    pub use hostcheck_host::{Agent, Hook, UnknownAgent};
}

/// Grading patches against SWE-bench tasks.
pub mod grade {
    pub use hostcheck_host::{Grade, GradedTest, Grader};
    pub use hostcheck_protocol::Task;
}

/// Where a project's commands run.
pub mod exec {
    pub use hostcheck_exec::{
        Command, Ending, ExecError, Executor, Exit, LocalExecutor, RemoteExecutor, WrappedExecutor,
    };
}

/// Choices in writing an [`Outcome`] down.
pub mod render {
    pub use hostcheck_protocol::one_line;
    pub use hostcheck_render::{Renderer, UnknownFormat};
}
