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

use gix::index::entry::Stat;
use hostcheck_tree::parallel;
use rustix::fs::{self as sys, AtFlags, Mode, OFlags};

use super::attributes::{self, Attributes, Converter};
use super::budget::Budget;
use super::lfs::{self, LfsObject};
use super::written::{Content, Written, stat_of};
use crate::directory::Directory;
use crate::error::{GitError, Result, TreeFault};
use crate::extent::Extents;
use crate::{EntryKind, Limit, ObjectId, RepoPath, Tree};

/// The most entries in one job, so that threads share a huge directory.
const JOB_ENTRIES: usize = 512;
const FOLDER: OFlags = OFlags::RDONLY
    .union(OFlags::DIRECTORY)
    .union(OFlags::CLOEXEC);

/// Some entries of a directory that already exists in the export.
struct Job {
    path: RepoPath,
    directory: Arc<Directory>,
    entries: Range<usize>,
    /// The rules in force here, if this directory or one above it has any.
    attributes: Option<Arc<Attributes>>,
}

struct Writer<'a> {
    tree: &'a Tree,
    extents: &'a Extents,
    folder: &'a Path,
    root: OwnedFd,
    budget: &'a Budget<'a>,
    entries: u64,
    measured: Mutex<bool>,
}

pub(super) fn write(
    tree: &Tree,
    extents: &Extents,
    folder: &Path,
    budget: &Budget,
) -> Result<Vec<Written>> {
    let writer = Writer {
        tree,
        extents,
        folder,
        root: sys::open(folder, FOLDER, Mode::empty()).map_err(|e| GitError::write(folder, e))?,
        budget,
        entries: extents.entries(tree.root),
        measured: Mutex::new(false),
    };
    let (mut written, mut level) = (Vec::new(), Vec::new());
    writer.plan(RepoPath::default(), tree.root, None, &mut level)?;
    while !level.is_empty() {
        let done = parallel::map::<_, _, Result<Vec<_>>>(&level, |job| writer.run(job))?;
        level.clear();
        for (files, jobs) in done {
            written.extend(files);
            level.extend(jobs);
        }
    }
    Ok(written)
}

impl Writer<'_> {
    fn plan(
        &self,
        path: RepoPath,
        id: ObjectId,
        mut attributes: Option<Arc<Attributes>>,
        jobs: &mut Vec<Job>,
    ) -> Result<()> {
        let directory = self.tree.directory(id)?;
        // Like git, do not follow a link by this name.
        if let Some(file) = directory
            .get(attributes::FILE_NAME)
            .filter(|it| it.kind.is_file())
        {
            let own = Attributes::read(self.tree, &path, file.id, attributes, self.budget)?;
            attributes = Some(Arc::new(own));
        }
        let count = directory.entries.len();
        jobs.extend((0..count).step_by(JOB_ENTRIES).map(|start| Job {
            path: path.clone(),
            directory: Arc::clone(&directory),
            entries: start..count.min(start + JOB_ENTRIES),
            attributes: attributes.clone(),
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
        let hash = self.tree.root.0.kind();
        let mut converter = job.attributes.as_deref().map(|it| Converter::new(it, hash));
        for &(ref name, entry) in &job.directory.entries[job.entries.clone()] {
            self.budget.check_cancelled()?;
            let (path, name) = (job.path.join(name), OsStr::from_bytes(name));
            let failure = |error| self.failure(&path, error);
            let (stat, content) = match entry.kind {
                EntryKind::Directory => {
                    // Like git, and like a comparison of trees, ignore a directory without files.
                    if self.extents.has_files(entry.id) {
                        create_folder(&parent, name).map_err(failure)?;
                        self.plan(path, entry.id, job.attributes.clone(), &mut jobs)?;
                    }
                    continue;
                }
                EntryKind::Submodule => {
                    create_folder(&parent, name).map_err(failure)?;
                    (Stat::default(), Content::Matches)
                }
                EntryKind::Symlink => self.tree.with_blob(entry.id, |target| {
                    self.admit(target.len() as u64)?;
                    let stat = create_link(&parent, name, target).map_err(failure)?;
                    Ok((stat, Content::Matches))
                })?,
                kind => self.tree.with_blob(entry.id, |blob| {
                    self.admit(blob.len() as u64)?;
                    let mut file = create_file(&parent, name, kind).map_err(failure)?;
                    let content = self.fill(&mut file, &path, blob, converter.as_mut())?;
                    let stat = sys::fstat(&file).map_err(|error| failure(error.into()))?;
                    Ok((stat_of(&stat), content))
                })?,
            };
            written.push(Written {
                path,
                entry,
                stat,
                content,
            });
        }
        Ok((written, jobs))
    }

    /// Writes into the empty `file` what a checkout makes of `blob`.
    fn fill(
        &self,
        file: &mut File,
        path: &RepoPath,
        blob: &[u8],
        converter: Option<&mut Converter>,
    ) -> Result<Content> {
        let failure = |error| self.failure(path, error);
        let (bytes, content) = match converter {
            Some(converter) if lfs::is_pointer(blob) && converter.attributes.is_lfs(path) => {
                if let Some(object) = LfsObject::find(&self.tree.repo, blob) {
                    self.budget.spend_bytes(object.size)?;
                    if object.copy_to(file).map_err(failure)? {
                        return Ok(Content::Differs);
                    }
                }
                (blob.into(), Content::LfsPointer)
            }
            _ if lfs::is_pointer(blob) => (blob.into(), Content::LfsPointer),
            Some(converter) => converter.convert(path, blob),
            None => (blob.into(), Content::Matches),
        };
        self.budget.spend_bytes(bytes.len() as u64)?;
        file.write_all(&bytes).map_err(failure)?;
        Ok(content)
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

fn create_link(parent: &OwnedFd, name: &OsStr, target: &[u8]) -> io::Result<Stat> {
    sys::symlinkat(target, parent, name)?;
    let stat = sys::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW)?;
    Ok(stat_of(&stat))
}

fn create_file(parent: &OwnedFd, name: &OsStr, kind: EntryKind) -> io::Result<File> {
    let mode = match kind {
        EntryKind::Executable => 0o777,
        _ => 0o666,
    };
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    Ok(sys::openat(parent, name, flags, Mode::from_raw_mode(mode))?.into())
}
