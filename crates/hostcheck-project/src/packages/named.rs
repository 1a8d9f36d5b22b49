//! The folders that a package's manifests name as its members or its dependencies.

use hostcheck_tree::path::{join, resolve};
use hostcheck_tree::{Files, Globs, ReadError, rooted};
use serde_json::Value;

use crate::cargo::packages::{DEVELOPMENT, NORMAL, dependencies};
use crate::go::directives::directives;
use crate::node::package::Package;
use crate::project::Ecosystem;
use crate::toml::Toml;

/// Files that list a workspace's members, and need no package beside them.
pub(super) const WORKSPACE_FILES: [(&str, Ecosystem); 2] = [
    ("go.work", Ecosystem::Go),
    ("pnpm-workspace.yaml", Ecosystem::Node),
];

/// What the manifests of one folder and ecosystem say of other folders.
#[derive(Default)]
pub(super) struct NamedFolders {
    /// Patterns of members and of exceptions to them; `None` where the folder is no workspace.
    pub(super) members: Option<(Globs, Globs)>,
    pub(super) dependencies: Vec<String>,
}

impl NamedFolders {
    pub(super) fn read(
        files: &Files,
        folder: &str,
        ecosystem: Ecosystem,
    ) -> Result<Self, ReadError> {
        let text = |name| Ok(files.text(&join(folder, name))?.unwrap_or_default());
        let globs =
            |patterns: Vec<&str>| Globs::new(patterns.iter().filter_map(|it| rooted(folder, it)));
        let workspace = |toml: &Toml, table: &[&str]| {
            let listed = |key| globs(toml.words(&[table, &[key]].concat()));
            toml.has(table)
                .then(|| (listed("members"), listed("exclude")))
        };
        let resolved =
            |paths: Vec<&str>| paths.iter().filter_map(|it| resolve(folder, it)).collect();
        let (members, dependencies) = match ecosystem {
            Ecosystem::Node => {
                let package = Package::read(files, folder)?;
                let local = package.local_dependencies().map(|(_, path)| path);
                (package.member_patterns(files)?, local.collect())
            }
            Ecosystem::Cargo => {
                let toml = Toml::read(files, &join(folder, "Cargo.toml"))?;
                let own = dependencies(&toml, &[&NORMAL[..], &DEVELOPMENT].concat());
                let shared = [
                    toml.get(&["workspace", "dependencies"]),
                    toml.get(&["patch"]),
                ];
                let sources = own.iter().map(|it| it.source).chain(shared);
                (
                    workspace(&toml, &["workspace"]),
                    resolved(paths_in(sources)),
                )
            }
            Ecosystem::Python => {
                let toml = Toml::read(files, &join(folder, "pyproject.toml"))?;
                let tables = [
                    ["uv", "sources"],
                    ["poetry", "dependencies"],
                    ["poetry", "group"],
                ];
                let mut paths = paths_in(tables.map(|[tool, key]| toml.get(&["tool", tool, key])));
                let requirements = text("requirements.txt")?;
                let lines = requirements
                    .lines()
                    .map(|line| line.trim_start_matches("-e ").trim());
                paths.extend(lines.filter(|line| line.starts_with('.')));
                (
                    workspace(&toml, &["tool", "uv", "workspace"]),
                    resolved(paths),
                )
            }
            Ecosystem::Go => {
                let (module, work): (String, String) = (text("go.mod")?, text("go.work")?);
                let used: Vec<&str> = directives(&work, "use")
                    .iter()
                    .map(|words| words[0])
                    .collect();
                let replaced =
                    [directives(&module, "replace"), directives(&work, "replace")].concat();
                let targets = replaced.iter().filter_map(|words| words.last().copied());
                let members = (!used.is_empty()).then(|| (globs(used), Globs::default()));
                (
                    members,
                    resolved(targets.filter(|it| it.starts_with('.')).collect()),
                )
            }
            Ecosystem::Custom => return Ok(Self::default()),
        };
        Ok(Self {
            members,
            dependencies,
        })
    }
}

/// Each `path` key at any depth of some tables of dependencies.
fn paths_in<'a>(tables: impl IntoIterator<Item = &'a Value>) -> Vec<&'a str> {
    let (mut pending, mut paths) = (Vec::from_iter(tables), Vec::new());
    while let Some(value) = pending.pop() {
        paths.extend(value["path"].as_str());
        pending.extend(
            value
                .as_object()
                .into_iter()
                .flat_map(|table| table.values()),
        );
        pending.extend(value.as_array().into_iter().flatten());
    }
    paths
}
