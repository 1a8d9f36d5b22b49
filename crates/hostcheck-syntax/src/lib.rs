//! Comments, exports and tests read from source text.
//!
//! This is the only crate that knows tree-sitter, and none of its types appear in a signature.

pub mod code;
mod comments;
pub mod conditions;
mod decode;

mod flat;
mod language;
pub mod outline;
mod parse;
mod pieces;
pub mod regions;
pub mod rust;
pub mod shell;
pub mod suite;
pub mod suppressions;
pub mod usage;
mod walk;
mod word;

pub use comments::{Comment, CommentKind, CommentSyntax, comments};
pub use decode::decode;
pub use language::Language;
pub use parse::{MAX_SOURCE_BYTES, ParseError, is_well_formed};
