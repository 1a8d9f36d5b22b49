//! Dependencies for a staged project, and per-test results from its test runners.
//!
//! A [`ReadyProject`] gives a [`StagedProject`] its dependencies and runs its commands. A test
//! command yields a [`SuiteRun`].
//!
//! An ecosystem (how projects are declared, laid out and installed) and a runner (how results
//! are obtained) are separate things, because one test command can start any number of runners.

mod cache;
mod dependencies;
mod diagnostics;
mod digest;
mod execute;
mod export_probe;
mod folder;
mod lineage;
mod missing;
mod needs;
mod prepare;
mod probe;
mod ready;
mod results;
mod runner;
mod shelf;
mod staged;
mod text;

pub use cache::Cache;
pub use dependencies::{EditedFile, Need, Unmet};
pub use diagnostics::{Diagnostic, Diagnostics, DiagnosticsReader};
pub use export_probe::{ExportProbe, ProbeCommand, ProbedExport};
pub use folder::remove as remove_folder;
pub use lineage::{Content, Contents, Lineage, Reuse};
pub use needs::{export_probe, fills_the_cache, is_passed_on, keeps_builds, unusable_for_stages};
pub use probe::Answers;
pub use ready::{CoverageFloor, ReadyProject, edited_files, fingerprint, unmet};
pub use results::{
    Execution, LoadError, Mode, RunEnding, RunnerName, RunnerReport, Status, SuiteRun, TestId,
    TestKind, TestResult,
};
pub use staged::{Fingerprint, RunSettings, StagedProject, Unready};
