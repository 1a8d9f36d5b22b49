//! The oldest version of its language that a project supports.
//!
//! A linter's settings often repeat it, as in ruff's `target-version = "py39"`. That says what the
//! product is, not how strict the linter is: without the line, ruff reads it from the manifest.

use std::collections::HashSet;
use std::sync::LazyLock;

use hostcheck_tree::path::{ancestors, join, split};
use hostcheck_tree::{Files, ReadError};
use regex_lite::{Captures, Regex};

use crate::cargo::MANIFEST;
use crate::go::directives::directives;
use crate::python::settings::Settings;
use crate::toml::Toml;

/// `3.9`, or Python's `py39`.
static VERSION: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"py\d+|\d+\.\d+").ok());

/// The base's text of a file of settings, with the unit's lines that differ only by repeating the
/// unit's oldest version in place of the base's; `None` where there are none.
pub(crate) fn followed_in(
    path: &str,
    base: &Files,
    unit: &Files,
) -> Result<Option<String>, ReadError> {
    let (Some(old), Some(new), Some(version)) = (base.text(path)?, unit.text(path)?, &*VERSION)
    else {
        return Ok(None);
    };
    let mut spellings = Vec::new();
    for folder in ancestors(split(path).0) {
        for versions in declared(base, folder)?
            .into_iter()
            .zip(declared(unit, folder)?)
        {
            if let (Some(was), Some(now)) = versions {
                let tags = [&was, &now].map(|it| format!("py{}", it.replace('.', "")));
                spellings.extend([tags, [was, now]]);
            }
        }
    }
    let respelt = |found: &Captures<'_>| {
        let spelling = spellings.iter().find(|[was, _]| *was == found[0]);
        spelling.map_or(&found[0], |[_, now]| now).to_owned()
    };
    let [old_lines, new_lines] =
        [&old, &new].map(|it| HashSet::<&str>::from_iter(it.lines().map(str::trim)));
    let follow = |line: &str| {
        let moved = version.replace_all(line, respelt);
        let is_added = new_lines.contains(moved.trim()) && !old_lines.contains(moved.trim());
        match is_added && !new_lines.contains(line.trim()) {
            true => moved.into_owned(),
            false => line.to_owned(),
        }
    };
    let followed: String = old.split_inclusive('\n').map(follow).collect();
    Ok((followed != old).then_some(followed))
}

/// The versions of Python, Rust and Go that the manifests in a folder ask for, such as `3.9`.
fn declared(files: &Files, folder: &str) -> Result<[Option<String>; 3], ReadError> {
    let python = Settings::read(files, folder)?;
    let cargo = Toml::read(files, &join(folder, MANIFEST))?;
    let go_mod = files.text(&join(folder, "go.mod"))?.unwrap_or_default();
    let rust = [
        &["package", "rust-version"][..],
        &["workspace", "package", "rust-version"],
    ];
    let requirements = [
        python.python_requirement(),
        rust.into_iter().find_map(|keys| cargo.get(keys).as_str()),
        directives(&go_mod, "go").first().map(|words| words[0]),
    ];
    let lower_bound = |requirement: &str| {
        let mut clauses = requirement.split(',').map(str::trim);
        let clause = clauses.find(|it| !it.starts_with(['<', '!']))?;
        Some(VERSION.as_ref()?.find(clause)?.as_str().to_owned())
    };
    Ok(requirements.map(|it| it.and_then(lower_bound)))
}
