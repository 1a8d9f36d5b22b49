//! Which folders are Node projects, and their commands.

use super::invoked::{Tool, tool_of};
use super::names::{in_test_folder, is_test_name};
use super::package::{MANIFEST, Package, package_folders, package_manager};
use super::script::{Script, is_script};
use crate::discover::is_skipped;
use crate::reach::Reach;
use crate::tree::{join, relative, resolve, within};
use crate::{CheckCommand, Ecosystem, Project, Purpose, Tree};

/// Each check, with the names of the scripts that declare it, the likeliest first.
const CHECKS: &[(&str, &[&str])] = &[
    ("lint", &["lint"]),
    (
        "typecheck",
        &[
            "typecheck",
            "type-check",
            "check-types",
            "check:types",
            "types:check",
            "tsc",
        ],
    ),
    ("build", &["build"]),
];
/// How many files are opened to tell whether a folder without a test script has tests.
const MAX_PROBED_FILES: usize = 50;

pub(super) fn discover(tree: &dyn Tree) -> Vec<Project> {
    let all = package_folders(tree);
    let mut members: Vec<&str> = Vec::new();
    let mut found: Vec<(Project, Reach)> = Vec::new();
    let mut outer: Vec<&str> = Vec::new();
    for &folder in &all {
        let is_member = members.contains(&folder);
        let parent = outer
            .iter()
            .rev()
            .find_map(|parent| relative(parent, folder));
        let in_tests = in_test_folder(&join(parent.unwrap_or(folder), MANIFEST));
        if is_skipped(folder) || (in_tests && !is_member) {
            continue;
        }
        let package = Package::read(tree, folder);
        members.extend(package.members(tree, &all));
        outer.push(folder);
        let mut project = declared(tree, &package);
        let above = || {
            found
                .iter()
                .filter(|(other, _)| within(&other.root, folder))
        };
        if project.test.is_none() && above().all(|(other, _)| other.test.is_none()) {
            project.test = undeclared_test(tree, &package, &all);
        }
        let reach = Reach::of(tree, &project, Purpose::Tests);
        if above().any(|(_, outer)| covers(outer, folder, is_member, &reach)) {
            project.test = None;
        }
        // An outer project's check of the same name stands for its workspaces'. A package that
        // is neither a workspace nor tested, such as a documentation site, is left alone.
        let is_checked = is_member || parent.is_none() || project.test.is_some();
        project.checks.retain(|check| {
            let mut outer = above().flat_map(|(other, _)| &other.checks);
            is_checked && !(is_member && outer.any(|other| other.name == check.name))
        });
        if parent.is_none() || project.test.is_some() || !project.checks.is_empty() {
            found.push((project, reach));
        }
    }
    let mut projects: Vec<Project> = found.into_iter().map(|(project, _)| project).collect();
    if !all.contains(&"")
        && let Some(test) = undeclared_test(tree, &Package::read(tree, ""), &all)
    {
        let mut project = Project::new("", Ecosystem::Node);
        project.test = Some(test);
        projects.push(project);
    }
    projects
}

fn declared(tree: &dyn Tree, package: &Package) -> Project {
    let manager = package_manager(tree, &package.folder);
    let has = |name: &str| {
        package
            .script(name)
            .is_some_and(|line| !is_placeholder(line))
    };
    let check = |(name, scripts): &(&str, &[&str])| {
        let script = scripts.iter().find(|script| has(script))?;
        Some(CheckCommand {
            name: (*name).to_owned(),
            command: format!("{manager} run {script}"),
        })
    };
    Project {
        test: has("test").then(|| format!("{manager} test")),
        checks: CHECKS.iter().filter_map(check).collect(),
        ..Project::new(&package.folder, Ecosystem::Node)
    }
}

/// Whether a script is empty, or only says that there are no tests, as `npm init` writes it.
fn is_placeholder(line: &str) -> bool {
    let commands = crate::reach::shell::commands(line);
    let only_speaks = commands
        .iter()
        .all(|words| ["echo", "exit"].contains(&words[0].as_str()));
    commands.is_empty() || (only_speaks && line.to_lowercase().contains("no test"))
}

/// The command for test files that no script runs.
fn undeclared_test(tree: &dyn Tree, package: &Package, packages: &[&str]) -> Option<String> {
    let folder = package.folder.as_str();
    let inner: Vec<&&str> = packages
        .iter()
        .filter(|p| **p != folder && within(folder, p))
        .collect();
    let candidates = tree.below(folder).iter().filter(|path| {
        let own = relative(folder, path).unwrap_or(path);
        is_script(own)
            && (in_test_folder(own) || is_test_name(own))
            && !is_skipped(crate::tree::split(own).0)
            && !inner.iter().any(|inner| within(inner, path))
    });
    let scripts: Vec<Script> = candidates
        .take(MAX_PROBED_FILES)
        .map(|path| Script::read(tree, path))
        .collect();
    let runners = [
        ("vitest", "vitest run"),
        ("jest", "jest"),
        ("mocha", "mocha"),
    ];
    let installed = runners.iter().find(|(name, _)| package.depends_on(name));
    let imports = |name: &str| {
        scripts
            .iter()
            .any(|script| script.imports().any(|i| i == name))
    };
    if imports("node:test") {
        Some("node --test".to_owned())
    } else if let Some((_, command)) = installed.filter(|_| !scripts.is_empty()) {
        Some((*command).to_owned())
    } else {
        let plain = scripts.iter().all(|script| !script.declares_tests());
        let asserts = scripts.iter().any(Script::imports_assertions);
        (plain && asserts && !tree.below(&join(folder, "test")).is_empty())
            .then(|| "node --test".to_owned())
    }
}

/// Whether an outer project's test command runs the tests of the package in `folder`.
fn covers(outer: &Reach, folder: &str, is_member: bool, inner: &Reach) -> bool {
    let mut calls = outer.scripts.iter().filter(|call| !call.in_workspaces);
    let inner_tools: Vec<Tool> = inner
        .invocations
        .iter()
        .filter_map(|i| Some(tool_of(i)?.tool))
        .collect();
    let sweeps = outer.invocations.iter().any(|invocation| {
        tool_of(invocation).is_some_and(|call| {
            let named = call.operands().into_iter().filter_map(|path| {
                let literal = path.split(['*', '{']).next().unwrap_or(path);
                resolve(&invocation.folder, literal)
            });
            let mut named: Vec<String> = named.collect();
            // Without operands the runner's configuration decides, which is taken to cover only
            // workspaces that use the same runner.
            let is_shared = inner_tools.is_empty() || inner_tools.contains(&call.tool);
            if named.is_empty() && call.tool.searches() && is_member && is_shared {
                named.push(invocation.folder.clone());
            }
            call.tool.runs_tests()
                && (is_member || inner_tools.contains(&call.tool))
                && named
                    .iter()
                    .any(|path| within(path, folder) || within(folder, path))
        })
    });
    sweeps || calls.any(|call| call.folder == folder && call.pattern.starts_with("test"))
}
