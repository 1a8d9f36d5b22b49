//! The test command of a project that has a recipe for its tests.

use hostcheck_tree::{Files, ReadError};

use super::effects::{Effect, effect, starts_containers};
use super::scope::Start;
use super::{Recipe, Recipes, Step};
use crate::commands::shell::each_of;
use crate::commands::trace::Program;
use crate::project::{Ecosystem, Project};
use crate::runners::Runner;

/// The first of these that starts one of the project's runners is its recipe.
pub(super) const NAMES: [&str; 3] = ["test", "tests", "check"];
/// Each line is a build of its own in each run, so a long matrix of features would time out.
const MAX_STEPS: usize = 3;

pub(super) fn adopt(recipes: &Recipes<'_>, project: &mut Project) -> Result<(), ReadError> {
    if !is_inferred(project) {
        return Ok(());
    }
    for recipe in recipes.named(&NAMES) {
        let mut programs = recipe.trace.programs.iter();
        if !programs.any(|it| tests(recipes.tree, it, project)) {
            continue;
        }
        let inferred = project.test.clone();
        let (own, fallback) = if serves_whole(recipes, recipe, project)? {
            // Where `just` is not installed, its lines can still be run.
            let lines = from_steps(recipes, recipe, project, |start| !start.is_nextest())?;
            let lines = lines.filter(|_| recipe.command.starts_with("just"));
            (Some(recipe.command.clone()), lines.or(inferred))
        } else {
            (from_steps(recipes, recipe, project, |_| true)?, inferred)
        };
        if own.is_some() {
            (project.test, project.fallback_test) = (own, fallback);
            // It would drop the recipe's tags and flags too.
            project.lenient_test = None;
            project.has_known_tests = true;
        }
        break;
    }
    Ok(())
}

/// Whether the project has said nothing else of its tests, as a package script or tox would.
fn is_inferred(project: &Project) -> bool {
    let is_a_default = |test: &str| {
        Runner::all_of(Ecosystem::Node).any(|runner| runner.default_command == Some(test))
    };
    match project.ecosystem {
        // One without a command may be a member that its workspace's command tests.
        Ecosystem::Node => (project.test.as_deref()).map_or(project.root.is_empty(), is_a_default),
        _ => project.fallback_test.is_none(),
    }
}

fn tests(tree: &Files, program: &Program, project: &Project) -> bool {
    program.folder == project.root && effect(tree, program) == Effect::Tests(project.ecosystem)
}

/// A recipe stops at its first failure. So a second runner would not report after a failing test,
/// and a linter that dislikes the inherited suite would keep any from starting.
fn serves_whole(
    recipes: &Recipes<'_>,
    recipe: &Recipe,
    project: &Project,
) -> Result<bool, ReadError> {
    let tree = recipes.tree;
    let programs = recipe.trace.programs.iter();
    let judging =
        programs.filter(|it| matches!(effect(tree, it), Effect::Tests(_) | Effect::Checks(..)));
    let [only] = Vec::from_iter(judging)[..] else {
        return Ok(false);
    };
    match Start::new(only).filter(|_| !only.is_conditional) {
        Some(start) => {
            Ok(recipes.can_run_whole(recipe, &project.root)? && start.covers(tree, project)?)
        }
        None => Ok(false),
    }
}

/// The recipe's lines that turn code on, after the inferred command unless one of them covers it.
fn from_steps(
    recipes: &Recipes<'_>,
    recipe: &Recipe,
    project: &Project,
    is_wanted: impl Fn(&Start<'_>) -> bool,
) -> Result<Option<String>, ReadError> {
    if starts_containers(&recipe.trace) {
        return Ok(None);
    }
    let steps = recipes.steps(recipe, &project.root)?;
    let starts = steps
        .iter()
        .filter_map(|step| Some((step, start_of(recipes.tree, step, project)?)));
    let mut starts = Vec::from_iter(starts.filter(|(_, it)| it.turns_code_on() && is_wanted(it)));
    starts.sort_by_key(|(step, start)| (!start.turns_all_on(), &step.command));
    starts.dedup_by_key(|(step, _)| &step.command);
    starts.truncate(MAX_STEPS);
    let mut is_covered = false;
    for (_, start) in &starts {
        is_covered = is_covered || start.covers(recipes.tree, project)?;
    }
    let inferred = project.test.iter().filter(|_| !is_covered);
    let lines = inferred.chain(starts.iter().map(|(step, _)| &step.command));
    Ok((!starts.is_empty()).then(|| each_of(&Vec::from_iter(lines.cloned()))))
}

/// The runner of a line that does nothing else.
fn start_of<'a>(tree: &Files, step: &'a Step, project: &Project) -> Option<Start<'a>> {
    let working = step.programs.iter();
    match Vec::from_iter(working.filter(|it| effect(tree, it) != Effect::None))[..] {
        [only] if tests(tree, only, project) && !only.is_conditional => Start::new(only),
        _ => None,
    }
}
