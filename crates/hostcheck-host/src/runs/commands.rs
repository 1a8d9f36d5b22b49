//! A single shell line in a stage, and what a stage would borrow.

use std::collections::BTreeSet;

use hostcheck_project::Project;
use hostcheck_runners::{EditedFile, Execution, Unready};

use super::stage::{Stage, failed_to_start};
use crate::check_error::CheckError;
use crate::context::{Context, Snapshot};
use crate::progress::Progress;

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
