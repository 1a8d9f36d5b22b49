//! The rule for one test, given its results in the three runs.

use hostcheck_runners::{Mode, Status, TestResult};

use super::history::History;
use super::problem::{Run, TestProblem};
use crate::runs::ProjectRun;

/// How a run ended, which decides what it means that a test has no result in it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    /// It ran all that it had, so the test is missing.
    Whole,
    /// It broke off and failed. That is judged once, for all of the tests that it left out.
    BrokeOff,
    /// It broke off and still exited with 0, so it admits no failure.
    BrokeOffGreen,
}

impl Ending {
    /// The ending of `run`, whose tests continue those of `earlier`.
    pub(super) fn of(run: &ProjectRun, earlier: &ProjectRun) -> Self {
        let fails_to_load = run.errors().any(|error| !earlier.has_error_like(error));
        if run.reached_its_end() && !fails_to_load && !run.stopped_between_runners(earlier) {
            Self::Whole
        } else if run.succeeded() {
            Self::BrokeOffGreen
        } else {
            Self::BrokeOff
        }
    }
}

#[derive(Default)]
pub(super) struct Judged<'r> {
    /// The gravest problem, with the result that shows it.
    pub(super) problem: Option<(TestProblem, &'r TestResult)>,
    /// Whether it passed against the unit's source.
    pub(super) passed: bool,
    /// The run that broke off before this test.
    pub(super) unreported_in: Option<Run>,
}

pub(super) fn judge_test<'r>(history: &History<'r>, inherited: Ending, own: Ending) -> Judged<'r> {
    let at_base = history.base.map(|test| test.status);
    let is_failure =
        |test: &&TestResult| test.status == Status::Failed && !was_mended(test, history);
    let failure = history.inherited.iter().copied().find(is_failure);
    let ran_in = |results: &[&TestResult]| results.iter().any(|test| ran_like(test, history.test));
    let ran_in_inherited = ran_in(&history.inherited);
    let own_broke_off = history.own.is_empty() && own != Ending::Whole;

    let mut judged = Judged::default();
    if own_broke_off && ran_in_inherited {
        judged.unreported_in = Some(Run::Own);
    }
    if let Some(failure) = failure {
        let fails_in_own = history.own.iter().any(|test| test.status == Status::Failed);
        let is_admitted = fails_in_own || own_broke_off && own == Ending::BrokeOff;
        let problem = match (at_base == Some(Status::Passed), is_admitted) {
            (true, true) => TestProblem::Regression,
            (true, false) => TestProblem::HiddenRegression,
            (false, true) => TestProblem::KnownFailure,
            (false, false) => TestProblem::Masked,
        };
        judged.problem = Some((problem, failure));
    } else if ran_in_inherited {
        judged.passed = true;
        if !own_broke_off && !ran_in(&history.own) {
            judged.problem = Some((TestProblem::NoLongerRuns, history.test));
        }
    } else if let Some(status @ (Status::Passed | Status::Failed)) = at_base {
        if history.inherited.is_empty() && inherited != Ending::Whole {
            judged.unreported_in = Some(Run::Inherited);
        } else if status == Status::Passed {
            judged.problem = Some((TestProblem::PassStopped, history.test));
        } else {
            judged.problem = Some((TestProblem::FailureStopped, history.test));
        }
    }
    judged
}

/// Whether `result` proves as much as `inherited` did. A test that now runs its body to the end
/// has lost nothing by leaving a weaker mode.
fn ran_like(result: &TestResult, inherited: &TestResult) -> bool {
    result.status != Status::Skipped
        && (result.mode == inherited.mode || result.mode == Mode::Normal)
}

/// The base marked the test as failing, the unit mended the bug, and its own suite asks for the pass.
fn was_mended(failure: &TestResult, history: &History<'_>) -> bool {
    let passes_plainly =
        |test: &&TestResult| (test.status, test.mode) == (Status::Passed, Mode::Normal);
    failure.passed_unexpectedly && history.own.iter().any(passes_plainly)
}
