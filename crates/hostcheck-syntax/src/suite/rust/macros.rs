//! Macros, whose arguments the grammar leaves as bare tokens.

use std::collections::HashSet;
use std::ops::Range;

use super::failures::{failure, is_in_test_body};
use crate::Language;
use crate::flat::{FlatTree, Node};
use crate::parse::parse;
use crate::rust::Attribute;
use crate::suite::form::Form;
use crate::suite::reader::{SuiteReader, suggests_assertion};
use crate::suite::{BlockKind, Strength, Suite, Title};

/// Whether a macro asserts, and takes plain expressions.
pub(super) fn is_assertion(name: &str) -> bool {
    let name = name
        .strip_prefix("debug_")
        .or(name.strip_prefix("prop_"))
        .unwrap_or(name);
    matches!(name, "assert" | "assert_eq" | "assert_ne")
}

/// The source with `assert!(..)` and `ensure!(..)` spelled as calls and `vec![..]` as an array, each
/// byte in its place, so that the grammar reads their arguments as expressions.
pub(super) fn as_plain_code(source: &str) -> Vec<u8> {
    let mut code = source.as_bytes().to_vec();
    for at in memchr::memchr_iter(b'!', source.as_bytes()) {
        let start = source[..at]
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_')
            .len();
        match (&source[start..at], code.get(at + 1)) {
            ("vec", Some(b'[')) if !source[..start].ends_with(':') => code[start..=at].fill(b' '),
            (name, Some(b'(')) if is_assertion(name) || name == "ensure" => code[at] = b' ',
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
            .any(|part| part.kind() == "token_tree" && Attribute::new(part.text()).declares_test())
        {
            self.test_makers.insert(name);
        }
    }

    pub(super) fn invocation(&self, reader: &mut SuiteReader<'t>, node: Node<'t>) {
        let (Some((_, name)), Some(tokens)) = (node.callee(), node.children().last()) else {
            return;
        };
        let at_item_level = matches!(
            reader.block_kind_at(node),
            BlockKind::File | BlockKind::Group
        ) && reader.context(node).functions == 0;
        let holds_functions = tokens.parts().any(|part| part.text() == "fn");
        let makes_tests = self.test_makers.contains(name)
            || reader.context(node).in_test_code && name.contains("test") && name != "doctest";
        if at_item_level && makes_tests && !holds_functions {
            let first = tokens.first().filter(|first| first.is_name());
            let title = first.map_or(Title::computed(name), |first| Title::fixed(first.text()));
            reader.open(node, BlockKind::Test, title, first);
            let block = reader.context(node).block;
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
    pub(super) fn tokens(&self, reader: &mut SuiteReader<'t>, node: Node<'t>) {
        let is_expansion = node.parent().kind() == "macro_rule" && node.field_name() == "right";
        if is_expansion && reader.context(node).in_test_code && node.text().contains("assert") {
            return absorb_as_code(reader, node);
        }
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
                reader.context(node).block,
                reader.blocks[reader.context(node).block].claims.len(),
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
fn function_body<'t>(reader: &mut SuiteReader<'t>, body: Node<'t>) -> bool {
    let since_last_body = std::iter::successors(body.previous(), |part| part.previous());
    let heading: Vec<_> = since_last_body
        .take(24)
        .take_while(|part| !part.text().starts_with('{'))
        .collect();
    let follows_fn = |part: &Node<'t>| reader.tree.node(part.at - 1).text() == "fn";
    let is_function = heading.iter().any(follows_fn);
    let name = (heading.iter().copied()).find(|part| part.is_name() && follows_fn(part));
    let attributes: Vec<_> = heading
        .into_iter()
        .filter(|part| part.text().starts_with('['))
        .collect();
    let in_quickcheck = body
        .parent()
        .parent()
        .field_text("macro")
        .contains("quickcheck");
    let Some(name) = name.filter(|_| {
        in_quickcheck
            || attributes
                .iter()
                .any(|&part| Attribute::new(part.text()).declares_test())
    }) else {
        // Such as `fn $name() { .. }`, which stays a part of the macro that defines it.
        if is_function
            && reader.context(body).in_test_code
            && !body.all_inside().any(|it| it.text() == "fn")
        {
            absorb_as_code(reader, body);
        }
        return false;
    };
    reader.open_named(body, BlockKind::Test, name);
    super::apply(reader, body, &attributes);
    absorb_as_code(reader, body);
    true
}

/// Gives the current block the code in `body`, if that can be read. Otherwise it stays tokens.
fn absorb_as_code<'t>(reader: &mut SuiteReader<'t>, body: Node<'t>) {
    if let Some(code) = read_as_code(body) {
        let block = reader.context(body).block;
        reader.blocks[block].absorb(code, body.line() - 1, body.bytes().start);
        reader.contexts[body.at].in_test_code = false;
    }
}

/// A block inside a macro, where it is plain Rust apart from variables such as `$input`.
/// As tokens it would show no control flow.
fn read_as_code(body: Node<'_>) -> Option<Suite> {
    let text = body.text();
    // A test inside this one would have its text parsed once more for each level.
    if text.contains("test]") || text.contains("quickcheck") {
        return None;
    }
    let mut code = as_plain_code(text);
    // What `$(..),*` repeats is read as if it stood there once.
    for repetition in body
        .all_inside()
        .filter(|it| it.kind() == "token_repetition")
    {
        let start = repetition.bytes().start - body.bytes().start;
        let inner = repetition.text().find('(')? + 1..repetition.text().rfind(')')?;
        code.get_mut(start..start + inner.start)?.fill(b' ');
        (code.get_mut(start + inner.end..start + repetition.text().len())?).fill(b' ');
    }
    code.iter_mut()
        .filter(|byte| **byte == b'$')
        .for_each(|byte| *byte = b'_');
    let parsed = parse(Language::Rust, &code).ok()?;
    let suite = super::read_tree(&FlatTree::new(&parsed, text), true);
    suite.error_lines.is_empty().then_some(suite)
}

fn macro_call<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>, name: &str, tokens: Node<'t>) {
    let context = reader.context(node);
    let in_own_body = matches!(
        reader.block_kind_at(node),
        BlockKind::Test | BlockKind::File
    ) && context.functions <= 1;
    if is_assertion(name) {
        let form = Form::named(name);
        let operands = &arguments(tokens, form.arity());
        let hashes: Vec<_> = operands
            .iter()
            .map(|nodes| reader.tree.fingerprint(nodes))
            .collect();
        let tautology = matches!((form, hashes.as_slice()), (Form::Equal, [left, right]) if left == right)
            || tokens.text() == "(true)";
        let strength = match form {
            Form::Equal => Strength::Exact,
            Form::Differs => Strength::Bound,
            _ => Strength::Partial,
        };
        reader.record(node, form, strength, operands, tautology);
    } else if matches!(name, "panic" | "unreachable") {
        if in_own_body || name == "panic" {
            failure(reader, node);
        } else {
            reader.implied(node);
        }
    } else if name == "bail" && is_in_test_body(reader, node) {
        failure(reader, node);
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
