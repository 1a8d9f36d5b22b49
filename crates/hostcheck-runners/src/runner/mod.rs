//! One module for each test runner.

mod cargo;
mod collector;
mod go;
mod junit;
mod node;
pub(crate) mod python;
pub(crate) mod report_file;
pub(crate) mod shim;
mod tap;

use std::io;

use camino::Utf8Path;
use hostcheck_exec::Command;

use crate::{CommandRun, RunnerReport, Site};
pub(crate) use collector::Collector;

/// A way to get per-test results out of a test command, wherever in it the runner starts.
pub(crate) trait Runner: Sync {
    /// Arranges for the runner to report, should `command` start it; `None` where it cannot.
    ///
    /// `reports` is a fresh folder outside the stage, for this runner alone.
    fn attach<'a>(
        &self,
        site: &Site<'a>,
        reports: &Utf8Path,
        command: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>>;

    /// Whether a report of its own counts, given those of the runners listed before it.
    fn adds_to(&self, _earlier: &[RunnerReport], _own: &RunnerReport) -> bool {
        true
    }
}

/// Watches one run for one runner.
pub(crate) trait Listener {
    /// A line of the command's output, without its line end and cut to a bounded length.
    fn line(&mut self, _line: &str) {}

    /// A report for each time that the runner started.
    fn finish(self: Box<Self>, run: &CommandRun) -> Vec<RunnerReport>;
}

/// JUnit XML and TAP come last, since they may repeat what another runner reported.
pub(crate) const RUNNERS: &[&dyn Runner] = &[
    &node::NodeRunners,
    &cargo::CargoTest,
    &go::GoTest,
    &python::PythonRunners,
    &junit::Junit,
    &tap::Tap,
];
