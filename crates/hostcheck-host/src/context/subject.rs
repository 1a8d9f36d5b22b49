//! What is judged: a commit's tree, or one that is built on it.

use std::sync::Arc;

use hostcheck_git::{Overlay, Repository, Revision, Tree};
use hostcheck_protocol::TreeStep;

use crate::error::Error;

/// What the caller asked to have done to the revision before it is judged.
#[derive(Clone, Default)]
pub(crate) struct Subject {
    pub(crate) takes_the_worktree: bool,
    pub(crate) patch: Option<Arc<[u8]>>,
    pub(crate) is_merged: bool,
    /// What the worktree held uncommitted before the unit began, which counts as the base's.
    pub(crate) edits_of_the_base: Overlay,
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

    /// The unit's own work, before any merge.
    pub(super) fn build(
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
            tree = tree.with_worktree().map_err(Error::git)?;
        }
        match &self.patch {
            Some(patch) => tree.patched(patch).map_err(Error::git),
            None => Ok(tree),
        }
    }
}
