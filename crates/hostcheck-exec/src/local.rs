use std::io::{self, Write};
use std::time::{Duration, Instant};

use crate::os::Process;
use crate::{Command, Ending, ExecError, Executor, Exit};

/// How often a silent command's cancellation flag is read. Output and exit wake the watcher at once.
const CANCEL_INTERVAL: Duration = Duration::from_millis(25);
/// How long a process that outlives the command, such as a `tee`, may go on writing.
const LINGER: Duration = Duration::from_millis(500);
/// How long killed processes have to die and to let go of the pipe.
const DRAIN: Duration = Duration::from_secs(2);

/// Runs commands on this machine, as the current user. It is not a sandbox.
///
/// A command gets a process group of its own and exactly its own environment, plus the variable
/// `HOSTCHECK_RUN`, whose value is unique to the run. At its deadline or cancellation it is sent
/// `SIGTERM`, then `SIGKILL` after a grace period. However it ends, the group is killed, and on
/// Linux so is every process that left the group but still carries that value. The group is also
/// killed if this process dies.
#[derive(Clone, Debug)]
pub struct LocalExecutor {
    grace: Duration,
}

impl LocalExecutor {
    /// An executor with a grace period of two seconds.
    pub fn new() -> Self {
        Self {
            grace: Duration::from_secs(2),
        }
    }

    /// Sets the time between `SIGTERM` and `SIGKILL`.
    #[must_use]
    pub fn grace(mut self, grace: Duration) -> Self {
        self.grace = grace;
        self
    }

    fn run(&self, command: &Command, output: &mut dyn Write) -> io::Result<Exit> {
        command.validate()?;
        if command.cancel.is_cancelled() {
            return Ok(Exit::new(Ending::Cancelled));
        }
        let mut process = Process::spawn(command)?;
        let stopped = watch(&mut process, command, output)?;
        if stopped.is_some() {
            process.terminate();
        }
        let patience = stopped.map_or(LINGER, |_| self.grace);
        settle(&mut process, patience, output)?;
        let survivors = process.kill();
        let settled = settle(&mut process, DRAIN, output)?;
        Ok(Exit {
            ending: stopped.map_or_else(|| process.ending(), Ok)?,
            leaked: survivors || !settled,
        })
    }
}

impl Default for LocalExecutor {
    fn default() -> Self {
        Self::new()
    }
}

impl Executor for LocalExecutor {
    fn execute(&self, command: &Command, output: &mut dyn Write) -> Result<Exit, ExecError> {
        self.run(command, output)
            .map_err(|cause| command.error(cause))
    }

    fn name(&self) -> String {
        "local".to_owned()
    }
}

/// Copies output until the command exits, or gives the reason to stop it.
fn watch(
    process: &mut Process,
    command: &Command,
    output: &mut dyn Write,
) -> io::Result<Option<Ending>> {
    let start = Instant::now();
    loop {
        let left = command.timeout.saturating_sub(start.elapsed());
        process.pump(left.min(CANCEL_INTERVAL), output)?;
        if process.has_exited() {
            return Ok(None);
        } else if command.cancel.is_cancelled() {
            return Ok(Some(Ending::Cancelled));
        } else if left.is_zero() {
            return Ok(Some(Ending::TimedOut));
        }
    }
}

/// Copies output for at most `limit`, and says whether the command exited and its pipe closed.
fn settle(process: &mut Process, limit: Duration, output: &mut dyn Write) -> io::Result<bool> {
    let start = Instant::now();
    let mut expired = false;
    while !process.has_exited() || !process.output_is_closed() {
        if expired {
            return Ok(false);
        }
        let left = limit.saturating_sub(start.elapsed());
        process.pump(left.min(DRAIN), output)?;
        expired = left.is_zero();
    }
    Ok(true)
}
