use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

/// The writer's lock, held until this is dropped.
#[derive(Debug)]
pub(crate) struct Lock(Arc<File>);

impl Lock {
    /// Waits for the lock of `file`, which was opened at `path`.
    pub(crate) fn exclusive(_path: &Path, file: &Arc<File>) -> io::Result<Self> {
        wait_for(|| file.lock())?;
        Ok(Self(Arc::clone(file)))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing would not do it while a view, or a child between fork and exec, has the file.
        drop(self.0.unlock());
    }
}

/// Gives what `read` finds at a moment when no writer has the lock.
pub(crate) fn while_shared<T>(
    _path: &Path,
    file: &File,
    read: impl Fn() -> io::Result<T>,
) -> io::Result<T> {
    wait_for(|| file.lock_shared())?;
    let found = read();
    file.unlock()?;
    found
}

/// Waits for a lock through `lock`, however many signals arrive meanwhile.
fn wait_for(lock: impl Fn() -> io::Result<()>) -> io::Result<()> {
    loop {
        match lock() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            other => return other,
        }
    }
}

/// A handle for another use of a file that is open for appending. Here the one handle does it all.
pub(crate) fn handle_for(
    _access: &OpenOptions,
    _path: &Path,
    file: &Arc<File>,
) -> io::Result<Arc<File>> {
    Ok(Arc::clone(file))
}

pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

pub(crate) fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

pub(crate) fn sync_directory(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

pub(crate) fn device(directory: &Path) -> io::Result<u64> {
    Ok(directory.metadata()?.dev())
}

pub(crate) fn is_same_file(left: &File, right: &File) -> io::Result<bool> {
    Ok(number(&left.metadata()?) == number(&right.metadata()?))
}

/// Whether `path` leads to `file`.
pub(crate) fn is_named(path: &Path, file: &File) -> io::Result<bool> {
    Ok(number(&path.metadata()?) == number(&file.metadata()?))
}

fn number(metadata: &Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

/// Tells a file from the one that it replaced, even where the inode number was used again.
pub(crate) fn identity(_file: &File, metadata: &Metadata) -> io::Result<u64> {
    let born = metadata
        .created()
        .ok()
        .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Ok(metadata.ino().rotate_left(32) ^ born.map_or(0, |since| since.as_nanos() as u64))
}

/// Returns a value that moves with each change to the file, and that `touch` cannot set back.
pub(crate) fn change_stamp(metadata: &Metadata) -> u64 {
    (metadata.ctime() as u64) << 30 ^ metadata.ctime_nsec() as u64
}
