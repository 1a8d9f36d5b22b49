//! A word of a command, without its quotes. Expansions stay as they are written.

use tree_sitter::Node;

use crate::walk::text_of;

pub(super) fn word(node: Node<'_>, source: &str) -> String {
    let mut text = String::new();
    let mut pending = vec![node];
    while let Some(node) = pending.pop() {
        let written = text_of(node, source);
        let between = |open: &str, close: char| {
            let rest = written.strip_prefix(open).unwrap_or(written);
            rest.strip_suffix(close).unwrap_or(rest)
        };
        match node.kind() {
            "command_name" | "concatenation" | "variable_assignment" => {
                let first = pending.len();
                pending.extend(node.children(&mut node.walk()));
                pending[first..].reverse();
            }
            "raw_string" => text.push_str(between("'", '\'')),
            "ansi_c_string" => text.push_str(between("$'", '\'')),
            "string" => unescape(between("\"", '"'), |c| "\"\\$`".contains(c), &mut text),
            "word" => unescape(written, |_| true, &mut text),
            _ => text.push_str(written),
        }
    }
    text
}

fn unescape(written: &str, can_be_escaped: impl Fn(char) -> bool, text: &mut String) {
    let mut chars = written.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = chars.next_if(|&next| c == '\\' && (next == '\n' || can_be_escaped(next)));
        if escaped != Some('\n') {
            text.push(escaped.unwrap_or(c));
        }
    }
}
