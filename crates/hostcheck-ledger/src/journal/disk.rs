//! The calls that durability rests on, and all that is particular to a platform.

use std::fmt::Debug;
use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::time::UNIX_EPOCH;

/// The calls that change a journal. Each default is the real one; a test overrides some to fail.
pub trait Disk: Debug + Send + Sync {
    /// Writes `bytes` to a file that is open for appending.
    fn append(&self, mut file: &File, bytes: &[u8]) -> io::Result<()> {
        file.write_all(bytes)
    }

    /// Makes a file's content and length durable.
    fn sync(&self, file: &File) -> io::Result<()> {
        file.sync_data()
    }

    /// Makes a directory's entries durable.
    fn sync_directory(&self, path: &Path) -> io::Result<()> {
        File::open(path)?.sync_all()
    }

    /// Cuts a file to `length`.
    fn truncate(&self, file: &File, length: u64) -> io::Result<()> {
        file.set_len(length)
    }
}

#[derive(Debug)]
pub(super) struct RealDisk;

impl Disk for RealDisk {}

/// Syncs the entry of the file at `path`, and of the directories above, which may be as new.
pub(super) fn sync_ancestors(disk: &dyn Disk, path: &Path) -> io::Result<()> {
    let path = path.canonicalize()?;
    // On overlayfs a file can report another device than its directory.
    let device = path.parent().unwrap_or(&path).metadata()?.dev();
    for (depth, directory) in path.ancestors().skip(1).enumerate() {
        if directory.metadata()?.dev() != device {
            break;
        }
        match disk.sync_directory(directory) {
            // A directory that we may not open is not one that we made.
            Err(error) if depth > 0 && error.kind() == io::ErrorKind::PermissionDenied => break,
            other => other?,
        }
    }
    Ok(())
}

/// Waits for a lock through `lock`, however many signals arrive meanwhile.
pub(super) fn wait_for(lock: impl Fn() -> io::Result<()>) -> io::Result<()> {
    loop {
        match lock() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            other => return other,
        }
    }
}

pub(super) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

pub(super) fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

pub(super) fn is_same_file(left: &Metadata, right: &Metadata) -> bool {
    (left.dev(), left.ino()) == (right.dev(), right.ino())
}

/// Tells a file from the one that it replaced, even where the inode number was used again.
pub(super) fn identity(metadata: &Metadata) -> u64 {
    let born = metadata
        .created()
        .ok()
        .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    metadata.ino().rotate_left(32) ^ born.map_or(0, |since| since.as_nanos() as u64)
}

/// Returns a value that moves with each change to the file, and that `touch` cannot set back.
pub(super) fn change_stamp(metadata: &Metadata) -> u64 {
    (metadata.ctime() as u64) << 30 ^ metadata.ctime_nsec() as u64
}
