//! Python projects, tested by pytest or unittest.

mod checks;
mod discover;
mod environment;
mod ini;
mod install;
mod layout;
mod manifest;
mod settings;
mod test_files;

use super::{Conventions, ProjectLayout, Provision};
use crate::{Ecosystem, Fingerprint, Project, Site, Tree, Unready};

pub(crate) struct Python;

impl Conventions for Python {
    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::Python
    }

    fn discover(&self, tree: &dyn Tree) -> Vec<Project> {
        discover::projects(tree)
    }

    fn layout<'a>(
        &self,
        project: &'a Project,
        base: &'a dyn Tree,
        unit: &'a dyn Tree,
    ) -> Box<dyn ProjectLayout + 'a> {
        Box::new(layout::PythonLayout::new(project, base, unit))
    }

    fn provide(&self, site: &Site<'_>) -> Result<Box<dyn Provision>, Unready> {
        Ok(Box::new(environment::Environment::new(site)?))
    }

    fn fingerprint(&self, site: &Site<'_>) -> Fingerprint {
        environment::fingerprint(site)
    }
}
