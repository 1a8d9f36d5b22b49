//! What only Slurm has: a queue, and jobs that others end.

use std::io::ErrorKind;
use std::thread;
use std::time::Duration;

use hostcheck_exec::Ending;
use hostcheck_testkit::workers::Worker;

use super::endings::start_a_harness;
use super::{
    assert_tidy, eventually, executor, executor_with, failure, hidden, shell, tag, when_ready,
};
use crate::support::run;

/// With the partition down, jobs are taken and wait.
fn set_partition(worker: &Worker, state: &str) {
    let state = format!("State={state}");
    worker.ask_slurm("scontrol", &["update", "PartitionName=main", &state]);
}

fn wait_for_a_pending_job(worker: &Worker) {
    let states = || worker.ask_slurm("squeue", &["--noheader", "--format=%T"]);
    eventually("a job is pending", || states() == "PENDING");
}

#[test]
fn time_in_the_queue_is_not_the_commands() {
    let Some(worker) = Worker::slurm() else {
        return;
    };
    set_partition(&worker, "DOWN");
    let mut command = shell("echo ran", hidden(&worker, "stage"));
    command.timeout = Duration::from_secs(8);
    thread::scope(|scope| {
        let job = scope.spawn(|| run(&executor(&worker), &command));
        wait_for_a_pending_job(&worker);
        thread::sleep(command.timeout);
        set_partition(&worker, "UP");
        let (exit, output) = job.join().unwrap();
        assert_eq!((exit.ending, &*output), (Ending::Exited(0), "ran\n"));
    });
}

#[test]
fn a_job_that_does_not_start_leaves_the_queue() {
    let Some(worker) = Worker::slurm() else {
        return;
    };
    set_partition(&worker, "DOWN");
    let command = shell("true", hidden(&worker, "stage"));

    let error = failure(&executor_with(&worker, &["--partition=absent"]), &command);
    assert!(error.to_string().contains("nvalid partition"), "{error}");

    let error = failure(
        &executor(&worker).start_within(Duration::from_secs(1)),
        &command,
    );
    assert_eq!(error.kind(), ErrorKind::TimedOut);
    assert_tidy(&worker);

    let mut harness = start_a_harness(&worker);
    wait_for_a_pending_job(&worker);
    harness.kill().unwrap();
    harness.wait().unwrap();
    assert_tidy(&worker);

    thread::scope(|scope| {
        let job = scope.spawn(|| run(&executor(&worker), &command));
        wait_for_a_pending_job(&worker);
        command.cancel.cancel();
        assert_eq!(job.join().unwrap().0.ending, Ending::Cancelled);
    });
    assert_tidy(&worker);
}

#[test]
fn a_job_that_slurm_ends_is_an_error_whatever_the_command_then_exits_with() {
    let Some(worker) = Worker::slurm() else {
        return;
    };
    let script = format!(
        "trap 'exit 0' TERM; echo ready; sleep 600 & wait; : {}",
        tag(&worker)
    );
    let command = shell(&script, hidden(&worker, "stage"));
    let outcome = when_ready(&executor(&worker), &command, || {
        let job = worker.ask_slurm("squeue", &["--noheader", "--format=%i"]);
        worker.ask_slurm("scancel", &[&job]);
    });
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::ConnectionAborted);
    assert_tidy(&worker);
}
