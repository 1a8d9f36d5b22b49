//! Keeps a syntax error from spreading.
//!
//! Error recovery can fold the rest of a file into one broken declaration. So a file with an
//! error is cut where a declaration starts in the first column, and each piece is parsed alone.

use tree_sitter::{Node, Point, Range, Tree};

use crate::parse::BoundedParser;
use crate::walk::descend;
use crate::{Language, ParseError};

/// The file as one tree, or as several in source order. Positions are those of the file.
pub(crate) fn parse_in_pieces(language: Language, source: &str) -> Result<Vec<Tree>, ParseError> {
    let mut parser = BoundedParser::new(language, source.as_bytes())?;
    let whole = parser.parse(None)?;
    let cuts = if whole.root_node().has_error() {
        cuts(language, source, whole.root_node())
    } else {
        Vec::new()
    };
    if cuts.is_empty() {
        return Ok(vec![whole]);
    }
    let end = (source.len(), whole.root_node().end_position());
    let mut start = (0, Point::default());
    let mut parse_until = |end: (usize, Point)| {
        let (start_byte, start_point) = std::mem::replace(&mut start, end);
        parser.parse(Some(Range {
            start_byte,
            start_point,
            end_byte: end.0,
            end_point: end.1,
        }))
    };
    cuts.into_iter()
        .chain([end])
        .map(&mut parse_until)
        .collect()
}

fn cuts(language: Language, source: &str, root: Node<'_>) -> Vec<(usize, Point)> {
    let openers = declaration_openers(language);
    if openers.is_empty() {
        return Vec::new();
    }
    let mut intact = intact_spans(root).into_iter().peekable();
    let mut cuts = Vec::new();
    let (mut offset, mut follows_attribute) = (0, false);
    for (row, line) in source.split_inclusive('\n').enumerate() {
        while intact.next_if(|span| span.end <= offset).is_some() {}
        let is_enclosed = intact.peek().is_some_and(|span| span.start < offset);
        let is_attribute = line.starts_with('@') || line.starts_with("#[");
        let first_word = line
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next();
        if is_attribute || first_word.is_some_and(|word| openers.contains(&word)) {
            if offset > 0 && !is_enclosed && !follows_attribute {
                cuts.push((offset, Point::new(row, 0)));
            }
            follows_attribute = is_attribute;
        } else if first_word.is_some_and(|word| !word.is_empty()) {
            follows_attribute = false;
        }
        offset += line.len();
    }
    cuts
}

/// What must not be cut: all before the first error, and each comment and string after it.
fn intact_spans(root: Node<'_>) -> Vec<std::ops::Range<usize>> {
    let mut spans = Vec::new();
    let mut before_error = !root.is_error();
    descend(root, |node, depth| {
        if depth == 0 {
            return true;
        }
        before_error &= !node.has_error();
        let spans_lines = node.start_position().row < node.end_position().row;
        let is_text = ["comment", "string"]
            .iter()
            .any(|kind| node.kind().contains(kind));
        if spans_lines && (before_error || is_text && !node.has_error()) {
            spans.push(node.byte_range());
            return false;
        }
        spans_lines
    });
    spans
}

fn declaration_openers(language: Language) -> &'static [&'static str] {
    match language {
        Language::JavaScript | Language::TypeScript | Language::Tsx => &[
            "async",
            "class",
            "const",
            "export",
            "exports",
            "function",
            "import",
            "interface",
            "let",
            "module",
            "type",
            "var",
        ],
        Language::Python => &["async", "class", "def", "from", "import"],
        Language::Rust => &[
            "const", "enum", "fn", "impl", "mod", "pub", "static", "struct", "trait", "use",
        ],
        Language::Go => &["const", "func", "import", "type", "var"],
        _ => &[],
    }
}
