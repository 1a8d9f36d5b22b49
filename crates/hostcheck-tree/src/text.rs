//! Text that was saved with more than one byte to a character, as Windows tools do.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

/// What [`decode_wide`] read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WideText {
    /// The text, without its byte order mark.
    pub text: String,
    /// Whether some bytes were no character, and became U+FFFD.
    pub is_malformed: bool,
}

/// Decodes UTF-16 and UTF-32. Other bytes give `None`.
///
/// A byte order mark tells the encoding. UTF-16 needs none if it starts with two ASCII characters.
pub fn decode_wide(bytes: &[u8]) -> Option<WideText> {
    let encoding: &Encoding = match bytes {
        [0xFF, 0xFE, 0, 0, rest @ ..] => return Some(utf32(rest, u32::from_le_bytes)),
        [0, 0, 0xFE, 0xFF, rest @ ..] => return Some(utf32(rest, u32::from_be_bytes)),
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, 1..=0x7F, 0, ..] => UTF_16LE,
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, 0, 1..=0x7F, ..] => UTF_16BE,
        _ => return None,
    };
    let (text, is_malformed) = encoding.decode_with_bom_removal(bytes);
    let text = text.into_owned();
    Some(WideText { text, is_malformed })
}

/// `encoding_rs` has no UTF-32.
fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> WideText {
    let (units, rest) = bytes.as_chunks();
    let chars = units.iter().map(|&bytes| char::from_u32(unit(bytes)));
    WideText {
        is_malformed: !rest.is_empty() || chars.clone().any(|c| c.is_none()),
        text: (chars.map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))).collect(),
    }
}
