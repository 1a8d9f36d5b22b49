//! The linters, formatters and type checkers that a Python project configures.

use super::ini::Ini;
use super::settings::Settings;
use super::test_files::{is_named_for_tests, is_package};
use crate::discover::is_skipped;
use crate::runner::shim::quote;
use crate::tree::{join, relative, route, split};
use crate::{CheckCommand, Tree};

/// A tool, and where it is configured besides `[tool.<name>]` of `pyproject.toml`.
pub(super) struct Tool {
    pub(super) name: &'static str,
    /// `None` for a tool that runs only where the caller's command starts it.
    command: Option<&'static str>,
    pub(super) files: &'static [&'static str],
    /// Its sections of `setup.cfg` and `tox.ini`.
    pub(super) sections: &'static [&'static str],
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

pub(super) const TOOLS: [Tool; 11] = [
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

pub(super) fn configured(tree: &dyn Tree, settings: &Settings) -> Vec<CheckCommand> {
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
        if tool.name == "mypy" && !mypy_names_its_files(tree, settings) {
            command = format!("mypy {}", sources(tree, settings).join(" "));
        }
        let name = tool.name.to_owned();
        Some(CheckCommand { name, command })
    };
    TOOLS.iter().filter_map(check).collect()
}

fn mypy_names_its_files(tree: &dyn Tree, settings: &Settings) -> bool {
    let own = ["mypy.ini", ".mypy.ini"].map(|name| Ini::read(tree, &join(&settings.root, name)));
    ["files", "packages", "modules"].iter().any(|key| {
        let mut files = own.iter().chain([&settings.setup_cfg]);
        settings.pyproject.has(&["tool", "mypy", key])
            || files.any(|ini| ini.get("mypy", key).is_some())
    })
}

/// The folders of the project's own code, as shell words.
fn sources(tree: &dyn Tree, settings: &Settings) -> Vec<String> {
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
                    && !is_skipped(folder)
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
