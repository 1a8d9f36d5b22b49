//! The first lines of a journal, and the checksum that tells whether it still starts with them.

use std::io;

use crc32fast::Hasher;

use super::View;
use super::chunk::Chunk;
use super::tail::Tail;

/// A journal up to a boundary between two lines.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Prefix {
    pub(crate) bytes: u64,
    pub(crate) lines: u64,
    pub(crate) checksum: u32,
}

/// The checksum of one chunk, which any thread can work out before the chunk's turn.
#[derive(Debug)]
pub(crate) struct ChunkSum(Hasher);

impl ChunkSum {
    pub(crate) fn of(chunk: &Chunk) -> Self {
        let mut hasher = Hasher::new();
        hasher.update(chunk.bytes());
        Self(hasher)
    }

    /// Extends `checksum`, which is of all that comes before the chunk.
    pub(crate) fn add_to(&self, checksum: &mut u32) {
        let mut hasher = Hasher::new_with_initial(*checksum);
        hasher.combine(&self.0);
        *checksum = hasher.finalize();
    }
}

impl View {
    /// Leaves out a last line that lacks its newline, since that line can still grow.
    pub(crate) fn finished_lines(&self) -> io::Result<Self> {
        let end = match self.tail {
            Tail::Unterminated => self
                .find_last(|line| Some(line.offset))?
                .unwrap_or_default(),
            Tail::Clean | Tail::Torn { .. } => self.end,
        };
        Ok(self.up_to(end))
    }

    pub(super) fn checksum_of_first(&self, bytes: u64) -> io::Result<u32> {
        self.up_to(bytes).scan(0, 0, |chunk, turn| {
            let sum = ChunkSum::of(chunk);
            turn.fold(|checksum| {
                sum.add_to(checksum);
                Ok(())
            });
        })
    }

    fn up_to(&self, end: u64) -> Self {
        let mut view = self.clone();
        (view.end, view.tail) = (end, Tail::Clean);
        view
    }
}
