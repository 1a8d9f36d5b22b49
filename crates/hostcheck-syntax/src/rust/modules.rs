//! Which file holds which Rust module. These functions name candidates, and read nothing.

use hostcheck_tree::path::{join, split};

/// The usual names of a crate's root file.
pub const ROOT_FILES: [&str; 2] = ["lib.rs", "main.rs"];

/// Whether a file keeps its modules beside it, and not in a folder that is named after it.
fn owns_folder(file: &str) -> bool {
    let name = split(file).1;
    name == "mod.rs" || ROOT_FILES.contains(&name)
}

fn path_below(folder: &str, names: &[impl AsRef<str>]) -> String {
    let names = names.iter().map(AsRef::as_ref);
    names.fold(folder.to_owned(), |path, name| join(&path, name))
}

fn files_below(folder: &str, names: &[impl AsRef<str>]) -> [String; 2] {
    let module = path_below(folder, names);
    [format!("{module}.rs"), format!("{module}/mod.rs")]
}

/// The two files that may hold the module `names` of the crate whose root file is `root`.
pub fn files_in_crate(root: &str, names: &[impl AsRef<str>]) -> [String; 2] {
    files_below(split(root).0, names)
}

/// Where a `mod x;` in `file` may lead, as paths from the folder of `file`. The first that exists
/// is the module's file.
///
/// `names` are the inline modules around the declaration, then `x`. `path` is the value of its
/// `#[path]`.
///
/// ```
/// use hostcheck_syntax::rust::modules::declared_files;
///
/// let files = declared_files("src/cart.rs", &["tests"], None);
/// assert_eq!(files, ["cart/tests.rs", "cart/tests/mod.rs", "tests.rs", "tests/mod.rs"]);
/// ```
pub fn declared_files(file: &str, names: &[impl AsRef<str>], path: Option<&str>) -> Vec<String> {
    let own_folder = if owns_folder(file) {
        ""
    } else {
        split(file).1.trim_end_matches(".rs")
    };
    match (names.split_last(), path) {
        (None, _) => Vec::new(),
        (Some((_, [])), Some(path)) => vec![path.to_owned()],
        (Some((_, inline)), Some(path)) => vec![join(&path_below(own_folder, inline), path)],
        // A file of any name keeps its modules beside it if it is a crate's root, or if a
        // `#[path]` leads to it.
        (Some(_), None) => [own_folder, ""]
            .into_iter()
            .flat_map(|folder| files_below(folder, names))
            .collect(),
    }
}

/// The folder that a file's module lies in, and the module's name: `src` and `cart` for both
/// `src/cart.rs` and `src/cart/mod.rs`.
pub fn folder_and_name(file: &str) -> (&str, &str) {
    if owns_folder(file) {
        split(split(file).0)
    } else {
        split(file.trim_end_matches(".rs"))
    }
}

/// The files that may declare the modules which lie in `folder`.
pub fn declaring_files(folder: &str) -> Vec<String> {
    let inside = ["mod.rs"]
        .into_iter()
        .chain(ROOT_FILES)
        .map(|name| join(folder, name));
    inside
        .chain((!folder.is_empty()).then(|| format!("{folder}.rs")))
        .collect()
}

/// The module path of a file that is named from the folder of its crate's root.
pub fn module_path(file: &str) -> impl Iterator<Item = &str> {
    let module = if owns_folder(file) {
        split(file).0
    } else {
        file.trim_end_matches(".rs")
    };
    module.split('/').filter(|name| !name.is_empty())
}
