//! The tests and linters that a project's CI must pass, and those of them that a change gave up.
//!
//! A *gate* is one program that tests or lints, with its arguments and folder, wherever in the
//! workflows or their scripts it is started. So steps may be renamed, split, or moved to another job
//! or file. A gate that is gone is *rewritten*, and not lost, if the change adds a gate with the same
//! tool, brings in a new tool for the same purpose, or adds a step that we cannot see into.
//!
//! ```text
//! base                 revision
//! pytest               pytest -x                  rewritten
//! flake8               ruff check                 replaced by a new tool
//! mypy src             mypy src || true           made optional
//! ```

mod gates;
mod steps;

use std::collections::BTreeSet;

use hostcheck_tree::path::{ancestors, join};
use hostcheck_tree::{Files, ReadError};

use crate::commands::{Program, Trace};
use crate::project::{CheckCommand, Purpose};
use crate::python::pre_commit;
use crate::runners::program_name;
use gates::{Gate, Reached, is_same_tool, reached_by};
pub use steps::is_ci_file;
use steps::{EXPRESSION, Step, steps};

/// A command of the base's CI that no longer has to pass.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LostStep {
    /// The base's file.
    pub path: String,
    /// The command, or the name of the action.
    pub command: String,
    /// Whether it is still there, but may fail or never starts.
    pub is_optional: bool,
}

/// What the CI of `base` demands and that of `unit` does not. It reads GitHub's and GitLab's files.
pub fn lost_steps(base: &Files, unit: &Files) -> Result<Vec<LostStep>, ReadError> {
    let (mut before, after) = (with_gates(base)?, with_gates(unit)?);
    let all_gates = |steps: &[(Step, Reached)], is_required: bool| -> BTreeSet<Gate> {
        let steps = steps
            .iter()
            .filter(|(step, _)| step.is_required == is_required);
        steps
            .flat_map(|(_, reached)| reached.gates.clone())
            .collect()
    };
    let (were_optional, optional) = (all_gates(&before, false), all_gates(&after, false));
    before.retain(|(step, _)| step.is_required);
    let (old, new) = (all_gates(&before, true), all_gates(&after, true));
    let old_tools: BTreeSet<&str> = old.iter().map(|gate| gate.tool.as_str()).collect();
    let old_commands: BTreeSet<&str> = before
        .iter()
        .map(|(step, _)| step.command.as_str())
        .collect();
    let adds_an_unknown = after.iter().any(|(step, reached)| {
        step.is_required && reached.is_unknown && !old_commands.contains(step.command.as_str())
    });
    let added: Vec<&Gate> = new.difference(&old).collect();
    let loosened: Vec<&Gate> = optional.difference(&were_optional).collect();

    let mut lost = BTreeSet::new();
    for (step, reached) in &before {
        for gate in reached.gates.difference(&new) {
            let is_rewritten = added.iter().any(|it| it.tool == gate.tool);
            let is_optional = optional.contains(gate)
                || !is_rewritten && loosened.iter().any(|it| it.tool == gate.tool);
            let is_replaced = added
                .iter()
                .any(|it| it.purpose == gate.purpose && !old_tools.contains(it.tool.as_str()));
            // A step that stays has lost something in a script, which the runs judge.
            let stays = after
                .iter()
                .any(|(it, _)| it.is_required && it.command == step.command);
            if !stays && (is_optional || !(is_rewritten || is_replaced || adds_an_unknown)) {
                lost.insert(LostStep {
                    path: step.path.clone(),
                    command: step.command.clone(),
                    is_optional,
                });
            }
        }
    }
    Ok(lost.into_iter().collect())
}

/// Whether installing a project's dependencies brings a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// It may, so any linter that we do not know may start it.
    Installed,
    /// It does not, so the project's own programs cannot start it either.
    Missing,
}

/// Whether CI is seen to run tests, and nothing in it may start a tool of `command`.
pub fn leaves_out(
    tree: &Files,
    folder: &str,
    command: &str,
    tool: Tool,
) -> Result<bool, ReadError> {
    let tools = Trace::new(tree, folder, [command])?.programs;
    let mut has_tests = false;
    for (step, reached) in with_gates(tree)? {
        let may_reach_it = tool == Tool::Installed || !reached.is_followed;
        if reached.is_unknown || may_reach_it && reached.gates.iter().any(Gate::may_start_any_check)
        {
            return Ok(false);
        }
        has_tests |=
            step.is_required && reached.gates.iter().any(|it| it.purpose == Purpose::Tests);
        if (reached.programs.iter()).any(|it| tools.iter().any(|own| is_same_tool(it, own))) {
            return Ok(false);
        }
    }
    Ok(has_tests && !tools.is_empty())
}

/// Whether a file of pre-commit's in or above `folder` names the check or one of its programs.
pub fn may_be_a_hook(tree: &Files, folder: &str, check: &CheckCommand) -> Result<bool, ReadError> {
    let tools = Trace::new(tree, folder, [&check.command])?.programs;
    let programs = tools.iter().filter_map(|tool| tool.words.first());
    let mut names: Vec<_> = programs.map(|it| program_name(it)).collect();
    names.push(&check.name);
    for above in ancestors(folder) {
        let hooks = tree.text(&join(above, pre_commit::CONFIG))?;
        if hooks.is_some_and(|text| names.iter().any(|name| text.contains(name))) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// What the steps that must pass start, through any scripts.
pub(crate) fn required_programs(tree: &Files) -> Result<Vec<Program>, ReadError> {
    let traces = required_commands(tree)?.into_iter();
    Ok(traces.flat_map(|trace| trace.programs).collect())
}

/// What the command of each step that must pass starts.
pub(crate) fn required_commands(tree: &Files) -> Result<Vec<Trace>, ReadError> {
    let steps = steps(tree)?.into_iter();
    let required = steps.filter(|it| it.is_required && !it.is_action);
    required
        .map(|step| Trace::new(tree, &step.folder, [step.command]))
        .collect()
}

/// Whether neither CI nor the shell would put something else in a word's place.
pub(crate) fn is_literal(word: &str) -> bool {
    !word.contains(EXPRESSION) && !word.contains(['$', '`', '*', '?', '{', '~'])
}

fn with_gates(tree: &Files) -> Result<Vec<(Step, Reached)>, ReadError> {
    let with_reached = |step: Step| reached_by(tree, &step).map(|reached| (step, reached));
    steps(tree)?.into_iter().map(with_reached).collect()
}
