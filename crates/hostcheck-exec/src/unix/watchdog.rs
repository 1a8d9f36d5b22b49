use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal};

/// Signals a process group if this process dies first. A group of its own is out of reach of the
/// terminal's Ctrl-C, so a hanging suite would otherwise outlive its harness and its deadline.
pub(super) struct Watchdog(Child);

impl Watchdog {
    /// `None` where there is no shell to run it.
    pub(super) fn start(group: Pid, signal: Signal) -> Option<Self> {
        // Nothing is ever written to its input, which closes when this process ends.
        let script = format!("read line; kill -{} -{group}", signal.as_raw());
        let child = Command::new("/bin/sh")
            .args(["-c", &script])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn();
        child.ok().map(Self)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
