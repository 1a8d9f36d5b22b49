//! The rules for B and I as wholes: files that do not load, runs that break off, exit statuses.

use hostcheck_protocol::{Finding, Severity};
use hostcheck_runners::{LoadError, Status, TestId};

use super::judge::Judge;
use super::per_test::tells_of_an_unexpected_pass;
use super::project::{IN_INHERITED, Runs, has_error_like, stopped_between_runners};
use crate::checks::{counted, some_of};
use crate::suite::{Doubt, ProjectRun, concerns, how_it_ended, with_output};

impl Judge<'_> {
    /// A run's load errors, but for those of exempt files.
    fn errors<'r>(&self, run: &'r ProjectRun) -> Vec<&'r LoadError> {
        let is_exempt = |file: &String| self.inherited.exempt_files.covers(file);
        run.suite
            .errors()
            .filter(|error| !error.scope.as_ref().is_some_and(is_exempt))
            .collect()
    }

    /// B was whole, so whatever keeps I from being whole is the unit's doing.
    pub(super) fn inherited_run(
        &mut self,
        runs: Runs<'_>,
        unreported: &[&TestId],
        blamed_already: bool,
    ) {
        let Runs {
            base,
            inherited: run,
            ..
        } = runs;
        let mut new_errors = self.errors(run);
        new_errors.retain(|error| !has_error_like(base, error));
        for error in &new_errors {
            let what = format!("no longer builds or loads {IN_INHERITED}");
            self.blame_run(self.places.load_error(
                Severity::Blocking,
                "does-not-build",
                error,
                &what,
            ));
        }
        if !new_errors.is_empty() {
            return;
        }

        let ended = how_it_ended(run.command());
        let not_run = format!(
            "{} that ran at the base did not run {IN_INHERITED} ({})",
            counted(unreported.len(), "test"),
            some_of(unreported)
        );
        let problem = match (unreported, run.unfinished()) {
            ([], None)
                if run.succeeded() || !base.succeeded() || self.explains_its_status(runs) =>
            {
                return;
            }
            ([], None) => format!(
                "{ended} {IN_INHERITED} and succeeded at the base, though {} reported no failure",
                run.runners()
            ),
            ([], Some(unfinished)) => format!("{IN_INHERITED}, {unfinished}"),
            (_, Some(unfinished)) => format!("{not_run}: {unfinished}"),
            _ if stopped_between_runners(run, base) && blamed_already => return,
            _ if stopped_between_runners(run, base) && self.explains_its_status(runs) => {
                return self.doubts.push(Doubt::new(format!(
                    "{not_run}: the command stopped at a failure that is not blamed"
                )));
            }
            _ => format!("{not_run}: {ended} before their runner reported"),
        };
        self.blame_run(with_output(
            Finding::blocking("regression", problem),
            run.command(),
        ));
    }

    /// Whether something that is judged elsewhere, or not at all, accounts for I's exit status.
    fn explains_its_status(&self, runs: Runs<'_>) -> bool {
        let run = runs.inherited;
        let was_flaky = run.suite.tests().any(|test| self.flaky.contains(&test.id));
        let mended = runs.base.count(Status::Skipped) > 0
            && tells_of_an_unexpected_pass(&run.command().output);
        // I has the unit's new code without its new tests, so its coverage means nothing.
        run.reports_trouble() || was_flaky || mended || run.misses_a_coverage_threshold()
    }

    /// A file that did not load in B is judged as one failing test.
    pub(super) fn load_errors_of_the_base(&mut self, runs: Runs<'_>) {
        let Runs {
            base,
            inherited,
            own,
        } = runs;
        for error in self.errors(base) {
            let Some(error) = inherited
                .suite
                .errors()
                .find(|still| still.scope == error.scope)
            else {
                let mut tests = inherited
                    .suite
                    .tests()
                    .filter(|test| concerns(error, &test.id.file))
                    .peekable();
                if error.scope.is_some()
                    && tests.peek().is_some()
                    && tests.all(|test| test.status == Status::Skipped)
                {
                    let what =
                        format!("did not load at the base, and is skipped whole {IN_INHERITED}");
                    self.blame_run(self.places.load_error(
                        Severity::Blocking,
                        "silenced",
                        error,
                        &what,
                    ));
                }
                continue;
            };
            let admitted = own.is_some_and(|own| {
                let fails_there = own
                    .with_status(Status::Failed)
                    .any(|test| concerns(error, &test.id.file));
                fails_there || has_error_like(own, error) || own.interruption().is_some()
            });
            if admitted {
                let what = "does not build or load, as at the base, so its tests were not compared";
                self.findings.push(self.places.load_error(
                    Severity::Advisory,
                    "known-failure",
                    error,
                    what,
                ));
            } else {
                let what = format!(
                    "does not build or load {IN_INHERITED}, and the unit's own suite no longer reports it"
                );
                self.blame_run(
                    self.places
                        .load_error(Severity::Blocking, "masked", error, &what),
                );
            }
        }
    }

    pub(super) fn without_a_base_run(&mut self, runs: Runs<'_>) {
        let run = runs.inherited;
        let fails = run
            .with_status(Status::Failed)
            .any(|test| !self.is_exempt(&test.id))
            || !self.errors(run).is_empty();
        let status_is_sound = run.succeeded() || self.explains_its_status(runs);
        if run.reached_its_end() && !fails && status_is_sound && run.count(Status::Passed) > 0 {
            return self
                .remarks
                .push("they could not run at the base".to_owned());
        }
        self.base_cannot_run(runs.base);
    }

    pub(super) fn base_cannot_run(&mut self, base: &ProjectRun) {
        let doubt = base
            .interruption()
            .unwrap_or_else(|| Doubt::new(base.obstacle()));
        self.doubts.push(doubt.during(
            "the suite runs whole neither at the base nor against the unit's source; at the base",
        ));
        let finding = Finding::advisory("base-cannot-run", how_it_ended(base.command()));
        self.findings.push(with_output(finding, base.command()));
    }
}
