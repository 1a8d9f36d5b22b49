//! Running a suite whose command cannot start here, at the base either.
//!
//! The base decides. If a unit could bring on a workaround by breaking the command, it could
//! choose the command that judges it.

use std::collections::HashSet;
use std::slice;

use hostcheck_project::commands::{Apart, dropped_linters, may_test_types, without_checkers};
use hostcheck_project::{Project, Substitute};
use hostcheck_protocol::some_of;
use hostcheck_runners::Status;

use super::project_run::{ProjectRun, Workaround};
use super::tree_run::{Request, TreeRun};
use crate::check_error::CheckError;
use crate::context::Context;

/// Whether a workaround might do better.
pub(super) fn may_help(run: &ProjectRun) -> bool {
    run.failed_as_a_whole()
        || passed_nothing(run) && run.command().missing.is_some()
        || SUBSTITUTES.into_iter().any(|kind| calls_for(run, kind))
}

const SUBSTITUTES: [Substitute; 2] = [Substitute::Fallback, Substitute::Lenient];

fn calls_for(run: &ProjectRun, kind: Substitute) -> bool {
    let is_stuck = match kind {
        Substitute::Fallback => passed_nothing(run),
        Substitute::Lenient => run.errors().next().is_some() && !run.was_interrupted(),
    };
    is_stuck && run.project.substitute(kind).is_some()
}

fn passed_nothing(run: &ProjectRun) -> bool {
    let failed_by_itself = !(run.succeeded() || run.was_interrupted() || run.unprepared);
    failed_by_itself && run.count(Status::Passed) == 0
}

/// Replaces a run of the base by one with the first workaround that gets it going.
pub(super) fn find(
    context: &Context<'_>,
    request: Request<'_>,
    run: &mut ProjectRun,
) -> Result<(), CheckError> {
    if !may_help(run) {
        return Ok(());
    }
    let own = run.clone();
    for way in ways(context, &own)? {
        let is_a_part = matches!(way, Workaround::Apart(..));
        // A script that was taken apart has started its runner, so there is no call for another.
        if !is_a_part && run.project != own.project {
            break;
        }
        let Some(tried) = attempt(context, request, &own, &run.project, way)? else {
            continue;
        };
        if is_better(&tried, &own) {
            *run = tried;
            // The step after a red linter may be red too.
            if !(is_a_part && run.failed_as_a_whole()) {
                break;
            }
        }
    }
    Ok(())
}

/// Replaces a later run by one with the workaround that the base's run of its project needed.
pub(super) fn follow(
    context: &Context<'_>,
    request: Request<'_>,
    run: &mut ProjectRun,
    at_base: Option<&ProjectRun>,
) -> Result<(), CheckError> {
    let way = match at_base.map(|base| (&base.circumstances.workaround, base)) {
        Some((Some(way), _)) => way.clone(),
        Some((None, base)) if base.project.fallback_test.is_some() => return Ok(()),
        // The command is new with the unit, and the inferred one is what the base has.
        _ => Workaround::Substitute(Substitute::Fallback),
    };
    // Where the substitute runs at the base, its failure here is news, and the command's is not.
    let is_settled = at_base.is_some_and(|base| base.substitute().is_some());
    let tried = attempt(context, request, run, &run.project, way)?;
    if let Some(tried) = tried.filter(|tried| is_settled || is_better(tried, run)) {
        *run = tried;
    }
    Ok(())
}

fn is_better(tried: &ProjectRun, own: &ProjectRun) -> bool {
    let has_tests = tried.tests().next().is_some();
    match tried.circumstances.workaround {
        // However the rest of a script ends, that says more of the tests than a linter does.
        Some(Workaround::Apart(..)) => true,
        Some(Workaround::Substitute(Substitute::Lenient)) => {
            let passed = tried.with_status(Status::Passed).map(|test| &test.id);
            let passed: HashSet<_> = passed.collect();
            has_tests
                && tried.errors().count() < own.errors().count()
                && (own.with_status(Status::Passed)).all(|test| passed.contains(&test.id))
        }
        _ => has_tests,
    }
}

/// What may get the base's suite going, the most faithful first.
fn ways(context: &Context<'_>, run: &ProjectRun) -> Result<Vec<Workaround>, CheckError> {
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
        ways.push(Workaround::Apart(Apart::Linters, checks.clone().collect()));
        if !changes_type_tests(context)? {
            ways.push(Workaround::Apart(Apart::AllCheckers, checks.collect()));
        }
    }
    ways.extend(SUBSTITUTES.map(Workaround::Substitute));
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

/// Runs the project of `own` in that way. `None` where it does not apply, or would only run the
/// command of `last` again.
fn attempt(
    context: &Context<'_>,
    request: Request<'_>,
    own: &ProjectRun,
    last: &Project,
    way: Workaround,
) -> Result<Option<ProjectRun>, CheckError> {
    let (command, mut project) = (&own.command().command, own.project.clone());
    let mut stand_ins = &[][..];
    let note = match &way {
        Workaround::WithoutLinters(names) => {
            stand_ins = names;
            let names = some_of(names);
            format!("`{command}` ran without {names}, which the unit no longer uses")
        }
        Workaround::Apart(apart, checks) => {
            let rest = without_checkers(request.tree.files()?, &project, checks, *apart)?;
            let Some(rest) = rest.filter(|it| last.test.as_ref() != Some(it)) else {
                return Ok(None);
            };
            let steps = match apart {
                Apart::Linters => "linters",
                Apart::AllCheckers => "linters and type checkers",
            };
            let rest = project.test.insert(rest);
            format!(
                "`{command}` fails at the base too, so `{rest}` ran in its place; its {steps} are left to `run_checks`"
            )
        }
        Workaround::Substitute(kind) => {
            let other = project.substitute(*kind).filter(|_| calls_for(own, *kind));
            let Some(other) = other.cloned() else {
                return Ok(None);
            };
            let cause = match kind {
                Substitute::Fallback => {
                    own.command().missing.as_deref().unwrap_or("no test passed")
                }
                Substitute::Lenient => "a part does not build, at the base either",
            };
            let other = project.test.insert(other);
            format!("`{command}` does not run here ({cause}), so `{other}` ran in its place")
        }
    };
    let request = Request {
        projects: slice::from_ref(&project),
        ..request
    };
    let mut tried = TreeRun::run(context, request, stand_ins)?.projects.pop();
    if let Some(tried) = &mut tried {
        tried.circumstances.notes.push(note);
        tried.circumstances.workaround = Some(way);
    }
    Ok(tried)
}
