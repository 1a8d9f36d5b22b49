//! One folder for each ecosystem, and one module for each report format that any of them may use.

mod binaries;
mod cargo;
mod collector;
mod go;
mod json_lines;
mod junit;
mod node;
mod python;
pub(crate) mod report_file;
pub(crate) mod shim;
mod tap;

use std::io;

use camino::Utf8Path;
use hostcheck_exec::Command;
use hostcheck_project::Ecosystem;
use hostcheck_project::unbuilt::Built;

use crate::dependencies::Dependencies;
use crate::export_probe::ExportProbe;
use crate::results::{Execution, RunnerReport, TestId};
use crate::staged::StagedProject;
pub(crate) use collector::Collector;

/// Set to `1` for a test command that must not fail for missing a coverage threshold.
pub(crate) const WAIVE_COVERAGE_FLOOR: &str = "HOSTCHECK_WAIVE_COVERAGE_FLOOR";
/// Lists the files whose tests are wanted, one absolute path to a line. Unset, all are.
pub(crate) const ONLY_FILES: &str = "HOSTCHECK_ONLY_FILES";
/// Names the file to which a canary adds a line for each assertion that did not fail as it must.
pub(crate) const DISARMED: &str = "HOSTCHECK_DISARMED";

/// All that the rest of the crate knows of one ecosystem.
pub(crate) struct Registration {
    pub(crate) ecosystem: Ecosystem,
    pub(crate) dependencies: &'static dyn Dependencies,
    /// Attached to every test command, since a command may start any ecosystem's runner.
    pub(crate) runner: &'static dyn Runner,
    /// The harness's variables that locate its tools. None may hold a secret or steer a runner.
    pub(crate) variables: &'static [&'static str],
    pub(crate) export_probe: Option<ExportProbe>,
}

pub(crate) const ECOSYSTEMS: &[Registration] = &[
    node::REGISTRATION,
    cargo::REGISTRATION,
    go::REGISTRATION,
    python::REGISTRATION,
];

pub(crate) fn registration(ecosystem: Ecosystem) -> Option<&'static Registration> {
    ECOSYSTEMS.iter().find(|one| one.ecosystem == ecosystem)
}

/// Every source of results, in the order in which they are attached and read.
///
/// The shared report folder is first, so that the ecosystems' hooks can be told where it is.
/// JUnit XML and TAP are last, since they may repeat what another runner reported.
pub(crate) fn all() -> impl Iterator<Item = &'static dyn Runner> {
    let first: [&dyn Runner; 2] = [&json_lines::JsonLines, &binaries::Binaries];
    let last: [&dyn Runner; 2] = [&junit::Junit, &tap::Tap];
    let own = ECOSYSTEMS.iter().map(|one| one.runner);
    first.into_iter().chain(own).chain(last)
}

/// A way to get per-test results out of a test command, wherever in it the runner starts.
pub(crate) trait Runner: Sync {
    /// Arranges for the runner to report, should `command` start it. Gives `None` where there is
    /// nothing to listen for: it cannot start, or it writes to the shared report folder.
    ///
    /// `reports` is a fresh folder outside the stage, for this runner alone.
    fn attach<'a>(
        &self,
        staged: &StagedProject<'a>,
        reports: &Utf8Path,
        command: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>>;

    /// Narrows `command` to these tests, for a runner that can do better than [`ONLY_FILES`].
    fn select(&self, _tests: &[&TestId], _command: &mut Command) {}

    /// Whether a folder of this name, anywhere above the stage, changes what the runner finds.
    fn is_misled_by_folder(&self, _name: &str) -> bool {
        false
    }

    /// Whether a report of its own counts, given those of the runners listed before it.
    fn adds_to(&self, _earlier: &[RunnerReport], _own: &RunnerReport) -> bool {
        true
    }
}

/// Watches one run for one runner.
pub(crate) trait Listener {
    /// A line of the command's output, without its line end and cut to a bounded length.
    fn line(&mut self, _line: &str) {}

    /// A report for each time that the runner started. What it saw compiled is added to `built`.
    fn finish(self: Box<Self>, run: &Execution, built: &mut Built) -> Vec<RunnerReport>;
}
