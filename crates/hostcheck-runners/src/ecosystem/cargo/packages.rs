//! The manifests of one project, and how its packages depend on each other.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::MANIFEST;
use crate::Tree;
use crate::ecosystem::toml::Toml;
use crate::tree::{relative, resolve, split};

pub(super) const NORMAL: [&str; 3] = ["dependencies", "build-dependencies", "build_dependencies"];
pub(super) const DEVELOPMENT: [&str; 2] = ["dev-dependencies", "dev_dependencies"];

/// Each manifest in and below a folder, by its own folder.
pub(super) struct Packages(BTreeMap<String, Toml>);

/// One entry of a table of dependencies.
pub(super) struct Dependency<'a> {
    /// The keys that lead to it, ending in its name.
    pub(super) keys: Vec<&'a str>,
    pub(super) name: &'a str,
    pub(super) source: &'a Value,
}

/// The entries of `tables`, for every platform.
pub(super) fn dependencies<'a>(manifest: &'a Toml, tables: &[&'a str]) -> Vec<Dependency<'a>> {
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
    pub(super) fn read(tree: &dyn Tree, root: &str) -> Self {
        let manifests = tree.below(root).iter().filter(|path| {
            let inside = relative(root, path).unwrap_or_default();
            split(path).1 == MANIFEST && !inside.starts_with("vendor/")
        });
        let read = |path: &String| (split(path).0.to_owned(), Toml::read(tree, path));
        Self(manifests.map(read).collect())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &Toml)> {
        self.0.iter().map(|(folder, toml)| (folder.as_str(), toml))
    }

    /// Whether any package lists `name` in one of `tables`.
    pub(super) fn use_in(&self, tables: &[&str], name: &str) -> bool {
        let uses = |toml| dependencies(toml, tables).iter().any(|d| d.name == name);
        self.0.values().any(uses)
    }

    /// Whether a manifest names `folder` as a member or as a dependency.
    pub(super) fn is_named(&self, folder: &str) -> bool {
        self.iter().any(|(from, toml)| {
            let all = dependencies(toml, &[&NORMAL[..], &DEVELOPMENT].concat());
            let shared = toml
                .entries(&["workspace", "dependencies"])
                .map(|(_, source)| source);
            let sources = all.iter().map(|dependency| dependency.source).chain(shared);
            let paths = sources.filter_map(|source| source["path"].as_str());
            let mut paths = paths.chain(toml.words(&["workspace", "members"]));
            paths.any(|path| resolve(from, path).is_some_and(|named| named == folder))
        })
    }

    /// The folders of unpublished packages that only tests depend on, and whose names say so.
    pub(super) fn test_helpers(&self) -> BTreeSet<String> {
        let is_false = |value: &Value| value.as_bool() == Some(false);
        let privately = |toml: &Toml| is_false(toml.get(&["workspace", "package", "publish"]));
        let helps = |toml: &Toml| {
            let name = toml.get(&["package", "name"]).as_str().unwrap_or_default();
            let publish = toml.get(&["package", "publish"]);
            let says_so = |word: &str| {
                word.starts_with("test") || ["mock", "mocks", "fixtures"].contains(&word)
            };
            name.split(['-', '_']).any(says_so)
                && (is_false(publish) || publish.is_object() && self.0.values().any(privately))
                && self.use_in(&DEVELOPMENT, name)
                && !self.use_in(&NORMAL, name)
        };
        let helpers = self.iter().filter(|(_, toml)| helps(toml));
        helpers.map(|(folder, _)| folder.to_owned()).collect()
    }
}
