//! A git tree as the other crates read it. Their paths are text, so a name that is not UTF-8 is
//! spelled as [`RepoPath`] displays it, with `\xNN` for each such byte.

use std::io;

use hostcheck_tree::{Files, PathKind, SourceTree};

use crate::path::components;
use crate::{Entry, EntryKind, GitError, RepoPath, Tree, TreeEntry, TreeFault};

/// Nothing larger is read as configuration or source.
const MAX_READ_BYTES: u64 = 64 << 20;
/// Linux's limit on a link's target.
const LONGEST_TARGET: u64 = 4096;

impl Tree {
    /// Lists every file and link. This is the one step whose cost grows with the repository.
    pub fn listed(&self) -> Result<Files, GitError> {
        let entries = self.files()?.into_iter();
        let blobs = entries.filter(|file| file.entry.kind != EntryKind::Submodule);
        Ok(Files::new(
            self.clone(),
            blobs.map(|file| file.path.to_string()).collect(),
        ))
    }

    /// The entry whose path displays as `path`.
    pub(crate) fn find_spelled(&self, path: &str) -> Result<Option<TreeEntry>, GitError> {
        if !path.contains(r"\x") {
            let found = self.entry(path)?;
            let path = RepoPath::normalized(path.as_bytes());
            return Ok(found.map(|entry| TreeEntry { path, entry }));
        }
        let mut here = TreeEntry {
            path: RepoPath::default(),
            entry: Entry::directory(self.root),
        };
        for name in components(path.as_bytes()) {
            let mut fitting = self.list(&here.path)?;
            fitting.retain(|it| spelled(it.path.file_name()).as_bytes() == name);
            // One name may spell out the byte that another has. Reading either would hide the other.
            if fitting.len() > 1 {
                return Err(GitError::unsafe_entry(name, TreeFault::Duplicate));
            }
            let Some(found) = fitting.pop() else {
                return Ok(None);
            };
            here = found;
        }
        Ok(Some(here))
    }

    fn kind_of(&self, entry: Entry) -> Result<PathKind, GitError> {
        Ok(match entry.kind {
            EntryKind::File | EntryKind::Executable => PathKind::File,
            EntryKind::Directory => PathKind::Folder,
            EntryKind::Symlink if self.blob_size(entry.id)? <= LONGEST_TARGET => {
                PathKind::Link(spelled(&self.blob(entry.id)?))
            }
            EntryKind::Symlink | EntryKind::Submodule => PathKind::Opaque,
        })
    }
}

impl SourceTree for Tree {
    fn kind(&self, path: &str) -> io::Result<Option<PathKind>> {
        let found = self.find_spelled(path).map_err(io::Error::other)?;
        let kind = found.map(|found| self.kind_of(found.entry));
        kind.transpose().map_err(io::Error::other)
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let found = self.find_spelled(path).map_err(io::Error::other)?;
        let id = found.ok_or(io::ErrorKind::NotFound)?.entry.id;
        // A blob cannot be read in part, so one past the limit is not read at all.
        if self.blob_size(id).map_err(io::Error::other)? > MAX_READ_BYTES {
            let limit = format!("it is over the limit of {} MiB", MAX_READ_BYTES >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, limit));
        }
        self.blob(id).map_err(io::Error::other)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let Some(folder) = self.find_spelled(path).map_err(io::Error::other)? else {
            return Ok(Vec::new());
        };
        let entries = self.list(&folder.path).map_err(io::Error::other)?;
        Ok(entries
            .iter()
            .map(|it| spelled(it.path.file_name()))
            .collect())
    }
}

fn spelled(bytes: &[u8]) -> String {
    RepoPath::from(bytes).to_string()
}
