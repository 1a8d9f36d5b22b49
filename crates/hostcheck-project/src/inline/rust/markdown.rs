//! Markdown files that a crate includes as documentation, which makes their examples doctests.

use hostcheck_syntax::rust::markdown_doctests;
use hostcheck_syntax::suite::doctest_name;
use hostcheck_tree::path::{ancestors, join, normalise, resolve, split};
use hostcheck_tree::{Files, ReadError};

use crate::cargo::MANIFEST;
use crate::inline::IsExempt;

/// Whether a crate takes doctests from this file, as with `#![doc = include_str!("../README.md")]`.
///
/// Only the usual places are searched: the root of each library, the modules of the folders above
/// the file, and a module that is named after it.
pub fn feeds_doctests(files: &Files, path: &str) -> Result<bool, ReadError> {
    let (folder, name) = split(path);
    let stem = name.split('.').next().unwrap_or(name);
    let manifests = files.paths().iter().filter(|path| path.ends_with(MANIFEST));
    let mut folders: Vec<_> = ancestors(folder)
        .chain(manifests.map(|path| split(path).0))
        .collect();
    folders.sort_unstable();
    folders.dedup();
    let names = [
        "src/lib.rs",
        "lib.rs",
        "mod.rs",
        &format!("{stem}.rs"),
        &format!("src/{stem}.rs"),
    ];
    let candidates = folders
        .iter()
        .flat_map(|folder| names.map(|name| join(folder, name)));
    for file in candidates.filter(|file| files.contains(file)) {
        if files
            .text(&file)?
            .is_some_and(|text| includes(&file, &text, path))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether `file` includes `wanted` through a `doc` attribute or the `doctest!` macro.
fn includes(file: &str, text: &str, wanted: &str) -> bool {
    let mut calls = text
        .match_indices("include_str!")
        .chain(text.match_indices("doctest!"));
    calls.any(|(at, name)| {
        let before = text[..at].trim_end().trim_end_matches('=').trim_end();
        let as_documentation = name == "doctest!" || before.ends_with("doc");
        let target = match text[at..].split('"').take(4).collect::<Vec<_>>()[..] {
            [_, "CARGO_MANIFEST_DIR", _, rest] => {
                let package = file.rsplit_once("src/").map_or("", |(package, _)| package);
                normalise(&join(package, rest))
            }
            [call, argument, ..] if !call.contains(')') => resolve(split(file).0, argument),
            _ => None,
        };
        as_documentation && target.as_deref() == Some(wanted)
    })
}

/// The base's text of an included Markdown file, if the unit changed its doctests.
pub(in crate::inline) fn restore_markdown(
    path: &str,
    base: &Files,
    unit: &Files,
    is_exempt: IsExempt<'_>,
) -> Result<Option<Vec<u8>>, ReadError> {
    let examples = |bytes: &[u8]| -> Vec<_> {
        let found = markdown_doctests(&String::from_utf8_lossy(bytes)).into_iter();
        found
            .map(|doctest| (doctest.attributes, doctest.code))
            .collect()
    };
    let Some(was) = base.read(path)? else {
        return Ok(None);
    };
    let differs = examples(&was) != examples(&unit.read(path)?.unwrap_or_default());
    let restore = differs && !is_exempt(&doctest_name(path, "")) && feeds_doctests(base, path)?;
    Ok(restore.then_some(was))
}
