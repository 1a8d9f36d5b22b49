//! Running a tree's commands. A suite is run at most once for all the checks that judge it.

mod base_cache;
mod commands;
mod executor;
mod machine;
mod project_run;
mod rerun;
mod stage;
mod test_log;
mod tree_run;
mod turns;
mod workaround;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hostcheck_git::ObjectId;
use hostcheck_project::Project;
use hostcheck_protocol::TestRecord;
use hostcheck_runners::CoverageFloor;

pub(crate) use commands::{CheckRun, edited_files, run_check, run_checks, run_line};
pub(crate) use machine::found_a_port_taken;
pub use project_run::ProjectRun;
pub(crate) use project_run::{concerns, was_interrupted};
pub(crate) use rerun::Rounds;
pub(crate) use test_log::{WITHHELD, record};
pub(crate) use tree_run::{Request, TreeRun};

use crate::check_error::CheckError;
use crate::context::Context;
use base_cache::Slot;
use test_log::TestLog;
use workaround::got_nowhere;

/// Equal trees under equal commands share a run.
#[derive(PartialEq)]
struct Key {
    tree: ObjectId,
    projects: Vec<Project>,
    floor: CoverageFloor,
    round: u64,
}

impl Key {
    fn new(context: &Context<'_>, request: Request<'_>, round: u64) -> Self {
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
        }
    }
}

/// The suite runs that one closeout has made.
#[derive(Default)]
pub(crate) struct Memo {
    runs: Mutex<Vec<(Key, Arc<TreeRun>)>>,
    log: TestLog,
}

impl Memo {
    /// Every test of every run so far.
    pub(crate) fn tests(&self) -> Vec<TestRecord> {
        self.log.records()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<(Key, Arc<TreeRun>)>> {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get_or_run(
        &self,
        key: Key,
        run: impl FnOnce(&[Project]) -> Result<TreeRun, CheckError>,
    ) -> Result<Arc<TreeRun>, CheckError> {
        if let Some((_, known)) = self.lock().iter().find(|(known, _)| *known == key) {
            return Ok(Arc::clone(known));
        }
        let ran = Arc::new(if key.projects.is_empty() {
            TreeRun::default()
        } else {
            run(&key.projects)?
        });
        self.lock().push((key, Arc::clone(&ran)));
        Ok(ran)
    }
}

/// The way to a closeout's suite runs.
#[derive(Clone, Copy)]
pub(crate) struct Suites<'a> {
    context: &'a Context<'a>,
    memo: &'a Memo,
    may_consult_the_base: bool,
}

impl<'a> Suites<'a> {
    pub(crate) fn new(context: &'a Context<'a>, memo: &'a Memo) -> Self {
        Self {
            context,
            memo,
            may_consult_the_base: true,
        }
    }

    /// Never runs the base's whole suite, to store dependencies or to find a way around a command
    /// that cannot start. That would cost more than a run of a few files saves.
    pub(crate) fn on_their_own(self) -> Self {
        Self {
            may_consult_the_base: false,
            ..self
        }
    }

    /// The merge base under its own commands, perhaps from the cache. Its projects and files are
    /// named as the unit has them.
    pub(crate) fn base(self) -> Result<Arc<TreeRun>, CheckError> {
        self.base_run(true)
    }

    /// The same, run in this closeout. The machine may have changed since a run was cached, so
    /// nothing is blamed or excused on the word of one.
    pub(crate) fn fresh_base(self) -> Result<Arc<TreeRun>, CheckError> {
        self.memo.lock().retain(|(_, run)| !run.is_cached());
        self.base_run(false)
    }

    /// The revision under its own commands.
    pub(crate) fn own_request(self) -> Result<Request<'a>, CheckError> {
        Ok(Request {
            label: "unit",
            tree: &self.context.revision,
            projects: self.context.projects()?,
            floor: CoverageFloor::Enforced,
        })
    }

    /// The runs of the revision that earlier checks have made. It starts none.
    pub(crate) fn own_runs_so_far(self) -> Vec<Arc<TreeRun>> {
        let memo = self.memo.lock();
        let own = memo
            .iter()
            .filter(|(key, _)| key.tree == self.context.revision.id());
        own.map(|(_, run)| Arc::clone(run)).collect()
    }

    pub(crate) fn run(self, request: Request<'_>) -> Result<Arc<TreeRun>, CheckError> {
        let run = self.round(request, 0)?;
        self.memo.log.note(request, &Rounds::new(Arc::clone(&run)));
        Ok(run)
    }

    /// Runs a suite, and then up to `reruns` more times while `is_suspect` holds of a project that failed.
    pub(crate) fn run_until_settled(
        self,
        request: Request<'_>,
        reruns: u64,
        is_suspect: impl Fn(&ProjectRun) -> bool,
    ) -> Result<Rounds, CheckError> {
        let mut rounds = Rounds::new(self.round(request, 0)?);
        for round in 1..=reruns {
            if !rounds.has_failure(&is_suspect) {
                break;
            }
            rounds.add(self.round(request, round)?);
        }
        self.memo.log.note(request, &rounds);
        Ok(rounds)
    }

    /// Round 0 is the first run; each later round is a rerun in a fresh export.
    fn round(self, request: Request<'_>, round: u64) -> Result<Arc<TreeRun>, CheckError> {
        // Only the base's run may store dependencies, so it goes before the runs that use them.
        if self.may_consult_the_base && !self.context.projects_to_warm().is_empty() {
            self.base().ok();
        }
        let run = |projects: &[Project]| {
            let request = Request {
                projects,
                ..request
            };
            let mut ran = TreeRun::run(self.context, request, &[])?;
            for run in ran.projects.iter_mut().filter(|run| got_nowhere(run)) {
                let has_a_way = run.project.fallback_test.is_some()
                    || run.command().missing.is_some()
                    || run.failed_as_a_whole();
                if has_a_way && self.may_consult_the_base {
                    let base = self.base().unwrap_or_default();
                    let way = workaround::after_the_base(&run.project, base.of(&run.project.id()));
                    workaround::apply(self.context, request, run, way)?;
                }
            }
            Ok(ran)
        };
        self.memo
            .get_or_run(Key::new(self.context, request, round), run)
    }

    fn base_run(self, may_be_cached: bool) -> Result<Arc<TreeRun>, CheckError> {
        let context = self.context;
        let request = Request {
            label: "base",
            tree: context.base()?,
            projects: context.base_projects()?,
            floor: CoverageFloor::Enforced,
        };
        let run = self
            .memo
            .get_or_run(Key::new(context, request, 0), |projects| {
                let request = Request {
                    projects,
                    ..request
                };
                let slot = Slot::of(context, request);
                let cached = slot.as_ref().filter(|_| may_be_cached);
                if let Some(run) =
                    cached.and_then(|slot| slot.recall(projects, context.settings.timeout))
                {
                    return Ok(run);
                }
                let mut ran = TreeRun::run(context, request, &[])?;
                for run in ran.projects.iter_mut().filter(|run| got_nowhere(run)) {
                    let ways = workaround::for_the_base(context, run)?;
                    workaround::apply(context, request, run, ways)?;
                }
                slot.inspect(|slot| slot.keep(&ran));
                Ok(ran)
            })?;
        let moves = context.moves()?;
        let run = if moves.is_empty() {
            run
        } else {
            Arc::new(run.moved(moves))
        };
        self.memo.log.note(request, &Rounds::new(Arc::clone(&run)));
        Ok(run)
    }
}
