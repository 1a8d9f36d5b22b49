//! The oldest version of its language that a project supports.
//!
//! A linter's settings often repeat it, as in ruff's `target-version = "py39"`. That says what the
//! product is, not how strict the linter is: without the line, ruff reads it from the manifest.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use hostcheck_tree::path::{ancestors, join, split};
use hostcheck_tree::{Files, ReadError};
use regex_lite::{Captures, Regex};

use crate::cargo::MANIFEST;
use crate::go::directives::directives;
use crate::python::settings::Settings;
use crate::toml::Toml;

/// `3.9`, or Python's `py39`.
static SPELLING: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\b(py\d+|\d+\.\d+)\b").ok());

/// A major and a minor number.
type Version = (u32, u32);

/// The base's text of a file of settings, with the unit's lines that differ only by repeating a
/// newer oldest version that the unit declares; `None` where there are none.
pub(crate) fn followed_in(
    path: &str,
    base: &Files,
    unit: &Files,
) -> Result<Option<String>, ReadError> {
    let mut raised = HashMap::new();
    for folder in ancestors(split(path).0) {
        for versions in declared(base, folder)?
            .into_iter()
            .zip(declared(unit, folder)?)
        {
            if let (Some(was), Some(now)) = versions
                && was < now
            {
                raised.extend(spellings(was).into_iter().zip(spellings(now)));
            }
        }
    }
    let Some(spelling) = SPELLING.as_ref().filter(|_| !raised.is_empty()) else {
        return Ok(None);
    };
    let (Some(old), Some(new)) = (base.text(path)?, unit.text(path)?) else {
        return Ok(None);
    };
    let respelt =
        |found: &Captures<'_>| raised.get(&found[0]).map_or(&found[0], |it| it).to_owned();
    let [old_lines, new_lines] =
        [&old, &new].map(|it| HashSet::<&str>::from_iter(it.lines().map(str::trim)));
    let follow = |line: &str| {
        let moved = spelling.replace_all(line, respelt);
        let is_added = new_lines.contains(moved.trim()) && !old_lines.contains(moved.trim());
        match is_added && !new_lines.contains(line.trim()) {
            true => moved.into_owned(),
            false => line.to_owned(),
        }
    };
    let followed: String = old.split_inclusive('\n').map(follow).collect();
    Ok((followed != old).then_some(followed))
}

fn spellings((major, minor): Version) -> [String; 2] {
    [format!("{major}.{minor}"), format!("py{major}{minor}")]
}

/// The oldest versions of Python, Rust and Go that any manifest in a folder allows.
fn declared(files: &Files, folder: &str) -> Result<[Option<Version>; 3], ReadError> {
    let python = Settings::read(files, folder)?;
    let cargo = Toml::read(files, &join(folder, MANIFEST))?;
    let go_mod = files.text(&join(folder, "go.mod"))?.unwrap_or_default();
    let packages = [
        cargo.get(&["package"]),
        cargo.get(&["workspace", "package"]),
    ];
    Ok([
        oldest(python.python_requirements()),
        oldest(packages.iter().filter_map(|it| it["rust-version"].as_str())),
        oldest(directives(&go_mod, "go").iter().map(|words| words[0])),
    ])
}

/// The lowest of the lower bounds in requirements such as `<4, >=3.9`.
fn oldest<'a>(requirements: impl Iterator<Item = &'a str>) -> Option<Version> {
    let clauses = requirements
        .flat_map(|it| it.split([',', '|']))
        .map(str::trim);
    let version = |clause| {
        let (major, minor) = SPELLING.as_ref()?.find(clause)?.as_str().split_once('.')?;
        Some((major.parse().ok()?, minor.parse().ok()?))
    };
    clauses
        .filter(|it| !it.starts_with(['<', '!']))
        .filter_map(version)
        .min()
}
