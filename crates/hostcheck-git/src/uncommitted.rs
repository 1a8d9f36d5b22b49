use gix::status::{Item, UntrackedFiles, tree_index::TrackRenames};

use crate::error::{GitError, Result};
use crate::extent::Extents;
use crate::{RepoPath, Repository};

impl Repository {
    /// The paths where the worktree or its index differs from its `HEAD`, sorted. An untracked
    /// directory is one path, ignored files are left out, and a bare repository has none.
    ///
    /// This is a hint for people: flags in the index can hide an edit. It runs no filter and writes
    /// nothing.
    pub fn uncommitted(&self) -> Result<Vec<RepoPath>> {
        if self.worktree_dir().is_none() {
            return Ok(Vec::new());
        }
        // The comparison with the index writes out the whole of `HEAD`'s tree in memory.
        match self.resolve("HEAD") {
            Ok(head) => {
                let tree = self.tree(head.commit())?;
                Extents::of(&tree, tree.root)?;
            }
            Err(GitError::UnknownRevision { .. }) => {}
            Err(error) => return Err(error),
        }
        status(&self.gix()).map_err(|error| GitError::unreadable("the worktree's status", &error))
    }
}

fn status(gix: &gix::Repository) -> gix::Result<Vec<RepoPath>> {
    let items = gix
        .status(gix::progress::Discard)?
        .untracked_files(UntrackedFiles::Collapsed)
        // A submodule would be opened with its own configuration, filters and all.
        .index_worktree_submodules(None)
        .index_worktree_rewrites(None)
        .tree_index_track_renames(TrackRenames::Disabled)
        .into_iter(Vec::new())?;
    let mut paths = Vec::new();
    for item in items {
        let item = item?;
        if !matches!(&item, Item::IndexWorktree(item) if item.summary().is_none()) {
            paths.push(RepoPath::from(&**item.location()));
        }
    }
    paths.sort();
    paths.dedup();
    Ok(paths)
}
