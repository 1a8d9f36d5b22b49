//! JavaScript and TypeScript as [`Code`].

use tree_sitter::Node;

use super::literal::{number, quoted, unescaped};
use super::model::{Code, Form};
use super::reader::{Reader, assign, code, fields, function, leaf, otherwise, subject_is, switch};
use crate::walk::{child_of_kind, descend, parts};

pub(super) fn read(reader: &Reader<'_>, node: Node<'_>) -> Option<Code> {
    Some(match node.kind() {
        "null" | "undefined" => leaf(Form::Null, node),
        "true" | "false" => leaf(Form::Bool(node.kind() == "true"), node),
        "number" => leaf(number(reader.text(node)), node),
        "string" => leaf(quoted(reader.text(node), false), node),
        "regex" => leaf(Form::Text(reader.text(node).into()), node),
        "template_string" => reader.all(Form::Template, node),
        "string_fragment" | "escape_sequence" => {
            leaf(Form::Text(unescaped(reader.text(node))), node)
        }
        "property_identifier" => leaf(Form::Text(reader.text(node).into()), node),
        "identifier" | "this" | "meta_property" => reader.name(node),
        "array" | "array_pattern" | "class_heritage" => reader.all(Form::List, node),
        "object" | "object_pattern" => reader.all(Form::Map, node),
        "pair" | "pair_pattern" => Code {
            form: Form::Pair,
            ..assign(node, reader.field(node, "key"), reader.field(node, "value"))
        },
        "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
            let key = leaf(Form::Text(reader.text(node).into()), node);
            code(Form::Pair, node, vec![key, reader.name(node)])
        }
        "member_expression" => reader.member(node, "object", "property"),
        "subscript_expression" => reader.of(Form::Index, node, &["object", "index"]),
        "call_expression" => call(reader, node),
        "new_expression" => reader.call(node, "constructor"),
        "spread_element" | "rest_pattern" => reader.around(Form::Spread, node),
        "binary_expression" => reader.binary(node),
        "unary_expression" => reader.unary(node)?,
        "parenthesized_expression"
        | "expression_statement"
        | "await_expression"
        | "as_expression"
        | "satisfies_expression"
        | "non_null_expression"
        | "template_substitution"
        | "computed_property_name" => reader.inner(node),
        "statement_block"
        | "class_body"
        | "lexical_declaration"
        | "variable_declaration"
        | "export_statement" => reader.all(Form::Block, node),
        "if_statement" => reader.if_chain(node, |node| reader.field(node, "condition")),
        "ternary_expression" => reader.if_chain(node, |node| reader.field(node, "condition")),
        "switch_statement" => switch_statement(reader, node)?,
        "variable_declarator" | "public_field_definition" => binding(reader, node, "name", "value"),
        "field_definition" => binding(reader, node, "property", "value"),
        "assignment_expression" | "assignment_pattern" => binding(reader, node, "left", "right"),
        "required_parameter" | "optional_parameter" => match node.child_by_field_name("value") {
            Some(_) => binding(reader, node, "pattern", "value"),
            None => reader.field(node, "pattern"),
        },
        "augmented_assignment_expression" => reader.update(node),
        "update_expression" => reader.step(node),
        "return_statement" => reader.around(Form::Return, node),
        "throw_statement" => reader.around(Form::Throw, node),
        "for_in_statement" if reader.field_text(node, "operator") == "of" => {
            reader.of(Form::Each, node, &["left", "right", "body"])
        }
        "for_in_statement" | "for_statement" | "while_statement" | "do_statement" => {
            reader.all(Form::Loop, node)
        }
        "function_declaration"
        | "function_expression"
        | "arrow_function"
        | "method_definition"
        | "generator_function"
        | "generator_function_declaration" => definition(reader, node)?,
        "class_declaration" | "abstract_class_declaration" | "class" => class(reader, node),
        "import_statement" => import(reader, node)?,
        "type_annotation" | "type_alias_declaration" | "interface_declaration" => {
            leaf(Form::Null, node)
        }
        _ => return None,
    })
}

fn binding(reader: &Reader<'_>, node: Node<'_>, target: &str, value: &str) -> Code {
    let mut target = reader.field(node, target);
    if let Form::Text(field) = target.form {
        target.form = Form::Name(field);
    }
    assign(node, target, reader.field(node, value))
}

fn call(reader: &Reader<'_>, node: Node<'_>) -> Code {
    let call = reader.call(node, "function");
    match (reader.field_text(node, "function"), &call.parts[..]) {
        ("require" | "import", [_, module]) if let Some(module) = module.text() => {
            leaf(Form::Import(module.into()), node)
        }
        _ => call,
    }
}

/// Cases without a body join the next one. The default goes last, where it is written or not.
fn switch_statement(reader: &Reader<'_>, node: Node<'_>) -> Option<Code> {
    let (mut arms, mut patterns, mut default) = (Vec::new(), Vec::new(), None);
    for case in parts(node.child_by_field_name("body")?) {
        let body = code(Form::Block, case, reader.each(fields(case, "body")));
        let Some(value) = case.child_by_field_name("value") else {
            default = Some(otherwise(case, body));
            patterns.clear();
            continue;
        };
        patterns.push(reader.read(value));
        if !body.parts.is_empty() {
            let condition = subject_is(case, std::mem::take(&mut patterns));
            arms.push(code(Form::Arm, case, vec![condition, body]));
        }
    }
    arms.extend(default);
    Some(switch(node, reader.field(node, "value"), arms))
}

fn definition(reader: &Reader<'_>, node: Node<'_>) -> Option<Code> {
    let parameters = match node.child_by_field_name("parameters") {
        Some(list) => parts(list),
        None => fields(node, "parameter"),
    };
    let body = match node.child_by_field_name("body")?.kind() {
        "statement_block" => reader.field(node, "body"),
        _ => reader.of(Form::Return, node, &["body"]),
    };
    let name = reader.field_text(node, "name");
    Some(function(name, node, reader.each(parameters), body))
}

/// An abstract class gets the base `abstract`.
fn class(reader: &Reader<'_>, node: Node<'_>) -> Code {
    let heritage = child_of_kind(node, "class_heritage").map(parts);
    let mut bases = reader.each(heritage.into_iter().flatten());
    bases.extend(child_of_kind(node, "abstract").map(|word| reader.name(word)));
    let parts = vec![code(Form::List, node, bases), reader.field(node, "body")];
    code(
        Form::Class(reader.field_text(node, "name").into()),
        node,
        parts,
    )
}

fn import(reader: &Reader<'_>, node: Node<'_>) -> Option<Code> {
    let module = reader.field_text(node, "source").trim_matches(['"', '\'']);
    let mut bindings = Vec::new();
    descend(child_of_kind(node, "import_clause")?, |part, _| {
        let (name, path) = match part.kind() {
            "identifier" => (Some(part), module.to_owned()),
            "import_specifier" => (
                parts(part).pop(),
                format!("{module}.{}", reader.field_text(part, "name")),
            ),
            _ => return true,
        };
        let bind = |name| assign(part, reader.name(name), leaf(Form::Import(path), part));
        bindings.extend(name.map(bind));
        false
    });
    Some(code(Form::Block, node, bindings))
}
