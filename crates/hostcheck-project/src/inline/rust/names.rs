//! The names in a piece of Rust code, read without parsing it.

use std::collections::HashSet;

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(super) fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_name(c))
        .filter(|name| !name.is_empty())
}

/// Whether two pieces of code differ only in the module paths of things that have moved, as
/// `cart::Cart::new()` and `basket::Cart::new()` do once `cart` is renamed. `relocated` says that the
/// code itself is in another module now, so that `super::` may have become `crate::`.
pub(super) fn differs_only_in_paths(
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
