use std::collections::BTreeMap;
use std::io::{self, Write};
use std::{env, fmt};

use camino::Utf8PathBuf;

use crate::envelope::Envelope;
use crate::quote::shell_line;
use crate::{Command, Ending, ExecError, Executor, Exit, LocalExecutor};

type Hook<T> = Box<dyn Fn(&Command) -> io::Result<T> + Send + Sync>;

/// Runs each command behind a launcher: a sandbox, a container runtime, `ssh` or a job scheduler.
///
/// The launcher must run the words that follow its own, in a place that has `/bin/sh`,
/// `/usr/bin/env` and the command's folders at the same paths, and pass their output on. Those
/// words set the directory and the environment themselves. A launcher that exits without running
/// them to their end gives an [`ExecError`], never a pass or a failure.
///
/// ```
/// use hostcheck_exec::WrappedExecutor;
///
/// let container = WrappedExecutor::new("podman node:22", |command| {
///     let mut words = ["podman", "run", "--rm", "--network=none"].map(String::from).to_vec();
///     words.extend(command.readable.iter().map(|path| format!("--volume={path}:{path}:ro")));
///     words.extend(command.writable.iter().map(|path| format!("--volume={path}:{path}")));
///     words.push("node:22".into());
///     Ok(words)
/// });
/// ```
pub struct WrappedExecutor {
    name: String,
    launcher: Hook<Vec<String>>,
    after: Option<Hook<()>>,
    through_shell: bool,
    env: BTreeMap<String, String>,
}

impl WrappedExecutor {
    /// An executor whose `launcher` gives the words to put before each command. It may first ship
    /// the command's folders.
    ///
    /// Runs are cached under `name`, so change it when the image or the machine changes.
    pub fn new(
        name: impl Into<String>,
        launcher: impl Fn(&Command) -> io::Result<Vec<String>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            launcher: Box::new(launcher),
            after: None,
            through_shell: false,
            env: launcher_environment(),
        }
    }

    /// Says that the launcher joins its last words and gives them to a shell, as `ssh` does. The
    /// command is then quoted into one word.
    #[must_use]
    pub fn through_shell(mut self) -> Self {
        self.through_shell = true;
        self
    }

    /// Sets a variable for the launcher, such as `SSH_AUTH_SOCK`, and not for the command. Of this
    /// process's environment the launcher gets only `PATH` and `HOME`.
    #[must_use]
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Calls `hook` after each launch, however it ended: to fetch the writable folders back, or to
    /// end a remote job.
    #[must_use]
    pub fn after(
        mut self,
        hook: impl Fn(&Command) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.after = Some(Box::new(hook));
        self
    }

    fn launch(
        &self,
        mut argv: Vec<String>,
        command: &Command,
        output: &mut dyn Write,
    ) -> Result<Exit, ExecError> {
        let failed = |cause| command.error(cause);
        let mut envelope = Envelope::new(output);
        let words = envelope.words(command);
        if self.through_shell {
            argv.push(shell_line(&words));
        } else {
            argv.extend(words);
        }
        let mut launcher = Command::new(argv, launcher_folder(), command.timeout);
        launcher.env = self.env.clone();
        launcher.cancel = command.cancel.clone();

        let mut exit = LocalExecutor::new().execute(&launcher, &mut envelope)?;
        envelope.finish().map_err(failed)?;
        if let Ending::Exited(status) = exit.ending {
            exit.ending = Ending::Exited(envelope.status(command, status).map_err(failed)?);
        }
        Ok(exit)
    }
}

impl Executor for WrappedExecutor {
    fn execute(&self, command: &Command, output: &mut dyn Write) -> Result<Exit, ExecError> {
        let failed = |cause| command.error(cause);
        command.validate().map_err(failed)?;
        if command.cancel.is_cancelled() {
            return Ok(Exit::new(Ending::Cancelled));
        }
        let mut command = command.clone();
        if !command.writable.iter().any(|f| command.cwd.starts_with(f)) {
            command.writable.push(command.cwd.clone());
        }
        let argv = (self.launcher)(&command).map_err(failed)?;
        if argv.is_empty() {
            // Running the command bare would drop the sandbox without a word.
            let cause = "its launcher names no program";
            return Err(failed(io::Error::new(io::ErrorKind::InvalidInput, cause)));
        }
        let exit = self.launch(argv, &command, output);
        let after = self.after.as_ref().map_or(Ok(()), |hook| hook(&command));
        exit.and_then(|exit| after.map(|()| exit).map_err(failed))
    }

    fn name(&self) -> String {
        self.name.clone()
    }
}

impl fmt::Debug for WrappedExecutor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("WrappedExecutor")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

/// What a launcher gets of this process's environment.
pub(crate) fn launcher_environment() -> BTreeMap<String, String> {
    let inherit = |name: &str| Some((name.to_owned(), env::var(name).ok()?));
    ["PATH", "HOME"].into_iter().filter_map(inherit).collect()
}

/// Not the command's directory: files there must not configure the launcher.
pub(crate) fn launcher_folder() -> Utf8PathBuf {
    let here = env::current_dir().ok();
    here.and_then(|here| here.try_into().ok())
        .unwrap_or("/".into())
}
