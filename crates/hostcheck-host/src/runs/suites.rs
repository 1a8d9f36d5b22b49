//! Getting a suite's run: from this closeout, from the cache, or by running it.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use hostcheck_runners::{CoverageFloor, RunEnding, Status, TestId};

use super::cold::run_the_base;
use super::green::Slot;
use super::memo::{Key, Memo};
use super::narrow::Selection;
use super::project_run::ProjectRun;
use super::rerun::Rounds;
use super::stage::Work;
use super::test_log::WITHHELD;
use super::tree_run::{Request, TreeRun};
use super::warming::Warmed;
use super::workaround::{self, got_nowhere};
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

    /// The merge base under its own commands, perhaps from the cache. Its projects and files are
    /// named as the unit has them.
    pub(crate) fn base(self) -> Result<Arc<TreeRun>, CheckError> {
        self.base_run(self.memo.trusts_the_cache())
    }

    /// The same, run in this closeout, as every later run will be. The machine may have changed
    /// since a run was cached, so nothing is blamed or excused on the word of one.
    pub(crate) fn fresh_base(self) -> Result<Arc<TreeRun>, CheckError> {
        self.memo.distrust_the_cache();
        self.base()
    }

    /// A run of the base that is fresh as far as these tests go.
    pub(crate) fn base_fresh_for(
        self,
        tests: &HashSet<&TestId>,
    ) -> Result<Arc<TreeRun>, CheckError> {
        let base = self.base()?;
        if !base.is_cached() {
            return Ok(base);
        }
        let Some(narrow) = self.confirm_at_base(&base, tests)? else {
            return self.fresh_base();
        };
        let mut confirmed = TreeRun::clone(&base);
        for run in &mut confirmed.projects {
            run.confirmation = narrow.of(&run.project.id()).cloned().map(Box::new);
        }
        Ok(Arc::new(confirmed))
    }

    /// A narrow run of the base in which these tests end as they do in its whole run.
    fn confirm_at_base(
        self,
        base: &TreeRun,
        tests: &HashSet<&TestId>,
    ) -> Result<Option<Arc<TreeRun>>, CheckError> {
        // After a move, the run's names are not those of the base's files.
        let selection = Selection::new(&base.projects, base, |test| tests.contains(&test.id))
            .filter(|_| self.context.moves().is_ok_and(|moves| moves.is_empty()));
        let Some(selection) = selection else {
            return Ok(None);
        };
        let narrow = self.narrow(self.base_request()?, 0, &selection)?;
        Ok(selection.is_confirmed_by(&narrow).then_some(narrow))
    }

    /// Whether these tests need no others to run first. One that does would fail alone for that
    /// reason, and a failure by chance would seem confirmed.
    fn can_run_alone(self, tests: &[&TestId]) -> bool {
        let ask = || {
            let base = self.may_consult_the_base.then(|| self.base().ok())??;
            self.confirm_at_base(&base, &tests.iter().copied().collect())
                .ok()?
        };
        ask().is_some()
    }

    /// For a unit that is about to be refused. If it ran with kept builds and the base only
    /// without, the base now runs with them, which shows whether they are to blame.
    pub(crate) fn try_kept_builds_on_the_base(self) {
        let has_used = self.context.reuse.uses() > 0 && !self.context.reuse.is_faulty();
        if has_used
            && self.memo.base_ran_only_cold.load(Relaxed)
            && let Ok(request) = self.base_request()
        {
            let key = Key::new(self.context, request, 0);
            let projects = &key.projects;
            self.run_the_base(Request {
                projects,
                ..request
            })
            .ok();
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
        for (position, project) in request.projects.iter().enumerate() {
            if let Some(run) = hung.iter().find(|run| run.project == *project) {
                ran.projects.insert(position, run.not_tried_again());
            }
        }
        Ok(ran)
    }

    /// Only a run of the base may store builds, so it goes before the runs that use them. A fault
    /// there costs only time.
    fn warm(self) {
        let projects = self.context.projects_to_warm();
        if !self.may_consult_the_base || projects.is_empty() {
            return;
        }
        let is_cold = |project| !Warmed::lane(self.context, Work::Tests, project).is_noted();
        if self.base().is_ok_and(|base| base.is_cached())
            && projects.iter().any(is_cold)
            && let Ok(base) = self.context.base()
        {
            self.memo.forget_cached(base.id());
            self.base_run(false).ok();
        }
    }

    fn slot(self, request: Request<'_>) -> Option<Slot> {
        let projects = Some(request.projects).filter(|projects| !projects.is_empty())?;
        Slot::of(self.context, "tests", request.tree, projects)
    }

    fn base_request(self) -> Result<Request<'a>, CheckError> {
        Ok(Request {
            label: "base",
            tree: self.context.base()?,
            projects: self.context.base_projects()?,
            floor: CoverageFloor::Enforced,
        })
    }

    fn run_the_base(self, request: Request<'_>) -> Result<TreeRun, CheckError> {
        let (context, uses) = (self.context, self.context.reuse.uses());
        let ran = run_the_base(context, &format!("{:?}", request.projects), || {
            let mut ran = TreeRun::run(context, request, &[])?;
            for run in ran.projects.iter_mut().filter(|run| got_nowhere(run)) {
                let ways = workaround::for_the_base(context, run)?;
                workaround::apply(context, request, run, ways)?;
            }
            Ok(ran)
        });
        (self.memo.base_ran_only_cold).store(context.reuse.uses() == uses, Relaxed);
        ran
    }

    fn base_run(self, may_be_cached: bool) -> Result<Arc<TreeRun>, CheckError> {
        let context = self.context;
        let key = Key::new(context, self.base_request()?, 0);
        let request = Request {
            projects: &key.projects,
            ..self.base_request()?
        };
        let run = self.memo.get_or_run(&key, || {
            let slot = self.slot(request);
            let trusted = slot.as_ref().filter(|_| may_be_cached);
            if let Some(run) = trusted.and_then(|slot| slot.suite(request.projects, key.floor)) {
                return Ok(run);
            }
            let ran = self.run_the_base(request)?;
            slot.inspect(|slot| slot.keep_suite(&ran, key.floor));
            for project in context.projects_to_warm() {
                Warmed::lane(context, Work::Tests, project).note(context);
            }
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
