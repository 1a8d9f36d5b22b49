//! Deadlines, cancellations, and the death of either side.

use std::io::{self, BufRead, BufReader, ErrorKind};
use std::process::{self, Child, Stdio};
use std::time::Duration;
use std::{env, fs};

use hostcheck_exec::{Ending, Executor, RemoteExecutor};
use hostcheck_testkit::Scratch;
use hostcheck_testkit::workers::Worker;

use super::{
    PATIENCE, assert_tidy, eventually, executor, failure, hidden, ps_shows, shell, stubborn, tag,
    when_ready,
};
use crate::support::run;

through_both!(
    the_deadline_ends_the_far_side_and_brings_reports_back,
    a_cancellation_ends_the_far_side,
    a_worker_that_dies_is_an_error_and_changes_nothing,
    the_death_of_the_harness_ends_the_far_side,
);

fn the_deadline_ends_the_far_side_and_brings_reports_back(worker: &Worker) {
    let stage = hidden(worker, "stage");
    let script = "trap 'echo half > report; exit 0' TERM; sleep 600 & wait";
    let mut command = shell(&format!("{script}; : {}", tag(worker)), &stage);
    // On a busy machine the deadline may come before the trap is set.
    command.timeout = Duration::from_millis(500);
    while !stage.join("report").exists() {
        assert!(command.timeout < Duration::from_secs(60), "no report came");
        assert_eq!(run(&executor(worker), &command).0.ending, Ending::TimedOut);
        command.timeout *= 4;
    }
    assert_tidy(worker);
}

fn a_cancellation_ends_the_far_side(worker: &Worker) {
    let stage = Scratch::new();
    for executor in [executor(worker), executor(worker).shared_file_system()] {
        let command = shell(&stubborn(worker), stage.path());
        let exit = when_ready(&executor, &command, || command.cancel.cancel());
        assert_eq!(exit.unwrap().ending, Ending::Cancelled);
        assert_tidy(worker);
    }
}

fn a_worker_that_dies_is_an_error_and_changes_nothing(worker: &Worker) {
    let stage = hidden(worker, "stage");
    fs::write(stage.join("kept"), "").unwrap();
    let mut command = shell("rm kept; echo ready; sleep 600", &stage);
    // The loss must be noticed without the help of a deadline.
    command.timeout = Duration::MAX;
    let executor = executor(worker).patience(PATIENCE);
    let error = when_ready(&executor, &command, || worker.crash()).unwrap_err();
    assert!(error.to_string().contains("the worker"), "{error}");
    assert!(stage.join("kept").exists());
}

fn the_death_of_the_harness_ends_the_far_side(worker: &Worker) {
    let mut harness = start_a_harness(worker);
    let mut lines = BufReader::new(harness.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("ready")));
    harness.kill().unwrap();
    harness.wait().unwrap();
    assert_tidy(worker);
}

/// Runs [`a_harness`] in a process of its own.
pub(super) fn start_a_harness(worker: &Worker) -> Child {
    process::Command::new(env::current_exe().unwrap())
        .args(["--exact", "remote::endings::a_harness", "--ignored"])
        .envs(&worker.env)
        .env("DESTINATION", worker.destination.as_deref().unwrap_or(""))
        .env("OPTIONS", worker.options.join("\n"))
        .env("JOBS", worker.jobs())
        .env("STAGE", hidden(worker, "stage"))
        .env("SCRIPT", stubborn(worker))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
#[ignore = "other tests start it, and kill it"]
fn a_harness() {
    let variable = |name| env::var(name).unwrap();
    let Ok(options) = env::var("OPTIONS") else {
        return;
    };
    let executor = match &*variable("DESTINATION") {
        "" => RemoteExecutor::slurm(options.lines()).env("SLURM_CONF", variable("SLURM_CONF")),
        destination => RemoteExecutor::ssh(destination, options.lines()),
    };
    let command = shell(&variable("SCRIPT"), variable("STAGE"));
    let executor = executor.jobs_in(variable("JOBS"));
    let outcome = executor.execute(&command, &mut io::stdout());
    panic!("it was not killed: {outcome:?}");
}

#[test]
fn a_worker_that_hears_nothing_ends_the_command_and_gives_no_status() {
    let Some(worker) = Worker::ssh() else { return };
    let command = shell(&stubborn(&worker), hidden(&worker, "stage"));
    // While it writes the output this side sends no sign of life, as if the network were cut.
    let outcome = when_ready(&executor(&worker).patience(PATIENCE), &command, || {
        assert_tidy(&worker);
    });
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::ConnectionAborted);
}

#[test]
fn a_command_may_be_silent_for_longer_than_the_patience() {
    let Some(worker) = Worker::ssh() else { return };
    let script = format!("sleep {}; exit 3", PATIENCE.as_secs() + 2);
    let command = shell(&script, hidden(&worker, "stage"));
    let (exit, _) = run(&executor(&worker).patience(PATIENCE), &command);
    assert_eq!(exit.ending, Ending::Exited(3));
}

#[test]
fn a_deadline_that_passes_on_a_frozen_worker_is_no_timeout() {
    let Some(worker) = Worker::ssh() else { return };
    let stage = Scratch::new();
    let script = format!("kill -STOP $PPID; sleep 600; : {}", tag(&worker));
    let mut command = shell(&script, stage.path());
    command.timeout = PATIENCE / 2;
    let executor = executor(&worker).shared_file_system().patience(PATIENCE);
    let error = failure(&executor, &command);
    assert!(error.to_string().contains("did not answer"), "{error}");
    eventually("the command has ended", || !ps_shows(&tag(&worker)));
}

#[test]
fn a_refused_login_is_an_error_in_the_launchers_words() {
    let Some(mut worker) = Worker::ssh() else {
        return;
    };
    let command = shell("true", hidden(&worker, "stage"));
    worker.destination = Some("stranger@127.0.0.1".to_owned());
    let error = failure(&executor(&worker), &command);
    assert!(error.to_string().contains("Permission denied"), "{error}");

    worker.crash();
    let error = failure(&executor(&worker), &command);
    assert_eq!(error.kind(), ErrorKind::NotConnected);
    assert!(error.to_string().contains("refused"), "{error}");
}
