//! The base's run, and how fresh it must be for what rests on it.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use hostcheck_runners::{CoverageFloor, TestId};

use super::Suites;
use crate::check_error::CheckError;
use crate::runs::cold::run_cold_if_in_doubt;
use crate::runs::day_flag::DayFlag;
use crate::runs::memo::Key;
use crate::runs::narrow::Selection;
use crate::runs::rerun::Rounds;
use crate::runs::stage::Work;
use crate::runs::tree_run::{Request, TreeRun};
use crate::runs::workaround;

impl<'a> Suites<'a> {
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

    /// A second run of the base, which shows what its suite does by chance.
    pub(crate) fn base_again(self) -> Result<Arc<TreeRun>, CheckError> {
        let request = self.base_request()?;
        let key = Key::new(self.context, request, 1);
        let request = Request {
            projects: &key.projects,
            ..request
        };
        self.as_the_unit_names_it(self.memo.get_or_run(&key, || self.run_the_base(request))?)
    }

    fn as_the_unit_names_it(self, run: Arc<TreeRun>) -> Result<Arc<TreeRun>, CheckError> {
        let moves = self.context.moves()?;
        Ok(match moves.is_empty() {
            true => run,
            false => Arc::new(run.moved(moves)),
        })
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
    pub(super) fn can_run_alone(self, tests: &[&TestId]) -> bool {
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
        if has_used && self.memo.base_ran_only_cold.load(Relaxed) {
            self.with_whole_base(|_, request| self.run_the_base(request))
                .ok();
        }
    }

    /// Only a run of the base may store builds, so it goes before the runs that use them. A fault
    /// there costs only time.
    pub(super) fn warm(self) {
        let projects = self.context.projects_to_warm();
        if !self.may_consult_the_base || projects.is_empty() {
            return;
        }
        let is_cold = |project| !DayFlag::warmed(self.context, Work::Tests, project).is_set();
        if self.base().is_ok_and(|base| base.is_cached())
            && projects.iter().any(is_cold)
            && let Ok(base) = self.context.base()
        {
            self.memo.forget_cached(base.id());
            self.base_run(false).ok();
        }
    }

    fn base_request(self) -> Result<Request<'a>, CheckError> {
        Ok(Request {
            label: "base",
            tree: self.context.base()?,
            projects: self.context.base_projects()?,
            floor: CoverageFloor::Enforced,
        })
    }

    /// Gives `work` the key of the base's whole run, and the request with that key's projects.
    fn with_whole_base<T>(
        self,
        work: impl FnOnce(&Key, Request<'_>) -> Result<T, CheckError>,
    ) -> Result<T, CheckError> {
        let request = self.base_request()?;
        let key = Key::new(self.context, request, 0);
        let projects = &key.projects;
        work(
            &key,
            Request {
                projects,
                ..request
            },
        )
    }

    fn run_the_base(self, request: Request<'_>) -> Result<TreeRun, CheckError> {
        let (context, uses) = (self.context, self.context.reuse.uses());
        let ran = run_cold_if_in_doubt(context, &format!("{:?}", request.projects), || {
            let mut ran = TreeRun::run(context, request, &[])?;
            for run in &mut ran.projects {
                workaround::find(context, request, run)?;
            }
            Ok(ran)
        });
        (self.memo.base_ran_only_cold).store(context.reuse.uses() == uses, Relaxed);
        ran
    }

    fn base_run(self, may_be_cached: bool) -> Result<Arc<TreeRun>, CheckError> {
        self.with_whole_base(|key, request| self.get_or_run_the_base(key, request, may_be_cached))
    }

    fn get_or_run_the_base(
        self,
        key: &Key,
        request: Request<'_>,
        may_be_cached: bool,
    ) -> Result<Arc<TreeRun>, CheckError> {
        let context = self.context;
        let run = self.memo.get_or_run(key, || {
            let slot = self.slot(request);
            let trusted = slot.as_ref().filter(|_| may_be_cached);
            if let Some(run) = trusted.and_then(|slot| slot.suite(request.projects, key.floor)) {
                return Ok(run);
            }
            let ran = self.run_the_base(request)?;
            slot.inspect(|slot| slot.keep_suite(&ran, key.floor));
            if context.deadline.cuts() == 0 {
                for project in context.projects_to_warm() {
                    DayFlag::warmed(context, Work::Tests, project).set();
                }
            }
            Ok(ran)
        })?;
        let run = self.as_the_unit_names_it(run)?;
        self.memo.log.note(request, &Rounds::new(Arc::clone(&run)));
        Ok(run)
    }
}
