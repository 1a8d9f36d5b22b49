//! One node of a tree, and the shapes of expression that the grammars share.

use std::ops::Range;

use super::{FlatTree, MAX_EXPRESSION_NODES, Slot, is_string};
use crate::word::Word;

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    pub(super) tree: &'t FlatTree<'t>,
    pub(crate) at: usize,
}

impl<'t> Node<'t> {
    fn slot(self) -> &'t Slot<'t> {
        &self.tree.slots[self.at]
    }

    pub(crate) fn kind(self) -> &'t str {
        self.slot().kind
    }

    /// The field of its parent that it fills, or nothing.
    pub(crate) fn field_name(self) -> &'t str {
        self.slot().field.unwrap_or("")
    }

    pub(crate) fn line(self) -> u32 {
        self.slot().line
    }

    pub(crate) fn word(self) -> Option<Word> {
        self.slot().word
    }

    pub(crate) fn bytes(self) -> Range<usize> {
        self.slot().bytes.start as usize..self.slot().bytes.end as usize
    }

    /// The indices of this node and everything in it.
    pub(crate) fn extent(self) -> Range<usize> {
        self.at..self.slot().end as usize
    }

    pub(crate) fn text(self) -> &'t str {
        self.tree.source.get(self.bytes()).unwrap_or("")
    }

    /// The node around it; the root is its own parent.
    pub(crate) fn parent(self) -> Self {
        self.tree.node(self.slot().parent as usize)
    }

    /// The named sibling before it.
    pub(crate) fn previous(self) -> Option<Self> {
        Some(self.tree.node(self.slot().previous? as usize))
    }

    /// The sibling after it, punctuation included.
    pub(crate) fn next(self) -> Option<Self> {
        let next = self.extent().end;
        (self.at > 0 && next < self.parent().extent().end).then(|| self.tree.node(next))
    }

    /// Its children, punctuation included.
    pub(crate) fn parts(self) -> impl Iterator<Item = Self> {
        let first = (self.extent().len() > 1).then(|| self.tree.node(self.at + 1));
        std::iter::successors(first, |part| part.next())
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        self.parts().filter(|part| part.slot().named)
    }

    pub(crate) fn first(self) -> Option<Self> {
        self.children().next()
    }

    pub(crate) fn field(self, name: &str) -> Option<Self> {
        self.parts().find(|part| part.field_name() == name)
    }

    pub(crate) fn field_text(self, name: &str) -> &'t str {
        self.field(name).map_or("", Self::text)
    }

    /// Itself and what is in it, as far as one expression is read.
    pub(crate) fn inside(self) -> impl Iterator<Item = Self> {
        self.all_inside().take(MAX_EXPRESSION_NODES)
    }

    /// The same, however much that is.
    pub(crate) fn all_inside(self) -> impl Iterator<Item = Self> {
        self.extent().map(move |at| self.tree.node(at))
    }

    /// The nearest function around it, unless that is far above.
    pub(crate) fn enclosing_function(self) -> Option<Self> {
        const MAX_DEPTH: usize = 16;
        let outer = std::iter::successors(Some(self.parent()), |it| Some(it.parent()));
        outer.take(MAX_DEPTH).find(|it| it.is_function())
    }

    pub(crate) fn is_name(self) -> bool {
        self.kind().ends_with("identifier") && self.extent().len() == 1
    }

    pub(crate) fn is_string(self) -> bool {
        is_string(self.kind())
    }

    pub(crate) fn is_number(self) -> bool {
        matches!(
            self.kind(),
            "number" | "integer" | "float" | "integer_literal" | "int_literal" | "float_literal"
        )
    }

    pub(crate) fn is_call(self) -> bool {
        matches!(self.kind(), "call" | "call_expression")
    }

    pub(crate) fn is_function(self) -> bool {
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
    pub(crate) fn string_content(self) -> &'t str {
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
    pub(crate) fn bare(mut self) -> Self {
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
    pub(crate) fn arguments(self) -> Vec<Self> {
        self.field("arguments")
            .into_iter()
            .flat_map(Self::children)
            .collect()
    }

    /// For `a.b` or `a::b`, what `b` belongs to, and `b`.
    pub(crate) fn member(self) -> Option<(Self, &'t str)> {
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
    pub(crate) fn callee(self) -> Option<(Option<Self>, &'t str)> {
        let mut function = self.field("function").or(self.field("macro"))?;
        if function.kind() == "generic_function" {
            function = function.field("function")?;
        }
        // Go's grammar cannot tell `parse[Cart](…)` from an index.
        if function.kind() == "index_expression" {
            function = function.field("operand")?;
        }
        match function.member() {
            Some((owner, name)) => Some((Some(owner), name)),
            None => function.is_name().then(|| (None, function.text())),
        }
    }

    /// The two sides of a binary expression, and its operator.
    pub(crate) fn binary(self) -> Option<(Self, &'t str, Self)> {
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
    pub(crate) fn negated(self) -> Option<Self> {
        let negation = self.kind() == "not_operator"
            || self.kind() == "unary_expression" && self.text().starts_with('!');
        self.first().filter(|_| negation)
    }
}
