//! From a package's import path to its folder, and from a test's name to its file.

use std::collections::HashMap;

use crate::Tree;
use crate::discover::is_skipped;
use crate::ecosystem::go::module_path;
use crate::tree::{join, read_text, relative, split, within};

/// The modules of a tree, as seen from the folder in which `go test` started.
pub(super) struct Modules<'a> {
    pub(super) tree: &'a dyn Tree,
    start: String,
    /// Each module's path and folder.
    modules: Vec<(String, &'a str)>,
}

impl<'a> Modules<'a> {
    pub(super) fn new(tree: &'a dyn Tree, start: String) -> Self {
        let manifests = tree.files().iter().filter(|path| split(path).1 == "go.mod");
        let modules = manifests.filter_map(|path| {
            let text = read_text(tree, path)?;
            Some((module_path(&text)?.to_owned(), split(path).0))
        });
        Self {
            modules: modules.collect(),
            tree,
            start,
        }
    }

    pub(super) fn folder(&self, package: &str) -> Option<String> {
        if package == "command-line-arguments" {
            return Some(self.start.clone());
        }
        let candidates = self.modules.iter().filter_map(|(module, root)| {
            let folder = match package == module {
                true => (*root).to_owned(),
                false => join(root, relative(module, package)?),
            };
            // Samples may bear the name of a real module.
            let rank = (
                module.len(),
                within(root, &self.start),
                !is_skipped(root),
                root.len(),
            );
            (!self.tree.below(&folder).is_empty()).then_some((rank, folder))
        });
        candidates.max().map(|(_, folder)| folder)
    }

    /// The file and line of each function that a folder's test files declare.
    pub(super) fn declarations(&self, folder: &str) -> HashMap<String, (&'a str, u32)> {
        let mut found = HashMap::new();
        let files = self.tree.below(folder).iter();
        for path in files.filter(|path| path.ends_with("_test.go") && split(path).0 == folder) {
            let text = read_text(self.tree, path).unwrap_or_default();
            for (line, number) in text.lines().zip(1..) {
                let signature = line.trim_start().strip_prefix("func ");
                if let Some((name, _)) = signature.and_then(|rest| rest.split_once('(')) {
                    found
                        .entry(name.trim().to_owned())
                        .or_insert((path.as_str(), number));
                }
            }
        }
        found
    }
}
