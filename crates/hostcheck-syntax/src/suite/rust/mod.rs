//! Rust: test functions wherever they stand, tests in macros, and doctests.

mod failures;
mod macros;
mod marks;
pub(super) mod naming;

use std::collections::HashSet;

use failures::returned_error;
use macros::{Macros, as_plain_code, is_assertion};
use marks::{doctest_marks, mark_of};

use super::form::Form;
use super::reader::{SuiteReader, suggests_assertion};
use super::{Block, BlockKind, CodeKind, Inert, Suite, Title};
use crate::flat::{FlatTree, Node};
use crate::parse::parse;
use crate::rust::{Attribute, Doctest, items_of, markdown_doctests, preamble};
use crate::{Language, ParseError};

pub(super) fn read(source: &str, code: CodeKind) -> Result<Suite, ParseError> {
    let parsed = parse(Language::Rust, &as_plain_code(source))?;
    let tree = FlatTree::new(&parsed, source);
    let items = items_of(&tree);
    let mut suite = read_tree(&tree, code == CodeKind::Test || items.items[0].test_only);
    for (at, item) in items.items.iter().enumerate() {
        // A stray fence holds nothing that could fail.
        for doctest in (item.doctests.iter()).filter(|it| !it.revealed().trim().is_empty()) {
            suite
                .blocks
                .push(doctest_block(&items.path_of(at), doctest)?);
        }
    }
    Ok(suite)
}

pub(super) fn read_markdown(source: &str) -> Result<Suite, ParseError> {
    let mut blocks = vec![Block::new(BlockKind::File, Title::default(), None, 1)];
    for doctest in markdown_doctests(source) {
        blocks.push(doctest_block("", &doctest)?);
    }
    Ok(Suite {
        blocks,
        ..Suite::default()
    })
}

fn doctest_block(item: &str, doctest: &Doctest) -> Result<Block, ParseError> {
    let code = format!("{{ {} }}", doctest.revealed());
    let parsed = parse(Language::Rust, &as_plain_code(&code))?;
    let mut block = Block::new(
        BlockKind::Doctest,
        Title::fixed(item),
        Some(0),
        doctest.line,
    );
    block
        .marks
        .extend(doctest_marks(doctest).map(|mark| (mark, doctest.line)));
    let tree = FlatTree::new(&parsed, &code);
    block.key = tree.fingerprint(&tree.node(0).extent());
    block.absorb(read_tree(&tree, true), doctest.line, 0);
    Ok(block)
}

fn read_tree(tree: &FlatTree<'_>, is_test_code: bool) -> Suite {
    let mut reader = SuiteReader::new(tree, is_test_code);
    reader.methods = method_names(tree);
    let mut macros = Macros::default();
    reader.walk(|reader, node| match node.kind() {
        "function_item" | "mod_item" | "impl_item" | "macro_definition" => {
            item(reader, &mut macros, node)
        }
        "inner_attribute_item" => {
            let attribute = Attribute::new(node.text());
            reader.contexts[node.parent().at].in_test_code |= attribute.requires_test();
            if let Some(mark) = mark_of(&attribute) {
                reader.mark(node, mark);
            }
        }
        "let_declaration" => reader
            .tables
            .bind(node.field("pattern"), node.field("value")),
        "const_item" | "static_item" => reader.tables.bind(node.field("name"), node.field("value")),
        "for_expression" => reader.tables.drive(node.field("value"), node),
        "expression_statement"
            if preamble(node)
                .into_iter()
                .any(|part| mark_of(&Attribute::new(part.text())) == Some(super::Mark::Skip)) =>
        {
            reader.contexts[node.at].inert = Some(Inert::Unreachable);
        }
        "return_expression" => returned_error(reader, node),
        "try_expression" => reader.implied(node),
        "call_expression" => call(reader, node),
        "macro_invocation" => macros.invocation(reader, node),
        "token_tree" => macros.tokens(reader, node),
        _ => {}
    });
    reader.finish()
}

fn method_names<'t>(tree: &'t FlatTree<'t>) -> HashSet<&'t str> {
    let functions = tree.nodes().filter(|node| node.kind() == "function_item");
    let (methods, free): (Vec<_>, Vec<_>) =
        functions.partition(|node| node.parent().parent().kind() == "impl_item");
    let names = |nodes: Vec<Node<'t>>| {
        nodes
            .into_iter()
            .map(|node| node.field_text("name"))
            .collect::<HashSet<_>>()
    };
    &names(methods) - &names(free)
}

fn item<'t>(reader: &mut SuiteReader<'t>, macros: &mut Macros<'t>, node: Node<'t>) {
    let attributes: Vec<_> = preamble(node)
        .into_iter()
        .filter(|part| part.kind() == "attribute_item")
        .collect();
    let any = |test: fn(&Attribute<'_>) -> bool| {
        attributes
            .iter()
            .any(|&part| test(&Attribute::new(part.text())))
    };
    reader.contexts[node.at].in_test_code |= any(|attribute| attribute.requires_test());
    let Some(name) = node.field("name") else {
        return;
    };
    let kind = match node.kind() {
        "mod_item" => BlockKind::Group,
        "function_item" if any(|attribute| attribute.declares_test()) => BlockKind::Test,
        _ => BlockKind::Helper,
    };
    if node.kind() == "macro_definition" {
        macros.define(node, name.text());
    }
    if kind == BlockKind::Group || kind == BlockKind::Test || reader.context(node).in_test_code {
        reader.open_named(node, kind, name);
        apply(reader, node, &attributes);
        reader.contexts[node.at].in_test_code &= !any(|attribute| attribute.is("bench"));
    }
}

/// Gives the block just opened at `node` the marks and rows of its attributes.
fn apply<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>, attributes: &[Node<'t>]) {
    let block = reader.context(node).block;
    for &part in attributes {
        let attribute = Attribute::new(part.text());
        reader.blocks[block]
            .marks
            .extend(mark_of(&attribute).map(|mark| (mark, part.line())));
        if attribute.is_row() {
            reader.contexts[part.at].in_test_code = true;
            reader.add_row(part, block, node.bytes());
            reader.contexts[node.at].looped = true;
            reader.blocks[block].generated = true;
        }
    }
}

fn call<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>) {
    let Some((owner, name)) = node.callee() else {
        return;
    };
    match name {
        _ if is_assertion(name) => reader.assertion(node, Form::named(name), &node.arguments()),
        "ensure" if is_ensure_macro(node) => reader.assertion(node, Form::True, &node.arguments()),
        "unwrap" | "expect" | "unwrap_err" | "expect_err" => reader.implied(node),
        "for_each" => {
            reader.tables.drive(owner, node);
            reader.contexts[node.at].looped = true;
        }
        "catch_unwind"
            if node.parent().kind() == "expression_statement"
                || node.parent().field_text("pattern") == "_"
                || node.parent().field_text("field") == "ok" =>
        {
            reader.contexts[node.at].disarm(Inert::Swallowed);
        }
        _ if owner.is_none() && reader.methods.contains(name) && !suggests_assertion(name) => {}
        _ => reader.call(node, name),
    }
}

/// The tree has a macro as a call, but the text still has its `!`.
fn is_ensure_macro(call: Node<'_>) -> bool {
    let head = call.text().split('(').next();
    head.is_some_and(|name| name.ends_with("ensure!"))
}
