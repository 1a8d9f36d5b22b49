use std::io::{self, Write};
use std::time::{Duration, Instant};
use std::{fs, process, thread};

use hostcheck_exec::{BoundedOutput, Cancel, Command, Executor, Exit};
use hostcheck_testkit::Scratch;

/// Longer than any test should take, and shorter than the sleeps that must be cut off.
pub(crate) const AMPLE: Duration = Duration::from_secs(200);

pub(crate) fn shell(script: &str, folder: &Scratch) -> Command {
    Command::new(["sh", "-c", script], folder.path(), AMPLE)
}

pub(crate) fn run(executor: &dyn Executor, command: &Command) -> (Exit, String) {
    let mut output = BoundedOutput::default();
    let exit = executor.execute(command, &mut output).unwrap();
    (exit, output.text())
}

/// Runs a command and cancels it once it has written something, so that no test guesses a delay.
pub(crate) fn cancel_when_ready(executor: &dyn Executor, command: &Command) -> (Exit, String) {
    struct Trigger(Cancel, BoundedOutput);
    impl Write for Trigger {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.cancel();
            self.1.write(bytes)
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut trigger = Trigger(command.cancel.clone(), BoundedOutput::default());
    let exit = executor.execute(command, &mut trigger).unwrap();
    (exit, trigger.1.text())
}

/// Waits for the process whose id is in the file `pid` to end.
pub(crate) fn assert_ends(folder: &Scratch) {
    let pid = fs::read_to_string(folder.join("pid")).unwrap();
    let start = Instant::now();
    while is_running(pid.trim()) {
        assert!(start.elapsed() < AMPLE / 4, "process {pid} survived");
        thread::sleep(Duration::from_millis(10));
    }
}

fn is_running(pid: &str) -> bool {
    let state = if cfg!(target_os = "linux") {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        stat.rsplit(')').next().unwrap().to_owned()
    } else {
        let ps = process::Command::new("ps")
            .args(["-o", "stat=", "-p", pid])
            .output();
        String::from_utf8(ps.unwrap().stdout).unwrap()
    };
    state.trim().starts_with(|state| state != 'Z')
}

/// Starts a daemon in a session of its own, and returns once it is there.
#[cfg(target_os = "linux")]
pub(crate) const DAEMON: &str = "setsid sh -c 'echo $$ > pid; exec sleep 600' >/dev/null 2>&1 &
    until [ -s pid ]; do sleep 0.01; done";
