//! Edits to source text, and the names in it.

use std::collections::HashSet;
use std::ops::Range;

#[derive(Default)]
pub(super) struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub(super) fn replace(&mut self, bytes: Range<usize>, text: impl Into<String>) {
        self.0.push((bytes, text.into()));
    }

    pub(super) fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    /// A part of a text after the edits. An edit inside one that came before it is dropped.
    pub(super) fn apply(mut self, text: &str, part: Range<usize>) -> String {
        self.0.sort_by_key(|(bytes, _)| {
            (bytes.start, !bytes.is_empty(), std::cmp::Reverse(bytes.end))
        });
        let (mut result, mut at) = (String::new(), part.start);
        for (bytes, replacement) in self.0 {
            if let Some(kept) = text.get(at..bytes.start).filter(|_| bytes.end <= part.end) {
                result.extend([kept, &replacement]);
                at = bytes.end;
            }
        }
        result + text.get(at..part.end).unwrap_or("")
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(super) fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_name(c))
        .filter(|name| !name.is_empty())
}

/// Whether two pieces of code differ only in the way to things that have moved.
pub(super) fn only_requalified(
    was: &str,
    now: &str,
    moved: &HashSet<&str>,
    relocated: bool,
) -> bool {
    let (was, now) = (paths_and_signs(was), paths_and_signs(now));
    let follows_a_move = |was: &str, now: &str| {
        let start = |path: &str| {
            path.split("::")
                .position(|name| name.starts_with(char::is_uppercase))
                .unwrap_or(path.matches("::").count())
        };
        let same_target = was
            .split("::")
            .skip(start(was))
            .eq(now.split("::").skip(start(now)));
        same_target
            && (was.split("::").any(|name| moved.contains(name))
                || relocated && was.starts_with("super::") && now.starts_with("crate::"))
    };
    was != now
        && was.len() == now.len()
        && was
            .iter()
            .zip(&now)
            .all(|(was, now)| was == now || follows_a_move(was, now))
}

/// The paths of a piece of code, and each other character apart from white space and commas.
fn paths_and_signs(mut code: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = code.chars().next() {
        let length = code
            .find(|c| !is_in_name(c) && c != ':')
            .unwrap_or(code.len())
            .max(first.len_utf8());
        let (token, rest) = code.split_at(length);
        if !first.is_whitespace() && first != ',' {
            tokens.push(token);
        }
        code = rest;
    }
    tokens
}
