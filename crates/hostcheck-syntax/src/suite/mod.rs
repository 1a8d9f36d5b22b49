//! Tests, helpers and assertions, read from source text into one shape for every language.

mod assertion;
mod flow;
mod go;
mod javascript;
mod model;
mod python;
mod reader;
mod rust;
mod table;
mod tree;

pub use model::{Block, Claim, ClaimKind, Inert, Mark, Role, Strength, Suite, Title, Word};
pub use python::{Docstring, python_docstrings};
pub use rust::{Doctest, Import, Item, ItemKind, Outline, markdown_doctests, rust_outline};

use crate::{Language, ParseError};

/// Reads the tests of one file. A syntax error spoils only the code around it.
///
/// The path, from the repository's root, tells test code from production code and names a Python
/// module. A Markdown file is read as rustdoc reads it. Any other file without a test language has
/// no tests.
pub fn read_suite(path: &str, source: &[u8]) -> Result<Suite, ParseError> {
    let source = String::from_utf8_lossy(source);
    match Language::of_path(path) {
        Some(language @ (Language::JavaScript | Language::TypeScript | Language::Tsx)) => {
            javascript::read(language, path, &source)
        }
        Some(Language::Python) => python::read(path, &source),
        Some(Language::Rust) => rust::read(path, &source),
        Some(Language::Go) => go::read(path, &source),
        _ if path.ends_with(".md") => rust::read_markdown(&source),
        _ => Ok(Suite::default()),
    }
}

/// Whether a path is named like test code: `tests/a.py`, `a_test.rs`, `testutil/a.rs`, `a.spec.ts`.
///
/// A product may well have a `spec` or a `test_runner`, whose assertions are its own.
fn is_test_path(path: &str) -> bool {
    let in_script = !path.ends_with(".py") && !path.ends_with(".rs");
    path.split(['/', '.']).any(|part| {
        let squeezed = part.replace(['_', '-'], "");
        matches!(squeezed.as_str(), "test" | "tests" | "conftest")
            || ["testutil", "testhelper", "testsupport", "testsuite"]
                .iter()
                .any(|prefix| squeezed.starts_with(prefix))
            || in_script && matches!(part, "spec" | "specs")
    }) || ["_test.", "_tests."]
        .iter()
        .any(|suffix| path.contains(suffix))
}
