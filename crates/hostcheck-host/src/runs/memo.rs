//! The suite runs that one closeout has made.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hostcheck_git::ObjectId;
use hostcheck_project::Project;
use hostcheck_protocol::TestRecord;
use hostcheck_runners::{CoverageFloor, TestId};

use super::test_log::TestLog;
use super::tree_run::{Request, TreeRun};
use crate::check_error::CheckError;
use crate::context::Context;

/// Equal trees under equal commands share a run.
#[derive(Clone, PartialEq)]
pub(super) struct Key {
    tree: ObjectId,
    /// Those with a test command.
    pub(super) projects: Vec<Project>,
    pub(super) floor: CoverageFloor,
    /// 0 for the first run, then the number of the rerun.
    round: u64,
    /// The tests of a narrow run.
    only: Vec<TestId>,
}

impl Key {
    pub(super) fn new(context: &Context<'_>, request: Request<'_>, round: u64) -> Self {
        let tested = request
            .projects
            .iter()
            .filter(|project| project.test.is_some());
        let without_checks = |project: &Project| {
            let mut project = project.clone();
            project.checks.clear();
            project
        };
        Self {
            tree: request.tree.id(),
            projects: tested.map(without_checks).collect(),
            floor: request.floor_in(context),
            round,
            only: Vec::new(),
        }
    }

    pub(super) fn narrowed(self, tests: &[&TestId]) -> Self {
        Self {
            only: tests.iter().copied().cloned().collect(),
            ..self
        }
    }
}

#[derive(Default)]
pub(crate) struct Memo {
    runs: Mutex<Vec<(Key, Arc<TreeRun>)>>,
    distrusts_the_cache: AtomicBool,
    /// The base ran in this closeout, and never with kept builds.
    pub(super) base_ran_only_cold: AtomicBool,
    pub(super) log: TestLog,
}

impl Memo {
    /// Every test of every run so far.
    pub(crate) fn tests(&self) -> Vec<TestRecord> {
        self.log.records()
    }

    pub(super) fn get(&self, key: &Key) -> Option<Arc<TreeRun>> {
        let runs = self.lock();
        let found = runs.iter().find(|(known, _)| known == key);
        found.map(|(_, run)| Arc::clone(run))
    }

    pub(super) fn get_or_run(
        &self,
        key: &Key,
        run: impl FnOnce() -> Result<TreeRun, CheckError>,
    ) -> Result<Arc<TreeRun>, CheckError> {
        if let Some(known) = self.get(key) {
            return Ok(known);
        }
        let ran = Arc::new(match key.projects.is_empty() {
            true => TreeRun::default(),
            false => run()?,
        });
        self.lock().push((key.clone(), Arc::clone(&ran)));
        Ok(ran)
    }

    /// The whole runs of a tree.
    pub(super) fn of_tree(&self, tree: ObjectId) -> Vec<Arc<TreeRun>> {
        let runs = self.lock();
        let found = runs
            .iter()
            .filter(|(key, _)| key.tree == tree && key.only.is_empty());
        found.map(|(_, run)| Arc::clone(run)).collect()
    }

    /// Drops a tree's runs that came from the cache.
    pub(super) fn forget_cached(&self, tree: ObjectId) {
        self.lock()
            .retain(|(key, run)| !(key.tree == tree && run.is_cached()));
    }

    /// Drops all runs that came from the cache, and takes no more from it.
    pub(super) fn distrust_the_cache(&self) {
        self.distrusts_the_cache.store(true, Ordering::Relaxed);
        self.lock().retain(|(_, run)| !run.is_cached());
    }

    pub(super) fn trusts_the_cache(&self) -> bool {
        !self.distrusts_the_cache.load(Ordering::Relaxed)
    }

    pub(super) fn has_cached_runs(&self) -> bool {
        self.lock().iter().any(|(_, run)| run.is_cached())
    }

    fn lock(&self) -> MutexGuard<'_, Vec<(Key, Arc<TreeRun>)>> {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
