//! The tests that a contract says must now pass.

use hostcheck_protocol::Side;
use hostcheck_runners::{Mode, Status, TestResult};

use super::rules::Rules;
use super::summary::Summary;
use crate::check_error::CheckError;
use crate::findings::{Inconclusive, Places, interruption, never_ran};
use crate::runs::{ProjectRun, TreeRun};

/// A test counts as the base wrote it, unless the base lacks it or marks it as not expected to pass.
pub(super) fn summarise(
    rules: &Rules<'_>,
    inherited: &TreeRun,
    own: &TreeRun,
) -> Result<Summary, CheckError> {
    let (patterns, revision) = (&rules.terms.must_pass, &rules.context.revision);
    let mut summary = Summary::default();
    if patterns.texts().is_empty() {
        return Ok(summary);
    }
    let own_places = Places::new(revision, Side::Revision, revision)?;
    let is_meant_to_pass = |test: &&TestResult| {
        test.status != Status::Skipped
            && test.mode != Mode::KnownBug
            && !rules.is_test_exempt(&test.id)
    };
    let as_inherited = patterns.among(inherited.tests().filter(is_meant_to_pass), &rules.places);
    let as_own = patterns.among(own.tests(), &own_places);
    let unseen = inherited
        .projects
        .iter()
        .chain(&own.projects)
        .find_map(why_unseen);
    for ((pattern, inherited), own) in patterns.texts().iter().zip(as_inherited).zip(as_own) {
        let (tests, places) = if inherited.is_empty() {
            (own, &own_places)
        } else {
            (inherited, &rules.places)
        };
        if tests.is_empty() && !rules.context.withheld.files.is_empty() {
            // It may be a withheld test, and `withheld-tests` fails if it is not.
        } else if tests.is_empty() && unseen.is_some() {
            summary.open = Vec::from_iter(unseen.clone());
        } else if tests.is_empty() {
            summary.findings.push(never_ran(pattern));
        }
        for test in tests {
            summary.findings.extend(places.unless_it_passed(test));
        }
    }
    summary
        .remarks
        .push("the tests that the contract requires passed".to_owned());
    Ok(summary)
}

/// Why a test could have run here without being reported.
fn why_unseen(run: &ProjectRun) -> Option<Inconclusive> {
    let unrecognised = || {
        Inconclusive::new(
            "the tests that must pass cannot be seen, since the runner is not recognised",
        )
    };
    interruption(run.command()).or_else(|| (!run.is_recognised()).then(unrecognised))
}
