//! Files of a Go package that the build constraints left out.

use std::collections::BTreeSet;

use hostcheck_syntax::Language;
use hostcheck_tree::path::{ancestors, join, relative, split};
use hostcheck_tree::{Files, ReadError};

use super::left_out::{self, has_new_code};
use super::{Change, Unbuilt, UnbuiltCause, is_sample};
use crate::Ecosystem;

/// Tags that keep a file out of every build: a generator, a list of tools, a fuzz target, and
/// what only `go generate` looks at.
const NO_BUILD_TAGS: [&str; 4] = ["ignore", "tools", "gofuzz", "generate"];
/// What go compiles beside a package's Go files.
const OTHER_SOURCES: [&str; 5] = [".s", ".c", ".cc", ".cpp", ".cxx"];

pub(super) fn unbuilt(change: &Change<'_>) -> Result<Vec<Unbuilt>, ReadError> {
    let is_included =
        |path: &str| (change.runs.iter()).any(|(_, built)| built.go_files.contains(path));
    // Nothing within a Go file is conditional, so one that was let in needs no options.
    let none = BTreeSet::new();
    let options = |path| Vec::from_iter(is_included(path).then_some(&none));
    let sources = change.present().filter(|path| path.ends_with(".go"));
    let files: Vec<_> = sources.map(|path| (path, options(path))).collect();

    let mut paths = Vec::new();
    if files.iter().any(|(_, options)| options.is_empty()) {
        let changed = left_out::changed(change, Language::Go, &files)?;
        paths.extend(changed.iter().map(|file| file.path));
    }
    for path in change.present() {
        let is_other = OTHER_SOURCES.iter().any(|end| path.ends_with(end));
        if is_other && is_in_package(change, path) && has_new_code(change, path)? {
            paths.push(path);
        }
    }
    let mut found = Vec::new();
    for path in paths.into_iter().filter(|path| !is_included(path)) {
        found.extend(cause(change, path)?.map(|cause| Unbuilt {
            path: path.to_owned(),
            line: None,
            cause,
        }));
    }
    Ok(found)
}

/// Whether a file lies beside Go files.
pub(super) fn is_in_package(change: &Change<'_>, path: &str) -> bool {
    let folder = split(path).0;
    let mut near = change.unit.below(folder).iter();
    near.any(|other| other.ends_with(".go") && split(other).0 == folder)
}

/// The folder of the module that holds a file.
pub(super) fn module_of<'p>(files: &Files, path: &'p str) -> Option<&'p str> {
    ancestors(split(path).0).find(|folder| files.contains(&join(folder, "go.mod")))
}

/// Why a file was not let in; `None` where it is not meant to be.
fn cause(change: &Change<'_>, path: &str) -> Result<Option<UnbuiltCause>, ReadError> {
    let Some(module) = module_of(change.unit, path) else {
        return Ok(None);
    };
    // Go itself passes over these names.
    let mut names = relative(module, path).unwrap_or(path).split('/');
    let is_passed_over = names.any(|name| name.starts_with(['_', '.']) || name == "vendor");
    let text = change.unit.text(path)?.unwrap_or_default();
    let mut heading = text
        .lines()
        .take_while(|line| !line.starts_with("package "));
    let constraint = heading.find_map(|line| {
        let line = line
            .strip_prefix("//go:build ")
            .or(line.strip_prefix("// +build "))?;
        Some(line.trim().to_owned())
    });
    let is_for_no_build = constraint.as_ref().is_some_and(|line| {
        !line.contains("||")
            && line
                .split("&&")
                .any(|tag| NO_BUILD_TAGS.contains(&tag.trim()))
    });
    if is_passed_over || is_for_no_build || is_sample(module, path) {
        return Ok(None);
    }
    if (change.runs.iter()).any(|(_, built)| built.go_modules.contains(module)) {
        return Ok(Some(UnbuiltCause::GoConstraint(constraint)));
    }
    let mut runs = change.runs_over(path, Ecosystem::Go);
    let is_expected =
        runs.any(|(root, ..)| root == module) && change.expects_compiler(path, Ecosystem::Go);
    Ok(is_expected.then_some(UnbuiltCause::CompilerNotSeen("go")))
}
