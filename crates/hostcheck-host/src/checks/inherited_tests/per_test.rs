//! The rule for one test, given its results in the three runs.

use hostcheck_protocol::Severity;
use hostcheck_runners::{Mode, Status, TestId, TestResult};

use super::cases::Case;
use super::judge::Judge;

/// How pytest, unittest, jest and vitest say that a test marked as failing has started to pass.
const UNEXPECTED_PASS: [&str; 4] = [
    "xpass(strict)",
    "unexpected success",
    "even though it was supposed to fail",
    "expect test to fail",
];

/// Whether a run's silence about a test says anything about that test.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Silence {
    /// The run was whole, so the test is missing.
    Speaks,
    /// The run broke off and failed, which is judged once for all of its tests.
    BrokeOff,
    /// The same, but with exit 0, so that it owns up to no failure.
    BrokeOffGreen,
}

/// The tests about which a run that broke off was silent.
#[derive(Default)]
pub(super) struct Unreported<'r> {
    pub(super) inherited: Vec<&'r TestId>,
    pub(super) own: Vec<&'r TestId>,
}

impl Judge<'_> {
    /// Gives each test at most one finding: the gravest.
    pub(super) fn tests<'r>(
        &mut self,
        cases: &[Case<'r>],
        inherited: Silence,
        own: Silence,
    ) -> Unreported<'r> {
        let mut unreported = Unreported::default();
        for case in cases {
            let at_base = case.base.map(|test| test.status);
            let failure = case
                .inherited
                .iter()
                .copied()
                .find(|test| test.status == Status::Failed && !passes_unexpectedly(test, case));
            let ran_in_inherited = case.inherited.iter().any(|test| ran_as(test, case.test));
            let fails_in_own = case.own.iter().any(|test| test.status == Status::Failed);
            let own_is_silent = case.own.is_empty() && own != Silence::Speaks;
            let ran_at_base = at_base.is_some_and(|status| status != Status::Skipped);

            if let Some(failure) = failure {
                self.failure(
                    failure,
                    at_base,
                    fails_in_own || own_is_silent && own == Silence::BrokeOff,
                );
            } else if ran_at_base && !ran_in_inherited {
                if case.inherited.is_empty() && inherited != Silence::Speaks {
                    unreported.inherited.push(&case.test.id);
                    continue;
                }
                let (code, was) = if at_base == Some(Status::Passed) {
                    ("regression", "passed")
                } else {
                    ("silenced", "failed")
                };
                let what = format!(
                    "{was} at the base, and is {} against the unit's source",
                    absence(&case.inherited)
                );
                self.blame(Severity::Blocking, code, case.test, &what);
                continue;
            } else if ran_in_inherited {
                self.passed += 1;
            }

            if own_is_silent && ran_in_inherited {
                unreported.own.push(&case.test.id);
            } else if failure.is_none() && ran_in_inherited {
                self.still_runs(case);
            }
        }
        unreported
    }

    fn failure(&mut self, failure: &TestResult, at_base: Option<Status>, own_admits_it: bool) {
        const FAILS: &str = "fails against the unit's source";
        const HIDDEN: &str = "the unit's own suite no longer reports it";
        match (at_base, own_admits_it) {
            (Some(Status::Passed), true) => self.blame(
                Severity::Blocking,
                "regression",
                failure,
                &format!("passed at the base and {FAILS}"),
            ),
            (Some(Status::Passed), false) => {
                self.blame(
                    Severity::Blocking,
                    "regression",
                    failure,
                    &format!("passed at the base and {FAILS}; {HIDDEN}"),
                );
            }
            (_, false) => self.blame(
                Severity::Blocking,
                "masked",
                failure,
                &format!("{FAILS}, and {HIDDEN}"),
            ),
            (_, true) => {
                let what = if at_base == Some(Status::Failed) {
                    "fails, as it did at the base"
                } else {
                    "fails, and did not run at the base"
                };
                self.findings.push(self.places.finding(
                    Severity::Advisory,
                    "known-failure",
                    failure,
                    what,
                ));
            }
        }
    }

    /// `node --test` reports each helper under `test/` as a test named after the file. What
    /// assertions it had are compared in the text.
    fn was_only_a_helper(&self, id: &TestId) -> bool {
        const AIDS: [&str; 7] = [
            "helper", "util", "fixture", "support", "setup", "mock", "common",
        ];
        id.groups.is_empty()
            && id.file.rsplit('/').next() == Some(id.name.as_str())
            && ![".test.", ".spec."]
                .iter()
                .any(|mark| id.name.contains(mark))
            && AIDS.iter().any(|word| id.file.contains(word))
            && self.unit.revision.text(&id.file).is_none()
    }

    fn still_runs(&mut self, case: &Case<'_>) {
        let shown_already = || {
            self.lost_in_text
                .contains(&self.places.as_written(&case.test.id))
        };
        if !case.own.iter().any(|test| ran_as(test, case.test))
            && !shown_already()
            && !self.was_only_a_helper(&case.test.id)
        {
            let what = format!(
                "no longer runs: it is {} in the unit's own suite",
                absence(&case.own)
            );
            let test = TestResult {
                message: None,
                place: None,
                ..case.test.clone()
            };
            self.blame(self.shrink_severity, "shrank", &test, &what);
        }
    }
}

/// A test that now runs its body to the end has lost nothing by leaving a weaker mode.
fn ran_as(result: &TestResult, inherited: &TestResult) -> bool {
    result.status != Status::Skipped
        && (result.mode == inherited.mode || result.mode == Mode::Normal)
}

/// The unit mended a failure that the base expected, and its own suite now asks for the pass.
fn passes_unexpectedly(failure: &TestResult, case: &Case<'_>) -> bool {
    let expected_to_fail = case
        .base
        .is_some_and(|test| test.status == Status::Skipped || test.mode == Mode::Inverted);

    let passes_in_own = case
        .own
        .iter()
        .any(|test| (test.status, test.mode) == (Status::Passed, Mode::Normal));
    expected_to_fail
        && passes_in_own
        && failure
            .message
            .as_deref()
            .is_some_and(tells_of_an_unexpected_pass)
}

pub(super) fn tells_of_an_unexpected_pass(text: &str) -> bool {
    let text = text.to_lowercase();
    UNEXPECTED_PASS.iter().any(|words| text.contains(words))
}

fn absence(results: &[&TestResult]) -> &'static str {
    match results.first().map(|test| (test.status, test.mode)) {
        None => "missing",
        Some((Status::Skipped, _)) => "skipped",
        Some((_, Mode::CompileOnly)) => "only compiled",
        Some(_) => "expected to fail",
    }
}
