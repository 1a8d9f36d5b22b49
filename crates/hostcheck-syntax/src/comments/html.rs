//! Comments of HTML and XML, and of the scripts and styles that they hold.

use super::scanned::Lexicon;
use super::{Comment, parsed, past};
use crate::{Language, ParseError};

pub(super) fn comments(source: &str) -> Result<Vec<Comment>, ParseError> {
    let lower = source.to_ascii_lowercase();
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(start) = lower[at..].find('<').map(|index| at + index) {
        let rest = &lower[start + 1..];
        if rest.starts_with("!--") {
            at = past(&lower, start + 2, "-->");
            found.push(Comment::at(source, start..at));
        } else if rest.starts_with("![cdata[") {
            at = past(&lower, start, "]]>");
        } else if rest.starts_with(|c: char| c.is_ascii_alphabetic()) {
            at = past_tag(&lower, start);
            let tag = &lower[start + 1..at];
            let name = tag
                .split(|c: char| c.is_whitespace() || c == '>')
                .next()
                .unwrap_or(tag);
            if matches!(name, "script" | "style" | "textarea" | "title") && !tag.ends_with("/>") {
                let end = lower[at..]
                    .find(&format!("</{name}"))
                    .map_or(lower.len(), |it| at + it);
                let within = embedded(name, tag, &source[at..end])?;
                found.extend(within.into_iter().map(|comment| comment.shifted(at)));
                at = end;
            }
        } else {
            at = start + 1;
        }
    }
    Ok(found)
}

fn past_tag(source: &str, start: usize) -> usize {
    let (mut at, mut follows_equals) = (start, false);
    while let Some(&byte) = source.as_bytes().get(at) {
        at = match byte {
            b'>' => return at + 1,
            b'"' if follows_equals => past(source, at + 1, "\""),
            b'\'' if follows_equals => past(source, at + 1, "'"),
            _ => at + 1,
        };
        follows_equals = byte == b'=' || follows_equals && byte.is_ascii_whitespace();
    }
    source.len()
}

fn embedded(name: &str, tag: &str, text: &str) -> Result<Vec<Comment>, ParseError> {
    let attribute = |key| {
        let (_, value) = tag
            .split_whitespace()
            .find_map(|it| it.split_once('=').filter(|it| it.0 == key))?;
        Some(value.trim_matches(['"', '\'', '>']))
    };
    let is_code = attribute("type")
        .is_none_or(|it| it.ends_with("script") || matches!(it, "" | "module" | "text/babel"));
    let language = match (name, attribute("lang")) {
        ("style", Some("less" | "scss")) => return Ok(Lexicon::SCSS.comments(text)),
        ("style", _) => return Ok(Lexicon::CSS.comments(text)),
        ("script", Some("ts")) => Language::TypeScript,
        ("script", Some("tsx")) => Language::Tsx,
        ("script", _) if is_code => Language::JavaScript,
        _ => return Ok(Vec::new()),
    };
    if !text.contains('/') {
        return Ok(Vec::new());
    }
    parsed::comments(language, text)
}
