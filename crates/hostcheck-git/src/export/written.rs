use gix::index::entry::{Stat, stat::Time};

use crate::{Entry, RepoPath};

/// A file, link or submodule in the export.
pub(super) struct Written {
    pub(super) path: RepoPath,
    pub(super) entry: Entry,
    pub(super) stat: Stat,
    pub(super) content: Content,
}

/// How a written file relates to its blob.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    /// Git, reading the file, would get the blob.
    Matches,
    /// It is what a clone has, but git would get another blob from it: a Git LFS file, or a text
    /// file that was committed with the wrong line ends.
    Differs,
    /// It is a Git LFS pointer, in place of the file that this names.
    LfsPointer,
    /// It is the blob, which could not be put in its `working-tree-encoding`.
    Unconverted,
}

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
