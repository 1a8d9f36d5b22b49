//! What a project asks for that is not installed, or is in another version.
//!
//! Runs borrow what is installed. So where the unit moved to another version of a package and nobody
//! installed that, a failure may not be the unit's, and a pass says nothing of the move.

use std::collections::BTreeSet;

use hostcheck_project::Project;
use hostcheck_protocol::some_of;
use hostcheck_runners::{Need, Unmet};

use super::project_run::ProjectRun;
use super::stage::Stage;
use crate::check_error::CheckError;
use crate::context::{Context, Snapshot};

/// All that a project asks for in `tree` and the machine does not have.
pub(crate) fn unmet(
    context: &Context<'_>,
    tree: &Snapshot,
    project: &Project,
) -> Result<Vec<Unmet>, CheckError> {
    Ok(Stage::empty(context, tree)?.unmet(project)?)
}

/// The part of that which is met for the base.
///
/// A package that is not installed at all is left out, since a run that needs it says so.
pub(crate) fn newly_unmet(
    context: &Context<'_>,
    tree: &Snapshot,
    project: &Project,
) -> Result<Vec<Unmet>, CheckError> {
    let Some(base) = context.base().ok().filter(|base| base.id() != tree.id()) else {
        return Ok(Vec::new());
    };
    let mut new = unmet(context, tree, project)?;
    new.retain(|it| it.installed.is_some());
    if !new.is_empty() {
        let at_base = context.at_the_base(project)?.unwrap_or(project);
        let known = unmet(context, base, at_base)?;
        new.retain(|it| known.iter().all(|old| plain(&old.name) != plain(&it.name)));
    }
    Ok(new)
}

/// What is lacking, if a file of the suite does not load and the reason names a [`newly_unmet`] package.
///
/// Were any other failure to count, a unit could escape a refusal by asking for a version of
/// something that it does not use.
pub(super) fn kept_from_loading(
    context: &Context<'_>,
    tree: &Snapshot,
    run: &ProjectRun,
) -> Result<Option<String>, CheckError> {
    if run.errors().next().is_none() {
        return Ok(None);
    }
    let mut new = newly_unmet(context, tree, &run.project)?;
    new.retain(|it| {
        it.need != Need::Runtime && run.errors().any(|error| is_named_in(error.headline(), it))
    });
    Ok(not_installed(&new))
}

/// Whether `text` has the name as a word of its own.
pub(crate) fn is_named_in(text: &str, unmet: &Unmet) -> bool {
    let text = plain(text);
    let is_in_a_name = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(&plain(&unmet.name)).any(|(at, name)| {
        !text[..at].ends_with(is_in_a_name) && !text[at + name.len()..].starts_with(is_in_a_name)
    })
}

/// `Tax-Rates` is imported as `tax_rates`.
fn plain(text: &str) -> String {
    text.to_lowercase().replace('-', "_")
}

/// What is `unmet` in one clause, with the remedies.
pub(crate) fn not_installed(unmet: &[Unmet]) -> Option<String> {
    let mut seen = BTreeSet::new();
    let unmet: Vec<&Unmet> = unmet.iter().filter(|it| seen.insert(&it.name)).collect();
    let describe = |it: &&Unmet| match &it.installed {
        Some(version) => format!("{} {} (it is {version} here)", it.name, it.wanted),
        None => format!("{} {}", it.name, it.wanted),
    };
    let mut seen = BTreeSet::new();
    let remedies = unmet.iter().map(|it| &it.remedy);
    let remedies: Vec<_> = remedies.filter(|it| seen.insert(*it)).collect();
    (!unmet.is_empty()).then(|| {
        format!(
            "this machine lacks {}: {}",
            some_of(&Vec::from_iter(unmet.iter().map(describe))),
            some_of(&remedies)
        )
    })
}
