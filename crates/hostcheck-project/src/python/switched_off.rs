//! Linters that a project has switched off.
//!
//! A project that comments a linter out of its tox commands keeps the configuration for later, and
//! meanwhile writes code that the linter refuses. Much that starts a tool cannot be followed, such
//! as a CI action or a poe task, so any other mention of the tool keeps it as a check.

use hostcheck_tree::path::join;
use hostcheck_tree::{Files, ReadError};

use super::tasks::tox_tasks;
use super::tox::{TOX_FILES, Tox};
use crate::project::CheckCommand;
use crate::roles::is_installed;
use crate::runners::program_name;

/// Each comment that is tried means reading tox's configuration once more.
const MOST_COMMENTS: usize = 8;

/// Drops each of `configured` that is commented out of tox's commands, and that nothing else may start.
pub(super) fn drop_from(
    configured: &mut Vec<CheckCommand>,
    tree: &Files,
    root: &str,
) -> Result<(), ReadError> {
    for check in std::mem::take(configured) {
        if !is_commented_out(tree, root, &check.name)? || may_be_started(tree, &check.name)? {
            configured.push(check);
        }
    }
    Ok(())
}

/// Whether tox would start `tool` if one comment lost its `#`.
fn is_commented_out(tree: &Files, root: &str, tool: &str) -> Result<bool, ReadError> {
    for path in TOX_FILES.map(|name| join(root, name)) {
        let text = tree.text(&path)?.unwrap_or_default();
        let comments = text.lines().filter(|it| is_comment(it) && names(it, tool));
        for comment in comments.take(MOST_COMMENTS) {
            let command = format!("    {}", comment.trim_start_matches(['#', ' ', '\t']));
            let lines = text.lines();
            let lines = lines.map(|line| if line == comment { &command } else { line });
            let revived = Files::from_iter([(&path, Vec::from_iter(lines).join("\n"))]);
            let Some(tox) = Tox::read(&revived, &path)? else {
                continue;
            };
            let tasks = tox_tasks(tree, root, &tox)?;
            let steps = tasks.iter().flat_map(|task| &task.steps);
            let mut programs = steps.filter_map(|step| step.words.first());
            if programs.any(|it| program_name(it) == tool) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Whether any file names `tool` other than to configure, install or silence it.
fn may_be_started(tree: &Files, tool: &str) -> Result<bool, ReadError> {
    for path in tree.paths() {
        if path.ends_with(".lock") || is_installed(path) {
            continue;
        }
        let text = tree.text(path)?.unwrap_or_default();
        let mut lines = text.lines().filter(|it| names(it, tool));
        if lines.any(|line| !is_comment(line) && !is_setup(line, tool)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A heading such as `[tool.ruff]`, or a requirement with a version. A bare name may be a command.
fn is_setup(line: &str, tool: &str) -> bool {
    let line = line.trim();
    let is_heading = line.starts_with('[') && !line.contains([' ', ',', '"', '\'']);
    let after_name = line.trim_start_matches(['"', '\'']).strip_prefix(tool);
    let is_version = |rest: &str| {
        ["==", ">=", "~=", "<"]
            .iter()
            .any(|it| rest.starts_with(it))
    };
    is_heading || after_name.is_some_and(|rest| is_version(rest.trim_start()))
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

fn names(line: &str, tool: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.any(|word| word == tool)
}
