//! The shell script that carries a command through a launcher, and the receipt that it prints.
//!
//! A launcher's own exit status cannot tell "the tests failed" from "the connection failed", nor
//! "the tests passed" from "the job was queued". The receipt can.

use std::io::{self, Write};

use memchr::memmem;

use crate::token::{self, MARKER_VARIABLE};
use crate::{BoundedOutput, Command};

/// Statuses beyond any process's, for a command that did not start.
const NO_FOLDER: i32 = 900;
const NO_PROGRAM: i32 = 901;
const STATUS_DIGITS: usize = 3;

/// Passes a launcher's output on, less the receipt.
pub(crate) struct Envelope<'a> {
    token: String,
    opening: Vec<u8>,
    sink: &'a mut dyn Write,
    /// Bytes that may be the start of the receipt.
    held: Vec<u8>,
    status: Option<i32>,
    last_words: BoundedOutput,
}

impl<'a> Envelope<'a> {
    pub(crate) fn new(sink: &'a mut dyn Write) -> Self {
        let token = format!("@{}", token::unique());
        Self {
            opening: format!("{token}:").into_bytes(),
            token,
            sink,
            held: Vec::new(),
            status: None,
            last_words: BoundedOutput::new(0, 1024),
        }
    }

    /// The words that run `command` in its directory and environment, then print the receipt.
    ///
    /// What comes from the command is only ever an argument of the script, never part of its text.
    pub(crate) fn words(&self, command: &Command) -> Vec<String> {
        let (token, marker) = (&self.token, MARKER_VARIABLE);
        let script = format!(
            "exec 2>&1 </dev/null; \
             end() {{ printf %s:%0{STATUS_DIGITS}d {token} $1; exit $2; }}; \
             cd -- \"$1\" || end {NO_FOLDER} 127; \
             (PATH=$2; command -v -- \"$3\") >/dev/null || end {NO_PROGRAM} 127; \
             shift 3; \
             /usr/bin/env -i -- ${{{marker}+\"{marker}=${marker}\"}} \"$@\"; \
             end $? $?"
        );
        let (cwd, path) = (command.cwd.as_str(), command.search_path());
        let shell = ["/bin/sh", "-c", &script, "sh", cwd, path, command.program()];
        let mut words = shell.map(String::from).to_vec();
        let variables = command.env.iter().filter(|(name, _)| *name != marker);
        words.extend(variables.map(|(name, value)| format!("{name}={value}")));
        if command.program().contains('=') {
            // `env` would take such a program for one more variable.
            words.extend(["/bin/sh", "-c", "exec \"$@\"", "sh"].map(String::from));
        }
        words.extend(command.argv.iter().cloned());
        words
    }

    /// Passes on what was held back.
    pub(crate) fn finish(&mut self) -> io::Result<()> {
        self.release(self.held.len())
    }

    /// The command's exit status, given the launcher's.
    pub(crate) fn status(&self, command: &Command, launcher: i32) -> io::Result<i32> {
        let fault = match self.status {
            Some(NO_FOLDER) => return Err(command.missing_folder()),
            Some(NO_PROGRAM) => return Err(command.missing_program()),
            Some(0) if launcher != 0 => "although the command succeeded",
            Some(status) => return Ok(status),
            None => "without running the command to its end",
        };
        let mut message = format!("its launcher exited with status {launcher} {fault}");
        if self.last_words.total() > 0 {
            message = format!("{message}: {}", self.last_words.text().trim());
        }
        Err(io::Error::other(message))
    }

    fn release(&mut self, length: usize) -> io::Result<()> {
        self.last_words.write_all(&self.held[..length])?;
        self.sink.write_all(&self.held[..length])?;
        self.held.drain(..length);
        Ok(())
    }
}

impl Write for Envelope<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held.extend_from_slice(bytes);
        let opening = self.opening.len();
        while let Some(start) = memmem::find(&self.held, &self.opening) {
            self.release(start)?;
            let Some(digits) = self.held.get(opening..opening + STATUS_DIGITS) else {
                return Ok(bytes.len());
            };
            self.status = str::from_utf8(digits).ok().and_then(|d| d.parse().ok());
            self.held.drain(..opening + STATUS_DIGITS);
        }
        let mut lengths = (1..opening).rev();
        let partial = lengths.find(|&length| self.held.ends_with(&self.opening[..length]));
        self.release(self.held.len() - partial.unwrap_or(0))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}
