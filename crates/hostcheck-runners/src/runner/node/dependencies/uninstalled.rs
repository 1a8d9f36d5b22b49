//! Telling a file that does not load because a declared package is not installed.
//!
//! The answer can only make a run inconclusive, and never a pass.

use hostcheck_project::node::package::Package;
use hostcheck_tree::path::ancestors;
use hostcheck_tree::{Files, ReadError};

use super::installed::MODULES;
use crate::results::SuiteRun;
use crate::staged::StagedProject;

/// What to tell the caller, if `run` failed for want of a declared package.
pub(super) fn explain(
    staged: &StagedProject<'_>,
    run: &SuiteRun,
) -> Result<Option<String>, ReadError> {
    let (tree, root) = (staged.tree, staged.project.root.as_str());
    for error in run.errors() {
        let home = error.scope.as_deref().unwrap_or(root);
        // Every runner quotes the name that it could not resolve. Later lines may quote the source.
        let quoted: Vec<&str> = error.headline().split(['\'', '"']).collect();
        let is_quoted = |name: &str| {
            quoted
                .iter()
                .any(|text| ancestors(text).any(|it| it == name))
        };
        let is_installed = |name: &str| {
            ancestors(home)
                .any(|folder| staged.stage.join(folder).join(MODULES).join(name).exists())
        };
        for folder in ancestors(home) {
            let package = Package::read(tree, folder)?;
            let mut names = package.dependencies().map(|(name, _)| name);
            if let Some(name) = names.find(|name| is_quoted(name) && !is_installed(name)) {
                return Ok(Some(format!(
                    "the project declares {name}, which is not installed: {}",
                    remedy(tree, folder)?
                )));
            }
        }
    }
    Ok(None)
}

/// How to install what the package in `folder` declares.
pub(super) fn remedy(tree: &Files, folder: &str) -> Result<String, ReadError> {
    let mut manager = None;
    for above in ancestors(folder) {
        manager = manager.or(Package::read(tree, above)?.manager(tree));
    }
    let manager = manager.unwrap_or("npm");
    Ok(match folder {
        "" => format!("run `{manager} install`"),
        _ => format!("run `{manager} install` in {folder}"),
    })
}
