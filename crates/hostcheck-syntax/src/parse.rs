use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Range, Tree};

use crate::Language;

pub use hostcheck_tree::MAX_SOURCE_BYTES;

/// The parser is handed the source in chunks of this many bytes, so that rereading can be counted.
const CHUNK_BYTES: usize = 4096;

/// How much work the parser may do for a file of `bytes` bytes.
///
/// A unit is a report of progress, which comes every hundred steps, or the reading of one chunk;
/// the two take about as long. Work is counted, and not timed, so that a busy machine changes no
/// answer. Minified code takes a unit for every 50 bytes, the densest code (`1;1;1;`) one for every
/// 12, and a file with a syntax error is parsed twice. What exceeds the budget is quadratic, such as
/// thousands of `/*` that each send the lexer to the end of the file. The fixed part is for the mild
/// form of that which honest code has: Python's lexer rereads a run of comments at each of its lines.
fn work_budget(bytes: usize) -> usize {
    100_000 + bytes / 6
}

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
    /// Parsing took far more steps than code of this size needs.
    #[error("parsing it takes too many steps for its size")]
    TooSlow,
}

pub(crate) fn parse(language: Language, source: &[u8]) -> Result<Tree, ParseError> {
    BoundedParser::new(language, source)?.parse(None)
}

/// A parser for one file, whose budget covers every parse that it makes.
pub(crate) struct BoundedParser<'s> {
    parser: Parser,
    source: &'s [u8],
    work_left: Cell<usize>,
}

impl<'s> BoundedParser<'s> {
    pub(crate) fn new(language: Language, source: &'s [u8]) -> Result<Self, ParseError> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(ParseError::TooLarge(source.len()));
        }
        let mut parser = Parser::new();
        language
            .grammar()
            .and_then(|grammar| parser.set_language(&grammar).ok())
            .ok_or(ParseError::NoGrammar(language))?;

        Ok(Self {
            parser,
            source,
            work_left: Cell::new(work_budget(source.len())),
        })
    }

    /// Parses the file, or one part of it as if the rest were blank.
    pub(crate) fn parse(&mut self, part: Option<Range>) -> Result<Tree, ParseError> {
        let (source, work_left) = (self.source, &self.work_left);
        let may_go_on = || {
            work_left.set(work_left.get().saturating_sub(1));
            work_left.get() > 0
        };
        // Only ranges that overlap or are out of order are rejected, which one range cannot be.
        let _ = self.parser.set_included_ranges(part.as_slice());
        let mut progress = |_: &ParseState| Answer::going_on(may_go_on());
        // The lexer reports no progress inside a token. An early end of the input stops it.
        let mut read = |offset: usize, _| {
            let rest = source
                .get(offset..)
                .filter(|_| may_go_on())
                .unwrap_or_default();
            &rest[..rest.len().min(CHUNK_BYTES)]
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let tree = self
            .parser
            .parse_with_options(&mut read, None, Some(options));
        tree.filter(|_| work_left.get() > 0)
            .ok_or(ParseError::TooSlow)
    }
}

/// What a progress callback returns. Inference picks the type that the linked tree-sitter asks for.
trait Answer {
    fn going_on(goes_on: bool) -> Self;
}

/// In tree-sitter 0.25, `true` stops the parse.
impl Answer for bool {
    fn going_on(goes_on: bool) -> Self {
        !goes_on
    }
}

impl Answer for ControlFlow<()> {
    fn going_on(goes_on: bool) -> Self {
        if goes_on {
            Self::Continue(())
        } else {
            Self::Break(())
        }
    }
}

/// Parses a file and says whether its grammar accepts all of it.
pub fn is_well_formed(language: Language, source: &[u8]) -> Result<bool, ParseError> {
    Ok(!parse(language, source)?.root_node().has_error())
}
