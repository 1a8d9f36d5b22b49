use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;

use gix::bstr::BStr;
use gix::dir::walk::EmissionMode;
use gix::status::plumbing::index_as_worktree::traits::{FastEq, SubmoduleStatus};
use gix::status::plumbing::index_as_worktree_with_renames::Recorder;
use gix::status::{index_worktree, tree_index::TrackRenames};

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
        let head_tree = match self.resolve("HEAD") {
            Ok(head) => {
                let tree = self.tree(head.commit())?;
                Extents::of(&tree, tree.root)?;
                tree.root.0
            }
            Err(GitError::UnknownRevision { .. }) => {
                gix::ObjectId::empty_tree(self.objects().hash_kind())
            }
            Err(error) => return Err(error),
        };
        status(&self.gix(), head_tree)
            .map_err(|error| GitError::unreadable("the worktree's status", &error))
    }
}

/// gix's `status` would do both comparisons, but it reads `HEAD`, which it cannot in a reftable.
fn status(gix: &gix::Repository, head_tree: gix::ObjectId) -> gix::Result<Vec<RepoPath>> {
    let index = gix.index_or_empty()?;
    let mut paths = Vec::new();
    let no_renames = TrackRenames::Disabled;
    gix.tree_index_status(&head_tree, &index, None, no_renames, |change, _, _| {
        paths.push(RepoPath::from(&**change.location()));
        Ok(ControlFlow::Continue(()))
    })?;

    let walk = gix.dirwalk_options()?;
    let options = index_worktree::Options {
        dirwalk_options: Some(walk.emit_untracked(EmissionMode::CollapseDirectory)),
        ..Default::default()
    };
    let mut found = Recorder::default();
    gix.index_worktree_status(
        &index,
        None::<&str>,
        &mut found,
        FastEq,
        SkipSubmodules,
        &mut gix::progress::Discard,
        &AtomicBool::new(false),
        options,
    )?;
    let changed = found.records.iter().filter(|it| it.summary().is_some());
    paths.extend(changed.map(|it| RepoPath::from(&**it.destination_rela_path())));
    paths.sort();
    paths.dedup();
    Ok(paths)
}

/// A submodule would be opened with its own configuration, filters and all.
#[derive(Clone)]
struct SkipSubmodules;

impl SubmoduleStatus for SkipSubmodules {
    type Output = ();

    fn status(&mut self, _: &gix::index::Entry, _: &BStr) -> gix::Result<Option<()>> {
        Ok(None)
    }
}
