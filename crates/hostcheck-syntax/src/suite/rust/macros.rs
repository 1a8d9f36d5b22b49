//! Macros, whose arguments the grammar leaves as bare tokens.

use std::collections::HashSet;
use std::ops::Range;

use super::attribute::Attribute;
use crate::suite::assertion::Form;
use crate::suite::reader::{Reader, suggests_assertion};
use crate::suite::tree::Node;
use crate::suite::{Role, Strength, Title};

/// Whether a macro asserts, and takes plain expressions.
pub(super) fn is_assertion(name: &str) -> bool {
    let name = name
        .strip_prefix("debug_")
        .or(name.strip_prefix("prop_"))
        .unwrap_or(name);
    matches!(name, "assert" | "assert_eq" | "assert_ne")
}

/// The source with `assert!(..)` spelled as a call and `vec![..]` as an array, each byte in its place,
/// so that the grammar reads their arguments as expressions.
pub(super) fn as_plain_code(source: &str) -> Vec<u8> {
    let mut code = source.as_bytes().to_vec();
    for at in memchr::memchr_iter(b'!', source.as_bytes()) {
        let start = source[..at]
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_')
            .len();
        match (&source[start..at], code.get(at + 1)) {
            ("vec", Some(b'[')) if !source[..start].ends_with(':') => code[start..=at].fill(b' '),
            (name, Some(b'(')) if is_assertion(name) => code[at] = b' ',
            _ => {}
        }
    }
    code
}

#[derive(Default)]
pub(super) struct Macros<'t> {
    /// The file's macros that expand to tests.
    test_makers: HashSet<&'t str>,
}

impl<'t> Macros<'t> {
    pub(super) fn define(&mut self, definition: Node<'t>, name: &'t str) {
        if definition
            .inside()
            .any(|part| part.kind() == "token_tree" && Attribute::of(part).declares_test())
        {
            self.test_makers.insert(name);
        }
    }

    pub(super) fn invocation(&self, reader: &mut Reader<'t>, node: Node<'t>) {
        let (Some((_, name)), Some(tokens)) = (node.callee(), node.children().last()) else {
            return;
        };
        let at_item_level = matches!(reader.role_at(node), Role::File | Role::Group)
            && reader.place(node).functions == 0;
        let holds_functions = tokens.parts().any(|part| part.text() == "fn");
        let makes_tests = self.test_makers.contains(name)
            || reader.place(node).in_test_code && name.contains("test") && name != "doctest";
        if at_item_level && makes_tests && !holds_functions {
            let first = tokens.first().filter(|first| first.is_name());
            let title = first.map_or(Title::computed(name), |first| Title::fixed(first.text()));
            reader.open(node, Role::Test, title, first);
            let block = reader.place(node).block;
            reader.blocks[block].generated = true;
            let attributes = super::preamble(if node.parent().kind() == "expression_statement" {
                node.parent()
            } else {
                node
            });
            super::apply(reader, node, &attributes);
        }
        macro_call(reader, node, name, tokens);
    }

    /// Reads what a bracketed run of tokens is the body or the arguments of.
    pub(super) fn tokens(&self, reader: &mut Reader<'t>, node: Node<'t>) {
        if !matches!(node.parent().kind(), "token_tree" | "token_repetition") {
            return;
        }
        if node.text().starts_with('{') && function_body(reader, node) {
            return;
        }
        let Some(name) = node.previous().filter(|name| name.is_name()) else {
            return;
        };
        let between = reader
            .tree
            .source
            .get(name.bytes().end..node.bytes().start)
            .unwrap_or("?")
            .trim();
        let is_definition = reader.tree.node(name.at - 1).text() == "fn";
        if between == "!" || between.is_empty() && node.text().starts_with('(') && !is_definition {
            let (block, from) = (
                reader.place(node).block,
                reader.blocks[reader.place(node).block].claims.len(),
            );
            macro_call(reader, node, name.text(), node);
            for claim in &mut reader.blocks[block].claims[from..] {
                claim
                    .text
                    .insert_str(0, &format!("{}{between}", name.text()));
            }
        }
    }
}

/// Opens the test whose body this is, as in `proptest! { #[test] fn name(..) { .. } }`.
fn function_body<'t>(reader: &mut Reader<'t>, body: Node<'t>) -> bool {
    let since_last_body = std::iter::successors(body.previous(), |part| part.previous());
    let heading: Vec<_> = since_last_body
        .take(24)
        .take_while(|part| !part.text().starts_with('{'))
        .collect();
    let name = heading
        .iter()
        .copied()
        .find(|part| part.is_name() && reader.tree.node(part.at - 1).text() == "fn");
    let attributes: Vec<_> = heading
        .into_iter()
        .filter(|part| part.text().starts_with('['))
        .collect();
    let in_quickcheck = body
        .parent()
        .parent()
        .field_text("macro")
        .ends_with("quickcheck");
    let Some(name) = name.filter(|_| {
        in_quickcheck
            || attributes
                .iter()
                .any(|&part| Attribute::of(part).declares_test())
    }) else {
        return false;
    };
    reader.open_named(body, Role::Test, name);
    super::apply(reader, body, &attributes);
    true
}

fn macro_call<'t>(reader: &mut Reader<'t>, node: Node<'t>, name: &str, tokens: Node<'t>) {
    let place = reader.place(node);
    let in_own_body =
        matches!(reader.role_at(node), Role::Test | Role::File) && place.functions <= 1;
    if is_assertion(name) {
        let form = Form::named(name);
        let operands = &arguments(tokens, form.arity());
        let hashes: Vec<_> = operands
            .iter()
            .map(|nodes| reader.tree.fingerprint(nodes))
            .collect();
        let tautology = matches!((form, hashes.as_slice()), (Form::Equal, [left, right]) if left == right)
            || tokens.text() == "(true)";
        let strength = if form == Form::Equal {
            Strength::Exact
        } else {
            Strength::Partial
        };
        reader.record(node, form, strength, operands, tautology);
    } else if matches!(name, "panic" | "unreachable") {
        let statement = if node.parent().kind() == "expression_statement" {
            node.parent()
        } else {
            node
        };
        let branch = statement.parent();
        match branch
            .parent()
            .field("condition")
            .filter(|_| branch.role() == "consequence")
        {
            _ if !place.conditional || !in_own_body && name == "unreachable" => {
                reader.implied(node)
            }
            Some(condition) => reader.condition(node, condition, false),
            None => reader.assertion(node, Form::Fails, &[]),
        }
    } else {
        let suggestive = suggests_assertion(name) && name != "expect" && name != "expect_file";
        reader.call_over(node, tokens.extent(), name, suggestive, true);
    }
}

/// The first `count` comma-separated runs of tokens.
fn arguments(tokens: Node<'_>, count: usize) -> Vec<Range<usize>> {
    let mut start = (tokens.at + 2).min(tokens.extent().end);
    let ends = tokens
        .parts()
        .skip(1)
        .filter(|part| part.text() == "," || part.next().is_none());
    ends.take(count)
        .map(|end| std::mem::replace(&mut start, end.extent().end)..end.at)
        .collect()
}
