//! Declared checks that cannot start, at the base either, and that need not leave a unit undecided.

use hostcheck_project::ProjectId;
use hostcheck_project::ci::leaves_out;
use hostcheck_project::packages::PackageMap;
use hostcheck_tree::path::within;

use super::blame::Setting;
use crate::check_error::CheckError;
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

/// Whether it is for something like the website in a Go repository: a project without tests, in
/// whose folder, language and settings the unit changed nothing.
fn is_out_of_the_units_reach(setting: &Setting<'_>, ran: &CheckRun) -> Result<bool, CheckError> {
    let project = &ran.project;
    if project.test.is_some() || !setting.restored.is_empty() {
        return Ok(false);
    }
    let packages = PackageMap::read(setting.tree.files()?)?;
    for change in setting.context.changes()? {
        let path = change.path.to_string();
        let is_alike = |it: ProjectId| it.ecosystem == project.ecosystem;
        if within(&project.root, &path) || packages.package_of(&path)?.is_none_or(is_alike) {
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
        && leaves_out(base.files()?, &project.root, &ran.check.command)?
        && (unmet(context, base, project)?.iter()).all(|it| it.installed.is_some()))
}
