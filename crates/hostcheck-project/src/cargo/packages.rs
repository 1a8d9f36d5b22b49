//! The manifests of one project, and how its packages depend on each other.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use serde_json::Value;

use super::MANIFEST;
use crate::toml::Toml;
use hostcheck_tree::path::{relative, resolve, split};
use hostcheck_tree::{Files, ReadError};

/// The tables of what a package's source and build script depend on.
pub const NORMAL: [&str; 3] = ["dependencies", "build-dependencies", "build_dependencies"];
/// The tables of what only its tests, examples and benchmarks depend on.
pub const DEVELOPMENT: [&str; 2] = ["dev-dependencies", "dev_dependencies"];

/// Each manifest in and below a folder, by its own folder.
#[derive(Default)]
pub struct Packages {
    manifests: BTreeMap<String, Toml>,
    /// The folders that some manifest names.
    named: OnceLock<BTreeSet<String>>,
}

/// One entry of a table of dependencies.
pub struct Dependency<'a> {
    /// The keys that lead to it, ending in its name.
    pub(crate) keys: Vec<&'a str>,
    pub(crate) name: &'a str,
    /// A version, or a table that says where it comes from.
    pub source: &'a Value,
}

/// The entries of `tables`, for every platform.
pub fn dependencies<'a>(manifest: &'a Toml, tables: &[&'a str]) -> Vec<Dependency<'a>> {
    let platforms = manifest
        .entries(&["target"])
        .map(|(platform, _)| vec!["target", platform]);
    let mut found = Vec::new();
    for platform in platforms.chain([Vec::new()]) {
        for table in tables {
            let table = [&platform[..], &[table]].concat();
            found.extend(manifest.entries(&table).map(|(name, source)| Dependency {
                keys: [&table[..], &[name]].concat(),
                name,
                source,
            }));
        }
    }
    found
}

impl Packages {
    /// Reads the manifests in and below `root`, vendored ones aside.
    pub fn read(tree: &Files, root: &str) -> Result<Self, ReadError> {
        let manifests = tree.below(root).iter().filter(|path| {
            let inside = relative(root, path).unwrap_or_default();
            split(path).1 == MANIFEST && !inside.starts_with("vendor/")
        });
        let read = |path: &String| Ok((split(path).0.to_owned(), Toml::read(tree, path)?));
        Ok(Self {
            manifests: manifests.map(read).collect::<Result<_, _>>()?,
            named: OnceLock::new(),
        })
    }

    /// Each folder with its manifest, parents first.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Toml)> {
        self.manifests
            .iter()
            .map(|(folder, toml)| (folder.as_str(), toml))
    }

    /// Whether any package lists `name` in one of `tables`.
    pub(crate) fn use_in(&self, tables: &[&str], name: &str) -> bool {
        let uses = |toml| dependencies(toml, tables).iter().any(|d| d.name == name);
        self.manifests.values().any(uses)
    }

    /// Whether a manifest names `folder` as a member or as a dependency.
    pub(crate) fn is_named(&self, folder: &str) -> bool {
        self.named
            .get_or_init(|| self.named_folders())
            .contains(folder)
    }

    fn named_folders(&self) -> BTreeSet<String> {
        let mut named = BTreeSet::new();
        for (from, toml) in self.iter() {
            let all = dependencies(toml, &[&NORMAL[..], &DEVELOPMENT].concat());
            let shared = toml
                .entries(&["workspace", "dependencies"])
                .map(|(_, source)| source);
            let sources = all.iter().map(|dependency| dependency.source).chain(shared);
            let paths = sources.filter_map(|source| source["path"].as_str());
            let paths = paths.chain(toml.words(&["workspace", "members"]));
            named.extend(paths.filter_map(|path| resolve(from, path)));
        }
        named
    }
}
