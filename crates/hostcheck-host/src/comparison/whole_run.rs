//! The rules for runs as wholes: files that do not load, runs that break off, exit statuses.

use hostcheck_runners::{LoadError, Status, TestId};

use super::ThreeRuns;
use super::history::Allowances;
use super::problem::{LoadProblem, Problem};
use crate::runs::{ProjectRun, concerns};

/// The load errors of B and I, but for those of exempt files.
pub(super) struct Errors<'r> {
    runs: ThreeRuns<'r>,
    base: Vec<&'r LoadError>,
    inherited: Vec<&'r LoadError>,
}

impl<'r> Errors<'r> {
    pub(super) fn new(runs: ThreeRuns<'r>, allowances: &dyn Allowances) -> Self {
        let counts = |error: &&LoadError| {
            !error
                .scope
                .as_ref()
                .is_some_and(|file| allowances.is_file_exempt(file))
        };
        let [base, inherited] =
            [runs.base, runs.inherited].map(|run| run.errors().filter(counts).collect());
        Self {
            runs,
            base,
            inherited,
        }
    }

    pub(super) fn in_inherited(&self) -> bool {
        !self.inherited.is_empty()
    }

    pub(super) fn that_are_new(&self) -> Vec<Problem<'r>> {
        let new = self
            .inherited
            .iter()
            .filter(|error| !self.runs.base.has_error_like(error));
        new.map(|error| Problem::Load(LoadProblem::New, error))
            .collect()
    }

    /// A file that did not load in B is judged as one failing test.
    pub(super) fn of_the_base(&self) -> impl Iterator<Item = Problem<'r>> {
        let ThreeRuns { inherited, own, .. } = self.runs;
        self.base.iter().filter_map(move |error| {
            let Some(still) = inherited.errors().find(|still| still.scope == error.scope) else {
                let mut tests = inherited
                    .tests()
                    .filter(|test| concerns(error, &test.id.file))
                    .peekable();
                let is_skipped = error.scope.is_some()
                    && tests.peek().is_some()
                    && tests.all(|test| test.status == Status::Skipped);
                return is_skipped.then_some(Problem::Load(LoadProblem::NowSkipped, error));
            };
            let admits = |own: &ProjectRun| {
                let mut failures = own.with_status(Status::Failed);
                failures.any(|test| concerns(still, &test.id.file))
                    || own.has_error_like(still)
                    || own.was_interrupted()
            };
            let problem = if own.is_some_and(admits) {
                LoadProblem::Known
            } else {
                LoadProblem::Masked
            };
            Some(Problem::Load(problem, still))
        })
    }
}

/// B was whole, so whatever keeps I from being whole is the unit's doing.
///
/// `is_blamed` says that one of I's tests already refuses the unit.
pub(super) fn inherited_run<'r>(
    runs: ThreeRuns<'r>,
    unreported: Vec<&'r TestId>,
    is_blamed: bool,
    allowances: &dyn Allowances,
) -> Option<Problem<'r>> {
    let ThreeRuns {
        base, inherited, ..
    } = runs;
    let is_explained = || explains_its_status(inherited, allowances);
    if inherited.unfinished().is_none() && unreported.is_empty() {
        let is_sound = inherited.succeeded() || !base.succeeded() || is_explained();
        return (!is_sound).then_some(Problem::UnexplainedStatus);
    }
    match inherited.stopped_between_runners(base) {
        true if is_blamed => None,
        true if is_explained() => Some(Problem::StoppedByKnownFailure { unreported }),
        _ => Some(Problem::InheritedBrokeOff { unreported }),
    }
}

/// Where B gives nothing to compare with, only an I that passes whole is evidence.
pub(super) fn without_a_base<'r>(
    runs: ThreeRuns<'r>,
    has_failures: bool,
    allowances: &dyn Allowances,
) -> Problem<'r> {
    let run = runs.inherited;
    let status_is_sound = run.succeeded() || explains_its_status(run, allowances);
    if run.reached_its_end() && !has_failures && status_is_sound && run.count(Status::Passed) > 0 {
        Problem::PassesWithoutBase
    } else {
        Problem::BaseCannotRun
    }
}

/// Whether a result that is judged by itself accounts for a failing exit status.
fn explains_its_status(run: &ProjectRun, allowances: &dyn Allowances) -> bool {
    run.reports_trouble()
        || run
            .tests()
            .any(|test| test.passed_unexpectedly || allowances.was_flaky(test))
}

/// The rules where no runner is recognised, and exit statuses are all there is.
pub(super) fn exit_statuses(runs: ThreeRuns<'_>) -> Vec<Problem<'_>> {
    let ThreeRuns {
        base,
        inherited,
        own,
    } = runs;
    if inherited.was_interrupted() {
        return Vec::new();
    }
    let could_start = !inherited.unprepared && inherited.command().missing.is_none();
    match own {
        None if inherited.succeeded() => vec![Problem::StatusPasses, Problem::CommandDropped],
        Some(_) if inherited.succeeded() => vec![Problem::StatusPasses],
        _ if base.succeeded() => vec![Problem::StatusRegression],
        Some(own) if own.succeeded() && could_start && !base.was_interrupted() => {
            vec![Problem::StatusMasked]
        }
        _ => vec![Problem::BaseCannotRun],
    }
}
