//! `use` declarations, with their groups multiplied out.

use tree_sitter::Node;

use crate::walk::{first_part, parts, text_of};

/// The most segments of one path that are followed.
const MAX_SEGMENTS: usize = 100;

/// One path of a declaration. `use a::{self, b as c, d::*}` has three.
pub(crate) struct UsePath<'s> {
    /// The names as written, without a final `self` or `*`. After a leading `::` the first is empty.
    pub(crate) segments: Vec<&'s str>,
    pub(crate) alias: Option<&'s str>,
    pub(crate) ending: UseEnding,
}

/// How a path ends, which decides what it brings in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum UseEnding {
    /// In a name: everything that is called so.
    Name,
    /// In `self`: a module or a type, but not a function of the same name.
    Module,
    /// In `*`: everything inside.
    Glob,
    /// It is too long to follow, and `segments` are only its start.
    Unread,
}

/// The paths of a `use` declaration, in source order.
pub(crate) fn use_paths<'s>(declaration: Node<'_>, source: &'s str) -> Vec<UsePath<'s>> {
    let tree = declaration.child_by_field_name("argument");
    let mut pending = Vec::from_iter(tree.map(|tree| (Vec::new(), tree)));
    let mut found = Vec::new();
    while let Some((mut segments, node)) = pending.pop() {
        let path = match node.kind() {
            "use_list" => None,
            "use_wildcard" => first_part(node),
            "scoped_use_list" | "use_as_clause" => node.child_by_field_name("path"),
            _ => Some(node),
        };
        if segments.is_empty() && text_of(node, source).starts_with("::") {
            segments.push("");
        }
        let names = path
            .into_iter()
            .flat_map(|path| text_of(path, source).split("::"));
        segments.extend(names.map(str::trim).filter(|name| !name.is_empty()));
        let ending = match node.kind() {
            _ if segments.len() > MAX_SEGMENTS => UseEnding::Unread,
            "use_list" | "scoped_use_list" => {
                let list = node.child_by_field_name("list").unwrap_or(node);
                pending.extend(
                    parts(list)
                        .into_iter()
                        .rev()
                        .map(|part| (segments.clone(), part)),
                );
                continue;
            }
            "use_wildcard" => UseEnding::Glob,
            _ if matches!(segments[..], [_, .., "self"]) => {
                segments.pop();
                UseEnding::Module
            }
            _ => UseEnding::Name,
        };
        let alias = node
            .child_by_field_name("alias")
            .map(|alias| text_of(alias, source));
        found.push(UsePath {
            segments,
            alias,
            ending,
        });
    }
    found
}
