//! Tells the code that prose quotes from the prose itself.

use std::collections::HashMap;
use std::ops::Range;

/// Stands where code was. It is no part of a word, and no phrase matches across it.
const FILLER: u8 = b'~';

/// Documentation tags that are followed by the name of something in the code.
const NAMING_TAGS: &[&str] = &[
    "arg",
    "argument",
    "attr",
    "callback",
    "exception",
    "ivar",
    "param",
    "prop",
    "property",
    "raises",
    "template",
    "throws",
    "tparam",
    "type",
    "typedef",
    "var",
];

/// Headings of the docstring sections whose entries start with a name.
const NAMING_SECTIONS: &[&str] = &[
    "Args",
    "Arguments",
    "Attributes",
    "Keyword Args",
    "Parameters",
    "Params",
    "Raises",
];

/// The prose with its code blocks, code spans, URLs, paths and documented names overwritten.
pub(crate) fn without_code(prose: &str) -> String {
    let mut spans = Vec::new();
    let (mut offset, mut paragraph_start) = (0, 0);
    let (mut fence_start, mut in_naming_section) = (None, false);
    for line in prose.split_inclusive('\n') {
        let (text, end) = (line.trim(), offset + line.len());
        let is_fence = text.starts_with("```") && !text.trim_start_matches('`').contains('`');
        if is_fence || text.is_empty() {
            if fence_start.is_none() {
                code_spans(prose, paragraph_start..offset, &mut spans);
            }
            paragraph_start = end;
        }
        match (fence_start, is_fence) {
            (None, true) => fence_start = Some(offset),
            (Some(start), true) => {
                spans.push(start..end);
                fence_start = None;
            }
            _ if text.starts_with(">>> ") => spans.push(offset..end),
            _ => {
                let within = addresses(line).chain(documented_names(line, in_naming_section));
                spans.extend(within.map(|span| offset + span.start..offset + span.end));
            }
        }
        in_naming_section |= NAMING_SECTIONS.contains(&text.trim_end_matches(':'));
        offset = end;
    }
    code_spans(prose, paragraph_start..offset, &mut spans);
    let mut bytes = prose.as_bytes().to_vec();
    for span in spans {
        bytes[span]
            .iter_mut()
            .filter(|byte| !byte.is_ascii_whitespace())
            .for_each(|byte| *byte = FILLER);
    }
    String::from_utf8(bytes).unwrap_or_else(|_| prose.to_owned())
}

/// Adds each stretch between two equally long runs of backticks. A lone run hides nothing.
fn code_spans(prose: &str, paragraph: Range<usize>, spans: &mut Vec<Range<usize>>) {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, _) in prose[paragraph.clone()].match_indices('`') {
        let at = paragraph.start + at;
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    let mut latest = HashMap::new();
    let mut closers: Vec<_> = (0..runs.len())
        .rev()
        .map(|index| latest.insert(runs[index].len(), index))
        .collect();
    closers.reverse();
    let mut index = 0;
    while let Some(&closer) = closers.get(index) {
        spans.extend(closer.map(|closer| runs[index].start..runs[closer].end));
        index = closer.unwrap_or(index) + 1;
    }
}

/// The runs of a line that hold no space, each with its offset.
fn chunks(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut offset = 0;
    line.split_inclusive(char::is_whitespace)
        .filter_map(move |piece| {
            offset += piece.len();
            Some((offset - piece.len(), piece.trim_end())).filter(|(_, chunk)| !chunk.is_empty())
        })
}

/// URLs, mail addresses and file paths.
fn addresses(line: &str) -> impl Iterator<Item = Range<usize>> {
    chunks(line).filter_map(|(at, chunk)| {
        if let Some((scheme, rest)) = chunk.split_once("://") {
            let start = scheme
                .trim_end_matches(|c: char| c.is_ascii_alphanumeric())
                .len();
            let beyond = rest
                .find(['，', '。', '）', '—'])
                .map_or(0, |it| rest.len() - it);
            return Some(at + start..at + chunk.len() - beyond);
        }
        let bare = chunk
            .trim_start_matches(['(', '[', '<', '"', '\''])
            .trim_end_matches(|c: char| c.is_ascii_punctuation() && c != '/');
        let has_dotted_name = bare
            .split('.')
            .skip(1)
            .any(|it| it.starts_with(|c: char| c.is_ascii_lowercase()));
        let is_path = ["/", "./", "../", "~/"]
            .iter()
            .any(|it| bare.starts_with(it))
            || bare.ends_with('/');
        let is_address =
            is_path || has_dotted_name && bare.contains(['/', '@', '\\']) && bare.is_ascii();
        is_address.then(|| at..at + chunk.len())
    })
}

/// The types and names in `@param {Type} name`, `{@link name}`, `:param name:` and `name (type):`.
fn documented_names(line: &str, in_naming_section: bool) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut from = 0;
    while let Some(open) = line[from..].find("{@").map(|at| from + at) {
        let Some(length) = line[open..].find('}') else {
            break;
        };
        from = open + length;
        spans.push(open..from);
    }
    let Some((start, first)) = chunks(line).next() else {
        return spans;
    };
    let mut end = start + first.len();
    if let Some(tag) = first.strip_prefix(['@', '\\', ':']) {
        let names = NAMING_TAGS
            .iter()
            .any(|it| tag.split('[').next() == Some(it));
        let type_start = line.len() - line[end..].trim_start().len();
        if line[type_start..].starts_with('{') {
            end = line[type_start..]
                .find("} ")
                .map_or(line.len(), |at| type_start + at + 1);
            spans.push(type_start..end);
        }
        if names && first.starts_with(':') {
            spans.extend(line[end..].find(':').map(|at| end..end + at));
        } else if names {
            spans.extend(
                chunks(&line[end..])
                    .next()
                    .map(|(at, name)| end + at..end + at + name.len()),
            );
        }
    } else if in_naming_section && let Some((name, _)) = line.split_once(':') {
        let rest = name.get(end..).unwrap_or_default().trim();
        if rest.is_empty() || rest.starts_with('(') && rest.ends_with(')') {
            spans.push(start..name.len());
        }
    }
    spans
}

/// Whether the match at `span` is spelled or punctuated as only an identifier is.
pub(crate) fn is_identifier(prose: &str, span: Range<usize>, term: &str) -> bool {
    let (before, word, after) = (
        &prose[..span.start],
        &prose[span.clone()],
        &prose[span.end..],
    );
    // `TODO(name):`, `TODO::` and `@todo` are how people write notes.
    let is_note = ["todo", "fixme", "hack", "xxx"]
        .iter()
        .any(|note| word.eq_ignore_ascii_case(note));
    if is_note && (word.bytes().all(|byte| byte.is_ascii_uppercase()) || before.ends_with('@')) {
        return false;
    }
    let ends_name =
        |text: &str| text.ends_with(|c: char| c.is_ascii_alphanumeric() || "_)]?".contains(c));
    let starts_name = |text: &str| text.starts_with(|c: char| c.is_ascii_lowercase() || c == '_');
    let is_member = ["::", "->"]
        .iter()
        .any(|it| before.ends_with(it) || after.starts_with(it))
        || before
            .strip_suffix('.')
            .is_some_and(|it| ends_name(it) && starts_name(word))
        || after.strip_prefix('.').is_some_and(starts_name);
    let is_flag = before
        .strip_suffix("--")
        .is_some_and(|it| it.is_empty() || it.ends_with([' ', '(']));
    let has_sigil =
        before.ends_with(['$', '@']) || before.ends_with("${") || before.ends_with("#[");
    let is_call = after.starts_with('(') && !after.starts_with("(s)") && !is_note;
    let is_assigned = after
        .strip_prefix(' ')
        .unwrap_or(after)
        .strip_prefix('=')
        .is_some_and(|it| !it.starts_with("=="));
    is_member
        || is_flag
        || has_sigil
        || is_call
        || is_assigned
        || word != term && is_camel_case(word)
}

/// True of `checkList`, but not of `Checklist` or `cHeCkLiSt`.
fn is_camel_case(word: &str) -> bool {
    word.starts_with(char::is_lowercase)
        && word.chars().all(char::is_alphanumeric)
        && word.contains(char::is_uppercase)
        && word.split(char::is_uppercase).all(|hump| !hump.is_empty())
        && word.find(char::is_uppercase) > Some(1)
}
