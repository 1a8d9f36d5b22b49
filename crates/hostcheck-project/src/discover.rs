//! The projects of a tree, and the caller's changes to them.

use hostcheck_tree::path::{normalise, split, within};
use hostcheck_tree::{Files, ReadError};

use crate::commands::{recipes, shell::in_folder};
use crate::packages::PackageMap;
pub use crate::packages::is_skipped;
use crate::project::{CheckCommand, Ecosystem, Override, Project};
use crate::python::parsed::ParsedFiles;
use crate::{cargo, go, node, python};

/// What discovery in one tree has parsed, for discovery in a tree that is much like it.
#[derive(Default)]
pub struct DiscoveryCache(ParsedFiles);

/// The projects of a tree, ordered by folder, with the caller's overrides applied.
pub fn discover(tree: &Files, overrides: &[Override]) -> Result<Vec<Project>, ReadError> {
    discover_with_cache(tree, overrides, &DiscoveryCache::default())
}

/// As [`discover`], for a caller that looks at several revisions.
pub fn discover_with_cache(
    tree: &Files,
    overrides: &[Override],
    cache: &DiscoveryCache,
) -> Result<Vec<Project>, ReadError> {
    let packages = PackageMap::read(tree)?;
    let custom = |path: &str| Project {
        build_file: Some(path.to_owned()),
        ..Project::new(split(path).0, Ecosystem::Custom)
    };
    let mut discovered = [
        node::discovery::projects(tree, &packages)?,
        python::discover::projects(tree, &packages, &cache.0)?,
        cargo::discover::projects(tree, &packages)?,
        go::discover::projects(tree, &packages)?,
        packages
            .custom_build_files()
            .into_iter()
            .map(custom)
            .collect(),
    ]
    .concat();
    recipes::adopt(tree, &mut discovered)?;
    let mut projects = discovered.clone();
    for given in overrides {
        apply(&mut projects, &discovered, given);
    }
    projects.sort_by(|a, b| (&a.root, a.ecosystem).cmp(&(&b.root, b.ecosystem)));
    Ok(projects)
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
            (project.fallback_test, project.lenient_test) = (None, None);
            project.given_test = first;
        }
        if let Some(checks) = &given.checks {
            project.checks = if first { checks.clone() } else { Vec::new() };
            project.given_checks = first;
        }
        if given.prepare.is_some() || given.test.is_some() {
            project.prepare.clone_from(&given.prepare);
        }
        project.test_paths.clone_from(&given.test_paths);
        project.junit.clone_from(&given.junit);
        project.accepts_exit_status = given.accepts_exit_status;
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
        let moved = |line: &String| in_folder(&other.root, &project.root, line);
        let check = |check: &CheckCommand| CheckCommand {
            command: moved(&check.command),
            ..check.clone()
        };
        Project {
            test: project.test.as_ref().map(moved),
            fallback_test: None,
            lenient_test: None,
            checks: project.checks.iter().map(check).collect(),
            prepare: project.prepare.as_ref().map(moved),
            ..other.clone()
        }
    };
    near.map(companion).collect()
}
