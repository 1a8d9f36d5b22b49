//! Telling an edit of a runner's configuration that only adds an alias for new source.

use crate::align::Part;
use crate::diff::{Token, edits, tokens};
use crate::file::Parsed;

/// All the words that declaring an alias takes, outside strings. With any other, the new code
/// could do more than that.
const WORDS: [&str; 22] = [
    "URL",
    "__dirname",
    "alias",
    "const",
    "cwd",
    "dirname",
    "fileURLToPath",
    "find",
    "from",
    "import",
    "join",
    "meta",
    "moduleNameMapper",
    "new",
    "path",
    "pathname",
    "process",
    "replacement",
    "require",
    "resolve",
    "test",
    "url",
];
/// Those of them that may stand before a colon. Any other would be the key of an alias.
const OPTIONS: [&str; 6] = [
    "alias",
    "find",
    "moduleNameMapper",
    "replacement",
    "resolve",
    "test",
];
const MODULES: [&str; 4] = ["node:path", "node:url", "path", "url"];

/// The keys of the aliases that a file gained, if it gained nothing else, and if none of them can
/// change what an import of the base means.
pub(crate) fn added_keys(
    part: &Part<'_, '_>,
    base_mentions: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let file = part.new_file;
    let is_for_aliases = file.text.contains("alias") || file.text.contains("moduleNameMapper");
    if !file.is_code || !is_for_aliases || part.before.is_empty() {
        return None;
    }
    let mut keys = Vec::new();
    for edit in edits(&part.before, &part.after) {
        let is_plain_code = |(at, token): (usize, &Token<'_>)| {
            let text_at = |at: Option<usize>| edit.added.get(at?).map(|it| it.text);
            match token.text {
                _ if file.is_in_a_string(token.start) => token.text != "`",
                word if token.is_word() && text_at(Some(at + 1)) == Some(":") => {
                    OPTIONS.contains(&word)
                }
                word if token.is_word() => WORDS.contains(&word),
                "=" => file.is_in_an_import(token.start),
                "[" => text_at(at.checked_sub(1)) == Some(":"),
                _ => true,
            }
        };
        if !edit.removed.is_empty() || !edit.added.iter().enumerate().all(is_plain_code) {
            return None;
        }
    }
    let has_patterns = file.text.contains("moduleNameMapper");
    let old: Vec<_> = strings(part.old_file, &tokens(&part.before)).collect();
    for (text, place) in strings(file, &tokens(&part.after)).filter(|it| !old.contains(it)) {
        match place {
            Place::Import if !MODULES.contains(&text) => return None,
            Place::Key if means_something(text, has_patterns, base_mentions) => return None,
            Place::Key => keys.push(text),
            Place::Import | Place::Value => {}
        }
    }
    (!keys.is_empty()).then(|| keys.join("`, `"))
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Import,
    Key,
    Value,
}

/// The text of each string among `tokens`, and what it stands as.
fn strings<'t>(
    file: &Parsed<'t>,
    tokens: &[Token<'t>],
) -> impl Iterator<Item = (&'t str, Place)> + use<'t> {
    let is_text = |token: &Token<'_>| file.is_in_a_string(token.start);
    let (mut found, mut at) = (Vec::new(), 0);
    for run in tokens.chunk_by(|one, next| is_text(one) == is_text(next)) {
        let (before, after) = (&tokens[..at], &tokens[at + run.len()..]);
        at += run.len();
        let (Some(first), Some(last)) = (run.first().filter(|it| is_text(it)), run.last()) else {
            continue;
        };
        let follows = |word| before.iter().rev().nth(1).is_some_and(|it| it.text == word);
        let place = match after.first() {
            _ if file.is_in_an_import(first.start) || follows("require") || follows("import") => {
                Place::Import
            }
            Some(next) if next.text == ":" || follows("find") => Place::Key,
            _ => Place::Value,
        };
        found.push((
            file.text.get(first.end()..last.start).unwrap_or_default(),
            place,
        ));
    }
    found.into_iter()
}

/// Whether the base could have imported something that `key` matches. A key is a name, with
/// whatever follows it after a slash, or a pattern such as `^@/(.*)$`.
fn means_something(key: &str, is_a_pattern: bool, base_mentions: &dyn Fn(&str) -> bool) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "@#~/_-".contains(c);
    let (start, ends): (&str, &[&str]) = match key.strip_prefix('^') {
        Some(pattern) if !pattern.contains(['|', '?']) => {
            let (start, rest) =
                pattern.split_at(pattern.find(|c| !is_plain(c)).unwrap_or(pattern.len()));
            if rest.starts_with(['*', '{']) {
                return true;
            }
            (start, &[""])
        }
        // Without `^` a pattern matches anywhere in a path.
        None if !is_a_pattern && key.chars().all(is_plain) => (key, &["/", "'", "\""]),
        _ => return true,
    };
    let mentions = |quote| {
        ends.iter()
            .any(|end| base_mentions(&format!("{quote}{start}{end}")))
    };
    start.is_empty() || start.starts_with('/') || ['\'', '"', '`'].into_iter().any(mentions)
}
