use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::fs::{Mode, OFlags};

/// The path that has these bytes.
pub fn path_of(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// Makes `link` a symbolic link to `target`.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Sets a file's permission bits.
pub fn set_mode(path: impl AsRef<Path>, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Creates a folder, and any that are missing above it, for its owner alone.
pub fn create_private_folder(path: impl AsRef<Path>) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Opens a file to read, without following a link or waiting on a pipe.
pub fn open_plainly(path: impl AsRef<Path>) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path.as_ref(), flags, Mode::empty())?.into())
}

/// How many more bytes the disk of `path` takes. Some file systems do not say.
pub fn room(path: impl AsRef<Path>) -> Option<u64> {
    let disk = rustix::fs::statvfs(path.as_ref()).ok()?;
    let is_out_of_inodes = disk.f_files > 0 && disk.f_favail == 0;
    (disk.f_blocks > 0).then(|| match is_out_of_inodes {
        true => 0,
        false => disk.f_bavail.saturating_mul(disk.f_frsize),
    })
}

/// Whether the owner may run the file.
pub fn is_executable(file: &Metadata) -> bool {
    file.mode() & 0o100 != 0
}

/// The file's number on its disk.
pub fn inode(file: &Metadata) -> u64 {
    file.ino()
}

/// The second and nanosecond of the file's last change, which `touch` cannot set back.
pub fn changed_at(file: &Metadata) -> (i64, i64) {
    (file.ctime(), file.ctime_nsec())
}

/// How many names, or hard links, the file has.
pub fn names(file: &Metadata) -> u64 {
    file.nlink()
}

/// The number of the user who owns the file.
pub fn owner(file: &Metadata) -> u32 {
    file.uid()
}
