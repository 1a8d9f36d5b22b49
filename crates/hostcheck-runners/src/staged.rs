use std::collections::BTreeMap;
use std::time::Duration;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::{Cancel, Command, Executor};

use crate::lineage::Lineage;
use crate::probe::Answers;
use crate::results::Execution;
use hostcheck_project::{FolderMove, Project};
use hostcheck_tree::path::{join, relative, within};
use hostcheck_tree::{Files, ReadError};

/// What every command of one closeout shares.
#[derive(Clone, Copy)]
pub struct RunSettings<'a> {
    /// Runs the commands.
    pub executor: &'a dyn Executor,
    /// The allow-listed environment.
    pub env: &'a BTreeMap<String, String>,
    /// The deadline of each command.
    pub timeout: Duration,
    /// The caller's cancellation.
    pub cancel: &'a Cancel,
    /// The checkout whose installed dependencies may be borrowed. It is never written.
    pub worktree: Option<&'a Utf8Path>,
    /// The repository's main checkout. It lends what a linked `worktree` has not installed.
    pub main_worktree: Option<&'a Utf8Path>,
    /// A folder outside the repository for caches that outlive the closeout; `None` runs cold.
    /// Other closeouts, of other units and repositories, use it at the same time.
    pub cache: Option<&'a Utf8Path>,
    /// What the tools have said of their versions.
    pub answers: &'a Answers,
    /// The projects that the unit moved. The worktree keeps their dependencies in the new place.
    pub moves: &'a [FolderMove],
}

impl<'a> RunSettings<'a> {
    /// The checkouts that may lend dependencies: the worktree, then the main one if that is another.
    pub(crate) fn checkouts(&self) -> impl Iterator<Item = &'a Utf8Path> + use<'a> {
        let own = self.worktree;
        own.into_iter()
            .chain(self.main_worktree.filter(|main| Some(*main) != own))
    }
}

/// A project in a fresh export.
#[derive(Clone, Copy)]
pub struct StagedProject<'a> {
    /// What the closeout's commands share.
    pub settings: RunSettings<'a>,
    /// The project.
    pub project: &'a Project,
    /// The files that were exported.
    pub tree: &'a Files,
    /// The export's root, without links in its path.
    pub stage: &'a Utf8Path,
    /// An empty folder outside the export, removed with it.
    pub scratch: &'a Utf8Path,
    /// Whether the export is the base's own tree. Only such a run may fill a cache that others read.
    pub is_base: bool,
    /// How the export stands to those of other runs.
    pub lineage: Lineage<'a>,
}

impl StagedProject<'_> {
    /// The project's folder in the stage.
    pub(crate) fn folder(&self) -> Utf8PathBuf {
        match self.project.root.as_str() {
            "" => self.stage.to_owned(),
            root => self.stage.join(root),
        }
    }

    /// Where the worktree, or else the main checkout, has what the staged tree would call `path`.
    pub(crate) fn in_worktree(&self, path: &str) -> Option<Utf8PathBuf> {
        let mut checkouts = self.settings.checkouts();
        checkouts.find_map(|checkout| self.in_checkout(checkout, path))
    }

    /// Where `checkout` has what the staged tree would call `path`, if it has it.
    ///
    /// Ignored files such as `node_modules` follow a folder that the unit moved, or stay behind.
    /// So after a move from `api` to `server`, the base's `api/node_modules` is looked for in
    /// `server` too, and the unit's `server/node_modules` in `api`. The unit's name is tried first.
    pub(crate) fn in_checkout(&self, checkout: &Utf8Path, path: &str) -> Option<Utf8PathBuf> {
        let moves = self.settings.moves.iter();
        let names = if self.is_base {
            [
                renamed(path, moves.map(|one| (&one.from, &one.to))),
                path.to_owned(),
            ]
        } else {
            [
                path.to_owned(),
                renamed(path, moves.map(|one| (&one.to, &one.from))),
            ]
        };
        let mut paths = names.into_iter().map(|name| checkout.join(name));
        paths.find(|path| path.exists())
    }

    /// The staged tree's name for `path`, which starts at the worktree's root.
    pub(crate) fn name_in_stage(&self, path: &str) -> String {
        let moves = self.settings.moves.iter();
        if self.is_base {
            renamed(path, moves.map(|one| (&one.to, &one.from)))
        } else if self.tree.contains(path) || !self.tree.below(path).is_empty() {
            path.to_owned()
        } else {
            renamed(path, moves.map(|one| (&one.from, &one.to)))
        }
    }

    /// The times of a file made just now. They are by the disk's clock, which need not be the process's.
    pub(crate) fn disk_clock(&self) -> io::Result<fs::Metadata> {
        tempfile::tempfile_in(self.scratch)?.metadata()
    }

    /// A shell line in the project's folder, with the closeout's environment.
    pub(crate) fn shell(&self, line: &str) -> Command {
        let mut command = Command::new(["sh", "-c", line], self.folder(), self.settings.timeout);
        command.env = self.settings.env.clone();
        command.writable = vec![self.stage.to_owned(), self.scratch.to_owned()];
        command.cancel = self.settings.cancel.clone();
        command
    }
}

/// `path` after the innermost of these folders that holds it was given its second name.
fn renamed<'a>(path: &str, folders: impl Iterator<Item = (&'a String, &'a String)>) -> String {
    let holding = folders.filter(|(old, _)| within(old, path));
    match holding.max_by_key(|(old, _)| old.len()) {
        Some((old, new)) if old == path => new.clone(),
        Some((old, new)) => join(new, relative(old, path).unwrap_or(path)),
        None => path.to_owned(),
    }
}

/// What a run depends on besides its tree, command and environment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint {
    /// The tools' versions, for people to read: `node v20.11.0`.
    pub toolchain: String,
    /// Changes whenever the installed dependencies or the user's tool configuration do.
    /// `None` where that cannot be told, which keeps the run out of the cache.
    pub dependencies: Option<String>,
}

/// A staged project could not be made ready to run.
#[derive(Debug, thiserror::Error)]
pub enum Unready {
    /// The caller's `prepare` command failed.
    #[error("`{}` did not succeed", .0.command)]
    Prepare(Box<Execution>),
    /// The host could not set the stage up.
    #[error("could not {action}: {cause}")]
    Io {
        /// What was being done.
        action: String,
        /// What went wrong.
        cause: io::Error,
    },
    /// A tool or dependency is missing, or the staged code would not be the code that runs.
    #[error("{0}")]
    Environment(String),
    /// The caller's deadline had passed.
    #[error("the deadline had passed")]
    OutOfTime,
}

impl Unready {
    /// For `map_err`: the host failed to do `action`.
    pub(crate) fn io(action: &str) -> impl Fn(io::Error) -> Self + Copy {
        move |cause| Self::Io {
            action: action.to_owned(),
            cause,
        }
    }
}

impl From<ReadError> for Unready {
    fn from(error: ReadError) -> Self {
        Self::io("read the commit")(io::Error::other(error))
    }
}
