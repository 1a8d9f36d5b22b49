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

/// Whether a path is named like test code: `tests/a.py`, `a.spec.ts`, `testutil/a.go`.
fn is_test_path(path: &str) -> bool {
    path.split(['/', '.', '_', '-']).any(|part| {
        matches!(part, "test" | "tests" | "spec" | "specs" | "conftest")
            || ["testutil", "testhelper", "testsuite"]
                .iter()
                .any(|prefix| part.starts_with(prefix))
    })
}
