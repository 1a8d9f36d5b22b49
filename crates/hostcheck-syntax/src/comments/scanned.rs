//! Comments of the languages where it is enough to tell them from strings.

use super::{Comment, past};

/// The comment markers and string forms of a language.
pub(super) struct Lexicon {
    line_marker: Option<&'static str>,
    has_blocks: bool,
    /// If a string or the like starts at the offset, the offset past it.
    skip_literal: fn(&str, usize) -> Option<usize>,
}

impl Lexicon {
    pub(super) const C: Self = Self {
        line_marker: Some("//"),
        has_blocks: true,
        skip_literal: c_literal,
    };
    pub(super) const CSS: Self = Self {
        line_marker: None,
        has_blocks: true,
        skip_literal: css_literal,
    };
    pub(super) const SCSS: Self = Self {
        line_marker: Some("//"),
        ..Self::CSS
    };
    pub(super) const SQL: Self = Self {
        line_marker: Some("--"),
        has_blocks: true,
        skip_literal: sql_literal,
    };
    pub(super) const TOML: Self = Self {
        line_marker: Some("#"),
        has_blocks: false,
        skip_literal: toml_literal,
    };

    pub(super) fn comments(&self, source: &str) -> Vec<Comment> {
        let mut found = Vec::new();
        let mut at = 0;
        while let Some(rest @ [_, ..]) = source.as_bytes().get(at..) {
            let end = if self
                .line_marker
                .is_some_and(|it| rest.starts_with(it.as_bytes()))
            {
                past(source, at, "\n")
            } else if self.has_blocks && rest.starts_with(b"/*") {
                past(source, at + 2, "*/")
            } else {
                at = (self.skip_literal)(source, at).unwrap_or(at + 1);
                continue;
            };
            found.push(Comment::at(source, at..end));
            at = end;
        }
        found
    }
}

/// The offset past a string that opens at `start`.
///
/// A string that cannot span lines ends with its line, so that one stray quote hides little.
fn past_string(source: &str, start: usize, quote: &str, escapes: bool, spans_lines: bool) -> usize {
    let mut at = start + quote.len();
    loop {
        match source.as_bytes().get(at..).unwrap_or_default() {
            [] => return source.len(),
            [b'\\', b'\r', b'\n', ..] if escapes => at += 3,
            [b'\\', ..] if escapes => at += 2,
            [b'\n', ..] if !spans_lines => return at,
            rest if rest.starts_with(quote.as_bytes()) => return at + quote.len(),
            _ => at += 1,
        }
    }
}

fn c_literal(source: &str, at: usize) -> Option<usize> {
    match source.as_bytes()[at] {
        b'"' => Some(past_string(source, at, "\"", true, false)),
        b'\'' => Some(past_string(source, at, "'", true, false)),
        _ => None,
    }
}

fn css_literal(source: &str, at: usize) -> Option<usize> {
    match &source.as_bytes()[at..] {
        [b'\\', ..] => Some(at + 2),
        [b'u' | b'U', b'r' | b'R', b'l' | b'L', b'(', rest @ ..]
            if !matches!(rest.trim_ascii_start(), [b'"' | b'\'', ..]) =>
        {
            Some(past(source, at, ")"))
        }
        _ => c_literal(source, at),
    }
}

fn toml_literal(source: &str, at: usize) -> Option<usize> {
    let rest = &source.as_bytes()[at..];
    let quote = ["\"\"\"", "'''", "\"", "'"]
        .into_iter()
        .find(|it| rest.starts_with(it.as_bytes()))?;
    let spans_lines = quote.len() == 3;
    let end = past_string(source, at, quote, rest[0] == b'"', spans_lines);
    // The text of a long string may end in quotes of its own.
    let more = source.as_bytes()[end..]
        .iter()
        .take_while(|&&b| spans_lines && b == rest[0]);
    Some(end + more.count())
}

fn sql_literal(source: &str, at: usize) -> Option<usize> {
    let (before, rest) = source.as_bytes().split_at(at);
    match rest[0] {
        b'\'' => {
            let standard = past_string(source, at, "'", false, true);
            // Dialects differ on backslashes. `\'` in the middle of a word can only be an escape.
            let (string, after) = source.as_bytes().split_at(standard);
            let escapes = matches!(before, [.., b' ' | b'(' | b',' | b'=', b'E' | b'e'])
                || string.ends_with(b"\\'") && after.first().is_some_and(u8::is_ascii_alphanumeric);
            Some(if escapes {
                past_string(source, at, "'", true, true)
            } else {
                standard
            })
        }
        b'"' => Some(past_string(source, at, "\"", false, false)),
        b'`' => Some(past_string(source, at, "`", false, false)),
        b'$' => dollar_quoted(source, at),
        _ => None,
    }
}

/// Skips `$tag$ … $tag$`, unless it is the body of a function or a `DO` block, which is code.
fn dollar_quoted(source: &str, at: usize) -> Option<usize> {
    let (before, rest) = source.as_bytes().split_at(at);
    let tag = rest[1..]
        .iter()
        .take_while(|&&b| b.is_ascii_alphabetic() || b == b'_')
        .count();
    let quote = source
        .get(at..at + tag + 2)
        .filter(|quote| quote.ends_with('$'))?;
    let before = before.trim_ascii_end();
    let word = before
        .iter()
        .rev()
        .take(8)
        .take_while(|b| b.is_ascii_alphabetic())
        .count();
    let word = &before[before.len() - word..];
    let opens_value = matches!(before.last(), Some(b'(' | b',' | b'=' | b'|'))
        || ["select", "is", "like", "default", "return", "then", "else"]
            .iter()
            .any(|keyword| word.eq_ignore_ascii_case(keyword.as_bytes()));
    Some(if opens_value {
        past(source, at + quote.len(), quote)
    } else {
        at + quote.len()
    })
}
