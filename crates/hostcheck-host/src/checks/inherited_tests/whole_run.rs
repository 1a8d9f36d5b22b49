//! The rules for one project's three runs as wholes: when they broke off, or told nothing by test.

use std::collections::HashSet;

use hostcheck_protocol::{Finding, Severity, Side};
use hostcheck_runners::{
    Ecosystem, Layout, LoadError, Purpose, Role, Status, TestId, TestResult, Tree,
};

use super::judge::Judge;
use super::per_test::Silence;
use crate::checks::{counted, some_of};
use crate::suite::{Doubt, Places, ProjectRun, Suite, how_it_ended, startup_failure, with_output};

const UNDER_BASE_SUITE: &str = "against the unit's source";

impl Judge<'_> {
    /// Whether there is anything to inherit. Some runners take an empty suite for an error.
    pub(super) fn has_tests(&self, base: &ProjectRun) -> bool {
        let Ok(tree) = self.unit.base() else {
            return false;
        };
        let may_be_empty = base.is_recognised()
            && base.suite.tests().next().is_none()
            && base.interruption().is_none();
        let has_no_test_file = || {
            let layout = Layout::new(std::slice::from_ref(&base.project), tree, tree);
            let is_suite = |file: &String| layout.role(Purpose::Tests, file) >= Role::Support;
            matches!(base.project.ecosystem, Ecosystem::Node | Ecosystem::Go)
                && !tree.below(&base.project.root).iter().any(is_suite)
        };
        !(base.found_no_tests() || may_be_empty && has_no_test_file())
    }

    /// `own` and `at_base` are the runs of every project, since a test can move between them.
    pub(super) fn project(
        &mut self,
        base: &ProjectRun,
        inherited: &ProjectRun,
        own: &Suite,
        at_base: &Suite,
    ) {
        let same_project = own.of(&base.project);
        let known: HashSet<&TestId> = at_base.tests().map(|test| &test.id).collect();
        let elsewhere = own
            .runs
            .iter()
            .filter(|run| same_project.is_none_or(|same| !std::ptr::eq(same, *run)));
        let moved_in = elsewhere
            .flat_map(|run| run.suite.tests())
            .filter(|test| same_project.is_none() || !known.contains(&test.id));
        let own_tests: Vec<&TestResult> = same_project
            .iter()
            .flat_map(|run| run.suite.tests())
            .chain(moved_in)
            .collect();

        let doubts = [
            inherited
                .interruption()
                .map(|doubt| doubt.during(UNDER_BASE_SUITE)),
            same_project
                .and_then(ProjectRun::interruption)
                .map(|doubt| doubt.during("in the unit's own tree")),
        ];
        self.doubts.extend(doubts.into_iter().flatten());
        if !base.is_recognised() && !inherited.is_recognised() {
            return self.exit_statuses(base, inherited, same_project);
        }

        let new_errors: Vec<_> = self
            .errors(inherited)
            .filter(|error| !has_error_like(base, error))
            .collect();
        let broke_off = |run: &ProjectRun| !run.reached_its_end();
        let silence = |explained| {
            if explained {
                Silence::Explained
            } else {
                Silence::Speaks
            }
        };
        let own_broke_off = same_project.is_none_or(|run| {
            broke_off(run)
                || run
                    .suite
                    .errors()
                    .any(|error| !has_error_like(inherited, error))
        });
        let cases = self.cases(base, inherited, &own_tests);
        let findings_before = self.findings.len();
        let unreported = self.tests(
            &cases,
            silence(broke_off(inherited) || !new_errors.is_empty()),
            silence(own_broke_off && same_project.is_some()),
        );

        if base.reached_its_end() && base.suite.tests().next().is_some() {
            if inherited.interruption().is_none() {
                self.inherited_run(base, inherited, &new_errors, &unreported.inherited);
            }
            self.known_errors(base, inherited, same_project);
        } else {
            self.without_a_base_run(base, inherited);
        }
        if let Some(own) = same_project.filter(|run| run.interruption().is_none()) {
            let blamed = self.findings[findings_before..]
                .iter()
                .any(|finding| finding.severity.blocks());
            self.own_run(own, &unreported.own, blamed);
        }
    }

    fn errors<'r>(&self, run: &'r ProjectRun) -> impl Iterator<Item = &'r LoadError> + use<'r> {
        let is_exempt = |error: &LoadError| {
            error
                .scope
                .as_ref()
                .is_some_and(|file| self.inherited.exempt_files.covers(file))
        };
        run.suite
            .errors()
            .filter(|error| !is_exempt(error))
            .collect::<Vec<_>>()
            .into_iter()
    }

    /// B was whole. Whatever keeps I from being whole is the unit's doing.
    fn inherited_run(
        &mut self,
        base: &ProjectRun,
        run: &ProjectRun,
        new_errors: &[&LoadError],
        unreported: &[&TestId],
    ) {
        for error in new_errors {
            let what = format!("no longer builds or loads {UNDER_BASE_SUITE}");
            self.blame_run(self.places.load_error(
                Severity::Blocking,
                "does-not-build",
                error,
                &what,
            ));
        }
        let ended = how_it_ended(run.command());
        let problem = if !new_errors.is_empty() {
            return;
        } else if !unreported.is_empty() {
            let why = run
                .unfinished()
                .unwrap_or_else(|| format!("{ended} before any runner reported"));
            format!(
                "{} that ran at the base did not run {UNDER_BASE_SUITE} ({}): {why}",
                counted(unreported.len(), "test"),
                some_of(unreported)
            )
        } else if let Some(unfinished) = run.unfinished() {
            format!("{UNDER_BASE_SUITE}, {unfinished}")
        } else if run.succeeded() || run.reports_trouble() || !base.succeeded() {
            return;
        } else if misses_a_coverage_threshold(run) {
            // I has the unit's new code without its new tests.
            let message = format!(
                "{ended} {UNDER_BASE_SUITE} over a coverage threshold, which run_tests judges"
            );
            return self.findings.push(Finding::info("coverage", message));
        } else {
            format!(
                "{ended} {UNDER_BASE_SUITE} and succeeded at the base, though {} reported no failure",
                run.runners()
            )
        };
        self.blame_run(with_output(
            Finding::blocking("regression", problem),
            run.command(),
        ));
    }

    /// A file that loads in neither B nor I is a known failure, for as long as U owns up to it.
    fn known_errors(
        &mut self,
        base: &ProjectRun,
        inherited: &ProjectRun,
        own: Option<&ProjectRun>,
    ) {
        for error in self
            .errors(inherited)
            .filter(|error| has_error_like(base, error))
        {
            let fails_there = |test: &TestResult| Some(&test.id.file) == error.scope.as_ref();
            let admitted = own.is_some_and(|run| {
                run.interruption().is_some()
                    || has_error_like(run, error)
                    || run.with_status(Status::Failed).any(fails_there)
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
                    "does not build or load {UNDER_BASE_SUITE}, and the unit's own suite no longer reports it"
                );
                self.blame_run(
                    self.places
                        .load_error(Severity::Blocking, "masked", error, &what),
                );
            }
        }
    }

    fn without_a_base_run(&mut self, base: &ProjectRun, inherited: &ProjectRun) {
        let fails = inherited
            .with_status(Status::Failed)
            .any(|test| !self.is_exempt(&test.id))
            || self.errors(inherited).next().is_some();
        let status_is_explained = inherited.succeeded() || inherited.reports_trouble();
        if inherited.reached_its_end()
            && !fails
            && status_is_explained
            && inherited.count(Status::Passed) > 0
        {
            return self
                .remarks
                .push("the base's suite could not run at the base".to_owned());
        }
        self.base_cannot_run(base);
    }

    fn base_cannot_run(&mut self, base: &ProjectRun) {
        let doubt = base
            .interruption()
            .unwrap_or_else(|| Doubt::new(base.obstacle()));
        self.doubts.push(doubt.during("the suite cannot run at the base and does not pass whole against the unit's source; at the base"));
        self.findings.push(with_output(
            Finding::advisory("base-cannot-run", how_it_ended(base.command())),
            base.command(),
        ));
    }

    /// One finding for the tests that U was silent about, unless I broke off in the same way.
    fn own_run(&mut self, own: &ProjectRun, unreported: &[&TestId], blamed_already: bool) {
        if unreported.is_empty() || blamed_already && !own.succeeded() {
            return;
        }
        let why = if own.is_recognised() || !own.succeeded() {
            own.obstacle()
        } else {
            format!("`{}` no longer starts a test runner", own.command().command)
        };
        let message = format!(
            "{} did not run in the unit's own suite ({}): {why}",
            counted(unreported.len(), "inherited test"),
            some_of(unreported)
        );
        let mut finding = with_output(
            Finding::new(self.shrink_severity, "shrank", message),
            own.command(),
        );
        if let Some(error) = own.suite.errors().next() {
            let places = Places::new(&self.unit.revision, Side::Revision, &self.unit.revision);
            let located = places.load_error(finding.severity, &finding.code, error, "");
            (finding.location, finding.detail) = (located.location, located.detail);
        }
        self.blame_run(finding);
    }

    fn exit_statuses(
        &mut self,
        base: &ProjectRun,
        inherited: &ProjectRun,
        own: Option<&ProjectRun>,
    ) {
        if inherited.interruption().is_some() {
            return;
        }
        let ended = format!("{} {UNDER_BASE_SUITE}", how_it_ended(inherited.command()));
        let blocking = |code, message: String| {
            with_output(Finding::blocking(code, message), inherited.command())
        };
        let could_not_start =
            inherited.unprepared || startup_failure(inherited.command()).is_some();
        if inherited.succeeded() {
            self.remarks.push(
                "the runner is not recognised, so only exit statuses were compared".to_owned(),
            );
            self.own_command(own);
        } else if base.succeeded() {
            self.blame_run(blocking("regression", format!("{ended} and succeeded at the base; the runner is not recognised, so only exit statuses were compared")));
        } else if own.is_some_and(ProjectRun::succeeded)
            && !could_not_start
            && base.interruption().is_none()
        {
            self.blame_run(blocking(
                "masked",
                format!("{ended}, and the unit's own suite no longer reports a failure"),
            ));
        } else {
            self.base_cannot_run(base);
        }
    }

    /// Without per-test results, only the command shows whether the tests still run in U.
    fn own_command(&mut self, own: Option<&ProjectRun>) {
        if own.is_none() {
            let message = "the unit no longer has a test command for this project";
            return self.blame_run(Finding::new(self.shrink_severity, "shrank", message));
        }
        let words = |bytes: Option<Vec<u8>>| -> HashSet<Vec<u8>> {
            bytes
                .unwrap_or_default()
                .split(|byte| !byte.is_ascii_alphanumeric())
                .map(<[u8]>::to_vec)
                .collect()
        };
        let lost_a_word = |path: &&str| {
            !words(self.inherited.tree.text(path)).is_subset(&words(self.unit.revision.text(path)))
        };
        let rewritten = self
            .steered_manifests()
            .find(lost_a_word)
            .filter(|_| self.shrink_severity.blocks());
        if let Some(path) = rewritten {
            self.doubts.push(Doubt::new(format!(
                "{path} changes how the tests are run, and with an unrecognised runner nothing shows that they still do; a contract can exempt that file"
            )));
        }
    }
}

fn has_error_like(run: &ProjectRun, error: &LoadError) -> bool {
    run.suite.errors().any(|other| other.scope == error.scope)
}

fn misses_a_coverage_threshold(run: &ProjectRun) -> bool {
    let says_so = |line: &str| {
        let line = line.to_ascii_lowercase();
        line.contains("coverage")
            && ["threshold", "not reached", "fail-under"]
                .iter()
                .any(|words| line.contains(words))
    };
    run.command().output.lines().any(says_so)
}
