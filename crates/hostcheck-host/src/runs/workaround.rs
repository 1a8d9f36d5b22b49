//! Running a suite whose command cannot start here, at the base either.
//!
//! The base decides. If a unit could bring on a workaround by breaking the command, it could
//! choose the command that judges it.

use std::slice;

use hostcheck_project::Project;
use hostcheck_project::commands::{Apart, dropped_linters, may_test_types, without_checkers};
use hostcheck_protocol::some_of;
use hostcheck_runners::Status;

use super::project_run::{ProjectRun, Workaround};
use super::tree_run::{Request, TreeRun};
use crate::check_error::CheckError;
use crate::context::Context;

/// Whether a workaround might do better.
pub(super) fn got_nowhere(run: &ProjectRun) -> bool {
    passed_nothing(run) || run.failed_as_a_whole()
}

fn passed_nothing(run: &ProjectRun) -> bool {
    let failed_by_itself = !(run.succeeded() || run.was_interrupted() || run.unprepared);
    failed_by_itself && run.count(Status::Passed) == 0
}

/// What may get the base's suite going, the most faithful first.
pub(super) fn for_the_base(
    context: &Context<'_>,
    run: &ProjectRun,
) -> Result<Vec<Workaround>, CheckError> {
    let (mut ways, id) = (Vec::new(), context.moves()?.project(&run.project).id());
    let own = context.projects()?.iter().find(|own| own.id() == id);
    // A run's own copy of its project lacks the checks.
    let base = context
        .base_projects()?
        .iter()
        .find(|base| base.id() == run.project.id());
    if let Some((base, own)) = base.zip(own).filter(|_| run.command().missing.is_some()) {
        let base = (context.base()?.files()?, base);
        let linters = dropped_linters(base, (context.revision.files()?, own))?;
        ways.extend((!linters.is_empty()).then_some(Workaround::WithoutLinters(linters)));
    }
    if let Some(base) = base.filter(|it| !it.given_test && run.failed_as_a_whole()) {
        let checks = base.checks.iter().map(|check| check.command.clone());
        ways.push(Workaround::LintersApart(checks.clone().collect()));
        if !changes_type_tests(context)? {
            ways.push(Workaround::CheckersApart(checks.collect()));
        }
    }
    ways.extend(run.project.fallback_test.clone().map(Workaround::Fallback));
    Ok(ways)
}

/// A check sees only the unit's tests of types. If the unit changed one, the type checker in the
/// test script is all that would judge the base's.
fn changes_type_tests(context: &Context<'_>) -> Result<bool, CheckError> {
    let base = context.base()?.files()?;
    for path in context.changes()?.iter().filter_map(|it| it.path.to_str()) {
        if may_test_types(base, path)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The workaround for a later run of `project`, given the base's run of it.
pub(super) fn after_the_base(
    project: &Project,
    at_base: Option<&ProjectRun>,
) -> Option<Workaround> {
    let fallback = || project.fallback_test.clone().map(Workaround::Fallback);
    match at_base.map(|base| (&base.circumstances.workaround, base)) {
        Some((Some(Workaround::Fallback(_)), _)) => fallback(),
        Some((Some(without_linters), _)) => Some(without_linters.clone()),
        Some((None, base)) if base.project.fallback_test.is_some() => None,
        // The command is new with the unit, and the inferred one is what the base has.
        _ => fallback(),
    }
}

/// Replaces `run` by a run with the first of `ways` that gets it going.
pub(super) fn apply(
    context: &Context<'_>,
    request: Request<'_>,
    run: &mut ProjectRun,
    ways: impl IntoIterator<Item = Workaround>,
) -> Result<(), CheckError> {
    let (command, own) = (run.command().command.clone(), run.project.clone());
    for way in ways {
        let mut project = own.clone();
        let (stand_ins, note) = match &way {
            Workaround::WithoutLinters(names) => (
                names.as_slice(),
                format!(
                    "`{command}` ran without {}, which the unit no longer uses",
                    some_of(names)
                ),
            ),
            Workaround::LintersApart(checks) | Workaround::CheckersApart(checks) => {
                let (apart, steps) = match way {
                    Workaround::LintersApart(_) => (Apart::Linters, "linters"),
                    _ => (Apart::AllCheckers, "linters and type checkers"),
                };
                let rest = without_checkers(request.tree.files()?, &project, checks, apart)?;
                let Some(rest) = rest.filter(|it| run.project.test.as_ref() != Some(it)) else {
                    continue;
                };
                let note = format!(
                    "`{command}` fails at the base too, so `{rest}` ran in its place; its {steps} are left to `run_checks`"
                );
                project.test = Some(rest);
                (&[][..], note)
            }
            Workaround::Fallback(_) if !passed_nothing(run) || run.project != own => continue,
            Workaround::Fallback(inferred) => {
                project.test = Some(inferred.clone());
                let cause = run.command().missing.as_deref().unwrap_or("no test passed");
                let note = format!(
                    "`{command}` does not run here ({cause}), so `{inferred}` ran in its place"
                );
                (&[][..], note)
            }
        };
        let request = Request {
            projects: slice::from_ref(&project),
            ..request
        };
        let tried = TreeRun::run(context, request, stand_ins)?.projects.pop();
        // However the rest of a script ends, that says more of the tests than a linter does.
        let is_a_part = matches!(
            way,
            Workaround::LintersApart(_) | Workaround::CheckersApart(_)
        );
        let is_better = |tried: &ProjectRun| is_a_part || tried.tests().next().is_some();
        if let Some(mut tried) = tried.filter(is_better) {
            tried.circumstances.notes.push(note);
            tried.circumstances.workaround = Some(way);
            *run = tried;
            // The step after a red linter may be red too.
            if !(is_a_part && run.failed_as_a_whole()) {
                break;
            }
        }
    }
    Ok(())
}
