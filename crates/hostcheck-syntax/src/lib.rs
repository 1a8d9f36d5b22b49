//! Comments, exports and tests read from source text.
//!
//! This is the only crate that knows tree-sitter, and none of its types appear in a signature.

mod comments;
mod decode;
mod language;
pub mod outline;
mod parallel;
mod parse;
mod pieces;
pub mod suite;
mod walk;

pub use comments::{Comment, CommentKind, CommentSyntax, comments};
pub use decode::decode;
pub use language::Language;
pub use parallel::read_in_parallel;
pub use parse::{MAX_SOURCE_BYTES, PARSE_TIME_LIMIT, ParseError, is_well_formed};
