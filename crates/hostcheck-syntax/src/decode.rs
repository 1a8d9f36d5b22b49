use std::borrow::Cow;

/// How far into a file a NUL byte marks it as binary, as in git.
const BINARY_WINDOW: usize = 8000;

/// Reads bytes as the text that an editor would show, or `None` if they are binary.
///
/// UTF-8, UTF-16 and UTF-32 are recognised, and bytes that are none of them are read as
/// Windows-1252. A byte-order mark is dropped, and a lone carriage return becomes a line feed.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let text = match bytes {
        [0xFF, 0xFE, 0, 0, rest @ ..] => utf32(rest, u32::from_le_bytes),
        [0, 0, 0xFE, 0xFF, rest @ ..] => utf32(rest, u32::from_be_bytes),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=0x7F, 0, 1..=0x7F, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7F, 0, 1..=0x7F, ..] => utf16(bytes, u16::from_be_bytes),
        _ => eight_bit(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)),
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

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Cow<'static, str> {
    char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit))
        .map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect()
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Cow<'static, str> {
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    units
        .map(|c| char::from_u32(c).unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect()
}

fn eight_bit(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(windows_1252));
    }
    Cow::Owned(text)
}

fn windows_1252(byte: u8) -> char {
    const FROM_0X80: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
    let special = byte
        .checked_sub(0x80)
        .and_then(|index| FROM_0X80.chars().nth(index.into()));
    special.unwrap_or(char::from(byte))
}
