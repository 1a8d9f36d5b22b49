//! Which folders are Cargo projects, and their commands.

use std::collections::BTreeMap;

use super::MANIFEST;
use super::packages::Packages;
use crate::discover::folders_with;
use crate::ecosystem::toml::Toml;
use crate::tree::{ancestors, join, read_text, relative, resolve, split, within};
use crate::{CheckCommand, Ecosystem, Project, Tree};

pub(super) const CLIPPY_FILES: [&str; 2] = ["clippy.toml", ".clippy.toml"];
pub(super) const RUSTFMT_FILES: [&str; 2] = ["rustfmt.toml", ".rustfmt.toml"];
/// A package below one of these folders of another is something that the other's tests use.
const AUXILIARY_FOLDERS: [&str; 5] = ["tests", "test", "benches", "fuzz", "target"];

pub(super) fn projects(tree: &dyn Tree) -> Vec<Project> {
    let manifests: BTreeMap<&str, Toml> = folders_with(tree, &[MANIFEST])
        .into_iter()
        .map(|folder| (folder, Toml::read(tree, &join(folder, MANIFEST))))
        .collect();
    let independent = manifests.iter().filter(|(folder, manifest)| {
        let mut above = ancestors(folder)
            .skip(1)
            .filter_map(|a| manifests.get_key_value(a));
        !is_auxiliary(folder, manifest)
            && (manifest.has(&["workspace"])
                || !manifest.has(&["package", "workspace"])
                    && !above.any(|(root, workspace)| claims(root, workspace, folder)))
    });
    let project = |(folder, manifest): (&&str, &Toml)| {
        let mut project = Project::new(*folder, Ecosystem::Cargo);
        let everything =
            manifest.has(&["workspace"]) && !manifest.has(&["workspace", "default-members"]);
        let scope = if everything { " --workspace" } else { "" };
        if manifests.len() == 1 && folder.is_empty()
            || has_tests(tree, folder, manifest, &manifests)
        {
            project.test = Some(format!("cargo test{scope} --no-fail-fast"));
        }
        project.checks = checks(tree, folder, manifest, scope);
        project
    };
    independent.map(project).collect()
}

fn is_auxiliary(folder: &str, manifest: &Toml) -> bool {
    let parents = split(folder).0;
    let is_fixture = parents
        .split('/')
        .any(|name| AUXILIARY_FOLDERS.contains(&name));
    is_fixture || manifest.has(&["package", "metadata", "cargo-fuzz"])
}

/// Cargo takes each package below a workspace for a member, unless it is excluded.
fn claims(root: &str, workspace: &Toml, folder: &str) -> bool {
    let lists = |key: &str| {
        let listed = workspace.words(&["workspace", key]).into_iter();
        listed
            .filter_map(|path| resolve(root, path))
            .any(|path| within(&path, folder))
    };
    workspace.has(&["workspace"]) && (lists("members") || !lists("exclude"))
}

/// Whether the folder's command would find a test or a doctest.
fn has_tests(tree: &dyn Tree, folder: &str, manifest: &Toml, all: &BTreeMap<&str, Toml>) -> bool {
    let is_own = |path: &&String| {
        let package = ancestors(path).find(|above| all.contains_key(above));
        package.is_some_and(|package| package == folder || claims(folder, manifest, package))
    };
    let sources = || {
        let files = tree.below(folder).iter();
        files.filter(|path| path.ends_with(".rs")).filter(is_own)
    };
    let in_tests = |path: &String| {
        relative(folder, split(path).0).is_some_and(|f| f.split('/').any(|name| name == "tests"))
    };
    let holds_tests = |path: &String| {
        let text = read_text(tree, path).unwrap_or_default();
        ["test]", "test(", "(test", "```", "doc = include_str!"]
            .iter()
            .any(|sign| text.contains(sign))
    };
    manifest.has(&["test"]) || sources().any(in_tests) || sources().any(holds_tests)
}

/// A plain build is no check: the project does not declare it, and `cargo test` builds.
fn checks(tree: &dyn Tree, folder: &str, manifest: &Toml, scope: &str) -> Vec<CheckCommand> {
    let configured = |names: [&str; 2]| {
        ancestors(folder).any(|above| names.iter().any(|name| tree.contains(&join(above, name))))
    };
    let sets_lints =
        |toml: &Toml| toml.has(&["lints", "clippy"]) || toml.has(&["workspace", "lints", "clippy"]);
    let member_sets_lints = || {
        let packages = Packages::read(tree, folder);
        let mut members = packages.iter();
        members.any(|(member, toml)| sets_lints(toml) && claims(folder, manifest, member))
    };
    let mut checks = Vec::new();
    let mut add = |name: &str, command: String| {
        let name = name.to_owned();
        checks.push(CheckCommand { name, command });
    };
    if configured(CLIPPY_FILES) || sets_lints(manifest) || member_sets_lints() {
        add("clippy", format!("cargo clippy{scope}"));
    }
    if configured(RUSTFMT_FILES) {
        let scope = if scope.is_empty() { "" } else { " --all" };
        add("rustfmt", format!("cargo fmt{scope} --check"));
    }
    checks
}
