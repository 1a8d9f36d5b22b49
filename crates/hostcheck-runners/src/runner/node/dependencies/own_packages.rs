//! Links from the stage's `node_modules` folders to the commit's own packages.

use std::collections::{BTreeSet, HashMap};
use std::{fs, io};

use camino::Utf8Path;
use hostcheck_project::node::is_tool_package;
use hostcheck_project::node::package::{Package, package_folders};
use hostcheck_project::packages::PackageMap;
use hostcheck_tree::os::symlink;
use hostcheck_tree::path::{join, within};

use super::installed::MODULES;
use crate::staged::StagedProject;

/// Makes a folder, unless the commit put a file or a link in its place: nothing is written through one.
pub(super) fn make_folder(path: &Utf8Path) -> io::Result<bool> {
    match path.symlink_metadata() {
        Ok(metadata) => Ok(metadata.is_dir()),
        Err(_) => fs::create_dir(path).map(|()| true),
    }
}

/// Whether the package `name` can be put in `modules`, whose folder for its scope is then there.
pub(super) fn is_vacant(modules: &Utf8Path, name: &str) -> io::Result<bool> {
    let scope = name
        .split_once('/')
        .map(|(scope, _)| make_folder(&modules.join(scope)));
    Ok(scope.unwrap_or(Ok(true))? && modules.join(name).symlink_metadata().is_err())
}

fn link_package(
    staged: &StagedProject<'_>,
    user: &str,
    name: &str,
    folder: &str,
) -> io::Result<()> {
    let parts: Vec<&str> = name.split('/').collect();
    let is_name = parts.len() == 1 + usize::from(name.starts_with('@'))
        && parts.iter().all(|part| {
            !part.is_empty() && !part.starts_with('.') && !part.contains('\0') && part.len() < 255
        });
    let modules = staged.stage.join(join(user, MODULES));
    if is_name && make_folder(&modules)? && is_vacant(&modules, name)? {
        symlink(staged.stage.join(folder), modules.join(name))?;
    }
    Ok(())
}

/// yarn and pnpm install a `file:` dependency as a copy, which would be the worktree's code.
pub(super) fn link_local_dependencies(
    staged: &StagedProject<'_>,
    packages: &[Package],
) -> io::Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for package in packages {
        for (name, folder) in package.local_dependencies() {
            if !staged.tree.below(&folder).is_empty() {
                link_package(staged, &package.folder, name, &folder)?;
                names.insert(name.to_owned());
            }
        }
    }
    Ok(names)
}

/// Links the workspaces that this commit has and the worktree's installation lacks.
pub(super) fn link_workspaces(staged: &StagedProject<'_>, packages: &[Package]) -> io::Result<()> {
    let folders = package_folders(staged.tree);
    let known: HashMap<&str, &Package> = packages.iter().map(|it| (&*it.folder, it)).collect();
    for root in packages {
        for folder in root
            .members(staged.tree, &folders)
            .map_err(io::Error::other)?
        {
            let member = match known.get(folder) {
                Some(member) => *member,
                None => &Package::read(staged.tree, folder).map_err(io::Error::other)?,
            };
            if let Some(name) = member.name().filter(|name| !is_tool_package(name)) {
                link_package(staged, &root.folder, name, folder)?;
            }
        }
    }
    Ok(())
}

/// The packages that the project may use: all but samples and test data.
pub(super) fn packages_near(staged: &StagedProject<'_>) -> io::Result<Vec<Package>> {
    let (tree, root) = (staged.tree, staged.project.root.as_str());
    let map = PackageMap::read(tree).map_err(io::Error::other)?;
    let is_near = |folder: &&str| within(folder, root) || !map.leaves_out(folder);
    package_folders(tree)
        .into_iter()
        .filter(is_near)
        .map(move |folder| Package::read(tree, folder).map_err(io::Error::other))
        .collect()
}
