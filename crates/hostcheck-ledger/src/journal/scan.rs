//! Reading a file on several threads while folding it in order.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::View;
use super::chunk::{CHUNK_BYTES, Chunk};

/// The fold is serial, so more readers than this only wait for it.
const MAX_THREADS: usize = 8;

struct Progress<S> {
    state: S,
    next_chunk: u64,
    error: Option<io::Error>,
}

struct Shared<S> {
    progress: Mutex<Progress<S>>,
    advanced: Condvar,
    /// Set under the lock, but read without it: the lock is held for the whole of each fold.
    stopped: AtomicBool,
}

impl<S> Shared<S> {
    fn lock(&self) -> MutexGuard<'_, Progress<S>> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }
}

/// One chunk's place in the queue for the fold. Dropping it unused ends the scan.
pub(crate) struct Turn<'a, S> {
    shared: &'a Shared<S>,
    chunk: u64,
    folded: bool,
}

impl<S> Turn<'_, S> {
    /// Waits until every earlier chunk is folded, then runs `fold`, unless the scan has ended.
    pub(crate) fn fold(mut self, fold: impl FnOnce(&mut S) -> io::Result<()>) {
        let shared = self.shared;
        let waiting =
            |progress: &mut Progress<S>| !shared.is_stopped() && progress.next_chunk != self.chunk;
        let turn = shared.advanced.wait_while(shared.lock(), waiting);
        let mut progress = turn.unwrap_or_else(PoisonError::into_inner);
        if !shared.is_stopped() {
            progress.error = fold(&mut progress.state).err();
            self.folded = progress.error.is_none();
            progress.next_chunk += u64::from(self.folded);
        }
    }
}

impl<S> Drop for Turn<'_, S> {
    fn drop(&mut self) {
        if !self.folded {
            let _held = self.shared.lock();
            self.shared.stopped.store(true, Ordering::Relaxed);
        }
        self.shared.advanced.notify_all();
    }
}

impl View {
    /// Gives each chunk from `start` on to `work`, which does what it can before taking its turn.
    pub(crate) fn scan<S: Send>(
        &self,
        start: u64,
        state: S,
        work: impl Fn(&Chunk, Turn<'_, S>) + Sync,
    ) -> io::Result<S> {
        let chunks = self.end.saturating_sub(start).div_ceil(CHUNK_BYTES);
        let progress = Progress {
            state,
            next_chunk: 0,
            error: None,
        };
        let shared = Shared {
            progress: Mutex::new(progress),
            advanced: Condvar::new(),
            stopped: AtomicBool::new(false),
        };
        let claimed = AtomicU64::new(0);
        let worker = || {
            let mut chunk = Chunk::default();
            loop {
                let number = claimed.fetch_add(1, Ordering::Relaxed);
                if number >= chunks || shared.is_stopped() {
                    return;
                }
                let turn = Turn {
                    shared: &shared,
                    chunk: number,
                    folded: false,
                };
                let from = start + number * CHUNK_BYTES;
                match chunk.load(self, from..from + CHUNK_BYTES) {
                    Ok(()) => work(&chunk, turn),
                    Err(error) => turn.fold(|_| Err(error)),
                }
            }
        };
        on_threads(thread_count(chunks), worker);
        let progress = shared
            .progress
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        progress.error.map_or(Ok(progress.state), Err)
    }
}

/// Runs `worker` on this thread and on others, `count` in all, and waits for them.
pub(super) fn on_threads(count: usize, worker: impl Fn() + Sync) {
    thread::scope(|scope| {
        for _ in 1..count {
            // A thread that cannot be started leaves more work to the others.
            drop(thread::Builder::new().spawn_scoped(scope, &worker));
        }
        worker();
    });
}

pub(super) fn thread_count(chunks: u64) -> usize {
    if chunks <= 2 {
        return 1;
    }
    thread::available_parallelism()
        .map_or(1, usize::from)
        .min(MAX_THREADS)
        .min(chunks as usize)
}
