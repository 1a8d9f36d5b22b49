//! Splitting a file into lines, in pieces of bounded size. Every reader goes through here.

use std::io;
use std::ops::Range;

use hostcheck_state::Position;

use super::View;

pub(super) const CHUNK_BYTES: u64 = 256 << 10;
pub(super) const BOM: &[u8] = b"\xef\xbb\xbf";

/// What a BOM and a line end may add to a line that is at the limit.
const LINE_DRESSING: usize = 8;

/// The lines that start in one range of the file.
#[derive(Debug, Default)]
pub(crate) struct Chunk {
    /// Kept at its greatest length between loads, so that it is zeroed once.
    buffer: Vec<u8>,
    /// The file offset of the buffer's first byte.
    base: u64,
    /// The range that was asked for, in the buffer.
    asked: Range<usize>,
    /// The whole lines in the buffer.
    held: Range<usize>,
    /// A last line that is too long to hold.
    unheld: Option<Range<u64>>,
    limit: usize,
}

/// One line, not yet understood.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RawLine<'a> {
    /// How many lines of its chunk come before it.
    pub(crate) index: u64,
    pub(crate) offset: u64,
    /// Its length in the file, without the newline.
    pub(crate) length: u64,
    /// Its bytes without a BOM or trailing white space; `None` if they are over the limit.
    pub(crate) content: Option<&'a [u8]>,
    /// The content, if it is UTF-8.
    pub(crate) text: Option<&'a str>,
}

impl RawLine<'_> {
    pub(crate) fn is_blank(&self) -> bool {
        self.content.is_some_and(<[u8]>::is_empty)
    }

    pub(crate) fn position(&self, lines_before_chunk: u64) -> Position {
        Position {
            line: lines_before_chunk + self.index + 1,
            offset: self.offset,
        }
    }
}

impl Chunk {
    /// Reads the lines of `view` that start in `range`, each to its end.
    pub(super) fn load(&mut self, view: &View, range: Range<u64>) -> io::Result<()> {
        let end = range.end.min(view.end);
        (self.held, self.unheld, self.limit) = (0..0, None, view.journal.line_limit);
        self.asked = 0..0;
        // The byte before the range tells whether a line starts at its first byte.
        self.base = range.start.saturating_sub(1);
        if range.start >= end {
            return Ok(());
        }
        let mut filled = (end - self.base) as usize;
        self.fill(view, 0..filled)?;
        self.asked = (range.start - self.base) as usize..filled;
        let first = match memchr::memchr(b'\n', &self.buffer[..filled - 1]) {
            _ if range.start == 0 => 0,
            Some(newline) => newline + 1,
            None => return Ok(()),
        };
        let last = memchr::memrchr(b'\n', &self.buffer[..filled]).map_or(0, |at| at + 1);
        let mut step = 1024;
        while last < filled && self.base + (filled as u64) < view.end {
            if filled - last > self.limit + LINE_DRESSING {
                let line_end = view.find_newline(self.base + filled as u64)?;
                self.unheld = Some(self.base + last as u64..line_end);
                filled = last;
                break;
            }
            let more = filled..filled + (view.end - self.base - filled as u64).min(step) as usize;
            self.fill(view, more.clone())?;
            if let Some(newline) = memchr::memchr(b'\n', &self.buffer[more.clone()]) {
                filled += newline + 1;
                break;
            }
            (filled, step) = (more.end, (step * 2).min(CHUNK_BYTES));
        }
        self.held = first..filled;
        Ok(())
    }

    fn fill(&mut self, view: &View, range: Range<usize>) -> io::Result<()> {
        if self.buffer.len() < range.end {
            self.buffer.resize(range.end, 0);
        }
        view.read_at(
            &mut self.buffer[range.clone()],
            self.base + range.start as u64,
        )
    }

    /// Returns the bytes of the range that was loaded, wherever its lines start and end.
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.buffer[self.asked.clone()]
    }

    /// Lists the lines, blank ones too.
    pub(crate) fn lines(&self) -> RawLines<'_> {
        let bytes = &self.buffer[self.held.clone()];
        RawLines {
            chunk: self,
            bytes,
            // One pass over the chunk is far cheaper than one for each line.
            all_text: simdutf8::basic::from_utf8(bytes).ok(),
            start: 0,
            index: 0,
            unheld: self.unheld.clone(),
        }
    }

    #[inline(always)]
    fn content<'a>(&self, line: &'a [u8]) -> Option<&'a [u8]> {
        let content = line.strip_prefix(BOM).unwrap_or(line).trim_ascii_end();
        (content.len() <= self.limit && line.len() <= self.limit + LINE_DRESSING).then_some(content)
    }
}

/// The lines of a [`Chunk`].
#[derive(Debug)]
pub(crate) struct RawLines<'a> {
    chunk: &'a Chunk,
    bytes: &'a [u8],
    all_text: Option<&'a str>,
    /// Where the next line starts in `bytes`.
    start: usize,
    index: u64,
    unheld: Option<Range<u64>>,
}

impl<'a> Iterator for RawLines<'a> {
    type Item = RawLine<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<RawLine<'a>> {
        let (chunk, start, index) = (self.chunk, self.start, self.index);
        self.index += 1;
        let Some(rest @ [_, ..]) = self.bytes.get(start..) else {
            return self.unheld.take().map(|line| RawLine {
                index,
                offset: line.start,
                length: line.end - line.start,
                content: None,
                text: None,
            });
        };
        let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        self.start += line.len() + 1;
        let content = chunk.content(line);
        let from = start + if line.starts_with(BOM) { BOM.len() } else { 0 };
        let text = content.and_then(|content| match self.all_text {
            Some(text) => text.get(from..from + content.len()),
            None => str::from_utf8(content).ok(),
        });
        Some(RawLine {
            index,
            offset: chunk.base + (chunk.held.start + start) as u64,
            length: line.len() as u64,
            content,
            text,
        })
    }
}
