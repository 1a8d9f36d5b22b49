use std::fs::{self, File};
use std::io::Read;
use std::thread;
use std::time::{Duration, Instant};

use memchr::memmem;
use rustix::io::Errno;
use rustix::process::{
    Pid, PidfdFlags, Signal, kill_process, kill_process_group, pidfd_open, pidfd_send_signal,
};

use crate::token::MARKER_VARIABLE;

/// How long to go on with survivors that keep forking or are slow to die.
const PATIENCE: Duration = Duration::from_secs(2);
/// How long to wait for a process that is loading another program.
const EXEC_TIME: Duration = Duration::from_millis(500);
/// The kernel's flags for a task that is already on its way out, and for one of its own.
const PF_EXITING: u64 = 0x4;
const PF_KTHREAD: u64 = 0x20_0000;

/// Kills the group that `leader` leads and every younger process that carries `marker`, and says
/// whether any of them but the leader was alive.
pub(super) fn kill(leader: Pid, marker: &str) -> bool {
    let entry = format!("{MARKER_VARIABLE}={marker}\0");
    let leader_status = Status::of(leader);
    let sweep = || leader_status.is_some_and(|first| sweep(leader, first.started, &entry));
    let found = sweep();
    let _ = kill_process_group(leader, Signal::KILL);
    let start = Instant::now();
    while found && sweep() && start.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(1));
    }
    found
}

/// Kills the marked processes outside the group, and says whether the run has any survivor.
fn sweep(leader: Pid, since: u64, entry: &str) -> bool {
    let mut found = false;
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let number = process.file_name().to_str().and_then(|n| n.parse().ok());
        let Some(pid) = number.and_then(Pid::from_raw).filter(|pid| *pid != leader) else {
            continue;
        };
        if let Some(status) = Status::of(pid).filter(|s| s.alive && s.started >= since) {
            found |= status.group == leader.as_raw_pid() || kill_if_marked(pid, entry);
        }
    }
    found
}

fn kill_if_marked(pid: Pid, entry: &str) -> bool {
    // Opened before the look, so that the signal cannot reach a later owner of the id.
    let handle = pidfd_open(pid, PidfdFlags::empty());
    let marked = is_marked(pid, entry);
    if marked {
        let _ = match handle {
            Ok(handle) => pidfd_send_signal(handle, Signal::KILL),
            Err(Errno::SRCH) => Ok(()),
            // An old kernel, or a container that forbids the call.
            Err(_) => kill_process(pid, Signal::KILL),
        };
    }
    marked
}

fn is_marked(pid: Pid, entry: &str) -> bool {
    let start = Instant::now();
    while let Ok(environment) = fs::read(format!("/proc/{pid}/environ")) {
        if memmem::find(&environment, entry.as_bytes()).is_some() {
            return true;
        }
        // In the middle of an exec, the environment reads as empty or cut short.
        let whole = |status: Status| status.environment == Some(environment.len() as u64);
        let settled = Status::of(pid).is_none_or(|status| !status.alive || whole(status));
        if settled || start.elapsed() > EXEC_TIME {
            break;
        }
        thread::sleep(Duration::from_millis(1));
    }
    false
}

#[derive(Clone, Copy)]
struct Status {
    alive: bool,
    group: i32,
    /// In clock ticks since boot.
    started: u64,
    /// Its size, once the program is loaded.
    environment: Option<u64>,
}

impl Status {
    fn of(pid: Pid) -> Option<Self> {
        let mut line = [0; 2048];
        let mut file = File::open(format!("/proc/{pid}/stat")).ok()?;
        let length = file.read(&mut line).ok()?;
        // The second field is the process's name in parentheses, and may hold any byte.
        let after_name = memchr::memrchr(b')', &line[..length])? + 1;
        let rest = str::from_utf8(&line[after_name..length]).ok()?;
        let fields: Vec<_> = rest.split_ascii_whitespace().collect();
        let number = |field: usize| fields.get(field - 3)?.parse::<u64>().ok();
        let (group, flags, started, code) = (number(5)?, number(9)?, number(22)?, number(26)?);
        let environment = number(51)?.checked_sub(number(50)?);
        Some(Self {
            alive: flags & (PF_EXITING | PF_KTHREAD) == 0,
            group: group.try_into().ok()?,
            started,
            environment: environment.filter(|_| code != 0),
        })
    }
}
