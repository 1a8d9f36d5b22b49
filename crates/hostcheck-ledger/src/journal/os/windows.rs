//! A lock on Windows makes every other handle's reads fail, and a view must be readable during an
//! append. So the lock is on an empty file beside the journal.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::os::windows::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use winapi_util::file::information;

/// Without `FILE_SHARE_DELETE`, nobody can remove a lock file that is in use.
const FILE_SHARE_READ_WRITE: u32 = 0x1 | 0x2;
/// Needed to open a directory.
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
const ERROR_INVALID_FUNCTION: i32 = 1;
const ERROR_NOT_SUPPORTED: i32 = 50;

#[derive(Debug)]
pub(crate) struct Lock(File);

impl Lock {
    pub(crate) fn exclusive(path: &Path, _file: &Arc<File>) -> io::Result<Self> {
        let lock = lock_options()
            .append(true)
            .create(true)
            .open(lock_path(path)?)?;
        lock.lock()?;
        Ok(Self(lock))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // After a mere close, Windows takes its time to release a lock.
        drop(self.0.unlock());
    }
}

/// A reader creates nothing, since it may have no right to.
pub(crate) fn while_shared<T>(
    path: &Path,
    _file: &File,
    read: impl Fn() -> io::Result<T>,
) -> io::Result<T> {
    let lock_path = lock_path(path)?;
    if !lock_path.try_exists()? {
        let found = read();
        // A writer that began meanwhile has made the file.
        if !lock_path.try_exists()? {
            return found;
        }
    }
    let lock = lock_options().open(lock_path)?;
    lock.lock_shared()?;
    let _held = Lock(lock);
    read()
}

fn lock_options() -> OpenOptions {
    let mut options = File::options();
    options.read(true).share_mode(FILE_SHARE_READ_WRITE);
    options
}

/// Every symbolic link to a journal leads to the same lock.
fn lock_path(journal: &Path) -> io::Result<PathBuf> {
    Ok(journal.canonicalize()?.with_added_extension("lock"))
}

/// A handle that appends may not cut the file. Nor can views share it: a read would move the
/// position that tells where an append landed.
pub(crate) fn handle_for(
    access: &OpenOptions,
    path: &Path,
    file: &Arc<File>,
) -> io::Result<Arc<File>> {
    let other = access.open(path)?;
    if !is_same_file(&other, file)? {
        return Err(io::Error::other("another program replaced the file"));
    }
    Ok(Arc::new(other))
}

pub(crate) fn read_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        let count = file.seek_read(buffer, offset)?;
        if count == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        buffer = &mut buffer[count..];
        offset += count as u64;
    }
    Ok(())
}

pub(crate) fn write_at(mut file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)
}

pub(crate) fn sync_directory(path: &Path) -> io::Result<()> {
    let directory = File::options()
        .write(true)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)?;
    directory
        .sync_all()
        .or_else(|error| match error.raw_os_error() {
            // A network share has no such call.
            Some(ERROR_INVALID_FUNCTION | ERROR_NOT_SUPPORTED) => Ok(()),
            _ => Err(error),
        })
}

/// A canonical path starts at the root of its volume, so its ancestors are all on one.
pub(crate) fn device(_directory: &Path) -> io::Result<u64> {
    Ok(0)
}

pub(crate) fn is_same_file(left: &File, right: &File) -> io::Result<bool> {
    let number = |file| information(file).map(|it| (it.volume_serial_number(), it.file_index()));
    Ok(number(left)? == number(right)?)
}

pub(crate) fn is_named(path: &Path, file: &File) -> io::Result<bool> {
    is_same_file(&File::open(path)?, file)
}

/// NTFS counts the reuses of a file's record in its index. The time of creation would add nothing:
/// a new file inherits it from the one that it replaces.
pub(crate) fn identity(file: &File, _metadata: &Metadata) -> io::Result<u64> {
    Ok(information(file)?.file_index())
}

/// Stable Rust does not give the time of the last change, and a program can set this one back.
pub(crate) fn change_stamp(metadata: &Metadata) -> u64 {
    metadata.last_write_time()
}
