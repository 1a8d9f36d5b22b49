use hostcheck_git::{GitError, MergeBase, Repository, Revision};

use super::snapshot::Snapshot;
use crate::check_error::CheckError;

/// The tree to compare the revision with. The inner error says why there is none to trust.
/// `has_uncommitted_work` says that there is work to judge even if the base contains the revision.
pub(super) fn merge_base(
    repository: &Repository,
    base_name: &str,
    base: &Revision,
    revision: &Revision,
    has_uncommitted_work: bool,
) -> Result<Result<Snapshot, CheckError>, GitError> {
    let found = repository.merge_base(base.commit(), revision.commit());
    let problem = match found? {
        MergeBase::Found { commit, .. }
            if commit == revision.commit() && !base.given_as_id() && !has_uncommitted_work =>
        {
            format!(
                "the base `{base_name}` already contains the revision: either nothing was committed or the base was moved; give the base as a commit id"
            )
        }
        MergeBase::Found { rivals, .. } if !rivals.is_empty() => format!(
            "the revision has {} merge bases with `{base_name}`, and a comparison with one can hide a change; merge the base into the unit",
            rivals.len() + 1
        ),
        MergeBase::Found { commit, .. } => {
            return Ok(Ok(Snapshot::new(repository.tree(commit)?)));
        }
        MergeBase::Shallow => format!(
            "the clone is too shallow to hold the merge base with `{base_name}`; deepen it with `git fetch --unshallow`"
        ),
        MergeBase::Unrelated => format!("the revision shares no history with `{base_name}`"),
    };
    Ok(Err(CheckError::new(problem)))
}
