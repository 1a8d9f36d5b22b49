//! Cargo packages and workspaces.

mod discover;
mod layout;
mod manifest;
mod packages;
mod provision;
mod warm;

use super::{Conventions, ProjectLayout, Provision};
use crate::{Ecosystem, Fingerprint, Project, Site, Tree, Unready};

const MANIFEST: &str = "Cargo.toml";
const LOCK_FILE: &str = "Cargo.lock";

pub(crate) struct Cargo;

impl Conventions for Cargo {
    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::Cargo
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
        Box::new(layout::CargoLayout::new(project, base, unit))
    }

    fn provide(&self, site: &Site<'_>) -> Result<Box<dyn Provision>, Unready> {
        Ok(Box::new(provision::TargetFolder::new(site)?))
    }

    fn fingerprint(&self, site: &Site<'_>) -> Fingerprint {
        provision::fingerprint(site)
    }
}
