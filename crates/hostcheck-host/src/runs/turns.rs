//! Letting one suite have the machine to itself, among closeouts that stage in the same folder.
//!
//! Every suite runs under a shared lock on that folder. One that found a port taken waits for the
//! exclusive lock. Meanwhile it holds a second lock, the queue, which stops new suites from
//! starting; otherwise a busy machine would never give it a turn.

use std::fs::{self, File, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

use camino::Utf8Path;

use crate::context::Context;

const QUEUE: &str = "hostcheck-queue.lock";
const PAUSE: Duration = Duration::from_millis(50);

/// The right to run a suite, until it is dropped.
pub(super) struct Turn {
    _lock: Option<File>,
}

impl Turn {
    /// A turn beside other suites. Where none can be had, the suite runs all the same.
    pub(super) fn shared(context: &Context<'_>, folder: &Utf8Path) -> Self {
        let wait = |path: &Utf8Path| lock(context, File::open(path).ok()?, File::try_lock_shared);
        drop(wait(&folder.join(QUEUE)));
        Self {
            _lock: wait(folder),
        }
    }

    /// A turn with no other suite. `None` if they did not all end within a command's deadline.
    pub(super) fn alone(context: &Context<'_>, folder: &Utf8Path) -> Option<Self> {
        let path = folder.join(QUEUE);
        let queue = File::create_new(&path).or_else(|_| File::open(&path));
        let _queue = queue
            .ok()
            .and_then(|file| lock(context, file, File::try_lock));
        let held = lock(context, File::open(folder).ok()?, File::try_lock);
        fs::remove_file(path).ok();
        Some(Self { _lock: Some(held?) })
    }
}

fn lock(
    context: &Context<'_>,
    file: File,
    attempt: fn(&File) -> Result<(), TryLockError>,
) -> Option<File> {
    let started = Instant::now();
    // Where the file system has no locks, nobody else holds one.
    while let Err(TryLockError::WouldBlock) = attempt(&file) {
        let is_late =
            started.elapsed() > context.settings.timeout || context.deadline.cuts_work_short();
        if is_late || context.is_cancelled() {
            return None;
        }
        thread::sleep(PAUSE);
    }
    Some(file)
}
