//! Small questions about one node, which need no knowledge of the module.

use tree_sitter::Node;

use crate::walk::{first_part, parts, text_of};

/// The text of a string literal that has no escape or substitution.
pub(super) fn string_value<'s>(node: Node<'_>, source: &'s str) -> Option<&'s str> {
    let text =
        matches!(node.kind(), "string" | "template_string").then(|| text_of(node, source))?;
    text.get(1..text.len().checked_sub(1)?)
        .filter(|text| !text.contains('\\') && !text.contains("${"))
}

/// The expression without its brackets and type annotations.
pub(super) fn unwrapped(mut node: Node<'_>) -> Node<'_> {
    loop {
        let inner = match node.kind() {
            "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "instantiation_expression" => first_part(node),
            "type_assertion" => parts(node).pop(),
            _ => None,
        };
        match inner {
            Some(inner) => node = inner,
            None => return node,
        }
    }
}

/// The name of a property, unless it is computed.
pub(super) fn key_name<'s>(key: Node<'_>, source: &'s str) -> Option<&'s str> {
    match key.kind() {
        "computed_property_name" => string_value(first_part(key)?, source),
        "string" => string_value(key, source),
        _ => Some(text_of(key, source)),
    }
}

/// The object of `a.b` or `a["b"]`, and the member's name unless it is computed.
pub(super) fn access<'s, 't>(
    node: Node<'t>,
    source: &'s str,
) -> Option<(Node<'t>, Option<&'s str>)> {
    let name = match node.kind() {
        "member_expression" | "nested_identifier" => {
            Some(text_of(node.child_by_field_name("property")?, source))
        }
        "subscript_expression" => string_value(node.child_by_field_name("index")?, source),
        _ => return None,
    };
    Some((node.child_by_field_name("object")?, name))
}

/// Calls `found` with each variable or member that a pattern assigns.
pub(super) fn pattern_targets<'t>(pattern: Node<'t>, mut found: impl FnMut(Node<'t>)) {
    let mut pending = vec![pattern];
    while let Some(node) = pending.pop().map(unwrapped) {
        match node.kind() {
            "identifier"
            | "shorthand_property_identifier_pattern"
            | "member_expression"
            | "subscript_expression" => found(node),
            "formal_parameters" | "object_pattern" | "array_pattern" | "rest_pattern" => {
                pending.extend(parts(node))
            }
            _ => pending.extend(
                ["pattern", "left", "value"]
                    .iter()
                    .find_map(|it| node.child_by_field_name(it)),
            ),
        }
    }
}
