//! TextEdits to source text.

use std::ops::Range;

/// Replacements of byte ranges, which all refer to the text before any edit.
#[derive(Default)]
pub(super) struct TextEdits(Vec<(Range<usize>, String)>);

impl TextEdits {
    pub(super) fn replace(&mut self, bytes: Range<usize>, text: impl Into<String>) {
        self.0.push((bytes, text.into()));
    }

    pub(super) fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    /// A part of a text after the edits. An edit inside one that came before it is dropped.
    pub(super) fn apply(mut self, text: &str, part: Range<usize>) -> String {
        self.0.sort_by_key(|(bytes, _)| {
            (bytes.start, !bytes.is_empty(), std::cmp::Reverse(bytes.end))
        });
        let (mut result, mut at) = (String::new(), part.start);
        for (bytes, replacement) in self.0 {
            if let Some(kept) = text.get(at..bytes.start).filter(|_| bytes.end <= part.end) {
                result.extend([kept, &replacement]);
                at = bytes.end;
            }
        }
        result + text.get(at..part.end).unwrap_or("")
    }
}
