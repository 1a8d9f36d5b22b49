//! Offering the unit's changes to a check's configuration for review, where they make it pass.

use hostcheck_project::Project;
use hostcheck_protocol::{Evidence, EvidenceVerdict};

use crate::check_error::CheckError;
use crate::context::Context;
use crate::inherited::Restoration;

/// Runs the commands that failed once more, by `judge`, with nothing restored. One that then passes
/// gets the restored files as a change to review. For the others, no exemption would help.
pub(super) fn offer(
    context: &Context<'_>,
    restoration: &Restoration,
    projects: &[Project],
    given: &mut [Evidence],
    judge: impl Fn(&[Project]) -> Result<Vec<Evidence>, CheckError>,
) -> Result<(), CheckError> {
    let has_failed = |evidence: &Evidence| evidence.verdict == EvidenceVerdict::Fail;
    if restoration.paths.is_empty() || !given.iter().any(has_failed) {
        return Ok(());
    }
    let mut failed = projects.to_vec();
    for project in &mut failed {
        project.checks.retain(|check| {
            let part = format!(":{}", check.name);
            given
                .iter()
                .any(|it| has_failed(it) && it.check.ends_with(&part))
        });
    }
    failed.retain(|project| !project.checks.is_empty());
    let own = judge(&failed)?;

    let shown = restoration.to_review(context)?;
    for evidence in given.iter_mut().filter(|it| has_failed(it)) {
        let passes =
            |it: &Evidence| it.check == evidence.check && it.verdict == EvidenceVerdict::Pass;
        match own.iter().any(passes) {
            true => evidence.changes.clone_from(&shown),
            false => evidence
                .findings
                .iter_mut()
                .for_each(|it| it.exemption = None),
        }
    }
    Ok(())
}
