//! The suite runs that checks asked for, under the names that they gave them.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use hostcheck_git::ObjectId;
use hostcheck_protocol::{TestRecord, TestStatus};
use hostcheck_runners::{Status, TestResult};

use super::rerun::Rounds;
use super::tree_run::Request;

/// The label of every run with withheld tests in it starts with this.
pub(crate) const WITHHELD: &str = "withheld";

struct Logged {
    label: String,
    tree: ObjectId,
    rounds: Rounds,
}

impl Logged {
    /// Whether it has all of `other`'s projects, for the same tree and purpose, as often.
    fn covers(&self, other: &Self) -> bool {
        let mut projects = other.rounds.folded.projects.iter();
        (&self.label, self.tree) == (&other.label, other.tree)
            && self.rounds.each.len() >= other.rounds.each.len()
            && projects.all(|run| self.rounds.folded.of(&run.project.id()).is_some())
    }
}

/// One run stands here twice where it served two purposes, as `inherited` and `unit` do while the
/// suite is unchanged. A run and its reruns stand as one.
#[derive(Default)]
pub(super) struct TestLog(Mutex<Vec<Logged>>);

impl TestLog {
    pub(super) fn note(&self, request: Request<'_>, rounds: &Rounds) {
        let new = Logged {
            label: request.label.to_owned(),
            tree: request.tree.id(),
            rounds: rounds.clone(),
        };
        let mut log = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        log.retain(|old| !new.covers(old));
        if !log.iter().any(|old| old.covers(&new)) {
            log.push(new);
        }
    }

    pub(super) fn records(&self) -> Vec<TestRecord> {
        let mut records = Vec::new();
        for Logged { label, rounds, .. } in &*self.0.lock().unwrap_or_else(PoisonError::into_inner)
        {
            let flaky: HashSet<_> = rounds.flaky.iter().map(|test| &test.id).collect();
            for test in rounds.folded.tests() {
                let mut record = record(label, test);
                record.flaky = flaky.contains(&test.id);
                records.push(record);
            }
        }
        records
    }
}

pub(crate) fn record(label: &str, test: &TestResult) -> TestRecord {
    let status = match test.status {
        Status::Passed => TestStatus::Passed,
        Status::Failed => TestStatus::Failed,
        Status::Skipped => TestStatus::Skipped,
    };
    let mut record = TestRecord::new(label, &test.id.project.root, test.id.to_string(), status);
    record.duration_ms = test.duration.and_then(|it| it.as_millis().try_into().ok());
    record.message.clone_from(&test.message);
    record.withheld = label.starts_with(WITHHELD);
    record
}
