//! The tests that a contract says must now pass.

use hostcheck_protocol::{Finding, Severity, Side};
use hostcheck_runners::{Mode, Status, TestResult};

use super::judge::Judge;
use crate::suite::{Places, Suite, test_name};

impl Judge<'_> {
    pub(super) fn has_required_tests(&self) -> bool {
        !self.must_pass.texts().is_empty()
    }

    /// A test counts as the base wrote it wherever the base has it; otherwise as the unit did.
    pub(super) fn required_tests(&mut self, inherited: &Suite, own: &Suite) {
        if !self.has_required_tests() {
            return;
        }
        let own_places = Places::new(&self.unit.revision, Side::Revision, &self.unit.revision);
        let as_inherited = self.named(
            inherited.tests().filter(|test| !self.is_exempt(&test.id)),
            &self.places,
        );
        let as_own = self.named(own.tests(), &own_places);
        let interrupted = inherited
            .runs
            .iter()
            .chain(&own.runs)
            .find_map(|run| run.interruption());
        for ((pattern, inherited), own) in
            self.must_pass.texts().iter().zip(as_inherited).zip(as_own)
        {
            let (tests, places) = if inherited.is_empty() {
                (own, &own_places)
            } else {
                (inherited, &self.places)
            };
            if tests.is_empty() && interrupted.is_none() {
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
                    (Status::Passed, _) => continue,
                };
                self.findings
                    .push(places.finding(Severity::Blocking, "must-pass", test, what));
            }
        }
        self.doubts
            .extend(interrupted.filter(|_| self.doubts.is_empty()));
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
