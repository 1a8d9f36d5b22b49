//! Which of a command's folders go to the worker.

use std::collections::BTreeSet;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use super::fault::Fault;
use crate::Command;
use crate::bubblewrap::SYSTEM_FOLDERS;

/// A folder, or a single file, of which the worker gets a copy.
pub(crate) struct Carried {
    pub(crate) path: Utf8PathBuf,
    /// The copy's name in the archives and in the worker's private folder.
    pub(crate) name: String,
    pub(crate) is_writable: bool,
}

pub(super) struct Folders {
    /// Each comes after any that holds it.
    pub(super) carried: Vec<Carried>,
    /// Readable folders inside the system's, which the worker must have of its own.
    pub(super) expected: Vec<Utf8PathBuf>,
}

impl Folders {
    /// A folder that is not on this machine is left out, as a sandbox leaves it out.
    pub(super) fn of(command: &Command, on_worker: &BTreeSet<Utf8PathBuf>) -> Result<Self, Fault> {
        let writable = || command.writable.iter().chain([&command.cwd]);
        let mut all = writable().chain(&command.readable).chain(on_worker);
        if let Some(relative) = all.find(|path| !path.is_absolute()) {
            return Err(Fault::RelativeFolder(relative.clone()));
        }
        if !command.cwd.is_dir() {
            return Err(command.missing_folder().into());
        }
        let writable = outermost(writable().filter(|path| path.is_dir()));
        if let Some(root) = writable.iter().find(|path| holds_the_system(path)) {
            return Err(Fault::SystemFolder(root.to_path_buf()));
        }
        let readable = command.readable.iter().filter(|path| {
            let mut others = writable.iter().copied().chain(on_worker);
            path.exists() && !holds_the_system(path) && !others.any(|other| holds(other, path))
        });
        let (expected, readable): (Vec<_>, Vec<_>) = outermost(readable)
            .into_iter()
            .partition(|path| SYSTEM_FOLDERS.iter().any(|it| holds(it.as_ref(), path)));

        let paths: BTreeSet<_> = writable.iter().chain(&readable).copied().collect();
        let carried = paths.into_iter().enumerate().map(|(number, path)| {
            let is_writable = writable.contains(&path);
            Carried {
                path: path.clone(),
                name: format!("{}/{number}", if is_writable { "w" } else { "r" }),
                is_writable,
            }
        });
        Ok(Self {
            carried: carried.collect(),
            expected: expected.into_iter().cloned().collect(),
        })
    }
}

fn outermost<'a>(paths: impl Iterator<Item = &'a Utf8PathBuf>) -> Vec<&'a Utf8PathBuf> {
    let mut kept: Vec<&Utf8PathBuf> = Vec::new();
    for path in paths.collect::<BTreeSet<_>>() {
        if !kept.iter().any(|outer| holds(outer, path)) {
            kept.push(path);
        }
    }
    kept
}

fn holds(outer: &Utf8Path, inner: &Utf8Path) -> bool {
    let descends = |rest: &Utf8Path| rest.components().all(|it| it != Utf8Component::ParentDir);
    inner.strip_prefix(outer).is_ok_and(descends)
}

fn holds_the_system(path: &Utf8Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|it| holds(path, it.as_ref()))
}
