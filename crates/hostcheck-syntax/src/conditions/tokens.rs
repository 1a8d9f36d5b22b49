//! A syntax tree as a flat list of tokens.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use tree_sitter::Node;

use super::{ModuleDeclaration, Part, PartKind, Parts};
use crate::walk::{descend, text_of};

struct Token<'s> {
    text: &'s str,
    line: u32,
    /// Where it starts in the source.
    start: usize,
    /// Where it starts in the text of all tokens.
    offset: usize,
    /// Where the largest node that starts with it ends in the source. The arguments of a macro
    /// are not parsed, so there it has none.
    node_end: Option<usize>,
    /// For an opening bracket, the position of the one that closes it.
    closed_at: Option<usize>,
}

/// Where the text of the tokens departs from the source. Tokens are given by their first byte.
#[derive(Default)]
pub(super) struct Spelling {
    omitted: HashSet<usize>,
    inserted: HashMap<usize, String>,
}

impl Spelling {
    pub(super) fn omit(&mut self, node: Node<'_>) {
        descend(node, |inner, _| {
            self.omitted.insert(inner.start_byte());
            true
        });
    }

    pub(super) fn put_before(&mut self, node: Node<'_>, text: &str) {
        self.inserted.insert(node.start_byte(), text.to_owned());
    }
}

pub(super) struct Tokens<'s> {
    list: Vec<Token<'s>>,
    code: String,
}

impl<'s> Tokens<'s> {
    /// The tokens below `root`. A comment is among them only where `is_code` says so.
    pub(super) fn new(root: Node<'_>, source: &'s str, is_code: impl Fn(Node<'_>) -> bool) -> Self {
        Self::spelt(root, source, is_code, &Spelling::default())
    }

    /// The same tokens, whose text as a whole is in this spelling.
    pub(super) fn spelt(
        root: Node<'_>,
        source: &'s str,
        is_code: impl Fn(Node<'_>) -> bool,
        spelling: &Spelling,
    ) -> Self {
        let mut tokens = Self {
            list: Vec::new(),
            code: String::new(),
        };
        let (mut open, mut node_end, mut macro_end) = (Vec::new(), None, 0);
        descend(root, |node, depth| {
            let kind = node.kind();
            if kind.ends_with("comment") && !is_code(node) {
                return false;
            }
            if depth > 0 && node.start_byte() >= macro_end {
                node_end = node_end.or(Some(node.end_byte()));
                if kind == "token_tree" {
                    macro_end = node.end_byte();
                }
            }
            let is_whole =
                kind.ends_with("_literal") && (kind.contains("string") || kind.contains("char"));
            if depth == 0 || (node.child_count() > 0 && !is_whole) {
                return true;
            }
            let (text, node_end) = (text_of(node, source).trim(), node_end.take());
            match text {
                "" => return false,
                "(" | "[" | "{" => open.push(tokens.len()),
                ")" | "]" | "}" => {
                    // A formatter adds and removes the comma at the end of a list.
                    if let Some(comma) = tokens.list.pop_if(|last| last.text == ",") {
                        tokens.code.truncate(comma.offset);
                    }
                    if let Some(opening) = open.pop() {
                        tokens.list[opening].closed_at = Some(tokens.len());
                    }
                }
                _ => {}
            }
            tokens.list.push(Token {
                text,
                line: u32::try_from(node.start_position().row + 1).unwrap_or(u32::MAX),
                start: node.start_byte(),
                offset: tokens.code.len(),
                node_end,
                closed_at: None,
            });
            if let Some(inserted) = spelling.inserted.get(&node.start_byte()) {
                tokens.code.extend([inserted, " "]);
            }
            if !spelling.omitted.contains(&node.start_byte()) {
                tokens.code.extend([text, " "]);
            }
            false
        });
        tokens
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    /// The text of the token at `at`; empty past the end.
    pub(super) fn text(&self, at: usize) -> &'s str {
        self.list.get(at).map_or("", |token| token.text)
    }

    /// Whether these words come at `at`.
    pub(super) fn are(&self, at: usize, words: &[&str]) -> bool {
        (words.iter().zip(at..)).all(|(word, at)| self.text(at) == *word)
    }

    /// The position after the token at `at`, or after all that it brackets.
    pub(super) fn after(&self, at: usize) -> usize {
        let closed_at = self.list.get(at).and_then(|token| token.closed_at);
        closed_at.unwrap_or(at) + 1
    }

    /// The position after the largest node that starts at `at`.
    pub(super) fn after_node(&self, at: usize) -> Option<usize> {
        Some(self.position(self.list.get(at)?.node_end?))
    }

    /// The position of the first token at or after a byte of the source.
    pub(super) fn position(&self, byte: usize) -> usize {
        self.list.partition_point(|token| token.start < byte)
    }

    /// The part that stands for the whole file.
    pub(super) fn file(&self) -> Part {
        self.part(PartKind::Module(String::new()), None, 0..0)
    }

    /// A part without conditions, whose code is these tokens.
    pub(super) fn part(&self, kind: PartKind, parent: Option<usize>, own: Range<usize>) -> Part {
        let offset = |at| (self.list.get(at)).map_or(self.code.len(), |t: &Token<'_>| t.offset);
        Part {
            kind,
            parent,
            conditions: Vec::new(),
            line: self.list.get(own.start).map_or(1, |token| token.line),
            code: offset(own.start)..offset(own.end),
        }
    }

    pub(super) fn parts(&self, parts: Vec<Part>, modules: Vec<ModuleDeclaration>) -> Parts {
        Parts {
            parts,
            modules,
            code: self.code.clone(),
        }
    }
}
