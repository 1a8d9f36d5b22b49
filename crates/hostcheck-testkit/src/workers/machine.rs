use std::fs::{self, File};
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};

const NAMESPACES: &str = "--mount --uts --pid --fork --kill-child --mount-proc";
const START_TIME: Duration = Duration::from_secs(60);

/// Servers with mounts and processes of their own. Their first process waits for the end of its
/// input, and the kernel ends the others with it.
#[derive(Debug)]
pub(super) struct Machine {
    child: Mutex<Child>,
    log: Utf8PathBuf,
}

impl Machine {
    /// Runs `script` in `folder`, as the root of these namespaces. It starts each server with
    /// `serve`, and finds `arguments` in `$1` and on.
    pub(super) fn start(folder: &Utf8Path, name: &str, script: &str, arguments: &[&str]) -> Self {
        let log = folder.join(format!("{name}.log"));
        let output = File::create(&log).expect("a log");
        // Not with `&`, which would make the servers ignore SIGINT.
        let serve =
            r#"serve() { setsid -f sh -c '"$@"; echo "server ended"' sh "$@" </dev/null; }"#;
        let child = unshare()
            .args(["sh", "-ec", &format!("{serve}\n{script}\nread -r _"), "sh"])
            .args(arguments)
            .current_dir(folder)
            .env_clear()
            .env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin")
            .stdin(Stdio::piped())
            .stdout(output.try_clone().expect("a log"))
            .stderr(output)
            .spawn()
            .expect("unshare starts");
        Self {
            child: Mutex::new(child),
            log,
        }
    }

    /// Waits until `is_up` says so of the log, or gives the log where a server has ended.
    pub(super) fn wait_until(&self, is_up: impl Fn(&str) -> bool) -> Result<(), String> {
        let start = Instant::now();
        loop {
            let log = fs::read_to_string(&self.log).unwrap_or_default();
            let status = self.child.lock().expect("a child").try_wait();
            let has_ended = log.contains("server ended") || !matches!(status, Ok(None));
            if has_ended || start.elapsed() > START_TIME {
                return Err(log);
            } else if is_up(&log) {
                return Ok(());
            }
            thread::sleep(Duration::from_millis(50));
        }
    }

    pub(super) fn stop(&self) {
        // `wait` closes the input first.
        let _ = self.child.lock().map(|mut child| child.wait());
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.stop();
    }
}

/// A kernel that forbids the namespaces skips the test under `CI=true` too, as it does for `bwrap`.
pub(super) fn is_possible() -> bool {
    let trial = unshare().arg("true").output().expect("unshare starts");
    if !trial.status.success() {
        let cause = String::from_utf8_lossy(&trial.stderr);
        let _ = writeln!(io::stderr(), "skipping a worker test: {}", cause.trim());
    }
    trial.status.success()
}

/// What `id` prints of this process.
pub(super) fn id(option: &str) -> String {
    let output = Command::new("id").arg(option).output().expect("id starts");
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

fn unshare() -> Command {
    let mut command = Command::new("unshare");
    command.args((id("-u") != "0").then_some("--map-root-user"));
    command.args(NAMESPACES.split(' '));
    command
}
