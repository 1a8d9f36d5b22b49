use std::collections::BTreeSet;
use std::fmt;
use std::ops::Deref;
use std::time::Duration;

use hostcheck_project::ProjectId;
use hostcheck_project::unbuilt::Built;
use hostcheck_syntax::suite::TestName;
use serde::{Deserialize, Serialize};

/// A test's identity. It is the same in any stage, and does not move with line numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestId {
    /// The project whose command ran it.
    pub project: ProjectId,
    /// Its file, groups and name, as the runner gave them.
    pub reported: TestName,
    /// Tells apart tests that agree in all else, from 0, in source order.
    pub occurrence: u32,
}

impl Deref for TestId {
    type Target = TestName;

    fn deref(&self) -> &TestName {
        &self.reported
    }
}

/// As contracts spell it, which is without the project.
impl fmt::Display for TestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.qualified())?;
        match self.occurrence {
            0 => Ok(()),
            n => write!(f, " #{}", n.saturating_add(1)),
        }
    }
}

/// What sort of thing a runner counted as a test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TestKind {
    /// A function or block that declares itself a test.
    #[default]
    Declared,
    /// An example in documentation.
    Doctest,
    /// A whole file that declares no test, judged by its exit status.
    Script,
}

/// What became of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    /// The runner says that it ran and passed.
    Passed,
    /// It failed, erred, timed out or was cancelled.
    Failed,
    /// Its result counts for nothing: skipped, ignored, todo, or an expected failure that failed.
    Skipped,
}

/// What a pass means for a test. A pass in one mode does not continue a pass in another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    /// Its body ran to the end.
    #[default]
    Normal,
    /// Its body must fail, and that is the wanted behaviour: `should_panic`, `compile_fail`.
    Inverted,
    /// Its body must fail because of a bug that is still there: `test.failing`.
    KnownBug,
    /// Its body is only compiled: `no_run`.
    CompileOnly,
}

/// One test in one run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestResult {
    /// Which test.
    pub id: TestId,
    /// What became of it.
    pub status: Status,
    /// What a pass means.
    pub mode: Mode,
    /// What sort of test it is.
    pub kind: TestKind,
    /// It is marked as failing for a known bug, and its body passed. Runners may fail a run for that.
    pub passed_unexpectedly: bool,
    /// The file and line of the failure or of the test, where the runner says.
    pub place: Option<(String, u32)>,
    /// The failure in the runner's words: bounded, without colour codes or the stage's path.
    pub message: Option<String>,
    /// How long it took, where the runner says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration: Option<Duration>,
    /// The words that the runner prints for it beside or in place of its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// A digest of its code, where only their order would tell it from its namesakes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}

/// A failure that belongs to no test: a file that does not compile or load, or a crash between tests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoadError {
    /// The test file, target root or package folder whose tests are missing for it, if it is one.
    pub scope: Option<String>,
    /// The compiler's or runner's words: bounded, without colour codes or the stage's path.
    pub message: String,
}

/// A source of per-test results, by the name that its report gives, such as `jest`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RunnerName(String);

impl RunnerName {
    /// The runner that people know by this name.
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    /// The name that people know it by.
    pub fn name(&self) -> &str {
        &self.0
    }
}

/// What one start of one runner reported.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunnerReport {
    /// Which runner.
    pub runner: RunnerName,
    /// Why the report cannot be taken as whole: the runner or one of its test processes stopped
    /// before its end, or the report is cut, malformed or at odds with the runner's own totals.
    pub unfinished: Option<String>,
    /// The tests that it reported.
    pub tests: Vec<TestResult>,
    /// The failures outside any test.
    pub errors: Vec<LoadError>,
}

/// How a command ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RunEnding {
    /// It exited with this status.
    Exited(i32),
    /// This signal ended it.
    Signalled(i32),
    /// It was stopped at its deadline.
    TimedOut,
    /// It was stopped at the caller's request.
    Cancelled,
    /// It could not be started, for this reason.
    NotStarted(String),
    /// It failed while the machine was at fault, in this way. What it showed counts for nothing.
    Disturbed(String),
}

/// One run of one command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Execution {
    /// The shell line.
    pub command: String,
    /// How it ended.
    pub ending: RunEnding,
    /// How long it took.
    pub duration: Duration,
    /// The start and the end of what it printed, without colour codes or the stage's path.
    pub output: String,
    /// The line in which it said, in failing, that a tool or a dependency is missing.
    pub missing: Option<String>,
    /// Whether a process that it started outlived it.
    pub leaked: bool,
}

/// One run of a project's test command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuiteRun {
    /// The command itself.
    pub command: Execution,
    /// A report for each runner that started; none where no runner was recognised.
    /// Test ids are unique across the reports.
    pub reports: Vec<RunnerReport>,
    /// What the compilers were seen to build.
    pub built: Built,
    /// The assertions that accepted something false when a canary tried them after the tests.
    pub disarmed: BTreeSet<String>,
}

impl SuiteRun {
    /// Every reported test.
    pub fn tests(&self) -> impl Iterator<Item = &TestResult> {
        self.reports.iter().flat_map(|report| &report.tests)
    }

    /// Every failure outside a test.
    pub fn errors(&self) -> impl Iterator<Item = &LoadError> {
        self.reports.iter().flat_map(|report| &report.errors)
    }
}
