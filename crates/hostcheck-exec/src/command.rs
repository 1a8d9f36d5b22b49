use std::collections::BTreeMap;
use std::time::Duration;

use camino::Utf8PathBuf;

use crate::Cancel;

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
}
