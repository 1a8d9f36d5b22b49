//! Running commands other than the suite: a project's checks, and a single shell line.

use std::collections::BTreeSet;
use std::slice;

use hostcheck_project::{CheckCommand, Project};
use hostcheck_runners::{
    Cache, Diagnostics, EditedFile, Execution, ReadyProject, RunEnding, Unready,
};
use hostcheck_state::content_hash;

use super::stage::{Stage, failed_to_start};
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

/// Runs one check in a fresh export.
pub(crate) fn run_check(
    context: &Context<'_>,
    tree: &Snapshot,
    project: &Project,
    check: &CheckCommand,
) -> Result<CheckRun, CheckError> {
    let (stage, mut ran) = (Stage::export(context, tree)?, Vec::new());
    run_until_rewritten(context, &stage, project, slice::from_ref(check), &mut ran);
    ran.pop()
        .ok_or_else(|| CheckError::new("the command did not run"))
}

/// Runs each check of each project. Every one sees the tree's files as committed.
pub(crate) fn run_checks(
    context: &Context<'_>,
    tree: &Snapshot,
    projects: &[Project],
) -> Result<Vec<CheckRun>, CheckError> {
    if let Some(base) = context.base().ok().filter(|base| base.id() != tree.id()) {
        warm(context, base);
    }
    let mut ran = Vec::new();
    Stage::for_each_project(context, tree, projects, |stage, project| {
        let mut left = run_until_rewritten(context, stage, project, &project.checks, &mut ran);
        while !left.is_empty() {
            left = run_until_rewritten(
                context,
                &Stage::export(context, tree)?,
                project,
                left,
                &mut ran,
            );
        }
        Ok(())
    })?;
    Ok(ran)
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
    };
    ran.extend(checks.iter().zip(runs).map(describe));
    left
}

/// Only the base may store dependencies, so a project's checks run there once for each base.
fn warm(context: &Context<'_>, base: &Snapshot) {
    let Some(cache) = context.cache.as_deref().map(Cache::new) else {
        return;
    };
    for project in context
        .projects_to_warm()
        .iter()
        .filter(|project| !project.checks.is_empty())
    {
        let conditions = format!("{} {project:?} {:?}", base.id(), context.env());
        let key = format!("checks-warmed-{}", content_hash(conditions));
        if cache.get(&key).is_none()
            && run_checks(context, base, slice::from_ref(project)).is_ok()
            && context.deadline.cuts() == 0
        {
            cache.put(&key, b"");
        }
    }
}

/// Runs a shell line in a fresh export of `tree`, in the folder and with the dependencies of
/// one project. The tools' versions come with the run.
pub(crate) fn run_line(
    context: &Context<'_>,
    tree: &Snapshot,
    project: &Project,
    label: &str,
    command: &str,
) -> Result<(Execution, String), CheckError> {
    let stage = Stage::export(context, tree)?;
    context.announce(Progress::CommandStarted { label, command });
    let (run, toolchain) = stage.with_dependencies(project, |ready| Ok(ready.run(command)));
    let run = match run {
        Err(late @ Unready::OutOfTime) => failed_to_start(command, late),
        run => run?,
    };
    Ok((run, toolchain))
}

/// The files of the packages that the revision's commands borrow which differ from their install records.
pub(crate) fn edited_files(context: &Context<'_>) -> Result<BTreeSet<EditedFile>, CheckError> {
    let (stage, mut edited) = (Stage::empty(context, &context.revision)?, BTreeSet::new());
    for project in context.projects()? {
        edited.extend(stage.staged(project, |staged| hostcheck_runners::edited_files(&staged))?);
    }
    Ok(edited)
}
