//! The step of a `prepare` line that installs dependencies, cached by lock file.

use std::io::Read;

use super::installed::MODULES;
use crate::digest::digest;
use crate::prepare::{CachedInstall, first_step};
use crate::runner::report_file;
use crate::staged::{StagedProject, Unready};
use hostcheck_project::commands::{Invocation, shell};
use hostcheck_project::node::package::{
    INSTALL_SCRIPTS, LOCK_FILES, MANIFEST, Package, package_folders,
};
use hostcheck_tree::path::{ancestors, join, within};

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

pub(super) fn is_locked(staged: &StagedProject<'_>, folder: &str) -> bool {
    LOCK_FILES
        .iter()
        .any(|(name, _)| staged.tree.contains(&join(folder, name)))
}

/// Runs the installation `line`, or copies what it gave before. Says whether it was copied.
pub(super) fn install(
    staged: &StagedProject<'_>,
    line: &str,
    toolchain: &str,
) -> Result<bool, Unready> {
    let mut folders = package_folders(staged.tree);
    folders.retain(|folder| within(&staged.project.root, folder));
    let modules: Vec<String> = folders.iter().map(|folder| join(folder, MODULES)).collect();
    let project = staged.folder();
    let install = CachedInstall {
        line,
        command: &staged.shell(line),
        key: key(staged, line, toolchain, &folders),
        root: staged.stage,
        folders: &modules,
        programs: ".bin",
        is_whole: &|| project.join(MODULES).is_dir() && !project.join(".pnp.cjs").exists(),
    };
    install.run(staged)
}

/// All that decides what `line` installs; `None` where that takes in the project's own code, or
/// a file that cannot be read.
fn key(
    staged: &StagedProject<'_>,
    line: &str,
    toolchain: &str,
    folders: &[&str],
) -> Option<String> {
    let (tree, root) = (staged.tree, &staged.project.root);
    let runs_scripts = !line.split(' ').any(|word| word == "--ignore-scripts");
    let is_plain = |folder: &&str| {
        let Ok(package) = Package::read(tree, folder) else {
            return false;
        };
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
            && staged
                .stage
                .join(join(folder, MODULES))
                .symlink_metadata()
                .is_err()
    };
    if !is_locked(staged, root) || !folders.iter().all(is_plain) {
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
        vec![format!("{line}\n{root}\n{toolchain}\n{:?}", staged.settings.env).into_bytes()];
    for path in paths.into_iter().filter(|path| tree.contains(path)) {
        // Read from the stage, since a lock file can be larger than a tree will give.
        let mut bytes = Vec::new();
        report_file::open(&staged.stage.join(&path))
            .ok()?
            .read_to_end(&mut bytes)
            .ok()?;
        parts.push(bytes);
        parts.push(path.into_bytes());
    }
    Some(format!("node_modules {}", digest(parts)))
}
