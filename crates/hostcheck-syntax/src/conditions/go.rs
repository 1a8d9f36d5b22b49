//! A Go file's declarations. Build constraints take or leave the file as a whole.

use std::ops::Range;

use tree_sitter::Node;

use super::tokens::Tokens;
use super::{PartKind, Parts};
use crate::walk::{descend, text_of};

const DIRECTIVES: [&str; 4] = ["//go:", "//export ", "//line ", "// +build "];

pub(super) fn read(root: Node<'_>, source: &str) -> Parts {
    let nodes: Vec<Node<'_>> = root.named_children(&mut root.walk()).collect();
    let text = |node: &Node<'_>| text_of(*node, source);

    // The comment above `import "C"` is C code, and an example's comment is its expected output.
    let mut with_code: Vec<Range<usize>> = Vec::new();
    let mut previous_end = 0;
    for node in nodes.iter().filter(|node| node.kind() != "comment") {
        if node.kind() == "import_declaration" && text(node).contains("\"C\"") {
            with_code.push(previous_end..node.end_byte());
        } else if text(node).starts_with("func Example")
            && let Some(output) = text(node).to_ascii_lowercase().rfind("output:")
        {
            with_code.push(node.start_byte() + output..node.end_byte());
        }
        previous_end = node.end_byte();
    }
    let tokens = Tokens::new(root, source, |comment| {
        let last = comment.end_byte().saturating_sub(1);
        DIRECTIVES
            .iter()
            .any(|start| text(&comment).starts_with(start))
            || with_code.iter().any(|range| range.contains(&last))
    });

    let mut parts = vec![tokens.file()];
    let mut start = 0;
    for node in &nodes {
        let end = tokens.position(node.end_byte());
        let is_constraint =
            text(node).starts_with("//go:build ") || text(node).starts_with("// +build ");
        let mut add = |kind, own| parts.push(tokens.part(kind, Some(0), own));
        match node.kind() {
            "comment" if is_constraint => add(PartKind::Preamble, start..end),
            // Any other directive belongs to the declaration below it.
            "comment" => continue,
            "package_clause" => add(PartKind::Preamble, start..end),
            "import_declaration" if !text(node).contains("\"C\"") => descend(*node, |inner, _| {
                if inner.kind() == "import_spec" {
                    let own =
                        tokens.position(inner.start_byte())..tokens.position(inner.end_byte());
                    add(PartKind::Preamble, own);
                }
                true
            }),
            _ => add(PartKind::Code, start..end),
        }
        start = end;
    }
    parts.push(tokens.part(PartKind::Code, Some(0), start..tokens.len()));
    tokens.parts(parts, Vec::new())
}
