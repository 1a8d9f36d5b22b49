//! Python projects, tested by pytest or unittest.

mod build;
mod edited;
mod environment;
mod install;
mod interpreter;
mod locate;
mod overlay;
mod uninstalled;

use hostcheck_tree::ReadError;

use crate::dependencies::{Dependencies, EditedFile, Provision};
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
        let environment = locate::find(staged)
            .map(|it| it.folder)
            .or_else(|| locate::active(staged));
        let folders = environment
            .iter()
            .flat_map(|it| interpreter::package_folders(it));
        Ok(folders
            .flat_map(|folder| edited::edited_files(&folder))
            .collect())
    }
}
