//! Formatters whose configuration has outlived them.
//!
//! A project that moves to another formatter often leaves `[tool.black]` behind. Two formatters
//! disagree here and there, so the old one would refuse what the project's own has written.

use hostcheck_tree::path::join;
use hostcheck_tree::{Files, ReadError};

use super::pre_commit::Hook;
use super::settings::Settings;
use super::tasks::Task;
use crate::ci::required_programs;
use crate::commands::Trace;
use crate::project::CheckCommand;
use crate::runners::program_name;
use crate::toml::Toml;

/// The recipes in which a project formats its code, or checks that it has.
const RECIPES: [&str; 4] = ["format", "fmt", "lint", "check"];

/// Drops each of `configured` that the project never starts, where a tool that it starts has its job.
pub(super) fn drop_from(
    configured: &mut Vec<CheckCommand>,
    tree: &Files,
    settings: &Settings,
    tasks: &[Task],
    hooks: &[Hook],
) -> Result<(), ReadError> {
    if !configured
        .iter()
        .any(|it| ["black", "isort"].contains(&it.name.as_str()))
    {
        return Ok(());
    }
    let recipes = ["make", "just"].map(|tool| RECIPES.map(|name| format!("{tool} {name}")));
    let mut programs = Trace::new(tree, &settings.root, recipes.as_flattened())?.programs;
    programs.extend(required_programs(tree)?);
    let steps = tasks.iter().flat_map(|task| &task.steps);
    let steps = steps.chain(hooks.iter().map(|hook| &hook.step));
    let here = programs.iter().filter(|it| it.folder == settings.root);
    let started = Vec::from_iter(steps.map(|it| &it.words).chain(here.map(|it| &it.words)));
    let runs_of = |tool: &'static str| {
        let is_it =
            move |words: &&&Vec<String>| words.first().is_some_and(|it| program_name(it) == tool);
        started.iter().filter(is_it)
    };
    let starts = |tool| runs_of(tool).next().is_some();

    let ruff = ruff_jobs(tree, settings)?;
    let formats = starts("yapf")
        || starts("autopep8")
        || runs_of("ruff").any(|words| words.get(1).is_some_and(|it| it == "format"))
        || starts("ruff") && ruff.formats;
    let sorts_imports = starts("ruff") && ruff.sorts_imports;
    configured.retain(|check| match check.name.as_str() {
        "black" => starts("black") || !formats,
        "isort" => starts("isort") || !sorts_imports,
        _ => true,
    });
    Ok(())
}

/// The jobs that ruff is set up for.
struct RuffJobs {
    formats: bool,
    sorts_imports: bool,
}

fn ruff_jobs(tree: &Files, settings: &Settings) -> Result<RuffJobs, ReadError> {
    let paths = [".ruff.toml", "ruff.toml"].map(|name| join(&settings.root, name));
    let own = paths.iter().find(|path| tree.contains(path));
    let own = own.map(|path| Toml::read(tree, path)).transpose()?;
    let (toml, table): (_, &[&str]) = match &own {
        Some(own) => (own, &[]),
        None => (&settings.pyproject, &["tool", "ruff"]),
    };
    let lists: [&[&str]; 4] = [
        &["select"],
        &["extend-select"],
        &["lint", "select"],
        &["lint", "extend-select"],
    ];
    let mut rules = lists
        .iter()
        .flat_map(|keys| toml.words(&[table, keys].concat()));
    Ok(RuffJobs {
        formats: toml.has(&[table, &["format"]].concat()),
        sorts_imports: rules.any(|rule| ["ALL", "I", "I001"].contains(&rule)),
    })
}
