use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Range, Tree};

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
    TimedParser::new(language, source)?.parse(None)
}

/// A parser for one file, whose time limit covers every parse that it makes.
pub(crate) struct TimedParser<'s> {
    parser: Parser,
    source: &'s [u8],
    deadline: Instant,
}

impl<'s> TimedParser<'s> {
    pub(crate) fn new(language: Language, source: &'s [u8]) -> Result<Self, ParseError> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(ParseError::TooLarge(source.len()));
        }
        let mut parser = Parser::new();
        language
            .grammar()
            .and_then(|grammar| parser.set_language(&grammar).ok())
            .ok_or(ParseError::NoGrammar(language))?;
        let deadline = Instant::now() + PARSE_TIME_LIMIT;
        Ok(Self {
            parser,
            source,
            deadline,
        })
    }

    /// Parses the file, or one part of it as if the rest were blank.
    pub(crate) fn parse(&mut self, part: Option<Range>) -> Result<Tree, ParseError> {
        let (source, deadline) = (self.source, self.deadline);
        if Instant::now() >= deadline {
            return Err(ParseError::TooSlow);
        }
        // Only ranges that overlap or are out of order are rejected, which one range cannot be.
        let _ = self.parser.set_included_ranges(part.as_slice());
        let mut until_deadline = |_: &ParseState| {
            if Instant::now() < deadline {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        self.parser
            .parse_with_options(
                &mut |offset, _| source.get(offset..).unwrap_or_default(),
                None,
                Some(ParseOptions::new().progress_callback(&mut until_deadline)),
            )
            .ok_or(ParseError::TooSlow)
    }
}

/// Parses a file and says whether its grammar accepts all of it.
pub fn is_well_formed(language: Language, source: &[u8]) -> Result<bool, ParseError> {
    Ok(!parse(language, source)?.root_node().has_error())
}
