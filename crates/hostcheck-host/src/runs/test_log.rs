//! The suite runs that checks asked for, under the names that they gave them.

use std::sync::{Arc, Mutex, PoisonError};

use hostcheck_git::ObjectId;
use hostcheck_protocol::{TestRecord, TestStatus};
use hostcheck_runners::{Status, TestResult};

use super::tree_run::TreeRun;

/// The label of every run with withheld tests in it starts with this.
pub(crate) const WITHHELD: &str = "withheld";

struct Logged {
    label: String,
    tree: ObjectId,
    run: Arc<TreeRun>,
}

/// One run stands here twice where it served two purposes, as `inherited` and `unit` do while the
/// suite is unchanged.
#[derive(Default)]
pub(super) struct TestLog(Mutex<Vec<Logged>>);

impl TestLog {
    /// A later run of the same tree for the same purpose takes the place of the earlier one.
    pub(super) fn note(&self, label: &str, tree: ObjectId, run: &Arc<TreeRun>) {
        let mut log = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_replaced = |old: &Logged| {
            let mut projects = old.run.projects.iter();
            (old.label == label && old.tree == tree)
                && projects.all(|it| run.of(&it.project.id()).is_some())
        };
        log.retain(|old| !is_replaced(old));
        log.push(Logged {
            label: label.to_owned(),
            tree,
            run: Arc::clone(run),
        });
    }

    pub(super) fn records(&self) -> Vec<TestRecord> {
        let log = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let tests = log
            .iter()
            .flat_map(|it| it.run.tests().map(|test| record(&it.label, test)));
        tests.collect()
    }
}

/// What a run is called in its `round`, from 0.
pub(crate) fn round_label(label: &str, round: u64) -> String {
    match round {
        0 => label.to_owned(),
        _ => format!("{label}, rerun {round}"),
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
