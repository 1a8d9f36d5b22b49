//! What a file computes, in one form for JavaScript, TypeScript, Python, Rust and Go.
//!
//! Comments and types are left out. A `switch`, a `match` and a conditional expression all become a
//! [`Form::Branch`], so that a rule on branches is written once.

mod go;
mod javascript;
mod literal;
mod model;
mod python;
mod reader;
mod rust;

pub use model::{Code, Form, Operator};

use crate::parse::parse;
use crate::{Language, ParseError};
use reader::Reader;

/// Code that is nested deeper than this becomes [`Form::TooDeep`], so a reader may recurse.
pub const MAX_DEPTH: usize = 100;

/// Whether [`read_code`] reads files with this extension.
pub fn is_readable(path: &str) -> bool {
    Language::of_path(path).and_then(rules_of).is_some()
}

/// Reads one file, in the language that its extension names. Any other file is an empty block.
///
/// A syntax error spoils only the code around it.
pub fn read_code(path: &str, source: &str) -> Result<Code, ParseError> {
    let known = Language::of_path(path).and_then(|language| Some((language, rules_of(language)?)));
    let Some((language, rules)) = known else {
        return Ok(Code {
            form: Form::Block,
            parts: Vec::new(),
            line: 1,
            bytes: 0..0,
        });
    };
    let tree = match language {
        Language::Rust => parse(language, &rust::with_macros_as_calls(source))?,
        _ => parse(language, source.as_bytes())?,
    };
    Ok(Reader::new(source, rules).all(Form::Block, tree.root_node()))
}

fn rules_of(language: Language) -> Option<reader::Rules> {
    match language {
        Language::JavaScript | Language::TypeScript | Language::Tsx => Some(javascript::read),
        Language::Python => Some(python::read),
        Language::Rust => Some(rust::read),
        Language::Go => Some(go::read),
        _ => None,
    }
}
