use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A test's identity. It is the same in any stage, and does not move with line numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestId {
    /// The test's file from the repository's root, or empty where the runner does not say.
    /// For Cargo it is the target's root file, and for a doctest its source file.
    pub file: String,
    /// The enclosing suites, classes, modules or parent tests, outermost first; `doc` for a Rust doctest.
    pub groups: Vec<String>,
    /// The test's own name.
    pub name: String,
    /// Tells apart tests that agree in all else, from 0, in source order.
    pub occurrence: u32,
}

impl fmt::Display for TestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [&self.file]
            .into_iter()
            .chain(&self.groups)
            .chain([&self.name]);
        let parts: Vec<&str> = parts
            .map(String::as_str)
            .filter(|part| !part.is_empty())
            .collect();
        f.write_str(&parts.join("::"))?;
        match self.occurrence {
            0 => Ok(()),
            n => write!(f, " #{}", n.saturating_add(1)),
        }
    }
}

/// What became of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
pub enum Mode {
    /// Its body ran to the end.
    #[default]
    Normal,
    /// Its body must fail: `should_panic`, `compile_fail`, `test.failing`.
    Inverted,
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
    /// The file and line of the failure or of the test, where the runner says.
    pub place: Option<(String, u32)>,
    /// The failure in the runner's words: bounded, without colour codes or the stage's path.
    pub message: Option<String>,
}

/// A failure that belongs to no test: a file that does not compile or load, or a crash between tests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoadError {
    /// The test file, target root or package folder whose tests are missing for it, if it is one.
    pub scope: Option<String>,
    /// The compiler's or runner's words: bounded, without colour codes or the stage's path.
    pub message: String,
}

/// A recognised source of per-test results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum RunnerKind {
    NodeTest,
    Jest,
    Vitest,
    Mocha,
    Pytest,
    Unittest,
    Cargo,
    Go,
    Tap,
    Junit,
}

impl RunnerKind {
    /// The name that people know it by.
    pub fn name(self) -> &'static str {
        match self {
            Self::NodeTest => "node:test",
            Self::Jest => "jest",
            Self::Vitest => "vitest",
            Self::Mocha => "mocha",
            Self::Pytest => "pytest",
            Self::Unittest => "unittest",
            Self::Cargo => "cargo test",
            Self::Go => "go test",
            Self::Tap => "TAP",
            Self::Junit => "JUnit XML",
        }
    }
}

/// What one start of one runner reported.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunnerReport {
    /// Which runner.
    pub runner: RunnerKind,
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
}

/// One run of one command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandRun {
    /// The shell line.
    pub command: String,
    /// How it ended.
    pub ending: RunEnding,
    /// How long it took.
    pub duration: Duration,
    /// The start and the end of what it printed, without colour codes or the stage's path.
    pub output: String,
    /// Whether a process that it started outlived it.
    pub leaked: bool,
}

/// One run of a project's test command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuiteRun {
    /// The command itself.
    pub command: CommandRun,
    /// A report for each runner that started; none where no runner was recognised.
    /// Test ids are unique across the reports.
    pub reports: Vec<RunnerReport>,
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
