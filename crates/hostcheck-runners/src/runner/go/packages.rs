//! From a package's import path to its folder, and from a test's name to its file.

use std::collections::HashMap;

use hostcheck_project::go::module_path;
use hostcheck_project::is_skipped;
use hostcheck_syntax::usage::read_usage;
use hostcheck_tree::path::{join, relative, split, within};
use hostcheck_tree::{Files, ReadError};

/// The modules of a tree, as seen from the folder in which `go test` started.
pub(super) struct Modules<'a> {
    pub(super) tree: &'a Files,
    start: String,
    /// Each module's path and folder.
    modules: Vec<(String, &'a str)>,
}

impl<'a> Modules<'a> {
    pub(super) fn new(tree: &'a Files, start: String) -> Result<Self, ReadError> {
        let mut modules = Vec::new();
        for path in tree.paths().iter().filter(|path| split(path).1 == "go.mod") {
            let text = tree.text(path)?.unwrap_or_default();
            modules.extend(module_path(&text).map(|name| (name.to_owned(), split(path).0)));
        }
        Ok(Self {
            tree,
            start,
            modules,
        })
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
    pub(super) fn declarations(
        &self,
        folder: &str,
    ) -> Result<HashMap<String, (&'a str, u32)>, ReadError> {
        let mut found = HashMap::new();
        let files = self.tree.below(folder).iter();
        for path in files.filter(|path| path.ends_with("_test.go") && split(path).0 == folder) {
            let text = self.tree.text(path)?.unwrap_or_default();
            // The tests of a file that is too large to parse are named by their folder.
            let functions = read_usage(path, &text).unwrap_or_default().functions;
            for function in functions.into_iter().filter(|one| !one.is_method) {
                let line = u32::try_from(function.line).unwrap_or(u32::MAX);
                found.entry(function.name).or_insert((path.as_str(), line));
            }
        }
        Ok(found)
    }
}
