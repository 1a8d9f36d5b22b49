//! Code on one line, to be quoted in a finding.

use super::node::Node;

/// Enough to hold the place where two long assertions differ. A finding shows less.
const MAX_EXCERPT_BYTES: usize = 2000;

impl Node<'_> {
    /// Its text on one line. Each run of white space becomes one space, except inside a string,
    /// where it is part of the value. A line break there is written `\n`.
    pub(crate) fn excerpt(self) -> String {
        self.excerpt_until(self.bytes().end)
    }

    /// The excerpt of its text before the byte `end` of the file.
    pub(crate) fn excerpt_until(self, end: usize) -> String {
        let start = self.bytes().start;
        let text = self.text().get(..end.saturating_sub(start)).unwrap_or("");
        let mut strings = self
            .inside()
            .filter(|part| part.is_string())
            .map(Node::bytes)
            .peekable();
        let mut line = String::with_capacity(text.len().min(MAX_EXCERPT_BYTES));
        for (at, c) in text.char_indices() {
            if line.len() >= MAX_EXCERPT_BYTES || at >= 4 * MAX_EXCERPT_BYTES {
                line.push('…');
                break;
            } else if !c.is_whitespace() {
                line.push(c);
                continue;
            }
            while strings.next_if(|string| string.end <= start + at).is_some() {}
            match (
                strings
                    .peek()
                    .is_some_and(|string| string.start <= start + at),
                c,
            ) {
                (true, '\n') => line.push_str("\\n"),
                (true, '\r') => {}
                (true, _) => line.push(c),
                (false, _) if line.ends_with(' ') => {}
                (false, _) => line.push(' '),
            }
        }
        line
    }
}
