//! The attributes that decide whether and where an item exists.

use tree_sitter::Node;

use crate::walk::{first_part, text_of};

#[derive(Default)]
pub(super) struct Attributes<'s> {
    pub(super) is_conditional: bool,
    pub(super) path: Option<&'s str>,
    pub(super) has_conditional_path: bool,
}

/// Each item with its attributes, less those that only tests and documentation see.
pub(super) fn with_attributes<'s, 't>(
    nodes: &[Node<'t>],
    source: &'s str,
) -> Vec<(Node<'t>, Attributes<'s>)> {
    let mut items = Vec::new();
    let (mut attributes, mut is_left_out) = (Attributes::default(), false);
    let mut all_conditional = false;
    for &node in nodes {
        if !matches!(node.kind(), "attribute_item" | "inner_attribute_item") {
            let mut attributes = std::mem::take(&mut attributes);
            attributes.is_conditional |= all_conditional;
            if !std::mem::take(&mut is_left_out) {
                items.push((node, attributes));
            }
            continue;
        }
        let Some(attribute) = first_part(node) else {
            continue;
        };
        let text: String = text_of(attribute, source).split_whitespace().collect();
        match text.as_str() {
            "cfg(not(test))" | "cfg(all())" | "cfg(true)" => {}
            _ if node.kind() == "inner_attribute_item" => {
                all_conditional |= text.starts_with("cfg(")
            }
            "test" | "cfg(test)" | "cfg(doc)" | "cfg(doctest)" | "cfg(any())" | "cfg(false)" => {
                is_left_out = true
            }
            _ if text.starts_with("cfg(") => attributes.is_conditional = true,
            _ if text.starts_with("cfg_attr(") => {
                attributes.has_conditional_path |= text.contains(",path=")
            }
            _ if text.starts_with("path=") => {
                attributes.path = attribute
                    .child_by_field_name("value")
                    .map(|it| text_of(it, source).trim_matches('"'));
            }
            _ => {}
        }
    }
    items
}
