//! Just enough reading of brackets, strings and comments to cut out a statement.

use std::ops::Range;

/// The source with comments blanked and strings filled with `_`, each byte in its place.
pub(super) fn masked(source: &str, extension: &str) -> String {
    let mut code = String::with_capacity(source.len());
    while code.len() < source.len() {
        let rest = &source[code.len()..];
        let until = |from: usize, end: &str| {
            (rest[from..].find(end)).map_or(rest.len(), |at| from + at + end.len())
        };
        let is_python = extension == "py";
        let (length, filler) = if rest.starts_with(if is_python { "#" } else { "//" }) {
            (rest.find('\n').unwrap_or(rest.len()), " ")
        } else if !is_python && rest.starts_with("/*") {
            (until(2, "*/"), " ")
        } else if is_python && (rest.starts_with("'''") || rest.starts_with("\"\"\"")) {
            (until(3, &rest[..3]), "_")
        } else if extension == "rs" && rest.starts_with("r#\"") {
            (until(3, "\"#"), "_")
        } else if extension == "go" && rest.starts_with('`') {
            (until(1, "`"), "_")
        } else if let Some(length) = quoted(rest, extension) {
            (length, "_")
        } else {
            code.extend(rest.chars().next());
            continue;
        };
        code.push_str(&filler.repeat(length));
    }
    code
}

/// The length of the string that `text` starts with.
fn quoted(text: &str, extension: &str) -> Option<usize> {
    let quote = text.bytes().next().filter(|byte| b"\"'`".contains(byte))?;
    let spans_lines = quote == b'`' || quote == b'"' && extension == "rs";
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        let is_lifetime = extension == "rs" && quote == b'\'' && at == 2 && byte != quote;
        if byte == b'\\' {
            bytes.next();
        } else if byte == quote {
            return Some(at + 1);
        } else if byte == b'\n' && !spans_lines || is_lifetime && byte.is_ascii() {
            break;
        }
    }
    None
}

/// The places in `bytes` of masked code that no bracket encloses, up to one that closes unopened.
pub(super) fn outermost(code: &str, bytes: Range<usize>) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    let places = bytes.map_while(move |at| {
        let before = depth;
        match code.as_bytes()[at] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            _ => {}
        }
        (depth >= 0).then_some((at, before == 0))
    });
    places.filter_map(|(at, outside)| (outside && code.is_char_boundary(at)).then_some(at))
}

/// The parts of `bytes` between the outermost places of `separator`, trimmed.
pub(super) fn split(code: &str, bytes: Range<usize>, separator: &str) -> Vec<Range<usize>> {
    let cuts = outermost(code, bytes.clone()).filter(|&at| code[at..].starts_with(separator));
    let mut start = bytes.start;
    let parts = cuts.chain([bytes.end]).map(|end| {
        let from = std::mem::replace(&mut start, end + separator.len()).min(end);
        let part = &code[from..end];
        end - part.trim_start().len()..from + part.trim_end().len()
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// What stands between the bracket at `open` and the one that closes it.
pub(super) fn enclosed(code: &str, open: usize) -> Range<usize> {
    let after = outermost(code, open..code.len()).nth(1);
    open + 1..after.unwrap_or(code.len()).max(open + 2) - 1
}

/// Where the statement that starts at `start` ends.
pub(super) fn statement_end(code: &str, start: usize) -> usize {
    let mut end = start;
    for at in outermost(code, start..code.len()) {
        end = at;
        let goes_on = || code[..at].ends_with('\\') || code[at..].trim_start().starts_with('.');
        if code[at..].starts_with('\n') && !goes_on() {
            break;
        }
    }
    start + code[start..end].trim_end().len()
}

/// Whether comparing with this value says hardly more than a test of truth does.
pub(super) fn is_trivial(value: &str) -> bool {
    let mut trivial = "true false True False null undefined None nil".split(' ');
    trivial.any(|known| known == value)
}
