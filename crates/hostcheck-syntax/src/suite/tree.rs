//! A syntax tree in one array, in source order: a subtree is a range, a parent is one step away, and
//! nothing recurses.

use std::ops::Range;

use super::Word;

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

pub(super) struct Tree<'t> {
    pub(super) source: &'t str,
    pub(super) error_lines: Vec<u32>,
    slots: Vec<Slot<'t>>,
    total: (u64, u32),
}

impl<'t> Tree<'t> {
    pub(super) fn new(parsed: &'t tree_sitter::Tree, source: &'t str) -> Self {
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
        } else if node.is_number() {
            let digits = text.bytes().filter(|&byte| byte != b'_');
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

    pub(super) fn node(&'t self, at: usize) -> Node<'t> {
        Node { tree: self, at }
    }

    pub(super) fn nodes(&'t self) -> impl Iterator<Item = Node<'t>> {
        (0..self.slots.len()).map(|at| self.node(at))
    }

    /// The hash of a run of nodes' tokens, without punctuation, comments and the choice of quotes.
    pub(super) fn fingerprint(&self, nodes: &Range<usize>) -> u64 {
        let before = |at: usize| self.slots.get(at).map_or(self.total, |slot| slot.before);
        let ((start, skipped), (end, count)) = (before(nodes.start), before(nodes.end));
        end.wrapping_sub(start.wrapping_mul(HASH_BASE.wrapping_pow(count - skipped)))
    }

    pub(super) fn words(&self, nodes: &Range<usize>) -> impl Iterator<Item = Word> {
        self.slots[nodes.clone()]
            .iter()
            .take(MAX_EXPRESSION_NODES)
            .filter_map(|slot| slot.word)
    }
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

#[derive(Clone, Copy)]
pub(super) struct Node<'t> {
    tree: &'t Tree<'t>,
    pub(super) at: usize,
}

impl<'t> Node<'t> {
    fn slot(self) -> &'t Slot<'t> {
        &self.tree.slots[self.at]
    }

    pub(super) fn kind(self) -> &'t str {
        self.slot().kind
    }

    /// The field of its parent that it fills, or nothing.
    pub(super) fn role(self) -> &'t str {
        self.slot().field.unwrap_or("")
    }

    pub(super) fn line(self) -> u32 {
        self.slot().line
    }

    pub(super) fn word(self) -> Option<Word> {
        self.slot().word
    }

    pub(super) fn bytes(self) -> Range<usize> {
        self.slot().bytes.start as usize..self.slot().bytes.end as usize
    }

    /// The indices of this node and everything in it.
    pub(super) fn extent(self) -> Range<usize> {
        self.at..self.slot().end as usize
    }

    pub(super) fn text(self) -> &'t str {
        self.tree.source.get(self.bytes()).unwrap_or("")
    }

    /// The node around it; the root is its own parent.
    pub(super) fn parent(self) -> Self {
        self.tree.node(self.slot().parent as usize)
    }

    /// The named sibling before it.
    pub(super) fn previous(self) -> Option<Self> {
        Some(self.tree.node(self.slot().previous? as usize))
    }

    /// The sibling after it, punctuation included.
    pub(super) fn next(self) -> Option<Self> {
        let next = self.extent().end;
        (self.at > 0 && next < self.parent().extent().end).then(|| self.tree.node(next))
    }

    /// Its children, punctuation included.
    pub(super) fn parts(self) -> impl Iterator<Item = Self> {
        let first = (self.extent().len() > 1).then(|| self.tree.node(self.at + 1));
        std::iter::successors(first, |part| part.next())
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        self.parts().filter(|part| part.slot().named)
    }

    pub(super) fn first(self) -> Option<Self> {
        self.children().next()
    }

    pub(super) fn field(self, name: &str) -> Option<Self> {
        self.parts().find(|part| part.role() == name)
    }

    pub(super) fn field_text(self, name: &str) -> &'t str {
        self.field(name).map_or("", Self::text)
    }

    /// Itself and what is in it, as far as one expression is read.
    pub(super) fn inside(self) -> impl Iterator<Item = Self> {
        self.extent()
            .take(MAX_EXPRESSION_NODES)
            .map(move |at| self.tree.node(at))
    }

    pub(super) fn is_name(self) -> bool {
        self.kind().ends_with("identifier") && self.extent().len() == 1
    }

    pub(super) fn is_string(self) -> bool {
        is_string(self.kind())
    }

    pub(super) fn is_number(self) -> bool {
        matches!(
            self.kind(),
            "number" | "integer" | "float" | "integer_literal" | "int_literal" | "float_literal"
        )
    }

    pub(super) fn is_call(self) -> bool {
        matches!(self.kind(), "call" | "call_expression")
    }

    pub(super) fn is_function(self) -> bool {
        matches!(
            self.kind(),
            "function_expression"
                | "arrow_function"
                | "function_declaration"
                | "generator_function"
                | "generator_function_declaration"
                | "method_definition"
                | "function_definition"
                | "lambda"
                | "function_item"
                | "closure_expression"
                | "func_literal"
                | "method_declaration"
        )
    }

    /// A string's text between its quotes.
    pub(super) fn string_content(self) -> &'t str {
        let text = self
            .text()
            .trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let text = text.trim_matches('#');
        let quotes = if text.len() >= 6 && (text.starts_with("'''") || text.starts_with("\"\"\"")) {
            3
        } else {
            1
        };
        text.get(quotes..text.len().saturating_sub(quotes))
            .unwrap_or("")
    }

    /// The expression inside parentheses, references and type assertions.
    pub(super) fn bare(mut self) -> Self {
        while let "parenthesized_expression"
        | "as_expression"
        | "satisfies_expression"
        | "non_null_expression"
        | "reference_expression"
        | "literal_element" = self.kind()
        {
            let Some(inner) = self.field("value").or(self.first()) else {
                break;
            };
            self = inner;
        }
        self
    }

    /// A call's arguments.
    pub(super) fn arguments(self) -> Vec<Self> {
        self.field("arguments")
            .into_iter()
            .flat_map(Self::children)
            .collect()
    }

    /// For `a.b` or `a::b`, what `b` belongs to, and `b`.
    pub(super) fn member(self) -> Option<(Self, &'t str)> {
        let (owner, name) = match self.kind() {
            "member_expression" => ("object", "property"),
            "attribute" => ("object", "attribute"),
            "selector_expression" => ("operand", "field"),
            "field_expression" => ("value", "field"),
            "scoped_identifier" => ("path", "name"),
            _ => return None,
        };
        Some((self.field(owner)?, self.field_text(name)))
    }

    /// What a call is made on, if anything, and the function's own name.
    pub(super) fn callee(self) -> Option<(Option<Self>, &'t str)> {
        let mut function = self.field("function").or(self.field("macro"))?;
        if function.kind() == "generic_function" {
            function = function.field("function")?;
        }
        match function.member() {
            Some((owner, name)) => Some((Some(owner), name)),
            None => function.is_name().then(|| (None, function.text())),
        }
    }

    /// The two sides of a binary expression, and its operator.
    pub(super) fn binary(self) -> Option<(Self, &'t str, Self)> {
        match self.kind() {
            "binary_expression" | "boolean_operator" => Some((
                self.field("left")?,
                self.field("operator")?.kind(),
                self.field("right")?,
            )),
            "comparison_operator" if self.children().count() == 2 => Some((
                self.first()?,
                self.field("operators")?.kind(),
                self.children().last()?,
            )),
            _ => None,
        }
    }

    /// What `!a` or `not a` negates.
    pub(super) fn negated(self) -> Option<Self> {
        let negation = self.kind() == "not_operator"
            || self.kind() == "unary_expression" && self.text().starts_with('!');
        self.first().filter(|_| negation)
    }
}
