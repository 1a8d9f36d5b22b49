use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use camino::Utf8PathBuf;

use crate::{Cancel, ExecError};

/// Where programs are looked up when the environment has no `PATH`.
const DEFAULT_PATH: &str = "/usr/bin:/bin";

/// A command for an [`Executor`](crate::Executor), with everything that it may depend on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Command {
    /// The program, then its arguments. A bare name is looked up on the `PATH` of `env`.
    pub argv: Vec<String>,
    /// The working directory.
    pub cwd: Utf8PathBuf,
    /// The whole environment: nothing else is inherited.
    pub env: BTreeMap<String, String>,
    /// Folders that the command writes and the host reads afterwards.
    pub writable: Vec<Utf8PathBuf>,
    /// Folders outside the system's that the command only reads, such as borrowed dependencies.
    pub readable: Vec<Utf8PathBuf>,
    /// How long the command may run.
    pub timeout: Duration,
    /// Raised when the caller no longer wants the result.
    pub cancel: Cancel,
}

impl Command {
    /// A command with an empty environment.
    pub fn new(
        argv: impl IntoIterator<Item = impl Into<String>>,
        cwd: impl Into<Utf8PathBuf>,
        timeout: Duration,
    ) -> Self {
        Self {
            argv: argv.into_iter().map(Into::into).collect(),
            cwd: cwd.into(),
            env: BTreeMap::new(),
            writable: Vec::new(),
            readable: Vec::new(),
            timeout,
            cancel: Cancel::new(),
        }
    }

    pub(crate) fn program(&self) -> &str {
        self.argv.first().map_or("", String::as_str)
    }

    pub(crate) fn search_path(&self) -> &str {
        self.env.get("PATH").map_or(DEFAULT_PATH, String::as_str)
    }

    pub(crate) fn error(&self, cause: io::Error) -> ExecError {
        ExecError::new(self.program(), cause)
    }

    pub(crate) fn validate(&self) -> io::Result<()> {
        let invalid = |cause: String| Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        if self.program().is_empty() {
            return invalid("the command names no program".to_owned());
        }
        let mut names = self.env.keys();
        match names.find(|name| name.is_empty() || name.contains('=')) {
            Some(name) => invalid(format!("{name:?} cannot name an environment variable")),
            None => Ok(()),
        }
    }

    pub(crate) fn missing_program(&self) -> io::Error {
        let cause = if self.program().contains('/') {
            "there is no such program"
        } else {
            "it was not found on the command's PATH"
        };
        io::Error::new(io::ErrorKind::NotFound, cause)
    }

    pub(crate) fn missing_folder(&self) -> io::Error {
        let cause = format!("its working directory {} is not there", self.cwd);
        io::Error::new(io::ErrorKind::NotFound, cause)
    }
}
