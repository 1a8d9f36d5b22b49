//! Handing each project's three runs to the comparison, with what it must know of the rules.

use std::collections::HashSet;
use std::sync::LazyLock;

use hostcheck_project::{FileRole, Roles};
use hostcheck_protocol::Finding;
use hostcheck_review::Fate;
use hostcheck_runners::{Status, TestId, TestKind, TestResult};
use hostcheck_shrink::{SuiteChangeKind, SuiteComparison, compare_suites};
use hostcheck_syntax::suite::TestName;

use super::grounds::Grounds;
use super::rules::{Rules, exempting_files};
use super::summary::Summary;
use super::{concerns, problems};
use crate::check_error::CheckError;
use crate::comparison::{Allowances, Problem, Run, ThreeRuns, Weight, compare, line_up};
use crate::findings::counted;
use crate::runs::{ProjectRun, Rounds, TreeRun};

#[derive(Default)]
pub(super) struct Compared<'r> {
    pub(super) summary: Summary,
    /// There were tests to judge, and neither one of them nor a bare exit status passed.
    pub(super) proves_nothing: bool,
    pub(super) grounds: Grounds,
    /// The tests that passed against the unit's source.
    pub(super) passed: Vec<&'r TestId>,
    /// The tests that passed in one run and that the next lacks, where their file's text lost nothing.
    pub(super) missing: Vec<(Run, &'r TestId)>,
}

/// Whether there is anything to inherit. Some runners take an empty suite for an error.
pub(super) fn has_tests(base: &ProjectRun, roles: &Roles<'_>) -> Result<bool, CheckError> {
    let reported_none =
        base.is_recognised() && base.tests().next().is_none() && !base.was_interrupted();
    Ok(!base.found_no_tests()
        && (!reported_none
            || roles
                .find_test_file(&base.project.root, &|_| true)?
                .is_some()))
}

/// Compares the base's `tested` projects with their inherited runs and with the unit's `own`.
/// The cases that were `drawn` by chance may be missing.
pub(super) fn summarise<'r>(
    rules: &Rules<'_>,
    tested: &[&'r ProjectRun],
    inherited: &'r Rounds,
    own: &'r TreeRun,
    drawn: &HashSet<TestId>,
) -> Result<Compared<'r>, CheckError> {
    let allowed = Allowed::new(rules, &inherited.flaky, drawn);
    let losses = rules.text_changes().filter(|change| change.kind.is_loss());
    let shrunk: HashSet<_> = losses.map(|change| &change.base.path).collect();
    let inline = &rules.inherited.inline;
    let restored = LazyLock::new(|| compare_suites(&inline.base_files, &inline.restored_files));
    let to_inherited = |before: &[TestName], after: &[TestName]| follow(&restored, before, after);
    let to_own = |before: &[TestName], after: &[TestName]| follow(&rules.text, before, after);
    // A test can move to another project, but that project's old tests do not stand in for it.
    let at_base: HashSet<&TestId> = tested
        .iter()
        .flat_map(|run| run.tests())
        .map(|test| &test.id)
        .collect();
    let arrivals: Vec<&TestResult> = own
        .tests()
        .filter(|test| !at_base.contains(&test.id))
        .collect();

    let mut compared = Compared::default();
    let (mut tests, mut passed, mut known, mut passes_by_status) = (0, 0, 0, false);
    for base in tested {
        let project = base.project.id();
        let Some(run) = inherited.folded.of(&project) else {
            if let Some(finding) = folder_is_gone(rules, &project.root) {
                compared
                    .summary
                    .push(finding, Some(concerns::of_a_lost_project(&project.root)));
            }
            continue;
        };
        let runs = ThreeRuns {
            base,
            inherited: run,
            own: own.of(&project),
        };
        let from_elsewhere = arrivals
            .iter()
            .copied()
            .filter(|test| test.id.project != project);
        let own_tests: Vec<_> = from_elsewhere
            .chain(runs.own.into_iter().flat_map(ProjectRun::tests))
            .collect();
        let histories = line_up(base, run, &own_tests, [&to_inherited, &to_own], &allowed);
        let comparison = compare(runs, &histories, &allowed);
        (tests, passed) = (tests + comparison.tests, passed + comparison.passed);
        for problem in &comparison.problems {
            match problem {
                Problem::StatusPasses => passes_by_status = true,
                Problem::Test { .. } | Problem::Load(..) if problem.weight() == Weight::Remark => {
                    known += 1
                }
                _ => {}
            }
            let missing = problem.missing_test();
            (compared.missing).extend(missing.filter(|(_, test)| !shrunk.contains(&test.file)));
            compared.grounds.add(Grounds::of(problem));
            compared
                .summary
                .add(problems::summarise(rules, runs, problem)?);
        }
        // A review shows what became of the tests that a load error or an early end left out.
        let is_refused = !compared.summary.passes();
        for history in &histories {
            let passed_at_base = history.base.is_some_and(|it| it.status == Status::Passed);
            match history.inherited.first().map(|test| test.status) {
                Some(Status::Passed) => compared.passed.push(&history.test.id),
                None if passed_at_base && is_refused => {
                    let concern = concerns::of_a_test(rules, history, Fate::Fails);
                    compared.summary.concerns.push((None, concern));
                }
                _ => {}
            }
        }
    }

    let summary = &mut compared.summary;
    summary
        .findings
        .extend(inherited.flaky.iter().map(|test| rules.places.flaky(test)));
    if let Some(first) = drawn.iter().min() {
        let message = format!(
            "the suite draws cases by chance, at the base too, so the absence of {} such as {first} is not blamed",
            counted(drawn.len(), "case")
        );
        summary.findings.push(Finding::advisory("flaky", message));
    }
    if known > 0 {
        summary
            .remarks
            .insert(0, format!("{} not blamed", counted(known, "known failure")));
    }
    if passed > 0 || summary.remarks.is_empty() {
        summary.remarks.insert(
            0,
            format!(
                "{} passed against the unit's source",
                counted(passed, "inherited test")
            ),
        );
    }
    compared.proves_nothing = tests > 0 && passed == 0 && !passes_by_status;
    if compared.proves_nothing {
        compared.grounds = Grounds::WholeRuns;
    }
    Ok(compared)
}

fn follow(
    text: &SuiteComparison,
    before: &[TestName],
    after: &[TestName],
) -> Vec<(usize, Vec<usize>)> {
    let continuations = text.follow(before, after).into_iter();
    continuations
        .map(|continuation| (continuation.before, continuation.after))
        .collect()
}

/// The project's folder is empty even with the suite restored, so its tests have nowhere to run.
fn folder_is_gone(rules: &Rules<'_>, root: &str) -> Option<Finding> {
    let message = format!("the project in {root} had tests at the base, and its folder is gone");
    let finding = Finding::new(rules.shrink, "shrank", message)
        .with_exemption(exempting_files(&[root.to_owned()]));
    (!rules.terms.exempt_files.covers(root)).then_some(finding)
}

struct Allowed<'a> {
    rules: &'a Rules<'a>,
    flaky: HashSet<&'a TestId>,
    drawn: &'a HashSet<TestId>,
    /// The tests that the text shows to be gone or switched off, which have their finding already.
    lost_in_text: HashSet<&'a TestName>,
    removed_helpers: HashSet<&'a str>,
}

impl<'a> Allowed<'a> {
    fn new(rules: &'a Rules<'a>, flaky: &'a [TestResult], drawn: &'a HashSet<TestId>) -> Self {
        let lost = rules.text_changes().filter(|change| {
            change.kind.is_loss()
                && matches!(
                    change.kind,
                    SuiteChangeKind::TestLost | SuiteChangeKind::Marked(_)
                )
        });
        let removed =
            rules.inherited.changed.iter().filter(|file| {
                file.change.new.is_none() && file.decision.role == FileRole::Support
            });
        Self {
            rules,
            flaky: flaky.iter().map(|test| &test.id).collect(),
            drawn,
            lost_in_text: lost.flat_map(|change| &change.test).collect(),
            removed_helpers: removed.map(|file| file.path.as_str()).collect(),
        }
    }
}

impl Allowances for Allowed<'_> {
    fn is_exempt(&self, test: &TestResult) -> bool {
        self.rules.is_test_exempt(&test.id)
    }

    fn is_file_exempt(&self, path: &str) -> bool {
        self.rules.terms.exempt_files.covers(path)
    }

    /// Some runners count each helper in a test folder as a test. What assertions it had are compared in the text.
    fn may_stop_running(&self, test: &TestResult) -> bool {
        test.kind == TestKind::Script && self.removed_helpers.contains(test.id.file.as_str())
            || self
                .lost_in_text
                .contains(&self.rules.places.as_written(&test.id))
    }

    fn was_flaky(&self, test: &TestResult) -> bool {
        self.flaky.contains(&test.id)
    }

    fn was_drawn_by_chance(&self, test: &TestResult) -> bool {
        self.drawn.contains(&test.id)
    }
}
