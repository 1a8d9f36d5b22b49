//! Quoting for a POSIX shell.

/// Quotes `word`, so that a shell reads the same word back.
pub(crate) fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Quotes every word, so that a shell reads the same words back.
pub(crate) fn shell_line(words: &[String]) -> String {
    let quoted: Vec<_> = words.iter().map(|word| quote(word)).collect();
    quoted.join(" ")
}
