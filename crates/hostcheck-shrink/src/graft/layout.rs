//! How Rust files hang together, found by walking up from one of them.

use hostcheck_syntax::suite::{ItemKind, Outline, rust_outline};

use super::Reader;

/// How many modules are climbed from a file to its crate.
const MAX_DEPTH: usize = 32;

/// Whether a Rust file is compiled only for tests, as `#[cfg(test)] mod tests;` makes `tests.rs`.
pub fn is_test_module(path: &str, read: Reader<'_>) -> bool {
    let says_so = |bytes: Vec<u8>| {
        let text = String::from_utf8_lossy(&bytes);
        text.contains("#![cfg(")
            && rust_outline(&text).is_ok_and(|outline| outline.items[0].test_only)
    };
    path.ends_with(".rs")
        && (read(path).is_some_and(says_so) || production_file_of(path, read).is_some())
}

/// For a file that is declared under `cfg(test)`, the production file where that happens.
pub(super) fn production_file_of(path: &str, read: Reader<'_>) -> Option<String> {
    let (mut file, mut outermost) = (path.to_owned(), None);
    for _ in 0..MAX_DEPTH {
        let Some((parent, for_tests)) = declaration_of(&file, read) else {
            break;
        };
        if for_tests {
            outermost = Some(parent.clone());
        }
        file = parent;
    }
    outermost
}

/// The file that declares a module's file, and whether it does so only for tests.
fn declaration_of(path: &str, read: Reader<'_>) -> Option<(String, bool)> {
    let module = path.strip_suffix(".rs")?.trim_end_matches("/mod");
    let name = module.rsplit('/').next()?;
    let beside = ["_tests", "_test", ".test", ".tests"]
        .iter()
        .filter_map(|suffix| Some(format!("{}.rs", module.strip_suffix(suffix)?)));
    let above = folders_above(module).take(3).flat_map(|folder| {
        let files = ["mod.rs", "lib.rs", "main.rs", "src/lib.rs"].map(|file| join(folder, file));
        files.into_iter().chain([
            format!("{folder}.rs"),
            join(parent_of(folder), &format!("{name}.rs")),
        ])
    });
    beside
        .chain(above)
        .filter(|candidate| candidate != path)
        .find_map(|candidate| {
            let text = String::from_utf8(read(&candidate)?).ok()?;
            if !text.contains(&format!("mod {name}"))
                && !text.contains(&format!("{name}.rs\""))
                && !text.contains(&format!("{name}/mod.rs\""))
            {
                return None;
            }
            let outline = rust_outline(&text).ok()?;
            let declarations: Vec<_> = (0..outline.items.len())
                .filter(|&item| {
                    files_of(&candidate, &outline, item)
                        .iter()
                        .any(|file| file == path)
                })
                .collect();
            let for_tests =
                |&item: &usize| outline.ancestry(item).iter().any(|outer| outer.test_only);
            (!declarations.is_empty())
                .then(|| (candidate.clone(), declarations.iter().all(for_tests)))
        })
}

/// Where the module that an item declares may be kept. Nowhere, for any other item.
pub(super) fn files_of(file: &str, outline: &Outline, item: usize) -> Vec<String> {
    let declaration = &outline.items[item];
    if declaration.kind != ItemKind::Module || declaration.body.is_some() {
        return Vec::new();
    }
    let module = outline.path_of(item).replace("::", "/");
    match &declaration.path {
        Some(path) if declaration.parent == Some(0) => vec![join(parent_of(file), path)],
        Some(path) => vec![join(&join(module_folder(file), parent_of(&module)), path)],
        None => {
            // A binary's root has any name, and keeps its modules beside it.
            let folders = [module_folder(file)]
                .into_iter()
                .chain(Some(parent_of(file)).filter(|folder| folder.ends_with("bin")));
            folders
                .flat_map(|folder| {
                    [
                        join(folder, &format!("{module}.rs")),
                        join(folder, &format!("{module}/mod.rs")),
                    ]
                })
                .collect()
        }
    }
}

/// The folder of the modules that a file declares.
fn module_folder(file: &str) -> &str {
    match file.rsplit('/').next() {
        Some("mod.rs" | "lib.rs" | "main.rs") => parent_of(file),
        _ => file.trim_end_matches(".rs"),
    }
}

/// Whether a crate takes doctests from this file, as with `#![doc = include_str!("../README.md")]`.
pub fn feeds_doctests(path: &str, read: Reader<'_>) -> bool {
    let stem = path
        .rsplit('/')
        .next()
        .and_then(|file| file.split('.').next())
        .unwrap_or("");
    let mut folders = Vec::new();
    for folder in folders_above(path) {
        folders.push(folder.to_owned());
        // A workspace's member is one of the strings in its manifest.
        let manifest = String::from_utf8(read(&join(folder, "Cargo.toml")).unwrap_or_default())
            .unwrap_or_default();
        let members = manifest
            .split_once("members")
            .and_then(|(_, rest)| rest.split(']').next())
            .unwrap_or("");
        let paths = manifest
            .split("path = \"")
            .skip(1)
            .filter_map(|rest| rest.split('"').next());
        folders.extend(
            members
                .split('"')
                .skip(1)
                .step_by(2)
                .chain(paths)
                .map(|member| join(folder, member)),
        );
    }
    let files = [
        "src/lib.rs".to_owned(),
        "lib.rs".to_owned(),
        "mod.rs".to_owned(),
        format!("{stem}.rs"),
        format!("src/{stem}.rs"),
    ];
    let mut candidates = folders
        .iter()
        .flat_map(|folder| files.iter().map(move |file| join(folder, file)));
    candidates.any(|candidate| {
        read(&candidate)
            .is_some_and(|bytes| includes(&candidate, &String::from_utf8_lossy(&bytes), path))
    })
}

fn includes(file: &str, text: &str, wanted: &str) -> bool {
    let calls = text
        .match_indices("include_str!")
        .chain(text.match_indices("doctest!"));
    calls.into_iter().any(|(at, name)| {
        let as_documentation = name == "doctest!"
            || text[..at]
                .trim_end()
                .trim_end_matches('=')
                .trim_end()
                .ends_with("doc");
        let argument = text[at..].split(')').next().unwrap_or("");
        let target = match text[at..].split('"').take(4).collect::<Vec<_>>()[..] {
            [_, "CARGO_MANIFEST_DIR", _, rest] => join(
                file.rsplit_once("src/").map_or("", |(package, _)| package),
                rest,
            ),
            _ => join(parent_of(file), argument.split('"').nth(1).unwrap_or("")),
        };
        as_documentation && target == wanted
    })
}

fn parent_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders that hold a path, ending with the root.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent_of(path)), |folder| {
        (!folder.is_empty()).then(|| parent_of(folder))
    })
}

/// A path from the root, without `.` and `..`. It cannot leave the tree.
fn join(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts.join("/")
}
