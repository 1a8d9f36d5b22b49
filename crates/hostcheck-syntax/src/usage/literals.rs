//! String literals, and what the code around each says about it.

use tree_sitter::Node;

use super::model::StringLiteral;
use crate::walk::{descend, text_of};

/// A longer string is prose or data, and names no file.
const LONGEST_NAME: usize = 1024;
/// Parts of the names of functions that build a path from several arguments.
const JOINING_WORDS: [&str; 3] = ["join", "resolve", "path"];
/// Parts of the names of other functions that take a path.
const OPENING_WORDS: [&str; 8] = ["url", "glob", "dir", "open", "read", "walk", "load", "file"];

/// What the nodes above a node say about the strings in it.
#[derive(Clone, Copy, Default)]
pub(super) struct StringContext<'s> {
    key: Option<&'s str>,
    outer_key: Option<&'s str>,
    /// Whether the nearest object is a key's whole value, as in `transform: { … }`.
    is_keyed_object: bool,
    joins: bool,
    pub(super) is_path: bool,
    pub(super) is_embedded: bool,
    pub(super) is_in_test: bool,
    /// Whether strings here are imports, keys or documentation.
    pub(super) is_ignored: bool,
}

impl<'s> StringContext<'s> {
    /// Enters the value of `key`.
    pub(super) fn enter_value(&mut self, key: &'s str) {
        self.outer_key = self.key.filter(|_| self.is_keyed_object);
        self.key = Some(key.trim_matches(['"', '\'']));
        self.is_keyed_object = false;
    }

    /// Enters an object. One in a list or a call holds a plugin's options, and not the key's value.
    pub(super) fn enter_object(&mut self, is_whole_value: bool) {
        self.is_keyed_object = is_whole_value;
    }

    /// Enters the arguments of a call to `callee`.
    pub(super) fn enter_call(&mut self, callee: &str) {
        // Only the end of a chain of calls says what this one does.
        let last = callee.rsplit([')', ']']).next().unwrap_or(callee);
        let name = last.to_ascii_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        self.joins = has(&JOINING_WORDS);
        self.is_path = self.joins || has(&OPENING_WORDS);
    }
}

/// Collects the strings under `root`.
///
/// `visit` sees every named node with its parent, may change the context of the node and its
/// descendants, and returns the text of a node that is a string.
pub(super) fn collect<'t, 's>(
    root: Node<'t>,
    source: &'s str,
    mut visit: impl FnMut(Node<'t>, Node<'t>, &mut StringContext<'s>) -> Option<String>,
) -> Vec<StringLiteral> {
    let mut above: Vec<(Node<'t>, StringContext<'s>)> = Vec::new();
    let mut strings: Vec<StringLiteral> = Vec::new();
    let mut last_end = 0;
    descend(root, |node, depth| {
        if !node.is_named() {
            return false;
        }
        above.truncate(depth);
        let (parent, mut context) = above
            .last()
            .copied()
            .unwrap_or((node, StringContext::default()));
        let text = visit(node, parent, &mut context);
        above.push((node, context));
        if let Some(text) = text.filter(|text| !context.is_ignored && text.len() <= LONGEST_NAME) {
            let between = source.get(last_end..node.start_byte()).unwrap_or_default();
            let continues = match between.trim() {
                "/" | ").join(" => true,
                "," => context.joins,
                _ => false,
            };
            last_end = node.end_byte();
            match strings.last_mut().filter(|last| continues && last.is_path) {
                Some(last) => last.text.extend(["/", &text]),
                None => strings.push(literal(text, context)),
            }
        }
        true
    });
    strings
}

fn literal(text: String, context: StringContext<'_>) -> StringLiteral {
    let keys = context.key.into_iter().chain(context.outer_key);
    StringLiteral {
        text,
        keys: keys.map(str::to_owned).collect(),
        is_path: context.is_path || context.is_embedded,
        is_embedded: context.is_embedded,
        is_in_test: context.is_in_test,
    }
}

/// The text between a string's quotes, with `*` for each substitution. Escapes stay as written.
pub(super) fn string_text(string: Node<'_>, source: &str) -> String {
    let piece = |part: Node<'_>| match part.kind() {
        "string_start" | "string_end" => "",
        "interpolation" | "template_substitution" => "*",
        _ => text_of(part, source),
    };
    string
        .named_children(&mut string.walk())
        .map(piece)
        .collect()
}

/// The text of a node's field; empty where it has none.
pub(super) fn field_text<'s>(node: Node<'_>, field: &str, source: &'s str) -> &'s str {
    node.child_by_field_name(field)
        .map_or("", |child| text_of(child, source))
}

/// Whether `node` is the `field` of `parent`.
pub(super) fn is_field(node: Node<'_>, parent: Node<'_>, field: &str) -> bool {
    parent.child_by_field_name(field) == Some(node)
}
