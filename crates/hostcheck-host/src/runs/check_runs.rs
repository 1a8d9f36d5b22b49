//! Running the projects' lint, typecheck and build commands.

use std::slice;

use hostcheck_project::{CheckCommand, Project};
use hostcheck_runners::{Diagnostics, Execution, ReadyProject, RunEnding};

use super::cold::{Comparable, run_cold_if_in_doubt};
use super::day_flag::DayFlag;
use super::green::{KeptChecks, Slot};
use super::jobs::side_by_side;
use super::project_run::was_interrupted;
use super::stage::{Stage, Work, failed_to_start};
use super::suites::Suites;
use crate::check_error::CheckError;
use crate::context::{Context, Snapshot};
use crate::progress::Progress;

/// One run of one lint, typecheck or build command.
pub(crate) struct CheckRun {
    pub(crate) project: Project,
    pub(crate) check: CheckCommand,
    /// The run of `prepare`, where that failed.
    pub(crate) run: Execution,
    pub(crate) diagnostics: Diagnostics,
    pub(crate) toolchain: String,
    pub(crate) notes: Vec<String>,
    pub(crate) cached: bool,
}

impl CheckRun {
    pub(crate) fn succeeded(&self) -> bool {
        self.run.ending == RunEnding::Exited(0)
    }

    /// The caller's `prepare` failed, so the check never started.
    pub(crate) fn is_unprepared(&self) -> bool {
        self.run.command != self.check.command
    }
}

impl Comparable for CheckRun {
    fn is_green(&self) -> bool {
        self.succeeded()
    }

    fn summary(&self) -> String {
        format!("{:?} {}", self.run.ending, self.diagnostics.located.len())
    }
}

/// Runs one check in a fresh export.
pub(crate) fn run_check(
    context: &Context<'_>,
    tree: &Snapshot,
    project: &Project,
    check: &CheckCommand,
) -> Result<CheckRun, CheckError> {
    let run = || run_alone(context, tree, project, check);
    match context.base().is_ok_and(|base| base.id() == tree.id()) {
        true => run_cold_if_in_doubt(context, &format!("{:?} {check:?}", project.id()), run),
        false => run(),
    }
}

fn run_alone(
    context: &Context<'_>,
    tree: &Snapshot,
    project: &Project,
    check: &CheckCommand,
) -> Result<CheckRun, CheckError> {
    let work = match context.settings.jobs {
        1 => Work::Checks,
        _ => Work::Check(project, &check.name),
    };
    let stage = Stage::export_for(context, tree, work, slice::from_ref(project))?;
    let mut ran = Vec::new();
    run_until_rewritten(context, &stage, project, slice::from_ref(check), &mut ran);
    ran.pop()
        .ok_or_else(|| CheckError::new("the command did not run"))
}

/// Runs each check of each project, unless all have passed on this tree before. Every one sees the
/// tree's files as committed.
pub(crate) fn run_checks(
    context: &Context<'_>,
    suites: Suites<'_>,
    tree: &Snapshot,
    projects: &[Project],
) -> Result<Vec<CheckRun>, CheckError> {
    let slot = Slot::of(context, "checks", tree, projects);
    if let Some(kept) = slot.as_ref().and_then(Slot::checks) {
        let each = projects.iter().zip(&kept);
        return Ok(each.flat_map(|(it, kept)| revive(it, kept, true)).collect());
    } else if let [project] = projects
        && let Some(runs) = done_for_the_suite(context, suites, tree, project)
    {
        return Ok(runs);
    }
    if let Some(base) = context.base().ok().filter(|base| base.id() != tree.id()) {
        warm(context, base, projects);
    }
    let ran = run_anew(context, tree, projects)?;
    let kept: Option<Vec<_>> = ran.iter().map(|runs| to_keep(runs)).collect();
    slot.inspect(|slot| slot.put(kept));
    Ok(ran.into_iter().flatten().collect())
}

/// Where a project's only check is the build that its tests import, the suite's run shows it.
fn done_for_the_suite(
    context: &Context<'_>,
    suites: Suites<'_>,
    tree: &Snapshot,
    project: &Project,
) -> Option<Vec<CheckRun>> {
    let [check] = &project.checks[..] else {
        return None;
    };
    let is_the_build = project.prepare.as_ref() == Some(&check.command);
    (is_the_build && context.runs_the_suite && tree.id() == context.revision.id()).then_some(())?;
    let own = suites.run(suites.own_request().ok()?).ok()?;
    let run = own.of(&project.id())?;
    let circumstances = run.circumstances.clone();
    let kept = KeptChecks {
        runs: vec![
            circumstances
                .prepared
                .filter(|it| it.command == check.command)?,
        ],
        toolchain: circumstances.toolchain,
        notes: circumstances.notes,
    };
    Some(revive(project, &kept, run.cached))
}

fn to_keep(runs: &[CheckRun]) -> Option<KeptChecks> {
    let first = runs.first()?;
    runs.iter().all(CheckRun::succeeded).then(|| KeptChecks {
        runs: runs.iter().map(|ran| ran.run.clone()).collect(),
        toolchain: first.toolchain.clone(),
        notes: first.notes.clone(),
    })
}

fn revive(project: &Project, kept: &KeptChecks, cached: bool) -> Vec<CheckRun> {
    let revive = |(check, run): (&CheckCommand, &Execution)| CheckRun {
        project: project.clone(),
        check: check.clone(),
        run: run.clone(),
        diagnostics: Diagnostics::default(),
        toolchain: kept.toolchain.clone(),
        notes: kept.notes.clone(),
        cached,
    };
    project.checks.iter().zip(&kept.runs).map(revive).collect()
}

/// The runs of each project's checks.
fn run_anew(
    context: &Context<'_>,
    tree: &Snapshot,
    projects: &[Project],
) -> Result<Vec<Vec<CheckRun>>, CheckError> {
    if context.settings.jobs == 1 {
        return run_in_order(context, tree, projects);
    }
    let each = projects.iter();
    let each = each.flat_map(|project| project.checks.iter().map(move |check| (project, check)));
    let each: Vec<_> = each.collect();
    let ran = side_by_side(context, &each, |(project, check)| {
        run_alone(context, tree, project, check)
    })?;
    // A check may need what an earlier one builds, so the number of jobs must not decide.
    let mut later = ran.iter().skip(1);
    if later.any(|it| !it.succeeded() && !was_interrupted(&it.run)) {
        return run_in_order(context, tree, projects);
    }
    let mut ran = ran.into_iter();
    let of_project = |project: &Project| ran.by_ref().take(project.checks.len()).collect();
    Ok(projects.iter().map(of_project).collect())
}

/// Runs each project's checks one after another, in one stage.
fn run_in_order(
    context: &Context<'_>,
    tree: &Snapshot,
    projects: &[Project],
) -> Result<Vec<Vec<CheckRun>>, CheckError> {
    Stage::for_each_project(context, tree, Work::Checks, projects, |stage, project| {
        let mut ran = Vec::new();
        let mut left = run_until_rewritten(context, stage, project, &project.checks, &mut ran);
        while !left.is_empty() {
            let stage = Stage::export(context, tree)?;
            left = run_until_rewritten(context, &stage, project, left, &mut ran);
        }
        Ok(ran)
    })
}

/// Runs `checks` until one of them rewrites a file of the tree, as `--fix` does. Gives those that are left.
fn run_until_rewritten<'a>(
    context: &Context<'_>,
    stage: &Stage<'_>,
    project: &Project,
    checks: &'a [CheckCommand],
    ran: &mut Vec<CheckRun>,
) -> &'a [CheckCommand] {
    let run_some = |ready: &ReadyProject<'_>| {
        let stamps = || {
            (checks.len() > 1)
                .then(|| stage.stamps(&project.root).ok())
                .flatten()
        };
        let (before, mut runs) = (stamps(), Vec::new());
        for check in checks {
            if !runs.is_empty() && stamps() != before {
                break;
            }
            if let Some(run) = ready.prepared().filter(|it| it.command == check.command) {
                runs.push((run.clone(), Diagnostics::default()));
                continue;
            }
            context.announce(Progress::CommandStarted {
                label: &check.name,
                command: &check.command,
            });
            let (mut run, diagnostics) = ready.run_check(&check.command);
            if run.ending != RunEnding::Exited(0) {
                stage.note_a_full_disk(&mut run);
            }
            runs.push((run, diagnostics));
        }
        Ok((runs, ready.notes()))
    };
    let (runs, toolchain) = stage.with_dependencies(project, run_some);
    let (runs, notes) = runs.unwrap_or_else(|unready| {
        let first = checks.first().map_or("", |check| &check.command);
        (
            vec![(failed_to_start(first, unready), Diagnostics::default()); checks.len()],
            Vec::new(),
        )
    });
    let (notes, left) = ([notes, stage.notes()].concat(), &checks[runs.len()..]);
    let describe = |(check, (run, diagnostics)): (&CheckCommand, _)| CheckRun {
        project: project.clone(),
        check: check.clone(),
        run,
        diagnostics,
        toolchain: toolchain.clone(),
        notes: notes.clone(),
        cached: false,
    };
    ran.extend(checks.iter().zip(runs).map(describe));
    left
}

/// Only the base may store builds, so the checks of the `wanted` projects run there first: once
/// for each base, unless they passed on its tree when that was a unit's. A fault costs only time.
fn warm(context: &Context<'_>, base: &Snapshot, wanted: &[Project]) {
    let projects = context.projects_to_warm().iter();
    let is_wanted = |it: &&Project| wanted.iter().any(|wanted| wanted.id() == it.id());
    for project in projects.filter(|it| !it.checks.is_empty() && is_wanted(it)) {
        let lane = DayFlag::warmed(context, Work::Checks, project);
        let here = DayFlag::warmed_at(context, Work::Checks, project, &base.id().to_string());
        let one = slice::from_ref(project);
        let has_passed = || Slot::of(context, "checks", base, wanted)?.checks();
        if lane.is_set() && (here.is_set() || has_passed().is_some()) {
            continue;
        }
        if run_anew(context, base, one).is_ok() && context.deadline.cuts() == 0 {
            lane.set();
            here.set();
        }
    }
}
