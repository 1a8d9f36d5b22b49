//! Running only the tests that failed, to confirm what a whole run showed.
//!
//! A test can fail in its suite and pass alone, as when the unit leaves state behind. So a narrow
//! run never changes an answer. Where it disagrees, the whole suite runs.

use std::collections::{HashMap, HashSet};

use hostcheck_project::Project;
use hostcheck_runners::{Status, TestId, TestResult};

use super::project_run::ProjectRun;
use super::tree_run::TreeRun;

/// Some tests of a whole run, with the projects that have them.
pub(super) struct Selection<'r> {
    pub(super) projects: Vec<Project>,
    results: Vec<&'r TestResult>,
}

impl<'r> Selection<'r> {
    /// The `wanted` tests of these runs. `None` where the whole suite had better run: little would
    /// be left out, or the runs were not ordinary ones.
    pub(super) fn new(
        runs: impl IntoIterator<Item = &'r ProjectRun>,
        whole: &TreeRun,
        wanted: impl Fn(&TestResult) -> bool,
    ) -> Option<Self> {
        let (mut projects, mut results) = (Vec::new(), Vec::new());
        for run in runs {
            let count = results.len();
            results.extend(run.tests().filter(|test| wanted(test)));
            if results.len() > count {
                (run.reached_its_end() && run.circumstances.workaround.is_none()).then_some(())?;
                projects.push(run.project.clone());
            }
        }
        let files: HashSet<&str> = results.iter().map(|test| &*test.id.file).collect();
        let leaves_out = whole.tests().any(|test| !files.contains(&*test.id.file));
        leaves_out.then_some(Self { projects, results })
    }

    pub(super) fn tests(&self) -> Vec<&'r TestId> {
        self.results.iter().map(|test| &test.id).collect()
    }

    /// Whether each test ended in `narrow` as it did in the whole run.
    ///
    /// The words count too: a test that failed by chance may fail alone for want of its neighbours.
    pub(super) fn is_confirmed_by(&self, narrow: &TreeRun) -> bool {
        let again: HashMap<_, _> = narrow.tests().map(|test| (&test.id, test)).collect();
        self.results.iter().all(|first| {
            again.get(&first.id).is_some_and(|again| {
                first.status == again.status
                    && (first.status != Status::Failed || words(first).eq(words(again)))
            })
        })
    }
}

/// A failure's words, without those that hold a digit: times, addresses and the ids of threads.
fn words(test: &TestResult) -> impl Iterator<Item = &str> {
    let words = test.message.iter().flat_map(|it| it.split_whitespace());
    words.filter(|word| !word.contains(|c: char| c.is_ascii_digit()))
}
