//! Keeping the base's run for the next closeout.

use std::time::{Duration, SystemTime};

use hostcheck_runners::{Cache, SuiteRun};
use hostcheck_state::content_hash;
use serde::{Deserialize, Serialize};

use super::{ProjectRun, Suite, SuiteRequest};
use crate::unit::Stage;
use crate::{CheckError, Unit};

/// Tests can depend on the date and on the world, which no key describes.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Serialize, Deserialize)]
struct Kept {
    at: SystemTime,
    runs: Vec<KeptRun>,
}

#[derive(Serialize, Deserialize)]
struct KeptRun {
    suite: SuiteRun,
    toolchain: String,
    notes: Vec<String>,
}

pub(super) fn recall_or(
    unit: &Unit<'_>,
    request: SuiteRequest<'_>,
    run: impl FnOnce() -> Result<Suite, CheckError>,
) -> Result<Suite, CheckError> {
    let Some(cache) = unit.cache.as_deref().map(Cache::new) else {
        return run();
    };
    let Some(key) = key(unit, request) else {
        return run();
    };
    if let Some(suite) = cache
        .get(&key)
        .and_then(|bytes| recall(unit, request, &bytes))
    {
        return Ok(suite);
    }
    let suite = run()?;
    if suite.runs.iter().all(is_worth_keeping) {
        let keep = |run: &ProjectRun| KeptRun {
            suite: run.suite.clone(),
            toolchain: run.toolchain.clone(),
            notes: run.notes.clone(),
        };
        let kept = Kept {
            at: SystemTime::now(),
            runs: suite.runs.iter().map(keep).collect(),
        };
        if let Ok(bytes) = serde_json::to_vec(&kept) {
            cache.put(&key, &bytes);
        }
    }
    Ok(suite)
}

/// A run that went wrong may go right next time, for reasons that the key does not hold.
fn is_worth_keeping(run: &ProjectRun) -> bool {
    run.is_clean() || run.reached_its_end() && run.suite.errors().next().is_none()
}

fn recall(unit: &Unit<'_>, request: SuiteRequest<'_>, bytes: &[u8]) -> Option<Suite> {
    let kept: Kept = serde_json::from_slice(bytes).ok()?;
    let in_time = kept
        .runs
        .iter()
        .all(|run| run.suite.command.duration <= unit.closeout.timeout);
    if kept.at.elapsed().ok()? > LIFETIME || !in_time || kept.runs.len() != request.projects.len() {
        return None;
    }
    let revive = |(project, kept): (_, KeptRun)| ProjectRun {
        toolchain: kept.toolchain,
        cached: true,
        ..ProjectRun::new(project, Ok((kept.suite, kept.notes)))
    };
    Some(Suite {
        runs: request.projects.iter().zip(kept.runs).map(revive).collect(),
    })
}

/// `None` where the dependencies cannot be told apart from others.
fn key(unit: &Unit<'_>, request: SuiteRequest<'_>) -> Option<String> {
    let stage = Stage::empty(unit, request.tree).ok()?;
    let mut projects = Vec::new();
    for project in request.projects {
        let fingerprint = stage.fingerprint(project);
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
    Some(format!(
        "base-run-{}",
        content_hash(serde_json::to_vec(&parts).ok()?)
    ))
}
