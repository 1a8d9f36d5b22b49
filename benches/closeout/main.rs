//! Whole closeouts, each beside what the project's own commands cost.

mod generated;
mod published;
mod work;

use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use criterion::Criterion;
use hostcheck::{Closeout, Progress};
use hostcheck_benches::timed;
use hostcheck_testkit::TestRepo;

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    generated::checks_that_run_nothing(&mut criterion);
    work::checks_of_the_work();
    generated::all_six_checks();
    published::second_closeout();
    generated::ten_times_the_tests();
    generated::ten_times_the_files();
    criterion.final_summary();
}

/// How long a passing closeout takes, and how many times it runs the suite.
fn measure(closeout: &Closeout) -> (Duration, usize) {
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&runs);
    let counted = closeout.clone().on_progress(move |event| {
        if let Progress::CommandStarted {
            label: "base" | "inherited" | "unit",
            ..
        } = event
        {
            counter.fetch_add(1, Ordering::Relaxed);
        }
    });
    let (time, outcome) = timed(|| counted.run().unwrap());
    assert!(outcome.is_ready(), "{:#?}", outcome.evidence);
    (time, runs.load(Ordering::Relaxed))
}

/// How long a shell line takes in the worktree.
fn own(repo: &TestRepo, line: &str) -> Duration {
    let mut command = Command::new("sh");
    command
        .args(["-c", line])
        .current_dir(repo.path())
        .stdin(Stdio::null());
    // These would point the project's build at this benchmark's own.
    command
        .env("CI", "true")
        .env_remove("CARGO_TARGET_DIR")
        .env_remove("LD_LIBRARY_PATH");
    let (time, output) = timed(|| command.output().unwrap());
    assert!(output.status.success(), "{output:?}");
    time
}
