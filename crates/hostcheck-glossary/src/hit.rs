use std::ops::Range;

use crate::Term;

/// How many bytes of its line a hit keeps on each side.
const CONTEXT_BYTES: usize = 200;

/// One use of a refused word.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The line where it starts, from 1.
    pub line: usize,
    /// The character of that line where it starts, from 1.
    pub column: usize,
    /// The line where it ends, which differs when a phrase is broken across lines.
    pub end_line: usize,
    /// The word or phrase, as the glossary spells it.
    pub word: String,
    /// The word or phrase, as the text spells it.
    pub found: String,
    /// What to say instead.
    pub replacement: Option<String>,
    /// The prose on its lines, without comment markers, code or repeated spaces.
    pub context: String,
}

/// Turns rising offsets into lines and columns, in one pass over the source.
pub(crate) struct Locator<'s> {
    source: &'s str,
    offset: usize,
    line: usize,
    column: usize,
}

impl<'s> Locator<'s> {
    pub(crate) fn new(source: &'s str) -> Self {
        Self {
            source,
            offset: 0,
            line: 1,
            column: 1,
        }
    }

    pub(crate) fn advance_to(&mut self, offset: usize) -> (usize, usize) {
        let passed = self.source.get(self.offset..offset).unwrap_or_default();
        let breaks = passed.bytes().filter(|&byte| byte == b'\n').count();
        let last_line = passed.rsplit('\n').next().unwrap_or_default();
        self.line += breaks;
        self.column = if breaks > 0 { 1 } else { self.column } + last_line.chars().count();
        self.offset = self.offset.max(offset);
        (self.line, self.column)
    }

    /// The hit at `span` of `prose`, which starts at `start` in the source.
    pub(crate) fn hit(
        &mut self,
        start: usize,
        prose: &str,
        span: Range<usize>,
        term: &Term,
    ) -> Hit {
        let (line, column) = self.advance_to(start + span.start);
        let from = prose.ceil_char_boundary(span.start.saturating_sub(CONTEXT_BYTES));
        let to = prose.floor_char_boundary(span.end + CONTEXT_BYTES);
        let from = prose[from..span.start]
            .rfind('\n')
            .map_or(from, |at| from + at);
        let to = prose[span.end..to]
            .find('\n')
            .map_or(to, |at| span.end + at);
        Hit {
            line,
            column,
            end_line: line + prose[span.clone()].matches('\n').count(),
            word: term.word.clone(),
            found: single_spaced(&prose[span]),
            replacement: term.replacement.clone(),
            context: single_spaced(&prose[from..to]),
        }
    }
}

pub(crate) fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
