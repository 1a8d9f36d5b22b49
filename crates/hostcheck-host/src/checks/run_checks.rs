//! `run_checks`: the lint, typecheck and build commands pass, as the base defines them.

use hostcheck_protocol::{Evidence, EvidenceClass, ExpectationCheck, Finding, Severity};
use hostcheck_runners::{Cache, CheckCommand, CommandRun, Project, Purpose, RunEnding};
use hostcheck_state::content_hash;
use serde_json::json;

use super::{project_label, some_of};
use crate::suite::{
    Doubt, ExemptFiles, how_it_ended, interruption, is_same_project, restore, same_startup_failure,
    startup_failure, unready_run, with_output,
};
use crate::unit::{Snapshot, Stage, describe_run};
use crate::{Check, CheckError, Options, Progress, RegistryRecord, Unit};

const NAME: &str = "run_checks";

pub(super) struct RunChecks;

impl Check for RunChecks {
    fn record(&self) -> RegistryRecord {
        let purpose = "Each lint, typecheck and build command exits 0 under the base's scripts and configuration.";
        RegistryRecord::new(NAME, EvidenceClass::Command, purpose)
            .absorbing("A unit breaks a static check, or edits its script, configuration or ignore file until it is quiet.")
            .with_limitation("A suppression written in the source, such as `eslint-disable` or `#[allow]`, is honoured by the linter.")
            .with_limitation("A command that already failed at the base fails the unit too: diagnostics are not compared.")
            .with_limitation("Only commands that the project declares or configures are found.")
    }

    fn run(&self, unit: &Unit<'_>, _: &Options) -> Result<Vec<Evidence>, CheckError> {
        let exempt =
            ExemptFiles::new(unit.expectations(NAME).flat_map(
                |expectation| match &expectation.check {
                    Some(ExpectationCheck::RunChecks { exempt, .. }) => exempt.as_slice(),
                    _ => &[],
                },
            ));
        let (inherited, added) = projects_with_checks(unit)?;
        let mut projects: Vec<&Project> = inherited.iter().chain(&added).collect();
        projects.sort_by_key(|project| (&project.root, project.ecosystem));
        projects.dedup_by(|one, other| is_same_project(one, other));
        let judge_named = |ran: &Ran<'_>, restored: &[String]| match projects.len() {
            1 => judge(unit, ran, restored).with_part(&ran.check.name),
            _ => judge(unit, ran, restored).with_part(format!(
                "{}:{}",
                project_label(ran.project, &projects),
                ran.check.name
            )),
        };

        let mut given = Vec::new();
        if !inherited.is_empty() {
            let restoration = restore(unit, unit.base()?, Purpose::Checks, |path, _| {
                exempt.covers(path)
            })?;
            warm_dependencies(unit, &inherited);
            let ran = run_commands(unit, &unit.revision.with(&restoration.overlay)?, &inherited)?;
            given.extend(
                ran.iter()
                    .map(|ran| judge_named(ran, &restoration.restored)),
            );
        }
        if !added.is_empty() {
            given.extend(
                run_commands(unit, &unit.revision, &added)?
                    .iter()
                    .map(|ran| judge_named(ran, &[])),
            );
        }
        if given.is_empty() {
            given.push(Evidence::skipped(
                "the project declares no lint, typecheck or build command",
            ));
        }
        given[0].findings.extend(exempt.unused(unit)?);
        Ok(given)
    }
}

/// The base's projects with their commands, and the unit's with the commands that the base lacks.
fn projects_with_checks(unit: &Unit<'_>) -> Result<(Vec<Project>, Vec<Project>), CheckError> {
    let mut inherited = unit.revision.still_has(unit.projects(unit.base()?)?)?;
    let mut added = unit.projects(&unit.revision)?.to_vec();
    for project in &mut added {
        if let Some(at_base) = inherited.iter().find(|base| is_same_project(base, project)) {
            project
                .checks
                .retain(|check| at_base.checks.iter().all(|known| known.name != check.name));
        }
    }
    inherited.retain(|project| !project.checks.is_empty());
    added.retain(|project| !project.checks.is_empty());
    Ok((inherited, added))
}

/// Only the base's tree may fill the cache of built dependencies, so the commands run there once.
fn warm_dependencies(unit: &Unit<'_>, projects: &[Project]) {
    let (Some(cache), Ok(base)) = (unit.cache.as_deref().map(Cache::new), unit.base()) else {
        return;
    };
    for project in projects
        .iter()
        .filter(|project| base.compiles_dependencies(project))
    {
        let key = format!(
            "checks-warmed-{}",
            content_hash(format!("{} {project:?} {:?}", base.tree.id(), unit.env()))
        );
        if cache.get(&key).is_none()
            && run_commands(unit, base, std::slice::from_ref(project)).is_ok()
        {
            cache.put(&key, b"");
        }
    }
}

struct Ran<'a> {
    project: &'a Project,
    check: &'a CheckCommand,
    /// The run of `prepare`, where that failed.
    run: CommandRun,
    toolchain: String,
    notes: Vec<String>,
}

fn run_commands<'a>(
    unit: &Unit<'_>,
    tree: &Snapshot,
    projects: &'a [Project],
) -> Result<Vec<Ran<'a>>, CheckError> {
    let stage = Stage::export(unit, tree)?;
    let mut ran = Vec::new();
    for project in projects {
        let (runs, toolchain) = stage.beside_toolchain(project, || {
            stage.bench(project, |bench| {
                let run = |check: &CheckCommand| {
                    unit.announce(Progress::CommandStarted {
                        label: &check.name,
                        command: &check.command,
                    });
                    bench.run(&check.command)
                };
                Ok((
                    project.checks.iter().map(run).collect::<Vec<_>>(),
                    bench.notes(),
                ))
            })
        });
        let (runs, notes) = runs.unwrap_or_else(|unready| {
            let run = unready_run(&project.checks[0].command, unready);
            (vec![run; project.checks.len()], Vec::new())
        });
        let notes = [notes, stage.absent.clone()].concat();
        let describe = |(check, run)| Ran {
            project,
            check,
            run,
            toolchain: toolchain.clone(),
            notes: notes.clone(),
        };
        ran.extend(project.checks.iter().zip(runs).map(describe));
    }
    Ok(ran)
}

fn judge(unit: &Unit<'_>, ran: &Ran<'_>, restored: &[String]) -> Evidence {
    let ended = how_it_ended(&ran.run);
    let output = |severity| with_output(Finding::new(severity, "command", &ended), &ran.run);
    let evidence = if ran.run.ending == RunEnding::Exited(0) {
        Evidence::pass(&ended)
    } else if let Some(doubt) =
        interruption(&ran.run).or_else(|| cannot_start_at_the_base_either(unit, ran))
    {
        doubt
            .into_evidence()
            .with_finding(output(Severity::Advisory))
    } else if restored.is_empty() {
        Evidence::fail(&ended).with_finding(output(Severity::Blocking))
    } else {
        let finding =
            output(Severity::Blocking).with_exemption(json!({ "kind": NAME, "exempt": restored }));
        Evidence::fail(format!(
            "{ended}, with {} as at the base",
            some_of(restored)
        ))
        .with_finding(finding)
    };
    evidence
        .with_findings(ran.notes.iter().map(|note| Finding::info("stage", note)))
        .with_command(describe_run(&ran.check.name, &ran.run, &ran.toolchain))
}

/// The base is run only where the output points at the machine.
fn cannot_start_at_the_base_either(unit: &Unit<'_>, ran: &Ran<'_>) -> Option<Doubt> {
    let unprepared = ran.run.command != ran.check.command;
    if !unprepared {
        startup_failure(&ran.run)?;
    }
    let mut project = ran.project.clone();
    project.checks = vec![ran.check.clone()];
    let at_base = run_commands(unit, unit.base().ok()?, &[project])
        .ok()?
        .pop()?
        .run;
    let fault = match same_startup_failure(&ran.run, &at_base) {
        Some(line) => line.to_owned(),
        None if unprepared
            && (&at_base.command, &at_base.ending) == (&ran.run.command, &ran.run.ending) =>
        {
            how_it_ended(&at_base)
        }
        None => return None,
    };
    Some(Doubt::new(format!(
        "`{}` cannot start, at the base either: {fault}",
        ran.check.command
    )))
}
