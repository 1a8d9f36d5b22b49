//! Rust: test functions wherever they stand, tests in macros, and doctests.

mod attribute;
mod doctest;
mod macros;
mod outline;

pub use doctest::{Doctest, markdown_doctests};
pub use outline::{Import, Item, ItemKind, Outline, rust_outline};

use attribute::{Attribute, preamble};
use macros::{Macros, as_plain_code, is_assertion};

use super::assertion::Form;
use super::reader::Reader;
use super::tree::{Node, Tree};
use super::{Block, Inert, Role, Suite, Title, is_test_path};
use crate::parse::parse;
use crate::{Language, ParseError};

pub(super) fn read(path: &str, source: &str) -> Result<Suite, ParseError> {
    let parsed = parse(Language::Rust, &as_plain_code(source))?;
    let tree = Tree::new(&parsed, source);
    let outline = outline::outline(&tree);
    let mut suite = read_tree(&tree, is_test_path(path) || outline.items[0].test_only);
    for (at, item) in outline.items.iter().enumerate() {
        for doctest in &item.doctests {
            suite
                .blocks
                .push(doctest_block(&outline.path_of(at), doctest)?);
        }
    }
    Ok(suite)
}

pub(super) fn read_markdown(source: &str) -> Result<Suite, ParseError> {
    let mut blocks = vec![Block::new(Role::File, Title::default(), None, 1)];
    for doctest in markdown_doctests(source) {
        blocks.push(doctest_block("", &doctest)?);
    }
    Ok(Suite {
        blocks,
        error_lines: Vec::new(),
    })
}

fn doctest_block(item: &str, doctest: &Doctest) -> Result<Block, ParseError> {
    let code = format!("{{ {} }}", doctest.revealed());
    let parsed = parse(Language::Rust, &as_plain_code(&code))?;
    let mut block = Block::new(Role::Doctest, Title::fixed(item), Some(0), doctest.line);
    block
        .marks
        .extend(doctest.marks().map(|mark| (mark, doctest.line)));
    block.absorb(read_tree(&Tree::new(&parsed, &code), true), doctest.line);
    Ok(block)
}

fn read_tree(tree: &Tree<'_>, is_test_code: bool) -> Suite {
    let mut reader = Reader::new(tree, is_test_code);
    let mut macros = Macros::default();
    reader.walk(|reader, node| match node.kind() {
        "function_item" | "mod_item" | "impl_item" | "macro_definition" => {
            item(reader, &mut macros, node)
        }
        "inner_attribute_item" => {
            let attribute = Attribute::of(node);
            reader.places[node.parent().at].in_test_code |= attribute.requires_test();
            if let Some(mark) = attribute.mark() {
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
                .any(|part| Attribute::of(part).mark() == Some(super::Mark::Skip)) =>
        {
            reader.places[node.at].inert = Some(Inert::Unreachable);
        }
        "try_expression" => reader.implied(node),
        "call_expression" => call(reader, node),
        "macro_invocation" => macros.invocation(reader, node),
        "token_tree" => macros.tokens(reader, node),
        _ => {}
    });
    reader.finish()
}

fn item<'t>(reader: &mut Reader<'t>, macros: &mut Macros<'t>, node: Node<'t>) {
    let attributes: Vec<_> = preamble(node)
        .into_iter()
        .filter(|part| part.kind() == "attribute_item")
        .collect();
    let any =
        |test: fn(&Attribute) -> bool| attributes.iter().any(|&part| test(&Attribute::of(part)));
    reader.places[node.at].in_test_code |= any(Attribute::requires_test);
    let Some(name) = node.field("name") else {
        return;
    };
    let role = match node.kind() {
        "mod_item" => Role::Group,
        "function_item" if any(Attribute::declares_test) => Role::Test,
        _ => Role::Helper,
    };
    if node.kind() == "macro_definition" {
        macros.define(node, name.text());
    }
    if role == Role::Group || role == Role::Test || reader.place(node).in_test_code {
        reader.open_named(node, role, name);
        apply(reader, node, &attributes);
        reader.places[node.at].in_test_code &= !any(|attribute| attribute.is("bench"));
    }
}

/// Gives the block just opened at `node` the marks and rows of its attributes.
fn apply<'t>(reader: &mut Reader<'t>, node: Node<'t>, attributes: &[Node<'t>]) {
    let block = reader.place(node).block;
    for &part in attributes {
        let attribute = Attribute::of(part);
        reader.blocks[block]
            .marks
            .extend(attribute.mark().map(|mark| (mark, part.line())));
        if attribute.is_row() {
            reader.places[part.at].in_test_code = true;
            reader.add_row(part, block, node.bytes());
            reader.places[node.at].looped = true;
            reader.blocks[block].generated = true;
        }
    }
}

fn call<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    let Some((owner, name)) = node.callee() else {
        return;
    };
    match name {
        _ if is_assertion(name) => reader.assertion(node, Form::named(name), &node.arguments()),
        "unwrap" | "expect" | "unwrap_err" | "expect_err" => reader.implied(node),
        "for_each" => {
            reader.tables.drive(owner, node);
            reader.places[node.at].looped = true;
        }
        "catch_unwind"
            if node.parent().kind() == "expression_statement"
                || node.parent().field_text("pattern") == "_"
                || node.parent().field_text("field") == "ok" =>
        {
            reader.places[node.at].disarm(Inert::Swallowed);
        }
        _ => reader.call(node, name),
    }
}
