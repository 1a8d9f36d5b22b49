//! The attributes that decide whether and where an item exists.

use tree_sitter::Node;

use crate::rust::Attribute;
use crate::walk::text_of;

#[derive(Default)]
pub(super) struct ItemAttributes<'s> {
    pub(super) is_conditional: bool,
    pub(super) path: Option<&'s str>,
    pub(super) has_conditional_path: bool,
}

/// Each item with its attributes, less those that only tests and documentation see.
pub(super) fn with_attributes<'s, 't>(
    nodes: &[Node<'t>],
    source: &'s str,
) -> Vec<(Node<'t>, ItemAttributes<'s>)> {
    let mut items = Vec::new();
    let (mut attributes, mut is_left_out) = (ItemAttributes::default(), false);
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
        let attribute = Attribute::new(text_of(node, source));
        // Whether a build that is not for tests has the item. `None` where that depends on more.
        let is_built = if attribute.is("cfg") {
            attribute.holds(false)
        } else {
            Some(true)
        };
        if node.kind() == "inner_attribute_item" {
            all_conditional |= is_built != Some(true);
            continue;
        }
        let only_in_docs = attribute.is("cfg") && attribute.arguments() == "doc";
        is_left_out |= is_built == Some(false) || only_in_docs || attribute.is("test");
        attributes.is_conditional |= is_built.is_none();
        attributes.has_conditional_path |= attribute.applies_path();
        attributes.path = attribute.path().or(attributes.path);
    }
    items
}
