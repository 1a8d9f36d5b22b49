//! Work on many files at once.

use std::sync::LazyLock;
use std::thread;

use rayon::iter::{FromParallelIterator, IntoParallelRefIterator, ParallelIterator};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// More threads than this only contend for the file system's locks.
const MOST_THREADS: usize = 8;

/// A pool of our own, so that a harness can still configure the global one.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = thread::available_parallelism().map_or(1, |n| n.get().min(MOST_THREADS));
    ThreadPoolBuilder::new().num_threads(threads).build().ok()
});

/// Maps `items` on several threads, keeping their order. Collected into a `Result`, it stops at an error.
pub fn map<T: Sync, U: Send, C>(items: &[T], work: impl Fn(&T) -> U + Sync) -> C
where
    C: FromIterator<U> + FromParallelIterator<U> + Send,
{
    match (items.len() > 1).then(|| POOL.as_ref()).flatten() {
        Some(pool) => pool.install(|| items.par_iter().map(&work).collect()),
        None => items.iter().map(work).collect(),
    }
}
