//! How each family of tools declares, lays out and installs a project.

mod cargo;
pub(crate) mod generic;
pub(crate) mod go;
pub(crate) mod node;
mod prepare;
pub(crate) mod probe;
mod python;
pub(crate) mod toml;

use hostcheck_exec::Command;

use crate::{Ecosystem, Fingerprint, Project, Purpose, Role, Site, Tree, Unready};

/// One ecosystem's conventions.
pub(crate) trait Conventions: Sync {
    fn ecosystem(&self) -> Ecosystem;

    /// The projects of this ecosystem, such that no test is run by two of them.
    fn discover(&self, tree: &dyn Tree) -> Vec<Project>;

    /// How the base's `project` uses files. `unit` is there to judge files that the base lacks.
    fn layout<'a>(
        &self,
        project: &'a Project,
        base: &'a dyn Tree,
        unit: &'a dyn Tree,
    ) -> Box<dyn ProjectLayout + 'a>;

    /// Gives the stage its dependencies.
    fn provide(&self, site: &Site<'_>) -> Result<Box<dyn Provision>, Unready>;

    /// Called on every closeout, so it takes milliseconds. `site.stage` may still be empty.
    fn fingerprint(&self, site: &Site<'_>) -> Fingerprint;
}

/// How one project uses files. Paths start at the repository's root.
pub(crate) trait ProjectLayout: Send + Sync {
    fn role(&self, purpose: Purpose, path: &str) -> Role;

    /// The unit's manifest with the base's keys for `purpose`; `None` where no file results.
    /// Where those keys already agree, it is the unit's bytes unchanged.
    fn restore(
        &self,
        purpose: Purpose,
        path: &str,
        base: Option<&[u8]>,
        unit: Option<&[u8]>,
    ) -> Option<Vec<u8>>;
}

/// Dependencies in place for one stage. Dropping it releases what it holds.
pub(crate) trait Provision: Send + Sync {
    /// Points a command at the dependencies.
    fn apply(&self, command: &mut Command);

    /// Where the dependencies came from, for the evidence.
    fn note(&self) -> Option<String>;

    /// What is left to run of the `prepare` line, given what was provided.
    fn left_to_prepare<'a>(&self, line: &'a str) -> Option<&'a str> {
        Some(line)
    }
}

pub(crate) const ECOSYSTEMS: &[&dyn Conventions] =
    &[&node::Node, &python::Python, &cargo::Cargo, &go::Go];

pub(crate) fn conventions(ecosystem: Ecosystem) -> Option<&'static dyn Conventions> {
    ECOSYSTEMS
        .iter()
        .copied()
        .find(|conventions| conventions.ecosystem() == ecosystem)
}
