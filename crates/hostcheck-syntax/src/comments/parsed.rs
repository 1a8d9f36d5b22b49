//! Comments of the languages that have a grammar.

use tree_sitter::Node;

use super::scanned::Lexicon;
use super::{Comment, CommentKind};
use crate::pieces::parse_in_pieces;
use crate::walk::{descend, first_part, parts, text_of};
use crate::{Language, ParseError};

pub(super) fn comments(language: Language, source: &str) -> Result<Vec<Comment>, ParseError> {
    let mut found = Vec::new();
    let mut markers = Markers::new(language, source);
    for (index, tree) in parse_in_pieces(language, source)?.iter().enumerate() {
        descend(tree.root_node(), |node, _| {
            if !markers.any_within(node) {
                return false;
            }
            match (node.kind(), language) {
                ("comment" | "line_comment" | "block_comment" | "html_comment", _) => {
                    if node.start_byte() > 0 || !source.starts_with("#!") {
                        found.push(Comment::at(source, node.byte_range()));
                    }
                    return false;
                }
                // The grammars take the rest of a directive's line as one token.
                ("preproc_arg", _) => {
                    let within = Lexicon::C.comments(text_of(node, source)).into_iter();
                    found.extend(within.map(|comment| comment.shifted(node.start_byte())));
                }
                ("string", Language::JavaScript | Language::TypeScript | Language::Tsx) => {
                    return false;
                }
                ("module", Language::Python) if index == 0 => docstring(node, &mut found),
                ("function_definition" | "class_definition", Language::Python) => {
                    if let Some(body) = node.child_by_field_name("body") {
                        docstring(body, &mut found);
                    }
                }
                _ => {}
            }
            true
        });
    }
    found.sort_by_key(|comment| comment.span.start);
    Ok(found)
}

fn docstring(body: Node<'_>, found: &mut Vec<Comment>) {
    let statement = first_part(body).filter(|it| it.kind() == "expression_statement");
    let Some([mut value]) = statement.and_then(|it| <[_; 1]>::try_from(parts(it)).ok()) else {
        return;
    };
    while let ("parenthesized_expression", Some(inner)) = (value.kind(), first_part(value)) {
        value = inner;
    }
    let strings = match value.kind() {
        "string" => vec![value],
        "concatenated_string" => parts(value),
        _ => return,
    };
    for string in strings {
        let pieces = parts(string);
        if let [open, inner @ .., close] = pieces.as_slice()
            && inner.iter().all(|piece| piece.kind() != "interpolation")
        {
            let body = open.end_byte()..close.start_byte();
            found.push(Comment {
                kind: CommentKind::Docstring,
                span: string.byte_range(),
                body,
            });
        }
    }
}

/// The bytes that can open a comment. Most subtrees hold none, and need no visit.
struct Markers<'s> {
    source: &'s [u8],
    bytes: [u8; 3],
    next: Option<usize>,
}

impl<'s> Markers<'s> {
    fn new(language: Language, source: &'s str) -> Self {
        let bytes = match language {
            Language::Python => *b"#\"'",
            Language::Ruby => *b"#==",
            Language::Shell => *b"###",
            Language::JavaScript if source.contains("<!--") => *b"/<-",
            _ => *b"///",
        };
        Self {
            source: source.as_bytes(),
            bytes,
            next: None,
        }
    }

    /// Nodes must be asked about in source order.
    fn any_within(&mut self, node: Node<'_>) -> bool {
        let start = node.start_byte();
        if self.next.is_none_or(|next| next < start) {
            let [a, b, c] = self.bytes;
            let rest = self.source.get(start..).unwrap_or_default();
            self.next = Some(memchr::memchr3(a, b, c, rest).map_or(usize::MAX, |at| start + at));
        }
        self.next.is_some_and(|next| next < node.end_byte())
    }
}
