//! The test command that a Python project names itself, in tox, in nox or by a `runtests` script.

use hostcheck_tree::path::{join, normalise, split, within};
use hostcheck_tree::{Files, ReadError};

use super::tasks::{Step, Task, TaskKind, is_for_tests};
use crate::commands::Trace;
use crate::commands::shell::line;
use crate::runners::{Runner, program_name};

const SCRIPT_NAMES: [&str; 3] = ["runtests", "run_tests", "run-tests"];
/// A script with one of these words changes the machine, or tests somewhere else.
const UNSAFE_WORDS: [&str; 8] = [
    "docker",
    "docker-compose",
    "install",
    "nox",
    "sudo",
    "sync",
    "tox",
    "virtualenv",
];

/// The project's `runtests` script, as a shell line.
pub(super) fn script(tree: &Files, root: &str) -> Result<Option<String>, ReadError> {
    let stems = ["", "tests"]
        .into_iter()
        .flat_map(|folder| SCRIPT_NAMES.map(|name| join(folder, name)));
    for name in stems.flat_map(|stem| [".py", ".sh", ""].map(|end| format!("{stem}{end}"))) {
        let Some(text) = tree.text(&join(root, &name))? else {
            continue;
        };
        let first_line = text.lines().next().filter(|it| it.starts_with("#!"));
        let starts = |program| first_line.is_some_and(|it| it.contains(program));
        if name.ends_with(".py") || starts("python") {
            return Ok(Some(line(&["python3", &name])));
        }
        let command = line(&[if starts("bash") { "bash" } else { "sh" }, &name]);
        let trace = Trace::new(tree, root, [&command])?;
        let mut words = trace.invocations.iter().flat_map(|it| &it.words);
        let runs_tests = trace
            .programs
            .iter()
            .any(|it| test_words(&it.words).is_some());
        if runs_tests && !words.any(|word| UNSAFE_WORDS.contains(&word.as_str())) {
            return Ok(Some(command));
        }
    }
    Ok(None)
}

/// The commands that run the tests in the project's plainest task, and in tox's other default
/// environments that test other paths. pytest also gets `ignored`.
pub(super) fn of_tasks(
    tree: &Files,
    root: &str,
    tasks: &[Task],
    ignored: &[String],
) -> Vec<String> {
    let (mut lines, mut tested) = (Vec::new(), Vec::new());
    let (usual, others): (Vec<_>, Vec<_>) = tasks.iter().partition(|task| is_for_tests(&task.name));
    let others = others
        .into_iter()
        .filter(|task| task.kind == TaskKind::ToxDefault);
    for task in usual.into_iter().chain(others) {
        let runs = task
            .steps
            .iter()
            .filter_map(|step| Some((step, test_words(&step.words)?)));
        let most = if task.kind == TaskKind::Nox {
            1
        } else {
            usize::MAX
        };
        let runs: Vec<(&Step, Vec<String>)> = runs.take(most).collect();
        let operands = runs.iter().flat_map(|(_, words)| words.iter().skip(1));
        let paths = operands.filter_map(|word| normalise(&join(root, word)));
        let paths: Vec<String> = paths
            .filter(|path| path.ends_with(".py") || !tree.below(path).is_empty())
            .collect();
        let overlaps = |path: &String| {
            tested
                .iter()
                .any(|other: &String| within(path, other) || within(other, path))
        };
        let adds_paths = task.kind == TaskKind::ToxDefault
            && !tested.is_empty()
            && !paths.is_empty()
            && !paths.iter().any(overlaps);
        if !lines.is_empty() && !adds_paths {
            continue;
        }
        tested.extend(paths);
        for (step, words) in runs {
            let is_pytest = words.get(1).is_some_and(|module| module == "pytest");
            let ignored = if is_pytest && !step.changes_folder() {
                ignored
            } else {
                &[]
            };
            let python = ["python3".to_owned()];
            let line = step.line(&[&python, &step.python_options[..], &words, ignored].concat());
            lines.push(line);
        }
    }
    lines
}

/// The interpreter's arguments, if `words` run tests.
pub(crate) fn test_words(words: &[String]) -> Option<Vec<String>> {
    let module = |name: &str, arguments: &[String]| {
        [&["-m".to_owned(), name.to_owned()], arguments].concat()
    };
    let (program, arguments) = words.split_first()?;
    if let Some((runner, rest)) = Runner::started_by(words) {
        let is_ours = ["pytest", "unittest"].contains(&runner.name) && runner.runs_tests_with(rest);
        return is_ours.then(|| module(runner.name, arguments));
    }
    let says_test = |arguments: &[String]| arguments.first().is_some_and(|it| it == "test");
    let name = program_name(program);
    if ["django", "django-admin", "django-admin.py"].contains(&name) {
        return says_test(arguments).then(|| module("django", arguments));
    }
    let words = if name.starts_with("python") {
        arguments
    } else {
        words
    };
    let at = words.iter().position(|word| word.ends_with(".py"))?;
    let stem = split(&words[at]).1.trim_end_matches(".py");
    let runs_tests =
        SCRIPT_NAMES.contains(&stem) || stem == "manage" && says_test(&words[at + 1..]);
    (runs_tests && (at == 0 || words[0].starts_with('-'))).then(|| words.to_vec())
}
