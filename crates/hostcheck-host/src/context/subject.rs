//! What is judged: a commit's tree, or one that is built on it.

use std::path::PathBuf;
use std::sync::Arc;

use hostcheck_git::{Overlay, RepoPath, Repository, Revision, Tree};
use hostcheck_protocol::TreeStep;

use crate::error::Error;

/// What the caller asked to have done to the revision before it is judged.
#[derive(Clone, Default)]
pub(crate) struct Subject {
    pub(crate) takes_the_worktree: bool,
    pub(crate) patch: Option<Arc<[u8]>>,
    pub(crate) is_merged: bool,
    /// Files and folders that the harness writes, which are no part of the worktree.
    pub(crate) left_out: Vec<PathBuf>,
    /// What was uncommitted on the base when the unit began. With it, the unit is compared with that
    /// very tree, whatever it has done to the history since.
    pub(crate) start: Option<Overlay>,
}

impl Subject {
    pub(crate) fn steps(&self) -> Vec<TreeStep> {
        let asked = [
            (TreeStep::Worktree, self.takes_the_worktree),
            (TreeStep::Patch, self.patch.is_some()),
            (TreeStep::Merge, self.is_merged),
        ];
        asked.into_iter().filter(|it| it.1).map(|it| it.0).collect()
    }

    fn left_out_of(&self, repository: &Repository) -> Vec<RepoPath> {
        let inside = |path: &PathBuf| {
            let real = path.canonicalize().ok()?;
            let relative = real
                .strip_prefix(repository.worktree_dir()?)
                .ok()?
                .to_str()?;
            (!relative.is_empty()).then(|| relative.into())
        };
        self.left_out.iter().filter_map(inside).collect()
    }

    /// The unit's own work, before any merge.
    pub(crate) fn build(
        &self,
        repository: &Repository,
        revision: &Revision,
    ) -> Result<Tree, Error> {
        let mut tree = repository.tree(revision.commit()).map_err(Error::git)?;
        if self.takes_the_worktree {
            if repository.resolve("HEAD").map_err(Error::git)?.commit() != revision.commit() {
                return Err(Error::unreadable(
                    "the worktree is built on HEAD, so no other revision can be judged with it",
                ));
            }
            tree = tree
                .with_worktree(&self.left_out_of(repository))
                .map_err(Error::git)?;
        }
        match &self.patch {
            Some(patch) => tree.patched(patch).map_err(Error::git),
            None => Ok(tree),
        }
    }
}
