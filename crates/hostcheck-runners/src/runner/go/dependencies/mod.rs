//! Go modules, alone or in a workspace.

mod provision;

use crate::dependencies::{Dependencies, Provision};
use crate::staged::{Fingerprint, StagedProject, Unready};

pub(crate) struct Go;

impl Dependencies for Go {
    fn provide(&self, staged: &StagedProject<'_>) -> Result<Box<dyn Provision>, Unready> {
        Ok(Box::new(provision::Caches::new(staged)?))
    }

    fn fingerprint(&self, staged: &StagedProject<'_>) -> Fingerprint {
        provision::fingerprint(staged)
    }

    fn keeps_builds(&self) -> bool {
        true
    }
}
