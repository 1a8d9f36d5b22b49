//! Cuts text into words, and folds each so that case and Unicode form do not matter.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The spans of a text's words.
///
/// An underscore belongs to its word, so that `snake_case` equals no plain word, except in
/// `_emphasis_`. Scripts that are written without spaces give one word for each character.
pub(crate) fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(|c: char| c.is_alphanumeric() || c == '_')?;
        let mut chars = text[start..].char_indices();
        let stands_alone = chars.next().is_some_and(|(_, first)| is_unspaced(first));
        let continues = |c: char| match c {
            '\0'..='\x7f' => !stands_alone && (c.is_ascii_alphanumeric() || c == '_'),
            _ if is_combining_mark(c) || is_invisible(c) => true,
            _ => !stands_alone && c.is_alphanumeric() && !is_unspaced(c),
        };
        at = chars
            .find(|&(_, c)| !continues(c))
            .map_or(text.len(), |(length, _)| start + length);
        let emphasised = text[start..at]
            .strip_prefix('_')
            .and_then(|it| it.strip_suffix('_'));
        Some(if emphasised.is_some_and(|it| !it.is_empty()) {
            start + 1..at - 1
        } else {
            start..at
        })
    })
}

/// Thai, Lao, Myanmar, Khmer, kana and Han.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}'
        | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}'
        | '\u{20000}'..='\u{323AF}')
}

/// Soft hyphens, zero-width characters and direction marks, which a reader does not see.
fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}'
    )
}

pub(crate) fn is_hyphen(c: char) -> bool {
    matches!(c, '-' | '\u{2010}' | '\u{2011}')
}

pub(crate) fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’')
}

/// Writes the form of `word` under which it is compared.
pub(crate) fn fold_into(word: &str, folded: &mut String) {
    folded.clear();
    if word.is_ascii() {
        folded.push_str(word);
        folded.make_ascii_lowercase();
        return;
    }
    // Going through upper case joins `ß` with `ss` and the two sigmas.
    let visible = word.chars().filter(|&c| !is_invisible(c)).nfkc();
    let cased = visible
        .flat_map(char::to_lowercase)
        .flat_map(char::to_uppercase);
    for c in cased.flat_map(char::to_lowercase) {
        if c != '\u{307}' || !folded.ends_with('i') {
            folded.push(c);
        }
    }
}
