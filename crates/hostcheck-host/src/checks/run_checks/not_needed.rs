//! Checks that do not work at the base either, and that a unit can be judged without.

use hostcheck_project::ci::{Tool, leaves_out, may_be_a_hook};
use hostcheck_project::commands::Trace;
use hostcheck_project::packages::{FileKind, PackageMap, kind_of};
use hostcheck_project::{Project, ProjectId};
use hostcheck_tree::path::within;

use super::blame::Setting;
use crate::check_error::CheckError;
use crate::context::Context;
use crate::runs::{CheckRun, unmet};

/// Why the unit can be judged without the check that `ran`, as a clause.
pub(super) fn why_not_needed(
    setting: &Setting<'_>,
    ran: &CheckRun,
) -> Result<Option<&'static str>, CheckError> {
    Ok(if ran.project.given_checks {
        None
    } else if is_out_of_the_units_reach(setting, ran)? {
        Some("the unit changed nothing that it is for")
    } else if is_left_over(setting, ran)? {
        Some("the project's CI does not run it")
    } else {
        None
    })
}

/// Whether it is for something like the website in a Go repository: a project without tests, whose
/// command stays in its folder, while the unit changed only code of another ecosystem elsewhere.
fn is_out_of_the_units_reach(setting: &Setting<'_>, ran: &CheckRun) -> Result<bool, CheckError> {
    let (project, files) = (&ran.project, setting.tree.files()?);
    if project.test.is_some() || !setting.restored.is_empty() {
        return Ok(false);
    }
    let trace = Trace::new(files, &project.root, [&ran.check.command])?;
    let mut words = trace.invocations.iter().flat_map(|it| &it.words);
    if words.any(|it| it.contains("..")) {
        return Ok(false);
    }
    let packages = PackageMap::read(files)?;
    for change in setting.context.changes()? {
        let path = change.path.to_string();
        let is_alike = |it: ProjectId| it.ecosystem == project.ecosystem;
        // A website may be made of documents anywhere in the tree.
        if within(&project.root, &path)
            || kind_of(&path) == FileKind::Other
            || packages.package_of(&path)?.is_none_or(is_alike)
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether it is a script for a tool that the base has given up: installing would not bring the
/// tool, and CI does without it.
fn is_left_over(setting: &Setting<'_>, ran: &CheckRun) -> Result<bool, CheckError> {
    let (context, base) = (setting.context, setting.context.base()?);
    let Some(project) = context.at_the_base(&ran.project)? else {
        return Ok(false);
    };
    Ok(!ran.is_unprepared()
        && is_never_enforced(context, project, ran, Tool::Missing)?
        && (unmet(context, base, project)?.iter()).all(|it| it.installed.is_some()))
}

/// Whether neither CI nor pre-commit runs the check, in the unit's tree or for the project `at_base`.
pub(super) fn is_never_enforced(
    context: &Context<'_>,
    at_base: &Project,
    ran: &CheckRun,
    tool: Tool,
) -> Result<bool, CheckError> {
    for (tree, project) in [
        (context.base()?, at_base),
        (&context.revision, &ran.project),
    ] {
        let (files, root) = (tree.files()?, &project.root);
        if !leaves_out(files, root, &ran.check.command, tool)?
            || may_be_a_hook(files, root, &ran.check)?
        {
            return Ok(false);
        }
    }
    Ok(true)
}
