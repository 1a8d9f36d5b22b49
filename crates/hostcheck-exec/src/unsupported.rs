//! Stands in for `unix` where there are no process groups to stop a command by.

use std::io::{self, Write};
use std::time::Duration;

use crate::{Command, Ending};

/// No process is ever started.
pub(crate) enum Process {}

impl Process {
    pub(crate) fn spawn(_: &Command) -> io::Result<Self> {
        let reason = "commands can be run only on Unix";
        Err(io::Error::new(io::ErrorKind::Unsupported, reason))
    }

    pub(crate) fn has_exited(&self) -> bool {
        match *self {}
    }

    pub(crate) fn output_is_closed(&self) -> bool {
        match *self {}
    }

    pub(crate) fn pump(&mut self, _: Duration, _: &mut dyn Write) -> io::Result<()> {
        match *self {}
    }

    pub(crate) fn terminate(&self) {
        match *self {}
    }

    pub(crate) fn kill(&mut self) -> bool {
        match *self {}
    }

    pub(crate) fn ending(self) -> io::Result<Ending> {
        match self {}
    }
}
