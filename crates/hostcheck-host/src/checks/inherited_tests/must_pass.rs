//! The tests that a contract says must now pass.

use hostcheck_protocol::{Finding, Severity, Side};
use hostcheck_runners::{Mode, Status, TestResult};

use super::rules::Rules;
use super::summary::Summary;
use crate::check_error::CheckError;
use crate::findings::{Inconclusive, Places, interruption};
use crate::inherited::TestPatterns;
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
    let as_inherited = named(
        patterns,
        inherited.tests().filter(is_meant_to_pass),
        &rules.places,
    );
    let as_own = named(patterns, own.tests(), &own_places);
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
        if tests.is_empty() && unseen.is_some() {
            summary.open = Vec::from_iter(unseen.clone());
        } else if tests.is_empty() {
            let finding = Finding::blocking(
                "must-pass",
                format!("{pattern} must pass, and no such test ran"),
            );
            summary.findings.push(finding.with_test(pattern));
        }
        for test in tests {
            let what = match (test.status, test.mode) {
                (Status::Failed, _) => "must pass, and fails",
                (Status::Skipped, _) => "must pass, and is skipped",
                (Status::Passed, Mode::CompileOnly) => "must pass, and is only compiled",
                (Status::Passed, Mode::KnownBug) => "must pass, and is expected to fail",
                (Status::Passed, Mode::Normal | Mode::Inverted) => continue,
            };
            summary
                .findings
                .push(places.finding(Severity::Blocking, "must-pass", test, what));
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

/// For each pattern, the tests that it names.
fn named<'r>(
    patterns: &TestPatterns<'_>,
    tests: impl Iterator<Item = &'r TestResult>,
    places: &Places<'_>,
) -> Vec<Vec<&'r TestResult>> {
    let mut named = vec![Vec::new(); patterns.texts().len()];
    for test in tests {
        for pattern in patterns.naming(
            &[&test.id, &places.as_written(&test.id)],
            test.id.occurrence,
        ) {
            named[pattern].push(test);
        }
    }
    named
}
