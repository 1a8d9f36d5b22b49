//! What a closeout would run, and what it takes each changed file for.

use std::fmt;

use hostcheck_project::{FileRole, Project, Purpose};
use hostcheck_protocol::{
    DiscoveredProject, Notation, json_for_terminal, visible_line, without_log_commands,
};
use serde::Serialize;

use crate::check_error::CheckError;
use crate::context::Context;
use crate::inherited::{Changed, changed_files, known_roles, roles};

/// The projects and the changed files, as a closeout sees them before anything runs.
///
/// It displays as a short report. A run can still correct it: a file from which the base's run
/// reports tests is a test, whatever it was taken for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Plan {
    /// The revision's projects, whose test commands `run_tests` runs.
    pub projects: Vec<DiscoveredProject>,
    /// The merge base's projects, in the folders that they have now. The unit is held to their commands.
    pub base_projects: Vec<DiscoveredProject>,
    /// The changed files, by path. Those that only moved with their package are left out.
    pub files: Vec<PlannedFile>,
}

/// A file that the unit changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PlannedFile {
    /// Its path from the repository's root.
    pub path: String,
    /// What it is to the test command.
    pub tests: PlannedRole,
    /// What it is to the lint, typecheck and build commands.
    pub checks: PlannedRole,
}

/// What a file is to a command, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PlannedRole {
    /// The role. All but source is run as the base has it.
    pub role: FileRole,
    /// The folder of the project that it has this role in, `.` for the repository's root.
    pub project: Option<String>,
    /// The evidence for the role, in words that may change.
    pub reason: String,
    /// False for a module that may be a helper of the tests or the code that they test.
    pub certain: bool,
}

impl Plan {
    /// The plan as JSON that is safe to print to a terminal or a CI log. Keys may be added.
    pub fn to_json(&self) -> String {
        json_for_terminal(serde_json::to_string_pretty(self))
    }
}

pub(crate) fn plan(context: &Context<'_>) -> Result<Plan, CheckError> {
    let known = known_roles(context, None)?;
    let roles = roles(context, &known)?;
    let for_tests = changed_files(context, &roles, Purpose::Tests)?;
    let for_checks = changed_files(context, &roles, Purpose::Checks)?;
    let file = |(tests, checks): (&Changed<'_>, &Changed<'_>)| PlannedFile {
        path: tests.path.clone(),
        tests: role(tests),
        checks: role(checks),
    };
    Ok(Plan {
        projects: context.projects()?.iter().map(describe_project).collect(),
        base_projects: context
            .origin()?
            .projects
            .iter()
            .map(describe_project)
            .collect(),
        files: for_tests.iter().zip(&for_checks).map(file).collect(),
    })
}

fn role(Changed { decision, .. }: &Changed<'_>) -> PlannedRole {
    PlannedRole {
        role: decision.role,
        project: decision.project.as_ref().map(|project| {
            if project.root.is_empty() {
                "."
            } else {
                &project.root
            }
            .to_owned()
        }),
        reason: decision.reason.to_string(),
        certain: decision.is_certain,
    }
}

pub(crate) fn describe_project(project: &Project) -> DiscoveredProject {
    let mut described = DiscoveredProject::new(&project.root, project.ecosystem.name());
    described.test.clone_from(&project.test);
    described.prepare.clone_from(&project.prepare);
    let checks = project.checks.iter();
    described.checks = checks
        .map(|check| (check.name.clone(), check.command.clone()))
        .collect();
    described
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = fmt::from_fn(|f| self.write(f)).to_string();
        f.write_str(&without_log_commands(&report, Notation::Plain))
    }
}

impl Plan {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_projects(f, "Projects", &self.projects)?;
        if self.base_projects != self.projects {
            write_projects(f, "\nProjects at the base", &self.base_projects)?;
        }
        writeln!(
            f,
            "\nChanged files{}",
            if self.files.is_empty() { ": none" } else { "" }
        )?;
        for file in &self.files {
            writeln!(f, "  {}", visible_line(&file.path))?;
            write_role(f, "", &file.tests)?;
            if ![FileRole::Source, file.tests.role].contains(&file.checks.role) {
                write_role(f, " for the checks", &file.checks)?;
            }
        }
        Ok(())
    }
}

fn write_projects(
    f: &mut fmt::Formatter<'_>,
    heading: &str,
    projects: &[DiscoveredProject],
) -> fmt::Result {
    writeln!(
        f,
        "{heading}{}",
        if projects.is_empty() { ": none" } else { "" }
    )?;
    for project in projects {
        writeln!(
            f,
            "  {} ({})",
            visible_line(&project.root),
            project.ecosystem
        )?;
        let prepare = project.prepare.as_deref().map(|line| ("prepare", line));
        let test = ("test", project.test.as_deref().unwrap_or("(no command)"));
        let checks = project
            .checks
            .iter()
            .map(|(name, line)| (name.as_str(), line.as_str()));
        for (name, line) in prepare.into_iter().chain([test]).chain(checks) {
            writeln!(f, "    {}: {}", visible_line(name), visible_line(line))?;
        }
    }
    Ok(())
}

fn write_role(f: &mut fmt::Formatter<'_>, purpose: &str, role: &PlannedRole) -> fmt::Result {
    let perhaps = if role.certain { "" } else { "probably " };
    let project = role.project.as_deref().filter(|project| *project != ".");
    let project = project
        .map(|project| format!(" in {}", visible_line(project)))
        .unwrap_or_default();
    writeln!(
        f,
        "    {perhaps}{}{purpose}{project}: {}",
        role.role.name(),
        visible_line(&role.reason)
    )
}
