//! Each module is a project, since `./...` stops at the edge of a module.

use super::directives;
use crate::discover::folders_with;
use crate::tree::{ancestors, join, read_text, relative, resolve, split};
use crate::{CheckCommand, Ecosystem, Project, Tree};

pub(super) const GOLANGCI_FILES: [&str; 4] = [
    ".golangci.yml",
    ".golangci.yaml",
    ".golangci.toml",
    ".golangci.json",
];
pub(super) const STATICCHECK_FILE: &str = "staticcheck.conf";
/// Where a project that runs `go vet` says so.
const RECIPE_FILES: [&str; 5] = [
    "Makefile",
    "GNUmakefile",
    "justfile",
    "Justfile",
    "Taskfile.yml",
];

pub(super) fn projects(tree: &dyn Tree) -> Vec<Project> {
    let modules = folders_with(tree, &["go.mod"])
        .into_iter()
        .filter(|folder| !is_ignored(folder));
    modules.map(|folder| project(tree, folder)).collect()
}

/// Whether the go command passes over a path when it looks for packages.
fn is_ignored(path: &str) -> bool {
    let mut names = path.split('/');
    names.any(|name| name.starts_with(['_', '.']) || ["testdata", "vendor"].contains(&name))
}

fn project(tree: &dyn Tree, folder: &str) -> Project {
    let mut project = Project::new(folder, Ecosystem::Go);
    let nearest = |name: &str| ancestors(folder).find(|above| tree.contains(&join(above, name)));
    // A workspace refuses to build a module below it that it does not list.
    let is_left_out = nearest("go.work").is_some_and(|workspace| {
        let text = read_text(tree, &join(workspace, "go.work")).unwrap_or_default();
        let used = directives(&text, "use");
        !used
            .iter()
            .any(|words| resolve(workspace, words[0]).is_some_and(|used| used == folder))
    });
    let prefix = if is_left_out { "GOWORK=off " } else { "" };
    let is_own = |path: &&String| {
        let module = ancestors(split(path).0).find(|above| tree.contains(&join(above, "go.mod")));
        module == Some(folder) && !relative(folder, path).is_some_and(is_ignored)
    };
    let has_own = |end: &str| {
        tree.below(folder)
            .iter()
            .filter(|path| path.ends_with(end))
            .any(|path| is_own(&path))
    };
    if has_own("_test.go") {
        project.test = Some(format!("{prefix}go test ./..."));
    }
    let runs_vet = ancestors(folder).any(|above| {
        let mut recipes = RECIPE_FILES
            .iter()
            .filter_map(|name| read_text(tree, &join(above, name)));
        recipes.any(|text| {
            ["go vet", "GO) vet", "GO} vet"]
                .iter()
                .any(|line| text.contains(line))
        })
    });
    let checks = [
        ("vet", "go vet", runs_vet),
        (
            "staticcheck",
            "staticcheck",
            nearest(STATICCHECK_FILE).is_some(),
        ),
        (
            "golangci-lint",
            "golangci-lint run",
            GOLANGCI_FILES.iter().any(|name| nearest(name).is_some()),
        ),
    ];
    let configured = checks
        .into_iter()
        .filter(|(_, _, is_configured)| *is_configured && has_own(".go"));
    project.checks = configured
        .map(|(name, program, _)| CheckCommand {
            name: name.to_owned(),
            command: format!("{prefix}{program} ./..."),
        })
        .collect();
    project
}
