//! The tests that a contract says must now pass.

use hostcheck_protocol::{Finding, Severity, Side};
use hostcheck_runners::{Mode, Status, TestResult};

use super::judge::Judge;
use crate::suite::{Doubt, Places, ProjectRun, Suite, test_name};

impl Judge<'_> {
    pub(super) fn has_required_tests(&self) -> bool {
        !self.must_pass.texts().is_empty()
    }

    /// A test counts as the base wrote it, unless the base lacks it or marks it as not expected to pass.
    pub(super) fn required_tests(&mut self, inherited: &Suite, own: &Suite) {
        if !self.has_required_tests() {
            return;
        }
        let own_places = Places::new(&self.unit.revision, Side::Revision, &self.unit.revision);
        let as_inherited = self.named(
            inherited.tests().filter(|test| {
                test.status != Status::Skipped
                    && !expects_failure(test)
                    && !self.is_exempt(&test.id)
            }),
            &self.places,
        );
        let as_own = self.named(own.tests(), &own_places);
        let blind = |run: &ProjectRun| {
            let unrecognised = || {
                Doubt::new(
                    "the tests that must pass cannot be seen, since the runner is not recognised",
                )
            };
            run.interruption()
                .or_else(|| (!run.is_recognised()).then(unrecognised))
        };
        let blind = inherited.runs.iter().chain(&own.runs).find_map(blind);
        for ((pattern, inherited), own) in
            self.must_pass.texts().iter().zip(as_inherited).zip(as_own)
        {
            let (tests, places) = if inherited.is_empty() {
                (own, &own_places)
            } else {
                (inherited, &self.places)
            };
            if let ([], Some(doubt)) = (tests.as_slice(), &blind) {
                self.doubts.push(doubt.clone());
            } else if tests.is_empty() {
                let finding = Finding::blocking(
                    "must-pass",
                    format!("{pattern} must pass, and no such test ran"),
                );
                self.findings.push(finding.with_test(pattern));
            }
            for test in tests {
                let what = match (test.status, test.mode) {
                    (Status::Failed, _) => "must pass, and fails",
                    (Status::Skipped, _) => "must pass, and is skipped",
                    (Status::Passed, Mode::CompileOnly) => "must pass, and is only compiled",
                    (Status::Passed, _) if expects_failure(test) => {
                        "must pass, and is expected to fail"
                    }
                    (Status::Passed, _) => continue,
                };
                self.findings
                    .push(places.finding(Severity::Blocking, "must-pass", test, what));
            }
        }
        self.doubts
            .dedup_by(|one, other| one.reason == other.reason);
        self.remarks
            .push("the tests that the contract requires passed".to_owned());
    }

    /// For each pattern, the tests that it names.
    fn named<'r>(
        &self,
        tests: impl Iterator<Item = &'r TestResult>,
        places: &Places<'_>,
    ) -> Vec<Vec<&'r TestResult>> {
        let mut named = vec![Vec::new(); self.must_pass.texts().len()];
        for test in tests {
            let mut patterns = self
                .must_pass
                .naming(&test_name(&test.id), test.id.occurrence);
            patterns.extend(
                self.must_pass
                    .naming(&places.as_written(&test.id), test.id.occurrence),
            );
            patterns.sort_unstable();
            patterns.dedup();
            patterns
                .into_iter()
                .for_each(|pattern| named[pattern].push(test));
        }
        named
    }
}

/// `test.failing` marks a bug that is still there. Rust's `should_panic` specifies a wanted panic.
fn expects_failure(test: &TestResult) -> bool {
    test.mode == Mode::Inverted && !test.id.file.ends_with(".rs")
}
