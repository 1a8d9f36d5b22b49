use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::Language;

/// The largest source file that is parsed.
pub const MAX_SOURCE_BYTES: usize = 8 << 20;

/// The longest that one file may take to parse.
pub const PARSE_TIME_LIMIT: Duration = Duration::from_secs(10);

/// Why a file was not parsed. A syntax error is not among the reasons.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    /// The language's cargo feature is off.
    #[error("this build has no {0:?} grammar")]
    NoGrammar(Language),
    /// The file is longer than [`MAX_SOURCE_BYTES`].
    #[error("it has {0} bytes, and the limit is {MAX_SOURCE_BYTES}")]
    TooLarge(usize),
    /// Parsing outlasted [`PARSE_TIME_LIMIT`].
    #[error("parsing it took over {} s", PARSE_TIME_LIMIT.as_secs())]
    TooSlow,
}

pub(crate) fn parse(language: Language, source: &[u8]) -> Result<Tree, ParseError> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(ParseError::TooLarge(source.len()));
    }
    let mut parser = Parser::new();
    language
        .grammar()
        .and_then(|grammar| parser.set_language(&grammar).ok())
        .ok_or(ParseError::NoGrammar(language))?;
    let deadline = Instant::now() + PARSE_TIME_LIMIT;
    let mut until_deadline = |_: &ParseState| {
        if Instant::now() < deadline {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    parser
        .parse_with_options(
            &mut |offset, _| source.get(offset..).unwrap_or_default(),
            None,
            Some(ParseOptions::new().progress_callback(&mut until_deadline)),
        )
        .ok_or(ParseError::TooSlow)
}
