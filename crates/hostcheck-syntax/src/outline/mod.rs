//! What a module binds to each name, as far as its own text says.
//!
//! Every language is reduced to the same few [`Value`]s. What lies in other files stays an
//! [`Import`], for a resolver to follow.

mod builder;
mod go;
mod javascript;
mod model;
mod python;
mod rust;

pub use model::{Dialect, Import, Object, Outline, Shape, Signature, StarNames, Value, ValueId};

use tree_sitter::Node;

use crate::pieces::parse_in_pieces;
use crate::walk::parts;
use crate::{Language, ParseError};
use builder::Builder;

/// How deep expressions, branches and inline modules are followed.
const MAX_NESTING: usize = 100;

/// Outlines a module. `is_es_module` says that JavaScript is an ES module whatever its syntax.
pub fn outline(
    language: Language,
    source: &str,
    is_es_module: bool,
) -> Result<Outline, ParseError> {
    let read = match language {
        Language::Go => go::outline,
        Language::JavaScript | Language::TypeScript | Language::Tsx if is_es_module => {
            javascript::es_module
        }
        Language::JavaScript => javascript::script,
        Language::TypeScript | Language::Tsx => javascript::typescript,
        Language::Python => python::outline,
        Language::Rust => rust::outline,
        _ => return Err(ParseError::NoGrammar(language)),
    };
    let trees = parse_in_pieces(language, source)?;
    let roots = trees.iter().map(|tree| tree.root_node());
    let statements: Vec<Node<'_>> = roots
        .flat_map(|root| {
            if root.is_error() {
                vec![root]
            } else {
                parts(root)
            }
        })
        .collect();
    Ok(read(Builder::new(source, &statements), &statements))
}
