//! The harness's half of one command. `worker.sh` is the other half.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, Write};
use std::time::{Duration, Instant};

use camino::Utf8Path;
use tempfile::TempPath;

use super::RemoteExecutor;
use super::channel::{Channel, How, Message, Order};
use super::fault::Fault;
use super::folders::Folders;
use super::script::script;
use crate::os::{self, Launcher};
use crate::{Cancel, Command, Ending, ExecError, Exit};

/// The time between `SIGTERM` and `SIGKILL`.
const GRACE: Duration = Duration::from_secs(2);
/// How long a caller that has cancelled, or has a fault to hear of, waits for the worker to tidy up.
const PARTING: Duration = Duration::from_secs(10);
/// The worker starts a few processes for each chunk, and must get a whole one within its patience.
const CHUNK_BYTES: usize = 2 << 20;
const SIGKILL: u8 = 9;

pub(super) fn run(
    remote: &RemoteExecutor,
    command: &Command,
    output: &mut dyn Write,
) -> Result<Exit, ExecError> {
    let failed = |fault: Fault| command.error(fault.explained(""));
    let folders = Folders::of(command, &remote.worker_has).map_err(failed)?;
    let proof = remote.is_shared.then(|| proof(command)).transpose();
    let proof = proof.map_err(|cause| command.error(cause))?;
    let token = Channel::token();
    let proof = proof.as_deref().and_then(Utf8Path::from_path);
    let script = script(remote, command, &folders, &token, proof).map_err(failed)?;
    let launcher = remote.launcher();
    let launched = Launcher::spawn(&launcher).map_err(|cause| launcher.error(cause))?;

    let mut session = Session {
        remote,
        command,
        folders: &folders,
        channel: Channel::new(launched, token, remote.patience),
    };
    let outcome = session.converse(&script, output);
    let (status, last_words) = session.channel.close(match outcome {
        Ok(_) => remote.patience,
        Err(Fault::Silent(_)) => Duration::ZERO,
        Err(_) => PARTING,
    });
    let fault = match outcome {
        Err(Fault::Cancelled) => return Ok(Exit::new(Ending::Cancelled)),
        Err(fault) => fault,
        // Slurm, for one, may have ended the command, and says so only in this way.
        Ok(_) if !status.is_some_and(|status| status.success()) => Fault::Lost,
        Ok((exit, None)) => return Ok(exit),
        // Only now, so that a worker that is lost leaves the folders as they were.
        Ok((exit, Some(changes))) => {
            let unpacked = os::unpack(BufReader::new(changes), &folders.carried);
            return unpacked
                .map(|()| exit)
                .map_err(|it| failed(Fault::Return(it)));
        }
    };
    Err(command.error(fault.explained(&last_words)))
}

/// A fresh file for the worker to find and remove. A folder of the same name is no proof of a shared
/// file system, and may hold other code.
fn proof(command: &Command) -> io::Result<TempPath> {
    let mut file = tempfile::Builder::new();
    let file = file.prefix(".hostcheck-").tempfile_in(aside(command))?;
    Ok(file.into_temp_path())
}

/// A folder for files of our own. In a closeout it is the scratch folder, where no test looks.
fn aside(command: &Command) -> &Utf8Path {
    let last = command.writable.iter().rfind(|folder| folder.is_dir());
    last.unwrap_or(&command.cwd)
}

struct Session<'a> {
    remote: &'a RemoteExecutor,
    command: &'a Command,
    folders: &'a Folders,
    channel: Channel,
}

impl Session<'_> {
    /// Gives the command's exit, and the archive of what it changed if the folders were carried.
    fn converse(
        &mut self,
        script: &str,
        output: &mut dyn Write,
    ) -> Result<(Exit, Option<File>), Fault> {
        let cancel = &self.command.cancel;
        self.channel
            .open(script, self.remote.start_within, cancel)?;
        if !self.remote.is_shared {
            self.send_folders()?;
        }
        let nowhere = &mut io::sink();
        self.channel.wait_for(Message::Running, nowhere, cancel)?;
        let exit = self.watch(output)?;
        if self.remote.is_shared {
            self.channel.wait_for(Message::Done, nowhere, cancel)?;
            return Ok((exit, None));
        }
        Ok((exit, Some(self.receive_changes()?)))
    }

    fn send_folders(&mut self) -> Result<(), Fault> {
        let cancel = &self.command.cancel;
        let mut chunks = Chunks {
            channel: &mut self.channel,
            cancel,
            fault: None,
        };
        let mut buffered = BufWriter::with_capacity(CHUNK_BYTES, &mut chunks);
        let packed = os::pack(&self.folders.carried, &mut buffered).and_then(|()| buffered.flush());
        drop(buffered.into_parts());
        packed.map_err(|cause| chunks.fault.unwrap_or(Fault::Send(cause)))?;
        self.channel.send(b"00000000", cancel)
    }

    /// Copies output until the command ends. It has timed out only if the worker says that it
    /// stopped the command: a worker that is frozen or cut off lets the deadline pass too.
    fn watch(&mut self, output: &mut dyn Write) -> Result<Exit, Fault> {
        let (command, patience, start) = (self.command, self.remote.patience, Instant::now());
        let (mut terminated, mut is_killed) = (None::<Instant>, false);
        let message = loop {
            if let Some(message) = self.channel.poll(output)? {
                break message;
            }
            let is_cancelled = command.cancel.is_cancelled();
            match terminated.map(|at| at.elapsed()) {
                None if is_cancelled || start.elapsed() >= command.timeout => {
                    self.channel.tell(Order::Terminate);
                    terminated = Some(Instant::now());
                }
                Some(since) if since > GRACE && !is_killed => {
                    self.channel.tell(Order::Kill);
                    is_killed = true;
                }
                Some(since) if since > GRACE * 2 && is_cancelled => return Err(Fault::Cancelled),
                Some(since) if since > GRACE + patience => return Err(Fault::Silent(patience)),
                _ if self.channel.is_silent() => return Err(Fault::Silent(patience)),
                _ => self.channel.beat(),
            }
        };
        let Message::Ended {
            status,
            how,
            leaked,
        } = message
        else {
            return Err(message.out_of_turn());
        };
        let ending = match how {
            _ if command.cancel.is_cancelled() => return Err(Fault::Cancelled),
            How::NoFolder => return Err(command.missing_folder().into()),
            How::NoProgram => return Err(command.missing_program().into()),
            How::Stopped if terminated.is_some() => Ending::TimedOut,
            How::Stopped => return Err(Fault::Lost),
            // A shell cannot tell the two apart, and a kill for want of memory is no test's failure.
            How::ByItself if status == 128 + SIGKILL => Ending::Signalled(SIGKILL.into()),
            How::ByItself => Ending::Exited(status.into()),
        };
        Ok(Exit { ending, leaked })
    }

    fn receive_changes(&mut self) -> Result<File, Fault> {
        let limit = self.remote.return_limit;
        let mut spool = Spool {
            file: tempfile::tempfile_in(aside(self.command)).map_err(Fault::Return)?,
            room: Some(limit),
        };
        let cancel = &self.command.cancel;
        match self.channel.wait_for(Message::Done, &mut spool, cancel) {
            Err(_) if spool.room.is_none() => return Err(Fault::TooLarge(limit)),
            Err(Fault::Io(cause)) => return Err(Fault::Return(cause)),
            other => other?,
        }
        spool.file.rewind()?;
        Ok(spool.file)
    }
}

/// Sends each write with its length before it.
struct Chunks<'a> {
    channel: &'a mut Channel,
    cancel: &'a Cancel,
    fault: Option<Fault>,
}

impl Write for Chunks<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let chunk = &bytes[..bytes.len().min(CHUNK_BYTES)];
        if self.fault.is_none() && !chunk.is_empty() {
            let length = format!("{:08}", chunk.len());
            let sent = self.channel.send(length.as_bytes(), self.cancel);
            self.fault = sent
                .and_then(|()| self.channel.send(chunk, self.cancel))
                .err();
        }
        match self.fault {
            None => Ok(chunk.len()),
            Some(_) => Err(io::ErrorKind::BrokenPipe.into()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A file without a name, which takes only so much.
struct Spool {
    file: File,
    /// `None` once more was offered.
    room: Option<u64>,
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.room = self.room.and_then(|it| it.checked_sub(bytes.len() as u64));
        self.room.ok_or(io::ErrorKind::FileTooLarge)?;
        self.file.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
