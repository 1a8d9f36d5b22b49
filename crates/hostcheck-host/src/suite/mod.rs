//! Running test suites, each at most once, for the checks that judge them.

mod base_cache;
mod exemptions;
mod findings;
mod project_run;
mod rerun;
mod restore;
mod startup;

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use hostcheck_git::ObjectId;
use hostcheck_protocol::Evidence;
use hostcheck_runners::{Project, Status, TestId, TestResult};

pub(crate) use exemptions::{ExemptFiles, TestPatterns, pattern_for, unused_exemption};
pub(crate) use findings::{Places, test_name};
pub(crate) use project_run::{
    Doubt, ProjectRun, concerns, how_it_ended, interruption, unready_run, with_output,
};
pub(crate) use rerun::reruns_option;
pub(crate) use restore::{Inherited, restore};
pub(crate) use startup::{same_startup_failure, startup_failure};

use crate::unit::{Snapshot, Stage};
use crate::{CheckError, Progress, Unit};
use base_cache::Slot;

/// One run of every project's test command on one tree.
pub(crate) struct Suite {
    pub(crate) runs: Vec<ProjectRun>,
    /// It comes from the cache, and its failures were seen only once, so they may have been chance.
    pub(crate) is_unconfirmed: bool,
}

impl Suite {
    fn new(runs: impl IntoIterator<Item = ProjectRun>) -> Self {
        Self {
            runs: runs.into_iter().collect(),
            is_unconfirmed: false,
        }
    }

    pub(crate) fn failures(&self) -> HashSet<&TestId> {
        self.tests()
            .filter(|test| test.status == Status::Failed)
            .map(|test| &test.id)
            .collect()
    }

    pub(crate) fn tests(&self) -> impl Iterator<Item = &TestResult> {
        self.runs.iter().flat_map(|run| run.suite.tests())
    }

    /// The run of the project that has the same folder and ecosystem.
    pub(crate) fn of(&self, project: &Project) -> Option<&ProjectRun> {
        self.runs
            .iter()
            .find(|run| is_same_project(&run.project, project))
    }

    /// Adds the commands, under `label`, to the evidence.
    pub(crate) fn cite(&self, label: &str, evidence: &mut Evidence) {
        self.runs.iter().for_each(|run| run.cite(label, evidence));
    }
}

pub(crate) fn is_same_project(one: &Project, other: &Project) -> bool {
    one.root == other.root && one.ecosystem == other.ecosystem
}

/// What to run.
#[derive(Clone, Copy)]
pub(crate) struct SuiteRequest<'a> {
    pub(crate) label: &'a str,
    pub(crate) tree: &'a Snapshot,
    pub(crate) projects: &'a [Project],
}

#[derive(PartialEq)]
struct SuiteKey {
    tree: ObjectId,
    projects: Vec<Project>,
    round: u64,
}

/// The runs of one closeout. Equal trees under equal commands share one.
#[derive(Default)]
pub(crate) struct SuiteMemo(Mutex<Vec<(SuiteKey, Arc<Suite>)>>);

impl Unit<'_> {
    /// The merge base under its own commands.
    pub(crate) fn base_suite(&self) -> Result<Arc<Suite>, CheckError> {
        let tree = self.base()?;
        self.suite(
            SuiteRequest {
                label: "base",
                tree,
                projects: self.projects(tree)?,
            },
            0,
        )
    }

    /// Runs the base again, before a failure is excused on the word of an unconfirmed run.
    pub(crate) fn confirm_base_suite(&self, recalled: &Suite) -> Result<Arc<Suite>, CheckError> {
        let projects: Vec<_> = recalled
            .runs
            .iter()
            .map(|run| run.project.clone())
            .collect();
        let request = SuiteRequest {
            label: "base",
            tree: self.base()?,
            projects: &projects,
        };
        let suite = self.run_suite(request)?;
        if let Some(slot) = Slot::of(self, request) {
            slot.keep(&suite, suite.failures() == recalled.failures());
        }
        Ok(Arc::new(suite))
    }

    /// The revision under its own commands.
    pub(crate) fn own_request(&self) -> Result<SuiteRequest<'_>, CheckError> {
        let tree = &self.revision;
        Ok(SuiteRequest {
            label: "unit",
            tree,
            projects: self.projects(tree)?,
        })
    }

    /// Round 0 is the first run; each later round is a rerun in a fresh export.
    pub(crate) fn suite(
        &self,
        request: SuiteRequest<'_>,
        round: u64,
    ) -> Result<Arc<Suite>, CheckError> {
        let mut projects = request.projects.to_vec();
        projects.retain(|project| project.test.is_some());
        projects
            .iter_mut()
            .for_each(|project| project.checks.clear());
        let key = SuiteKey {
            tree: request.tree.tree.id(),
            projects,
            round,
        };
        let mut memo = self.suites.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, suite)) = memo.iter().find(|(known, _)| *known == key) {
            return Ok(Arc::clone(suite));
        }
        let request = SuiteRequest {
            projects: &key.projects,
            ..request
        };
        let suite = Arc::new(if key.projects.is_empty() {
            Suite::new([])
        } else if round == 0
            && self
                .base()
                .is_ok_and(|base| std::ptr::eq(base, request.tree))
        {
            self.recall_or_run(request)?
        } else {
            self.run_suite(request)?
        });
        memo.push((key, Arc::clone(&suite)));
        Ok(suite)
    }

    fn recall_or_run(&self, request: SuiteRequest<'_>) -> Result<Suite, CheckError> {
        let slot = Slot::of(self, request);
        if let Some(suite) = slot
            .as_ref()
            .and_then(|slot| slot.recall(request.projects, self.closeout.timeout))
        {
            return Ok(suite);
        }
        let suite = self.run_suite(request)?;
        slot.inspect(|slot| slot.keep(&suite, false));
        Ok(suite)
    }

    fn run_suite(&self, request: SuiteRequest<'_>) -> Result<Suite, CheckError> {
        let stage = Stage::export(self, request.tree)?;
        let run_project = |project: &Project| {
            let command = project.test.as_deref().unwrap_or_default();
            self.announce(Progress::CommandStarted {
                label: request.label,
                command,
            });
            let (ran, toolchain) = stage.beside_toolchain(project, || {
                stage.bench(project, |bench| {
                    Ok((bench.run_tests(command)?, bench.notes()))
                })
            });
            let mut run = ProjectRun {
                toolchain,
                ..ProjectRun::new(project, ran)
            };
            run.notes.extend(stage.absent.iter().cloned());
            run
        };
        Ok(Suite::new(request.projects.iter().map(run_project)))
    }
}
