//! The folder of a stage: where it is made, and who removes it if its process is killed.

use std::fs::{self, File};
use std::path::Path;
use std::{env, io};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_runners::{remove_folder, unusable_for_stages};
use hostcheck_tree::os;

use crate::check_error::CheckError;
use crate::context::Context;

const PREFIX: &str = "hostcheck-";
/// In each stage, the file that its process holds a lock on. No lock outlives its process.
const LOCK: &str = "in-use";

/// A private folder, which is removed with all in it when this is dropped.
pub(super) struct StageFolder {
    path: Utf8PathBuf,
    /// Whether it got the name that was asked for.
    pub(super) is_named: bool,
    _lock: File,
}

impl StageFolder {
    /// A folder with this `name` if that is free, and otherwise with a random one.
    pub(super) fn new(context: &Context<'_>, name: Option<String>) -> Result<Self, CheckError> {
        let parent = parent_folder(context)?;
        let make = || {
            let folder = Self::random(&parent)?;
            (context.collects_stages).call_once(|| folder.collect_abandoned(&parent));
            let named = name.map(|name| parent.join(format!("{PREFIX}{name}")));
            Ok(match named {
                Some(path) => folder.renamed(path),
                None => folder,
            })
        };
        make().map_err(|cause: io::Error| {
            CheckError::new(format!("could not make a folder in {parent}: {cause}"))
        })
    }

    pub(super) fn path(&self) -> &Utf8Path {
        &self.path
    }

    fn random(parent: &Utf8Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        os::set_mode(folder.path(), 0o700)?;
        // It gets its name only once it is locked, or another closeout could find it free.
        let lock = tempfile::NamedTempFile::new_in(folder.path())?;
        let lock = match lock.as_file().try_lock() {
            Ok(()) => lock.persist(folder.path().join(LOCK))?,
            Err(_) => lock.into_file(),
        };
        Ok(Self {
            path: folder.keep().try_into().map_err(io::Error::other)?,
            is_named: false,
            _lock: lock,
        })
    }

    /// Renaming fails where another stage has the name, since a stage is never empty.
    fn renamed(mut self, path: Utf8PathBuf) -> Self {
        if fs::rename(&self.path, &path).is_ok() {
            (self.path, self.is_named) = (path, true);
        }
        self
    }

    /// Removes the same user's stages whose processes are gone.
    fn collect_abandoned(&self, parent: &Utf8Path) {
        let owner = |path: &Utf8Path| path.symlink_metadata().ok().map(|it| os::owner(&it));
        for entry in parent.read_dir_utf8().into_iter().flatten().flatten() {
            let (path, mut options) = (entry.path().join(LOCK), File::options());
            if entry.file_name().starts_with(PREFIX)
                && entry.path() != self.path
                && entry.file_type().is_ok_and(|kind| kind.is_dir())
                && owner(entry.path()) == owner(&self.path)
                && let Ok(lock) = options.read(true).write(true).open(&path)
                && lock.try_lock().is_ok()
                // Its process may have ended in good order meanwhile, and another have the name.
                && let (Ok(held), Ok(named)) = (lock.metadata(), path.symlink_metadata())
                && os::inode(&held) == os::inode(&named)
            {
                remove(entry.path()).ok();
            }
        }
    }
}

impl Drop for StageFolder {
    fn drop(&mut self) {
        remove(&self.path).ok();
    }
}

/// The lock goes last, so that what a second kill leaves is still known for a stage.
fn remove(stage: &Utf8Path) -> io::Result<()> {
    for entry in stage.read_dir().into_iter().flatten().flatten() {
        if entry.file_name() != LOCK {
            remove_folder(entry.path())?;
        }
    }
    remove_folder(stage)
}

/// The folder to make stages in. One that the caller named is used or refused; a temporary folder
/// that will not do gives way to `/tmp`.
pub(super) fn parent_folder(context: &Context<'_>) -> Result<Utf8PathBuf, CheckError> {
    let worktree = context
        .repository()
        .worktree_dir()
        .and_then(|folder| folder.canonicalize_utf8().ok());
    let usable = |folder: &Path| {
        let real = folder.canonicalize().map_err(|error| error.to_string())?;
        let real = Utf8PathBuf::try_from(real).map_err(|_| "its path is not UTF-8")?;
        // Inside the repository, modules would resolve upward into the worktree.
        if worktree
            .as_ref()
            .is_some_and(|worktree| real.starts_with(worktree))
        {
            return Err("it must be outside the repository".to_owned());
        }
        unusable_for_stages(&real).map_or(Ok(real), Err)
    };
    let named = context.settings.stage_in.clone();
    let folder = named.clone().unwrap_or_else(env::temp_dir);
    usable(&folder).or_else(|cause| {
        let fallback = named
            .is_none()
            .then(|| usable(Path::new("/tmp")).ok())
            .flatten();
        fallback.ok_or_else(|| {
            CheckError::new(format!("cannot stage in {}: {cause}", folder.display()))
        })
    })
}
