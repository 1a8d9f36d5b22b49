//! What a file takes from other files: its imports and string literals, and whether it declares tests.

mod go;
mod javascript;
mod literals;
mod model;
mod python;
mod rust;
mod words;

pub use model::{DeclaredFunction, StringLiteral, TestForm, Usage};
pub use words::{naming_words, words_of};

use crate::language::extension;
use crate::{Language, ParseError};

/// Reads one file, in the language that its extension or `#!` line names.
///
/// Of a Vue, Svelte or Astro component, the scripts are read. A file that is not JavaScript,
/// TypeScript, Python, Go or Rust uses nothing. A syntax error spoils only the code around it.
pub fn read_usage(path: &str, source: &str) -> Result<Usage, ParseError> {
    match Language::of_file(path, source.as_bytes()) {
        Some(language @ (Language::JavaScript | Language::TypeScript | Language::Tsx)) => {
            javascript::read(language, source)
        }
        Some(Language::Python) => python::read(source),
        Some(Language::Go) => go::read(source),
        Some(Language::Rust) => rust::read(source),
        _ if matches!(extension(path).as_deref(), Some("vue" | "svelte" | "astro")) => {
            javascript::read(Language::TypeScript, &javascript::component_scripts(source))
        }
        _ => Ok(Usage::default()),
    }
}
