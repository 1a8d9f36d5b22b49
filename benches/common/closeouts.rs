//! Timing a closeout, and the project's own commands.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use hostcheck::{Closeout, Progress};

use crate::timed;

/// How long a passing closeout takes, and how many times it runs the suite.
pub fn measure(closeout: &Closeout) -> (Duration, usize) {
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

/// How long a shell line takes in a worktree.
pub fn own(worktree: impl AsRef<Path>, line: &str) -> Duration {
    let mut command = Command::new("sh");
    command
        .args(["-c", line])
        .current_dir(worktree)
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
