//! Where a file's comments are.

mod html;
mod parsed;
mod scanned;
mod yaml;

use std::ops::Range;

use crate::language::extension;
use crate::{Language, MAX_SOURCE_BYTES, ParseError};
use scanned::Lexicon;

/// A kind of file whose comments can be found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CommentSyntax {
    /// A language with a grammar.
    Code(Language),
    /// Plain style sheets.
    Css,
    /// HTML and XML, with the scripts and styles inside.
    Html,
    /// Style sheets that also have `//` comments.
    Scss,
    /// SQL.
    Sql,
    /// TOML.
    Toml,
    /// YAML.
    Yaml,
}

impl CommentSyntax {
    /// The syntax of a file, if it is a known one.
    pub fn of_file(path: &str, source: &[u8]) -> Option<Self> {
        Some(match extension(path).as_deref() {
            Some("css") => Self::Css,
            Some("htm" | "html" | "svelte" | "svg" | "vue" | "xhtml" | "xml") => Self::Html,
            Some("less" | "scss") => Self::Scss,
            Some("sql") => Self::Sql,
            Some("toml") => Self::Toml,
            Some("yaml" | "yml") => Self::Yaml,
            _ => Self::Code(Language::of_file(path, source)?),
        })
    }
}

/// How a comment is delimited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommentKind {
    /// From a marker to the end of the line.
    Line,
    /// Between two markers.
    Block,
    /// The string that opens a Python module, class or function.
    Docstring,
}

/// One comment, as byte ranges of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    /// How it is delimited.
    pub kind: CommentKind,
    /// All of it, with its markers.
    pub span: Range<usize>,
    /// What lies between the markers.
    pub body: Range<usize>,
}

impl Comment {
    /// The comment at `span`, whose own markers tell its kind.
    fn at(source: &str, span: Range<usize>) -> Self {
        let text = source
            .get(span.clone())
            .unwrap_or_default()
            .trim_end_matches(['\r', '\n']);
        let block = [("/*", "*/"), ("<!--", "-->"), ("=begin", "=end")]
            .into_iter()
            .find_map(|(open, close)| Some((text.strip_prefix(open)?, close)));
        let (kind, rest, close) = match block {
            Some((rest, close)) => (
                CommentKind::Block,
                rest.strip_prefix('!').unwrap_or(rest),
                close,
            ),
            None => {
                let marker = text.chars().next().unwrap_or_default();
                let rest = text.trim_start_matches(marker);
                (
                    CommentKind::Line,
                    rest.strip_prefix('!').unwrap_or(rest),
                    "",
                )
            }
        };
        let end = span.start + text.len();
        let start = end - rest.len();
        let body = start..start + rest.strip_suffix(close).unwrap_or(rest).len();
        Self {
            kind,
            span: span.start..end,
            body,
        }
    }

    fn shifted(self, by: usize) -> Self {
        let shift = |range: Range<usize>| range.start + by..range.end + by;
        Self {
            kind: self.kind,
            span: shift(self.span),
            body: shift(self.body),
        }
    }
}

/// The comments of a file, in order. A `#!` line is not one.
pub fn comments(syntax: CommentSyntax, source: &str) -> Result<Vec<Comment>, ParseError> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(ParseError::TooLarge(source.len()));
    }
    Ok(match syntax {
        CommentSyntax::Code(language) => parsed::comments(language, source)?,
        CommentSyntax::Css => Lexicon::CSS.comments(source),
        CommentSyntax::Html => html::comments(source)?,
        CommentSyntax::Scss => Lexicon::SCSS.comments(source),
        CommentSyntax::Sql => Lexicon::SQL.comments(source),
        CommentSyntax::Toml => Lexicon::TOML.comments(source),
        CommentSyntax::Yaml => yaml::comments(source),
    })
}

/// The offset just past the first `needle` at or after `from`, or the end of the source.
fn past(source: &str, from: usize, needle: &str) -> usize {
    let rest = source.as_bytes().get(from..).unwrap_or_default();
    memchr::memmem::find(rest, needle.as_bytes())
        .map_or(source.len(), |at| from + at + needle.len())
}
