//! Python as [`Code`].

use tree_sitter::Node;

use super::literal::{number, unescaped};
use super::model::{Code, Form, Operator};
use super::reader::{
    Reader, assign, code, fields, function, leaf, marked, one_or_list, otherwise, subject_is,
    switch,
};
use crate::walk::{first_part, parts};

/// The middle of `a < b < c` is copied, so its size is limited: nested copies would multiply.
const LONGEST_MIDDLE: usize = 80;

pub(super) fn read(reader: &Reader<'_>, node: Node<'_>) -> Option<Code> {
    Some(match node.kind() {
        "none" => leaf(Form::Null, node),
        "true" | "false" => leaf(Form::Bool(node.kind() == "true"), node),
        "integer" | "float" => leaf(number(reader.text(node)), node),
        "string" => string(reader, node),
        "concatenated_string" => reader.all(Form::Template, node),
        "identifier" => reader.name(node),
        "list" | "tuple" | "expression_list" | "pattern_list" | "tuple_pattern"
        | "list_pattern" => reader.all(Form::List, node),
        "set" => reader.all(Form::Set, node),
        "dictionary" => reader.all(Form::Map, node),
        "pair" => reader.of(Form::Pair, node, &["key", "value"]),
        "attribute" => reader.member(node, "object", "attribute"),
        "subscript" => subscript(reader, node),
        "call" => reader.call(node, "function"),
        "keyword_argument" => {
            let name = reader.field_text(node, "name");
            reader.of(Form::Keyword(name.into()), node, &["value"])
        }
        "list_splat" | "list_splat_pattern" => reader.around(Form::Spread, node),
        "binary_operator" | "boolean_operator" => reader.binary(node),
        "comparison_operator" => comparison(reader, node)?,
        "not_operator" | "unary_operator" => reader.unary(node)?,
        "parenthesized_expression"
        | "expression_statement"
        | "await"
        | "decorator"
        | "typed_parameter"
        | "if_clause" => reader.inner(node),
        "block" => reader.all(Form::Block, node),
        "if_statement" => if_statement(reader, node),
        "conditional_expression" => {
            let [value, condition, other] = reader.each(parts(node)).try_into().ok()?;
            let arm = code(Form::Arm, node, vec![condition, value]);
            code(Form::Branch, node, vec![arm, otherwise(node, other)])
        }
        "match_statement" => match_statement(reader, node)?,
        "case_pattern" => pattern(reader, node)?,
        "assignment" => {
            let value = reader.read(node.child_by_field_name("right")?);
            assign(node, reader.field(node, "left"), value)
        }
        "named_expression" | "default_parameter" | "typed_default_parameter" => {
            reader.of(Form::Assign, node, &["name", "value"])
        }
        "augmented_assignment" => reader.update(node),
        "return_statement" => reader.around(Form::Return, node),
        "raise_statement" => reader.around(Form::Throw, node),
        "assert_statement" => reader.around(Form::Assert, node),
        "for_statement" => reader.of(Form::Each, node, &["left", "right", "body"]),
        "list_comprehension" | "generator_expression" if let [_, clause] = parts(node)[..] => {
            let mut mapped = reader.of(Form::Mapped, clause, &["left", "right"]);
            mapped.parts.push(reader.field(node, "body"));
            code(Form::Mapped, node, mapped.parts)
        }
        "while_statement"
        | "list_comprehension"
        | "set_comprehension"
        | "dictionary_comprehension"
        | "generator_expression" => reader.all(Form::Loop, node),
        "for_in_clause" => {
            let target = reader.field(node, "left");
            let element = code(Form::Other, node, vec![reader.field(node, "right")]);
            code(Form::Assign, node, vec![target, element])
        }
        "function_definition" => definition(reader, node, reader.field(node, "body")),
        "lambda" => definition(reader, node, reader.of(Form::Return, node, &["body"])),
        "decorated_definition" => {
            let marks = parts(node).into_iter().filter(|n| n.kind() == "decorator");
            marked(reader.field(node, "definition"), reader.each(marks))
        }
        "class_definition" => {
            let name = reader.field_text(node, "name");
            reader.of(Form::Class(name.into()), node, &["superclasses", "body"])
        }
        "argument_list" => reader.all(Form::List, node),
        "import_statement" | "import_from_statement" => import(reader, node),
        "global_statement" | "nonlocal_statement" => reader.all(Form::Outer, node),
        "pass_statement" => leaf(Form::Null, node),
        _ => return None,
    })
}

fn string(reader: &Reader<'_>, node: Node<'_>) -> Code {
    let is_raw = first_part(node).is_some_and(|start| reader.text(start).contains(['r', 'R']));
    let piece = |part: Node<'_>| match part.kind() {
        "string_content" if is_raw => Some(leaf(Form::Text(reader.text(part).into()), node)),
        "string_content" => Some(leaf(Form::Text(unescaped(reader.text(part))), node)),
        "interpolation" if part.named_child_count() == 1 => Some(reader.inner(part)),
        "interpolation" => Some(reader.around(Form::Other, part)),
        _ => None,
    };
    let mut pieces: Vec<Code> = parts(node).into_iter().filter_map(piece).collect();
    match pieces.as_slice() {
        [] => leaf(Form::Text(String::new()), node),
        [only] if only.text().is_some() => pieces.remove(0),
        _ => code(Form::Template, node, pieces),
    }
}

fn subscript(reader: &Reader<'_>, node: Node<'_>) -> Code {
    let owner = reader.field(node, "value");
    let keys = fields(node, "subscript");
    let [slice] = keys[..] else {
        let key = one_or_list(node, reader.each(keys));
        return code(Form::Index, node, vec![owner, key]);
    };
    if slice.kind() != "slice" {
        return code(Form::Index, node, vec![owner, reader.read(slice)]);
    }
    let mut all = vec![owner, leaf(Form::Null, node)];
    for child in slice.children(&mut slice.walk()) {
        match (child.kind(), all.last_mut()) {
            (":", _) => all.push(leaf(Form::Null, node)),
            (_, Some(bound)) if !child.is_extra() => *bound = reader.read(child),
            _ => {}
        }
    }
    let has_step = all.len() > 3;
    code(if has_step { Form::Other } else { Form::Slice }, node, all)
}

fn comparison(reader: &Reader<'_>, node: Node<'_>) -> Option<Code> {
    let operators = fields(node, "operators");
    let compare = |at: usize, sides| {
        let operator = Operator::of(operators.get(at)?.kind());
        Some(code(Form::Binary(operator), node, sides))
    };
    match parts(node)[..] {
        [left, right] => compare(0, reader.each([left, right])),
        [left, middle, right] if middle.byte_range().len() <= LONGEST_MIDDLE => {
            let middle = reader.read(middle);
            let first = compare(0, vec![reader.read(left), middle.clone()])?;
            let second = compare(1, vec![middle, reader.read(right)])?;
            Some(code(Form::Binary(Operator::And), node, vec![first, second]))
        }
        _ => None,
    }
}

fn if_statement(reader: &Reader<'_>, node: Node<'_>) -> Code {
    let arm = |clause: Node<'_>| match clause.kind() {
        "else_clause" => otherwise(clause, reader.field(clause, "body")),
        _ => reader.of(Form::Arm, clause, &["condition", "consequence"]),
    };
    let clauses = [node].into_iter().chain(fields(node, "alternative"));
    code(Form::Branch, node, clauses.map(arm).collect())
}

fn match_statement(reader: &Reader<'_>, node: Node<'_>) -> Option<Code> {
    let arm = |clause: Node<'_>| {
        let patterns = parts(clause).into_iter();
        let patterns = patterns.filter(|part| part.kind() == "case_pattern");
        let pattern = one_or_list(clause, reader.each(patterns));
        let mut condition = match pattern.form {
            Form::Set => subject_is(clause, pattern.parts),
            _ => subject_is(clause, vec![pattern]),
        };
        if let Some(guard) = clause.child_by_field_name("guard") {
            let both = vec![condition, reader.read(guard)];
            condition = code(Form::Binary(Operator::And), clause, both);
        }
        let body = reader.field(clause, "consequence");
        code(Form::Arm, clause, vec![condition, body])
    };
    let clauses = parts(node.child_by_field_name("body")?);
    let subject = one_or_list(node, reader.each(fields(node, "subject")));
    Some(switch(
        node,
        subject,
        clauses.into_iter().map(arm).collect(),
    ))
}

/// Alternatives become a set.
fn pattern(reader: &Reader<'_>, node: Node<'_>) -> Option<Code> {
    let Some(inner) = first_part(node) else {
        return Some(leaf(Form::Wildcard, node));
    };
    Some(match inner.kind() {
        "integer" | "float" => leaf(number(reader.text(node)), node),
        "union_pattern" => reader.all(Form::Set, inner),
        "dotted_name" if inner.named_child_count() == 1 => leaf(Form::Wildcard, node),
        _ => reader.read(inner),
    })
}

fn definition(reader: &Reader<'_>, node: Node<'_>, body: Code) -> Code {
    let parameters = node.child_by_field_name("parameters").map(parts);
    let is_parameter = |part: &Node<'_>| {
        !matches!(reader.text(*part), "self" | "cls") && !part.kind().ends_with("separator")
    };
    let parameters = reader.each(parameters.into_iter().flatten().filter(is_parameter));
    function(reader.field_text(node, "name"), node, parameters, body)
}

fn import(reader: &Reader<'_>, node: Node<'_>) -> Code {
    let module = reader.field_text(node, "module_name");
    let bind = |item: Node<'_>| {
        let (path, name) = match item.kind() {
            "aliased_import" => (
                reader.field_text(item, "name"),
                reader.field_text(item, "alias"),
            ),
            _ => {
                let first = reader.text(item).split('.').next().unwrap_or_default();
                (first, first)
            }
        };
        let path = match module {
            "" => path.to_owned(),
            _ => format!("{module}.{path}"),
        };
        let name = leaf(Form::Name(name.into()), item);
        assign(item, name, leaf(Form::Import(path), item))
    };
    let bindings = fields(node, "name").into_iter().map(bind);
    code(Form::Block, node, bindings.collect())
}
