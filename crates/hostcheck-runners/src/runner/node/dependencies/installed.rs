//! The `node_modules` folders that a worktree has to lend.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use crate::probe;
use crate::staged::StagedProject;
use hostcheck_project::node::package::package_folders;
use hostcheck_tree::path::{ancestors, join};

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
pub(super) fn find(staged: &StagedProject<'_>) -> Vec<Installed> {
    let folders = package_folders(staged.tree)
        .into_iter()
        .chain(ancestors(&staged.project.root));
    let is_staged = |folder: &&str| folder.is_empty() || !staged.tree.below(folder).is_empty();
    let mut folders: BTreeSet<&str> = folders.filter(is_staged).collect();
    let mut found = Vec::<Installed>::new();
    for checkout in staged.settings.checkouts() {
        let lent = folders.iter();
        found.extend(lent.filter_map(|folder| Installed::read(staged, checkout, folder)));
        // Two installations of one workspace may hoist differently, so they are never mixed.
        let lent: BTreeSet<&str> = found.iter().map(|one| one.folder.as_str()).collect();
        folders.retain(|folder| !ancestors(folder).any(|above| lent.contains(above)));
    }
    found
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
    fn read(staged: &StagedProject<'_>, checkout: &Utf8Path, folder: &str) -> Option<Self> {
        let found = staged.in_checkout(checkout, &join(folder, MODULES))?;
        let real = found.canonicalize_utf8().ok().filter(|it| it.is_dir())?;
        // A tool may have made the folder for its cache alone.
        entries(&real).first()?;
        let path = found.strip_prefix(checkout).ok()?;
        let linked = real.as_str().strip_suffix(&format!("/{path}"));
        let linked = linked.filter(|it| !it.is_empty()).map(Utf8PathBuf::from);
        Some(Self {
            folder: folder.to_owned(),
            homes: linked
                .into_iter()
                .chain([checkout.canonicalize_utf8().ok()?])
                .collect(),
            real,
        })
    }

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
