//! The calls that durability rests on.

use std::fmt::Debug;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::os;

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
        os::sync_directory(path)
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
    let device = os::device(path.parent().unwrap_or(&path))?;
    for (depth, directory) in path.ancestors().skip(1).enumerate() {
        if os::device(directory)? != device {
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
