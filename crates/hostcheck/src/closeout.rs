//! What the feature `closeout` adds. The crate's root re-exports all of it.

pub use hostcheck_audit::Store;
pub use hostcheck_exec::Cancel;
pub use hostcheck_host::{Closeout, Error, Progress, RepositoryError, default_store};
pub use hostcheck_protocol::{
    Acceptance, Contract, HOST_CHECK_NAMES, Manifest, Outcome, RecoveryPolicy, Report, Standing,
    TechnicalVerdict, UnitId, Workload,
};
pub use hostcheck_render::Format;

/// The parts of a [`Workload`], [`Contract`], [`Manifest`], [`Report`] and [`RecoveryPolicy`].
pub mod documents {
    pub use hostcheck_protocol::{
        CheckEntry, CitedEvidence, Consequence, ContractId, CriterionId, Deviation, DocumentError,
        DocumentKind, DocumentProblem, EmergentDecision, Expectation, ExpectationCheck,
        ExportSignature, InheritedTests, InvalidUnitId, JsonObject, ProjectOverride, RecoveryRule,
        RepoPath, Uncertainty, UnitType, WorkloadRef, json_schemas,
    };
}

/// The parts of an [`Outcome`]: evidence, findings, criteria, claims and recovery.
pub mod outcome {
    pub use hostcheck_protocol::{
        Binding, Claim, ClaimStatus, CloseoutId, CommandRun, ContractRef, Criterion,
        CriterionStatus, DiscoveredProject, Evidence, EvidenceClass, EvidenceVerdict, FailureCause,
        Finding, InconclusiveCause, Location, Recovery, RecoveryAction, ReportFinding, Revision,
        RulesPin, Severity, Side, TestCounts,
    };
}

/// Checks of one's own, the registry, and measuring what each check is worth.
pub mod checks {
    pub use hostcheck_host::{
        ChangedFile, Check, CheckError, CheckOption, CommandOutput, FileLoss, Options, Registry,
        RegistryRecord, SuiteWeakened, Unit, suite_weakened,
    };
}

/// What a [`Store`] holds and answers.
pub mod audit {
    pub use hostcheck_audit::{AuditEntry, AuditEvent, StoreError, UnitHistory, UnitStatus};
    pub use hostcheck_protocol::{AcceptanceError, Decision, SIGN_OFF};
}

/// Where a project's commands run.
pub mod exec {
    pub use hostcheck_exec::{
        Command, Ending, ExecError, Executor, Exit, LocalExecutor, WrappedExecutor,
    };
}

/// Choices in writing an [`Outcome`] down.
pub mod render {
    pub use hostcheck_protocol::one_line;
    pub use hostcheck_render::{Renderer, UnknownFormat};
}
