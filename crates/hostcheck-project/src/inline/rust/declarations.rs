//! Which file declares a Rust module's file, found by walking up from that file.

use hostcheck_syntax::rust::modules::{declared_files, declaring_files, folder_and_name};
use hostcheck_syntax::rust::{ItemKind, Items, read_items};
use hostcheck_tree::path::{ancestors, join, resolve, split};
use hostcheck_tree::{Files, ReadError};

/// How many modules are climbed from a file to its crate.
const MAX_DEPTH: usize = 32;

/// For a file that is declared under `cfg(test)`, the production file where that happens.
pub(super) fn production_file_of(tree: &Files, path: &str) -> Result<Option<String>, ReadError> {
    if !tree.contains(path) {
        return Ok(None);
    }
    let (mut file, mut outermost) = (path.to_owned(), None);
    for _ in 0..MAX_DEPTH {
        let Some((parent, for_tests)) = declaration_of(tree, &file)? else {
            break;
        };
        if for_tests {
            outermost = Some(parent.clone());
        }
        file = parent;
    }
    Ok(outermost)
}

/// The file that declares a module's file, and whether it does so only for tests.
fn declaration_of(tree: &Files, path: &str) -> Result<Option<(String, bool)>, ReadError> {
    let (folder, name) = folder_and_name(path);
    let mentions = [format!("mod {name}"), format!("{}\"", split(path).1)];
    for candidate in likely_parents(folder, name).filter(|candidate| candidate != path) {
        let text = tree
            .read(&candidate)?
            .and_then(|bytes| String::from_utf8(bytes).ok());
        let text = text.filter(|text| mentions.iter().any(|mention| text.contains(mention)));
        let Some(items) = text.and_then(|text| read_items(&text).ok()) else {
            continue;
        };
        let mut for_tests = Vec::new();
        for item in 0..items.items.len() {
            let may_be_it = files_of(&candidate, &items, item)
                .iter()
                .any(|file| file == path);
            if may_be_it && module_file(tree, &candidate, &items, item)?.as_deref() == Some(path) {
                for_tests.push(items.ancestry(item).iter().any(|outer| outer.test_only));
            }
        }
        if !for_tests.is_empty() {
            return Ok(Some((candidate, !for_tests.contains(&false))));
        }
    }
    Ok(None)
}

/// The files that may declare the module `name` in `folder`, by its name or with a `#[path]`.
fn likely_parents(folder: &str, name: &str) -> impl Iterator<Item = String> {
    let tested = ["_tests", "_test", ".test", ".tests"]
        .into_iter()
        .filter_map(move |suffix| name.strip_suffix(suffix));
    let beside = tested.map(move |tested| join(folder, &format!("{tested}.rs")));
    let above = ancestors(folder).take(3).flat_map(move |folder| {
        let namesake = join(split(folder).0, &format!("{name}.rs"));
        declaring_files(folder)
            .into_iter()
            .chain([join(folder, "src/lib.rs"), namesake])
    });
    beside.chain(above)
}

/// The file of the module that an item declares.
pub(super) fn module_file(
    tree: &Files,
    file: &str,
    items: &Items,
    item: usize,
) -> Result<Option<String>, ReadError> {
    for candidate in files_of(file, items, item) {
        // A path through a linked folder is not listed, but can be read.
        if tree.contains(&candidate) || tree.read(&candidate)?.is_some() {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

/// Where the module that an item declares may be kept. Nowhere, for any other item.
pub(super) fn files_of(file: &str, items: &Items, item: usize) -> Vec<String> {
    let declaration = &items.items[item];
    if declaration.kind != ItemKind::Module || declaration.body.is_some() {
        return Vec::new();
    }
    let names: Vec<_> = items
        .ancestry(item)
        .into_iter()
        .map(|module| &module.name)
        .collect();
    let candidates = declared_files(file, &names, declaration.path.as_deref());
    candidates
        .iter()
        .filter_map(|candidate| resolve(split(file).0, candidate))
        .collect()
}
