//! Offering the unit's changes to a check's configuration for review, where they make it pass.

use hostcheck_project::{Project, ProjectId};
use hostcheck_protocol::{Evidence, EvidenceVerdict};

use crate::check_error::CheckError;
use crate::context::Context;
use crate::inherited::Restoration;

/// Runs the commands that failed once more, by `judge`, as the unit has them. One that then passes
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
        let is_failing = |name: &str| given.iter().any(|it| has_failed(it) && is_of(it, name));
        project.checks.retain(|check| is_failing(&check.name));
    }
    failed.retain(|project| !project.checks.is_empty());
    let rewritten = take_the_units_lines(context, restoration, &mut failed)?;
    let own = judge(&failed)?;

    let shown = restoration.to_review(context)?;
    for evidence in given.iter_mut().filter(|it| has_failed(it)) {
        let passes =
            |it: &Evidence| it.check == evidence.check && it.verdict == EvidenceVerdict::Pass;
        let is_mended = own.iter().any(passes);
        if is_mended {
            evidence.changes.clone_from(&shown);
        }
        // An exemption leaves the unit's files, and still runs the base's line.
        if !is_mended || rewritten.iter().any(|name| is_of(evidence, name)) {
            (evidence.findings.iter_mut()).for_each(|it| it.exemption = None);
        }
    }
    Ok(())
}

fn is_of(evidence: &Evidence, check: &str) -> bool {
    evidence.check.ends_with(&format!(":{check}"))
}

/// Gives each check the unit's line, and names those that changed. A line that was read from a file
/// such as `tox.ini` does not follow that file, as a package's script does.
///
/// Only the restored files are shown, so it must be they that changed the line: with them restored,
/// the project has the base's again.
fn take_the_units_lines(
    context: &Context<'_>,
    restoration: &Restoration,
    projects: &mut [Project],
) -> Result<Vec<String>, CheckError> {
    let mut changed = Vec::new();
    for project in projects {
        let id = project.id();
        for check in &mut project.checks {
            let line = line_in(context.projects()?, &id, &check.name);
            if let Some(line) = line.filter(|line| *line != check.command) {
                changed.push((id.clone(), check, line));
            }
        }
    }
    if changed.is_empty() {
        return Ok(Vec::new());
    }
    let restored = context.discover_after_moves(&context.revision.with(&restoration.overlay)?)?;
    let mut rewritten = Vec::new();
    for (id, check, line) in changed {
        if line_in(&restored, &id, &check.name) == Some(&check.command) {
            line.clone_into(&mut check.command);
            rewritten.push(check.name.clone());
        }
    }
    Ok(rewritten)
}

fn line_in<'p>(projects: &'p [Project], id: &ProjectId, check: &str) -> Option<&'p str> {
    let checks = &projects.iter().find(|it| it.id() == *id)?.checks;
    Some(&checks.iter().find(|it| it.name == check)?.command)
}
