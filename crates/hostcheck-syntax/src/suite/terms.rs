//! What an assertion looks at, where that came from, and what it wants to find there.
//!
//! ```text
//! cart = load("full")
//! for line in cart.lines:
//!     assert line.price == 5
//! ```
//!
//! The assertion has one term, `line.price`. It is taken from `line`, `cart.lines`, `cart` and
//! `load("full")`, which shows that a comparison of all of `cart` looks at it too. It wants `5`.

use std::collections::HashMap;

use super::Word;
use super::assertion::{is_error, is_length};
use super::reader::SuiteReader;
use super::subject::is_literal;
use crate::flat::Node;

/// How many variables are followed from one operand, and how many conversions are taken off it.
const MAX_STEPS: usize = 12;
/// How many nodes of one expression are read.
const MAX_NODES: usize = 256;

/// How many bytes of a wanted text are kept. Many assertions may share one long variable.
const MAX_TEXT: usize = 4096;

/// An operand that is not written out as a value.
#[derive(Clone, Debug, Default)]
pub struct Term {
    /// Its hash, without conversions such as `to_string()`.
    pub key: u64,
    /// The hashes of the values that it is a member, an item or the length of, and its own.
    pub wholes: Vec<u64>,
    /// The member that it ends in, unless that is a length.
    pub member: Option<Word>,
    /// Its names and values. Sorted and distinct.
    pub words: Vec<Word>,
    /// Those words, and the words of whatever its variables were taken from. Sorted and distinct.
    pub sources: Vec<Word>,
    /// Whether reading it may change something, as a call or `++i` may.
    pub may_change: bool,
    /// Whether it is taken from an error, or from something else that was caught.
    pub is_caught: bool,
}

/// A string or a number that an assertion wants to find.
#[derive(Clone, Debug)]
pub struct Wanted {
    /// Its word.
    pub word: Word,
    /// Its text without quotes, or nothing if that is very long.
    pub text: String,
}

/// For each variable, where it is given a value and what from, in source order. `None` stands for
/// what a handler or a `with` caught.
pub(super) type Derivations<'t> = HashMap<&'t str, Vec<(usize, Option<Node<'t>>)>>;

impl<'t> SuiteReader<'t> {
    /// Notes the variables that an assignment, a loop, a pattern or a handler gives a value.
    pub(super) fn note_derivation(&mut self, node: Node<'t>) {
        let (names, value) = match node.kind() {
            "assignment"
            | "assignment_expression"
            | "assignment_statement"
            | "short_var_declaration"
            | "range_clause"
            | "for_statement"
            | "for_in_statement" => (node.field("left"), node.field("right")),
            "let_declaration" | "let_condition" | "for_expression" => {
                (node.field("pattern"), node.field("value"))
            }
            "variable_declarator" => (node.field("name"), node.field("value")),
            "match_arm" => (node.field("pattern"), node.parent().parent().field("value")),
            "catch_clause" => (node.field("parameter"), None),
            "as_pattern" => (node.field("alias"), None),
            _ => return,
        };
        let is_caught = matches!(node.kind(), "catch_clause" | "as_pattern");
        let names =
            names.filter(|names| names.member().is_none() && (is_caught || value.is_some()));
        for name in names.into_iter().flat_map(variables) {
            let given = self.derivations.entry(name.text()).or_default();
            given.push((node.at, value));
        }
    }

    /// The terms among the operands of the assertion at `place`.
    pub(super) fn terms(&self, place: Node<'t>, operands: &[Node<'t>]) -> Vec<Term> {
        let computed = operands.iter().filter(|&&operand| !is_literal(operand));
        let term = |&operand| self.term(unconverted(operand), place);
        computed.map(term).collect()
    }

    fn term(&self, operand: Node<'t>, place: Node<'t>) -> Term {
        let (mut values, mut is_caught) = (vec![operand], false);
        let mut next = 0;
        while let Some(&value) = values.get(next) {
            for name in variables(value) {
                is_caught |= next == 0 && is_error(name) && name.text() != "stderr";
                match self.derivation_of(name, place) {
                    Some(None) => is_caught = true,
                    Some(Some(from)) if values.len() < MAX_STEPS => {
                        values.extend(values.iter().all(|it| it.at != from.at).then_some(from))
                    }
                    _ => {}
                }
            }
            next += 1;
        }
        let member = operand.member().filter(|_| !is_length(operand));
        Term {
            key: self.tree.fingerprint(&operand.extent()),
            wholes: self.wholes_of(operand, place),
            member: member.map(|(_, name)| Word::name(name)),
            words: words_of(&values[..1]),
            sources: words_of(&values),
            may_change: operand.inside().take(MAX_NODES).any(has_effect),
            is_caught,
        }
    }

    fn wholes_of(&self, operand: Node<'t>, place: Node<'t>) -> Vec<u64> {
        let whole_of = |&part: &Node<'t>| {
            let whole = match is_variable(part) {
                true => self.derivation_of(part, place).flatten(),
                false => taken_from(part),
            };
            whole.map(unconverted)
        };
        let wholes = std::iter::successors(Some(operand), whole_of).take(MAX_STEPS);
        wholes
            .map(|it| self.tree.fingerprint(&it.extent()))
            .collect()
    }

    /// What a variable last got its value from, in the block of `place` or one around it.
    fn derivation_of(&self, name: Node<'t>, place: Node<'t>) -> Option<Option<Node<'t>>> {
        let given = self.derivations.get(name.text())?;
        let earlier = &given[..given.partition_point(|&(at, _)| at < name.at)];
        let latest = earlier.iter().rev().take(MAX_STEPS).find(|&&(at, from)| {
            from.is_none_or(|from| !from.extent().contains(&name.at))
                && self.is_within(self.context(place).block, self.contexts[at].block)
        });
        latest.map(|&(_, from)| from)
    }

    /// The values in `operands`, and the strings that their variables hold. An index only says where
    /// to look, and a length follows from the items.
    pub(super) fn wanted(&self, place: Node<'t>, operands: &[Node<'t>]) -> Vec<Wanted> {
        let counts = operands.iter().any(|&operand| is_length(operand));
        let parts = (operands.iter())
            .filter(|operand| !(counts && operand.is_number()))
            .flat_map(|operand| operand.inside().take(MAX_NODES))
            .filter(|&part| !is_index(part));
        let wanted = |part: Node<'t>| {
            let is_argument = operands.iter().any(|it| it.at == part.at)
                || part.parent().kind() == "keyword_argument";
            let held = is_argument.then(|| self.origin(part, place));
            let value = held.filter(|held| held.is_string()).unwrap_or(part);
            let word = value.word().filter(|word| word.is_value())?;
            let text = match value.is_string() {
                true => value.string_content(),
                false => value.text(),
            };
            Some(Wanted {
                word,
                text: String::from(if text.len() <= MAX_TEXT { text } else { "" }),
            })
        };
        parts.filter_map(wanted).collect()
    }
}

fn has_effect(node: Node<'_>) -> bool {
    let kind = node.kind();
    node.is_call()
        || kind.contains("assignment")
        || matches!(kind, "update_expression" | "named_expression" | "<-")
        || kind.starts_with("await")
        || kind == "macro_invocation"
}

fn is_index(node: Node<'_>) -> bool {
    let outer = node.parent();
    matches!(node.field_name(), "index" | "subscript")
        || outer.kind() == "index_expression"
        || matches!(outer.parent().callee(), Some((Some(_), "get")))
}

/// The value of which an expression is a member, an item, a piece or the length. Any other call runs
/// code that a comparison of the value does not.
fn taken_from(node: Node<'_>) -> Option<Node<'_>> {
    let reads_text = |name: &str| {
        let name = name.to_ascii_lowercase();
        let starts = [
            "strip", "rstrip", "lstrip", "trim", "split", "starts", "ends",
        ];
        starts.iter().any(|start| name.starts_with(start))
    };
    match (node.kind(), node.callee()) {
        ("subscript" | "subscript_expression" | "index_expression", _) => node.first(),
        (_, Some((None, _))) if is_length(node) => node.arguments().first().copied(),
        (_, Some((owner, name))) => {
            owner.filter(|_| is_length(node) || name == "get" || reads_text(name))
        }
        _ => node.member().map(|(owner, _)| owner),
    }
}

fn is_variable(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "identifier" | "shorthand_field_identifier" | "shorthand_property_identifier_pattern"
    ) && node.field_name() != "attribute"
}

fn variables(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.inside().take(MAX_NODES).filter(|&it| is_variable(it))
}

fn words_of(values: &[Node<'_>]) -> Vec<Word> {
    let parts = values.iter().flat_map(|it| it.inside().take(MAX_NODES));
    let mut words: Vec<_> = parts.filter_map(Node::word).collect();
    words.sort_unstable();
    words.dedup();
    words
}

/// An expression without the calls around it that only unwrap its value or give it another type.
fn unconverted(mut node: Node<'_>) -> Node<'_> {
    for _ in 0..MAX_STEPS {
        node = node.bare();
        let inner = match node.callee() {
            Some((owner, name)) if is_conversion(name) => {
                let argument = node.arguments().first().copied();
                argument.filter(|&it| !is_literal(it)).or(owner)
            }
            _ => match node.kind() {
                "keyword_argument" => node.field("value"),
                "try_expression" | "expression_list" => node.first(),
                "unary_expression" if node.text().starts_with(['*', '&']) => node.first(),
                _ => None,
            },
        };
        let Some(inner) = inner else { break };
        node = inner;
    }
    node
}

fn is_conversion(name: &str) -> bool {
    let starts = ["to_", "as_", "into", "unwrap", "Sprint"];
    starts.iter().any(|start| name.starts_with(start))
        || matches!(
            name,
            "str" | "repr" | "list" | "string" | "String" | "toString" | "Error" | "collect"
        )
}
