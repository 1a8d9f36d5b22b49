//! The values of number and string literals.

use super::model::Form;

/// A number in any of the languages' spellings, such as `1_000`, `0xff`, `10n` or `2.5f32`.
pub(super) fn number(written: &str) -> Form {
    let text = written.replace(['_', ' '], "").to_ascii_lowercase();
    let radix = match text.get(..2) {
        Some("0x") => 16,
        Some("0o") => 8,
        Some("0b") => 2,
        _ => 10,
    };
    let before = |suffixes: &[char]| text.split(suffixes).next().unwrap_or_default();
    let value = match radix {
        10 => before(&['u', 'i', 'f', 'n']).parse().ok(),
        _ => u128::from_str_radix(&before(&['u', 'i', 'n'])[2..], radix)
            .ok()
            .map(|value| value as f64),
    };
    value.map_or(Form::Other, Form::Number)
}

/// A whole string literal with its prefix and quotes.
pub(super) fn quoted(written: &str, is_raw: bool) -> Form {
    let text = written.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let mut inner = text.trim_matches('#').chars();
    inner.next();
    inner.next_back();
    Form::Text(match is_raw {
        true => inner.as_str().to_owned(),
        false => unescaped(inner.as_str()),
    })
}

/// Resolves the escapes that the languages share. Any other stays as it is written.
pub(super) fn unescaped(written: &str) -> String {
    let mut text = String::with_capacity(written.len());
    let mut characters = written.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('t') => text.push('\t'),
            Some(plain @ ('\\' | '\'' | '"' | '`')) => text.push(plain),
            Some('\n') | None => {}
            Some(other) => text.extend(['\\', other]),
        }
    }
    text
}
