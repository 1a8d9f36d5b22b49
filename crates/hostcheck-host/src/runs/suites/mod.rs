//! Getting a suite's run: from this closeout, from the cache, or by running it.

mod base;

use std::sync::Arc;

use hostcheck_runners::{CoverageFloor, RunEnding, Status};

use super::green::Slot;
use super::memo::{Key, Memo};
use super::narrow::Selection;
use super::project_run::ProjectRun;
use super::rerun::Rounds;
use super::test_log::WITHHELD;
use super::tree_run::{Request, TreeRun};
use super::workaround;
use crate::check_error::CheckError;
use crate::context::Context;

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

    /// Whether any run so far came from the cache.
    pub(crate) fn has_cached_runs(self) -> bool {
        self.memo.has_cached_runs()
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
        self.memo.of_tree(self.context.revision.id())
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
        let mut may_narrow = true;
        for round in 1..=reruns {
            let so_far = Arc::clone(&rounds.folded);
            let suspects = rounds.suspects(&so_far, &is_suspect);
            if suspects.is_empty() {
                break;
            }
            may_narrow &= suspects.iter().all(|run| run.count(Status::Failed) > 0);
            let failed = Selection::new(suspects, &so_far, |test| test.status == Status::Failed);
            if let Some(failed) = failed.filter(|_| may_narrow) {
                let narrow = self.narrow(request, round, &failed)?;
                may_narrow = failed.is_confirmed_by(&narrow) && self.can_run_alone(&failed.tests());
                rounds.narrow.push(narrow);
                if may_narrow {
                    continue;
                }
            }
            may_narrow = false;
            rounds.add(self.round(request, round)?);
        }
        self.memo.log.note(request, &rounds);
        Ok(rounds)
    }

    fn narrow(
        self,
        request: Request<'_>,
        round: u64,
        selection: &Selection<'_>,
    ) -> Result<Arc<TreeRun>, CheckError> {
        let request = Request {
            projects: &selection.projects,
            ..request
        };
        let tests = selection.tests();
        let key = Key::new(self.context, request, round).narrowed(&tests);
        self.memo
            .get_or_run(&key, || TreeRun::run_some(self.context, request, &tests))
    }

    /// Round 0 is the first run; each later round is a rerun in a fresh export.
    fn round(self, request: Request<'_>, round: u64) -> Result<Arc<TreeRun>, CheckError> {
        let key = Key::new(self.context, request, round);
        if let Some(known) = self.memo.get(&key) {
            return Ok(known);
        }
        let request = Request {
            projects: &key.projects,
            ..request
        };
        // The agent may be able to read the cache.
        let may_be_kept = round == 0 && !request.label.starts_with(WITHHELD);
        let slot = may_be_kept.then(|| self.slot(request)).flatten();
        let trusted = slot.as_ref().filter(|_| self.memo.trusts_the_cache());
        let cached = trusted.and_then(|slot| slot.suite(request.projects, key.floor));
        // A suite that skipped all its tests may be waiting for a service that is up by now.
        let skipped_all =
            |run: &ProjectRun| run.count(Status::Passed) == 0 && run.count(Status::Skipped) > 0;
        // Only the base at hand may decide on a workaround.
        let serves =
            |run: &TreeRun| !run.has_a_workaround() && !run.projects.iter().any(skipped_all);
        if let Some(cached) = cached.filter(serves) {
            return self.memo.get_or_run(&key, || Ok(cached));
        }
        self.warm();
        self.memo.get_or_run(&key, || {
            let ran = self.run_anew(request)?;
            if let Some(slot) = slot.filter(|_| !ran.has_a_workaround()) {
                slot.keep_suite(&ran, key.floor);
            }
            Ok(ran)
        })
    }

    fn run_anew(self, request: Request<'_>) -> Result<TreeRun, CheckError> {
        // One deadline is enough to spend on source that hangs.
        let own = self.own_runs_so_far();
        let mut hung = own
            .iter()
            .flat_map(|run| &run.projects)
            .cloned()
            .collect::<Vec<_>>();
        hung.retain(|run| {
            run.command().ending == RunEnding::TimedOut && request.projects.contains(&run.project)
        });
        let mut projects = request.projects.to_vec();
        projects.retain(|project| hung.iter().all(|run| run.project != *project));
        let rest = Request {
            projects: &projects,
            ..request
        };
        let mut ran = TreeRun::run(self.context, rest, &[])?;
        for run in &mut ran.projects {
            if self.may_consult_the_base && workaround::may_help(run) {
                let base = self.base().unwrap_or_default();
                workaround::follow(self.context, request, run, base.of(&run.project.id()))?;
            }
        }
        for (position, project) in request.projects.iter().enumerate() {
            if let Some(run) = hung.iter().find(|run| run.project == *project) {
                ran.projects.insert(position, run.not_tried_again());
            }
        }
        Ok(ran)
    }

    fn slot(self, request: Request<'_>) -> Option<Slot> {
        let projects = Some(request.projects).filter(|projects| !projects.is_empty())?;
        Slot::of(self.context, "tests", request.tree, projects)
    }
}
