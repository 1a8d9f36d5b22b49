//! The checks of a project that has recipes for its linters.

use std::collections::{BTreeMap, BTreeSet};

use hostcheck_tree::ReadError;

use super::Recipes;
use super::effects::{Effect, effect};
use crate::commands::shell::each_of;
use crate::project::{CheckCommand, CheckOrigin, Project};

const LINT: &str = "lint";
/// The recipes whose linters a commit is expected to pass.
pub(super) const NAMES: [&str; 13] = [
    LINT,
    "vet",
    "clippy",
    "typecheck",
    "type-check",
    "mypy",
    "fmt-check",
    "fmtcheck",
    "check-fmt",
    "format-check",
    "check-format",
    "check",
    "test",
];

/// Each tool is a check of its own, so that one which is missing or red does not hide the next.
pub(super) fn adopt(recipes: &Recipes<'_>, project: &mut Project) -> Result<(), ReadError> {
    let mut lines = BTreeMap::<&str, BTreeSet<String>>::new();
    for recipe in recipes.named(&NAMES) {
        let effects = recipe.trace.programs.iter();
        let effects = Vec::from_iter(effects.map(|it| effect(recipes.tree, it)));
        let steps = recipes.steps(recipe, &project.root)?;
        // A tool that the recipe starts by its path is known only in the form that a step gives it.
        let in_steps = steps.iter().flat_map(|step| &step.programs);
        let mut all = (in_steps.map(|it| effect(recipes.tree, it))).chain(effects.iter().copied());
        if all.any(|it| matches!(it, Effect::Checks(..))) {
            for step in steps {
                let own = step.programs.iter().filter(|it| it.folder == project.root);
                let name = own
                    .map(|it| effect(recipes.tree, it))
                    .find_map(|it| match it {
                        Effect::Checks(ecosystem, name) if ecosystem == project.ecosystem => {
                            Some(name)
                        }
                        _ => None,
                    });
                if let Some(name) = name {
                    lines.entry(name).or_default().insert(step.command);
                }
            }
        } else if recipe.name == LINT
            && !effects.iter().any(|it| matches!(it, Effect::Tests(_)))
            && recipe.trace.programs.iter().any(|it| it.words[0] != "echo")
            && recipes.can_run_whole(recipe, &project.root)?
        {
            // The linter is a script of the project's own.
            lines
                .entry(LINT)
                .or_default()
                .insert(recipe.command.clone());
        }
    }
    for (name, lines) in lines {
        let check = CheckCommand {
            name: name.to_owned(),
            command: each_of(&Vec::from_iter(lines)),
            origin: CheckOrigin::Inferred,
        };
        match project.checks.iter_mut().find(|it| it.name == name) {
            Some(known) if known.origin != CheckOrigin::Declared => *known = check,
            Some(_) => {}
            None => project.checks.push(check),
        }
    }
    Ok(())
}
