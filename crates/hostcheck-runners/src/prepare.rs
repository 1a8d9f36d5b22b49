//! What the ecosystems share in caching the installation that a `prepare` line starts with.

use std::{fs, io};

use camino::Utf8Path;
use hostcheck_exec::Command;
use hostcheck_tree::program;

use crate::execute::execute;
use crate::folder;
use crate::results::RunEnding;
use crate::shelf::Shelf;
use crate::staged::{StagedProject, Unready};

const MAX_SCRIPT_BYTES: u64 = 64 << 10;
/// In a cache entry, the file that says where the installation was made.
const ORIGIN: &str = "origin";
/// In a cache entry, the folder that stands for the installation's root.
const INSTALLED: &str = "installed";

/// An installation whose result may be kept for other runs.
pub(crate) struct CachedInstall<'a> {
    /// The shell line, as people know it.
    pub(crate) line: &'a str,
    /// The command that runs it.
    pub(crate) command: &'a Command,
    /// All that decides what it installs; `None` where that cannot be told.
    pub(crate) key: Option<String>,
    /// The path that installed programs hold, and that differs from stage to stage.
    pub(crate) root: &'a Utf8Path,
    /// The folders that it fills, from `root`.
    pub(crate) folders: &'a [String],
    /// The folder of programs in each of them.
    pub(crate) programs: &'a str,
    /// Asked after it ran: whether `folders` hold all that it made.
    pub(crate) is_whole: &'a dyn Fn() -> bool,
}

impl CachedInstall<'_> {
    /// Runs the installation, or copies what it gave before. Says whether it was copied.
    ///
    /// It is stored before anything else runs, under the rule of a [`Shelf`], and it is copied out,
    /// never linked. So no run can change what another gets.
    pub(crate) fn run(&self, staged: &StagedProject<'_>) -> Result<bool, Unready> {
        let key = self.key.as_ref().map(|key| format!("installed {key}"));
        let shelf = key.and_then(|key| Shelf::new(staged, key));
        if let Some(entry) = shelf.as_ref().and_then(Shelf::read) {
            self.copy_out(entry.path())
                .map_err(Unready::io("copy the cached dependencies"))?;
            return Ok(true);
        }
        let run = execute(staged, self.line, self.command, &mut |_| {});
        if run.ending != RunEnding::Exited(0) {
            return Err(Unready::Prepare(Box::new(run)));
        }
        if let Some(shelf) = shelf.filter(|shelf| shelf.is_writable() && (self.is_whole)())
            && let Some(draft) = shelf.write()
            && self.copy(self.root, &draft.path().join(INSTALLED)).is_ok()
            && fs::write(draft.path().join(ORIGIN), self.root.as_str()).is_ok()
        {
            draft.commit();
        }
        Ok(false)
    }

    fn copy(&self, from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
        for name in self.folders {
            let (from, to) = (from.join(name), to.join(name));
            if from.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                folder::remove(&to)?;
                folder::copy(&from, &to)?;
            }
        }
        Ok(())
    }

    fn copy_out(&self, entry: &Utf8Path) -> io::Result<()> {
        self.copy(&entry.join(INSTALLED), self.root)?;
        let origin = fs::read_to_string(entry.join(ORIGIN))?;
        let programs = self
            .folders
            .iter()
            .map(|name| self.root.join(name).join(self.programs));
        for programs in programs.filter(|programs| programs.is_dir()) {
            for script in programs.read_dir_utf8()? {
                repoint_program(script?.path(), Utf8Path::new(&origin), self.root)?;
            }
        }
        Ok(())
    }
}

/// A line's first step and what follows it after `&&`, if the two can be run apart.
pub(super) fn first_step(line: &str) -> Option<(&str, Option<&str>)> {
    let (first, rest) = line
        .split_once("&&")
        .map_or((line, None), |(first, rest)| (first, Some(rest.trim())));
    // `a && b || c` runs `c` where `a` fails.
    let is_chain = rest.is_none_or(|rest| !rest.contains("||") && !rest.contains([';', '\n']));
    is_chain.then_some((first.trim(), rest))
}

/// Makes a package manager's script, written for packages under `from`, use those under `to`.
pub(super) fn repoint_program(script: &Utf8Path, from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    let is_small = script
        .symlink_metadata()
        .is_ok_and(|m| m.is_file() && m.len() <= MAX_SCRIPT_BYTES);
    let from = format!("{from}/");
    match is_small.then(|| fs::read_to_string(script)) {
        Some(Ok(text)) if from != "//" && text.contains(&from) => {
            program::write(script, text.replace(&from, &format!("{to}/")))
        }
        _ => Ok(()),
    }
}
