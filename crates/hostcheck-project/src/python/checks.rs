//! The linters, formatters and type checkers that a Python project runs or configures.

use super::pre_commit::Hook;
use super::roles::test_files::{is_named_for_tests, is_package};
use super::settings::Settings;
use super::tasks::{Step, Task};
use crate::commands::quote;
use crate::packages::PackageMap;
use crate::project::{CheckCommand, CheckOrigin};
use crate::runners::program_name;
use hostcheck_tree::Files;
use hostcheck_tree::path::{join, relative, route, split};

/// A tool, and where it is configured besides `[tool.<name>]` of `pyproject.toml`.
pub(crate) struct Tool {
    pub(crate) name: &'static str,
    /// `None` for a tool that runs only where a command of the project or the caller starts it.
    command: Option<&'static str>,
    pub(crate) files: &'static [&'static str],
    /// Its sections of `setup.cfg` and `tox.ini`.
    pub(crate) sections: &'static [&'static str],
}

const fn tool(
    name: &'static str,
    command: Option<&'static str>,
    files: &'static [&'static str],
    sections: &'static [&'static str],
) -> Tool {
    Tool {
        name,
        command,
        files,
        sections,
    }
}

pub(crate) const TOOLS: [Tool; 11] = [
    tool(
        "ruff",
        Some("ruff check --no-fix ."),
        &["ruff.toml", ".ruff.toml"],
        &[],
    ),
    tool(
        "flake8",
        Some("flake8"),
        &[".flake8"],
        &["flake8", "flake8:local-plugins"],
    ),
    tool("black", Some("black --check ."), &[], &[]),
    tool(
        "isort",
        Some("isort --check-only ."),
        &[".isort.cfg"],
        &["isort", "tool:isort"],
    ),
    tool("mypy", Some("mypy"), &["mypy.ini", ".mypy.ini"], &["mypy"]),
    tool("pyright", Some("pyright"), &["pyrightconfig.json"], &[]),
    tool(
        "pylint",
        None,
        &["pylintrc", ".pylintrc", "pylintrc.toml", ".pylintrc.toml"],
        &["pylint"],
    ),
    tool("pycodestyle", None, &[], &["pycodestyle"]),
    tool("pyflakes", None, &[], &[]),
    tool("basedpyright", None, &[], &[]),
    tool("ty", None, &["ty.toml"], &[]),
];

/// Flags with which a linter would mend the files, or fail for having done so.
const FIXING_FLAGS: [&str; 6] = [
    "--exit-non-zero-on-fix",
    "--exit-non-zero-on-format",
    "--fix",
    "--fix-only",
    "--show-fixes",
    "--unsafe-fixes",
];

/// Each tool as the first task that runs it does, or else as its hooks do, or else as configured.
pub(super) fn all(
    tasks: &[Task],
    hooks: &[Hook],
    configured: Vec<CheckCommand>,
) -> Vec<CheckCommand> {
    let of_task = |task: &Task| {
        let checks = task.steps.iter().filter_map(|step| check(step, ""));
        // A task that rewrites files is a convenience, where a hook that does stops the commit.
        checks
            .filter(|(_, rewrites)| !rewrites)
            .map(|(check, _)| check)
            .collect()
    };
    let of_hooks = hooks
        .iter()
        .filter_map(|hook| check(&hook.step, &hook.operands))
        .map(|(check, _)| CheckCommand {
            origin: CheckOrigin::Hook,
            ..check
        });
    let sources = tasks
        .iter()
        .map(of_task)
        .chain([of_hooks.collect(), configured]);
    let mut checks = Vec::<CheckCommand>::new();
    for mut source in sources.collect::<Vec<Vec<CheckCommand>>>() {
        source.retain(|new| checks.iter().all(|old| old.name != new.name));
        source.dedup();
        for (at, check) in source.iter().enumerate() {
            let name = match source[..at]
                .iter()
                .filter(|it| it.name == check.name)
                .count()
            {
                0 => check.name.clone(),
                earlier => format!("{}-{}", check.name, earlier + 1),
            };
            checks.push(CheckCommand {
                name,
                ..check.clone()
            });
        }
    }
    checks
}

/// The check that a program and its arguments make, unless they would rewrite files.
pub(super) fn of_words(words: Vec<String>) -> Option<CheckCommand> {
    let mut step = Step::default();
    step.words = words;
    check(&step, "").and_then(|(check, rewrites)| (!rewrites).then_some(check))
}

/// The form of a tool's command that changes no file, and whether the step's own form would.
fn check(step: &Step, operands: &str) -> Option<(CheckCommand, bool)> {
    let (program, arguments) = step.words.split_first()?;
    let tool = TOOLS.iter().find(|it| it.name == program_name(program))?;
    let has = |flags: &[&str]| arguments.iter().any(|it| flags.contains(&it.as_str()));
    if has(&["--version", "--help", "--install-types", "--watch"]) {
        return None;
    }
    let (name, start, skipped, rewrites): (_, &[&str], _, _) =
        match (tool.name, arguments.first().map(String::as_str)) {
            ("ruff", Some("format")) => (
                "ruff-format",
                &["format", "--check"],
                1,
                !has(&["--check", "--diff"]),
            ),
            ("ruff", first) => (
                "ruff",
                &["check", "--no-fix"],
                usize::from(first == Some("check")),
                has(&["--fix", "--fix-only"]),
            ),
            ("black", _) => ("black", &["--check"], 0, !has(&["--check"])),
            ("isort", _) => (
                "isort",
                &["--check-only"],
                0,
                !has(&["--check", "--check-only", "-c"]),
            ),
            (name, _) => (name, &[], 0, false),
        };
    let own = arguments[skipped..].iter().map(String::as_str);
    let own = own.filter(|word| !FIXING_FLAGS.contains(word) && !start.contains(word));
    // Quiet, black names no file, and its failure could not be held against the base's.
    let own = own.filter(|word| name != "black" || !["-q", "--quiet"].contains(word));
    let words = [tool.name]
        .into_iter()
        .chain(start.iter().copied())
        .chain(own);
    let check = CheckCommand {
        name: name.to_owned(),
        command: step.line(&words.map(String::from).collect::<Vec<_>>()) + operands,
        // tox, nox and pre-commit install their tools in environments of their own.
        origin: CheckOrigin::Inferred,
    };
    Some((check, rewrites))
}

pub(super) fn configured(
    tree: &Files,
    packages: &PackageMap<'_>,
    settings: &Settings,
) -> Vec<CheckCommand> {
    let check = |tool: &Tool| {
        // flake8 reads `pyproject.toml` only through a plugin, and would otherwise use its defaults.
        let is_configured = settings.pyproject.has(&["tool", tool.name]) && tool.name != "flake8"
            || tool
                .files
                .iter()
                .any(|name| tree.contains(&join(&settings.root, name)))
            || tool.sections.iter().any(|name| {
                settings
                    .setup_cfg
                    .section(name)
                    .or(settings.tox.section(name))
                    .is_some()
            });
        let mut command = tool.command.filter(|_| is_configured)?.to_owned();
        if tool.name == "mypy" && !mypy_names_its_files(settings) {
            command = format!("mypy {}", sources(tree, packages, settings).join(" "));
        }
        let name = tool.name.to_owned();
        Some(CheckCommand {
            name,
            command,
            origin: CheckOrigin::Inferred,
        })
    };
    TOOLS.iter().filter_map(check).collect()
}

fn mypy_names_its_files(settings: &Settings) -> bool {
    ["files", "packages", "modules"].iter().any(|key| {
        let mut files = settings.mypy.iter().chain([&settings.setup_cfg]);
        settings.pyproject.has(&["tool", "mypy", key])
            || files.any(|ini| ini.get("mypy", key).is_some())
    })
}

/// The folders of the project's own code, as shell words.
fn sources(tree: &Files, map: &PackageMap<'_>, settings: &Settings) -> Vec<String> {
    let root = settings.root.as_str();
    let mut folders = settings.import_roots(tree);
    if folders == [root] {
        let packages = tree
            .below(root)
            .iter()
            .map(|path| split(path).0)
            .filter(|folder| {
                relative(root, folder).is_some_and(|name| !name.is_empty() && !name.contains('/'))
                    && is_package(tree, folder)
                    && !is_named_for_tests(folder)
                    && !map.leaves_out(folder)
            });
        let mut packages: Vec<String> = packages.map(String::from).collect();
        packages.dedup();
        if !packages.is_empty() {
            folders = packages;
        }
    }
    folders
        .iter()
        .map(|folder| quote(&route(root, folder)))
        .collect()
}
