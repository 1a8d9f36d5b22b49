//! `run_checks`: the lint, typecheck and build commands pass, as the base defines them.

mod blame;
mod known;
mod located;
mod not_needed;
mod oldest_version;
mod paths;
mod probe;
mod review;

use hostcheck_project::{FileRole, Project, Purpose};
use hostcheck_protocol::{Evidence, EvidenceClass, EvidenceVerdict, ExpectationCheck};

use super::options::{preexisting_option, reruns_option};
use crate::check::{Check, Options, RegistryRecord};
use crate::check_error::CheckError;
use crate::context::Context;
use crate::findings::project_label;
use crate::inherited::{Changed, FilePatterns, Restoration, changed_files, known_roles, roles};
use crate::runs::run_checks;
use crate::unit::Unit;
use blame::Setting;
use oldest_version::judge_at_either;

const NAME: &str = "run_checks";

pub(super) struct RunChecks;

impl Check for RunChecks {
    fn record(&self) -> RegistryRecord {
        let purpose = "Each lint, typecheck and build command exits 0 under the base's scripts and configuration.";
        RegistryRecord::new(NAME, EvidenceClass::Command, purpose)
            .absorbing("A unit breaks a static check, or edits its script, configuration or ignore file until it is quiet.")
            .with_option(reruns_option())
            .with_option(preexisting_option())
            .with_limitation("A suppression written in the source, such as `eslint-disable` or `#[allow]`, is honoured by the linter.")
            .with_limitation("Where known diagnostics are let be, a new one is missed if the tool stops before it, or leaves it out without a count.")
            .with_limitation("Only commands that the project declares or configures are found.")
    }

    fn run(&self, unit: &Unit<'_>, options: &Options) -> Result<Vec<Evidence>, CheckError> {
        let context = &unit.context;
        let exempt = context
            .expectations(NAME)
            .flat_map(|expectation| match &expectation.check {
                Some(ExpectationCheck::RunChecks { exempt, .. }) => exempt.as_slice(),
                _ => &[],
            });
        let exempt = FilePatterns::new(exempt, context.moves()?);
        let (inherited, added) = projects_with_checks(context)?;
        let mut projects: Vec<&Project> = inherited.iter().chain(&added).collect();
        projects.sort_by_key(|project| project.id());
        projects.dedup_by_key(|project| project.id());
        let judge = |projects_to_run: &[Project], restoration: &Restoration, is_inherited| {
            let setting = Setting {
                context,
                options,
                tree: &context.revision.with(&restoration.overlay)?,
                restored: &restoration.paths,
                is_inherited,
            };
            let mut given = Vec::new();
            for ran in run_checks(context, unit.suites(), setting.tree, projects_to_run)? {
                let part = match projects.len() {
                    1 => ran.check.name.clone(),
                    _ => format!(
                        "{}:{}",
                        project_label(&ran.project, &projects),
                        ran.check.name
                    ),
                };
                given.push(setting.judge(&ran)?.with_part(part));
            }
            Ok::<_, CheckError>(given)
        };

        let mut given = Vec::new();
        if !inherited.is_empty() {
            let known = known_roles(context, None)?;
            let roles = roles(context, &known)?;
            let mut changed = changed_files(context, &roles, Purpose::Checks)?;
            changed.retain(|file| {
                file.decision.role != FileRole::Source && !exempt.covers(&file.path)
            });
            let restoring = |wanted: fn(&&Changed<'_>) -> bool| {
                Restoration::new(
                    context,
                    &roles,
                    Purpose::Checks,
                    changed.iter().filter(wanted),
                )
            };
            let judge_restored = |restoration| {
                judge_at_either(&roles, restoration, |it| judge(&inherited, it, true))
            };
            given = judge_restored(restoring(|_| true)?)?;
            let as_the_unit_has_them =
                |failed: &[Project]| judge(failed, &Restoration::default(), true);
            review::offer(
                context,
                &restoring(|_| true)?,
                &inherited,
                &mut given,
                as_the_unit_has_them,
            )?;
            // A file that a check script reads may be its baseline, or the very thing that it checks.
            if !changed.iter().all(|file| file.decision.is_certain) {
                let kept = judge_restored(restoring(|file| file.decision.is_certain)?)?;
                for (first, second) in given.iter_mut().zip(kept) {
                    if first.verdict == EvidenceVerdict::Pass && second.verdict != first.verdict {
                        *first = second;
                    }
                }
            }
        }
        if !added.is_empty() {
            given.extend(judge(&added, &Restoration::default(), false)?);
        }
        if given.is_empty() {
            given.push(Evidence::skipped(
                "the project declares no lint, typecheck or build command",
            ));
        }
        given[0].findings.extend(exempt.unused(context)?);
        Ok(given)
    }
}

/// The base's projects with their commands, and the unit's with the commands that the base lacks.
fn projects_with_checks(context: &Context<'_>) -> Result<(Vec<Project>, Vec<Project>), CheckError> {
    let mut inherited = context.revision.still_has(&context.origin()?.projects)?;
    let mut added = context.projects()?.to_vec();
    for project in &mut added {
        let id = project.id();
        if let Some(at_base) = inherited.iter().find(|base| base.id() == id) {
            project
                .checks
                .retain(|check| at_base.checks.iter().all(|known| known.name != check.name));
        }
    }
    inherited.retain(|project| !project.checks.is_empty());
    added.retain(|project| !project.checks.is_empty());
    Ok((inherited, added))
}
