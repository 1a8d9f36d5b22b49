//! `RemoteExecutor`, against a real `sshd` and a real Slurm.

#![cfg(target_os = "linux")]

use std::io::{self, Write};
use std::time::{Duration, Instant};
use std::{fs, thread};

use camino::Utf8PathBuf;
use hostcheck_exec::{Command, ExecError, Executor, Exit, RemoteExecutor};
use hostcheck_testkit::workers::Worker;

use crate::support::AMPLE;

/// Makes a test through each launcher of each of these functions.
macro_rules! through_both {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            use hostcheck_testkit::workers::Worker;

            #[test]
            fn ssh() {
                Worker::ssh().inspect(super::$case);
            }

            #[test]
            fn slurm() {
                Worker::slurm().inspect(super::$case);
            }
        }
    )*};
}

mod carrying;
mod commands;
mod endings;
mod hostile;
mod queue;

/// Long enough for a busy machine to answer in.
const PATIENCE: Duration = Duration::from_secs(8);

fn executor_with(worker: &Worker, options: &[&str]) -> RemoteExecutor {
    let options = options.iter().copied();
    let options = options.chain(worker.options.iter().map(String::as_str));
    let mut executor = match &worker.destination {
        Some(destination) => RemoteExecutor::ssh(destination, options),
        None => RemoteExecutor::slurm(options),
    };
    for (name, value) in &worker.env {
        executor = executor.env(name, value);
    }
    executor.jobs_in(worker.jobs()).start_within(AMPLE)
}

fn executor(worker: &Worker) -> RemoteExecutor {
    executor_with(worker, &[])
}

/// A folder that the worker does not have.
fn hidden(worker: &Worker, name: &str) -> Utf8PathBuf {
    let folder = worker.hidden().join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn shell(script: &str, folder: impl Into<Utf8PathBuf>) -> Command {
    Command::new(["sh", "-c", script], folder, AMPLE)
}

fn failure(executor: &RemoteExecutor, command: &Command) -> ExecError {
    executor.execute(command, &mut Vec::new()).unwrap_err()
}

/// Runs `command`, and calls `act` once it has written something.
fn when_ready(
    executor: &RemoteExecutor,
    command: &Command,
    act: impl FnOnce(),
) -> Result<Exit, ExecError> {
    struct Trigger<F>(Option<F>);
    impl<F: FnOnce()> Write for Trigger<F> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            if let Some(act) = self.0.take() {
                act();
            }
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut trigger = Trigger(Some(act));
    let outcome = executor.execute(command, &mut trigger);
    assert!(trigger.0.is_none(), "it wrote nothing: {outcome:?}");
    outcome
}

#[track_caller]
fn eventually(what: &str, is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < AMPLE / 4, "never so: {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

/// Whether `ps` would show `text` in any process's arguments. It sees the worker's processes too.
fn ps_shows(text: &str) -> bool {
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let mut lines = processes.filter_map(|it| fs::read(it.path().join("cmdline")).ok());
    lines.any(|line| String::from_utf8_lossy(&line).contains(text))
}

/// A word for the arguments of this worker's commands, by which [`assert_tidy`] finds them.
fn tag(worker: &Worker) -> String {
    format!("tag-{}", worker.jobs().as_str().replace('/', "-"))
}

/// A shell line that says `ready` from a daemon, and then waits, deaf to `SIGTERM`.
fn stubborn(worker: &Worker) -> String {
    let tag = tag(worker);
    format!("trap '' TERM; setsid sh -c 'echo ready; sleep 600; :' {tag} & sleep 600; :")
}

fn jobs(worker: &Worker) -> usize {
    fs::read_dir(worker.jobs()).unwrap().count()
}

#[track_caller]
fn assert_tidy(worker: &Worker) {
    eventually("the command has ended", || !ps_shows(&tag(worker)));
    eventually("the job's folder is gone", || jobs(worker) == 0);
    if worker.destination.is_none() {
        let queue = || worker.ask_slurm("squeue", &["--noheader"]);
        eventually("the queue is empty", || queue().is_empty());
    }
}
