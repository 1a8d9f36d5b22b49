//! Keeping runs in which nothing went wrong, so that no later closeout makes them again.
//!
//! A run is kept by its tree, and so serves whatever role that tree has next. A failure would have
//! to be seen afresh before it counted, so there is no use in keeping one.

use std::time::{Duration, SystemTime};

use hostcheck_project::Project;
use hostcheck_runners::{Cache, CoverageFloor, Execution, SuiteRun, edited_files};
use hostcheck_state::content_hash;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::project_run::{Circumstances, ProjectRun};
use super::stage::Stage;
use super::tree_run::TreeRun;
use crate::context::{Context, Snapshot};

/// Tests can depend on the date and on the world, which no key describes.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// A place in the cache whose value counts for a day.
pub(super) struct Slot {
    cache: Cache,
    key: String,
    timeout: Duration,
    /// A run that kept builds misled may have been kept.
    is_readable: bool,
}

#[derive(Serialize, Deserialize)]
struct KeptSuite {
    met_the_floor: bool,
    runs: Vec<(SuiteRun, Circumstances)>,
}

/// One project's checks, in their order.
#[derive(Serialize, Deserialize)]
pub(super) struct KeptChecks {
    pub(super) runs: Vec<Execution>,
    pub(super) toolchain: String,
    pub(super) notes: Vec<String>,
}

impl Slot {
    /// The slot for `subject` under this closeout's environment and executor. `None` without a cache.
    pub(super) fn new(context: &Context<'_>, subject: &str) -> Option<Self> {
        let (version, executor) = (env!("CARGO_PKG_VERSION"), context.settings.executor.name());
        let conditions = format!("{:?}", (version, subject, context.env(), executor));
        Some(Self {
            cache: Cache::new(context.cache.as_deref()?),
            key: content_hash(conditions),
            timeout: context.settings.timeout,
            is_readable: !context.reuse.is_faulty(),
        })
    }

    /// The slot for some `work` on a tree. `None` too where the dependencies cannot be told apart
    /// from others.
    pub(super) fn of(
        context: &Context<'_>,
        work: &str,
        tree: &Snapshot,
        projects: &[Project],
    ) -> Option<Self> {
        context.cache.as_ref()?;
        context.hold.allows_a_run().ok()?;
        let stage = Stage::empty(context, tree).ok()?;
        let mut conditions = Vec::new();
        for project in projects {
            let fingerprint = stage.fingerprint_unfilled(project);
            let dependencies = fingerprint.dependencies?;
            // Otherwise a pass under an edited package would outlast the edit.
            let edited = stage.staged(project, |staged| edited_files(&staged)).ok()?;
            conditions.push((project, fingerprint.toolchain, dependencies, edited));
        }
        Self::new(context, &format!("{work} {} {conditions:?}", tree.id()))
    }

    /// Stores `value`, or with `None` forgets the one before.
    pub(super) fn put<T: Serialize>(&self, value: Option<T>) {
        if value.is_none() && self.cache.get(&self.key).is_none() {
            return;
        }
        if let Ok(bytes) = serde_json::to_vec(&value.map(|it| (SystemTime::now(), it))) {
            self.cache.put(&self.key, &bytes);
        }
    }

    pub(super) fn get<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = self.cache.get(&self.key).filter(|_| self.is_readable)?;
        let (at, value): (SystemTime, T) = serde_json::from_slice(&bytes).ok()?;
        (at.elapsed().ok()? <= LIFETIME).then_some(value)
    }

    pub(super) fn keep_suite(&self, run: &TreeRun, floor: CoverageFloor) {
        let can_be_kept = |run: &ProjectRun| {
            // Which linters may be left out depends on the unit.
            run.is_clean()
                && run.suite.disarmed.is_empty()
                && (run.circumstances.workaround.is_none() || run.substitute().is_some())
        };
        let keep = |run: &ProjectRun| (run.suite.clone(), run.circumstances.clone());
        self.put(run.projects.iter().all(can_be_kept).then(|| KeptSuite {
            met_the_floor: floor == CoverageFloor::Enforced,
            runs: run.projects.iter().map(keep).collect(),
        }));
    }

    pub(super) fn suite(&self, projects: &[Project], floor: CoverageFloor) -> Option<TreeRun> {
        let kept: KeptSuite = self.get()?;
        let serves = (kept.met_the_floor || floor == CoverageFloor::Waived)
            && kept.runs.len() == projects.len()
            && kept.runs.iter().all(|(run, _)| self.in_time(&run.command));
        let revive = |(project, (suite, circumstances)): (&Project, _)| ProjectRun {
            project: project.clone(),
            suite,
            unprepared: false,
            circumstances,
            cached: true,
            confirmation: None,
        };
        serves.then(|| TreeRun {
            projects: projects.iter().zip(kept.runs).map(revive).collect(),
        })
    }

    /// Those of each project.
    pub(super) fn checks(&self) -> Option<Vec<KeptChecks>> {
        let kept: Vec<KeptChecks> = self.get()?;
        let mut runs = kept.iter().flat_map(|it| &it.runs);
        let in_time = runs.all(|run| self.in_time(run));
        in_time.then_some(kept)
    }

    fn in_time(&self, run: &Execution) -> bool {
        run.duration <= self.timeout
    }
}
