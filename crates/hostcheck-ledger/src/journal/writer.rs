use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::batch::Batch;
use super::chain::Chain;
use super::tail::Tail;
use super::{Journal, View, disk, os};
use crate::LedgerError;

/// The exclusive lock on a journal, held until this is dropped.
#[derive(Debug)]
pub struct Writer {
    file: Arc<File>,
    /// The handle that views read through.
    reader: Arc<File>,
    view: View,
    _lock: os::Lock,
}

fn open_for_append(path: &Path) -> io::Result<File> {
    let open = || {
        File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path)
    };
    match (open(), path.parent()) {
        (Err(error), Some(parent)) if error.kind() == io::ErrorKind::NotFound => {
            fs::create_dir_all(parent)?;
            open()
        }
        (other, _) => other,
    }
}

impl Writer {
    pub(super) fn open(journal: &Journal) -> io::Result<Self> {
        let path = &journal.path;
        loop {
            let file = Arc::new(open_for_append(path)?);
            let lock = os::Lock::exclusive(path, &file)?;
            // The file may have been replaced or removed while we waited for its lock.
            match os::is_named(path, &file) {
                Ok(true) => {}
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => continue,
            }
            let reader = os::handle_for(File::options().read(true), path, &file)?;
            return Ok(Self {
                view: View::of_locked(journal, &reader)?,
                file,
                reader,
                _lock: lock,
            });
        }
    }

    /// Returns the journal as it stands, with what this writer has appended.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// Appends `entries` with one sync: all of them, or on an error none.
    pub fn append<T: Serialize>(&mut self, entries: &[T]) -> Result<(), LedgerError> {
        if entries.is_empty() {
            return Ok(());
        }
        self.append_batch(Batch::encode(&self.view.journal, entries)?)
    }

    pub(super) fn append_batch(&mut self, mut batch: Batch) -> Result<(), LedgerError> {
        let chain = self
            .prepare()
            .map_err(|cause| self.view.journal.not_recorded(cause))?;
        batch.link(chain);
        let mut start = self.view.end;
        match self.write(&mut batch, &mut start) {
            Ok(()) => {
                self.view.end = start + batch.bytes().len() as u64;
                Ok(())
            }
            Err(cause) => Err(match self.roll_back(&batch, start) {
                Ok(()) => self.view.journal.not_recorded(cause),
                Err(rollback) => {
                    // Whatever stayed behind, the next append must judge it afresh.
                    self.view.tail = Tail::Unterminated;
                    let path = self.view.journal.path.clone();
                    LedgerError::OutcomeUnknown {
                        path,
                        cause,
                        rollback,
                    }
                }
            }),
        }
    }

    /// Leaves the file ending in a newline and its name durable, and returns the chain there.
    fn prepare(&mut self) -> io::Result<Chain> {
        if self.view.tail != Tail::Clean {
            self.repair_tail()?;
        }
        let chain = Chain::at_end(&self.view)?;
        // Before the first link, not after: then any link proves that this was done, even if
        // its writer was killed.
        if !chain.has_link() {
            let journal = &self.view.journal;
            disk::sync_ancestors(&*journal.disk, &journal.path)?;
        }
        Ok(chain)
    }

    fn repair_tail(&mut self) -> io::Result<()> {
        let journal = self.view.journal.clone();
        let found = View::of_locked(&journal, &self.reader)?;
        match found.tail {
            Tail::Clean => {}
            Tail::Unterminated => journal.disk.append(&self.file, b"\n")?,
            Tail::Torn { start } => {
                let length = found.metadata.as_ref().map_or(start, fs::Metadata::len);
                let mut fragment = vec![0; (length - start) as usize];
                found.read_at(&mut fragment, start)?;
                fragment.push(b'\n');
                let side_path = journal.sibling(".torn");
                let side = open_for_append(&side_path).map_err(|error| {
                    let place = side_path.display();
                    io::Error::new(
                        error.kind(),
                        format!("cannot move a torn line to {place}: {error}"),
                    )
                })?;
                journal.disk.append(&side, &fragment)?;
                journal.disk.sync(&side)?;
                disk::sync_ancestors(&*journal.disk, &side_path)?;
                self.truncate(start)?;
            }
        }
        self.view = View::of_locked(&journal, &self.reader)?;
        Ok(())
    }

    /// Writes and syncs the batch, and sets `start` to where it really landed.
    fn write(&self, batch: &mut Batch, start: &mut u64) -> io::Result<()> {
        let journal = &self.view.journal;
        journal.disk.append(&self.file, batch.bytes())?;
        let landed = (&*self.file)
            .stream_position()?
            .saturating_sub(batch.bytes().len() as u64);
        if landed != *start {
            *start = landed;
            self.relink(batch, landed)?;
        }
        journal.disk.sync(&self.file)
    }

    /// A program that takes no lock got its lines in first. Ours are not acknowledged yet, and no
    /// reader can see them, so their links can still be made to cover those lines.
    fn relink(&self, batch: &mut Batch, landed: u64) -> io::Result<()> {
        let mut before = self.view.clone();
        before.end = landed;
        let file = File::options().write(true).open(&before.journal.path)?;
        if before.judge_tail()? != Tail::Clean || !os::is_same_file(&file, &self.file)? {
            return Err(io::Error::other(
                "another program changed the file during the append",
            ));
        }
        batch.link(Chain::at_end(&before)?);
        os::write_at(&file, batch.bytes(), landed)
    }

    fn roll_back(&self, batch: &Batch, start: u64) -> io::Result<()> {
        let written = self.file.metadata()?.len().saturating_sub(start);
        if written == 0 {
            return Ok(());
        }
        let mut found = vec![0; written.min(batch.bytes().len() as u64 + 1) as usize];
        self.view.read_at(&mut found, start)?;
        if !batch.bytes().starts_with(&found) {
            return Err(io::Error::other("another program has appended meanwhile"));
        }
        self.truncate(start)?;
        self.view.journal.disk.sync(&self.file)
    }

    fn truncate(&self, length: u64) -> io::Result<()> {
        let journal = &self.view.journal;
        let file = os::handle_for(File::options().write(true), &journal.path, &self.file)?;
        journal.disk.truncate(&file, length)
    }
}
