use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::check_error::CheckError;

/// Keeps commands from starting for a while, to learn what the checks can tell without them.
#[derive(Default)]
pub(crate) struct Hold {
    is_on: AtomicBool,
    refusals: AtomicUsize,
}

impl Hold {
    pub(crate) fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        self.is_on.store(true, Relaxed);
        let done = work();
        self.is_on.store(false, Relaxed);
        done
    }

    /// Asked before anything that would start a command. A refusal is counted.
    pub(crate) fn allows_a_run(&self) -> Result<(), CheckError> {
        if !self.is_on.load(Relaxed) {
            return Ok(());
        }
        self.refusals.fetch_add(1, Relaxed);
        Err(CheckError::new(
            "not run, since a check had failed and the closeout was to fail fast",
        ))
    }

    pub(crate) fn refusals(&self) -> usize {
        self.refusals.load(Relaxed)
    }
}
