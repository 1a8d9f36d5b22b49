//! Each module is a project, since `./...` stops at the edge of a module.

use std::collections::{BTreeMap, BTreeSet};

use hostcheck_syntax::usage::read_usage;
use hostcheck_tree::path::{ancestors, join, relative, resolve, split};
use hostcheck_tree::{Files, ReadError};

use super::directives::directives;
use crate::commands::shell::line;
use crate::packages::PackageMap;
use crate::project::{CheckCommand, CheckOrigin, Ecosystem, Project};
use crate::unbuilt::is_sample;

pub(crate) const GOLANGCI_FILES: [&str; 4] = [
    ".golangci.yml",
    ".golangci.yaml",
    ".golangci.toml",
    ".golangci.json",
];
pub(crate) const STATICCHECK_FILE: &str = "staticcheck.conf";
/// Where a project that runs `go vet` says so.
const RECIPE_FILES: [&str; 5] = [
    "Makefile",
    "GNUmakefile",
    "justfile",
    "Justfile",
    "Taskfile.yml",
];

/// What a folder says to the modules in and below it.
struct Folder {
    /// The modules that its `go.work` lists, if it has one.
    workspace: Option<BTreeSet<String>>,
    runs_vet: bool,
}

impl Folder {
    fn read(tree: &Files, folder: &str) -> Result<Self, ReadError> {
        let workspace = tree.text(&join(folder, "go.work"))?.map(|text| {
            let used = directives(&text, "use").into_iter();
            used.filter_map(|words| resolve(folder, words[0])).collect()
        });
        let mut runs_vet = false;
        for name in RECIPE_FILES {
            let text = tree.text(&join(folder, name))?.unwrap_or_default();
            runs_vet |= ["go vet", "GO) vet", "GO} vet"]
                .iter()
                .any(|line| text.contains(line));
        }
        Ok(Self {
            workspace,
            runs_vet,
        })
    }
}

pub(crate) fn projects(tree: &Files, packages: &PackageMap<'_>) -> Result<Vec<Project>, ReadError> {
    let mut modules = packages.folders(Ecosystem::Go);
    modules.retain(|folder| !is_ignored(folder) || packages.is_confirmed(folder));
    let folders = read_folders(tree, modules.iter().flat_map(|it| ancestors(it)).collect())?;
    modules
        .iter()
        .map(|it| project(tree, it, &folders))
        .collect()
}

/// The line that tests all of a module with these flags.
pub(crate) fn test_line(tree: &Files, module: &str, flags: &[&str]) -> Result<String, ReadError> {
    let prefix = prefix(module, &read_folders(tree, ancestors(module).collect())?);
    Ok(format!("{prefix}go test {} ./...", line(flags)))
}

fn read_folders<'f>(
    tree: &Files,
    folders: BTreeSet<&'f str>,
) -> Result<BTreeMap<&'f str, Folder>, ReadError> {
    let read = |folder| Ok((folder, Folder::read(tree, folder)?));
    folders.into_iter().map(read).collect()
}

/// A workspace refuses to build a module below it that it does not list.
fn prefix(module: &str, folders: &BTreeMap<&str, Folder>) -> &'static str {
    let workspace = ancestors(module).find_map(|above| folders.get(above)?.workspace.as_ref());
    let is_left_out = workspace.is_some_and(|used| !used.contains(module));
    if is_left_out { "GOWORK=off " } else { "" }
}

/// Whether the go command passes over a path when it looks for packages.
fn is_ignored(path: &str) -> bool {
    let mut names = path.split('/');
    names.any(|name| name.starts_with(['_', '.']) || ["testdata", "vendor"].contains(&name))
}

fn project(
    tree: &Files,
    folder: &str,
    folders: &BTreeMap<&str, Folder>,
) -> Result<Project, ReadError> {
    let mut project = Project::new(folder, Ecosystem::Go);
    let nearest = |name: &str| ancestors(folder).find(|above| tree.contains(&join(above, name)));
    let prefix = prefix(folder, folders);
    let is_own = |path: &&String| {
        let module = ancestors(split(path).0).find(|above| tree.contains(&join(above, "go.mod")));
        module == Some(folder) && !relative(folder, path).is_some_and(is_ignored)
    };
    let own = |end: &'static str| {
        let files = tree.below(folder).iter();
        files.filter(move |path| path.ends_with(end)).filter(is_own)
    };
    // Benchmarks are often kept in a module of their own, since they need rival libraries.
    let is_for_measuring = is_sample("", folder) && have_only_benchmarks(tree, own("_test.go"))?;
    if own("_test.go").next().is_some() && !is_for_measuring {
        project.test = Some(format!("{prefix}go test ./..."));
        // Each version of Go vets more, and builds no tests of a package that it finds fault with.
        project.lenient_test = Some(format!("{prefix}go test -vet=off ./..."));
        project.has_known_tests = true;
    }
    let runs_vet = ancestors(folder).any(|above| folders.get(above).is_some_and(|it| it.runs_vet));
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
        .filter(|(_, _, is_configured)| *is_configured && own(".go").next().is_some());
    project.checks = configured
        .map(|(name, program, _)| CheckCommand {
            origin: CheckOrigin::Inferred,
            name: name.to_owned(),
            command: format!("{prefix}{program} ./..."),
        })
        .collect();
    Ok(project)
}

fn have_only_benchmarks<'p>(
    tree: &Files,
    paths: impl Iterator<Item = &'p String>,
) -> Result<bool, ReadError> {
    let mut has_one = false;
    for path in paths {
        let usage = read_usage(path, &tree.text(path)?.unwrap_or_default());
        let Some(usage) = usage.ok().filter(|it| !it.declares_tests()) else {
            return Ok(false);
        };
        has_one |= usage
            .functions
            .iter()
            .any(|it| it.name.starts_with("Benchmark"));
    }
    Ok(has_one)
}
