//! Python projects, tested by pytest or unittest.

mod build;
mod edited;
mod environment;
mod install;
mod interpreter;
mod locate;
mod overlay;
mod uninstalled;
mod versions;

use hostcheck_tree::ReadError;

use crate::dependencies::{Dependencies, EditedFile, Provision, Unmet};
use crate::staged::{Fingerprint, StagedProject, Unready};

pub(crate) struct Python;

impl Dependencies for Python {
    fn provide(&self, staged: &StagedProject<'_>) -> Result<Box<dyn Provision>, Unready> {
        Ok(Box::new(environment::Environment::new(staged)?))
    }

    fn fingerprint(&self, staged: &StagedProject<'_>) -> Fingerprint {
        interpreter::fingerprint(staged)
    }

    fn edited_files(&self, staged: &StagedProject<'_>) -> Result<Vec<EditedFile>, ReadError> {
        let environment = locate::in_use(staged);
        let folders = environment
            .iter()
            .flat_map(|it| interpreter::package_folders(it));
        Ok(folders
            .flat_map(|folder| edited::edited_files(&folder))
            .collect())
    }

    fn unmet(&self, staged: &StagedProject<'_>) -> Result<Vec<Unmet>, ReadError> {
        versions::unmet(staged)
    }
}
