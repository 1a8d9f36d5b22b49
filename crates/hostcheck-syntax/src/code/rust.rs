//! Rust as [`Code`].

use tree_sitter::Node;

use super::literal::{number, quoted};
use super::model::{Code, Form, Operator};
use super::reader::{Reader, assign, code, function, leaf, marked, subject, subject_is, switch};
use crate::rust::Attribute;
use crate::walk::{descend, first_part, parts};

/// Macros whose arguments are expressions, besides those whose names start with `assert`.
const LIKE_CALLS: [&str; 8] = [
    "cfg",
    "env",
    "format",
    "matches",
    "option_env",
    "panic",
    "todo",
    "unimplemented",
];

/// The grammar leaves a macro's arguments as tokens. So the parser is shown `assert_eq_(a, b)` for
/// `assert_eq!(a, b)` and `[a]` for `vec![a]`. No byte moves, and all text is taken from the real source.
pub(super) fn with_macros_as_calls(source: &str) -> Vec<u8> {
    let mut shown = source.as_bytes().to_vec();
    for (at, _) in source.match_indices('!') {
        let before = source[..at].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let name = &source[before.len()..at];
        match source.as_bytes().get(at + 1) {
            Some(b'[') if name == "vec" && !before.ends_with([':', '\\']) => {
                shown[before.len()..=at].fill(b' ');
            }
            Some(b'(') if name.starts_with("assert") || LIKE_CALLS.contains(&name) => {
                shown[at] = b'_';
            }
            _ => {}
        }
    }
    shown
}

pub(super) fn read(reader: &Reader<'_>, node: Node<'_>) -> Option<Code> {
    let code = unconditional(reader, node).unwrap_or_else(|| reader.all(Form::Other, node));
    let can_have_attributes = node.kind().ends_with("_item")
        || matches!(node.kind(), "expression_statement" | "let_declaration");
    if !can_have_attributes || node.kind() == "attribute_item" {
        return Some(code);
    }
    let before = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling);
    let before = before.take_while(|part| part.kind() == "attribute_item" || part.is_extra());
    let attributes: Vec<Node<'_>> = before.filter(|part| !part.is_extra()).collect();
    let is_test_only = attributes.iter().any(|part| {
        let attribute = Attribute::new(reader.text(*part));
        attribute.requires_test() || attribute.declares_test()
    });
    let marks = attributes.iter().filter_map(|part| mark(reader, *part));
    let item = marked(code, marks.collect());
    Some(match is_test_only {
        true => super::reader::code(Form::TestOnly, node, vec![item]),
        false => item,
    })
}

/// An attribute as a call. Of its arguments, which are tokens, the literals are kept.
fn mark(reader: &Reader<'_>, item: Node<'_>) -> Option<Code> {
    let attribute = first_part(item)?;
    let mut all = vec![reader.inner(attribute)];
    let arguments = attribute.child_by_field_name("arguments");
    all.extend(reader.each(arguments.into_iter().flat_map(parts)));
    Some(code(Form::Call, item, all))
}

fn unconditional(reader: &Reader<'_>, node: Node<'_>) -> Option<Code> {
    Some(match node.kind() {
        "identifier" if reader.text(node) == "None" => leaf(Form::Null, node),
        "unit_expression" | "attribute_item" | "use_declaration" | "empty_statement" => {
            leaf(Form::Null, node)
        }
        "boolean_literal" => leaf(Form::Bool(reader.text(node) == "true"), node),
        "integer_literal" | "float_literal" | "negative_literal" => {
            leaf(number(reader.text(node)), node)
        }
        "string_literal" | "char_literal" => leaf(quoted(reader.text(node), false), node),
        "raw_string_literal" => leaf(quoted(reader.text(node), true), node),
        "identifier" | "self" | "type_identifier" => reader.name(node),
        "array_expression" if node.child_by_field_name("length").is_some() => {
            let element = code(Form::List, node, vec![reader.inner(node)]);
            let parts = vec![element, reader.field(node, "length")];
            code(Form::Binary(Operator::Multiply), node, parts)
        }
        "array_expression" | "tuple_expression" => reader.all(Form::List, node),
        "tuple_pattern" | "slice_pattern" => pattern(reader, node, false),
        "struct_expression" => reader.field(node, "body"),
        "field_initializer_list" => reader.all(Form::Map, node),
        "field_initializer" => {
            let key = leaf(Form::Text(reader.field_text(node, "field").into()), node);
            code(Form::Pair, node, vec![key, reader.field(node, "value")])
        }
        "field_expression" => reader.member(node, "value", "field"),
        "scoped_identifier" => reader.member(node, "path", "name"),
        "index_expression" => reader.all(Form::Index, node),
        "call_expression" => call(reader, node),
        "generic_function" => reader.field(node, "function"),
        "binary_expression" => reader.binary(node),
        "unary_expression" => reader.unary(node)?,
        "reference_expression" | "type_cast_expression" => reader.field(node, "value"),
        "parameter" => reader.field(node, "pattern"),
        "parenthesized_expression"
        | "expression_statement"
        | "try_expression"
        | "await_expression"
        | "unsafe_block" => reader.inner(node),
        "block" | "declaration_list" => reader.all(Form::Block, node),
        "if_expression" => reader.if_chain(node, |node| reader.field(node, "condition")),
        "let_condition" => {
            let value = reader.field(node, "value");
            let written = node.child_by_field_name("pattern")?;
            let wanted = pattern(reader, written, true);
            if wanted.form == Form::Wildcard {
                let binding = assign(node, pattern(reader, written, false), value);
                code(Form::Other, node, vec![binding])
            } else {
                code(Form::Binary(Operator::Equal), node, vec![value, wanted])
            }
        }
        "match_expression" => match_expression(reader, node)?,
        "let_declaration" => {
            let target = pattern(reader, node.child_by_field_name("pattern")?, false);
            assign(
                node,
                target,
                reader.read(node.child_by_field_name("value")?),
            )
        }
        "const_item" | "static_item" => reader.of(Form::Assign, node, &["name", "value"]),
        "assignment_expression" => reader.of(Form::Assign, node, &["left", "right"]),
        "compound_assignment_expr" => reader.update(node),
        "return_expression" => reader.around(Form::Return, node),
        "for_expression" => reader.of(Form::Each, node, &["pattern", "value", "body"]),
        "while_expression" | "loop_expression" => reader.all(Form::Loop, node),
        "function_item" | "closure_expression" => {
            let parameters = parts(node.child_by_field_name("parameters")?).into_iter();
            let parameters = parameters
                .filter(|part| !matches!(part.kind(), "self_parameter" | "attribute_item"));
            let body = reader.of(Form::Return, node, &["body"]);
            let name = reader.field_text(node, "name");
            function(name, node, reader.each(parameters), body)
        }
        "impl_item" => {
            let bases = node
                .child_by_field_name("trait")
                .map(|name| reader.name(name));
            let bases = code(Form::List, node, bases.into_iter().collect());
            let name = reader.field_text(node, "type");
            code(
                Form::Class(name.into()),
                node,
                vec![bases, reader.field(node, "body")],
            )
        }
        "trait_item" => reader.of(Form::Interface, node, &["body"]),
        "mod_item" => reader.field(node, "body"),
        "macro_definition" => leaf(Form::Null, node),
        _ => return None,
    })
}

/// `matches!(a, b)` becomes `a == b`.
fn call(reader: &Reader<'_>, node: Node<'_>) -> Code {
    let mut call = reader.call(node, "function");
    if reader.field_text(node, "function") == "matches!" && call.parts.len() == 3 {
        call.parts.remove(0);
        call.form = Form::Binary(Operator::Equal);
        if let Some(last) = call.parts.last_mut()
            && last.form == Form::Binary(Operator::Other)
        {
            let is_alternative = |part: &Code| part.form == Form::Binary(Operator::Other);
            let choices = last
                .walk_where(is_alternative)
                .filter(|part| !is_alternative(part));
            *last = code(Form::List, node, choices.cloned().collect());
            call.form = Form::Binary(Operator::In);
        }
    }
    call
}

fn match_expression(reader: &Reader<'_>, node: Node<'_>) -> Option<Code> {
    let arm = |arm: Node<'_>| {
        let written = arm.child_by_field_name("pattern")?;
        let mut choices = Vec::new();
        descend(written.child(0)?, |part, _| {
            let is_list = part.kind() == "or_pattern";
            if !is_list && part.kind() != "|" && !part.is_extra() {
                choices.push(pattern(reader, part, true));
            }
            is_list
        });
        let mut condition = subject_is(arm, choices);
        if let Some(guard) = written.child_by_field_name("condition") {
            let names = pattern(reader, written.child(0)?, false);
            let guard = vec![assign(arm, names, subject(arm)), reader.read(guard)];
            let both = vec![condition, code(Form::Block, arm, guard)];
            condition = code(Form::Binary(Operator::And), arm, both);
        }
        Some(code(
            Form::Arm,
            arm,
            vec![condition, reader.field(arm, "value")],
        ))
    };
    let arms = parts(node.child_by_field_name("body")?)
        .into_iter()
        .filter_map(arm);
    Some(switch(node, reader.field(node, "value"), arms.collect()))
}

/// A pattern as a value to compare with, in which a binding is a wildcard, or else as a target.
fn pattern(reader: &Reader<'_>, node: Node<'_>, is_compared: bool) -> Code {
    let inside = || -> Vec<Code> {
        let mut cursor = node.walk();
        let children = node.children(&mut cursor);
        let kind = node.child_by_field_name("type");
        let is_part = |part: &Node<'_>| {
            (part.is_named() || part.kind() == "_") && !part.is_extra() && Some(*part) != kind
        };
        let read = |part| pattern(reader, part, is_compared);
        children.filter(is_part).map(read).collect()
    };
    reader.deeper(node, || match node.kind() {
        "_" => leaf(Form::Wildcard, node),
        "identifier" if is_compared && !reader.text(node).starts_with(char::is_uppercase) => {
            leaf(Form::Wildcard, node)
        }
        "tuple_pattern" | "slice_pattern" => code(Form::List, node, inside()),
        "tuple_struct_pattern" | "reference_pattern" | "mut_pattern" => {
            inside().pop().unwrap_or_else(|| leaf(Form::Other, node))
        }
        _ => reader.read(node),
    })
}
