//! Comments, exports and tests read from source text.
//!
//! This is the only crate that knows tree-sitter, and none of its types appear in a signature.

mod language;
mod parse;
pub mod suite;

pub use language::Language;
pub use parse::{MAX_SOURCE_BYTES, PARSE_TIME_LIMIT, ParseError};
