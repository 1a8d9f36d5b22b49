//! What became of the tests that a task names.

use std::collections::HashMap;

use hostcheck_project::benchmark::{ids_of, is_progress_mark};
use hostcheck_runners::{Status, TestResult};

use super::report::GradedTest;
use crate::runs::{TreeRun, WITHHELD, record};

/// The tests of one run, under each of the task's ids that fits them.
#[derive(Default)]
pub(super) struct Named<'r>(HashMap<&'r str, Vec<&'r TestResult>>);

impl<'r> Named<'r> {
    pub(super) fn new(run: &'r TreeRun, ids: &[&'r str]) -> Self {
        let mut named: HashMap<_, _> = ids.iter().map(|id| (*id, Vec::new())).collect();
        for test in run.tests() {
            let mut own = ids_of(&test.id, test.id.occurrence, test.description.as_deref());
            own.sort();
            own.dedup();
            for id in own {
                named
                    .get_mut(id.as_str())
                    .into_iter()
                    .for_each(|tests| tests.push(test));
            }
        }
        Self(named)
    }

    fn tests(&self, id: &str) -> &[&'r TestResult] {
        self.0.get(id).map_or(&[], Vec::as_slice)
    }

    /// A test that must now pass. One that is skipped or missing does not.
    pub(super) fn must_pass(&self, id: &str) -> GradedTest {
        let tests = self.tests(id);
        let with = |status| tests.iter().find(|test| test.status == status);
        let telling = with(Status::Failed)
            .or(with(Status::Skipped))
            .or(tests.first());
        let telling = telling.map(|test| record(WITHHELD, test));
        GradedTest {
            id: id.to_owned(),
            holds: is_progress_mark(id)
                || !tests.is_empty() && tests.iter().all(|it| it.status == Status::Passed),
            status: telling.as_ref().map(|it| it.status),
            message: telling.and_then(|it| it.message),
        }
    }

    /// A test that must still pass. The benchmark lists tests that are skipped or expected to fail,
    /// and ids that several tests share, so what is as it is on the base's source is let be.
    pub(super) fn must_keep_passing(&self, id: &str, before: &Self) -> GradedTest {
        let (tests, mut graded) = (self.tests(id), self.must_pass(id));
        let one_passes = tests.iter().any(|test| test.status == Status::Passed);
        let is_as_before = |test: &TestResult| {
            let mut old = before.tests(id).iter();
            old.any(|old| old.id == test.id && old.status == test.status)
        };
        graded.holds |= !tests.is_empty()
            && tests.iter().all(|test| match test.status {
                Status::Passed => true,
                Status::Skipped => is_as_before(test),
                Status::Failed => one_passes && is_as_before(test),
            });
        graded
    }
}
