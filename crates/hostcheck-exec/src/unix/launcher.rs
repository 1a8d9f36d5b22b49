//! A process such as `ssh`, whose input and output lead to a worker.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{self, Child, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};
use rustix::process::{Pid, Signal, kill_process_group};

use super::locate;
use super::watchdog::Watchdog;
use crate::{BoundedOutput, Command};

/// How long a launcher has to withdraw its job after `SIGTERM`.
const GRACE: Duration = Duration::from_secs(5);
const TICK: Duration = Duration::from_millis(2);

/// Dropping it ends the launcher. What left its group stays: a connection that `ssh` shares is one.
pub(crate) struct Launcher {
    /// Each of its pipes is taken away once it is closed.
    child: Child,
    buffer: Vec<u8>,
    complaints: BoundedOutput,
    /// Withdraws a job from the queue if this process dies. A worker needs none, as its input ends.
    watchdog: Option<Watchdog>,
    is_reached: bool,
}

impl Launcher {
    pub(crate) fn spawn(command: &Command) -> io::Result<Self> {
        let child = process::Command::new(locate(command)?)
            .args(command.argv.iter().skip(1))
            .current_dir(&command.cwd)
            .env_clear()
            .envs(&command.env)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0)
            .spawn()?;
        let launcher = Self {
            watchdog: Watchdog::start(Pid::from_child(&child), Signal::TERM),
            child,
            buffer: vec![0; 64 << 10],
            complaints: BoundedOutput::new(0, 1024),
            is_reached: false,
        };
        if let Some(input) = &launcher.child.stdin {
            ioctl_fionbio(input, true)?;
        }
        Ok(launcher)
    }

    /// From here on a signal would make `srun` kill the job before that has tidied up.
    pub(crate) fn has_reached_the_worker(&mut self) {
        self.watchdog = None;
        self.is_reached = true;
    }

    /// Writes what fits within `limit`, which may be nothing.
    pub(crate) fn write(&mut self, bytes: &[u8], limit: Duration) -> io::Result<usize> {
        self.wait(PollFlags::OUT, limit)?;
        let input = self.child.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        match input.write(bytes) {
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                Ok(0)
            }
            written => written,
        }
    }

    /// Adds to `inbox` what comes within `limit`, and gives its length, or `None` at the end.
    pub(crate) fn read(
        &mut self,
        inbox: &mut Vec<u8>,
        limit: Duration,
    ) -> io::Result<Option<usize>> {
        let has_exited = self.child.try_wait()?.is_some();
        if !self.wait(PollFlags::IN, limit)? {
            // A process that the launcher left may hold the pipe open.
            return Ok((!has_exited && self.child.stdout.is_some()).then_some(0));
        }
        let length = read_some(&mut self.child.stdout, &mut self.buffer);
        inbox.extend_from_slice(&self.buffer[..length]);
        Ok(self.child.stdout.is_some().then_some(length))
    }

    /// Ends the input, and gives the launcher's status if it exits by itself within `limit`. One that
    /// has not reached a worker has nothing to wait for.
    pub(crate) fn finish(&mut self, limit: Duration) -> Option<ExitStatus> {
        self.child.stdin = None;
        let is_ending = self.is_reached || self.child.stdout.is_none();
        let status = self.exit_within(if is_ending { limit } else { Duration::ZERO });
        for signal in [Signal::TERM, Signal::KILL] {
            // Until it is reaped, its id cannot pass to another process.
            if matches!(self.child.try_wait(), Ok(None)) {
                let _ = kill_process_group(Pid::from_child(&self.child), signal);
                self.exit_within(GRACE);
            }
        }
        self.watchdog = None;
        status
    }

    /// The end of what the launcher, and through it the worker, wrote to standard error.
    pub(crate) fn last_words(&self) -> String {
        self.complaints.text()
    }

    fn exit_within(&mut self, limit: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            let status = self.child.try_wait().ok()?;
            let pause = if status.is_some() {
                Duration::ZERO
            } else {
                TICK
            };
            // Output is dropped, since a worker that cannot write does not end.
            match self.wait(PollFlags::IN, pause) {
                Ok(true) => drop(read_some(&mut self.child.stdout, &mut self.buffer)),
                Ok(false) => {}
                Err(_) => thread::sleep(pause),
            }
            if status.is_some() || start.elapsed() >= limit {
                return status;
            }
        }
    }

    /// Says whether the input can be written (`OUT`) or the output read (`IN`) within `limit`.
    /// Standard error is read meanwhile.
    fn wait(&mut self, direction: PollFlags, limit: Duration) -> io::Result<bool> {
        let wanted = match direction == PollFlags::OUT {
            true => self.child.stdin.as_ref().map(AsFd::as_fd),
            false => self.child.stdout.as_ref().map(AsFd::as_fd),
        };
        let errors = self.child.stderr.as_ref().map(AsFd::as_fd);
        let pipes = [(wanted, direction), (errors, PollFlags::IN)];
        let open = pipes
            .iter()
            .filter_map(|(pipe, flags)| Some(PollFd::new(pipe.as_ref()?, *flags)));
        let mut watched: Vec<_> = open.collect();
        let limit = Timespec::try_from(limit).map_err(io::Error::other)?;
        match poll(&mut watched, Some(&limit)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let mut ready = watched.iter().map(|pipe| !pipe.revents().is_empty());
        let [is_ready, has_complaint] =
            pipes.map(|(pipe, _)| pipe.is_some() && ready.next() == Some(true));
        if has_complaint {
            let length = read_some(&mut self.child.stderr, &mut self.buffer);
            self.complaints.write_all(&self.buffer[..length])?;
        }
        Ok(is_ready)
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        self.finish(GRACE);
    }
}

/// Reads from a pipe that is ready, and takes it away at its end.
fn read_some(pipe: &mut Option<impl Read>, buffer: &mut [u8]) -> usize {
    match pipe.as_mut().map(|pipe| pipe.read(buffer)) {
        Some(Ok(length @ 1..)) => return length,
        Some(Err(error)) if error.kind() == ErrorKind::Interrupted => {}
        _ => *pipe = None,
    }
    0
}
