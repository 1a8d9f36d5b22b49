//! Judging a renamed folder by a check that still has its old name.
//!
//! The base's `mypy src doc` cannot find `doc` once that is `docs`. The unit's line is not taken on
//! trust. The base's runs again, with a copy of the unit's files under the old name.

use std::collections::BTreeSet;

use hostcheck_project::{FileRole, FolderMove, Project, Purpose, Roles};
use hostcheck_protocol::{Evidence, EvidenceVerdict, Finding};
use hostcheck_tree::path::{join, relative};

use super::review::only_where;
use crate::check_error::CheckError;
use crate::context::Context;
use crate::inherited::Restoration;

/// Lets each check pass that does so as the unit has it, and as the base has it beside the copies.
pub(super) fn follow(
    context: &Context<'_>,
    roles: &Roles<'_>,
    mut restoration: Restoration,
    projects: &[Project],
    given: &mut [Evidence],
    judge: impl Fn(&[Project], Restoration) -> Result<Vec<Evidence>, CheckError>,
) -> Result<(), CheckError> {
    // Only a check that passes as the unit has it offers changes to review.
    let is_mended = |evidence: &Evidence| !evidence.changes.is_empty();
    if !given.iter().any(is_mended) {
        return Ok(());
    }
    let renamed = context.renamed_folders()?;
    let restored = context.revision.with(&restoration.overlay)?;
    let mut notes = BTreeSet::new();
    for FolderMove { from, to } in renamed.folders() {
        for change in context.changes()?.iter().filter(|it| it.old.is_none()) {
            let path = change.path.to_string();
            let Some(copy) = relative(to, &path).map(|inside| join(from, inside)) else {
                continue;
            };
            // The unit's configuration must not come back this way.
            if restored.files()?.contains(&path)
                && !restored.files()?.contains(&copy)
                && roles.of(Purpose::Checks, &copy)?.role == FileRole::Source
            {
                restoration.overlay.set(copy, change.new);
                notes.insert(format!("the check ran with a copy of {to} in {from}"));
            }
        }
    }
    if notes.is_empty() {
        return Ok(());
    }
    let again = judge(&only_where(projects, given, is_mended), restoration)?;
    for passed in again
        .into_iter()
        .filter(|it| it.verdict == EvidenceVerdict::Pass)
    {
        if let Some(evidence) = given
            .iter_mut()
            .find(|it| it.check == passed.check && is_mended(it))
        {
            let notes = notes.iter().map(|note| Finding::advisory("wiring", note));
            *evidence = passed.with_findings(notes);
        }
    }
    Ok(())
}
