//! Running one command and keeping a bounded part of what it prints.

use std::io::{self, Write};
use std::time::Instant;

use hostcheck_exec::{BoundedOutput, Command, Ending};

use crate::results::{Execution, RunEnding};
use crate::staged::StagedProject;
use crate::text::Scrubber;

/// Output lines are cut to this length before a runner sees them.
const MAX_LINE_BYTES: usize = 64 << 10;
/// How much of the start and of the end of a command's output is kept.
const KEPT_OUTPUT_BYTES: (usize, usize) = (8 << 10, 24 << 10);

/// Runs `command`, which people know as `line`, and hands on each line that it prints.
pub(crate) fn execute(
    staged: &StagedProject<'_>,
    line: &str,
    command: &Command,
    on_line: &mut dyn FnMut(&str),
) -> Execution {
    let mut lines = Lines {
        pending: Vec::new(),
        kept: BoundedOutput::new(KEPT_OUTPUT_BYTES.0, KEPT_OUTPUT_BYTES.1),
        on_line,
    };
    let started = Instant::now();
    let exit = staged.settings.executor.execute(command, &mut lines);
    if !lines.pending.is_empty() {
        lines.end_line();
    }
    let mut run = Execution {
        missing: None,
        command: line.to_owned(),
        leaked: exit.as_ref().is_ok_and(|exit| exit.leaked),
        ending: match exit.map(|exit| exit.ending) {
            Ok(Ending::Exited(status)) => RunEnding::Exited(status),
            Ok(Ending::Signalled(signal)) => RunEnding::Signalled(signal),
            Ok(Ending::TimedOut) => RunEnding::TimedOut,
            Ok(_) => RunEnding::Cancelled,
            Err(error) => RunEnding::NotStarted(error.to_string()),
        },
        duration: started.elapsed(),
        output: Scrubber::new(staged).clean(&lines.kept.text()),
    };
    run.missing = crate::missing::missing(&run).map(str::to_owned);
    run
}

struct Lines<'a> {
    pending: Vec<u8>,
    kept: BoundedOutput,
    on_line: &'a mut dyn FnMut(&str),
}

impl Lines<'_> {
    fn end_line(&mut self) {
        (self.on_line)(String::from_utf8_lossy(&self.pending).trim_end_matches(['\r', '\n']));
        self.pending.clear();
    }
}

impl Write for Lines<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.kept.write_all(bytes)?;
        let mut rest = bytes;
        while !rest.is_empty() {
            let end = memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
            let piece;
            (piece, rest) = rest.split_at(end);
            let room = MAX_LINE_BYTES - self.pending.len();
            self.pending
                .extend_from_slice(&piece[..piece.len().min(room)]);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
