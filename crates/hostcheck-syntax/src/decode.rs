use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;
use hostcheck_tree::text::decode_wide;

/// How far into a file a NUL byte marks it as binary, as in git.
const BINARY_WINDOW: usize = 8000;

/// Reads bytes as the text that an editor would show, or `None` if they are binary.
///
/// UTF-8, UTF-16 and UTF-32 are recognised, and bytes that are none of them are read as
/// Windows-1252. A byte-order mark is dropped, and a lone carriage return becomes a line feed.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let text = match decode_wide(bytes) {
        Some(wide) => wide.text.into(),
        None => eight_bit(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)),
    };
    if is_binary(text.as_bytes()) {
        return None;
    }
    Some(without_stray_controls(text))
}

/// A stray NUL in a string or a comment must not hide a source file, so it takes more than one
/// control byte in a hundred as well.
fn is_binary(bytes: &[u8]) -> bool {
    let window = &bytes[..bytes.len().min(BINARY_WINDOW)];
    memchr::memchr(0, window).is_some() && {
        let is_control = |byte: &&u8| matches!(byte, 0..=8 | 14..=26 | 28..=31);
        window.iter().filter(is_control).count() > 2 + window.len() / 100
    }
}

fn without_stray_controls(text: Cow<'_, str>) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let is_stray = |at: usize| bytes[at] == 0 || bytes.get(at + 1) != Some(&b'\n');
    if !memchr::memchr2_iter(b'\r', 0, bytes).any(is_stray) {
        return text;
    }
    let mend = |(at, c)| match c {
        '\r' if is_stray(at) => '\n',
        '\0' => ' ',
        other => other,
    };
    text.char_indices().map(mend).collect()
}

/// One stray byte must not change how the UTF-8 in the rest of the file reads.
fn eight_bit(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let stray = |bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0;
    let chunks = bytes.utf8_chunks();
    let parts = chunks.flat_map(|chunk| [chunk.valid().into(), stray(chunk.invalid())]);
    Cow::Owned(parts.collect())
}
