//! Creating a tree's entries, one level of directories after another.
//!
//! Nothing can be written through a link, because nothing that exists is ever opened or reused:
//! each entry is created exclusively, in a directory that this export created the same way.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rustix::fs::{self as sys, AtFlags, Mode, OFlags};

use super::index::{Stat, stat_of};
use crate::directory::Directory;
use crate::error::{GitError, Result, TreeFault};
use crate::extent::Extents;
use crate::{Entry, EntryKind, Limit, ObjectId, RepoPath, Tree, parallel};

/// The most entries in one job, so that threads share a huge directory.
const JOB_ENTRIES: usize = 512;
const LFS_OPENING: &[u8] = b"version https://git-lfs.github.com/spec/";
const LONGEST_LFS_POINTER: usize = 1024;
const FOLDER: OFlags = OFlags::RDONLY
    .union(OFlags::DIRECTORY)
    .union(OFlags::CLOEXEC);

/// A file, link or submodule in the export.
pub(super) struct Written {
    pub(super) path: RepoPath,
    pub(super) entry: Entry,
    pub(super) stat: Stat,
    pub(super) is_lfs_pointer: bool,
}

/// Some entries of a directory that already exists in the export.
struct Job {
    path: RepoPath,
    directory: Arc<Directory>,
    entries: Range<usize>,
}

struct Writer<'a> {
    tree: &'a Tree,
    extents: &'a Extents,
    folder: &'a Path,
    root: OwnedFd,
    cancelled: &'a (dyn Fn() -> bool + Sync),
    entries: u64,
    measured: Mutex<bool>,
}

pub(super) fn write(
    tree: &Tree,
    extents: &Extents,
    folder: &Path,
    cancelled: &(dyn Fn() -> bool + Sync),
) -> Result<Vec<Written>> {
    let writer = Writer {
        tree,
        extents,
        folder,
        root: sys::open(folder, FOLDER, Mode::empty()).map_err(|e| GitError::write(folder, e))?,
        cancelled,
        entries: extents.entries(tree.root),
        measured: Mutex::new(false),
    };
    let (mut written, mut level) = (Vec::new(), Vec::new());
    writer.plan(RepoPath::default(), tree.root, &mut level)?;
    while !level.is_empty() {
        let done = parallel::map(&level, |job| writer.run(job))?;
        level.clear();
        for (files, jobs) in done {
            written.extend(files);
            level.extend(jobs);
        }
    }
    Ok(written)
}

impl Writer<'_> {
    fn plan(&self, path: RepoPath, id: ObjectId, jobs: &mut Vec<Job>) -> Result<()> {
        let directory = self.tree.directory(id)?;
        let count = directory.entries.len();
        jobs.extend((0..count).step_by(JOB_ENTRIES).map(|start| Job {
            path: path.clone(),
            directory: Arc::clone(&directory),
            entries: start..count.min(start + JOB_ENTRIES),
        }));
        Ok(())
    }

    fn run(&self, job: &Job) -> Result<(Vec<Written>, Vec<Job>)> {
        let relative = Path::new(".").join(job.path.as_path());
        let parent = sys::openat(
            &self.root,
            relative,
            FOLDER | OFlags::NOFOLLOW,
            Mode::empty(),
        )
        .map_err(|error| self.failure(&job.path, error.into()))?;
        let (mut written, mut jobs) = (Vec::with_capacity(job.entries.len()), Vec::new());
        for &(ref name, entry) in &job.directory.entries[job.entries.clone()] {
            if (self.cancelled)() {
                return Err(GitError::Cancelled);
            }
            let (path, name) = (job.path.join(name), OsStr::from_bytes(name));
            let failure = |error| self.failure(&path, error);
            let (stat, is_lfs_pointer) = match entry.kind {
                EntryKind::Directory => {
                    // Like git, and like a comparison of trees, ignore a directory without files.
                    if self.extents.has_files(entry.id) {
                        create_folder(&parent, name).map_err(failure)?;
                        self.plan(path, entry.id, &mut jobs)?;
                    }
                    continue;
                }
                EntryKind::Submodule => {
                    create_folder(&parent, name).map_err(failure)?;
                    (Stat::default(), false)
                }
                kind => self.tree.with_blob(entry.id, |bytes| {
                    self.admit(bytes.len() as u64)?;
                    let stat = create_blob(&parent, name, kind, bytes).map_err(failure)?;
                    let is_short = bytes.len() < LONGEST_LFS_POINTER;
                    Ok((stat, is_short && bytes.starts_with(LFS_OPENING)))
                })?,
            };
            written.push(Written {
                path,
                entry,
                stat,
                is_lfs_pointer,
            });
        }
        Ok((written, jobs))
    }

    /// Adds up all the sizes, but only on meeting a blob so large that a tree full of its like
    /// would be past the limit.
    fn admit(&self, size: u64) -> Result<()> {
        if size.saturating_mul(self.entries) <= Limit::ExportBytes.value() {
            return Ok(());
        }
        let mut measured = self.measured.lock().unwrap_or_else(PoisonError::into_inner);
        if !*measured {
            let mut total = 0_u64;
            for file in self.tree.files()?.iter().filter(|f| f.entry.kind.is_blob()) {
                total = total.saturating_add(self.tree.blob_size(file.entry.id)?);
                Limit::ExportBytes.check(total)?;
            }
            *measured = true;
        }
        Ok(())
    }

    fn failure(&self, path: &RepoPath, error: io::Error) -> GitError {
        match error.kind() {
            io::ErrorKind::AlreadyExists => {
                GitError::unsafe_entry(path.as_bytes(), TreeFault::Collision)
            }
            _ => GitError::write(self.folder.join(path.as_path()), error),
        }
    }
}

fn create_folder(parent: &OwnedFd, name: &OsStr) -> io::Result<()> {
    Ok(sys::mkdirat(parent, name, Mode::from_raw_mode(0o777))?)
}

fn create_blob(parent: &OwnedFd, name: &OsStr, kind: EntryKind, bytes: &[u8]) -> io::Result<Stat> {
    let mode = match kind {
        EntryKind::Symlink => {
            sys::symlinkat(bytes, parent, name)?;
            return Ok(stat_of(&sys::statat(
                parent,
                name,
                AtFlags::SYMLINK_NOFOLLOW,
            )?));
        }
        EntryKind::Executable => 0o777,
        _ => 0o666,
    };
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let mut file = File::from(sys::openat(parent, name, flags, Mode::from_raw_mode(mode))?);
    file.write_all(bytes)?;
    Ok(stat_of(&sys::fstat(&file)?))
}
