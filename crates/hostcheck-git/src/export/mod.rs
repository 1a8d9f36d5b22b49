//! Writing a tree into a folder, as a clone with its submodules would have it.

pub(crate) mod attributes;
pub(crate) mod budget;
mod files;
mod folder;
mod git_dir;
mod index;
pub(crate) mod lfs;
mod submodules;
mod written;

use std::fs;
use std::path::{Path, PathBuf};

use camino::Utf8PathBuf;
use hostcheck_tree::{Destination, Folder};

use self::budget::Budget;
use self::submodules::{Checkouts, Names};
use self::written::{Content, Written};
use crate::error::{GitError, Result};
use crate::extent::Extents;
use crate::path::components;
use crate::{EntryKind, Followed, Limit, RepoPath, Tree};

/// What opening a submodule and writing its `.git` counts for against the limit on entries.
const ENTRIES_PER_SUBMODULE: u64 = 200;

/// What an export wrote, and what it could not. The lists are sorted, and cover submodules too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Export {
    /// How many files and links there are.
    pub files: usize,
    /// Submodules whose commits are not on this machine. They are empty folders.
    pub submodules: Vec<RepoPath>,
    /// Git LFS files whose content is not on this machine. They hold their pointers.
    pub lfs_pointers: Vec<RepoPath>,
    /// Files that could not be put in their `working-tree-encoding`. They hold their blobs.
    pub unconverted: Vec<RepoPath>,
    /// Links that lead out of the folder, to content that the commit does not fix.
    pub outside_links: Vec<RepoPath>,
    /// The object stores that git reads in the export. A sandbox should let them be read.
    pub object_dirs: Vec<Utf8PathBuf>,
}

impl Tree {
    /// Writes this tree into `folder`, which is made if it is absent and must be empty. Nothing is
    /// written anywhere else. After an error, the folder is the caller's to remove.
    ///
    /// The files are those of a fresh clone: converted as the tree's `.gitattributes` say, and with
    /// the submodules and Git LFS files that are on this machine. Nothing is fetched or run.
    ///
    /// The folder gets a `.git` of its own, with this tree's commit as a detached `HEAD`, this tree
    /// as its index, a copy of the tags, and the address of `origin`. So does each submodule. They read
    /// history from [`Export::object_dirs`], and no git command run there changes the real
    /// repository's objects, refs or configuration.
    ///
    /// `cancelled` is asked before each file.
    pub fn export(
        &self,
        folder: impl AsRef<Path>,
        cancelled: &(dyn Fn() -> bool + Sync),
    ) -> Result<Export> {
        let exporter = Exporter {
            root: folder.as_ref(),
            budget: Budget::new(cancelled),
        };
        let mut export = Export::default();
        let checkouts = Checkouts::of(&self.repo);
        exporter.write(self, &RepoPath::default(), &checkouts, &mut export)?;

        // A link that leaves a submodule may still end in the repository around it.
        let on_disk = Folder::new(exporter.root);
        export.outside_links.retain(|link| {
            let is_in_submodule = matches!(self.entry(link), Ok(None));
            let path = link.to_str().filter(|_| is_in_submodule);
            let end = path.map(|path| hostcheck_tree::follow(&on_disk, path));
            !matches!(end, Some(Ok(Destination::Inside(..))))
        });
        export.submodules.sort();
        export.lfs_pointers.sort();
        export.unconverted.sort();
        export.outside_links.sort();
        export.object_dirs.sort();
        export.object_dirs.dedup();
        Ok(export)
    }
}

struct Exporter<'a> {
    root: &'a Path,
    budget: Budget<'a>,
}

impl Exporter<'_> {
    /// Writes the repository or a submodule at `prefix`, and adds it to `export`.
    fn write(
        &self,
        tree: &Tree,
        prefix: &RepoPath,
        checkouts: &Checkouts,
        export: &mut Export,
    ) -> Result<()> {
        let mut submodules = Vec::new();
        export.object_dirs.push(tree.repo.objects_dir());
        for file in self.write_own_files(tree, prefix)? {
            export.files += usize::from(file.entry.kind.is_blob());
            let list = match (file.entry.kind, file.content) {
                (EntryKind::Submodule, _) => {
                    submodules.push(file);
                    continue;
                }
                (EntryKind::Symlink, _) if self.leads_outside(tree, &file.path)? => {
                    &mut export.outside_links
                }
                (_, Content::LfsPointer) => &mut export.lfs_pointers,
                (_, Content::Unconverted) => &mut export.unconverted,
                _ => continue,
            };
            list.push(prefix.join(file.path.as_bytes()));
        }
        if !submodules.is_empty() {
            let names = Names::of(tree)?;
            for submodule in &submodules {
                self.write_submodule(submodule, prefix, checkouts, &names, export)?;
            }
        }
        Ok(())
    }

    fn write_own_files(&self, tree: &Tree, prefix: &RepoPath) -> Result<Vec<Written>> {
        let folder = &self.folder(prefix);
        let extents = Extents::of(tree, tree.root)?;
        self.budget.spend_entries(extents.entries(tree.root))?;
        let mut present = fs::create_dir_all(folder)
            .and_then(|()| fs::read_dir(folder))
            .map_err(|error| GitError::write(folder, error))?;
        if present.next().is_some() {
            let path = folder.to_owned();
            return Err(GitError::NotEmpty { path });
        }
        // First, so that any name which the file system takes for `.git` collides with it.
        let git_dir = folder.join(".git");
        git_dir::write(tree, &git_dir)?;
        let mut written = files::write(tree, &extents, folder, &self.budget)?;
        written.sort_by(|a, b| a.path.cmp(&b.path));
        index::write(&written, tree.root.0.kind(), &git_dir.join("index"))?;
        Ok(written)
    }

    /// Fills a submodule's empty folder from the first repository that has all of its commit.
    fn write_submodule(
        &self,
        submodule: &Written,
        prefix: &RepoPath,
        parent: &Checkouts,
        names: &Names,
        export: &mut Export,
    ) -> Result<()> {
        self.budget.check_cancelled()?;
        let path = prefix.join(submodule.path.as_bytes());
        Limit::Depth.check(components(path.as_bytes()).skip(1).count() as u64)?;
        let (repos, checkouts) = parent.submodule(&submodule.path, names);
        for repo in repos {
            self.budget.spend_entries(ENTRIES_PER_SUBMODULE)?;
            let mut with_it = export.clone();
            let written = (repo.tree(submodule.entry.id))
                .and_then(|tree| self.write(&tree, &path, &checkouts, &mut with_it));
            match written {
                // A partial clone has the commit without all of its files.
                Err(GitError::MissingObject { .. }) => {
                    let folder = self.folder(&path);
                    fs::remove_dir_all(&folder)
                        .and_then(|()| fs::create_dir(&folder))
                        .map_err(|error| GitError::write(&folder, error))?;
                }
                written => return written.map(|()| *export = with_it),
            }
        }
        export.submodules.push(path);
        Ok(())
    }

    fn leads_outside(&self, tree: &Tree, link: &RepoPath) -> Result<bool> {
        self.budget.check_cancelled()?;
        Ok(tree.follow(link)? == Followed::Outside)
    }

    fn folder(&self, prefix: &RepoPath) -> PathBuf {
        self.root.iter().chain(prefix.as_path()).collect()
    }
}
