//! Keeping the base's run for the next closeout.

use std::time::{Duration, SystemTime};

use hostcheck_project::Project;
use hostcheck_runners::{Cache, SuiteRun};
use hostcheck_state::content_hash;
use serde::{Deserialize, Serialize};

use super::project_run::{Circumstances, ProjectRun, Workaround};
use super::stage::Stage;
use super::tree_run::{Request, TreeRun};
use crate::context::Context;

/// Tests can depend on the date and on the world, which no key describes.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Serialize, Deserialize)]
struct Kept {
    at: SystemTime,
    runs: Vec<(SuiteRun, Circumstances)>,
}

/// The place in the cache for one tree's run under one set of conditions.
pub(super) struct Slot {
    cache: Cache,
    key: String,
}

impl Slot {
    /// `None` without a cache, or where the dependencies cannot be told apart from others.
    pub(super) fn of(context: &Context<'_>, request: Request<'_>) -> Option<Self> {
        let cache = Cache::new(context.cache.as_deref()?);
        let stage = Stage::empty(context, request.tree).ok()?;
        let mut projects = Vec::new();
        for project in request.projects {
            let fingerprint = stage.fingerprint_unfilled(project);
            projects.push((project, fingerprint.toolchain, fingerprint.dependencies?));
        }
        let tree = request.tree.id().to_string();
        let parts = (
            env!("CARGO_PKG_VERSION"),
            tree,
            projects,
            context.env(),
            context.settings.executor.name(),
        );
        let key = format!(
            "base-run-{}",
            content_hash(serde_json::to_vec(&parts).ok()?)
        );
        Some(Self { cache, key })
    }

    /// Keeps a run in which nothing went wrong, and forgets the one before it in any case. A
    /// failure would have to be seen afresh before it counted, so there is no use in keeping one.
    pub(super) fn keep(&self, run: &TreeRun) {
        let keep = |run: &ProjectRun| (run.suite.clone(), run.circumstances.clone());
        // Which linters may be left out depends on the unit.
        let clean = run.projects.iter().all(|run| {
            run.is_clean()
                && !matches!(
                    run.circumstances.workaround,
                    Some(Workaround::WithoutLinters(_) | Workaround::LintersApart(_))
                )
        });
        let kept = clean.then(|| Kept {
            at: SystemTime::now(),
            runs: run.projects.iter().map(keep).collect(),
        });
        if let Ok(bytes) = serde_json::to_vec(&kept) {
            self.cache.put(&self.key, &bytes);
        }
    }

    pub(super) fn recall(&self, projects: &[Project], timeout: Duration) -> Option<TreeRun> {
        let kept: Kept = serde_json::from_slice(&self.cache.get(&self.key)?).ok()?;
        let in_time = kept
            .runs
            .iter()
            .all(|(suite, _)| suite.command.duration <= timeout);
        if kept.at.elapsed().ok()? > LIFETIME || !in_time || kept.runs.len() != projects.len() {
            return None;
        }
        let revive = |(project, (suite, circumstances)): (&Project, _)| ProjectRun {
            project: project.clone(),
            suite,
            unprepared: false,
            circumstances,
            cached: true,
        };
        Some(TreeRun {
            projects: projects.iter().zip(kept.runs).map(revive).collect(),
        })
    }
}
