//! The functions, types, members and constants of a file, and which of them are private.

use std::ops::Range;

use tree_sitter::Node;

use crate::Language;
use crate::walk::{child_of_kind, descend, text_of};

/// One declared name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    /// The name.
    pub name: String,
    /// What it names.
    pub kind: DeclarationKind,
    /// Whether the language, or its custom of a leading `_`, keeps other packages from it.
    pub is_private: bool,
    /// The class or type that it is a member of.
    pub owner: Option<String>,
    /// Where its text is.
    pub bytes: Range<usize>,
}

/// The kinds of [`Declaration`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    /// A function or a method.
    Function,
    /// A class, a struct, an interface or their like.
    Type,
    /// A field of a struct.
    Field,
    /// A constant, a variable, a property or an enum's variant.
    Value,
}

/// A declaration around the node that is being visited.
struct Scope {
    depth: usize,
    /// The type's name; `None` for a function.
    owner: Option<String>,
    /// Rust: a trait's items and an enum's variants have no `pub` of their own.
    lends_privacy: Option<bool>,
}

pub(super) fn read(language: Language, source: &str, root: Node<'_>) -> Vec<Declaration> {
    let (mut found, mut scopes) = (Vec::new(), Vec::<Scope>::new());
    descend(root, |node, depth| {
        while scopes.pop_if(|scope| scope.depth >= depth).is_some() {}
        if node.kind() == "impl_item" {
            let owner = node.child_by_field_name("type");
            scopes.push(Scope {
                depth,
                owner: owner.map(|it| text_of(it, source).to_owned()),
                // The trait decides, and it may lie in another crate.
                lends_privacy: node.child_by_field_name("trait").map(|_| false),
            });
        }
        let scope = scopes.last();
        let is_in_a_function = scope.is_some_and(|it| it.owner.is_none());
        let Some((kind, name)) = declared_by(node, source, is_in_a_function) else {
            return true;
        };
        let is_private = scope
            .and_then(|it| it.lends_privacy)
            .unwrap_or_else(|| is_private(language, node, name, source));
        let owner = receiver(node, source).or_else(|| scope?.owner.clone());
        if matches!(kind, DeclarationKind::Function | DeclarationKind::Type) {
            let lends = matches!(node.kind(), "enum_item" | "trait_item");
            scopes.push(Scope {
                depth,
                owner: (kind == DeclarationKind::Type).then(|| name.to_owned()),
                lends_privacy: lends.then_some(is_private),
            });
        }
        found.push(Declaration {
            name: name.to_owned(),
            kind,
            is_private,
            owner,
            bytes: node.byte_range(),
        });
        true
    });
    found
}

fn declared_by<'s>(
    node: Node<'_>,
    source: &'s str,
    is_in_a_function: bool,
) -> Option<(DeclarationKind, &'s str)> {
    use DeclarationKind::{Field, Function, Type, Value};
    let (kind, field) = match node.kind() {
        "function_declaration" | "function_definition" | "function_item" => (Function, "name"),
        "function_signature_item" | "generator_function_declaration" => (Function, "name"),
        "method_declaration" | "method_definition" => (Function, "name"),
        "method_elem" | "method_signature" => (Function, "name"),
        "abstract_class_declaration" | "class_declaration" | "class_definition" => (Type, "name"),
        "enum_declaration" | "interface_declaration" | "type_spec" => (Type, "name"),
        "enum_item" | "struct_item" | "trait_item" | "type_item" => (Type, "name"),
        "field_declaration" => (Field, "name"),
        "assignment" | "assignment_expression" => (Value, "left"),
        _ if is_in_a_function => return None,
        "const_item" | "const_spec" | "enum_variant" | "static_item" => (Value, "name"),
        "public_field_definition" | "var_spec" | "variable_declarator" => (Value, "name"),
        "field_definition" => (Value, "property"),
        _ => return None,
    };
    let target = node.child_by_field_name(field)?;
    // `self._rate = 1` and `exports.total = f` declare a member wherever they stand.
    let member = ["attribute", "property"].map(|it| target.child_by_field_name(it));
    let name = match member.into_iter().flatten().next() {
        Some(member) => member,
        None if field == "left" && is_in_a_function => return None,
        None => target,
    };
    let is_a_name = name.kind().ends_with("identifier");
    is_a_name.then(|| (kind, text_of(name, source).trim_start_matches('#')))
}

/// The type of a Go method's receiver.
fn receiver(node: Node<'_>, source: &str) -> Option<String> {
    let parameter = node.child_by_field_name("receiver")?.named_child(0)?;
    let name = text_of(parameter.child_by_field_name("type")?, source);
    Some(name.trim_start_matches('*').to_owned())
}

fn is_private(language: Language, node: Node<'_>, name: &str, source: &str) -> bool {
    let modifier = |kind| child_of_kind(node, kind).map(|it| text_of(it, source));
    match language {
        Language::Go => !name.starts_with(char::is_uppercase),
        Language::Rust => modifier("visibility_modifier") != Some("pub"),
        _ => {
            name.starts_with('_') && !name.ends_with("__")
                || modifier("accessibility_modifier") == Some("private")
        }
    }
}
