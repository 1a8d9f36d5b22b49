//! What is read of the base before anything else, in a clone that may lack it.

use hostcheck_git::{GitError, Repository, Revision, Tree};

use super::manifest::BASE_MANIFEST;
use super::merge_base::merge_base;
use super::snapshot::Snapshot;
use crate::check_error::CheckError;
use crate::error::Error;

/// The base ref and the merge base.
pub(super) struct BaseSide {
    pub(super) base_ref: Tree,
    pub(super) is_movable: bool,
    pub(super) manifest: Option<Vec<u8>>,
    pub(super) merge_base: Result<Snapshot, CheckError>,
}

impl BaseSide {
    /// The inner error is for a shallow or partial clone without the base, and has the command that mends it.
    pub(super) fn read(
        repository: &Repository,
        name: &str,
        revision: &Revision,
        has_uncommitted_work: bool,
    ) -> Result<Result<Self, CheckError>, Error> {
        let read = || {
            let base = repository.resolve(name)?;
            let base_ref = repository.tree(base.commit())?;
            Ok(Self {
                manifest: base_ref.read(BASE_MANIFEST)?,
                merge_base: merge_base(repository, name, &base, revision, has_uncommitted_work)?,
                base_ref,
                is_movable: !base.given_as_id(),
            })
        };
        match read() {
            Ok(side) => Ok(Ok(side)),
            Err(GitError::UnknownRevision { .. }) if repository.is_shallow() => {
                Ok(Err(CheckError::new(format!(
                    "the clone is shallow, and has no `{name}`; fetch the rest with `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`"
                ))))
            }
            Err(missing @ GitError::MissingObject { .. }) => Ok(Err(missing.into())),
            Err(other) => Err(Error::git(other)),
        }
    }
}
