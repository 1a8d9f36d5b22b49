use crate::ecosystem::ECOSYSTEMS;
use crate::runner::shim::quote;
use crate::tree::{normalise, route, split, within};
use crate::{CheckCommand, Ecosystem, Override, Project, Tree};

/// Folders whose manifests are samples, test data or other people's code.
const SKIPPED_FOLDERS: &[&str] = &[
    "bower_components",
    "demo",
    "demos",
    "example",
    "examples",
    "fixture",
    "fixtures",
    "node_modules",
    "playground",
    "sample",
    "samples",
    "site-packages",
    "template",
    "templates",
    "test-data",
    "test-fixtures",
    "test_data",
    "testdata",
    "third-party",
    "third_party",
    "vendor",
    "venv",
];

/// The projects of a tree, ordered by folder, with the caller's overrides applied.
pub fn discover(tree: &dyn Tree, overrides: &[Override]) -> Vec<Project> {
    let discovered: Vec<Project> = ECOSYSTEMS
        .iter()
        .flat_map(|conventions| conventions.discover(tree))
        .collect();
    let mut projects = discovered.clone();
    for given in overrides {
        apply(&mut projects, &discovered, given);
    }
    projects.sort_by(|a, b| (&a.root, a.ecosystem).cmp(&(&b.root, b.ecosystem)));
    projects
}

/// Whether discovery leaves `folder` alone: it is hidden, or lies in samples or others' code.
pub(crate) fn is_skipped(folder: &str) -> bool {
    let mut names = folder.split('/');
    names.any(|name| name.starts_with('.') || SKIPPED_FOLDERS.contains(&name.trim_matches('_')))
}

/// The folders that hold a file with one of `names`, less the skipped ones, parents first.
pub(crate) fn folders_with<'a>(tree: &'a dyn Tree, names: &[&str]) -> Vec<&'a str> {
    let files = tree.files().iter().map(|path| split(path));
    let found = files.filter(|(folder, name)| names.contains(name) && !is_skipped(folder));
    let mut folders: Vec<&str> = found.map(|(folder, _)| folder).collect();
    folders.sort_unstable();
    folders.dedup();
    folders
}

/// Where several ecosystems share a folder, the first takes the caller's commands and the others
/// lose theirs, so that each command runs once.
fn apply(projects: &mut Vec<Project>, discovered: &[Project], given: &Override) {
    let root = normalise(&given.root).unwrap_or_else(|| given.root.clone());
    if !projects.iter().any(|project| project.root == root) {
        projects.push(Project::new(&root, Ecosystem::Custom));
    }
    let sharing = projects.iter_mut().filter(|project| project.root == root);
    for (position, project) in sharing.enumerate() {
        let first = position == 0;
        if given.test.is_some() {
            project.test = given.test.clone().filter(|_| first);
            project.given_test = first;
        }
        if let Some(checks) = &given.checks {
            project.checks = if first { checks.clone() } else { Vec::new() };
        }
        project.prepare.clone_from(&given.prepare);
        project.test_paths.clone_from(&given.test_paths);
        project.junit.clone_from(&given.junit);
        if first && (given.test.is_some() || given.checks.is_some()) {
            project.companions = companions(project, discovered);
        }
    }
}

/// The discovered projects in, below and above the folder of one that has the caller's commands.
fn companions(project: &Project, discovered: &[Project]) -> Vec<Project> {
    let near = discovered.iter().filter(|other| {
        (&other.root, other.ecosystem) != (&project.root, project.ecosystem)
            && (within(&project.root, &other.root) || within(&other.root, &project.root))
    });
    let companion = |other: &Project| {
        let moved = |line: &String| match route(&other.root, &project.root).as_str() {
            "." => line.clone(),
            way => format!("cd {} && {line}", quote(way)),
        };
        let check = |check: &CheckCommand| CheckCommand {
            name: check.name.clone(),
            command: moved(&check.command),
        };
        Project {
            test: project.test.as_ref().map(moved),
            checks: project.checks.iter().map(check).collect(),
            prepare: project.prepare.as_ref().map(moved),
            ..other.clone()
        }
    };
    near.map(companion).collect()
}
