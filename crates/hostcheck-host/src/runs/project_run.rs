//! One project's test run, and the questions that checks ask of it.

use std::collections::BTreeSet;

use hostcheck_project::commands::Apart;
use hostcheck_project::unbuilt::Built;
use hostcheck_project::{Project, Substitute};
use hostcheck_runners::{
    Execution, LoadError, RunEnding, RunnerReport, Status, SuiteRun, TestResult,
};
use serde::{Deserialize, Serialize};

/// The signal of the out-of-memory killer and of operators, which says nothing about the code.
const KILLED: i32 = 9;

/// One run of one project's test command.
#[derive(Clone, Debug)]
pub struct ProjectRun {
    pub(crate) project: Project,
    pub(crate) suite: SuiteRun,
    /// The command in `suite` is the caller's `prepare`, which failed, so the tests never started.
    pub(crate) unprepared: bool,
    pub(crate) circumstances: Circumstances,
    pub(crate) cached: bool,
    /// For a cached run, a fresh one of the tests that something is blamed by.
    pub(crate) confirmation: Option<Box<ProjectRun>>,
}

/// What is known of a run beside its results.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Circumstances {
    /// The tools' versions.
    pub(crate) toolchain: String,
    /// Where its dependencies came from, and what its export lacked.
    pub(crate) notes: Vec<String>,
    /// The submodules that were empty in its export.
    pub(crate) missing_submodules: Vec<String>,
    /// The Git LFS files that held only their pointers there.
    pub(crate) lfs_pointers: Vec<String>,
    /// The build that came before it.
    pub(crate) prepared: Option<Execution>,
    /// How it was run, since its own command could not start.
    pub(crate) workaround: Option<Workaround>,
    /// What should have reported and did not, such as `jest`.
    pub(crate) unreported_runner: Option<String>,
}

/// A way to run a suite whose command cannot start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Workaround {
    /// These programs, which the unit replaced, succeed where they are not installed.
    WithoutLinters(Vec<String>),
    /// Another command of the project runs in place of its own.
    Substitute(Substitute),
    /// The command runs without those steps of this kind that these checks of the base's judge.
    Apart(Apart, Vec<String>),
}

impl ProjectRun {
    /// The run of `project` that gave this command's ending and these reports.
    pub fn new(project: &Project, command: Execution, reports: Vec<RunnerReport>) -> Self {
        Self {
            project: project.clone(),
            suite: SuiteRun {
                command,
                reports,
                built: Built::default(),
                disarmed: BTreeSet::new(),
            },
            unprepared: false,
            circumstances: Circumstances::default(),
            cached: false,
            confirmation: None,
        }
    }

    /// What stands for another run of a project whose tests passed their deadline in this one.
    pub(super) fn not_tried_again(&self) -> Self {
        let mut run = Self::new(&self.project, self.command().clone(), Vec::new());
        let note = "once the unit's own suite had passed its deadline, no other was started";
        run.circumstances.notes.push(note.to_owned());
        run
    }

    /// Every reported test.
    pub fn tests(&self) -> impl Iterator<Item = &TestResult> {
        self.suite.tests()
    }

    pub(crate) fn errors(&self) -> impl Iterator<Item = &LoadError> {
        self.suite.errors()
    }

    pub(crate) fn command(&self) -> &Execution {
        &self.suite.command
    }

    /// What ran in place of the project's own command.
    pub(crate) fn substitute(&self) -> Option<Substitute> {
        match self.circumstances.workaround {
            Some(Workaround::Substitute(kind)) => Some(kind),
            _ => None,
        }
    }

    pub(crate) fn was_interrupted(&self) -> bool {
        was_interrupted(self.command())
    }

    pub(crate) fn succeeded(&self) -> bool {
        self.command().ending == RunEnding::Exited(0)
    }

    pub(crate) fn is_recognised(&self) -> bool {
        !self.suite.reports.is_empty()
    }

    /// It exited with 0 without the report of a runner that it starts, so the tests may never have run.
    pub(crate) fn lacks_a_report(&self) -> bool {
        self.succeeded() && self.circumstances.unreported_runner.is_some()
    }

    /// The first runner whose report is not whole, and why.
    pub(crate) fn unfinished(&self) -> Option<(&str, &str)> {
        let mut reports = self.suite.reports.iter();
        reports.find_map(|report| Some((report.runner.name(), report.unfinished.as_deref()?)))
    }

    /// A recognised runner reported, and nothing is missing from its report.
    pub(crate) fn reached_its_end(&self) -> bool {
        self.is_recognised() && !self.was_interrupted() && self.unfinished().is_none()
    }

    /// As in `first && second`, where a failure in the first runner keeps the second from starting.
    pub(crate) fn stopped_between_runners(&self, earlier: &Self) -> bool {
        self.reached_its_end()
            && !self.succeeded()
            && self.suite.reports.len() < earlier.suite.reports.len()
    }

    pub(crate) fn with_status(&self, status: Status) -> impl Iterator<Item = &TestResult> {
        self.tests().filter(move |test| test.status == status)
    }

    pub(crate) fn count(&self, status: Status) -> usize {
        self.with_status(status).count()
    }

    /// Whether a test or a file failed, which would explain an exit status.
    pub(crate) fn reports_trouble(&self) -> bool {
        self.count(Status::Failed) > 0 || self.errors().next().is_some()
    }

    /// Exit 0, with nothing in any report against it.
    pub(crate) fn is_clean(&self) -> bool {
        self.succeeded() && self.unfinished().is_none() && !self.reports_trouble()
    }

    /// It failed, and no test, file, missing tool or deadline says why. That may be chance.
    pub(crate) fn failed_as_a_whole(&self) -> bool {
        let has_a_cause = self.reports_trouble()
            || self.was_interrupted()
            || self.unprepared
            || self.command().missing.is_some()
            || self.found_no_tests()
            || self.tests().any(|test| test.passed_unexpectedly);
        !self.is_clean() && !has_a_cause
    }

    /// The runner looked, and there were no tests.
    pub(crate) fn found_no_tests(&self) -> bool {
        self.reached_its_end() && self.tests().next().is_none() && !self.reports_trouble()
    }

    pub(crate) fn has_error_like(&self, error: &LoadError) -> bool {
        self.errors().any(|other| other.scope == error.scope)
    }
}

/// Whether a load error may have cost a file its tests.
pub(crate) fn concerns(error: &LoadError, file: &str) -> bool {
    let (folder, _) = hostcheck_tree::path::split(file);
    error
        .scope
        .as_deref()
        .is_none_or(|scope| scope == file || scope == folder)
}

/// Whether a command was stopped for reasons that are no verdict on the code.
pub(crate) fn was_interrupted(run: &Execution) -> bool {
    match run.ending {
        RunEnding::Exited(_) => false,
        RunEnding::Signalled(signal) => signal == KILLED,
        RunEnding::TimedOut
        | RunEnding::Cancelled
        | RunEnding::NotStarted(_)
        | RunEnding::Disturbed(_) => true,
    }
}
