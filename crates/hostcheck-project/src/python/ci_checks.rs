//! How a project's CI starts a tool that we would otherwise run on paths of our own choosing.

use std::collections::BTreeSet;
use std::mem;

use hostcheck_tree::{Files, ReadError};

use super::checks::of_words;
use super::tasks::Task;
use crate::ci::{is_literal, required_commands, required_programs};
use crate::commands::{chosen_sessions, nox_runs};
use crate::project::CheckCommand;

/// With this, a tool writes for a CI service, in a layout that is not made to be read.
const FORMAT_FLAGS: [&str; 2] = ["--output-format", "--format"];

/// `configured`, with CI's commands in place of each one whose tool CI starts in `folder`. A tool
/// keeps its inferred command if any of CI's for it cannot be told from the text.
pub(super) fn narrowed(
    tree: &Files,
    folder: &str,
    configured: Vec<CheckCommand>,
) -> Result<Vec<CheckCommand>, ReadError> {
    if configured.is_empty() {
        return Ok(configured);
    }
    let programs = required_programs(tree)?.into_iter();
    let in_ci = programs.filter(|it| it.folder == folder).filter_map(|it| {
        let is_known = it.words.iter().all(|word| is_literal(word));
        Some((of_words(without_format(it.words))?, is_known))
    });
    let in_ci: Vec<(CheckCommand, bool)> = in_ci.collect();
    let mut checks = Vec::new();
    for inferred in configured {
        let own = || in_ci.iter().filter(|(it, _)| it.name == inferred.name);
        if own().next().is_some() && own().all(|(_, is_known)| *is_known) {
            let mut own: Vec<_> = own().map(|(check, _)| check.clone()).collect();
            own.sort_by(|one, other| one.command.cmp(&other.command));
            checks.extend(own);
        } else {
            checks.push(inferred);
        }
    }
    Ok(checks)
}

/// Gives a nox session's steps what CI hands to it by name, as in `nox -s lint -- src`. They stay as
/// they are if CI may also run it in any other way, or with arguments that the text does not tell.
pub(super) fn hand_on_arguments(
    tree: &Files,
    folder: &str,
    tasks: &mut [Task],
) -> Result<(), ReadError> {
    if !tasks
        .iter()
        .flat_map(|it| &it.steps)
        .any(|it| it.takes_arguments)
    {
        return Ok(());
    }
    let starts = required_commands(tree)?
        .into_iter()
        .flat_map(|it| it.nox_starts);
    let of_nox: BTreeSet<_> = starts.filter(|it| it.0 == folder).map(|it| it.1).collect();
    for task in tasks {
        let calls = of_nox.iter().filter(|it| nox_runs(it, &task.name));
        let handed = calls.map(|arguments| {
            let handed = &arguments[arguments.iter().position(|it| it == "--")? + 1..];
            let is_named = chosen_sessions(arguments).contains(&task.name.as_str());
            (is_named && handed.iter().all(|it| is_literal(it))).then_some(handed)
        });
        let Some(handed) = handed
            .collect::<Option<Vec<_>>>()
            .filter(|it| !it.is_empty())
        else {
            continue;
        };
        for step in mem::take(&mut task.steps) {
            if !step.takes_arguments {
                task.steps.push(step);
                continue;
            }
            for arguments in &handed {
                let mut step = step.clone();
                step.words.extend(without_format(arguments.to_vec()));
                task.steps.push(step);
            }
        }
    }
    Ok(())
}

fn without_format(mut words: Vec<String>) -> Vec<String> {
    let is_format = |word: &String| FORMAT_FLAGS.contains(&word.split('=').next().unwrap_or(word));
    if let Some(at) = words.iter().position(is_format) {
        let length = if words[at].contains('=') { 1 } else { 2 };
        words.drain(at..words.len().min(at + length));
    }
    words
}
