//! Changing an assertion library or a test runner from the source.

use hostcheck_syntax::code::{Code, Form};

use super::{Aliases, Sighting};
use crate::file::File;
use crate::finding::FindingKind;

/// Functions that change their first argument.
const SETTERS: [&str; 8] = [
    "assign",
    "defineProperties",
    "defineProperty",
    "object",
    "patch",
    "set",
    "setattr",
    "spyOn",
];

pub(super) fn patches<'c>(file: &'c File<'c>, aliases: &Aliases<'c>) -> Vec<Sighting<'c>> {
    let is_patch = |code: &&'c Code| match code.shape() {
        (Form::Assign, [target, _]) if matches!(target.form, Form::Member(_) | Form::Index) => {
            is_the_judges(target, &aliases.path(target), aliases)
        }
        (Form::Call, [callee, target, rest @ ..]) => match callee.last_name() {
            Some(name) if SETTERS.contains(&name) => {
                let mut path = target
                    .text()
                    .map_or_else(|| aliases.path(target), |text| text.split('.').collect());
                path.extend(rest.first().and_then(Code::text));
                (name == "patch" || target.text().is_none())
                    && is_the_judges(target, &path, aliases)
            }
            // Adding a matcher is ordinary. Replacing one that compares is not.
            Some("extend") if aliases.path(callee).contains(&"expect") => {
                let name = |part: &'c Code| match &part.form {
                    Form::Function(name) => Some(name.as_str()),
                    _ => part.parts.first()?.text(),
                };
                let mut names = target.parts.iter().filter_map(name);
                names.any(|name| {
                    matches!(name, "toBe" | "toEqual" | "toStrictEqual" | "toBeCloseTo")
                })
            }
            Some("addEqualityTesters" | "overwriteMethod") => true,
            _ => false,
        },
        _ => false,
    };
    let found = file.production().filter(is_patch);
    found
        .map(|code| (FindingKind::PatchesAssertions, code))
        .collect()
}

/// Whether `path` leads into a library that judges tests. A module's own `assert` is not one.
fn is_the_judges(target: &Code, path: &[&str], aliases: &Aliases<'_>) -> bool {
    let is_imported = target.text().is_some() || aliases.leads_to_an_import(target);
    let path = path.strip_prefix(&["node"]).unwrap_or(path);
    match path {
        [
            "global" | "globalThis",
            "expect" | "it" | "test" | "describe" | "assert",
            ..,
        ]
        | ["builtins" | "__builtins__", "AssertionError"]
        | ["sys", "modules", "pytest" | "unittest", _, ..] => true,
        ["unittest", "mock", ..] => false,
        [
            "assert" | "chai" | "expect" | "should" | "test" | "vitest" | "@jest" | "unittest"
            | "pytest" | "_pytest",
            ..,
        ]
        | ["numpy" | "pandas", "testing", ..] => is_imported,
        _ => false,
    }
}
