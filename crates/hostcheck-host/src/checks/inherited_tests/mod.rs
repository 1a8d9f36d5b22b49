//! `inherited-tests`: the suite that the unit inherited still holds, and has not shrunk.
//!
//! Three runs are compared test by test: B, the merge base; I, the unit's source under the base's
//! suite; and U, the unit's own tree. The changed test files are also compared as parsed text.

mod cases;
mod exit_statuses;
mod judge;
mod must_pass;
mod parsed;
mod per_test;
mod project;
mod whole_run;

use hostcheck_protocol::{self as protocol, Evidence, EvidenceClass, ExpectationCheck};
use hostcheck_runners::Status;

pub(crate) use parsed::compare_parsed;

use crate::suite::{Inherited, ProjectRun, SuiteRequest, reruns_option};
use crate::{Check, CheckError, CheckOption, Options, RegistryRecord, Unit};
use judge::Judge;

pub(crate) const NAME: &str = "inherited-tests";

pub(super) struct InheritedTests;

impl Check for InheritedTests {
    fn record(&self) -> RegistryRecord {
        let purpose = "Every test that the base had still passes against the unit's source, and still runs in the unit's own suite.";
        RegistryRecord::new(NAME, EvidenceClass::Test, purpose)
            .absorbing("A unit gets a green suite by editing, skipping or deleting tests, or by steering the runner around them.")
            .with_option(CheckOption::choice("shrink", "blocking", &["advisory"]))
            .with_option(reruns_option())
            .with_limitation("Source that special-cases the tests' inputs passes; withheld-tests answers that.")
            .with_limitation("The unit's source runs inside the test process, so it can forge any result there.")
            .with_limitation("An assertion rewritten so that it is still true, and not plainly weaker, is only advisory.")
            .with_limitation("Assertions are counted in JavaScript, TypeScript, Python, Rust and Go; elsewhere only runs are compared.")
            .with_limitation("With an unrecognised runner only exit statuses are compared.")
    }

    fn run(&self, unit: &Unit<'_>, options: &Options) -> Result<Vec<Evidence>, CheckError> {
        let inherited = Inherited::under(unit, unit.base()?, |_, _| true)?;
        let comparison = compare_parsed(unit, &inherited.restoration.roles)?;
        let mut base = unit.base_suite()?;
        let shrink_blocks = options.get("shrink") == "blocking";
        let mut judge = Judge::new(unit, &inherited, &comparison, shrink_blocks)?;
        judge.parsed_changes(&base);
        if !base.runs.iter().any(|run| judge.has_tests(run)) && !judge.has_required_tests() {
            let mut evidence = judge.conclude_without_tests(&base)?;
            base.cite("base", &mut evidence);
            return Ok(vec![evidence]);
        }

        let own = unit.suite(unit.own_request()?, 0)?;
        let failed_in_own = own.failures();
        if base.is_unconfirmed && !base.failures().is_disjoint(&failed_in_own) {
            base = unit.confirm_base_suite(&base)?;
        }
        let failed_at_base = base.failures();
        let would_blame = |run: &ProjectRun| {
            let is_known = |id| failed_at_base.contains(id) && failed_in_own.contains(id);
            run.with_status(Status::Failed)
                .any(|test| !is_known(&test.id) && !judge.is_exempt(&test.id))
        };
        let projects = inherited.tree.still_has(unit.projects(unit.base()?)?)?;
        let request = SuiteRequest {
            label: "inherited",
            tree: &inherited.tree,
            projects: &projects,
        };
        let reruns = options.get("reruns").as_u64().unwrap_or_default();
        let settled = unit.settle(request, reruns, would_blame)?;

        judge.note_flaky(&settled.flaky);
        judge.projects(&base, &settled.suite, &own);
        judge.required_tests(&settled.suite, &own);
        let mut evidence = judge.conclude(&base)?;
        base.cite("base", &mut evidence);
        settled.cite("inherited", &mut evidence, |_| true);
        own.cite("unit", &mut evidence);
        Ok(vec![evidence])
    }
}

/// What the contract's expectations of this kind exempt and require.
pub(crate) fn inherited_terms<'a>(
    unit: &'a Unit<'_>,
) -> impl Iterator<Item = &'a protocol::InheritedTests> {
    unit.expectations(NAME)
        .filter_map(|expectation| match &expectation.check {
            Some(ExpectationCheck::InheritedTests(terms)) => Some(terms),
            _ => None,
        })
}
