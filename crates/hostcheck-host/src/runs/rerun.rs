//! Folding a suite's reruns into one result, so that a flaky test is not blamed on the unit.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use hostcheck_runners::{Status, TestId, TestResult};

use super::project_run::ProjectRun;
use super::tree_run::TreeRun;

/// A suite's first run and its reruns.
#[derive(Clone)]
pub(crate) struct Rounds {
    pub(crate) each: Vec<Arc<TreeRun>>,
    /// The reruns of only the tests that failed. Their results are not folded in.
    pub(crate) narrow: Vec<Arc<TreeRun>>,
    /// The newest round, in which a test counts as passed if it passed in any, and as failed if it
    /// failed in one and passed in none.
    pub(crate) folded: Arc<TreeRun>,
    /// The failing results of the tests that also passed.
    pub(crate) flaky: Vec<TestResult>,
}

impl Rounds {
    pub(super) fn new(first: Arc<TreeRun>) -> Self {
        Self {
            each: vec![Arc::clone(&first)],
            narrow: Vec::new(),
            folded: first,
            flaky: Vec::new(),
        }
    }

    /// The projects of `folded` that failed in the newest round as they might by chance, and of
    /// which `is_suspect` holds.
    pub(super) fn suspects<'r>(
        &self,
        folded: &'r TreeRun,
        is_suspect: impl Fn(&ProjectRun) -> bool,
    ) -> Vec<&'r ProjectRun> {
        let newest = self.each.last().into_iter().flat_map(|it| &it.projects);
        let suspects = newest.zip(&folded.projects).filter(|(newest, folded)| {
            (newest.count(Status::Failed) > 0 || newest.failed_as_a_whole()) && is_suspect(folded)
        });
        suspects.map(|(_, folded)| folded).collect()
    }

    pub(super) fn add(&mut self, round: Arc<TreeRun>) {
        self.each.push(Arc::clone(&round));
        let results = || self.each.iter().flat_map(|round| round.tests());
        let passed = results().filter(|test| test.status == Status::Passed);
        let passed: HashSet<&TestId> = passed.map(|test| &test.id).collect();
        let flaky =
            results().filter(|test| test.status == Status::Failed && passed.contains(&test.id));
        let flaky: BTreeMap<_, _> = flaky.map(|test| (&test.id, test)).collect();
        let projects = self.folded.projects.iter().zip(&round.projects);
        let projects = projects
            .map(|(so_far, new)| fold(so_far, new, &passed))
            .collect();
        self.folded = Arc::new(TreeRun { projects });
        self.flaky = flaky.into_values().cloned().collect();
    }
}

fn fold(so_far: &ProjectRun, new: &ProjectRun, passed: &HashSet<&TestId>) -> ProjectRun {
    if so_far.failed_as_a_whole() && new.is_clean() {
        return new.clone();
    } else if so_far.is_clean() || !new.reached_its_end() {
        return so_far.clone();
    }
    let mut failed: BTreeMap<_, _> = so_far
        .with_status(Status::Failed)
        .map(|test| (&test.id, test))
        .collect();
    failed.retain(|id, _| !passed.contains(id));
    let mut folded = new.clone();
    for test in folded
        .suite
        .reports
        .iter_mut()
        .flat_map(|report| &mut report.tests)
    {
        if passed.contains(&test.id) {
            test.status = Status::Passed;
        } else if let Some(earlier) = failed.remove(&test.id) {
            test.clone_from(earlier);
        }
    }
    if let Some(report) = folded.suite.reports.first_mut() {
        report.tests.extend(failed.into_values().cloned());
    }
    folded
}
