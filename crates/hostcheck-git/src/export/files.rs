//! Creating a tree's entries, one level of directories after another.
//!
//! Nothing can be written through a link, because nothing that exists is ever opened or reused:
//! each entry is created exclusively, in a directory that this export created the same way.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use gix::index::entry::Stat;
use hostcheck_tree::{parallel, program};

use super::attributes::{self, Attributes, Converter};
use super::budget::Budget;
use super::folder::{self, Folder};
use super::lfs::{self, LfsObject};
use super::written::{Content, Written};
use crate::directory::Directory;
use crate::error::{GitError, Result, TreeFault};
use crate::extent::Extents;
use crate::{EntryKind, Limit, ObjectId, RepoPath, Tree};

/// The most entries in one job, so that threads share a huge directory.
const JOB_ENTRIES: usize = 512;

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
    root: Folder,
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
        root: Folder::open(folder).map_err(|e| GitError::write(folder, e))?,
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
        let parent = self.root.below(job.path.as_path());
        let parent = parent.map_err(|error| self.failure(&job.path, error))?;
        let (mut written, mut jobs) = (Vec::with_capacity(job.entries.len()), Vec::new());
        let hash = self.tree.root.0.kind();
        let mut converter = job.attributes.as_deref().map(|it| Converter::new(it, hash));
        for &(ref name, entry) in &job.directory.entries[job.entries.clone()] {
            self.budget.check_cancelled()?;
            let path = job.path.join(name);
            let failure = |error| self.failure(&path, error);
            let (stat, content) = match entry.kind {
                EntryKind::Directory => {
                    // Like git, and like a comparison of trees, ignore a directory without files.
                    if self.extents.has_files(entry.id) {
                        parent.create_folder(name).map_err(failure)?;
                        self.plan(path, entry.id, job.attributes.clone(), &mut jobs)?;
                    }
                    continue;
                }
                EntryKind::Submodule => {
                    parent.create_folder(name).map_err(failure)?;
                    (Stat::default(), Content::Matches)
                }
                EntryKind::Symlink => self.tree.with_blob(entry.id, |target| {
                    self.admit(target.len() as u64)?;
                    let stat = parent.create_link(name, target).map_err(failure)?;
                    Ok((stat, Content::Matches))
                })?,
                kind => self.tree.with_blob(entry.id, |blob| {
                    self.admit(blob.len() as u64)?;
                    let mut file = parent.create_file(name, kind).map_err(failure)?;
                    let content = self.fill(&mut file, &path, blob, converter.as_mut())?;
                    let stat = folder::status(&file).map_err(failure)?;
                    if kind == EntryKind::Executable {
                        program::close(file, &parent.open_file(name).map_err(failure)?);
                    }
                    Ok((stat, content))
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
