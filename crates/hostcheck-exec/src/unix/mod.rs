//! All that depends on the operating system: starting, watching and signalling processes, and
//! carrying folders.

mod launcher;
mod pack;
#[cfg_attr(target_os = "linux", path = "survivors_linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "survivors_other.rs")]
mod survivors;
mod unpack;
mod watchdog;

use std::io::{self, PipeReader, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Child, Stdio};
use std::thread;
use std::time::Duration;

use camino::Utf8PathBuf;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Access, access};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid,
};

pub(crate) use self::launcher::Launcher;
pub(crate) use self::pack::pack;
pub(crate) use self::unpack::unpack;
use self::watchdog::Watchdog;
use crate::token::{self, MARKER_VARIABLE};
use crate::{Command, Ending};

/// A running command and everything that it started. Dropping it kills them.
pub(crate) struct Process {
    /// Reaped last, so that its id, which is also the group's, cannot pass to another process.
    child: Option<Child>,
    pid: Pid,
    marker: String,
    /// `None` once every writer has closed it.
    output: Option<PipeReader>,
    /// Closes when the child exits; `None` once that was seen.
    exit: Option<PipeReader>,
    buffer: Vec<u8>,
    watchdog: Option<Watchdog>,
    killed: bool,
}

impl Process {
    pub(crate) fn spawn(command: &Command) -> io::Result<Self> {
        let marker = token::unique();
        let (output, output_writer) = io::pipe()?;
        let (exit, exit_writer) = io::pipe()?;
        let child = spawn_when_not_busy(
            process::Command::new(locate(command)?)
                .arg0(command.program())
                .args(command.argv.iter().skip(1))
                .current_dir(&command.cwd)
                .env_clear()
                .envs(&command.env)
                .env(MARKER_VARIABLE, &marker)
                .stdin(Stdio::null())
                .stdout(output_writer.try_clone()?)
                .stderr(output_writer)
                .process_group(0),
        )?;
        let pid = Pid::from_child(&child);
        let process = Self {
            child: Some(child),
            pid,
            marker,
            output: Some(output),
            exit: Some(exit),
            buffer: vec![0; 64 << 10],
            watchdog: Watchdog::start(pid, Signal::KILL),
            killed: false,
        };
        thread::Builder::new().spawn(move || {
            let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
            let _ = retry_on_intr(|| waitid(WaitId::Pid(pid), options));
            drop(exit_writer);
        })?;
        Ok(process)
    }

    pub(crate) fn has_exited(&self) -> bool {
        self.exit.is_none()
    }

    pub(crate) fn output_is_closed(&self) -> bool {
        self.output.is_none()
    }

    /// Waits at most `limit` for output or for the exit, and copies one read's worth to `sink`.
    pub(crate) fn pump(&mut self, limit: Duration, sink: &mut dyn Write) -> io::Result<()> {
        let [has_output, exited] = readable([&self.output, &self.exit], limit)?;
        if exited {
            self.exit = None;
        }
        if has_output && let Some(pipe) = &mut self.output {
            match pipe.read(&mut self.buffer) {
                Ok(0) => self.output = None,
                Ok(length) => sink.write_all(&self.buffer[..length])?,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Asks the group to end, waking any member that is stopped.
    pub(crate) fn terminate(&self) {
        for signal in [Signal::TERM, Signal::CONT] {
            let _ = kill_process_group(self.pid, signal);
        }
    }

    /// Kills whatever is left of the run, and says whether anything had outlived the command.
    pub(crate) fn kill(&mut self) -> bool {
        self.killed = true;
        self.watchdog = None;
        let found = survivors::kill(self.pid, &self.marker);
        // The command may have moved itself to another group.
        let _ = kill_process(self.pid, Signal::KILL);
        found && self.has_exited()
    }

    /// Reaps a command that has exited.
    pub(crate) fn ending(mut self) -> io::Result<Ending> {
        let status = self.child.take().ok_or(Errno::CHILD)?.wait()?;
        let exited = status.code().map(Ending::Exited);
        exited
            .or(status.signal().map(Ending::Signalled))
            .ok_or_else(|| io::Error::other(format!("it ended with {status}")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.killed {
            self.kill();
        }
        if let Some(mut child) = self.child.take()
            && matches!(child.try_wait(), Ok(None))
        {
            // A process that is stuck in the kernel must not hold the caller.
            let _ = thread::Builder::new().spawn(move || child.wait());
        }
    }
}

fn readable<const N: usize>(
    pipes: [&Option<PipeReader>; N],
    limit: Duration,
) -> io::Result<[bool; N]> {
    let open = pipes.iter().filter_map(|pipe| pipe.as_ref());
    let mut watched: Vec<_> = open.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    let limit = Timespec::try_from(limit).map_err(io::Error::other)?;
    match poll(&mut watched, Some(&limit)) {
        Ok(_) | Err(Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let mut ready = watched.iter().map(|pipe| !pipe.revents().is_empty());
    Ok(pipes.map(|pipe| pipe.is_some() && ready.next() == Some(true)))
}

/// Finds the program as a shell in the command's directory and environment would.
fn locate(command: &Command) -> io::Result<Utf8PathBuf> {
    if !command.cwd.is_dir() {
        return Err(command.missing_folder());
    }
    let cwd = camino::absolute_utf8(&command.cwd)?;
    let program = command.program();
    let found = if program.contains('/') {
        Some(cwd.join(program)).filter(|path| path.exists())
    } else {
        let folders = command.search_path().split(':');
        folders
            .map(|folder| cwd.join(folder).join(program))
            .find(|path| path.is_file() && access(path.as_str(), Access::EXEC_OK).is_ok())
    };
    found.ok_or_else(|| command.missing_program())
}

/// A program that was just written is busy while another thread's child, between its fork and its
/// exec, still holds the descriptor that wrote it.
fn spawn_when_not_busy(command: &mut process::Command) -> io::Result<Child> {
    for attempt in 0..10 {
        match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                thread::sleep(Duration::from_millis(1 << attempt));
            }
            outcome => return outcome,
        }
    }
    command.spawn()
}
