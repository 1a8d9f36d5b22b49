use std::io::{self, Write};
use std::sync::Arc;

use crate::Command;

/// Runs the project's commands: on this machine, in a sandbox, or elsewhere.
pub trait Executor: Send + Sync {
    /// Runs `command` to its end, its deadline or its cancellation, and leaves no process behind.
    ///
    /// Standard input is empty. Standard output and error both go to `output`, in the order written.
    fn execute(&self, command: &Command, output: &mut dyn Write) -> Result<Exit, ExecError>;

    /// Names the place where commands run. A run cached under one name is not reused under another.
    fn name(&self) -> String;
}

impl<E: Executor + ?Sized> Executor for Arc<E> {
    fn execute(&self, command: &Command, output: &mut dyn Write) -> Result<Exit, ExecError> {
        (**self).execute(command, output)
    }

    fn name(&self) -> String {
        (**self).name()
    }
}

impl<E: Executor + ?Sized> Executor for Box<E> {
    fn execute(&self, command: &Command, output: &mut dyn Write) -> Result<Exit, ExecError> {
        (**self).execute(command, output)
    }

    fn name(&self) -> String {
        (**self).name()
    }
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It exited with this status.
    Exited(i32),
    /// This signal ended it.
    Signalled(i32),
    /// It was stopped at its deadline.
    TimedOut,
    /// It was stopped at the caller's request.
    Cancelled,
}

/// What an [`Executor`] saw of a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exit {
    /// How it ended.
    pub ending: Ending,
    /// Whether a process that it started outlived it.
    pub leaked: bool,
}

impl Exit {
    /// An ending that left nothing running.
    pub fn new(ending: Ending) -> Self {
        Self {
            ending,
            leaked: false,
        }
    }
}

/// A command could not be run at all.
#[derive(Debug, thiserror::Error)]
#[error("could not run `{program}`: {cause}")]
pub struct ExecError {
    program: String,
    cause: io::Error,
}

impl ExecError {
    /// The failure to start or to watch `program`.
    pub fn new(program: impl Into<String>, cause: io::Error) -> Self {
        Self {
            program: program.into(),
            cause,
        }
    }

    /// The program that could not be run.
    pub fn program(&self) -> &str {
        &self.program
    }

    /// The kind of the cause: [`io::ErrorKind::NotFound`] for a missing program or folder.
    pub fn kind(&self) -> io::ErrorKind {
        self.cause.kind()
    }
}
