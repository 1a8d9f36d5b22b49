//! Who imports whom in one tree.

use std::collections::HashMap;

use super::script::{Script, is_script, module_name};
use crate::Tree;
use crate::tree::{resolve, split};

struct Import<'a> {
    importer: &'a str,
    /// A module's name from the root or, where it was imported through an alias, the end of one.
    module: String,
    is_aliased: bool,
}

/// The imports of a tree's scripts, by the last part of the imported name.
pub(super) struct Imports<'a>(HashMap<String, Vec<Import<'a>>>);

impl<'a> Imports<'a> {
    pub(super) fn read(tree: &'a dyn Tree, folder: &str) -> Self {
        let mut imports: HashMap<String, Vec<Import<'a>>> = HashMap::new();
        let can_import = |path: &&String| {
            let is_component = [".vue", ".svelte", ".astro"]
                .iter()
                .any(|end| path.ends_with(end));
            (is_script(path) || is_component) && !path.contains("node_modules/")
        };
        for importer in tree.below(folder).iter().filter(can_import) {
            for name in Script::read(tree, importer).imports() {
                let is_aliased = !name.starts_with('.');
                let path = match name.split_once('/') {
                    _ if !is_aliased => resolve(split(importer).0, name),
                    Some((_, rest)) => Some(rest.to_owned()),
                    None => name.strip_prefix(['#', '~', '@']).map(str::to_owned),
                };
                if let Some(module) = path.as_deref().map(module_name) {
                    imports
                        .entry(split(module).1.to_owned())
                        .or_default()
                        .push(Import {
                            importer,
                            module: module.to_owned(),
                            is_aliased,
                        });
                }
            }
        }
        Self(imports)
    }

    /// The files that import `path`, or may through an alias.
    pub(super) fn importers(&self, path: &str) -> Vec<&'a str> {
        let module = module_name(path);
        let names = |import: &&Import<'_>| match module.strip_suffix(&import.module) {
            Some(start) => start.is_empty() || (import.is_aliased && start.ends_with('/')),
            None => false,
        };
        let imports = self.0.get(split(module).1).into_iter().flatten();
        imports
            .filter(names)
            .map(|import| import.importer)
            .collect()
    }
}
