//! Finds the repositories on this machine that may hold a submodule's commit.
//!
//! Which one holds it does not matter, and none is trusted: the parent's tree gives the commit's
//! id, and every object is checked against its id.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, PathBuf};

use gix::bstr::ByteSlice;

use crate::error::Result;
use crate::{RepoPath, Repository, Tree};

/// The git folders and the worktrees of one repository, which is where git puts its submodules.
pub(super) struct Checkouts {
    git_dirs: Vec<PathBuf>,
    worktrees: Vec<PathBuf>,
}

impl Checkouts {
    /// Each linked worktree has submodules of its own, and a new one has none.
    pub(super) fn of(repo: &Repository) -> Self {
        let common = repo.common_dir();
        let linked = fs::read_dir(common.join("worktrees")).into_iter().flatten();
        let mut git_dirs: Vec<_> = linked.flatten().map(|entry| entry.path()).collect();
        git_dirs.sort();
        git_dirs.insert(0, common.into());
        let main = repo.main_worktree_dir();
        let mut worktrees: Vec<_> = (repo.worktree_dir().into_iter().chain(main))
            .map(PathBuf::from)
            .collect();
        worktrees.dedup();
        Self {
            git_dirs,
            worktrees,
        }
    }

    /// The repositories of the submodule at `path`, and their checkouts for its own submodules.
    pub(super) fn submodule(&self, path: &RepoPath, names: &Names) -> (Vec<Repository>, Self) {
        let name = names.0.get(path).unwrap_or(path).as_path();
        let absorbed = (self.git_dirs.iter()).map(|git_dir| git_dir.join("modules").join(name));
        let worktrees = self.worktrees.iter().map(|root| root.join(path.as_path()));
        let worktrees: Vec<_> = worktrees.collect();
        let own = worktrees.iter().map(|worktree| worktree.join(".git"));
        // One that does not open leaves the submodule missing, which the export reports.
        let mut repos: Vec<_> = (absorbed.chain(own).filter(|git_dir| git_dir.exists()))
            .filter_map(|git_dir| Repository::open_git_dir(&git_dir).ok())
            .collect();
        repos.sort_by(|a, b| a.common_dir().cmp(b.common_dir()));
        repos.dedup_by(|a, b| a.common_dir() == b.common_dir());
        let git_dirs = repos.iter().map(|repo| repo.common_dir().into()).collect();
        let checkouts = Self {
            git_dirs,
            worktrees,
        };
        (repos, checkouts)
    }
}

/// The name of each submodule, by its path. A submodule keeps its name when it is moved.
pub(super) struct Names(HashMap<RepoPath, RepoPath>);

impl Names {
    /// A submodule that `.gitmodules` does not describe is named by its path, as git names a new one.
    pub(super) fn of(tree: &Tree) -> Result<Self> {
        let text = tree.read(".gitmodules")?.unwrap_or_default();
        let mut names = HashMap::new();
        if let Ok(file) = gix::submodule::File::from_bytes(&text, None, &Default::default()) {
            for name in file.names() {
                let folder = RepoPath::from(name.as_bytes());
                let is_normal = |part| matches!(part, Component::Normal(_));
                let stays_inside = folder.as_path().components().all(is_normal);
                if let (Ok(path), true) = (file.path(name), stays_inside) {
                    names.insert(RepoPath::normalized(&path), folder);
                }
            }
        }
        Ok(Self(names))
    }
}
