//! The step of a `prepare` line that installs dependencies, cached by lock file.

use std::fs;
use std::io::{self, Read};

use camino::Utf8Path;

use super::installed::{MODULES, entries};
use super::package::{INSTALL_SCRIPTS, LOCK_FILES, MANIFEST, Package, package_folders};
use crate::ecosystem::prepare::{ORIGIN, first_step, repoint_program};
use crate::reach::{Invocation, shell};
use crate::runner::report_file;
use crate::text::digest;
use crate::tree::{ancestors, join, within};
use crate::workbench::execute;
use crate::{RunEnding, Site, Unready, folder};

const SETTINGS: &[&str] = &[
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    "pnpm-workspace.yaml",
    ".nvmrc",
    ".node-version",
    ".tool-versions",
];
/// Files with which an installation runs the project's own code, or leaves more than `node_modules`.
const UNCACHEABLE: &[&str] = &["binding.gyp", ".pnpmfile.cjs", ".pnpmfile.mjs", ".pnp.cjs"];

/// A `prepare` line as a plain installation, and what follows it after `&&`.
pub(super) fn leading_install(line: &str) -> Option<(&str, Option<&str>)> {
    let (first, rest) = first_step(line)?;
    let is_plain = first
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || " -=".contains(c));
    let words = shell::commands(first).concat();
    let only_flags = words.iter().skip(2).all(|word| {
        word.starts_with("--")
            && !["--global", "--prefix", "--dir", "--cwd"]
                .iter()
                .any(|flag| word.starts_with(flag))
    });
    let installs = Invocation {
        folder: String::new(),
        words,
    }
    .installs_packages();
    (is_plain && only_flags && installs).then_some((first, rest))
}

pub(super) fn is_locked(site: &Site<'_>, folder: &str) -> bool {
    LOCK_FILES
        .iter()
        .any(|(name, _)| site.tree.contains(&join(folder, name)))
}

/// Runs the installation `line`, or copies what it gave before. Says whether it was copied.
///
/// It is stored before anything else runs, and only from the base; and it is copied out, never
/// linked. So no run can change what another gets.
pub(super) fn install(site: &Site<'_>, line: &str, toolchain: &str) -> Result<bool, Unready> {
    let mut folders = package_folders(site.tree);
    folders.retain(|folder| within(&site.project.root, folder));
    let cached = site.cache().zip(key(site, line, toolchain, &folders));
    if let Some(entry) = cached.as_ref().and_then(|(cache, key)| cache.read(key)) {
        let copied = copy_out(entry.path(), site.stage, &folders);
        return copied
            .map(|()| true)
            .map_err(Unready::io("copy the cached dependencies"));
    }
    let run = execute(site, line, &site.shell(line), &mut |_| {});
    if run.ending != RunEnding::Exited(0) {
        return Err(Unready::Prepare(Box::new(run)));
    }
    let is_whole = site.folder().join(MODULES).is_dir() && !site.folder().join(".pnp.cjs").exists();
    if let Some((cache, key)) = cached.filter(|_| site.is_base && is_whole)
        && let Some(draft) = cache.write(&key)
        && copy_modules(site.stage, draft.path(), &folders).is_ok()
        && fs::write(draft.path().join(ORIGIN), site.stage.as_str()).is_ok()
    {
        draft.commit();
    }
    Ok(false)
}

/// All that decides what `line` installs; `None` where that takes in the project's own code.
fn key(site: &Site<'_>, line: &str, toolchain: &str, folders: &[&str]) -> Option<String> {
    let (tree, root) = (site.tree, &site.project.root);
    let runs_scripts = !line.split(' ').any(|word| word == "--ignore-scripts");
    let is_plain = |folder: &&str| {
        let package = Package::read(tree, folder);
        !(runs_scripts
            && INSTALL_SCRIPTS
                .iter()
                .any(|name| package.script(name).is_some()))
            && package.local_dependencies().next().is_none()
            && package.json.get("dependenciesMeta").is_none()
            && !UNCACHEABLE
                .iter()
                .any(|name| tree.contains(&join(folder, name)))
            && tree.below(&join(folder, MODULES)).is_empty()
            && site
                .stage
                .join(join(folder, MODULES))
                .symlink_metadata()
                .is_err()
    };
    if !is_locked(site, root) || !folders.iter().all(is_plain) {
        return None;
    }
    let names = || {
        LOCK_FILES
            .iter()
            .map(|(name, _)| name)
            .chain(SETTINGS)
            .chain(&[MANIFEST])
    };
    let near = folders.iter().copied().chain(ancestors(root));
    let mut paths: Vec<String> = near
        .flat_map(|folder| names().map(move |name| join(folder, name)))
        .collect();
    for kept in [
        "patches",
        ".yarn/patches",
        ".yarn/releases",
        ".yarn/plugins",
    ] {
        paths.extend_from_slice(tree.below(&join(root, kept)));
    }
    let mut parts =
        vec![format!("{line}\n{root}\n{toolchain}\n{:?}", site.setting.env).into_bytes()];
    for path in paths.into_iter().filter(|path| tree.contains(path)) {
        // Read from the stage, since a lock file can be larger than a tree will give.
        let mut bytes = Vec::new();
        report_file::open(&site.stage.join(&path))
            .ok()?
            .read_to_end(&mut bytes)
            .ok()?;
        parts.push(bytes);
        parts.push(path.into_bytes());
    }
    Some(format!("node_modules {}", digest(parts)))
}

fn copy_modules(from: &Utf8Path, to: &Utf8Path, folders: &[&str]) -> io::Result<()> {
    for modules in folders.iter().map(|folder| join(folder, MODULES)) {
        if from
            .join(&modules)
            .symlink_metadata()
            .is_ok_and(|metadata| metadata.is_dir())
        {
            folder::remove(to.join(&modules))?;
            folder::copy(from.join(&modules), to.join(&modules))?;
        }
    }
    Ok(())
}

fn copy_out(entry: &Utf8Path, stage: &Utf8Path, folders: &[&str]) -> io::Result<()> {
    copy_modules(entry, stage, folders)?;
    let origin = fs::read_to_string(entry.join(ORIGIN))?;
    let programs = folders
        .iter()
        .flat_map(|folder| entries(&stage.join(join(folder, "node_modules/.bin"))));
    programs
        .into_iter()
        .try_for_each(|(_, script)| repoint_program(&script, Utf8Path::new(&origin), stage))
}
