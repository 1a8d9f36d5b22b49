//! A note that the journal, at one length and change stamp, started with a given prefix.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::block::{read_words, seal_words};
use super::{draft_in, open_regular};
use crate::journal::{Prefix, View, os};

pub(super) const FILE_NAME: &str = "witness";

#[derive(Debug)]
pub(super) struct Witness<'a> {
    view: &'a View,
    directory: PathBuf,
    /// Whether any further change to the journal is sure to move its stamp.
    settled: bool,
}

impl<'a> Witness<'a> {
    /// `probe` is a file made after the view was taken, and before its lines are read.
    ///
    /// A file system's clock ticks coarsely, and two changes within one tick leave one stamp. So a
    /// stamp stands for the content only if the probe shows that its tick is over.
    pub(super) fn new(view: &'a View, directory: &Path, probe: Option<File>) -> Self {
        let now = probe.and_then(|probe| probe.metadata().ok());
        let (_, stamp) = view.length_and_stamp();
        Self {
            view,
            directory: directory.to_owned(),
            settled: now.is_some_and(|now| os::change_stamp(&now) > stamp),
        }
    }

    /// Tells whether the journal, just as it is now, was found to start with `prefix`.
    pub(super) fn saw(&self, prefix: Prefix) -> bool {
        let file = open_regular(&self.directory.join(FILE_NAME));
        let noted = file.and_then(|mut file| read_words(&mut file));
        noted.is_some() && noted == self.words(prefix).ok()
    }

    /// Notes that the journal was just found to start with `prefix`.
    pub(super) fn record(&self, prefix: Prefix) {
        if self.settled {
            // Without the note, the next reader works out the checksum again.
            drop(self.write(prefix));
        }
    }

    fn write(&self, prefix: Prefix) -> io::Result<()> {
        let mut draft = draft_in(&self.directory, self.view)?;
        draft.write_all(&seal_words(&self.words(prefix)?))?;
        draft.persist(self.directory.join(FILE_NAME))?;
        Ok(())
    }

    fn words(&self, prefix: Prefix) -> io::Result<[u64; 5]> {
        let (length, stamp) = self.view.length_and_stamp();
        let identity = self.view.identity()?;
        Ok([
            identity,
            length,
            stamp,
            prefix.bytes,
            prefix.checksum.into(),
        ])
    }
}
