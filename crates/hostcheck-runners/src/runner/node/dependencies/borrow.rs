//! Lending the worktree's `node_modules` to a stage, package by package.
//!
//! The stage gets folders of its own, so that runners' caches land there. Links that lead to the
//! checkout's own code lead to the stage's. Node resolves a package's imports from its real
//! path, so an installed package that depends on the checkout's code is copied, not linked.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_tree::os::symlink;
use hostcheck_tree::program;

use super::installed::{Installed, MODULES, STORES, entries};
use super::own_packages::{
    is_vacant, link_local_dependencies, link_workspaces, make_folder, packages_near,
};
use crate::folder;
use crate::prepare::repoint_program;
use crate::staged::StagedProject;
use hostcheck_tree::path::{join, normalise};

/// Fills the stage's `node_modules` folders, and gives the folders that it now reads from.
pub(super) fn borrow(
    staged: &StagedProject<'_>,
    installed: &[Installed],
) -> io::Result<BTreeSet<Utf8PathBuf>> {
    let mut homes: Vec<&Utf8Path> = installed
        .iter()
        .flat_map(|one| &one.homes)
        .map(Utf8PathBuf::as_path)
        .collect();
    // One checkout may lie inside another, and the inner one is meant.
    homes.sort_by_key(|home| (std::cmp::Reverse(home.as_str().len()), *home));
    homes.dedup();
    let in_reverse = installed.iter().enumerate().rev();
    let mut lender = Lender {
        project: *staged,
        homes,
        installed,
        by_path: in_reverse
            .map(|(at, one)| (one.real.as_path(), at))
            .collect(),
        dependents: BTreeSet::new(),
        readable: installed.iter().map(|one| one.real.clone()).collect(),
    };
    let packages = packages_near(staged)?;
    let mut own = link_local_dependencies(staged, &packages)?;
    for one in installed {
        let links = entries(&one.real)
            .into_iter()
            .filter(|(_, path)| lender.leads_to_own_code(path));
        own.extend(links.map(|(name, _)| name));
    }
    if !own.is_empty() {
        installed
            .iter()
            .for_each(|one| lender.find_dependents(&one.real, &own));
    }
    for one in installed {
        lender.mirror(&one.real, &staged.stage.join(join(&one.folder, MODULES)))?;
    }
    link_workspaces(staged, &packages)?;
    Ok(lender.readable)
}

struct Lender<'a> {
    project: StagedProject<'a>,
    homes: Vec<&'a Utf8Path>,
    installed: &'a [Installed],
    /// The first of `installed` at each real path. With pnpm, every member has one.
    by_path: HashMap<&'a Utf8Path, usize>,
    /// The installed packages that lead to the checkout's own code.
    dependents: BTreeSet<Utf8PathBuf>,
    readable: BTreeSet<Utf8PathBuf>,
}

impl Lender<'_> {
    /// Where in the stage a path of the checkout, or of its installed packages, lies.
    fn staged(&self, real: &Utf8Path) -> Option<Utf8PathBuf> {
        let holders = real.ancestors().filter_map(|above| self.by_path.get(above));
        let mirrored = holders.min().and_then(|at| {
            let one = &self.installed[*at];
            let rest = real.strip_prefix(&one.real).ok()?;
            Some(
                self.project
                    .stage
                    .join(join(&one.folder, MODULES))
                    .join(rest),
            )
        });
        let own = || {
            let rest = self
                .homes
                .iter()
                .find_map(|home| real.strip_prefix(home).ok())?;
            rest.iter().all(|name| name != MODULES).then(|| {
                self.project
                    .stage
                    .join(self.project.name_in_stage(rest.as_str()))
            })
        };
        mirrored.or_else(own)
    }

    fn leads_to_own_code(&self, path: &Utf8Path) -> bool {
        let staged = destination(path).and_then(|real| self.staged(&real));
        let inner = staged
            .as_deref()
            .and_then(|path| path.strip_prefix(self.project.stage).ok());
        inner.is_some_and(|path| path.iter().all(|name| name != MODULES))
    }

    fn find_dependents(&mut self, modules: &Utf8Path, own: &BTreeSet<String>) {
        let mut packages: Vec<(Utf8PathBuf, Vec<String>, Vec<String>)> = Vec::new();
        for (name, path) in entries(modules) {
            if STORES.contains(&name.as_str()) {
                for (_, slot) in entries(&path) {
                    let inner = entries(&slot.join(MODULES)).into_iter();
                    let (links, held): (Vec<_>, Vec<_>) =
                        inner.partition(|(_, path)| path.is_symlink());
                    let names =
                        |list: Vec<(String, _)>| list.into_iter().map(|(name, _)| name).collect();
                    packages.push((slot, names(held), names(links)));
                }
            } else if !path.is_symlink() {
                let needs = needs(&path);
                packages.push((path, vec![name], needs));
            }
        }
        let mut reaching = BTreeSet::new();
        while let Some(at) = packages.iter().position(|(_, _, needs)| {
            needs
                .iter()
                .any(|name| own.contains(name) || reaching.contains(name))
        }) {
            let (path, names, _) = packages.swap_remove(at);
            self.dependents.insert(path);
            reaching.extend(names);
        }
    }

    fn mirror(&mut self, from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
        if !make_folder(to)? {
            return Ok(());
        }
        for (name, path) in entries(from) {
            let target = to.join(&name);
            if name == ".bin" {
                self.mirror_programs(from, &target)?;
            } else if STORES.contains(&name.as_str()) || (name == MODULES && !path.is_symlink()) {
                self.mirror(&path, &target)?;
            } else if !is_vacant(to, &name)? {
            } else if let Some(real) = destination(&path) {
                self.link(real, &target)?;
            } else if self.dependents.contains(&path) {
                self.copy(&path, &target)?;
            } else if path.is_file() {
                program::copy(path, target)?;
            } else {
                symlink(path, target)?;
            }
        }
        Ok(())
    }

    fn link(&mut self, real: Utf8PathBuf, link: &Utf8Path) -> io::Result<()> {
        if let Some(staged) = self.staged(&real) {
            return symlink(staged, link);
        }
        let outermost = real
            .ancestors()
            .filter(|path| path.ends_with(MODULES))
            .last();
        self.readable
            .extend(Some(outermost.unwrap_or(&real).to_owned()).filter(|_| real.exists()));
        symlink(real, link)
    }

    fn copy(&mut self, from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
        folder::copy(from, to)?;
        let inner = entries(&from.join(MODULES)).into_iter();
        for (name, real) in inner.filter_map(|(name, path)| Some((name, destination(&path)?))) {
            let link = to.join(MODULES).join(name);
            if link
                .parent()
                .is_some_and(|folder| folder.canonicalize_utf8().is_ok_and(|real| real == folder))
            {
                folder::remove(&link)?;
                self.link(real, &link)?;
            }
        }
        Ok(())
    }

    /// npm's programs are relative links, which hold in the stage. pnpm's are scripts.
    fn mirror_programs(&mut self, modules: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
        if !make_folder(to)? {
            return Ok(());
        }
        for (name, path) in entries(&modules.join(".bin")) {
            let target = to.join(&name);
            match path.read_link_utf8() {
                _ if !is_vacant(to, &name)? => {}
                Ok(written) if written.is_relative() => symlink(written, target)?,
                Ok(written) => self.link(destination(&path).unwrap_or(written), &target)?,
                Err(_) if path.is_file() => {
                    program::copy(path, &target)?;
                    for home in &self.homes {
                        repoint_program(&target, home, self.project.stage)?;
                    }
                }
                Err(_) => {}
            }
        }
        Ok(())
    }
}

/// Where a link leads, even if nothing is there.
fn destination(link: &Utf8Path) -> Option<Utf8PathBuf> {
    let written = link.read_link_utf8().ok()?;
    link.canonicalize_utf8().ok().or_else(|| {
        let path = normalise(link.parent()?.join(written).as_str())?;
        Some(format!("/{path}").into())
    })
}

/// The packages that an installed one, or one nested in it, may import.
fn needs(package: &Utf8Path) -> Vec<String> {
    let nested = entries(&package.join(MODULES))
        .into_iter()
        .map(|(_, path)| path);
    let mut names = Vec::new();
    for folder in nested.chain([package.to_owned()]) {
        let bytes = fs::read(folder.join("package.json")).unwrap_or_default();
        let json: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let sections = ["dependencies", "peerDependencies", "optionalDependencies"]
            .map(|key| json[key].as_object());
        names.extend(
            sections
                .into_iter()
                .flatten()
                .flat_map(|section| section.keys().cloned()),
        );
    }
    names
}
