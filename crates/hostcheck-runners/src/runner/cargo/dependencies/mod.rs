//! Cargo packages and workspaces.

mod outputs;
mod own_crates;
mod provision;
mod warm;

use crate::dependencies::{Dependencies, Provision};
use crate::staged::{Fingerprint, StagedProject, Unready};

use hostcheck_project::Project;
use hostcheck_project::cargo::MANIFEST;
use hostcheck_tree::{Files, ReadError, path::join};

const LOCK_FILE: &str = "Cargo.lock";

pub(crate) struct Cargo;

impl Dependencies for Cargo {
    fn provide(&self, staged: &StagedProject<'_>) -> Result<Box<dyn Provision>, Unready> {
        Ok(Box::new(provision::TargetFolder::new(staged)?))
    }

    fn fingerprint(&self, staged: &StagedProject<'_>) -> Fingerprint {
        // A tree that cannot be read gets no fingerprint, which keeps its run out of the cache.
        provision::fingerprint(staged).unwrap_or_default()
    }

    fn fills_the_cache(&self, files: &Files, project: &Project) -> Result<bool, ReadError> {
        let manifest = files
            .text(&join(&project.root, MANIFEST))?
            .unwrap_or_default();
        Ok(manifest.contains("dependencies") || manifest.contains("members"))
    }

    fn keeps_builds(&self) -> bool {
        true
    }
}
