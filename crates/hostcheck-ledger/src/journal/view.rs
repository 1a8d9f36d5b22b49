use std::fs::{File, Metadata};
use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::vec;

use hostcheck_state::Position;

use super::chunk::{CHUNK_BYTES, Chunk};
use super::tail::Tail;
use super::{Entry, Journal, KeyLines, os};
use crate::LedgerError;

/// Enough to fetch most lines with one read.
const USUAL_LINE_BYTES: u64 = 512;

/// A journal's whole lines at one moment. Later appends do not show in it, and do not wait for it.
#[derive(Debug, Clone)]
pub struct View {
    pub(super) journal: Journal,
    file: Option<Arc<File>>,
    /// The file's metadata when the view was taken; `None` if there was no file.
    pub(super) metadata: Option<Metadata>,
    pub(super) end: u64,
    pub(super) tail: Tail,
}

impl View {
    pub(super) fn open(journal: &Journal) -> io::Result<Self> {
        // Asked before opening, because opening a pipe would wait for a writer.
        let opened = journal.path.metadata().and_then(|metadata| {
            require_regular(&metadata)?;
            File::open(&journal.path)
        });
        let file = match opened {
            Ok(file) => Arc::new(file),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                // Windows says "not found" of a path below a file too.
                let nearest = journal.path.ancestors().skip(1).find(|path| path.exists());
                if nearest.is_some_and(|path| path.is_file()) {
                    return Err(io::ErrorKind::NotADirectory.into());
                }
                let journal = journal.clone();
                return Ok(Self {
                    journal,
                    file: None,
                    metadata: None,
                    end: 0,
                    tail: Tail::Clean,
                });
            }
            Err(error) => return Err(error),
        };
        // The lock is needed only to find the end: no writer touches a byte before it.
        os::while_shared(&journal.path, &file, || Self::of_locked(journal, &file))
    }

    pub(super) fn of_locked(journal: &Journal, file: &Arc<File>) -> io::Result<Self> {
        let metadata = file.metadata()?;
        require_regular(&metadata)?;
        let mut view = Self {
            journal: journal.clone(),
            file: Some(Arc::clone(file)),
            end: metadata.len(),
            metadata: Some(metadata),
            tail: Tail::Clean,
        };
        view.refuse_wide_encoding()?;
        view.tail = view.judge_tail()?;
        if let Tail::Torn { start } = view.tail {
            view.end = start;
        }
        Ok(view)
    }

    fn refuse_wide_encoding(&self) -> io::Result<()> {
        let mut start = [0; 2];
        if self.end >= 2 {
            self.read_at(&mut start, 0)?;
        }
        match start {
            [0xff, 0xfe] | [0xfe, 0xff] | [b'{', 0] | [0, b'{'] => Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "the file is UTF-16 text; save it as UTF-8",
            )),
            _ => Ok(()),
        }
    }

    /// Streams every line that is not blank, oldest first.
    pub fn lines(&self) -> Lines {
        let ready = Vec::new().into_iter();
        Lines {
            view: self.clone(),
            chunk: Chunk::default(),
            ready,
            offset: 0,
            lines_before: 0,
        }
    }

    /// Streams the lines filed under `key`, oldest first, and each damaged line that might be.
    ///
    /// With the index, the cost does not grow with the lines of other keys.
    pub fn lines_of(&self, key: &str) -> Result<KeyLines, LedgerError> {
        KeyLines::find(self, key).map_err(|cause| self.journal.unreadable(cause))
    }

    pub(crate) fn journal(&self) -> &Journal {
        &self.journal
    }

    /// Reads the line that starts at `position`, if one does.
    pub(crate) fn entry_at(&self, position: Position) -> io::Result<Option<Entry>> {
        let mut chunk = Chunk::default();
        chunk.load(
            self,
            position.offset..position.offset.saturating_add(USUAL_LINE_BYTES),
        )?;
        let line = chunk
            .lines()
            .next()
            .filter(|line| line.offset == position.offset && !line.is_blank());
        Ok(line.map(|line| Entry::read(&self.journal, &line, position)))
    }

    pub(super) fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        os::read_at(
            self.file.as_ref().ok_or(io::ErrorKind::NotFound)?,
            buffer,
            offset,
        )
    }

    /// Tells the file from one that it replaced.
    pub(super) fn identity(&self) -> io::Result<u64> {
        let opened = self.file.as_ref().zip(self.metadata.as_ref());
        opened.map_or(Ok(0), |(file, metadata)| os::identity(file, metadata))
    }

    /// Returns the file's length and change stamp when the view was taken.
    pub(super) fn length_and_stamp(&self) -> (u64, u64) {
        self.metadata.as_ref().map_or((0, 0), |metadata| {
            (metadata.len(), os::change_stamp(metadata))
        })
    }

    /// Gives `range` to `visit` block by block, with each block's offset, until it returns a value.
    pub(super) fn find_in_blocks<T>(
        &self,
        range: Range<u64>,
        mut visit: impl FnMut(u64, &[u8]) -> Option<T>,
    ) -> io::Result<Option<T>> {
        let mut buffer = vec![0; range.end.saturating_sub(range.start).min(CHUNK_BYTES) as usize];
        for offset in range.clone().step_by(CHUNK_BYTES as usize) {
            let block = &mut buffer[..(range.end - offset).min(CHUNK_BYTES) as usize];
            self.read_at(block, offset)?;
            if let Some(found) = visit(offset, block) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Returns the offset of the first newline at or after `from`, or the end.
    pub(super) fn find_newline(&self, from: u64) -> io::Result<u64> {
        let newline = self.find_in_blocks(from..self.end, |offset, block| {
            memchr::memchr(b'\n', block).map(|at| offset + at as u64)
        })?;
        Ok(newline.unwrap_or(self.end))
    }
}

fn require_regular(metadata: &Metadata) -> io::Result<()> {
    if metadata.is_file() {
        return Ok(());
    }
    let what = if metadata.is_dir() {
        "it is a directory"
    } else {
        "it is not a regular file"
    };
    Err(io::Error::new(io::ErrorKind::InvalidInput, what))
}

/// Every line of a [`View`], oldest first.
#[derive(Debug)]
pub struct Lines {
    view: View,
    chunk: Chunk,
    ready: vec::IntoIter<Entry>,
    offset: u64,
    lines_before: u64,
}

impl Iterator for Lines {
    type Item = Result<Entry, LedgerError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.len() == 0 && self.offset < self.view.end {
            let journal = &self.view.journal;
            if let Err(cause) = self
                .chunk
                .load(&self.view, self.offset..self.offset + CHUNK_BYTES)
            {
                self.offset = self.view.end;
                return Some(Err(journal.unreadable(cause)));
            }
            let lines = self.chunk.lines().filter(|line| !line.is_blank());
            let entries: Vec<_> = lines
                .map(|line| Entry::read(journal, &line, line.position(self.lines_before)))
                .collect();
            self.ready = entries.into_iter();
            self.offset += CHUNK_BYTES;
            self.lines_before += self.chunk.lines().count() as u64;
        }
        self.ready.next().map(Ok)
    }
}
