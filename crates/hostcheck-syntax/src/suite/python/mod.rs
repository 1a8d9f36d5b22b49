//! Python: pytest and unittest.

mod doctest;
mod fixtures;
mod marks;
pub(super) mod naming;

pub use doctest::{Docstring, python_docstrings};
use fixtures::fixture_decorator;
use marks::{each_of, mark_of, mark_shadowed};

use super::flow::{constant, names_assertion_error};
use super::form::Form;
use super::reader::SuiteReader;
use super::subject::last_name;
use super::{BlockKind, CodeKind, Inert, Mark, Suite, Word};
use crate::flat::{FlatTree, Node};
use crate::parse::parse;
use crate::{Language, ParseError};

pub(super) fn read(source: &str, code: CodeKind) -> Result<Suite, ParseError> {
    // A module may keep its `TestCase` classes beside the code that they test.
    let declares_a_case = |(at, _)| {
        let header = source[..at].rsplit(':').next().unwrap_or_default();
        header
            .lines()
            .any(|it| it.trim_start().starts_with("class "))
    };
    let is_test_code =
        code == CodeKind::Test || source.match_indices("TestCase):").any(declares_a_case);
    if !is_test_code && !source.contains(">>>") {
        return Ok(Suite::default());
    }
    let parsed = parse(Language::Python, source.as_bytes())?;
    let tree = FlatTree::new(&parsed, source);
    let mut reader = SuiteReader::new(&tree, is_test_code);
    reader.tables.disables_row = Some(marks::disables_row);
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

fn visit<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>) {
    match node.kind() {
        "decorated_definition" => {
            definition(reader, node, node.field("definition").unwrap_or(node))
        }
        "function_definition" | "class_definition" if node.field_name() != "definition" => {
            definition(reader, node, node)
        }
        "decorator"
            if matches!(
                reader.block_kind_at(node),
                BlockKind::Test | BlockKind::Group
            ) =>
        {
            if let Some(decorator) = node.first() {
                decorate(reader, node, decorator);
            }
        }
        "assignment" => assignment(reader, node),
        "for_statement" => reader.tables.drive(node.field("right"), node),
        "assert_statement" => {
            let context = reader.context(node);
            if must_raise(node) {
                reader.contexts[node.at].disarm(Inert::Unreachable);
            }
            if let Some(condition) = node.first() {
                reader.condition(node, condition, true);
            }
            // The calls in it still run.
            reader.contexts[node.at] = context;
        }
        "raise_statement" => match node
            .first()
            .map(|raised| raised.field("function").unwrap_or(raised).text())
        {
            Some("AssertionError" | "self.failureException") => failure(reader, node, node),
            Some(raised) if raised.ends_with("SkipTest") => reader.skip_from_inside(node),
            _ if reports_difference(reader, node) => failure(reader, node, node),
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
                reader.contexts[node.at].disarm(Inert::Swallowed);
            }
        }
        "call" => call(reader, node),
        _ => {}
    }
}

/// Whether a statement is the last under `with pytest.raises(…)`. It must raise, so it never gets to
/// compare anything.
fn must_raise(statement: Node<'_>) -> bool {
    let with = statement.parent().parent();
    let mut managers = with.first().into_iter().flat_map(Node::inside);
    statement.next().is_none()
        && with.kind() == "with_statement"
        && managers.any(|part| {
            part.callee()
                .is_some_and(|(_, name)| name == "raises" || name.starts_with("assertRaises"))
        })
}

/// Whether a `raise` follows `if a != b` in a test or a top-level function. Elsewhere it is input
/// for the code under test.
fn reports_difference<'t>(reader: &SuiteReader<'t>, raise: Node<'t>) -> bool {
    let context = reader.context(raise);
    let block = &reader.blocks[context.block];
    let condition = raise.parent().parent().field("condition");
    context.functions == 1
        && (block.kind == BlockKind::Test || block.parent == Some(0))
        && raise.parent().field_name() == "consequence"
        && matches!(condition.and_then(Node::binary), Some((_, "!=", _)))
}

/// Whether a value is a function: a lambda, a `partial`, or, for a test, what a helper defines
/// and returns.
fn is_function<'t>(reader: &SuiteReader<'t>, value: Node<'t>, as_test: bool) -> bool {
    match value.callee() {
        Some((_, "partial")) => true,
        Some((None, maker)) if as_test => {
            let made = reader.tables.results.get(&Word::name(maker));
            made.is_some_and(|made| {
                made.is_function()
                    || made.is_name()
                        && made
                            .parent()
                            .previous()
                            .is_some_and(|before| before.kind().ends_with("definition"))
            })
        }
        _ => value.is_function(),
    }
}

fn expects_failed_assertion(manager: Node<'_>) -> bool {
    matches!(
        manager.callee(),
        Some((_, "suppress" | "raises" | "assertRaises"))
    ) && manager.arguments().into_iter().any(names_assertion_error)
}

/// Opens the block of a function or class. `node` takes in its decorators.
fn definition<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>, definition: Node<'t>) {
    let Some(name) = definition.field("name") else {
        return;
    };
    let collected = matches!(
        reader.block_kind_at(node),
        BlockKind::File | BlockKind::Group
    );
    let decorated = node.at != definition.at;
    let fixture = fixture_decorator(node);
    let kind = if definition.kind() == "class_definition" {
        if !collected {
            return;
        }
        BlockKind::Group
    } else if !collected {
        // A method or a decorated function inside a test is called by the code under test.
        if decorated || node.parent().parent().kind() == "class_definition" {
            return;
        }
        BlockKind::Helper
    } else if fixture.is_some() {
        BlockKind::Hook
    } else if name.text().starts_with("test") {
        BlockKind::Test
    } else {
        let lower = name.text().to_ascii_lowercase();
        if lower.starts_with("setup") || lower.starts_with("teardown") {
            BlockKind::Hook
        } else {
            BlockKind::Helper
        }
    };
    reader.open_named(node, kind, name);
    if let Some(decorator) = fixture {
        fixtures::configure(reader, node, decorator);
    }
    if kind == BlockKind::Test || fixture.is_some() {
        fixtures::request_parameters(reader, node, definition);
    }
    let bases = definition
        .field("superclasses")
        .into_iter()
        .flat_map(Node::children);
    let block = reader.context(node).block;
    reader.blocks[block].bases = bases.map(|base| Word::name(last_name(base))).collect();
}

fn decorate<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>, decorator: Node<'t>) {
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
        reader.contexts[definition.at].looped = true;
        let block = reader.context(node).block;
        reader.blocks[block].generated = true;
    } else if let Some((_, "usefixtures")) = decorator.callee() {
        for name in arguments {
            fixtures::request(reader, node, name, name.string_content(), true);
        }
    } else {
        add_mark(reader, node, decorator);
    }
}

/// A skip that is set up in a branch or a handler holds only where that is taken.
fn add_mark<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>, decorator: Node<'t>) {
    let written = reader.contexts.get(decorator.parent().at);
    match mark_of(decorator) {
        Some(Mark::Skip) if written.is_some_and(|context| context.conditional) => {
            reader.mark(node, Mark::ConditionalSkip)
        }
        Some(mark) => reader.mark(node, mark),
        None => {}
    }
}

fn assignment<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>) {
    let value = node.field("right");
    reader.tables.bind(node.field("left"), value);
    match (node.field_text("left"), value) {
        ("pytestmark", Some(marks)) => {
            for mark in each_of(marks) {
                add_mark(reader, node, mark);
            }
        }
        ("__test__", Some(value)) if constant(value) == Some(false) => {
            reader.mark(node, Mark::Skip)
        }
        (name, Some(value)) => {
            let collected = matches!(
                reader.block_kind_at(node),
                BlockKind::File | BlockKind::Group
            );
            let is_test = collected && name.starts_with("test");
            if let Some(spelled) = node
                .field("left")
                .filter(|left| left.is_name() && is_function(reader, value, is_test))
            {
                reader.open_named(
                    node,
                    if is_test {
                        BlockKind::Test
                    } else {
                        BlockKind::Helper
                    },
                    spelled,
                );
            }
        }
        _ => {}
    }
}

fn call<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>) {
    let Some((owner, name)) = node.callee() else {
        return;
    };
    let owner = owner.map_or("", Node::text);
    let form = Form::named(name);
    let mut arguments = node.arguments();
    match (owner, name) {
        ("pytest", "skip") | ("self", "skipTest") => reader.skip_from_inside(node),
        ("pytest", "xfail") if !reader.context(node).conditional => {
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
fn failure<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>, statement: Node<'t>) {
    let branch = statement.parent();
    match branch
        .parent()
        .field("condition")
        .filter(|_| branch.field_name() == "consequence")
    {
        Some(condition) => reader.condition(node, condition, false),
        None => reader.assertion(node, Form::Fails, &[]),
    }
}
