//! Names for stages that stay the same from one closeout to the next.
//!
//! Compilers tie their builds to the path of the source. Closeouts that run at the same time cannot
//! share a path, so each takes the first free lane of its cache, and a lane has paths of its own.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};

use camino::Utf8Path;
use hostcheck_state::content_hash;
use hostcheck_tree::os;

/// Each lane keeps builds of its own, so more would only push each other's out of the cache.
const LANES: usize = 16;
/// Tests put sockets below the stage, and their paths have a low limit.
const NAME_LENGTH: usize = 8;

/// A lane, held until this is dropped or the process ends.
pub(crate) struct Lane {
    lock: File,
    /// Random, so that other users cannot foresee the paths and other machines do not share them.
    token: String,
}

impl Lane {
    /// `None` where all are taken, or the cache cannot be written.
    pub(super) fn take(cache: &Utf8Path) -> Option<Self> {
        let folder = cache.join("lanes");
        os::create_private_folder(&folder).ok()?;
        (0..LANES).find_map(|number| Self::at(&folder.join(number.to_string())))
    }

    fn at(path: &Utf8Path) -> Option<Self> {
        let mut options = File::options();
        let lock = options.read(true).append(true).create(true).open(path);
        let lock = lock.ok().filter(|lock| lock.try_lock().is_ok())?;
        let mut token = io::read_to_string(&lock).ok()?;
        if token.is_empty() {
            token = RandomState::new().hash_one(path).to_string();
            (&lock).write_all(token.as_bytes()).ok()?;
        }
        Some(Self { lock, token })
    }

    /// This lane's name for some work.
    pub(crate) fn name(&self, work: &str) -> String {
        let hash = content_hash(format!("{} {work}", self.token));
        hash[hash.len() - NAME_LENGTH..].to_owned()
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread forked shares the descriptor.
        let _ = self.lock.unlock();
    }
}
