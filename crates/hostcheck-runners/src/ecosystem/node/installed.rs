//! The `node_modules` folders that a worktree has to lend.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use super::package::package_folders;
use crate::Site;
use crate::ecosystem::probe;
use crate::tree::{ancestors, join};

pub(super) const MODULES: &str = "node_modules";
/// Where pnpm, and npm and yarn in its manner, keep the packages that they link to.
pub(super) const STORES: &[&str] = &[".pnpm", ".store"];
/// The hidden entries that belong to an installation. Any other is taken for a tool's cache.
const HIDDEN_PARTS: &[&str] = &[
    ".bin",
    ".pnpm",
    ".store",
    ".prisma",
    ".modules.yaml",
    ".package-lock.json",
    ".yarn-state.yml",
    ".yarn-integrity",
];

/// One `node_modules` folder of the worktree.
pub(super) struct Installed {
    /// The repository's folder that holds it.
    pub(super) folder: String,
    /// Its path without links.
    pub(super) real: Utf8PathBuf,
    /// The worktree and, if it is a link into another checkout, that checkout.
    pub(super) homes: Vec<Utf8PathBuf>,
}

/// The folders of every package of the tree, since one workspace runs another's code.
pub(super) fn find(site: &Site<'_>) -> Vec<Installed> {
    let Some(worktree) = site
        .setting
        .worktree
        .and_then(|path| path.canonicalize_utf8().ok())
    else {
        return Vec::new();
    };
    let folders = package_folders(site.tree)
        .into_iter()
        .chain(ancestors(&site.project.root));
    let installed = |folder: &str| {
        let path = join(folder, MODULES);
        let real = worktree
            .join(&path)
            .canonicalize_utf8()
            .ok()
            .filter(|real| real.is_dir())?;
        let checkout = real
            .as_str()
            .strip_suffix(&format!("/{path}"))
            .filter(|path| !path.is_empty());
        let homes = checkout
            .map(Utf8PathBuf::from)
            .into_iter()
            .chain([worktree.clone()])
            .collect();
        Some(Installed {
            folder: folder.to_owned(),
            real,
            homes,
        })
    };
    let is_staged = |folder: &&str| folder.is_empty() || !site.tree.below(folder).is_empty();
    folders
        .filter(is_staged)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter_map(installed)
        .collect()
}

/// A folder's packages by name, `@scope/name` among them, in order.
pub(super) fn entries(modules: &Utf8Path) -> Vec<(String, Utf8PathBuf)> {
    let list = |folder: &Utf8Path| folder.read_dir_utf8().into_iter().flatten().flatten();
    let is_store = modules
        .file_name()
        .is_some_and(|name| STORES.contains(&name));
    let mut found = Vec::new();
    for entry in list(modules) {
        let name = entry.file_name();
        if name.starts_with('@') && !is_store {
            let scoped = list(entry.path());
            found.extend(
                scoped.map(|inner| (format!("{name}/{}", inner.file_name()), inner.into_path())),
            );
        } else if !name.starts_with('.') || HIDDEN_PARTS.contains(&name) {
            found.push((name.to_owned(), entry.into_path()));
        }
    }
    found.sort();
    found
}

impl Installed {
    /// Text that changes when a package is added, removed or installed again.
    pub(super) fn stamps(&self) -> impl Iterator<Item = String> {
        let programs = entries(&self.real.join(".bin"));
        let entries = entries(&self.real).into_iter().chain(programs);
        entries.map(|(name, path)| format!("{}/{name} {}", self.folder, stamp(&path)))
    }
}

/// A link into the checkout leads to the stage's code, whatever happens to the worktree's.
fn stamp(path: &Utf8Path) -> String {
    match path.read_link_utf8() {
        Ok(to) if to.starts_with("..") && !to.as_str().contains(MODULES) => to.into_string(),
        _ => probe::stamp(path),
    }
}
