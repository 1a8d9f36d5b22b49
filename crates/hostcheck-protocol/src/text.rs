//! Makes text that someone else chose safe to show.

use std::borrow::Cow;

use crate::log_commands::{Notation, without_log_commands};

/// Spells out the characters that would steer a terminal or reorder a line, as in `\u{1b}`.
///
/// Line feeds and tabs stay, and a CRLF becomes a line feed.
pub fn visible(text: &str) -> Cow<'_, str> {
    let hidden = |c: char| steers(c) && !matches!(c, '\n' | '\t');
    if text.contains("\r\n") {
        return Cow::Owned(escape(&text.replace("\r\n", "\n"), hidden).into_owned());
    }
    escape(text, hidden)
}

/// Like [`visible`], but spells out line feeds and tabs too, so the text cannot start a line.
pub fn visible_line(text: &str) -> Cow<'_, str> {
    escape(text, steers)
}

/// Makes text one line that is safe to print to a terminal or a CI log.
///
/// It spells out line feeds, tabs and what would steer a terminal, as in `\u{1b}`, and one
/// character of anything that a CI system would take for a command, such as `##[error]`.
pub fn one_line(text: &str) -> Cow<'_, str> {
    match visible_line(text) {
        Cow::Borrowed(line) => without_log_commands(line, Notation::Plain),
        Cow::Owned(line) => Cow::Owned(without_log_commands(&line, Notation::Plain).into_owned()),
    }
}

/// Cuts text to at most `limit` characters, the last of them `…` where something was cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.chars().nth(limit).is_none() {
        return Cow::Borrowed(text);
    }
    let kept = text.chars().take(limit.saturating_sub(1));
    Cow::Owned(kept.chain((limit > 0).then_some('…')).collect())
}

/// Tells whether a character could steer a terminal or reorder a line.
pub fn steers(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

fn escape(text: &str, hidden: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.chars().any(&hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if hidden(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// A number with its noun: `1 test`, `2 tests`.
pub fn counted<N: std::fmt::Display + PartialEq + From<u8>>(number: N, noun: &str) -> String {
    let ending = if number == N::from(1) { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// The first few of a list, and how many more there are.
pub fn some_of(items: &[impl std::fmt::Display]) -> String {
    const SHOWN: usize = 3;
    let shown: Vec<String> = items.iter().take(SHOWN).map(ToString::to_string).collect();
    match items.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Escapes what JSON allows raw in a string but a terminal or a CI log would obey. The value
/// stays the same.
pub fn json_for_terminal(json: serde_json::Result<String>) -> String {
    // Only a map with keys that are not text can fail to serialise, and a result has none.
    let json = json.unwrap_or_default();
    let mut escaped = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        if c != '\n' && steers(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    without_log_commands(&escaped, Notation::Json).into_owned() + "\n"
}
