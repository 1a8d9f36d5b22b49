use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

pub(super) use gix::index::entry::Stat;
use gix::index::entry::{Flags, Mode, stat::Time};

use super::files::Written;
use crate::EntryKind;
use crate::error::{GitError, Result};

/// With each file's status in the index, git need not read the files to see that they are clean.
#[allow(
    clippy::unnecessary_cast,
    reason = "the fields' types vary by platform"
)]
pub(super) fn stat_of(stat: &rustix::fs::Stat) -> Stat {
    // The index keeps the low 32 bits of each.
    let time = |secs, nsecs| Time { secs, nsecs };
    Stat {
        mtime: time(stat.st_mtime as u32, stat.st_mtime_nsec as u32),
        ctime: time(stat.st_ctime as u32, stat.st_ctime_nsec as u32),
        dev: stat.st_dev as u32,
        ino: stat.st_ino as u32,
        uid: stat.st_uid as u32,
        gid: stat.st_gid as u32,
        size: stat.st_size as u32,
    }
}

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
        let name = file.path.as_bytes().into();
        state.dangerously_push_entry(file.stat, file.entry.id.0, Flags::empty(), mode, name);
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
