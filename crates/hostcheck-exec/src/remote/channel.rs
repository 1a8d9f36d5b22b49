//! The stream to a worker's shell, and the messages in what comes back.

use std::io::{self, Write};
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use memchr::{memchr, memmem};

use super::fault::Fault;
use crate::os::Launcher;
use crate::{Cancel, token};

/// How often a cancellation or a deadline is looked for.
const TICK: Duration = Duration::from_millis(25);
const LONGEST_MESSAGE: usize = 64;
/// How many signs of life the worker gets in the time for which it would wait.
const BEATS: u32 = 8;

/// What the worker says. `worker.sh` gives the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Message {
    Ready,
    Running,
    Ended { status: u8, how: How, leaked: bool },
    Done,
}

/// How a command came to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum How {
    ByItself,
    Stopped,
    NoFolder,
    NoProgram,
}

/// What the worker is told, in one byte.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Order {
    GoOn = b'.',
    Terminate = b't',
    Kill = b'k',
}

pub(super) struct Channel {
    launcher: Launcher,
    /// Opens each message. The command is not told it.
    token: String,
    /// Bytes that were read and not yet passed on.
    inbox: Vec<u8>,
    patience: Duration,
    last_heard: Instant,
    /// When the worker last sent more than a sign of life.
    last_progress: Instant,
    last_told: Instant,
}

impl Channel {
    pub(super) fn token() -> String {
        format!("@{}", token::unique())
    }

    pub(super) fn new(launcher: Launcher, token: String, patience: Duration) -> Self {
        Self {
            launcher,
            token,
            inbox: Vec::new(),
            patience,
            last_heard: Instant::now(),
            last_progress: Instant::now(),
            last_told: Instant::now(),
        }
    }

    /// Sends `script`, and waits until a shell has read it. A login script's words are dropped.
    pub(super) fn open(
        &mut self,
        script: &str,
        limit: Duration,
        cancel: &Cancel,
    ) -> Result<(), Fault> {
        let (start, mut rest) = (Instant::now(), script.as_bytes());
        let unreached = |fault| match fault {
            Fault::Lost => Fault::Unreached,
            other => other,
        };
        loop {
            if !rest.is_empty() {
                rest = &rest[self.write(rest).map_err(unreached)?..];
            } else if let Some(message) = self.poll(&mut io::sink()).map_err(unreached)? {
                expect(message, Message::Ready)?;
                self.launcher.has_reached_the_worker();
                return self.send(&[Order::GoOn as u8], cancel);
            }
            if cancel.is_cancelled() {
                return Err(Fault::Cancelled);
            } else if start.elapsed() > limit {
                return Err(Fault::NeverStarted(limit));
            }
        }
    }

    pub(super) fn send(&mut self, mut bytes: &[u8], cancel: &Cancel) -> Result<(), Fault> {
        self.last_told = Instant::now();
        while !bytes.is_empty() {
            if cancel.is_cancelled() {
                return Err(Fault::Cancelled);
            } else if self.last_told.elapsed() > self.patience {
                return Err(Fault::Silent(self.patience));
            }
            bytes = &bytes[self.write(bytes)?..];
        }
        Ok(())
    }

    /// A worker that is gone shows when its stream is read, after what it last said.
    pub(super) fn tell(&mut self, order: Order) {
        let _ = self.write(&[order as u8]);
    }

    /// Shows the worker that this side lives, when that is due.
    pub(super) fn beat(&mut self) {
        if self.last_told.elapsed() > self.patience / BEATS {
            self.tell(Order::GoOn);
        }
    }

    /// Copies to `sink` all that comes before `message`, which the worker owes now.
    pub(super) fn wait_for(
        &mut self,
        message: Message,
        sink: &mut dyn Write,
        cancel: &Cancel,
    ) -> Result<(), Fault> {
        self.last_progress = Instant::now();
        loop {
            if let Some(heard) = self.poll(sink)? {
                return expect(heard, message);
            } else if cancel.is_cancelled() {
                return Err(Fault::Cancelled);
            } else if self.last_progress.elapsed() > self.patience {
                return Err(Fault::Silent(self.patience));
            }
            self.beat();
        }
    }

    /// Waits for one tick at most, and copies to `sink` what comes before the next message.
    pub(super) fn poll(&mut self, sink: &mut dyn Write) -> Result<Option<Message>, Fault> {
        if let Some(message) = self.next_message(sink)? {
            return Ok(Some(message));
        }
        let length = self.launcher.read(&mut self.inbox, TICK)?;
        let has_heard = length.ok_or(Fault::Lost)? > 0;
        let message = self.next_message(sink);
        if has_heard {
            self.last_heard = Instant::now();
        }
        message
    }

    /// Whether signs of life go unanswered. `srun` can outlive its node by minutes, and say nothing.
    pub(super) fn is_silent(&self) -> bool {
        self.last_heard.elapsed() > self.patience
    }

    /// Ends the worker's input, which makes it clean up, and gives it `limit` for that. Gives the
    /// launcher's status if it ended in time, and what it had to complain of.
    pub(super) fn close(mut self, limit: Duration) -> (Option<ExitStatus>, String) {
        (self.launcher.finish(limit), self.launcher.last_words())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<usize, Fault> {
        let written = self.launcher.write(bytes, TICK).map_err(|_| Fault::Lost)?;
        if written > 0 {
            self.last_told = Instant::now();
        }
        Ok(written)
    }

    fn next_message(&mut self, sink: &mut dyn Write) -> Result<Option<Message>, Fault> {
        while let Some(line) = self.next_line(sink)? {
            if line != "alive" {
                return parse(&line).map(Some).ok_or(Fault::OutOfTurn(line));
            }
        }
        Ok(None)
    }

    /// Passes on what comes before the token, and gives the line after it once that is whole.
    fn next_line(&mut self, sink: &mut dyn Write) -> io::Result<Option<String>> {
        let token = self.token.as_bytes();
        let start = memmem::find(&self.inbox, token).unwrap_or_else(|| {
            let mut lengths = (1..token.len()).rev();
            let partial = lengths.find(|&length| self.inbox.ends_with(&token[..length]));
            self.inbox.len() - partial.unwrap_or(0)
        });
        sink.write_all(&self.inbox[..start])?;
        self.inbox.drain(..start);
        if start > 0 {
            self.last_progress = Instant::now();
        }
        let rest = self.inbox.get(token.len()..).unwrap_or_default();
        let rest = &rest[..rest.len().min(LONGEST_MESSAGE)];
        let end = match memchr(b'\n', rest) {
            Some(newline) => newline + 1,
            None if rest.len() == LONGEST_MESSAGE => LONGEST_MESSAGE,
            None => return Ok(None),
        };
        let line = String::from_utf8_lossy(&rest[..end]).trim().to_owned();
        self.inbox.drain(..token.len() + end);
        Ok(Some(line))
    }
}

fn expect(heard: Message, expected: Message) -> Result<(), Fault> {
    match heard == expected {
        true => Ok(()),
        false => Err(heard.out_of_turn()),
    }
}

impl Message {
    pub(super) fn out_of_turn(self) -> Fault {
        Fault::OutOfTurn(format!("{self:?}"))
    }
}

fn parse(line: &str) -> Option<Message> {
    Some(match line.split(' ').collect::<Vec<_>>()[..] {
        ["ready"] => Message::Ready,
        ["running"] => Message::Running,
        ["ended", status, how, leftovers] => Message::Ended {
            status: status.parse().ok()?,
            how: match how {
                "by-itself" => How::ByItself,
                "stopped" => How::Stopped,
                "no-folder" => How::NoFolder,
                "no-program" => How::NoProgram,
                _ => return None,
            },
            leaked: leftovers == "some",
        },
        ["done"] => Message::Done,
        _ => return None,
    })
}
