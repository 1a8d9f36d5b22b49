//! What the unit asks for that is installed in another version.
//!
//! Runs borrow what is installed. So where the unit moved to another version of a package and nobody
//! installed that, a failure is not the unit's, and a pass says nothing of the move.

use std::collections::BTreeSet;

use hostcheck_project::Project;
use hostcheck_protocol::some_of;
use hostcheck_runners::Unmet;

use super::stage::Stage;
use crate::check_error::CheckError;
use crate::context::Context;

/// The part of what a tree of the unit's leaves `unmet` that the base does not ask for.
///
/// A package that is not installed at all is left out, since a run that needs it says so.
pub(crate) fn new_since_the_base(
    context: &Context<'_>,
    project: &Project,
    unmet: &[Unmet],
) -> Result<Vec<Unmet>, CheckError> {
    let mut new = unmet.to_vec();
    new.retain(|it| it.installed.is_some());
    if new.is_empty() || context.base().is_err() {
        return Ok(Vec::new());
    }
    let moves = context.moves()?;
    let mut projects = context.base_projects()?.iter();
    let at_base = projects.find(|it| moves.project(it).id() == project.id());
    let known = Stage::empty(context, context.base()?)?.unmet(at_base.unwrap_or(project))?;
    new.retain(|it| !(known.iter()).any(|old| (&old.name, &old.wanted) == (&it.name, &it.wanted)));
    Ok(new)
}

/// The packages of the product that the unit moved to a version which no run had.
pub(crate) fn untried_versions(context: &Context<'_>) -> Result<Vec<Unmet>, CheckError> {
    let (stage, mut untried) = (Stage::empty(context, &context.revision)?, Vec::new());
    for project in context.projects()? {
        let mut unmet = stage.unmet(project)?;
        unmet.retain(|it| it.is_shipped);
        untried.extend(new_since_the_base(context, project, &unmet)?);
    }
    Ok(untried)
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
