//! One spelling for the forms of Rust that rustfmt turns into each other.
//!
//! | These | Are the same as |
//! |---|---|
//! | `A => { f() }` and `\|x\| { f(x) }` | `A => f(),` and `\|x\| f(x)` |
//! | `{ return x; }` | `{ return x }` |
//! | `use a::{c, b};` and `use a::{b};` | `use a::{b, c};` and `use a::b;` |
//!
//! Only what the parser has understood is respelt, so never the arguments of a macro.

use tree_sitter::Node;

use super::tokens::Spelling;
use crate::rust::{UseEnding, use_paths};
use crate::walk::{child_of_kind, descend, parts};

const JUMPS: [&str; 3] = [
    "break_expression",
    "continue_expression",
    "return_expression",
];

pub(super) fn spelling(root: Node<'_>, source: &str) -> Spelling {
    let mut spelling = Spelling::default();
    descend(root, |node, _| {
        match node.kind() {
            "tuple_expression" | "tuple_pattern" | "tuple_type" if parts(node).len() == 1 => {
                spelling.keep_the_last_comma(node);
            }
            // In `$($x,)*` it is repeated, and in a macro's pattern it must be matched.
            "token_repetition" | "token_repetition_pattern" | "token_tree_pattern" => {
                spelling.keep_the_last_comma(node);
            }
            _ if node.has_error() => {}
            "match_arm" => spelling.arm(node),
            "closure_expression" => spelling.closure(node, source),
            "block" => spelling.last_jump(node),
            "use_declaration" => spelling.import(node, source),
            "macro_definition" => spelling.last_rule(node),
            _ => {}
        }
        if node.kind().starts_with("token_") {
            spelling.unparsed_lists(node);
        }
        true
    });
    spelling
}

impl Spelling {
    /// Each arm gets a comma before it, in place of the one after it that a block may go without.
    fn arm(&mut self, arm: Node<'_>) {
        self.put_before(arm, ",");
        child_of_kind(arm, ",").inspect(|comma| self.omit(*comma));
        arm.child_by_field_name("value")
            .inspect(|value| self.unwrap_block(*value));
    }

    fn closure(&mut self, closure: Node<'_>, source: &str) {
        // Without its braces, the body would take in whatever could continue it.
        let after = source.get(closure.end_byte()..).unwrap_or_default();
        if after.trim_start().starts_with([',', ';', ')', ']', '}'])
            && let Some(body) = closure.child_by_field_name("body")
        {
            self.unwrap_block(body);
        }
    }

    /// Omits the braces of a block that is one expression. A macro keeps them, since it may stand
    /// for statements.
    fn unwrap_block(&mut self, block: Node<'_>) {
        let ("block", &[only]) = (block.kind(), &parts(block)[..]) else {
            return;
        };
        let value = match (only.kind(), &parts(only)[..]) {
            ("expression_statement", &[value])
                if child_of_kind(only, ";").is_none() || JUMPS.contains(&value.kind()) =>
            {
                value
            }
            _ => only,
        };
        let endings = [
            "_expression",
            "_literal",
            "identifier",
            "self",
            "unsafe_block",
        ];
        if endings.iter().any(|it| value.kind().ends_with(it)) {
            for brace in ["{", "}"] {
                child_of_kind(block, brace).inspect(|brace| self.omit(*brace));
            }
        }
    }

    /// After anything but a jump, the semicolon decides whether the block has a value.
    fn last_jump(&mut self, block: Node<'_>) {
        if let Some(&last) = parts(block).last()
            && let ("expression_statement", [value]) = (last.kind(), &parts(last)[..])
            && JUMPS.contains(&value.kind())
        {
            child_of_kind(last, ";").inspect(|semicolon| self.omit(*semicolon));
        }
    }

    fn import(&mut self, declaration: Node<'_>, source: &str) {
        let paths = use_paths(declaration, source).into_iter().map(|path| {
            let ending = match path.ending {
                UseEnding::Name => "",
                UseEnding::Module => "::self",
                UseEnding::Glob => "::*",
                UseEnding::Unread => return None,
            };
            let alias = path.alias.map(|it| format!(" as {it}")).unwrap_or_default();
            Some(format!("{}{ending}{alias}", path.segments.join("::")))
        });
        if let Some(mut paths) = paths.collect::<Option<Vec<_>>>()
            && let Some(tree) = declaration.child_by_field_name("argument")
            && !has_an_empty_list(tree)
        {
            paths.sort();
            self.omit(tree);
            self.put_before(tree, &paths.join(","));
        }
    }

    fn last_rule(&mut self, definition: Node<'_>) {
        if let [.., rule, semicolon, _] = children(definition)[..]
            && (rule.kind(), semicolon.kind()) == ("macro_rule", ";")
        {
            self.omit(semicolon);
        }
    }

    /// In a macro's arguments, `(a,)` may be a tuple unless it follows the name of what it calls.
    fn unparsed_lists(&mut self, tokens: Node<'_>) {
        for pair in children(tokens).windows(2) {
            let (before, list) = (pair[0].kind(), pair[1]);
            if list.kind() != "token_tree" || ["identifier", "!"].contains(&before) {
                continue;
            }
            let inside = children(list);
            let commas = inside.iter().filter(|it| it.kind() == ",").count();
            let is_round = inside.first().is_some_and(|it| it.kind() == "(");
            if before == "$" || is_round && commas == 1 {
                self.keep_the_last_comma(list);
            }
        }
    }

    /// Tokens lose the comma at the end of a list, so one that means something is put back.
    fn keep_the_last_comma(&mut self, list: Node<'_>) {
        let inside = children(list);
        let is_closing = |it: &Node<'_>| [")", "]", "}"].contains(&it.kind());
        if let Some(at) = inside.iter().position(is_closing)
            && inside[..at].last().is_some_and(|it| it.kind() == ",")
        {
            self.put_before(inside[at], ",");
        }
    }
}

/// `use a::{}` brings in nothing, and still needs `a`.
fn has_an_empty_list(tree: Node<'_>) -> bool {
    let mut found = false;
    descend(tree, |node, _| {
        found |= node.kind() == "use_list" && parts(node).is_empty();
        true
    });
    found
}

/// A node's children, without comments.
fn children(node: Node<'_>) -> Vec<Node<'_>> {
    let mut cursor = node.walk();
    let all = node.children(&mut cursor);
    all.filter(|child| !child.is_extra()).collect()
}
