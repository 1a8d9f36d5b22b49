//! Native source of a Python or Node package, which its test command does not compile by itself.

use std::collections::BTreeSet;

use hostcheck_syntax::Language;
use hostcheck_tree::ReadError;
use hostcheck_tree::path::{join, relative, split, within};

use super::left_out::has_new_code;
use super::targets::package_of;
use super::{Change, Unbuilt, UnbuiltCause, go, is_sample};
use crate::Ecosystem;
use crate::cargo::packages::{NORMAL, dependencies};

/// Crates through which Rust becomes a module of Python's or Node's.
const BINDINGS: [&str; 5] = ["cpython", "napi", "neon", "pyo3", "pyo3-ffi"];

/// Whether a file is in a language that extensions are written in.
pub fn is_native_source(path: &str) -> bool {
    let language = Language::of_path(path);
    matches!(language, Some(Language::C | Language::Cpp | Language::Rust))
        || [".pyx", ".pxd", ".pxi"]
            .iter()
            .any(|end| path.ends_with(end))
}

pub(super) fn unbuilt(change: &Change<'_>) -> Result<Vec<Unbuilt>, ReadError> {
    let mut found = Vec::new();
    for path in change.present().filter(|path| is_native_source(path)) {
        let runs = [Ecosystem::Python, Ecosystem::Node].map(|one| change.runs_over(path, one));
        let runs: Vec<_> = runs.into_iter().flatten().collect();
        let Some(root) = runs.iter().map(|(root, ..)| *root).max() else {
            continue;
        };
        if is_sample(root, path) || !is_extension(change, root, path)? {
            continue;
        }
        let made: BTreeSet<&String> = runs
            .iter()
            .flat_map(|(.., built)| &built.binaries)
            .collect();
        let is_built = match module_name(path, &change.unit.text(path)?.unwrap_or_default()) {
            Some(module) => made
                .iter()
                .any(|name| name.split('.').next() == Some(&module)),
            None => !made.is_empty(),
        };
        if !is_built && has_new_code(change, path)? {
            found.push(Unbuilt {
                path: path.to_owned(),
                line: None,
                cause: UnbuiltCause::ExtensionNotBuilt,
            });
        }
    }
    Ok(found)
}

/// Whether a native file is for the package at `root` to build, and not for cargo or go.
fn is_extension(change: &Change<'_>, root: &str, path: &str) -> Result<bool, ReadError> {
    // C below a folder of tests is what a parser or a compiler is tried on.
    let mut folders = relative(root, path).unwrap_or(path).split('/');
    if folders.any(|name| ["test", "tests", "__tests__"].contains(&name)) {
        return Ok(false);
    }
    let package = package_of(change.unit, path)?;
    if path.ends_with(".rs") {
        // Where the binding is optional, the crate is a library that cargo's own tests judge.
        return Ok(package.is_some_and(|(folder, manifest)| {
            let mut all = dependencies(&manifest, &NORMAL[..1]).into_iter();
            within(&join(folder, "src"), path)
                && manifest.words(&["lib", "crate-type"]).contains(&"cdylib")
                && all.any(|one| BINDINGS.contains(&one.name) && one.source["optional"] != true)
        }));
    }
    let has_build_script = package.is_some_and(|(folder, manifest)| {
        let script = manifest.get(&["package", "build"]).as_str();
        change
            .unit
            .contains(&join(folder, script.unwrap_or("build.rs")))
    });
    Ok(!has_build_script && !go::is_in_package(change, path))
}

/// The Python module that a file defines, which its binary is then named for.
fn module_name(path: &str, text: &str) -> Option<String> {
    if let Some(stem) = split(path).1.strip_suffix(".pyx") {
        return stem.rsplit('.').next().map(String::from);
    }
    let (before, rest) = text.split_once("PyInit_")?;
    let (name, _) = rest.split_once('(')?;
    let is_name = name
        .trim_end()
        .chars()
        .all(|c| c.is_alphanumeric() || c == '_');
    let is_defined = is_name && before.trim_end().ends_with("PyMODINIT_FUNC");
    is_defined.then(|| name.trim_end().to_owned())
}
