//! Withheld tests that neither passed nor failed: they were skipped, or never ran.
//!
//! The unit's source can make a test skip itself, or shorten the list that it is parametrised
//! over. A run on the base's source shows whether it did.

use std::collections::{HashMap, HashSet};

use hostcheck_protocol::{Evidence, Finding, Severity, Side};
use hostcheck_runners::{Status, TestResult};

use super::{not_passed, withheld_among};
use crate::check_error::CheckError;
use crate::findings::{Inconclusive, Places, cite, counted, interruption, never_ran};
use crate::inherited::{Terms, WITHHELD_AT_BASE, WithheldSuite};
use crate::runs::TreeRun;
use crate::unit::Unit;

const NAME_THEM: &str = "name the tests that count in the contract's mustPass";

/// `tests` are the withheld ones of `suite`, which ran to its end, and none of them failed.
pub(super) fn judge(
    unit: &Unit<'_>,
    staged: &WithheldSuite,
    suite: &TreeRun,
    tests: &[&TestResult],
    terms: &Terms<'_>,
    places: &Places<'_>,
) -> Result<Evidence, CheckError> {
    let unmet = unmet_requirements(unit, suite, tests, terms, places)?;
    if !unmet.is_empty() {
        let observation = format!(
            "{} that the contract requires did not pass",
            counted(unmet.len(), "test")
        );
        return Ok(Evidence::fail(observation).with_findings(unmet));
    }
    let names_its_tests = !terms.must_pass.texts().is_empty();
    if names_its_tests && tests.iter().all(|test| test.status == Status::Passed) {
        return Ok(Evidence::pass(format!(
            "{} passed",
            counted(tests.len(), "withheld test")
        )));
    }
    let at_base = staged.run_at_base(unit.suites())?;
    let before = withheld_among(unit, &at_base, staged, places)?;
    let skipped_before = before.iter().filter(|test| test.status == Status::Skipped);
    let skipped_before: HashSet<_> = skipped_before.map(|test| &test.id).collect();
    let seen_before: HashSet<_> = before.iter().map(|test| &test.id).collect();

    let skipped: Vec<_> = tests
        .iter()
        .filter(|it| it.status == Status::Skipped)
        .collect();
    // Where the base's source cannot even load a test, nothing shows that its skip is an old one.
    let (old, new): (Vec<&&TestResult>, Vec<_>) = skipped
        .iter()
        .partition(|it| skipped_before.contains(&it.id));
    let (made, unexplained): (Vec<&&TestResult>, Vec<_>) =
        new.into_iter().partition(|it| seen_before.contains(&it.id));
    let gone = vanished(&before, tests, terms);
    let say = |severity, what| {
        move |test: &&TestResult| places.finding(severity, "withheld-test", test, what)
    };

    let passed = tests.len() - skipped.len();
    let stopped = at_base
        .projects
        .iter()
        .find_map(|run| interruption(run.command()));
    let mut evidence = if !made.is_empty() || !gone.is_empty() {
        Evidence::fail(not_passed(
            made.len() + gone.len(),
            tests.len() + gone.len(),
        ))
        .with_findings(made.into_iter().map(say(
            Severity::Blocking,
            "was skipped, and runs on the base's source",
        )))
        .with_findings(gone.iter().map(say(
            Severity::Blocking,
            "did not run, and does on the base's source",
        )))
    } else if passed == 0 {
        Evidence::fail(not_passed(tests.len(), tests.len())).with_findings(
            skipped
                .into_iter()
                .map(say(Severity::Blocking, "was skipped")),
        )
    } else if let Some(open) = stopped.filter(|_| !names_its_tests) {
        let reason = format!(
            "the withheld tests did not finish on the base's source, so one that the unit did away with would not show; {NAME_THEM}"
        );
        Evidence::inconclusive(open.cause, reason)
            .with_finding(Finding::advisory("not-judged", open.reason))
    } else if !names_its_tests && !unexplained.is_empty() {
        let reason = format!(
            "{} skipped, and the base's source does not show whether by the unit's doing; {NAME_THEM}",
            counted(unexplained.len(), "withheld test")
        );
        let evidence = Inconclusive::new(reason).into_evidence();
        evidence.with_findings(
            unexplained
                .into_iter()
                .map(say(Severity::Advisory, "was skipped")),
        )
    } else {
        Evidence::pass(format!("{} passed", counted(passed, "withheld test"))).with_findings(
            old.into_iter()
                .chain(unexplained)
                .map(say(Severity::Advisory, "was skipped")),
        )
    };
    cite(&mut evidence, WITHHELD_AT_BASE, &at_base.projects);
    Ok(evidence)
}

/// The contract's tests that are withheld and did not pass, or that no run has at all.
fn unmet_requirements(
    unit: &Unit<'_>,
    suite: &TreeRun,
    withheld: &[&TestResult],
    terms: &Terms<'_>,
    places: &Places<'_>,
) -> Result<Vec<Finding>, CheckError> {
    let required = &terms.must_pass;
    let named = required
        .among(withheld.iter().copied(), places)
        .into_iter()
        .flatten();
    let mut unmet: Vec<_> = named
        .filter_map(|test| places.unless_it_passed(test))
        .collect();
    let in_suite = required.among(suite.tests(), places);
    if in_suite.iter().any(Vec::is_empty) {
        // A test that only the unit wrote is for `inherited-tests` to judge.
        let (suites, revision) = (unit.suites(), &unit.context.revision);
        let own = suites.run(suites.own_request()?)?;
        let in_own = required.among(
            own.tests(),
            &Places::new(revision, Side::Revision, revision)?,
        );
        let found = required.texts().iter().zip(in_suite.iter().zip(in_own));
        let absent = found.filter(|(_, (here, own))| here.is_empty() && own.is_empty());
        unmet.extend(absent.map(|(text, _)| never_ran(text)));
    }
    Ok(unmet)
}

/// The tests that ran on the base's source and not on the unit's. Where a file has as many as
/// before, they only changed their names, as cases do that are named after the source's values.
fn vanished<'r>(
    before: &[&'r TestResult],
    after: &[&TestResult],
    terms: &Terms<'_>,
) -> Vec<&'r TestResult> {
    let counts = |tests: &[&TestResult]| {
        let mut counts = HashMap::<String, usize>::new();
        for test in tests.iter().filter(|test| test.status != Status::Skipped) {
            *counts.entry(test.id.file.clone()).or_default() += 1;
        }
        counts
    };
    let (had, has) = (counts(before), counts(after));
    let ids: HashSet<_> = after.iter().map(|test| &test.id).collect();
    let is_gone = |test: &&TestResult| {
        test.status != Status::Skipped
            && !ids.contains(&test.id)
            && has.get(&test.id.file) < had.get(&test.id.file)
            && terms
                .exempt_tests
                .naming(&[&test.id], test.id.occurrence)
                .is_empty()
    };
    before.iter().copied().filter(is_gone).collect()
}
