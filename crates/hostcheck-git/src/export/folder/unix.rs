use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use gix::index::entry::{Stat, stat::Time};
use rustix::fs::{self as sys, AtFlags, Mode, OFlags};

use crate::EntryKind;

const FOLDER: OFlags = OFlags::RDONLY
    .union(OFlags::DIRECTORY)
    .union(OFlags::CLOEXEC);

pub(crate) struct Folder(OwnedFd);

impl Folder {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(sys::open(path, FOLDER, Mode::empty())?))
    }

    /// Opens a folder below this one, unless it is a link.
    pub(crate) fn below(&self, path: &Path) -> io::Result<Self> {
        let (path, flags) = (Path::new(".").join(path), FOLDER | OFlags::NOFOLLOW);
        Ok(Self(sys::openat(&self.0, path, flags, Mode::empty())?))
    }

    pub(crate) fn create_folder(&self, name: &[u8]) -> io::Result<()> {
        Ok(sys::mkdirat(&self.0, name, Mode::from_raw_mode(0o777))?)
    }

    pub(crate) fn create_link(&self, name: &[u8], target: &[u8]) -> io::Result<Stat> {
        sys::symlinkat(target, &self.0, name)?;
        let stat = sys::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW)?;
        Ok(stat_of(&stat))
    }

    pub(crate) fn open_file(&self, name: &[u8]) -> io::Result<File> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        Ok(sys::openat(&self.0, name, flags, Mode::empty())?.into())
    }

    pub(crate) fn create_file(&self, name: &[u8], kind: EntryKind) -> io::Result<File> {
        let mode = match kind {
            EntryKind::Executable => 0o777,
            _ => 0o666,
        };
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        Ok(sys::openat(&self.0, name, flags, Mode::from_raw_mode(mode))?.into())
    }
}

pub(crate) fn status(file: &File) -> io::Result<Stat> {
    Ok(stat_of(&sys::fstat(file)?))
}

/// With each file's status in the index, git need not read the files to see that they are clean.
#[allow(
    clippy::unnecessary_cast,
    reason = "the fields' types vary by platform"
)]
fn stat_of(stat: &sys::Stat) -> Stat {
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
