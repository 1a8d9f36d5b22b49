//! A syntax tree in one array, in source order: a subtree is a range, a parent is one step away, and
//! nothing recurses.

mod excerpt;
mod node;

use std::ops::Range;

pub(crate) use node::Node;

use crate::word::Word;

/// The most words taken from one expression, which keeps nested expressions linear.
const MAX_EXPRESSION_NODES: usize = 1500;
const HASH_BASE: u64 = 0x9e37_79b9_7f4a_7c15;

struct Slot<'t> {
    kind: &'t str,
    field: Option<&'t str>,
    named: bool,
    parent: u32,
    previous: Option<u32>,
    end: u32,
    bytes: Range<u32>,
    line: u32,
    word: Option<Word>,
    /// The rolling hash and the count of the tokens before this node.
    before: (u64, u32),
}

pub(crate) struct FlatTree<'t> {
    pub(crate) source: &'t str,
    pub(crate) error_lines: Vec<u32>,
    slots: Vec<Slot<'t>>,
    total: (u64, u32),
}

impl<'t> FlatTree<'t> {
    pub(crate) fn new(parsed: &'t tree_sitter::Tree, source: &'t str) -> Self {
        let mut tree = Self {
            source,
            error_lines: Vec::new(),
            slots: Vec::new(),
            total: (0, 0),
        };
        let mut cursor = parsed.walk();
        let mut open: Vec<u32> = Vec::new();
        let mut previous = None;
        loop {
            let node = cursor.node();
            let kind = node.kind();
            let line = node.start_position().row as u32 + 1;
            if node.is_error() || node.is_missing() {
                tree.error_lines.push(line);
            }
            let comment = kind.ends_with("comment");
            if !(comment && node.child_by_field_name("doc").is_none()
                || kind == "line_continuation")
            {
                let at = tree.slots.len() as u32;
                tree.slots.push(Slot {
                    kind,
                    field: cursor.field_name(),
                    named: node.is_named(),
                    parent: open.last().copied().unwrap_or(0),
                    previous,
                    end: at + 1,
                    bytes: node.start_byte() as u32..node.end_byte() as u32,
                    line,
                    word: None,
                    before: tree.total,
                });
                if !comment && !is_string(kind) && cursor.goto_first_child() {
                    open.push(at);
                    previous = None;
                    continue;
                }
                if !comment {
                    tree.add_token(at as usize);
                }
                if node.is_named() {
                    previous = Some(at);
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else {
                    return tree;
                };
                cursor.goto_parent();
                let end = tree.slots.len() as u32;
                let slot = &mut tree.slots[parent as usize];
                slot.end = end;
                previous = if slot.named {
                    Some(parent)
                } else {
                    slot.previous
                };
            }
        }
    }

    fn add_token(&mut self, at: usize) {
        let node = self.node(at);
        let text = node.text();
        let (token, significant) = if node.is_string() {
            let content = node.string_content();
            let bytes = content.bytes().filter(|byte| !b"\\\r".contains(byte));
            (Word::value(bytes), !content.is_empty())
        } else if node.is_number() && node.field_name() != "field" {
            let digits = without_type(text).bytes().filter(|&byte| byte != b'_');
            (
                Word::value(digits.map(|byte| byte.to_ascii_lowercase())),
                true,
            )
        } else if matches!(text, "(" | ")" | "," | ";" | "{" | "}" | "" | "\n") {
            return;
        } else {
            (Word::name(text), node.is_name() && !is_filler(text))
        };
        self.slots[at].word = significant.then_some(token);
        let (hash, count) = self.total;
        self.total = (
            hash.wrapping_mul(HASH_BASE).wrapping_add(token.bits()),
            count + 1,
        );
    }

    pub(crate) fn node(&'t self, at: usize) -> Node<'t> {
        Node { tree: self, at }
    }

    pub(crate) fn nodes(&'t self) -> impl Iterator<Item = Node<'t>> {
        (0..self.slots.len()).map(|at| self.node(at))
    }

    /// The hash of a run of nodes' tokens, without punctuation, comments and the choice of quotes.
    pub(crate) fn fingerprint(&self, nodes: &Range<usize>) -> u64 {
        let before = |at: usize| self.slots.get(at).map_or(self.total, |slot| slot.before);
        let ((start, skipped), (end, count)) = (before(nodes.start), before(nodes.end));
        end.wrapping_sub(start.wrapping_mul(HASH_BASE.wrapping_pow(count - skipped)))
    }

    pub(crate) fn words(&self, nodes: &Range<usize>) -> impl Iterator<Item = Word> {
        self.slots[nodes.clone()]
            .iter()
            .take(MAX_EXPRESSION_NODES)
            .filter_map(|slot| slot.word)
    }
}

/// A number without the type that Rust may give it, as in `3u8`.
fn without_type(number: &str) -> &str {
    let end = number.find(['u', 'i']).filter(|&at| at + 1 < number.len());
    &number[..end.unwrap_or(number.len())]
}

fn is_string(kind: &str) -> bool {
    matches!(
        kind,
        "string" | "template_string" | "regex" | "char_literal" | "rune_literal"
    ) || kind.ends_with("string_literal")
}

/// Names that say nothing of what a test is about.
fn is_filler(name: &str) -> bool {
    matches!(
        name,
        "t" | "_"
            | "self"
            | "Ok"
            | "Some"
            | "None"
            | "unwrap"
            | "done"
            | "Boolean"
            | "bool"
            | "to"
            | "be"
            | "should"
            | "expect"
            | "require"
            | "testing"
            | "T"
            | "super"
            | "crate"
            | "equal"
            | "strictEqual"
            | "deepEqual"
            | "deepStrictEqual"
            | "toBe"
            | "toEqual"
            | "toStrictEqual"
            | "Equal"
            | "Errorf"
            | "Fatalf"
            | "Fatal"
            | "it"
            | "test"
            | "pytest"
    ) || name.starts_with("assert")
}
