//! One tree, listed when a check first needs that.

use std::sync::OnceLock;

use hostcheck_git::{ObjectId, Overlay, Tree};
use hostcheck_project::Project;
use hostcheck_tree::Files;

use crate::check_error::CheckError;

pub(crate) struct Snapshot {
    pub(crate) git: Tree,
    files: OnceLock<Result<Files, CheckError>>,
}

impl Snapshot {
    pub(crate) fn new(git: Tree) -> Self {
        Self {
            git,
            files: OnceLock::new(),
        }
    }

    /// A digest of every path, mode and byte.
    pub(crate) fn id(&self) -> ObjectId {
        self.git.id()
    }

    pub(crate) fn with(&self, overlay: &Overlay) -> Result<Self, CheckError> {
        let git = self.git.with(overlay)?;
        let files = if git.id() == self.id() {
            self.files.clone()
        } else {
            OnceLock::new()
        };
        Ok(Self { git, files })
    }

    pub(crate) fn files(&self) -> Result<&Files, CheckError> {
        once(&self.files, || Ok(self.git.listed()?))
    }

    /// Those of another tree's projects whose folders are in this one.
    pub(crate) fn still_has(&self, projects: &[Project]) -> Result<Vec<Project>, CheckError> {
        let mut present = Vec::new();
        for project in projects {
            present.extend(self.git.entry(&project.root)?.map(|_| project.clone()));
        }
        Ok(present)
    }
}

/// The value in `cell`, which `make` gives the first time. An error is kept like a value.
pub(super) fn once<T>(
    cell: &OnceLock<Result<T, CheckError>>,
    make: impl FnOnce() -> Result<T, CheckError>,
) -> Result<&T, CheckError> {
    cell.get_or_init(make).as_ref().map_err(Clone::clone)
}
