//! Keeps a CI system from taking printed text for a command.
//!
//! GitHub's runner obeys a line that starts with `::` once it is trimmed, and `##[` anywhere in a
//! line. Azure Pipelines obeys `##vso[` and TeamCity `##teamcity[`, also anywhere. Such a command
//! can forge an annotation, set an output, or switch off the commands that follow.

use std::borrow::Cow;

/// What stands between `##` and `[` in a command.
const SYSTEMS: [&str; 3] = ["", "vso", "teamcity"];

/// How a text writes a character by its number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// `\u{5b}`, for a person to read.
    Plain,
    /// `\u005b`, which decodes to the character.
    Json,
    /// `&#x5b;`, which decodes to the character.
    Xml,
}

/// Writes one character of each log command by its number, so that it is a command no more.
///
/// Give it whole lines, as they will be printed: two harmless pieces can join into a command.
pub fn without_log_commands(text: &str, notation: Notation) -> Cow<'_, str> {
    let mut safe = String::new();
    let mut copied = 0;
    let mut line_is_blank = true;
    for (at, c) in text.char_indices() {
        let opens_a_command = match c {
            ':' => line_is_blank && text[at..].starts_with("::"),
            '[' => ends_with_a_marker(&text.as_bytes()[..at]),
            _ => false,
        };
        // A reader drops a byte order mark at the start of its stream.
        let is_blank = c.is_whitespace() || c == '\u{feff}';
        line_is_blank = matches!(c, '\n' | '\r') || line_is_blank && is_blank;
        if opens_a_command {
            let number = u32::from(c);
            safe += &text[copied..at];
            safe += &match notation {
                Notation::Plain => format!("\\u{{{number:x}}}"),
                Notation::Json => format!("\\u{number:04x}"),
                Notation::Xml => format!("&#x{number:x};"),
            };
            copied = at + 1;
        }
    }
    match copied {
        0 => Cow::Borrowed(text),
        _ => Cow::Owned(safe + &text[copied..]),
    }
}

fn ends_with_a_marker(before: &[u8]) -> bool {
    SYSTEMS.iter().any(|system| {
        let (rest, name) = before.split_at(before.len().saturating_sub(system.len()));
        name.eq_ignore_ascii_case(system.as_bytes()) && rest.ends_with(b"##")
    })
}
