//! The worktree's uncommitted paths, listed beside the first command so that it costs no time.

use std::sync::Mutex;
use std::thread::{self, JoinHandle};

use hostcheck_git::Repository;

#[derive(Default)]
pub(crate) struct Uncommitted(Mutex<Option<JoinHandle<Vec<String>>>>);

impl Uncommitted {
    pub(crate) fn start(&self, repository: &Repository) {
        if let Ok(mut listing) = self.0.lock()
            && listing.is_none()
        {
            let repository = repository.clone();
            let list = move || {
                repository
                    .uncommitted()
                    .iter()
                    .flatten()
                    .map(ToString::to_string)
                    .collect()
            };
            *listing = thread::Builder::new().spawn(list).ok();
        }
    }

    /// The paths, if the listing was started.
    pub(crate) fn finish(&self) -> Option<Vec<String>> {
        self.0.lock().ok()?.take()?.join().ok()
    }
}
