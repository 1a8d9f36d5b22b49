//! Puts any text into Markdown so that it stays text.
//!
//! A backslash does not stop a forge from linking a URL or notifying an `@name`. Only code does,
//! so whatever could mean something becomes code.

use std::borrow::Cow;

use hostcheck_protocol::{shorten, visible, visible_line};

const MAX_INLINE_CHARS: usize = 500;
const MAX_BLOCK_LINES: usize = 20;
const MAX_BLOCK_LINE_CHARS: usize = 200;

/// Returns a code span.
pub(super) fn code(text: &str) -> String {
    span(&inline(text))
}

/// Returns running text, which must not open a line. What it has between backticks stays code.
pub(super) fn prose(text: &str) -> String {
    let text = inline(text);
    let mut pieces: Vec<(bool, String)> = Vec::new();
    let mut push = |is_code: bool, text: &str| match pieces.last_mut() {
        _ if text.is_empty() => {}
        // Two spans that touched would read as other spans.
        Some((was_code, last)) if *was_code == is_code => last.push_str(text),
        _ => pieces.push((is_code, text.to_owned())),
    };
    let is_paired = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    let parts = if is_paired {
        text.split('`').collect()
    } else {
        vec![text.as_str()]
    };
    for (index, part) in parts.into_iter().enumerate() {
        if index % 2 == 1 {
            push(true, part);
            continue;
        }
        for spaced in part.split_inclusive(' ') {
            let word = spaced.trim_start_matches('(');
            push(false, &spaced[..spaced.len() - word.len()]);
            let core = word.trim_end_matches([' ', ',', '.', ';', ')']);
            push(!is_plain(core), core);
            push(false, &word[core.len()..]);
        }
    }
    pieces
        .into_iter()
        .map(|(is_code, text)| if is_code { span(&text) } else { text })
        .collect()
}

/// Returns a fenced block, each line indented to sit inside a list item.
pub(super) fn block(text: &str) -> String {
    let text = visible(text.trim_end());
    let mut lines: Vec<_> = text
        .lines()
        .take(MAX_BLOCK_LINES)
        .map(|line| shorten(line, MAX_BLOCK_LINE_CHARS))
        .collect();
    lines.extend(text.lines().nth(MAX_BLOCK_LINES).map(|_| "…".into()));
    fenced("text", &lines)
}

/// Returns a block that a forge colours as a diff.
pub(super) fn diff_block(lines: &[String]) -> String {
    let inert = |line: &String| Cow::Owned(inline(&line.replace('\t', "    ")));
    fenced("diff", &lines.iter().map(inert).collect::<Vec<_>>())
}

fn fenced(language: &str, lines: &[Cow<'_, str>]) -> String {
    let longest = lines
        .iter()
        .map(|line| longest_run(line))
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    format!("  {fence}{language}\n{body}  {fence}\n")
}

fn inline(text: &str) -> String {
    visible_line(&shorten(text.trim(), MAX_INLINE_CHARS)).into_owned()
}

fn is_plain(word: &str) -> bool {
    let body = word.strip_suffix(':').unwrap_or(word);
    let lower = body.to_ascii_lowercase();
    let is_harmless = |c: char| !c.is_ascii_punctuation() || ",.;'\"()/%-+=?!".contains(c);
    body.chars().all(is_harmless) && !lower.contains("www.") && !lower.contains("gh-")
}

fn span(text: &str) -> String {
    if text.is_empty() {
        return "` `".to_owned();
    }
    let fence = "`".repeat(longest_run(text) + 1);
    let padding = if text.starts_with('`') || text.ends_with('`') {
        " "
    } else {
        ""
    };
    format!("{fence}{padding}{text}{padding}{fence}")
}

fn longest_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
