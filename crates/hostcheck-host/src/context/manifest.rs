//! The manifest in force, and what it tells the model of a project.

use std::path::Path;

use hostcheck_project::{CheckCommand, CheckOrigin, FileRole, Override};
use hostcheck_protocol::{Manifest, ProjectOverride, RepoPath};

use crate::error::Error;

pub(super) const BASE_MANIFEST: &str = ".regulator/instance.json";

/// The manifest that the base ref holds, or an empty one.
pub(super) fn of_the_base(bytes: Option<Vec<u8>>) -> Result<Manifest, Error> {
    match bytes {
        Some(json) => Ok(Manifest::read(&json, Some(Path::new(BASE_MANIFEST)))?),
        None => Ok(Manifest::new()),
    }
}

pub(super) fn as_override(given: &ProjectOverride) -> Override {
    let check = |(name, command): (&String, &String)| CheckCommand {
        origin: CheckOrigin::Declared,
        name: name.clone(),
        command: command.clone(),
    };
    Override {
        root: given.root.as_prefix().to_owned(),
        test: given.test.clone(),
        checks: given
            .checks
            .as_ref()
            .map(|checks| checks.iter().map(check).collect()),
        prepare: given.prepare.clone(),
        test_paths: given.test_paths.iter().map(ToString::to_string).collect(),
        junit: given.junit.as_ref().map(ToString::to_string),
        accepts_exit_status: given.accept_exit_status,
    }
}

/// Each file, folder or glob whose role the manifest settles.
pub(super) fn settled_roles(manifest: &Manifest) -> impl Iterator<Item = (&RepoPath, FileRole)> {
    let roles = &manifest.roles;
    let lists = [
        (&roles.source, FileRole::Source),
        (&roles.config, FileRole::Config),
        (&roles.support, FileRole::Support),
        (&roles.test, FileRole::Test),
    ];
    lists
        .into_iter()
        .flat_map(|(paths, role)| paths.iter().map(move |path| (path, role)))
}
