use std::collections::BTreeMap;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::{Cancel, Command, Executor};

use crate::{Cache, CommandRun, Project, Tree};

/// What every command of one closeout shares.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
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
    /// A folder outside the repository for caches that outlive the closeout; `None` runs cold.
    /// Other closeouts, of other units and repositories, use it at the same time.
    pub cache: Option<&'a Utf8Path>,
}

/// A project in a fresh export.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// What the closeout's commands share.
    pub setting: Setting<'a>,
    /// The project.
    pub project: &'a Project,
    /// The files that were exported.
    pub tree: &'a dyn Tree,
    /// The export's root, without links in its path.
    pub stage: &'a Utf8Path,
    /// An empty folder outside the export, removed with it.
    pub scratch: &'a Utf8Path,
    /// Whether the export is the base's own tree. Only such a run may fill a cache that others read.
    pub is_base: bool,
}

impl Site<'_> {
    /// The project's folder in the stage.
    pub(crate) fn folder(&self) -> Utf8PathBuf {
        match self.project.root.as_str() {
            "" => self.stage.to_owned(),
            root => self.stage.join(root),
        }
    }

    pub(crate) fn cache(&self) -> Option<Cache> {
        self.setting.cache.map(Cache::new)
    }

    /// A shell line in the project's folder, with the closeout's environment.
    pub(crate) fn shell(&self, line: &str) -> Command {
        let mut command = Command::new(["sh", "-c", line], self.folder(), self.setting.timeout);
        command.env = self.setting.env.clone();
        command.writable = vec![self.stage.to_owned(), self.scratch.to_owned()];
        command.cancel = self.setting.cancel.clone();
        command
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
    Prepare(Box<CommandRun>),
    /// The host could not set the stage up.
    #[error("could not {action}: {cause}")]
    Io {
        /// What was being done.
        action: String,
        /// What went wrong.
        cause: std::io::Error,
    },
    /// A tool or dependency is missing, or the staged code would not be the code that runs.
    #[error("{0}")]
    Environment(String),
}

impl Unready {
    /// For `map_err`: the host failed to do `action`.
    pub(crate) fn io(action: &str) -> impl Fn(std::io::Error) -> Self + Copy {
        move |cause| Self::Io {
            action: action.to_owned(),
            cause,
        }
    }
}
