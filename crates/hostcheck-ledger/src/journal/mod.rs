mod batch;
mod chain;
mod chunk;
mod disk;
mod entry;
mod index;
mod lookup;
mod os;
mod prefix;
mod scan;
mod tail;
mod verify;
mod view;
mod writer;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use chain::Checkpoint;
use chunk::RawLine;
pub use disk::Disk;
pub(crate) use entry::legible_values;
pub use entry::{Entry, Line};
use hostcheck_state::{Damage, RecordKind};
pub(crate) use index::{Proof, Summary};
pub use lookup::KeyLines;
pub(crate) use prefix::{ChunkSum, Prefix};
use serde::Serialize;
pub use verify::{ChainBreak, ChainReport};
pub use view::{Lines, View};
pub use writer::Writer;

use crate::LedgerError;

/// What a journal's owner knows about its lines beyond their being JSON.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Dialect {
    /// Reads the key of a line that it has found to be a valid object, or declines.
    pub(crate) quick_key: fn(&str) -> Option<&str>,
    /// Salvages the kind of a damaged line.
    pub(crate) legible_kind: fn(&[u8]) -> Option<RecordKind>,
}

/// An append-only file of JSON objects, one a line, each filed under the string at one key.
///
/// The handle holds no file and no lock, so it is cheap to clone and to share between threads.
#[derive(Debug, Clone)]
pub struct Journal {
    path: PathBuf,
    key: &'static str,
    dialect: Dialect,
    line_limit: usize,
    indexed: bool,
    index_lag: u64,
    disk: Arc<dyn Disk>,
}

impl Journal {
    /// Names a journal whose objects are filed under their field `key`. Nothing is opened yet.
    pub fn new(path: impl AsRef<Path>, key: &'static str) -> Self {
        Self {
            path: path.as_ref().to_owned(),
            key,
            dialect: Dialect {
                quick_key: |_| None,
                legible_kind: |_| None,
            },
            line_limit: 1 << 20,
            indexed: true,
            index_lag: 128 << 10,
            disk: Arc::new(disk::RealDisk),
        }
    }

    /// Sets the longest line that is written or read: 1 MiB by default, 1 GiB at most.
    #[must_use]
    pub fn line_limit(self, bytes: usize) -> Self {
        Self {
            line_limit: bytes.min(1 << 30),
            ..self
        }
    }

    /// Says whether reads use and keep the index. They do by default.
    #[must_use]
    pub fn indexed(self, indexed: bool) -> Self {
        Self { indexed, ..self }
    }

    /// Sets how many bytes may follow the indexed part before a lookup indexes them too.
    #[must_use]
    pub fn index_lag(self, bytes: u64) -> Self {
        Self {
            index_lag: bytes,
            ..self
        }
    }

    /// Sends writes and syncs through `disk`, so that a test can make them fail.
    #[must_use]
    pub fn disk(self, disk: Arc<dyn Disk>) -> Self {
        Self { disk, ..self }
    }

    pub(crate) fn dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// Returns the file's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Appends `entries` with one sync: all of them, or on an error none.
    pub fn append<T: Serialize>(&self, entries: &[T]) -> Result<(), LedgerError> {
        if entries.is_empty() {
            return Ok(());
        }
        let batch = batch::Batch::encode(self, entries)?;
        self.lock()?.append_batch(batch)
    }

    /// Waits for the writer's lock, creating the file if need be, to read and then append.
    ///
    /// Until it is dropped, read through [`Writer::view`]: [`Journal::read`] would wait for it.
    pub fn lock(&self) -> Result<Writer, LedgerError> {
        Writer::open(self).map_err(|cause| self.not_recorded(cause))
    }

    /// Opens the journal as it is now. A missing file is an empty journal.
    pub fn read(&self) -> Result<View, LedgerError> {
        View::open(self).map_err(|cause| self.unreadable(cause))
    }

    /// Checks every link of the chain, and that the journal still holds all that `checkpoint` covers.
    pub fn verify(&self, checkpoint: Option<&Checkpoint>) -> Result<ChainReport, LedgerError> {
        verify::verify(&self.read()?, checkpoint).map_err(|cause| self.unreadable(cause))
    }

    /// Returns a token for everything in the journal so far, to keep somewhere else.
    pub fn checkpoint(&self) -> Result<Checkpoint, LedgerError> {
        let chain = chain::Chain::at_end(&self.read()?).map_err(|cause| self.unreadable(cause))?;
        Ok(chain.checkpoint())
    }

    /// Makes the error that reports `damage` in this journal.
    pub fn damaged(&self, damage: Damage) -> LedgerError {
        LedgerError::Damaged {
            path: self.path.clone(),
            damage: Box::new(damage),
        }
    }

    pub(crate) fn unreadable(&self, cause: io::Error) -> LedgerError {
        LedgerError::Unreadable {
            path: self.path.clone(),
            cause,
        }
    }

    fn not_recorded(&self, cause: io::Error) -> LedgerError {
        LedgerError::NotRecorded {
            path: self.path.clone(),
            cause,
        }
    }

    fn sibling(&self, suffix: &str) -> PathBuf {
        let mut name = self.path.clone().into_os_string();
        name.push(suffix);
        name.into()
    }
}
