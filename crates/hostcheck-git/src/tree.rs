use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use gix::objs::{CommitRefIter, Kind};

use crate::directory::Directory;
use crate::error::{GitError, Result};
use crate::extent::Extents;
use crate::path::components;
use crate::{Entry, ObjectId, RepoPath, Repository, TreeEntry};

/// A commit's files, perhaps under an [`Overlay`](crate::Overlay), read as they are asked for.
///
/// Clones are cheap. Paths are from the root; `""` and `"."` are the root itself. Only
/// [`follow`](Self::follow) looks through symbolic links.
#[derive(Clone)]
pub struct Tree {
    pub(crate) repo: Repository,
    pub(crate) commit: ObjectId,
    pub(crate) root: ObjectId,
    pub(crate) added: Arc<Added>,
}

/// Objects that overlays made, which the repository need not have.
#[derive(Clone, Default)]
pub(crate) struct Added {
    pub(crate) directories: HashMap<ObjectId, Arc<Directory>>,
    pub(crate) blobs: HashMap<ObjectId, Arc<[u8]>>,
}

impl Repository {
    /// A commit's tree.
    pub fn tree(&self, commit: ObjectId) -> Result<Tree> {
        let root = self.objects().read(commit, Kind::Commit, |bytes| {
            let root = CommitRefIter::from_bytes(bytes, commit.0.kind()).tree_id();
            root.map_err(|error| GitError::damaged(commit, error))
        })?;
        Ok(Tree {
            repo: self.clone(),
            commit,
            root: ObjectId(root),
            added: Arc::default(),
        })
    }
}

impl Tree {
    /// The id that git would give this tree: a digest of every path, mode and byte, however the
    /// tree came about.
    pub fn id(&self) -> ObjectId {
        self.root
    }

    /// The commit that it started from.
    pub fn commit(&self) -> ObjectId {
        self.commit
    }

    /// The repository that it is read from.
    pub fn repository(&self) -> &Repository {
        &self.repo
    }

    /// The same tree, which can also read the objects that exist only in `other`'s memory.
    #[must_use]
    pub fn with_objects_of(mut self, other: &Tree) -> Tree {
        let added = Arc::make_mut(&mut self.added);
        added.blobs.extend(other.added.blobs.clone());
        added.directories.extend(other.added.directories.clone());
        self
    }

    /// What is at `path`, if anything.
    pub fn entry(&self, path: impl AsRef<[u8]>) -> Result<Option<Entry>> {
        let mut entry = Some(Entry::directory(self.root));
        for name in components(path.as_ref()) {
            let Some(id) = entry.and_then(Entry::subtree) else {
                return Ok(None);
            };
            entry = self.directory(id)?.get(name);
        }
        Ok(entry)
    }

    /// The entries directly in the directory at `path`, by name; none if it is not a directory.
    pub fn list(&self, path: impl AsRef<[u8]>) -> Result<Vec<TreeEntry>> {
        let path = RepoPath::normalized(path.as_ref());
        let Some(id) = self.entry(&path)?.and_then(Entry::subtree) else {
            return Ok(Vec::new());
        };
        let directory = self.directory(id)?;
        let listing = directory.entries.iter().map(|(name, entry)| TreeEntry {
            path: path.join(name),
            entry: *entry,
        });
        Ok(listing.collect())
    }

    /// The bytes of the file at `path`; `None` for nothing, a directory, a link or a submodule.
    pub fn read(&self, path: impl AsRef<[u8]>) -> Result<Option<Vec<u8>>> {
        let file = self.entry(path)?.filter(|entry| entry.kind.is_file());
        file.map(|entry| self.blob(entry.id)).transpose()
    }

    /// The bytes of a blob, whether it is the repository's or an overlay's.
    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        self.with_blob(id, |bytes| Ok(bytes.to_vec()))
    }

    /// The size of such a blob, without reading it.
    pub fn blob_size(&self, id: ObjectId) -> Result<u64> {
        match self.added.blobs.get(&id) {
            Some(bytes) => Ok(bytes.len() as u64),
            None => self.repo.blob_size(id),
        }
    }

    /// Every file, link and submodule, sorted by path.
    pub fn files(&self) -> Result<Vec<TreeEntry>> {
        self.files_under("")
    }

    /// Every file, link and submodule at or below `path`, sorted by path.
    pub fn files_under(&self, path: impl AsRef<[u8]>) -> Result<Vec<TreeEntry>> {
        let path = RepoPath::normalized(path.as_ref());
        let mut files = Vec::new();
        if let Some(entry) = self.entry(&path)? {
            if let Some(id) = entry.subtree() {
                Extents::of(self, id)?;
            }
            self.collect(path, entry, &mut files)?;
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }

    fn collect(&self, path: RepoPath, entry: Entry, files: &mut Vec<TreeEntry>) -> Result<()> {
        match entry.subtree() {
            Some(id) => {
                for (name, entry) in &self.directory(id)?.entries {
                    self.collect(path.join(name), *entry, files)?;
                }
            }
            None => files.push(TreeEntry { path, entry }),
        }
        Ok(())
    }

    pub(crate) fn directory(&self, id: ObjectId) -> Result<Arc<Directory>> {
        match self.added.directories.get(&id) {
            Some(directory) => Ok(Arc::clone(directory)),
            None => self.repo.objects().directory(id),
        }
    }

    /// The directory with this id, or an empty one.
    pub(crate) fn directory_or_empty(&self, id: Option<ObjectId>) -> Result<Arc<Directory>> {
        id.map_or_else(|| Ok(Arc::default()), |id| self.directory(id))
    }

    pub(crate) fn with_blob<T>(
        &self,
        id: ObjectId,
        consume: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<T> {
        match self.added.blobs.get(&id) {
            Some(bytes) => consume(bytes),
            None => self.repo.objects().read(id, Kind::Blob, consume),
        }
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Tree").field(&self.root).finish()
    }
}
