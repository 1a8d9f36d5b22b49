//! How much of an assertion a finding shows.

/// The most characters that are quoted.
const MAX_CHARS: usize = 160;
/// How many are kept at the start, and before the first difference, when the middle is left out.
const CONTEXT: usize = 40;

/// `text`, shortened so that the place where it first differs from `other` is still shown.
pub(super) fn quote(text: &str, other: &str) -> String {
    let mut shown: Vec<char> = text.chars().collect();
    let same = text
        .chars()
        .zip(other.chars())
        .take_while(|(a, b)| a == b)
        .count();
    if shown.len() > MAX_CHARS && same > MAX_CHARS - CONTEXT && text != other {
        shown.splice(CONTEXT..same - CONTEXT, ['…']);
    }
    if shown.len() > MAX_CHARS {
        shown.splice(MAX_CHARS.., ['…']);
    }
    shown.into_iter().collect()
}
