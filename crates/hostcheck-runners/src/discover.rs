use crate::ecosystem::ECOSYSTEMS;
use crate::{Ecosystem, Override, Project, Tree};

/// The projects of a tree, ordered by folder, with the caller's overrides applied.
pub fn discover(tree: &dyn Tree, overrides: &[Override]) -> Vec<Project> {
    let mut projects: Vec<Project> = ECOSYSTEMS
        .iter()
        .flat_map(|conventions| conventions.discover(tree))
        .collect();
    for given in overrides {
        apply(&mut projects, given);
    }
    projects.sort_by(|a, b| (&a.root, a.ecosystem).cmp(&(&b.root, b.ecosystem)));
    projects
}

/// Where several ecosystems share a folder, the first takes the caller's commands and the others
/// lose theirs, so that each command runs once.
fn apply(projects: &mut Vec<Project>, given: &Override) {
    if !projects.iter().any(|project| project.root == given.root) {
        projects.push(Project::new(&given.root, Ecosystem::Custom));
    }
    let sharing = projects
        .iter_mut()
        .filter(|project| project.root == given.root);
    for (position, project) in sharing.enumerate() {
        let first = position == 0;
        if given.test.is_some() {
            project.test = given.test.clone().filter(|_| first);
        }
        if let Some(checks) = &given.checks {
            project.checks = if first { checks.clone() } else { Vec::new() };
        }
        project.prepare.clone_from(&given.prepare);
        project.test_paths.clone_from(&given.test_paths);
        project.junit.clone_from(&given.junit);
    }
}
