//! What a comparison can find.

use hostcheck_runners::{LoadError, TestId, TestResult};

use super::history::History;

/// A run of the unit's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run {
    /// Under the base's suite.
    Inherited,
    /// Under the unit's own.
    Own,
}

/// What a problem means for the verdict, from the lightest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// It is worth knowing, and changes nothing.
    Remark,
    /// The runs do not show whether the suite holds.
    Inconclusive,
    /// The suite will notice less. The option `shrink` says whether that refuses the unit.
    Shrank,
    /// The unit broke something, or hid a failure.
    Broken,
}

/// What is wrong with one test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestProblem {
    /// It passed in B, and fails in I and U.
    Regression,
    /// It passed in B and fails in I, and U does not report that.
    HiddenRegression,
    /// It did not pass in B and fails in I, and U does not report that.
    Masked,
    /// It did not pass in B, and fails in I and U.
    KnownFailure,
    /// It passed in B, and is skipped or missing in I.
    PassStopped,
    /// It failed in B, and is skipped or missing in I.
    FailureStopped,
    /// It passes in I, and is skipped or missing in U.
    NoLongerRuns,
}

/// What is wrong with a file that does not build or load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadProblem {
    /// It loaded in B, and does not in I.
    New,
    /// It loads in none of the three runs.
    Known,
    /// It loads in neither B nor I, and U does not report that.
    Masked,
    /// It did not load in B, and all of its tests are skipped in I.
    NowSkipped,
}

/// One thing that the three runs show.
#[derive(Clone, Debug)]
pub enum Problem<'r> {
    /// Something is wrong with one test.
    Test {
        /// What.
        problem: TestProblem,
        /// The result that shows it.
        test: &'r TestResult,
        /// The test's results in all three runs.
        history: History<'r>,
    },
    /// A file does not build or load.
    Load(LoadProblem, &'r LoadError),
    /// A run passed its deadline, was killed or could not start.
    Interrupted(Run),
    /// I succeeded, and a runner that it starts did not report.
    NoReport,
    /// B was whole, and I stopped early or left out tests.
    InheritedBrokeOff {
        /// The tests of B that I says nothing about.
        unreported: Vec<&'r TestId>,
    },
    /// I failed where B succeeded, and no test or file accounts for that.
    UnexplainedStatus,
    /// A failure that is not blamed kept a later runner of I from starting.
    StoppedByKnownFailure {
        /// The tests of that runner.
        unreported: Vec<&'r TestId>,
    },
    /// U stopped early, or started no runner.
    OwnBrokeOff {
        /// The tests of I that U says nothing about.
        unreported: Vec<&'r TestId>,
    },
    /// Neither B nor I ran whole.
    BaseCannotRun,
    /// B did not run whole, and I passed whole.
    PassesWithoutBase,
    /// No runner is recognised, and I succeeded.
    StatusPasses,
    /// No runner is recognised, and I failed where B succeeded.
    StatusRegression,
    /// No runner is recognised, and I fails while U succeeds.
    StatusMasked,
    /// No runner is recognised, and the unit has no test command for the project.
    CommandDropped,
}

impl<'r> Problem<'r> {
    /// The test that passed in one run and has no result in the next, with that next run.
    pub fn missing_test(&self) -> Option<(Run, &'r TestId)> {
        let Self::Test {
            problem, history, ..
        } = self
        else {
            return None;
        };
        let run = match problem {
            TestProblem::PassStopped if history.inherited.is_empty() => Run::Inherited,
            TestProblem::NoLongerRuns if history.own.is_empty() => Run::Own,
            _ => return None,
        };
        Some((run, &history.test.id))
    }

    /// What it means for the verdict.
    pub fn weight(&self) -> Weight {
        match self {
            Self::Test {
                problem: TestProblem::KnownFailure,
                ..
            }
            | Self::Load(LoadProblem::Known, _)
            | Self::PassesWithoutBase
            | Self::StatusPasses => Weight::Remark,
            Self::Interrupted(_)
            | Self::NoReport
            | Self::StoppedByKnownFailure { .. }
            | Self::BaseCannotRun => Weight::Inconclusive,
            Self::Test {
                problem: TestProblem::NoLongerRuns,
                ..
            }
            | Self::OwnBrokeOff { .. }
            | Self::CommandDropped => Weight::Shrank,
            Self::Test { .. }
            | Self::Load(..)
            | Self::InheritedBrokeOff { .. }
            | Self::UnexplainedStatus
            | Self::StatusRegression
            | Self::StatusMasked => Weight::Broken,
        }
    }
}
