use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use gix::index::entry::{Flags, Mode};

use super::written::{Content, Written};
use crate::EntryKind;
use crate::error::{GitError, Result};

/// Writes the index of `files`, which are sorted by path.
pub(super) fn write(files: &[Written], hash: gix::hash::Kind, path: &Path) -> Result<()> {
    let mut state = gix::index::State::new(hash);
    for file in files {
        let mode = match file.entry.kind {
            EntryKind::File => Mode::FILE,
            EntryKind::Executable => Mode::FILE_EXECUTABLE,
            EntryKind::Symlink => Mode::SYMLINK,
            EntryKind::Submodule => Mode::COMMIT,
            EntryKind::Directory => continue,
        };
        // Git would call such a file modified although nothing has touched it.
        let flags = match file.content {
            Content::Differs | Content::Unconverted => Flags::ASSUME_VALID,
            Content::Matches | Content::LfsPointer => Flags::empty(),
        };
        let name = file.path.as_bytes().into();
        state.dangerously_push_entry(file.stat, file.entry.id.0, flags, mode, name);
    }
    let save = || {
        let mut out = BufWriter::with_capacity(64 << 10, File::create_new(path)?);
        gix::index::File::from_state(state, path)
            .write_to(&mut out, Default::default())
            .map_err(io::Error::other)?;
        out.flush()
    };
    save().map_err(|error| GitError::write(path, error))
}
