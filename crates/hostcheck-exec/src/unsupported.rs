//! Stands in for `unix` where there are no process groups to stop a command by.

use std::io::{self, Read, Write};
use std::time::Duration;

use crate::remote::Carried;
use crate::{Command, Ending};

fn unsupported<T>() -> io::Result<T> {
    let reason = "commands can be run only on Unix";
    Err(io::Error::new(io::ErrorKind::Unsupported, reason))
}

/// No process is ever started.
pub(crate) enum Process {}

impl Process {
    pub(crate) fn spawn(_: &Command) -> io::Result<Self> {
        unsupported()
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

/// No launcher is ever started.
pub(crate) enum Launcher {}

impl Launcher {
    pub(crate) fn spawn(_: &Command) -> io::Result<Self> {
        unsupported()
    }

    pub(crate) fn has_reached_the_worker(&mut self) {
        match *self {}
    }

    pub(crate) fn write(&mut self, _: &[u8], _: Duration) -> io::Result<usize> {
        match *self {}
    }

    pub(crate) fn read(&mut self, _: &mut Vec<u8>, _: Duration) -> io::Result<Option<usize>> {
        match *self {}
    }

    pub(crate) fn finish(&mut self, _: Duration) -> Option<std::process::ExitStatus> {
        match *self {}
    }

    pub(crate) fn last_words(&self) -> String {
        match *self {}
    }
}

pub(crate) fn pack(_: &[Carried], _: &mut dyn Write) -> io::Result<()> {
    unsupported()
}

pub(crate) fn unpack(_: impl Read, _: &[Carried]) -> io::Result<()> {
    unsupported()
}
