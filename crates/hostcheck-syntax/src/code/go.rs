//! Go as [`Code`].

use tree_sitter::Node;

use super::literal::{number, quoted};
use super::model::{Code, Form};
use super::reader::{
    Reader, assign, code, fields, function, leaf, one_or_list, otherwise, subject_is, switch,
};
use crate::walk::{child_of_kind, descend, first_part, parts};

/// How many statements are searched for the declaration of a type.
const MOST_DECLARATIONS: usize = 2000;

pub(super) fn read(reader: &Reader<'_>, node: Node<'_>) -> Option<Code> {
    Some(match node.kind() {
        "nil" => leaf(Form::Null, node),
        "true" | "false" => leaf(Form::Bool(node.kind() == "true"), node),
        "int_literal" | "float_literal" => leaf(number(reader.text(node)), node),
        "interpreted_string_literal" | "rune_literal" => {
            leaf(quoted(reader.text(node), false), node)
        }
        "raw_string_literal" => leaf(quoted(reader.text(node), true), node),
        "identifier" => reader.name(node),
        "expression_list" => one_or_list(node, reader.each(parts(node))),
        "composite_literal" => composite(reader, node)?,
        "literal_value" => elements(reader, node, false),
        "selector_expression" => reader.member(node, "operand", "field"),
        "index_expression" => reader.of(Form::Index, node, &["operand", "index"]),
        "slice_expression" => reader.of(Form::Slice, node, &["operand", "start", "end"]),
        "call_expression" => reader.call(node, "function"),
        "type_conversion_expression" => reader.field(node, "operand"),
        "variadic_argument" => reader.around(Form::Spread, node),
        "binary_expression" => reader.binary(node),
        "unary_expression" => reader.unary(node)?,
        "parenthesized_expression" | "expression_statement" | "literal_element" => {
            reader.inner(node)
        }
        "block" | "statement_list" | "var_declaration" | "var_spec_list" | "const_declaration" => {
            reader.all(Form::Block, node)
        }
        "if_statement" => reader.if_chain(node, |node| {
            reader.of(Form::Block, node, &["initializer", "condition"])
        }),
        "expression_switch_statement" => switch_statement(reader, node),
        "assignment_statement" if reader.field_text(node, "operator") != "=" => reader.update(node),
        "assignment_statement" | "short_var_declaration" => assignment(
            node,
            reader.field(node, "left"),
            reader.field(node, "right"),
        ),
        "var_spec" | "const_spec" => {
            let names = fields(node, "name").into_iter().filter(Node::is_named);
            let value = match node.child_by_field_name("value") {
                Some(value) => reader.read(value),
                None => leaf(Form::Other, node),
            };
            assignment(node, one_or_list(node, reader.each(names)), value)
        }
        "inc_statement" | "dec_statement" => reader.step(node),
        "return_statement" => {
            // `return 90, nil` gives 90, and `return 0, err` is left whole.
            let mut values = reader.each(first_part(node).into_iter().flat_map(parts));
            values.pop_if(|last| last.form == Form::Null);
            code(Form::Return, node, vec![one_or_list(node, values)])
        }
        "for_statement" => for_statement(reader, node),
        "function_declaration" | "func_literal" | "method_elem" => definition(reader, node),
        "method_declaration" => {
            let receiver = first_part(node.child_by_field_name("receiver")?)?;
            let name = reader.field_text(receiver, "type").trim_start_matches('*');
            let parts = vec![leaf(Form::List, node), definition(reader, node)];
            code(Form::Class(name.into()), node, parts)
        }
        "interface_type" => reader.all(Form::Interface, node),
        _ => return None,
    })
}

/// `got, err := f()` and `got, ok := table[key]` give their first name the value.
fn assignment(node: Node<'_>, mut target: Code, value: Code) -> Code {
    if target.form != Form::List || value.form == Form::List || target.parts.is_empty() {
        return assign(node, target, value);
    }
    let first = target.parts.remove(0);
    let rest = assign(node, target, leaf(Form::Other, node));
    code(Form::Block, node, vec![assign(node, first, value), rest])
}

fn composite(reader: &Reader<'_>, node: Node<'_>) -> Option<Code> {
    let kind = node.child_by_field_name("type")?;
    let is_map = kind.kind() == "map_type";
    let mut value = elements(reader, node.child_by_field_name("body")?, is_map);
    // The rows of a test's table often leave out the names of their fields.
    let is_plain = |row: &Code| {
        row.parts
            .last()
            .is_some_and(|last| row.form == Form::List || last.form == Form::List)
    };
    let names = match value.parts.iter().any(is_plain) {
        true => field_names(reader, kind),
        false => Vec::new(),
    };
    for row in value.parts.iter_mut().filter(|_| !names.is_empty()) {
        let row = match row.form {
            Form::Pair => row.parts.last_mut()?,
            _ => row,
        };
        if row.form == Form::List {
            row.form = Form::Map;
            for (at, cell) in row.parts.iter_mut().enumerate() {
                let key = leaf(
                    Form::Text(names.get(at).copied().unwrap_or("").into()),
                    node,
                );
                let value = std::mem::replace(cell, leaf(Form::Pair, node));
                cell.parts = vec![key, value];
            }
        }
    }
    Some(value)
}

/// The fields, by position, of the struct that a slice or map type has as its elements.
fn field_names<'s, 't>(reader: &Reader<'s>, kind: Node<'t>) -> Vec<&'s str> {
    let element = ["element", "value"].into_iter();
    let element = element.filter_map(|name| kind.child_by_field_name(name));
    let mut names = Vec::new();
    let struct_of = |element: Node<'t>| match element.kind() {
        "type_identifier" => declared_type(reader, element),
        _ => Some(element),
    };
    for row in element
        .filter_map(struct_of)
        .filter(|row| row.kind() == "struct_type")
    {
        descend(row, |part, depth| {
            if part.kind() == "field_identifier" {
                names.push(reader.text(part));
            }
            depth < 3
        });
    }
    names
}

/// The type that a name stands for, if a block around the name declares it.
fn declared_type<'t>(reader: &Reader<'_>, name: Node<'t>) -> Option<Node<'t>> {
    let blocks = std::iter::successors(name.parent(), Node::parent);
    let declarations = blocks
        .flat_map(parts)
        .take(MOST_DECLARATIONS)
        .filter(|part| part.kind() == "type_declaration");
    let mut types = declarations.flat_map(parts);
    let found = types.find(|spec| reader.field_text(*spec, "name") == reader.text(name))?;
    found.child_by_field_name("type")
}

/// A name before a colon is a field, unless the literal is known to be a map.
fn elements(reader: &Reader<'_>, node: Node<'_>, is_map: bool) -> Code {
    let element = |part: Node<'_>| {
        if part.kind() != "keyed_element" {
            return reader.read(part);
        }
        let mut pair = reader.all(Form::Pair, part);
        if let Some(key) = pair.parts.first_mut().filter(|_| !is_map)
            && let Form::Name(field) = &key.form
        {
            key.form = Form::Text(field.clone());
        }
        pair
    };
    let all: Vec<Code> = parts(node).into_iter().map(element).collect();
    let is_keyed = is_map || all.iter().any(|part| part.form == Form::Pair);
    code(if is_keyed { Form::Map } else { Form::List }, node, all)
}

fn switch_statement(reader: &Reader<'_>, node: Node<'_>) -> Code {
    let has_subject = node.child_by_field_name("value").is_some();
    let (mut arms, mut default) = (Vec::new(), None);
    for case in parts(node)
        .into_iter()
        .filter(|n| n.kind().ends_with("_case"))
    {
        let values = case.child_by_field_name("value");
        let body = parts(case).into_iter().filter(|part| Some(*part) != values);
        let body = code(Form::Block, case, reader.each(body));
        let condition = match values.map(|values| reader.each(parts(values))) {
            Some(values) if has_subject => subject_is(case, values),
            Some(values) if values.len() == 1 => one_or_list(case, values),
            Some(values) => code(Form::Other, case, values),
            None => {
                default = Some(otherwise(case, body));
                continue;
            }
        };
        arms.push(code(Form::Arm, case, vec![condition, body]));
    }
    arms.extend(default);
    switch(
        node,
        reader.of(Form::Block, node, &["initializer", "value"]),
        arms,
    )
}

fn for_statement(reader: &Reader<'_>, node: Node<'_>) -> Code {
    let Some(range) = child_of_kind(node, "range_clause") else {
        return reader.all(Form::Loop, node);
    };
    let names = range
        .child_by_field_name("left")
        .into_iter()
        .flat_map(parts);
    let target = code(Form::List, range, reader.each(names));
    let entries = reader.of(Form::Entries, range, &["right"]);
    code(
        Form::Each,
        node,
        vec![target, entries, reader.field(node, "body")],
    )
}

fn definition(reader: &Reader<'_>, node: Node<'_>) -> Code {
    let mut parameters = Vec::new();
    for group in node
        .child_by_field_name("parameters")
        .into_iter()
        .flat_map(parts)
    {
        let mut names = reader.each(fields(group, "name"));
        if group.kind() == "variadic_parameter_declaration" {
            parameters.push(code(Form::Spread, group, names));
        } else if names.is_empty() {
            parameters.push(leaf(Form::Wildcard, group));
        } else {
            parameters.append(&mut names);
        }
    }
    let name = reader.field_text(node, "name");
    function(name, node, parameters, reader.field(node, "body"))
}
