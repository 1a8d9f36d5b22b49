//! Keeping the base's run for the next closeout.

use std::time::{Duration, SystemTime};

use hostcheck_runners::{Cache, Project, SuiteRun};
use hostcheck_state::content_hash;
use serde::{Deserialize, Serialize};

use super::{ProjectRun, Suite, SuiteRequest};
use crate::Unit;
use crate::unit::Stage;

/// Tests can depend on the date and on the world, which no key describes.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Serialize, Deserialize)]
struct Kept {
    at: SystemTime,
    confirmed: bool,
    runs: Vec<KeptRun>,
}

#[derive(Serialize, Deserialize)]
struct KeptRun {
    suite: SuiteRun,
    toolchain: String,
    notes: Vec<String>,
}

/// The place in the cache for one tree's run under one set of conditions.
pub(super) struct Slot {
    cache: Cache,
    key: String,
}

impl Slot {
    /// `None` without a cache, or where the dependencies cannot be told apart from others.
    pub(super) fn of(unit: &Unit<'_>, request: SuiteRequest<'_>) -> Option<Self> {
        let cache = Cache::new(unit.cache.as_deref()?);
        let stage = Stage::empty(unit, request.tree).ok()?;
        let mut projects = Vec::new();
        for project in request.projects {
            let fingerprint = stage.fingerprint_unfilled(project);
            projects.push((project, fingerprint.toolchain, fingerprint.dependencies?));
        }
        let tree = request.tree.tree.id().to_string();
        let parts = (
            env!("CARGO_PKG_VERSION"),
            tree,
            projects,
            unit.env(),
            unit.closeout.executor.name(),
        );
        let key = format!(
            "base-run-{}",
            content_hash(serde_json::to_vec(&parts).ok()?)
        );
        Some(Self { cache, key })
    }

    /// `confirmed` says that an earlier run had the same failures.
    pub(super) fn keep(&self, suite: &Suite, confirmed: bool) {
        let keep = |run: &ProjectRun| KeptRun {
            suite: run.suite.clone(),
            toolchain: run.toolchain.clone(),
            notes: run.notes.clone(),
        };
        if suite.runs.iter().all(is_worth_keeping) {
            let kept = Kept {
                at: SystemTime::now(),
                confirmed,
                runs: suite.runs.iter().map(keep).collect(),
            };
            serde_json::to_vec(&kept)
                .iter()
                .for_each(|bytes| self.cache.put(&self.key, bytes));
        }
    }

    pub(super) fn recall(&self, projects: &[Project], timeout: Duration) -> Option<Suite> {
        let kept: Kept = serde_json::from_slice(&self.cache.get(&self.key)?).ok()?;
        let in_time = kept
            .runs
            .iter()
            .all(|run| run.suite.command.duration <= timeout);
        if kept.at.elapsed().ok()? > LIFETIME || !in_time || kept.runs.len() != projects.len() {
            return None;
        }
        let revive = |(project, kept): (_, KeptRun)| ProjectRun {
            toolchain: kept.toolchain,
            cached: true,
            ..ProjectRun::new(project, Ok((kept.suite, kept.notes)))
        };
        Some(Suite {
            is_unconfirmed: !kept.confirmed,
            ..Suite::new(projects.iter().zip(kept.runs).map(revive))
        })
    }
}

/// A run that went wrong may go right next time, for reasons that the key does not hold.
fn is_worth_keeping(run: &ProjectRun) -> bool {
    run.is_clean() || run.reached_its_end() && run.suite.errors().next().is_none()
}
