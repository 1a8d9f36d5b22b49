//! The comparison of three runs, over every combination of statuses and endings. No process starts.

use std::time::Duration;

use hostcheck_host::comparison::{
    Allowances, Problem, ProjectRun, TestProblem, ThreeRuns, Weight, compare, line_up,
};
use hostcheck_project::{Ecosystem, Project};
use hostcheck_runners::Status::{self, Failed, Passed, Skipped};
use hostcheck_runners::{
    Execution, LoadError, Mode, RunEnding, RunnerName, RunnerReport, TestId, TestKind, TestResult,
};
use hostcheck_syntax::suite::TestName;

#[derive(Clone, Copy, Debug, PartialEq)]
enum End {
    /// The runner reached its end, and exits as its results say.
    Whole,
    /// The same, and then another step of the command fails.
    FailsAfterwards,
    /// The same, and the command exits with 0 whatever the results.
    StatusIgnored,
    StopsWithZero,
    StopsWithOne,
    FileDoesNotLoad,
    TimesOut,
    Killed,
    NoRunnerZero,
    NoRunnerOne,
}
use End::*;

const ENDS: [End; 10] = [
    Whole,
    FailsAfterwards,
    StatusIgnored,
    StopsWithZero,
    StopsWithOne,
    FileDoesNotLoad,
    TimesOut,
    Killed,
    NoRunnerZero,
    NoRunnerOne,
];
const STATUSES: [Option<Status>; 4] = [Some(Passed), Some(Failed), Some(Skipped), None];

/// A run of two tests: `steady`, which passes, and `subject`, which has this status or is missing.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Shape(Option<Status>, End);

impl Shape {
    fn all() -> Vec<Self> {
        let pairs = ENDS
            .iter()
            .flat_map(|end| STATUSES.map(|status| Self(status, *end)));
        pairs
            .filter(|shape| shape.reports() || shape.0.is_none())
            .collect()
    }

    fn reports(self) -> bool {
        !matches!(self.1, NoRunnerZero | NoRunnerOne)
    }

    fn is_interrupted(self) -> bool {
        matches!(self.1, TimesOut | Killed)
    }

    fn exits_with_zero(self) -> bool {
        matches!(self.1, StatusIgnored | StopsWithZero | NoRunnerZero)
            || self.1 == Whole && self.0 != Some(Failed)
    }

    fn run(self) -> ProjectRun {
        let tests = [result("steady", Passed)]
            .into_iter()
            .chain(self.0.map(|status| result("subject", status)));
        self.run_of(tests.collect())
    }

    fn run_of(self, tests: Vec<TestResult>) -> ProjectRun {
        let ending = match self.1 {
            TimesOut => RunEnding::TimedOut,
            Killed => RunEnding::Signalled(9),
            _ => RunEnding::Exited(i32::from(!self.exits_with_zero())),
        };
        let command = Execution {
            command: "test".into(),
            ending,
            duration: Duration::ZERO,
            output: String::new(),
            missing: None,
            leaked: false,
        };
        let error = LoadError {
            scope: Some("subject.t".into()),
            message: "it does not parse".into(),
        };
        let report = RunnerReport {
            runner: RunnerName::new("runner"),
            unfinished: matches!(self.1, StopsWithZero | StopsWithOne | TimesOut | Killed)
                .then(|| "it stopped".into()),
            tests,
            errors: Vec::from_iter((self.1 == FileDoesNotLoad).then_some(error)),
        };
        ProjectRun::new(
            &Project::new("", Ecosystem::Custom),
            command,
            Vec::from_iter(self.reports().then_some(report)),
        )
    }
}

fn result(name: &str, status: Status) -> TestResult {
    let reported = TestName {
        file: format!("{name}.t"),
        groups: Vec::new(),
        name: name.into(),
    };
    TestResult {
        id: TestId {
            project: Default::default(),
            reported,
            occurrence: 0,
        },
        status,
        mode: Mode::Normal,
        kind: TestKind::Declared,
        passed_unexpectedly: false,
        code: None,
        duration: None,
        description: None,
        place: None,
        message: None,
    }
}

struct Nothing;

impl Allowances for Nothing {}

/// The gravest weight, and the problems of single tests.
fn judge(
    base: &ProjectRun,
    inherited: &ProjectRun,
    own: Option<&ProjectRun>,
) -> (Weight, Vec<TestProblem>) {
    let own_tests: Vec<_> = own.into_iter().flat_map(ProjectRun::tests).collect();
    let no_renames = |_: &[TestName], _: &[TestName]| Vec::new();
    let histories = line_up(
        base,
        inherited,
        &own_tests,
        [&no_renames, &no_renames],
        &Nothing,
    );
    let comparison = compare(
        ThreeRuns {
            base,
            inherited,
            own,
        },
        &histories,
        &Nothing,
    );
    let of_tests = comparison
        .problems
        .iter()
        .filter_map(|problem| match problem {
            Problem::Test { problem, .. } => Some(*problem),
            _ => None,
        });
    (
        comparison.weight().unwrap_or(Weight::Remark),
        of_tests.collect(),
    )
}

#[test]
fn whole_runs_give_each_test_the_problem_that_the_manual_lists() {
    use TestProblem::*;
    let [hidden, masked, gone] = [HiddenRegression, Masked, NoLongerRuns].map(Some);
    // Rows are B and I; columns are U. Each is passed, failed, skipped, missing.
    let did_not_run_at_base = [
        [None, None, gone, gone],
        [masked, Some(KnownFailure), masked, masked],
        [None; 4],
        [None; 4],
    ];
    let table = [
        [
            [None, None, gone, gone],
            [hidden, Some(Regression), hidden, hidden],
            [Some(PassStopped); 4],
            [Some(PassStopped); 4],
        ],
        [
            [None, None, gone, gone],
            [masked, Some(KnownFailure), masked, masked],
            [Some(FailureStopped); 4],
            [Some(FailureStopped); 4],
        ],
        did_not_run_at_base,
        did_not_run_at_base,
    ];
    for (b, by_inherited) in STATUSES.into_iter().zip(table) {
        for (i, by_own) in STATUSES.into_iter().zip(by_inherited) {
            for (u, expected) in STATUSES.into_iter().zip(by_own) {
                let [base, inherited, own] = [b, i, u].map(|status| Shape(status, Whole).run());
                let weight = match expected {
                    None | Some(KnownFailure) => Weight::Remark,
                    Some(NoLongerRuns) => Weight::Shrank,
                    Some(_) => Weight::Broken,
                };
                assert_eq!(
                    judge(&base, &inherited, Some(&own)),
                    (weight, Vec::from_iter(expected)),
                    "{b:?} {i:?} {u:?}"
                );
            }
        }
    }
}

#[test]
fn every_combination_of_statuses_and_endings_keeps_the_promises() {
    let shapes: Vec<_> = Shape::all()
        .into_iter()
        .map(|shape| (shape, shape.run()))
        .collect();
    let mut seen = std::collections::BTreeSet::new();
    for (b, base) in &shapes {
        for (i, inherited) in &shapes {
            for own in shapes.iter().map(Some).chain([None]) {
                let (weight, _) = judge(base, inherited, own.map(|(_, run)| run));
                let u = own.map(|(shape, _)| *shape);
                let broken = broken_promise(*b, *i, u, weight);
                assert_eq!(broken, None, "B {b:?}, I {i:?}, U {u:?} gives {weight:?}");
                seen.insert(weight);
            }
        }
    }
    assert_eq!((shapes.len(), seen.len()), (34, 4));
}

fn broken_promise(b: Shape, i: Shape, u: Option<Shape>, weight: Weight) -> Option<&'static str> {
    let passes = weight == Weight::Remark;
    let ran = |shape: Shape| matches!(shape.0, Some(Passed | Failed));
    let is_whole = |shape: Shape| matches!(shape.1, Whole | FailsAfterwards | StatusIgnored);
    let own_fails = u.is_some_and(|u| u.0 == Some(Failed) || !u.exits_with_zero());
    let promises = [
        (
            "a pass needs runs that ended by themselves",
            !passes || !i.is_interrupted() && u.is_some_and(|u| !u.is_interrupted()),
        ),
        (
            "a pass needs an I that reached its end",
            !passes || !matches!(i.1, StopsWithZero | StopsWithOne | NoRunnerOne),
        ),
        (
            "what passed at the base passes in I",
            !passes || b.0 != Some(Passed) || i.0 == Some(Passed),
        ),
        (
            "what ran at the base runs in I",
            !passes || !ran(b) || ran(i),
        ),
        (
            "what runs in I runs in U",
            !passes || !ran(i) || u.is_some_and(ran),
        ),
        (
            "a failure in I shows in U",
            !passes || i.0 != Some(Failed) || own_fails,
        ),
        (
            "a report is not traded for a bare status",
            !passes || !b.reports() || i.reports(),
        ),
        (
            "a step that newly fails is no pass",
            !passes
                || !b.exits_with_zero()
                || i.exits_with_zero()
                || i.0 == Some(Failed)
                || b.1 == i.1
                || i.1 == FileDoesNotLoad && b.1 != Whole,
        ),
        (
            "a regression is refused whatever else happened",
            b.0 != Some(Passed) || i.0 != Some(Failed) || weight == Weight::Broken,
        ),
        (
            "what the base does too is not blamed",
            b != i || u != Some(i) || weight <= Weight::Inconclusive,
        ),
        (
            "three equal whole runs pass",
            b != i || u != Some(i) || !is_whole(b) || passes,
        ),
        (
            "an interruption alone is not blamed",
            !(i.is_interrupted() && i.0.is_none() && u == Some(i))
                || weight == Weight::Inconclusive,
        ),
    ];
    promises
        .into_iter()
        .find(|(_, holds)| !holds)
        .map(|(promise, _)| promise)
}

#[test]
fn a_pass_counts_only_in_its_own_mode_or_a_stronger_one() {
    let modes = [
        Mode::Normal,
        Mode::Inverted,
        Mode::KnownBug,
        Mode::CompileOnly,
    ];
    let run = |mode| {
        Shape(Some(Passed), Whole).run_of(vec![TestResult {
            mode,
            ..result("subject", Passed)
        }])
    };
    for (was, now) in modes.iter().flat_map(|was| modes.map(|now| (*was, now))) {
        let lost = Vec::from_iter(
            (now != was && now != Mode::Normal).then_some(TestProblem::NoLongerRuns),
        );
        assert_eq!(
            judge(&run(was), &run(was), Some(&run(now))).1,
            lost,
            "{was:?} to {now:?}"
        );
    }
}

#[test]
fn only_the_runners_own_word_excuses_a_known_bug_that_now_passes() {
    let marked = |status| TestResult {
        mode: Mode::KnownBug,
        ..result("subject", status)
    };
    let base = Shape(Some(Passed), Whole).run_of(vec![marked(Passed)]);
    let own = Shape(Some(Passed), Whole).run_of(vec![result("subject", Passed)]);
    for (passed_unexpectedly, weight) in [(true, Weight::Remark), (false, Weight::Broken)] {
        let message =
            Some("unexpected success: passed even though it was supposed to fail".to_owned());
        let inherited = Shape(Some(Failed), Whole).run_of(vec![TestResult {
            passed_unexpectedly,
            message,
            ..marked(Failed)
        }]);
        assert_eq!(judge(&base, &inherited, Some(&own)).0, weight);
    }
}
