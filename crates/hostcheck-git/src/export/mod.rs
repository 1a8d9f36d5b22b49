//! Writing a tree into a folder, byte for byte.

mod files;
mod git_dir;
mod index;

use std::fs;
use std::path::Path;

use crate::error::{GitError, Result};
use crate::extent::Extents;
use crate::{EntryKind, Followed, RepoPath, Tree};

/// What an export wrote, and what it could not. The lists are sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Export {
    /// How many files and links there are.
    pub files: usize,
    /// Submodules, which are empty folders.
    pub submodules: Vec<RepoPath>,
    /// Git LFS files, which hold their pointers and not their content.
    pub lfs_pointers: Vec<RepoPath>,
    /// Links that lead out of the folder, to content that the commit does not fix.
    pub outside_links: Vec<RepoPath>,
}

impl Tree {
    /// Writes exactly this tree into `folder`, which is made if it is absent and must be empty.
    /// Nothing is written anywhere else. After an error, the folder is the caller's to remove.
    ///
    /// The folder gets a `.git` of its own, with this tree's commit as a detached `HEAD`, this tree
    /// as its index, and a copy of the tags. It reads history from
    /// [`Repository::objects_dir`](crate::Repository::objects_dir), and no git command run there
    /// changes the real repository's objects, refs or configuration.
    ///
    /// `cancelled` is asked before each file.
    pub fn export(
        &self,
        folder: impl AsRef<Path>,
        cancelled: &(dyn Fn() -> bool + Sync),
    ) -> Result<Export> {
        let folder = folder.as_ref();
        let extents = Extents::of(self, self.root)?;
        let mut present = fs::create_dir_all(folder)
            .and_then(|()| fs::read_dir(folder))
            .map_err(|error| GitError::write(folder, error))?;
        if present.next().is_some() {
            let path = folder.to_owned();
            return Err(GitError::NotEmpty { path });
        }
        // First, so that any name which the file system takes for `.git` collides with it.
        let git_dir = folder.join(".git");
        git_dir::write(self, &git_dir)?;
        let mut written = files::write(self, &extents, folder, cancelled)?;
        written.sort_by(|a, b| a.path.cmp(&b.path));
        index::write(&written, self.root.0.kind(), &git_dir.join("index"))?;

        let mut export = Export::default();
        for file in written {
            export.files += usize::from(file.entry.kind.is_blob());
            match file.entry.kind {
                EntryKind::Symlink if cancelled() => return Err(GitError::Cancelled),
                EntryKind::Submodule => export.submodules.push(file.path),
                EntryKind::Symlink if self.follow(&file.path)? == Followed::Outside => {
                    export.outside_links.push(file.path);
                }
                _ if file.is_lfs_pointer => export.lfs_pointers.push(file.path),
                _ => {}
            }
        }
        Ok(export)
    }
}
