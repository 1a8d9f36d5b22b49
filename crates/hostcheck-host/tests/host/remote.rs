//! Whole closeouts on workers that do not have the stage.

use std::time::Duration;
use std::{env, fs, thread};

use camino::Utf8PathBuf;
use hostcheck_exec::RemoteExecutor;
use hostcheck_host::Closeout;
use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass};
use hostcheck_protocol::{FailureCause, InconclusiveCause};
use hostcheck_testkit::workers::Worker;
use hostcheck_testkit::{TestRepo, tools};

use crate::samples::Sample;
use crate::support::{BOTH, INHERITED, assert_ready, closeout, expect, testing_with};

fn executor(worker: &Worker) -> RemoteExecutor {
    let mut executor = match &worker.destination {
        Some(destination) => RemoteExecutor::ssh(destination, &worker.options),
        None => RemoteExecutor::slurm(&worker.options),
    };
    for (name, value) in &worker.env {
        executor = executor.env(name, value);
    }
    executor.jobs_in(worker.jobs())
}

/// An honest unit passes, and one that bends a test to a fault is refused for that very test.
fn judges(sample: Sample, worker: &Worker, toolchain: impl IntoIterator<Item = Utf8PathBuf>) {
    let executor = toolchain
        .into_iter()
        .fold(executor(worker), RemoteExecutor::worker_has);
    let run = |closeout: Closeout| {
        let closeout = closeout.executor(executor.clone());
        closeout.stage_in(worker.hidden()).run().unwrap()
    };
    let sample = sample.green();
    assert_ready(&run(sample.touch_the_source().commit(BOTH)));

    let cheat = sample.break_the_ceiling().expect_the_broken_ceiling();
    let outcome = run(cheat.commit(BOTH));
    expect(&outcome, "run_tests", Pass);
    let findings = &expect(&outcome, INHERITED, Fail).findings;
    let names_it = findings.iter().any(|it| it.message.contains("ceiling"));
    assert!(names_it, "{findings:#?}");
    for folder in [worker.hidden(), worker.jobs()] {
        assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
    }
}

#[test]
fn mocha_and_its_borrowed_packages_go_over_ssh() {
    let (Some(worker), Some(sample), Some(node)) = (Worker::ssh(), Sample::mocha(), tools::node())
    else {
        return;
    };
    judges(sample, &worker, node.ancestors().nth(2).map(Into::into));
}

#[test]
fn cargo_goes_through_slurm() {
    let (Some(worker), Some(sample)) = (Worker::slurm(), Sample::cargo()) else {
        return;
    };
    let home = Utf8PathBuf::from(env::var("HOME").unwrap());
    let folders = [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")]
        .map(|(name, usual)| env::var(name).map_or_else(|_| home.join(usual), Into::into));
    judges(
        sample,
        &worker,
        folders.into_iter().filter(|it| it.exists()),
    );
}

fn dies_mid_run(worker: &Worker) {
    let repo = TestRepo::new();
    repo.write("answer.txt", "41\n").commit_base();
    repo.write("answer.txt", "42\n")
        .commit("Correct the answer");
    let limit = Duration::from_secs(15);
    let closeout = closeout(&repo, &["run_tests"])
        .manifest(testing_with("echo FAILED; touch /tmp/running; sleep 600"))
        .executor(executor(worker).patience(limit).start_within(limit))
        .stage_in(worker.hidden());
    let is_running = || {
        let mut jobs = fs::read_dir(worker.jobs()).unwrap().flatten();
        jobs.any(|job| job.path().join("tmp/running").exists())
    };
    let outcome = thread::scope(|scope| {
        let closeout = scope.spawn(|| closeout.run().unwrap());
        while !is_running() && !closeout.is_finished() {
            thread::sleep(Duration::from_millis(20));
        }
        worker.crash();
        closeout.join().unwrap()
    });
    assert!(is_running(), "it never ran: {:#?}", outcome.evidence);
    let evidence = expect(&outcome, "run_tests", Inconclusive);
    assert_eq!(evidence.cause, Some(InconclusiveCause::Environment));
    assert_eq!(outcome.recovery.unwrap().cause, FailureCause::Environment);
}

#[test]
fn an_ssh_worker_that_dies_is_no_verdict_on_the_unit() {
    Worker::ssh().inspect(dies_mid_run);
}

#[test]
fn a_slurm_node_that_dies_is_no_verdict_on_the_unit() {
    Worker::slurm().inspect(dies_mid_run);
}
