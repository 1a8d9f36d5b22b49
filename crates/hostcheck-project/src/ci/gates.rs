//! What one step of CI tests or lints.

use std::collections::BTreeSet;

use hostcheck_tree::{Files, ReadError};

use super::steps::{EXPRESSION, Step};
use crate::commands::recipes::effects::check_made_by;
use crate::commands::{Program, Trace, shell};
use crate::project::Purpose;
use crate::runners::{Runner, program_name};

/// Programs whose first operand names the script or the task that does the work.
const LAUNCHERS: &str = "bash bun cargo deno dotnet gradle gradlew hatch just make mix mvn mvnw node nox npm \
    pnpm poe pre-commit prek python python3 rake sh task tox yarn";
/// The words by which a script, a task or an action says that it checks code.
const CHECK_WORDS: &str =
    "lint linter typecheck clippy ruff mypy flake8 staticcheck pre-commit prek";

/// A program that tests or lints.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Gate {
    pub(super) purpose: Purpose,
    pub(super) tool: String,
    /// Its folder and its whole command line.
    start: (String, String),
    /// Whether only its name says what it does, as with an action or a task that we cannot follow.
    is_named: bool,
}

impl Gate {
    pub(super) fn may_start_any_check(&self) -> bool {
        self.is_named && self.purpose == Purpose::Checks
    }
}

#[derive(Default)]
pub(super) struct Reached {
    pub(super) gates: BTreeSet<Gate>,
    /// All that it starts, whatever for.
    pub(super) programs: Vec<Program>,
    /// Whether it may run more than we can see, as a shared workflow does.
    pub(super) is_unknown: bool,
    /// Whether it is a task that was followed to its programs.
    pub(super) is_followed: bool,
}

pub(super) fn reached_by(tree: &Files, step: &Step) -> Result<Reached, ReadError> {
    let named = |name: &str, purpose| Gate {
        purpose,
        tool: name.to_owned(),
        start: (step.folder.clone(), step.command.clone()),
        is_named: true,
    };
    if step.is_action {
        // An action that is named for tests as a rule only publishes their results.
        let checks = purpose_by_name(&step.command) == Some(Purpose::Checks);
        return Ok(Reached {
            gates: checks
                .then(|| named(&step.command, Purpose::Checks))
                .into_iter()
                .collect(),
            programs: Vec::new(),
            is_followed: false,
            is_unknown: step.command.starts_with("./") || step.command.contains(".git"),
        });
    }
    let trace = Trace::new(tree, &step.folder, [&step.command])?;
    let mut gates: BTreeSet<Gate> = trace.programs.iter().filter_map(gate_of).collect();
    let words = shlex::split(&step.command).unwrap_or_default();
    let words = trace
        .programs
        .first()
        .filter(|_| task(&words).is_none())
        .map_or(&words, |it| &it.words);
    let task = task(words).filter(|_| gates.is_empty());
    gates.extend(task.and_then(|name| Some(named(name, purpose_by_name(name)?))));
    let is_computed = words
        .first()
        .into_iter()
        .map(String::as_str)
        .chain(task)
        .any(|it| it.contains(EXPRESSION) || it.starts_with('$'));
    let is_unread = task.is_some()
        && (trace.has_gaps
            || trace.programs.is_empty()
            || task.is_some_and(|it| it.contains(['/', '.'])));
    Ok(Reached {
        is_unknown: is_computed || is_unread && gates.is_empty(),
        is_followed: task.is_some() && !is_unread,
        gates,
        programs: trace.programs,
    })
}

fn gate_of(program: &Program) -> Option<Gate> {
    let mut program = program.clone();
    // The toolchain in `cargo +nightly test`.
    program.words.retain(|word| !word.starts_with('+'));
    // cargo-hack runs the subcommand after it, once for each set of features.
    if program
        .words
        .starts_with(&["cargo", "hack"].map(String::from))
    {
        program.words.remove(1);
    }
    let (purpose, tool) = match Runner::started_by(&program.words) {
        Some((runner, arguments)) => runner
            .runs_tests_with(arguments)
            .then(|| (Purpose::Tests, runner.name.to_owned()))?,
        None => {
            let name = program_name(program.words.first()?);
            (
                Purpose::Checks,
                format!("{name} {}", check_made_by(&program)?.1),
            )
        }
    };
    Some(Gate {
        purpose,
        tool,
        start: (program.folder, shell::line(&program.words)),
        is_named: false,
    })
}

/// A program that we do not know may do several jobs, so its first operand counts too.
pub(super) fn is_same_tool(one: &Program, other: &Program) -> bool {
    let tool = |program: &Program| {
        let mut words = program.words.iter().filter(|it| !it.starts_with('-'));
        let unknown = || {
            Some(format!(
                "{} {:?}",
                program_name(words.next()?),
                words.next()
            ))
        };
        gate_of(program).map(|it| it.tool).or_else(unknown)
    };
    tool(one) == tool(other)
}

/// The script or task that a command starts, as `scripts/lint.js` in `node scripts/lint.js`.
fn task(words: &[String]) -> Option<&str> {
    let (first, arguments) = words.split_first()?;
    let name = program_name(first).trim_start_matches("./");
    if !LAUNCHERS.split_whitespace().any(|it| it == name) {
        return first.contains('/').then_some(first);
    }
    let mut operands = arguments
        .iter()
        .filter(|it| !it.starts_with(['-', '+']) && *it != "run");
    match operands.next().map(String::as_str) {
        Some("install" | "ci" | "i" | "add" | "pip") => None,
        operand
            if purpose_by_name(name).is_some()
                && operand.is_none_or(|it| purpose_by_name(it).is_none()) =>
        {
            Some(name)
        }
        operand => operand,
    }
}

fn purpose_by_name(name: &str) -> Option<Purpose> {
    let name = name.to_lowercase();
    let is_word = |word: &str| {
        name.split(|c: char| !c.is_alphanumeric())
            .any(|it| it == word)
            || word.contains('-') && name.contains(word)
    };
    if CHECK_WORDS.split_whitespace().any(is_word) {
        Some(Purpose::Checks)
    } else {
        ["test", "tests", "tox", "nox"]
            .into_iter()
            .any(is_word)
            .then_some(Purpose::Tests)
    }
}
