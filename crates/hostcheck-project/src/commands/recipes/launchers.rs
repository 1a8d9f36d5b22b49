//! Taking off what only starts a tool from the project's environment, which a stage has on its `PATH`.

use hostcheck_tree::Files;
use hostcheck_tree::path::{resolve, split};

use super::effects::lists;
use crate::commands::shell::and_list;
use crate::commands::walk::unwrap;

/// The wrappers that choose or install an environment. The others, such as `timeout`, do some work.
const LAUNCHERS: &str = "uv uvx poetry pipenv pdm hatch pipx rye pixi conda npx pnpx bunx";
/// How package managers start a dependency's program.
const EXECUTORS: [&str; 6] = [
    "npm exec --",
    "npm exec",
    "pnpm exec",
    "pnpm dlx",
    "yarn exec",
    "yarn dlx",
];

/// `text`, which runs in `folder`, as it is written for a stage. So
/// `A=1 uv run --group dev ruff check src/*.py` becomes `A=1 ruff check src/*.py`.
pub(super) fn without_launchers(tree: &Files, folder: &str, text: &str) -> String {
    // A `cd` stands for the whole line, so it is no part of the list.
    let entering = text
        .split_once("&&")
        .filter(|(head, _)| matches!(Vec::from_iter(head.split_whitespace())[..], ["cd", _]));
    let (head, rest) = entering.map_or((None, text), |(head, rest)| (Some(head), rest));
    let parts = and_list(rest).unwrap_or_else(|| vec![rest.trim()]);
    let parts = parts.into_iter().map(|part| bare(tree, folder, part));
    let head = head.map(|it| it.trim().to_owned());
    Vec::from_iter(head.into_iter().chain(parts)).join(" && ")
}

fn bare(tree: &Files, folder: &str, command: &str) -> String {
    let words: Vec<String> = command.split_whitespace().map(str::to_owned).collect();
    let assignments = words.iter().take_while(|it| it.contains('=')).count();
    let mut start = assignments;
    while let Some(length) = launcher_length(&words[start..]) {
        start += length;
    }
    // The words were cut at each space, which is right only outside quotes.
    let is_unclosed = |word: &String| shlex::split(word).is_none() || word.contains(['(', '`']);
    let program = words.get(start);
    let Some(program) = program.filter(|_| !words[..=start].iter().any(is_unclosed)) else {
        return command.to_owned();
    };
    let arguments = words[..=start].iter().fold(command, |rest, word| {
        rest.trim_start().get(word.len()..).unwrap_or_default()
    });
    let (place, name) = split(program);
    let is_ours = resolve(folder, program).is_some_and(|path| tree.contains(&path));
    let program = match split(place).1 {
        // As in `.venv/bin/ruff`, which the export lacks.
        "bin" if !is_ours && !place.contains("node_modules") => name,
        // As in `uvx ruff@0.9`.
        "" if start > assignments => name.split('@').next().unwrap_or(name),
        _ => program,
    };
    let assignments = words[..assignments].iter().map(|it| format!("{it} "));
    format!("{}{program}{arguments}", String::from_iter(assignments))
}

/// How many of `words` are a launcher with its options.
fn launcher_length(words: &[String]) -> Option<usize> {
    let executor = EXECUTORS.iter().find_map(|executor| {
        let length = executor.split(' ').count();
        (words.get(..length)?.join(" ") == *executor).then_some(length)
    });
    let is_known = lists(LAUNCHERS, words.first()?);
    let inner = unwrap(words).filter(|inner| is_known && inner.folder == ".");
    executor.or(inner.map(|inner| words.len() - inner.words.len()))
}
