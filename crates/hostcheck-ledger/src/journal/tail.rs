//! Where the readable part of a file ends.

use std::io;

use serde::de::IgnoredAny;

use super::View;
use super::chunk::{CHUNK_BYTES, Chunk, RawLine};

/// How a file ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tail {
    /// With a newline, or it is empty.
    Clean,
    /// With a line that counts, but lacks its newline.
    Unterminated,
    /// With the start of a line whose write never finished.
    Torn { start: u64 },
}

impl View {
    pub(super) fn judge_tail(&self) -> io::Result<Tail> {
        let Some(last_offset) = self.end.checked_sub(1) else {
            return Ok(Tail::Clean);
        };
        let mut last = [0];
        self.read_at(&mut last, last_offset)?;
        if last == *b"\n" {
            return Ok(Tail::Clean);
        }
        let tail = self.find_last(|line| match line.content {
            Some(content) if is_torn(content) => Some(Tail::Torn { start: line.offset }),
            _ => Some(Tail::Unterminated),
        })?;
        Ok(tail.unwrap_or(Tail::Clean))
    }

    /// Returns what `pick` makes of the last line that it accepts, reading back no further.
    pub(super) fn find_last<T>(
        &self,
        pick: impl Fn(RawLine<'_>) -> Option<T>,
    ) -> io::Result<Option<T>> {
        let (mut chunk, mut end, mut window) = (Chunk::default(), self.end, 1024);
        while end > 0 {
            let start = end.saturating_sub(window);
            chunk.load(self, start..end)?;
            let lines: Vec<_> = chunk.lines().collect();
            if let Some(found) = lines.into_iter().rev().find_map(&pick) {
                return Ok(Some(found));
            }
            (end, window) = (start, (window * 4).min(CHUNK_BYTES));
        }
        Ok(None)
    }
}

/// A line that was once whole must not pass for torn: ignoring a damaged failure would revive
/// the ok before it.
fn is_torn(content: &[u8]) -> bool {
    match serde_json::Deserializer::from_slice(content)
        .into_iter::<IgnoredAny>()
        .next()
    {
        None | Some(Ok(_)) => false,
        Some(Err(error)) => error.is_eof() || !content.ends_with(b"}"),
    }
}
