#![allow(missing_docs, reason = "unix.rs has them")]

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind::Unsupported};
use std::path::Path;

/// Bytes that are not UTF-8 become a path that no file can have.
pub fn path_of(bytes: &[u8]) -> &Path {
    Path::new(str::from_utf8(bytes).unwrap_or("\0"))
}

pub fn symlink(_target: impl AsRef<Path>, _link: impl AsRef<Path>) -> io::Result<()> {
    Err(Unsupported.into())
}

pub fn set_mode(_path: impl AsRef<Path>, _mode: u32) -> io::Result<()> {
    Err(Unsupported.into())
}

pub fn create_private_folder(_path: impl AsRef<Path>) -> io::Result<()> {
    Err(Unsupported.into())
}

pub fn open_plainly(_path: impl AsRef<Path>) -> io::Result<File> {
    Err(Unsupported.into())
}

pub fn room(_path: impl AsRef<Path>) -> Option<u64> {
    None
}

pub fn is_executable(_file: &Metadata) -> bool {
    false
}

pub fn inode(_file: &Metadata) -> u64 {
    0
}

pub fn changed_at(_file: &Metadata) -> (i64, i64) {
    (0, 0)
}

pub fn names(_file: &Metadata) -> u64 {
    1
}

pub fn owner(_file: &Metadata) -> u32 {
    0
}
