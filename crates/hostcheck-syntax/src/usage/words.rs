//! The words with which a file may refer to others, found without parsing it.

use std::collections::HashSet;

use crate::language::extension;

/// The runs of letters and digits in a text.
pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty())
}

/// The words of the lines that hold a string or an import. A file that lacks a name's words here
/// neither imports nor names it, and need not be parsed to find that out.
pub fn naming_words(path: &str, text: &str) -> HashSet<String> {
    let has_bare_words = matches!(
        extension(path).as_deref(),
        None | Some("sh" | "bash" | "bats" | "mk")
    );
    let (mut words, mut in_import) = (HashSet::new(), false);
    for line in text.lines() {
        let is_import = in_import || line.contains("import") || line.starts_with("//go:embed");
        let is_quoted = memchr::memchr3(b'"', b'\'', b'`', line.as_bytes()).is_some();
        if is_import || is_quoted || has_bare_words {
            words.extend(words_of(line));
        }
        // `import '..'` names a folder's index without a word.
        if is_quoted
            && [".'", ".\"", "./'", "./\""]
                .iter()
                .any(|it| line.contains(it))
        {
            words.insert("index");
        }
        let is_open = (in_import || line.contains('(')) && !line.contains(')');
        in_import = is_import && (is_open || line.ends_with('\\'));
    }
    words.into_iter().map(String::from).collect()
}
