use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use gix::objs::Kind;

use crate::error::{GitError, Result, describe};
use crate::objects::Objects;
use crate::{Limit, ObjectId};

/// An open repository. Clones are cheap and share its caches.
#[derive(Clone)]
pub struct Repository(Arc<Shared>);

struct Shared {
    gix: gix::ThreadSafeRepository,
    objects: Objects,
    common_dir: Utf8PathBuf,
    worktree_dir: Option<Utf8PathBuf>,
    subfolder: Utf8PathBuf,
}

impl Repository {
    /// Opens the repository that holds `path`: a worktree or a folder in one, a linked worktree, or
    /// a bare repository. The environment and the user's git configuration are not read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let folder = canonical(path)?;
        if !folder.is_dir() {
            return Err(not_a_repository(path, "it is not a folder"));
        }
        let gix = options().discover(&folder).map_err(|error| {
            let marked = |above: &Utf8Path| above.join(".git").exists();
            if folder.ancestors().any(marked) || folder.join("objects").exists() {
                GitError::unreadable(format_args!("the repository at {folder}"), &error)
            } else if error.is_not_found() {
                not_a_repository(path, "neither it nor a folder above it has a .git")
            } else {
                not_a_repository(path, describe(&error))
            }
        })?;
        let worktree_dir = gix.workdir().map(canonical).transpose()?;
        let subfolder = worktree_dir
            .as_ref()
            .and_then(|root| folder.strip_prefix(root).ok())
            .filter(|inside| !inside.starts_with(".git"))
            .map_or_else(Utf8PathBuf::new, Utf8Path::to_owned);
        Self::new(gix, worktree_dir, subfolder)
    }

    /// Opens exactly this git folder, or the one that this `.git` file names, for its objects.
    pub(crate) fn open_git_dir(path: &Path) -> Result<Self> {
        let gix = options().open_path_as_is(true).open(path);
        let gix = gix.map_err(|error| not_a_repository(path, describe(&error)))?;
        Self::new(gix, None, Utf8PathBuf::new())
    }

    fn new(
        gix: gix::Repository,
        worktree_dir: Option<Utf8PathBuf>,
        subfolder: Utf8PathBuf,
    ) -> Result<Self> {
        let common_dir = canonical(gix.common_dir())?;
        let gix = gix.into_sync();
        Ok(Self(Arc::new(Shared {
            objects: Objects::new(Arc::clone(&gix.objects)),
            gix,
            common_dir,
            worktree_dir,
            subfolder,
        })))
    }

    /// Whether it was cloned or fetched to a limited depth.
    pub fn is_shallow(&self) -> bool {
        self.common_dir().join("shallow").exists()
    }

    /// The `.git` folder that all worktrees share, or the bare repository itself.
    pub fn common_dir(&self) -> &Utf8Path {
        &self.0.common_dir
    }

    /// The root of the worktree that was opened; `None` for a bare repository.
    pub fn worktree_dir(&self) -> Option<&Utf8Path> {
        self.0.worktree_dir.as_deref()
    }

    /// The root of the checkout that holds the `.git` folder, which is where `git worktree add`
    /// was first run. `None` for a bare repository, or one whose git folder is kept apart.
    pub fn main_worktree_dir(&self) -> Option<&Utf8Path> {
        let common = self.common_dir();
        common.parent().filter(|_| common.ends_with(".git"))
    }

    /// Where the opened folder lies below the worktree's root; empty at the root.
    pub fn subfolder(&self) -> &Utf8Path {
        &self.0.subfolder
    }

    /// The object store. An export's `.git` borrows from it, so a sandbox should let it be read.
    pub fn objects_dir(&self) -> Utf8PathBuf {
        self.common_dir().join("objects")
    }

    /// A blob's bytes.
    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        self.objects().read(id, Kind::Blob, |b| Ok(b.to_vec()))
    }

    /// A blob's size, without reading it.
    pub fn blob_size(&self, id: ObjectId) -> Result<u64> {
        Ok(self.objects().header(id)?.size)
    }

    pub(crate) fn objects(&self) -> &Objects {
        &self.0.objects
    }

    /// For refs and the worktree. Objects are read through [`objects`](Self::objects).
    pub(crate) fn gix(&self) -> gix::Repository {
        let mut gix = self.0.gix.to_thread_local();
        gix.objects.ignore_replacements = true;
        gix
    }
}

impl fmt::Debug for Repository {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let root = self.worktree_dir().unwrap_or(self.common_dir());
        formatter.debug_tuple("Repository").field(&root).finish()
    }
}

fn options() -> gix::open::Options {
    let largest = Limit::ObjectBytes.value();
    gix::open::Options::isolated()
        // Drops the repository's filters, drivers and replacement settings.
        .filter_config_section(|section| section.source == gix::config::Source::Api)
        // With those gone, another user's repository is as safe to read as our own.
        .with_enforced_trust(gix::sec::Trust::Full)
        // These are read whatever the filter says.
        .config_overrides([
            "core.useReplaceRefs=false",
            "core.commitGraph=false",
            &format!("gitoxide.objects.allocLimit={largest}"),
        ])
}

fn canonical(path: &Path) -> Result<Utf8PathBuf> {
    let full = fs::canonicalize(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => not_a_repository(path, "there is no such folder"),
        _ => GitError::unreadable(path.display(), &error),
    })?;
    Utf8PathBuf::from_path_buf(full).map_err(|path| GitError::Unsupported {
        path,
        cause: "its path is not UTF-8",
    })
}

fn not_a_repository(path: impl Into<PathBuf>, cause: impl Into<String>) -> GitError {
    GitError::NotARepository {
        path: path.into(),
        cause: cause.into(),
    }
}
