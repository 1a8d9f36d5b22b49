//! The words for each problem that the comparison finds.

use hostcheck_protocol::{Finding, Severity, Side};
use hostcheck_runners::{LoadError, Mode, Status, TestId, TestResult};

use super::concerns;
use super::cut_scripts::cut_file;
use super::rules::{Rules, exempting_files, exempting_test};
use super::summary::Summary;
use crate::check_error::CheckError;
use crate::comparison::{History, LoadProblem, Problem, Run, TestProblem, ThreeRuns, Weight};
use crate::findings::{
    Inconclusive, Places, counted, how_it_ended, interruption, missing_report, obstacle,
    runner_names, some_of, unfinished, with_output,
};
use crate::runs::ProjectRun;

const AGAINST: &str = "against the unit's source";
const HIDDEN: &str = "the unit's own suite does not show that failure";
const ONLY_STATUSES: &str = "the runner is not recognised, so only exit statuses were compared";

pub(super) fn summarise(
    rules: &Rules<'_>,
    runs: ThreeRuns<'_>,
    problem: &Problem<'_>,
) -> Result<Summary, CheckError> {
    let ThreeRuns {
        base,
        inherited,
        own,
    } = runs;
    let severity = match problem.weight() {
        Weight::Broken => Severity::Blocking,
        Weight::Shrank => rules.shrink,
        Weight::Inconclusive | Weight::Remark => Severity::Advisory,
    };
    let ended = || format!("{} {AGAINST}", how_it_ended(inherited.command()));
    let of_the_run = |code, message: String| {
        Some(with_output(
            Finding::new(severity, code, message),
            inherited.command(),
        ))
    };
    let mut summary = Summary::default();
    let finding = match problem {
        Problem::Test {
            problem,
            test,
            history,
        } => Some(of_a_test(rules, severity, *problem, test, history)),
        Problem::Load(problem, error) => Some(of_a_file(&rules.places, severity, *problem, error)),
        Problem::InheritedBrokeOff { unreported } => {
            of_the_run("regression", broke_off(inherited, unreported))
        }
        Problem::UnexplainedStatus => {
            let runners = runner_names(inherited);
            of_the_run(
                "regression",
                format!(
                    "{} and succeeded at the base, though {runners} reported no failure",
                    ended()
                ),
            )
        }
        Problem::StatusRegression => of_the_run(
            "regression",
            format!("{} and succeeded at the base; {ONLY_STATUSES}", ended()),
        ),
        Problem::StatusMasked => of_the_run(
            "masked",
            format!(
                "{}, and the unit's own suite no longer reports a failure",
                ended()
            ),
        ),
        Problem::OwnBrokeOff { unreported } => own
            .map(|own| own_broke_off(rules, own, unreported))
            .transpose()?,
        Problem::CommandDropped => Some(Finding::new(
            severity,
            "shrank",
            "the unit no longer has a test command for this project",
        )),
        Problem::BaseCannotRun => {
            let open =
                interruption(base.command()).unwrap_or_else(|| Inconclusive::new(obstacle(base)));
            summary.open.push(open.during("the suite runs whole neither at the base nor against the unit's source; at the base"));
            Some(with_output(
                Finding::advisory("base-cannot-run", how_it_ended(base.command())),
                base.command(),
            ))
        }
        Problem::Interrupted(which) => {
            let (run, during) = match which {
                Run::Inherited => (Some(inherited), AGAINST),
                Run::Own => (own, "in the unit's own tree"),
            };
            summary.open.extend(
                run.and_then(|run| interruption(run.command()))
                    .map(|open| open.during(during)),
            );
            None
        }
        Problem::NoReport => {
            summary.open.push(missing_report(inherited).during(AGAINST));
            None
        }
        Problem::StoppedByKnownFailure { unreported } => {
            summary.open.push(Inconclusive::new(format!(
                "{}: the command stopped at a failure that is not blamed",
                not_run(unreported)
            )));
            None
        }
        Problem::PassesWithoutBase => {
            summary
                .remarks
                .push("they could not run at the base".to_owned());
            None
        }
        Problem::StatusPasses => {
            summary.remarks.push(ONLY_STATUSES.to_owned());
            summary.open.extend(cut_file(rules)?.filter(|_| rules.shrink.blocks()).map(|path| Inconclusive::new(format!(
                "the unit cut part of {path}, and with an unrecognised runner nothing shows that the tests still run; a contract can exempt that file"
            ))));
            None
        }
    };
    // What is not about one test is allowed by letting the unit's suite files stand.
    let restored = &rules.inherited.restored;
    if let Some(finding) = finding {
        let finding = match problem {
            Problem::Test { .. } => finding,
            _ if problem.weight() < Weight::Shrank || restored.is_empty() => finding,
            _ => finding.with_exemption(exempting_files(restored)),
        };
        summary.push(finding, concerns::of_problem(rules, problem));
    }
    Ok(summary)
}

fn of_a_test(
    rules: &Rules<'_>,
    severity: Severity,
    problem: TestProblem,
    test: &TestResult,
    history: &History<'_>,
) -> Finding {
    let stopped = |was| {
        format!(
            "{was} at the base, and is {} {AGAINST}",
            absence(&history.inherited)
        )
    };
    let failed_at_base = history
        .base
        .is_some_and(|test| test.status == Status::Failed);
    let (code, what) = match problem {
        TestProblem::Regression => (
            "regression",
            format!("passed at the base and fails {AGAINST}"),
        ),
        TestProblem::HiddenRegression => (
            "regression",
            format!("passed at the base and fails {AGAINST}; {HIDDEN}"),
        ),
        TestProblem::Masked => ("masked", format!("fails {AGAINST}, and {HIDDEN}")),
        TestProblem::KnownFailure if failed_at_base => {
            ("known-failure", "fails, as it did at the base".to_owned())
        }
        TestProblem::KnownFailure => (
            "known-failure",
            "fails, and did not run at the base".to_owned(),
        ),
        TestProblem::PassStopped => ("regression", stopped("passed")),
        TestProblem::FailureStopped => ("silenced", stopped("failed")),
        TestProblem::NoLongerRuns => (
            "shrank",
            format!(
                "no longer runs: it is {} in the unit's own suite",
                absence(&history.own)
            ),
        ),
    };
    let finding = match problem {
        TestProblem::KnownFailure => return rules.places.finding(severity, code, test, &what),
        // How it failed at the base, if it did, has nothing to do with this.
        TestProblem::NoLongerRuns => rules.places.finding(
            severity,
            code,
            &TestResult {
                message: None,
                place: None,
                ..test.clone()
            },
            &what,
        ),
        _ => rules.places.finding(severity, code, test, &what),
    };
    finding.with_exemption(exempting_test(&rules.places.as_written(&test.id)))
}

fn of_a_file(
    places: &Places<'_>,
    severity: Severity,
    problem: LoadProblem,
    error: &LoadError,
) -> Finding {
    let (code, what) = match problem {
        LoadProblem::New => (
            "does-not-build",
            format!("no longer builds or loads {AGAINST}"),
        ),
        LoadProblem::Known => (
            "known-failure",
            "does not build or load, as at the base, so its tests were not compared".to_owned(),
        ),
        LoadProblem::Masked => (
            "masked",
            format!("does not build or load {AGAINST}, and {HIDDEN}"),
        ),
        LoadProblem::NowSkipped => (
            "silenced",
            format!("did not load at the base, and is skipped whole {AGAINST}"),
        ),
    };
    places.load_error(severity, code, error, &what)
}

fn absence(results: &[&TestResult]) -> &'static str {
    match results.first().map(|test| (test.status, test.mode)) {
        None => "missing",
        Some((Status::Skipped, _)) => "skipped",
        Some((_, Mode::CompileOnly)) => "only compiled",
        Some(_) => "expected to fail",
    }
}

fn not_run(tests: &[&TestId]) -> String {
    format!(
        "{} that ran at the base did not run {AGAINST} ({})",
        counted(tests.len(), "test"),
        some_of(tests)
    )
}

fn broke_off(run: &ProjectRun, unreported: &[&TestId]) -> String {
    match unfinished(run) {
        Some(why) if unreported.is_empty() => format!("{AGAINST}, {why}"),
        Some(why) => format!("{}: {why}", not_run(unreported)),
        None => format!(
            "{}: {} before their runner reported",
            not_run(unreported),
            how_it_ended(run.command())
        ),
    }
}

/// One finding for all the tests that the unit's own run broke off before.
fn own_broke_off(
    rules: &Rules<'_>,
    own: &ProjectRun,
    unreported: &[&TestId],
) -> Result<Finding, CheckError> {
    let why = match own.is_recognised() || !own.succeeded() {
        true => obstacle(own),
        false => format!("`{}` no longer starts a test runner", own.command().command),
    };
    let tests = counted(unreported.len(), "inherited test");
    let message = format!(
        "{tests} did not run in the unit's own suite ({}): {why}",
        some_of(unreported)
    );
    let mut finding = with_output(Finding::new(rules.shrink, "shrank", message), own.command());
    if let Some(error) = own.errors().next() {
        let revision = &rules.context.revision;
        let located = Places::new(revision, Side::Revision, revision)?.load_error(
            rules.shrink,
            "shrank",
            error,
            "",
        );
        (finding.location, finding.detail) = (located.location, located.detail);
    }
    Ok(finding)
}
