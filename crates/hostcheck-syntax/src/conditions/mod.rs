//! Code that is compiled only under a condition.
//!
//! [`read_parts`] cuts a file into the [`Part`]s that a build takes or leaves as a whole. Their
//! code has no comments or layout, so two revisions of a part can be compared as text.

mod condition;
mod go;
mod rust;
mod rust_forms;
mod tokens;

use std::ops::Range;

pub use condition::Condition;
use tokens::Tokens;

use crate::parse::parse;
use crate::{Language, ParseError};

/// One file, cut into parts.
#[derive(Debug)]
pub struct Parts {
    /// The file itself, then the parts within it. Each comes after the part that holds it.
    pub parts: Vec<Part>,
    /// Rust: the modules that it declares with `mod name;`.
    pub modules: Vec<ModuleDeclaration>,
    code: String,
}

impl Parts {
    /// All of the file's tokens, each followed by a space.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// A part's tokens. Of a module, only those before its body.
    pub fn code_of(&self, part: &Part) -> &str {
        self.code.get(part.code.clone()).unwrap_or_default()
    }

    /// The part at `position`, then each part around it.
    pub fn enclosing(&self, position: usize) -> impl Iterator<Item = &Part> {
        let outer = |part: &&Part| self.parts.get(part.parent?);
        std::iter::successors(self.parts.get(position), outer)
    }
}

/// A module, an item directly in a module, or any other code with a condition of its own.
#[derive(Debug)]
pub struct Part {
    /// What sort of code it is.
    pub kind: PartKind,
    /// The position of the part that holds it.
    pub parent: Option<usize>,
    /// What must hold for it to be compiled, besides the conditions of the parts around it.
    pub conditions: Vec<Condition>,
    /// Its first line, from 1.
    pub line: u32,
    code: Range<usize>,
}

/// What sort of code a [`Part`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PartKind {
    /// An inline module with this name, or the file itself, whose name is empty.
    Module(String),
    /// What a file repeats when code is moved into it: an import, or Go's package clause.
    Preamble,
    /// Anything else.
    Code,
}

/// Rust's `mod name;`.
#[derive(Debug)]
pub struct ModuleDeclaration {
    /// The module's name.
    pub name: String,
    /// The position of the innermost part that holds the declaration.
    pub part: usize,
    /// Each file that a `path` attribute names, with the condition of its `cfg_attr`, if any.
    pub paths: Vec<(String, Option<Condition>)>,
}

/// Cuts a file into parts. Only Rust's have conditions, and only Rust and Go have several items.
pub fn read_parts(language: Language, source: &str) -> Result<Parts, ParseError> {
    let tree = parse(language, source.as_bytes())?;
    let root = tree.root_node();
    Ok(match language {
        Language::Rust => {
            let spelling = rust_forms::spelling(root, source);
            rust::read(&Tokens::spelt(root, source, |_| false, &spelling))
        }
        Language::Go => go::read(root, source),
        _ => {
            let tokens = Tokens::new(root, source, |_| false);
            let all = tokens.part(PartKind::Code, Some(0), 0..tokens.len());
            tokens.parts(vec![tokens.file(), all], Vec::new())
        }
    })
}
