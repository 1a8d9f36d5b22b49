//! Running a command on another machine.
//!
//! Each command has one launcher, `ssh` or `srun`, whose only job is to start `/bin/sh -s` on a
//! worker. All else goes through that shell's input and output: `worker.sh` with the command
//! written into it, then the folders, and back come the output and what the command changed. So the
//! worker keeps nothing between commands, and no text of the command is in a launcher's arguments.

mod channel;
mod fault;
mod folders;
mod script;
mod session;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::Write;
use std::time::Duration;

use camino::Utf8PathBuf;

pub(crate) use self::folders::Carried;
use crate::wrapped::{launcher_environment, launcher_folder};
use crate::{Command, Ending, ExecError, Executor, Exit};

/// Runs each command on a Linux worker that OpenSSH or Slurm reaches.
///
/// The command's folders are carried to a private folder on the worker, where
/// [bubblewrap](https://github.com/containers/bubblewrap) shows them to the command at their usual
/// paths. What it changes in the writable ones is carried back, and the private folder is removed.
/// The worker needs `bwrap` and GNU's coreutils, findutils, grep and tar.
///
/// A worker that cannot be reached, does not start or is lost gives an [`ExecError`], never a pass
/// or a failure. The command's timeout counts from when it starts on the worker. Any number of
/// threads can share one executor.
///
/// ```
/// use hostcheck_exec::RemoteExecutor;
///
/// let host = RemoteExecutor::ssh("ci@worker-7", ["-i", "/etc/ci/key"])
///     .worker_has("/home/ci/.rustup")
///     .named("build pool, image 41");
/// let cluster = RemoteExecutor::slurm(["--partition=ci", "--cpus-per-task=4"]).shared_file_system();
/// ```
#[derive(Clone)]
pub struct RemoteExecutor {
    route: Route,
    /// The caller's arguments for the launcher.
    options: Vec<String>,
    env: BTreeMap<String, String>,
    name: Option<String>,
    is_shared: bool,
    worker_has: BTreeSet<Utf8PathBuf>,
    bubblewrap: Vec<String>,
    jobs_in: Option<Utf8PathBuf>,
    start_within: Duration,
    patience: Duration,
    return_limit: u64,
}

#[derive(Clone, Debug)]
enum Route {
    Ssh { destination: String },
    Slurm,
}

const PATIENCE: Duration = Duration::from_secs(120);
const QUEUE_TIME: Duration = Duration::from_secs(3600);
/// The worker counts in whole seconds, and takes none for no limit.
const PATIENCE_RANGE: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(1800)];

impl RemoteExecutor {
    /// An executor that logs in to `destination`, such as `user@host`, once for each command.
    /// `options` are more arguments for `ssh`. It never asks for a password.
    pub fn ssh(
        destination: impl Into<String>,
        options: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let destination = destination.into();
        Self::new(Route::Ssh { destination }, words(options), PATIENCE)
    }

    /// An executor that submits each command as a job of one task. `options` are more arguments for
    /// `srun`, such as a partition, a time limit or a number of CPUs.
    pub fn slurm(options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::new(Route::Slurm, words(options), QUEUE_TIME)
    }

    fn new(route: Route, options: Vec<String>, start_within: Duration) -> Self {
        Self {
            route,
            options,
            env: launcher_environment(),
            name: None,
            is_shared: false,
            worker_has: BTreeSet::new(),
            bubblewrap: Vec::new(),
            jobs_in: None,
            start_within,
            patience: PATIENCE,
            return_limit: 32 << 30,
        }
    }

    /// Sets the name that runs are cached under. Give workers that are alike one name, and change
    /// it when their image changes. The default is made of the destination and the options.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Sets a variable for the launcher, such as `SSH_AUTH_SOCK` or `SLURM_CONF`, and not for the
    /// command. Of this process's environment the launcher gets only `PATH` and `HOME`.
    #[must_use]
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Says that the worker sees this machine's folders at the same paths. Nothing is then copied,
    /// and the command runs in them unconfined, without bubblewrap. A worker that does not see
    /// them gives an error.
    #[must_use]
    pub fn shared_file_system(mut self) -> Self {
        self.is_shared = true;
        self
    }

    /// Says that the worker has `folder` already, as it may have a toolchain. Commands can read
    /// the worker's copy, and no readable folder inside it is carried.
    #[must_use]
    pub fn worker_has(mut self, folder: impl Into<Utf8PathBuf>) -> Self {
        self.worker_has.insert(folder.into());
        self
    }

    /// Adds arguments for `bwrap` on the worker, such as `--unshare-net`, or a `--dev-bind` for a GPU.
    #[must_use]
    pub fn bubblewrap(mut self, options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.bubblewrap.extend(words(options));
        self
    }

    /// Sets the worker's folder in which each command gets its private one. The default is the
    /// worker's `TMPDIR`, or `/tmp`.
    #[must_use]
    pub fn jobs_in(mut self, folder: impl Into<Utf8PathBuf>) -> Self {
        self.jobs_in = Some(folder.into());
        self
    }

    /// Sets how long a login, or the wait in Slurm's queue, may take. The default is two minutes
    /// for `ssh` and an hour for Slurm.
    #[must_use]
    pub fn start_within(mut self, limit: Duration) -> Self {
        self.start_within = limit;
        self
    }

    /// Sets how long either side waits for a word that the other owes it, from a second to half an
    /// hour. The default is two minutes. A command may be silent for longer.
    #[must_use]
    pub fn patience(mut self, limit: Duration) -> Self {
        self.patience = limit.clamp(PATIENCE_RANGE[0], PATIENCE_RANGE[1]);
        self
    }

    /// Sets how many bytes one command may send back. The default is 32 GiB.
    #[must_use]
    pub fn return_limit(mut self, bytes: u64) -> Self {
        self.return_limit = bytes;
        self
    }

    /// The command that starts a shell on the worker.
    fn launcher(&self) -> Command {
        let options = self.options.clone();
        let argv = match &self.route {
            // Of two values for one option, ssh takes the first.
            Route::Ssh { destination } => {
                let interval = self.patience.as_secs().div_ceil(4);
                let alive = format!("-oServerAliveInterval={interval}");
                let ours = ["-T", "-a", "-x", "-oBatchMode=yes", &alive, "--"];
                let far = words([destination, "exec /bin/sh -s"]);
                [words(["ssh"]), options, words(ours), far].concat()
            }
            // And srun the last.
            Route::Slurm => {
                let defaults = ["srun", "--job-name=hostcheck", "--export=PATH"];
                let ours = ["--nodes=1", "--ntasks=1", "--chdir=/", "/bin/sh", "-s"];
                [words(defaults), options, words(ours)].concat()
            }
        };
        let mut launcher = Command::new(argv, launcher_folder(), self.start_within);
        launcher.env = self.env.clone();
        launcher
    }
}

fn words(words: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    words.into_iter().map(Into::into).collect()
}

impl Executor for RemoteExecutor {
    fn execute(&self, command: &Command, output: &mut dyn Write) -> Result<Exit, ExecError> {
        command.validate().map_err(|cause| command.error(cause))?;
        if command.cancel.is_cancelled() {
            return Ok(Exit::new(Ending::Cancelled));
        }
        session::run(self, command, output)
    }

    fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| {
            let route = match &self.route {
                Route::Ssh { destination } => format!("ssh {destination}"),
                Route::Slurm => "slurm".to_owned(),
            };
            let view = match self.is_shared {
                true => "shared".to_owned(),
                false => format!("{:?} {:?}", self.worker_has, self.bubblewrap),
            };
            format!("{route} {:?} {view}", self.options)
        })
    }
}

/// Leaves out the launcher's environment, which may hold a secret.
impl fmt::Debug for RemoteExecutor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("RemoteExecutor")
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
