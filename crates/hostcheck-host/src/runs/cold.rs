//! Making sure that kept builds are not the reason for what the base shows.
//!
//! A project can rely on a side effect of compiling that a kept build does not have. The base and
//! the unit then fail alike, and a regression would pass for a known failure. So a doubtful run of
//! the base is made again from nothing. If that ends otherwise, the project does without kept builds.

use hostcheck_state::content_hash;

use super::green::Slot;
use super::project_run::ProjectRun;
use super::tree_run::TreeRun;
use crate::check_error::CheckError;
use crate::context::Context;

/// What is compared of two runs.
pub(super) trait Comparable {
    fn is_green(&self) -> bool;
    fn summary(&self) -> String;
}

impl Comparable for TreeRun {
    fn is_green(&self) -> bool {
        self.projects.iter().all(ProjectRun::is_clean)
    }

    fn summary(&self) -> String {
        let mut tests = Vec::from_iter(self.tests().map(|test| (&test.id, test.status as u8)));
        tests.sort_unstable();
        let endings = Vec::from_iter(self.projects.iter().map(|run| &run.command().ending));
        content_hash(format!("{endings:?} {tests:?}"))
    }
}

/// Runs some `work` of the base with kept builds, and without them if that leaves a doubt.
pub(super) fn run_cold_if_in_doubt<T: Comparable>(
    context: &Context<'_>,
    work: &str,
    run: impl Fn() -> Result<T, CheckError>,
) -> Result<T, CheckError> {
    let (reuse, base) = (&context.reuse, context.base()?.id());
    let uses = reuse.uses();
    let mut ran = run()?;
    let Some(slot) = Slot::new(context, &format!("outcome of {work} at {base}")) else {
        return Ok(ran);
    };
    let is_as_expected = match slot.get::<String>() {
        Some(earlier) => earlier == ran.summary(),
        None => ran.is_green(),
    };
    if !is_as_expected && reuse.uses() > uses {
        let warm = ran.summary();
        ran = reuse.without(run)?;
        if ran.summary() != warm {
            reuse.note_a_fault();
        }
    }
    slot.put((context.deadline.cuts() == 0).then(|| ran.summary()));
    Ok(ran)
}
