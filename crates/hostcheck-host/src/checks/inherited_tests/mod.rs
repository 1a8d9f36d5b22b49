//! `inherited-tests`: the suite that the unit inherited still holds, and has not shrunk.
//!
//! Three runs are compared test by test: B, the merge base; I, the unit's source under the base's
//! suite; and U, the unit's own tree. The changed test files are also compared as parsed text.

mod cases;
mod judge;
mod must_pass;
mod parsed;
mod per_test;
mod whole_run;

use std::collections::HashSet;

use hostcheck_protocol::{self as protocol, Evidence, EvidenceClass, ExpectationCheck};
use hostcheck_runners::{Status, TestId};

pub(crate) use parsed::compare_parsed;

use crate::suite::{Inherited, ProjectRun, Suite, SuiteRequest, reruns_option};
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
        let inherited = Inherited::under(unit, unit.base()?)?;
        let comparison = compare_parsed(unit, &inherited.restoration.roles)?;
        let base = unit.base_suite()?;
        let shrink_blocks = options.get("shrink") == "blocking";
        let mut judge = Judge::new(unit, &inherited, &comparison, shrink_blocks)?;
        judge.parsed_changes(&base);

        let with_tests: Vec<&ProjectRun> = base
            .runs
            .iter()
            .filter(|run| judge.has_tests(run))
            .collect();
        if with_tests.is_empty() && !judge.has_required_tests() {
            let mut evidence = judge.conclude_without_tests()?;
            base.cite("base", &mut evidence);
            return Ok(vec![evidence]);
        }

        let own = unit.suite(unit.own_request()?, 0)?;
        let (failed_at_base, failed_in_own) = (failures(&base), failures(&own));
        let would_blame = |run: &ProjectRun| {
            let is_known = |id| failed_at_base.contains(id) && failed_in_own.contains(id);
            run.with_status(Status::Failed)
                .any(|test| !is_known(&test.id) && !judge.is_exempt(&test.id))
        };
        let request = SuiteRequest {
            label: "inherited",
            tree: &inherited.tree,
            projects: unit.projects(unit.base()?)?,
        };
        let settled = unit.settle(
            request,
            options.get("reruns").as_u64().unwrap_or_default(),
            would_blame,
        )?;

        for at_base in with_tests {
            if let Some(under_base_suite) = settled.suite.of(&at_base.project) {
                judge.project(at_base, under_base_suite, &own, &base);
            }
        }
        judge.required_tests(&settled.suite, &own);
        judge.flaky(&settled.flaky);
        let mut evidence = judge.conclude()?;
        base.cite("base", &mut evidence);
        settled.cite("inherited", &mut evidence, |_| true);
        own.cite("unit", &mut evidence);
        Ok(vec![evidence])
    }
}

fn failures(suite: &Suite) -> HashSet<&TestId> {
    suite
        .tests()
        .filter(|test| test.status == Status::Failed)
        .map(|test| &test.id)
        .collect()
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
