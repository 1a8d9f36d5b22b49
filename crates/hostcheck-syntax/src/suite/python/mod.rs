//! Python: pytest and unittest.

mod doctest;

use std::collections::HashMap;

pub use doctest::{Docstring, python_docstrings};

use super::assertion::Form;
use super::flow::{constant, names_assertion_error};
use super::reader::Reader;
use super::tree::{Node, Tree};
use super::{Inert, Mark, Role, Suite, is_test_path};
use crate::parse::parse;
use crate::{Language, ParseError};

pub(super) fn read(path: &str, source: &str) -> Result<Suite, ParseError> {
    let is_test_code = is_test_path(path)
        || path
            .rsplit('/')
            .next()
            .is_some_and(|file| file.starts_with("test") && file != "testing.py")
        || source.contains("TestCase):");
    if !is_test_code && !source.contains(">>>") {
        return Ok(Suite::default());
    }
    let parsed = parse(Language::Python, source.as_bytes())?;
    let tree = Tree::new(&parsed, source);
    let mut reader = Reader::new(&tree, is_test_code);
    if is_test_code {
        reader.walk(visit);
    } else {
        reader.walk(|_, _| {});
    }
    let mut suite = reader.finish();
    mark_shadowed(&mut suite);
    suite.blocks.extend(doctest::blocks(&tree));
    Ok(suite)
}

fn visit<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    match node.kind() {
        "decorated_definition" => {
            definition(reader, node, node.field("definition").unwrap_or(node))
        }
        "function_definition" | "class_definition" if node.role() != "definition" => {
            definition(reader, node, node)
        }
        "decorator" if matches!(reader.role_at(node), Role::Test | Role::Group) => {
            if let Some(decorator) = node.first() {
                decorate(reader, node, decorator);
            }
        }
        "assignment" => assignment(reader, node),
        "for_statement" => reader.tables.drive(node.field("right"), node),
        "assert_statement" => {
            if let Some(condition) = node.first() {
                reader.condition(node, condition, true);
            }
        }
        "raise_statement" => match node
            .first()
            .map(|raised| raised.field("function").unwrap_or(raised).text())
        {
            Some("AssertionError" | "self.failureException") => failure(reader, node, node),
            Some(raised) if raised.ends_with("SkipTest") => reader.skip_from_inside(node),
            _ => {}
        },
        "block" if node.parent().kind() == "with_statement" => {
            let mut managers = node
                .parent()
                .first()
                .into_iter()
                .flat_map(Node::inside)
                .filter(|part| part.is_call());
            if managers.any(expects_failed_assertion) {
                reader.places[node.at].disarm(Inert::Swallowed);
            }
        }
        "call" => call(reader, node),
        _ => {}
    }
}

fn expects_failed_assertion(manager: Node<'_>) -> bool {
    matches!(
        manager.callee(),
        Some((_, "suppress" | "raises" | "assertRaises"))
    ) && manager.arguments().into_iter().any(names_assertion_error)
}

/// Opens the block of a function or class. `node` takes in its decorators.
fn definition<'t>(reader: &mut Reader<'t>, node: Node<'t>, definition: Node<'t>) {
    let Some(name) = definition.field("name") else {
        return;
    };
    let collected = matches!(reader.role_at(node), Role::File | Role::Group);
    let decorated = node.at != definition.at;
    let role = if definition.kind() == "class_definition" {
        if !collected {
            return;
        }
        Role::Group
    } else if !collected {
        // A method or a decorated function inside a test is called by the code under test.
        if decorated || node.parent().parent().kind() == "class_definition" {
            return;
        }
        Role::Helper
    } else if node.children().any(|part| {
        part.kind() == "decorator"
            && part
                .text()
                .split('(')
                .next()
                .is_some_and(|name| name.ends_with("fixture"))
    }) {
        Role::Hook
    } else if name.text().starts_with("test") {
        Role::Test
    } else {
        let lower = name.text().to_ascii_lowercase();
        if lower.starts_with("setup") || lower.starts_with("teardown") {
            Role::Hook
        } else {
            Role::Helper
        }
    };
    reader.open_named(node, role, name);
}

fn decorate<'t>(reader: &mut Reader<'t>, node: Node<'t>, decorator: Node<'t>) {
    let decorator = if decorator.is_name() {
        reader
            .tables
            .value_of(decorator.text(), node)
            .unwrap_or(decorator)
    } else {
        decorator
    };
    let arguments = decorator.arguments();
    let table = match decorator.callee() {
        Some((_, "parametrize")) => arguments.get(1),
        Some((_, "expand" | "parameterized")) => arguments.first(),
        _ => None,
    };
    if let Some(&table) = table {
        let definition = node.parent();
        reader.tables.drive(Some(table), definition);
        reader.places[definition.at].looped = true;
        let block = reader.place(node).block;
        reader.blocks[block].generated = true;
    } else if let Some(mark) = mark_of(decorator) {
        reader.mark(node, mark);
    }
}

fn mark_of(decorator: Node<'_>) -> Option<Mark> {
    let target = decorator.field("function").unwrap_or(decorator);
    let name = target.member().map_or(target.text(), |(_, name)| name);
    let condition =
        decorator
            .arguments()
            .into_iter()
            .find_map(|argument| match argument.field("name") {
                Some(keyword) => argument
                    .field("value")
                    .filter(|_| keyword.text() == "condition"),
                None => Some(argument),
            });
    // pytest evaluates a string as code.
    let value = condition
        .filter(|condition| !condition.is_string())
        .and_then(constant);
    match name {
        "skip" => Some(Mark::Skip),
        "expectedFailure" => Some(Mark::ExpectFailure),
        "xfail" if condition.is_none() || value == Some(true) => Some(Mark::ExpectFailure),
        "skipif" | "skipIf" | "skipUnless" | "xfail" => match value {
            Some(value) => (value != (name == "skipUnless")).then_some(Mark::Skip),
            None => Some(Mark::ConditionalSkip),
        },
        _ => None,
    }
}

/// Whether an argument of `pytest.param` switches its row off.
pub(super) fn disables_row(argument: Node<'_>) -> bool {
    let Some(marks) = argument
        .field("value")
        .filter(|_| argument.field_text("name") == "marks")
    else {
        return false;
    };
    each_of(marks).any(|mark| matches!(mark_of(mark), Some(Mark::Skip | Mark::ExpectFailure)))
}

/// The items of a list, or a value alone.
fn each_of(value: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_list = matches!(value.kind(), "list" | "tuple");
    value
        .children()
        .filter(move |_| is_list)
        .chain((!is_list).then_some(value))
}

fn assignment<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    let value = node.field("right");
    reader.tables.bind(node.field("left"), value);
    match (node.field_text("left"), value) {
        ("pytestmark", Some(marks)) => {
            for mark in each_of(marks).filter_map(mark_of) {
                reader.mark(node, mark);
            }
        }
        ("__test__", Some(value)) if constant(value) == Some(false) => {
            reader.mark(node, Mark::Skip)
        }
        _ => {}
    }
}

fn call<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    let Some((owner, name)) = node.callee() else {
        return;
    };
    let owner = owner.map_or("", Node::text);
    let form = Form::named(name);
    let mut arguments = node.arguments();
    match (owner, name) {
        ("pytest", "skip") | ("self", "skipTest") => reader.skip_from_inside(node),
        ("pytest", "xfail") if !reader.place(node).conditional => {
            reader.mark(node, Mark::ExpectFailure)
        }
        ("pytest", "xfail" | "importorskip") => reader.mark(node, Mark::ConditionalSkip),
        ("pytest" | "self", "fail") => failure(reader, node, node.parent()),
        ("pytest" | "", "raises" | "warns" | "deprecated_call") => {
            reader.assertion(node, form, &arguments)
        }
        ("self", _) if is_unittest_assertion(name) => {
            arguments.retain(|argument| argument.field_text("name") != "msg");
            reader.assertion(node, form, &arguments);
        }
        _ if name.starts_with("assert_") && name.contains("call") => {
            arguments.splice(0..0, node.field("function"));
            reader.assertion(node, form, &arguments);
        }
        _ => reader.call(node, name),
    }
}

fn is_unittest_assertion(name: &str) -> bool {
    let Some(relation) = name.strip_prefix("assert") else {
        return false;
    };
    let relation = relation.replacen("Not", "", 1);
    let relation = relation
        .trim_end_matches("Regexp")
        .trim_end_matches("Regex");
    matches!(
        relation,
        "" | "_"
            | "Equal"
            | "Equals"
            | "True"
            | "False"
            | "Is"
            | "IsNone"
            | "In"
            | "IsInstance"
            | "Raises"
            | "Warns"
            | "Logs"
            | "AlmostEqual"
            | "Greater"
            | "GreaterEqual"
            | "Less"
            | "LessEqual"
            | "CountEqual"
            | "MultiLineEqual"
            | "SequenceEqual"
            | "ListEqual"
            | "TupleEqual"
            | "SetEqual"
            | "DictEqual"
    )
}

/// Records an outright failure as the assertion that the `if` around its statement makes.
fn failure<'t>(reader: &mut Reader<'t>, node: Node<'t>, statement: Node<'t>) {
    let branch = statement.parent();
    match branch
        .parent()
        .field("condition")
        .filter(|_| branch.role() == "consequence")
    {
        Some(condition) => reader.condition(node, condition, false),
        None => reader.assertion(node, Form::Fails, &[]),
    }
}

/// A test never runs if a later one takes its name.
fn mark_shadowed(suite: &mut Suite) {
    let mut later = HashMap::new();
    for block in suite
        .blocks
        .iter_mut()
        .rev()
        .filter(|block| block.role == Role::Test)
    {
        if let Some(line) = later.insert((block.parent, block.title.text.clone()), block.line) {
            block.marks.push((Mark::Skip, line));
        }
    }
}
