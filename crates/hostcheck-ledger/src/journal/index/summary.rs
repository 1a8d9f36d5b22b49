//! What a reader made of the journal's first lines, kept so that the next one parses only the rest.
//!
//! A segment only points at lines, which are then read. A summary stands in for them, so both ends
//! of its stretch are not proof enough: it holds a checksum of every byte, and is used only if the
//! journal still starts with those bytes. The [witness](super::witness) saves working that out
//! again for a file that has not changed at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use super::block::{CRC_BYTES, read_words, seal_words};
use super::witness::Witness;
use super::{directory_of, discard, draft_in, open_regular, prepare};
use crate::journal::scan::{on_threads, thread_count};
use crate::journal::{Prefix, View, os};

const MAGIC: u64 = u64::from_le_bytes(*b"hcsumry1");
const HEADER_WORDS: usize = 9;
const HEADER_BYTES: u64 = (HEADER_WORDS * 8 + CRC_BYTES) as u64;
const PIECE_BYTES: usize = 2 << 20;

/// A summary this much longer than its lines saves nothing. The bound keeps a false one from
/// taking all memory.
const MAX_EXCESS_BYTES: u64 = 1 << 20;

/// How to tell that the journal still has the lines that a summary stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Proof {
    /// By their checksum, unless the file system says that the file has not changed since then.
    StampOrChecksum,
    /// By their checksum, which also shows what the disk itself has lost.
    Checksum,
}

/// The place of one view's summary.
#[derive(Debug)]
pub(crate) struct Summary<'a> {
    view: &'a View,
    directory: PathBuf,
    witness: Witness<'a>,
    /// Whether a file can be made in the directory.
    writable: bool,
}

impl<'a> Summary<'a> {
    /// Gives `None` if the journal keeps no index, or is too short to need one.
    ///
    /// Call it before reading the lines that will be stored.
    pub(crate) fn of(view: &'a View) -> Option<Self> {
        if !view.journal.indexed || view.end <= view.journal.index_lag {
            return None;
        }
        let directory = directory_of(view);
        let probe = prepare(&directory);
        Some(Self {
            view,
            writable: probe.is_ok(),
            witness: Witness::new(view, &directory, probe.ok()),
            directory,
        })
    }

    /// Returns the stored parts and the lines that they stand for, if they are sound and still true.
    pub(crate) fn load(&self, proof: Proof) -> Option<(Prefix, [Vec<u8>; 2])> {
        let mut file = open_regular(&self.path())?;
        let words: [u64; HEADER_WORDS] = read_words(&mut file)?;
        let [
            magic,
            identity,
            reader,
            bytes,
            lines,
            checksum,
            first,
            second,
            crc,
        ] = words;
        let prefix = Prefix {
            bytes,
            lines,
            checksum: checksum.try_into().ok()?,
        };
        let size = HEADER_BYTES.checked_add(first)?.checked_add(second)?;
        let fits = [magic, identity, reader] == self.origin().ok()?
            && lines <= bytes
            && bytes <= self.view.end
            && size <= bytes + MAX_EXCESS_BYTES
            && size == file.metadata().ok()?.len();
        if !fits || !self.still_starts_with(prefix, proof) {
            return None;
        }
        let parts = [
            read_part(&file, HEADER_BYTES, first)?,
            read_part(&file, HEADER_BYTES + first, second)?,
        ];
        (crc_of([&parts[0], &parts[1]]) == crc).then_some((prefix, parts))
    }

    fn still_starts_with(&self, prefix: Prefix, proof: Proof) -> bool {
        let witnessed = self.witness.saw(prefix);
        if witnessed && proof == Proof::StampOrChecksum {
            return true;
        }
        let checksum = self.view.checksum_of_first(prefix.bytes);
        let holds = checksum.is_ok_and(|checksum| checksum == prefix.checksum);
        if !holds {
            // The segments may have missed the edit, and the witness has.
            discard(self.view);
        } else if !witnessed {
            self.witness.record(prefix);
        }
        holds
    }

    /// Tells whether it pays to store a summary of the view, when one that stands for `loaded`
    /// was found. Writing one costs about as much as parsing lines of its own size.
    pub(crate) fn is_due(&self, loaded: Prefix) -> bool {
        let stored_size = || fs::metadata(self.path()).map_or(0, |file| file.len());
        let unsummed = self.view.end - loaded.bytes;
        self.writable
            && unsummed > self.view.journal.index_lag
            && (loaded.bytes == 0 || unsummed > stored_size())
    }

    /// Replaces the summary with `parts`, which were made from `prefix`.
    pub(crate) fn store(&self, prefix: Prefix, parts: [&[u8]; 2]) -> io::Result<()> {
        let [magic, identity, reader] = self.origin()?;
        let [first, second] = parts.map(|part| part.len() as u64);
        let words: [u64; HEADER_WORDS] = [
            magic,
            identity,
            reader,
            prefix.bytes,
            prefix.lines,
            prefix.checksum.into(),
            first,
            second,
            crc_of(parts),
        ];
        let mut draft = draft_in(&self.directory, self.view)?;
        draft.write_all(&seal_words(&words))?;
        parts.iter().try_for_each(|part| draft.write_all(part))?;
        draft.persist(self.path())?;
        self.witness.record(prefix);
        Ok(())
    }

    fn path(&self) -> PathBuf {
        self.directory.join("summary")
    }

    /// Says which file this is and how it is read. Another release may judge a line differently.
    fn origin(&self) -> io::Result<[u64; 3]> {
        let journal = &self.view.journal;
        let release = env!("CARGO_PKG_VERSION");
        let reader = format!("{release} {} {}", journal.key, journal.line_limit);
        let reader = crc32fast::hash(reader.as_bytes()).into();
        Ok([MAGIC, self.view.identity()?, reader])
    }
}

/// Reads on several threads, since most of the time goes to the kernel's providing fresh pages.
fn read_part(file: &File, offset: u64, length: u64) -> Option<Vec<u8>> {
    let mut part = vec![0; length.try_into().ok()?];
    let threads = thread_count(length / PIECE_BYTES as u64);
    let offsets = (offset..).step_by(PIECE_BYTES);
    let pieces = Mutex::new(part.chunks_mut(PIECE_BYTES).zip(offsets));
    let next = || pieces.lock().ok()?.next();
    on_threads(threads, || {
        while let Some((piece, offset)) = next() {
            // A piece that cannot be read fails the CRC.
            drop(os::read_at(file, piece, offset));
        }
    });
    Some(part)
}

fn crc_of(parts: [&[u8]; 2]) -> u64 {
    let mut hasher = crc32fast::Hasher::new();
    parts.iter().for_each(|part| hasher.update(part));
    hasher.finalize().into()
}
