//! Judging one project: which rules its three runs allow, and whether U still runs its tests.

use std::collections::HashSet;

use hostcheck_protocol::{Finding, Side};
use hostcheck_runners::{Ecosystem, Layout, LoadError, Purpose, Role, TestId, TestResult, Tree};

use super::judge::Judge;
use super::per_test::Silence;
use crate::checks::{counted, some_of};
use crate::suite::{Places, ProjectRun, Suite, is_same_project, with_output};

pub(super) const IN_INHERITED: &str = "against the unit's source";

/// One project's B, I and U. It has no U where the unit dropped its test command.
#[derive(Clone, Copy)]
pub(super) struct Runs<'r> {
    pub(super) base: &'r ProjectRun,
    pub(super) inherited: &'r ProjectRun,
    pub(super) own: Option<&'r ProjectRun>,
}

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

    pub(super) fn projects(&mut self, base: &Suite, inherited: &Suite, own: &Suite) {
        let at_base: HashSet<&TestId> = base.tests().map(|test| &test.id).collect();
        for base in &base.runs {
            let Some(inherited) = inherited.of(&base.project).filter(|_| self.has_tests(base))
            else {
                continue;
            };
            let runs = Runs {
                base,
                inherited,
                own: own.of(&base.project),
            };
            // A test can move to another project, but that project's own tests do not stand in for it.
            let own_tests = own.runs.iter().flat_map(|run| {
                let takes_all = runs.own.is_none() || is_same_project(&run.project, &base.project);
                let at_base = &at_base;
                run.suite
                    .tests()
                    .filter(move |test| takes_all || !at_base.contains(&test.id))
            });
            self.project(runs, &own_tests.collect::<Vec<_>>());
        }
    }

    fn project<'r>(&mut self, runs: Runs<'r>, own_tests: &[&'r TestResult]) {
        let Runs {
            base,
            inherited,
            own,
        } = runs;
        self.doubts.extend(
            inherited
                .interruption()
                .map(|doubt| doubt.during(IN_INHERITED)),
        );
        self.doubts.extend(
            own.and_then(ProjectRun::interruption)
                .map(|doubt| doubt.during("in the unit's own tree")),
        );
        if !base.is_recognised() && !inherited.is_recognised() {
            return self.exit_statuses(runs);
        }

        let blamed_before = self.blocking();
        let cases = self.cases(base, inherited, own_tests);
        let own_silence = own.map_or(Silence::Speaks, |own| silence(own, inherited));
        let unreported = self.tests(&cases, silence(inherited, base), own_silence);
        if !base.reached_its_end() || base.suite.tests().next().is_none() {
            self.without_a_base_run(runs);
        } else if inherited.interruption().is_none() {
            self.load_errors_of_the_base(runs);
            if !cases.is_empty() {
                self.inherited_run(runs, &unreported.inherited, self.blocking() > blamed_before);
            }
        }
        // Where I was blamed and U fails as well, U's silence has the same cause.
        let speaks_for_itself =
            |own: &&ProjectRun| own.succeeded() || self.blocking() == blamed_before;
        if let Some(own) = own
            .filter(|own| own.interruption().is_none())
            .filter(speaks_for_itself)
        {
            self.own_run(own, &unreported.own);
        }
    }

    /// One finding for all the tests that U broke off before.
    fn own_run(&mut self, own: &ProjectRun, unreported: &[&TestId]) {
        if unreported.is_empty() {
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
}

/// What it means that `run` lacks a test which `earlier` has.
fn silence(run: &ProjectRun, earlier: &ProjectRun) -> Silence {
    let fails_to_load = run
        .suite
        .errors()
        .any(|error| !has_error_like(earlier, error));
    if run.reached_its_end() && !fails_to_load && !stopped_between_runners(run, earlier) {
        Silence::Speaks
    } else if run.succeeded() {
        Silence::BrokeOffGreen
    } else {
        Silence::BrokeOff
    }
}

/// As in `jest && mocha`, where a failure in the first keeps the second from starting.
pub(super) fn stopped_between_runners(run: &ProjectRun, earlier: &ProjectRun) -> bool {
    run.reached_its_end()
        && !run.succeeded()
        && run.suite.reports.len() < earlier.suite.reports.len()
}

pub(super) fn has_error_like(run: &ProjectRun, error: &LoadError) -> bool {
    run.suite.errors().any(|other| other.scope == error.scope)
}
