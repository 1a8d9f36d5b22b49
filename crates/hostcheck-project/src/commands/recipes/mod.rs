//! The commands that a project's own `make` and `just` recipes give it, in any ecosystem.
//!
//! A recipe knows what no configuration file says: features, build tags, paths. But it was written
//! for a person. It may install a tool, stop at its first failure, or leave a member out. So it is
//! run whole only where that loses nothing, and otherwise gives its useful lines. Take:
//!
//! ```make
//! test:
//!     rustup component add clippy
//!     cargo clippy -- -D warnings
//!     cargo test -p core --features sale
//! ```
//!
//! The first line installs, so `make test` is never started. The second becomes the `clippy` check.
//! The third turns a feature on but tests one member, so it runs after the inferred command.

mod checks;
pub(crate) mod effects;
mod launchers;
mod scope;
mod tests;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use hostcheck_tree::path::{ancestors, join};
use hostcheck_tree::{Files, ReadError};

use super::shell::in_folder;
use super::trace::{Program, RecipeLine, Trace};
use super::walk::{JUSTFILES, MAKEFILES};
use crate::project::{Ecosystem, Project};
use effects::is_harmless;
use launchers::without_launchers;

/// Replaces inferred commands with those of the nearest recipes in or above each project's folder.
pub(crate) fn adopt(tree: &Files, projects: &mut [Project]) -> Result<(), ReadError> {
    let mut read = BTreeMap::<String, Recipes<'_>>::new();
    let known = projects.iter_mut();
    for project in known.filter(|it| it.ecosystem != Ecosystem::Custom) {
        let root = project.root.clone();
        let Some(folder) = ancestors(&root).find(|it| programs(tree, it).next().is_some()) else {
            continue;
        };
        let recipes = match read.entry(folder.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Recipes::read(tree, folder)?),
        };
        tests::adopt(recipes, project)?;
        checks::adopt(recipes, project)?;
        // Projects that share the folder would each run the same script.
        let is_taken = |it: &Recipe| project.checks.iter().any(|own| own.command == it.command);
        recipes.all.retain(|it| !is_taken(it));
    }
    Ok(())
}

/// Those of `make` and `just` that have a file in `folder`.
fn programs(tree: &Files, folder: &str) -> impl Iterator<Item = &'static str> {
    let has = |names: &[&str]| names.iter().any(|it| tree.contains(&join(folder, it)));
    let all = [("make", has(MAKEFILES)), ("just", has(JUSTFILES))];
    all.into_iter().filter_map(|(it, has)| has.then_some(it))
}

/// A folder's recipes for tests and linters.
struct Recipes<'a> {
    tree: &'a Files,
    folder: String,
    all: Vec<Recipe>,
}

/// One recipe, with all that it needs.
struct Recipe {
    name: &'static str,
    /// The line that runs it, such as `make test`.
    command: String,
    trace: Trace,
}

/// A line of a recipe that can run by itself.
struct Step {
    /// As it is written in the project's folder.
    command: String,
    programs: Vec<Program>,
}

impl<'a> Recipes<'a> {
    fn read(tree: &'a Files, folder: &str) -> Result<Self, ReadError> {
        let mut all = Vec::new();
        for name in BTreeSet::from_iter(tests::NAMES.into_iter().chain(checks::NAMES)) {
            for program in programs(tree, folder) {
                let command = format!("{program} {name}");
                let trace = Trace::new(tree, folder, [&command])?;
                all.extend((!trace.programs.is_empty()).then_some(Recipe {
                    name,
                    command,
                    trace,
                }));
            }
        }
        let folder = folder.to_owned();
        Ok(Self { tree, folder, all })
    }

    /// The recipes of these names, in order.
    fn named(&self, names: &[&str]) -> impl Iterator<Item = &Recipe> {
        (names.iter()).flat_map(|name| self.all.iter().filter(move |it| it.name == *name))
    }

    /// Whether the whole recipe can be run for the project at `root`, with nothing but harmless effects.
    fn can_run_whole(&self, recipe: &Recipe, root: &str) -> Result<bool, ReadError> {
        if self.folder != root || !is_harmless(self.tree, &recipe.trace) {
            return Ok(false);
        }
        for RecipeLine { folder, text } in &recipe.trace.setup_lines {
            if !is_harmless(self.tree, &Trace::new(self.tree, folder, [text])?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The recipe's harmless lines, for the project at `root`. Those that start another recipe give way to its lines.
    fn steps(&self, recipe: &Recipe, root: &str) -> Result<Vec<Step>, ReadError> {
        let mut steps = Vec::new();
        for RecipeLine { folder, text } in &recipe.trace.recipe_lines {
            let text = &without_launchers(self.tree, folder, text);
            let trace = Trace::new(self.tree, folder, [text])?;
            // A comment would swallow what is joined on after it.
            if !text.contains(['#', '\n'])
                && trace.recipe_lines.is_empty()
                && is_harmless(self.tree, &trace)
            {
                steps.push(Step {
                    command: in_folder(root, folder, text.trim()),
                    programs: trace.programs,
                });
            }
        }
        Ok(steps)
    }
}
