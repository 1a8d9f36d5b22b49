//! Running several commands side by side, up to the caller's number of jobs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use crate::check_error::CheckError;
use crate::context::Context;

/// Maps `items`, keeping their order.
///
/// The threads wait for commands, so they are not taken from the pool that does the parsing.
pub(super) fn side_by_side<I: Sync, T: Send>(
    context: &Context<'_>,
    items: &[I],
    work: impl Fn(&I) -> Result<T, CheckError> + Sync,
) -> Result<Vec<T>, CheckError> {
    let (next, count) = (AtomicUsize::new(0), items.len());
    let take_turns = || {
        let mut done = Vec::new();
        while let position = next.fetch_add(1, Ordering::Relaxed)
            && let Some(item) = items.get(position)
        {
            let result = work(item);
            if result.is_err() {
                next.store(count, Ordering::Relaxed);
            }
            done.push((position, result));
        }
        done
    };
    let mut done = thread::scope(|scope| {
        let others = 1..context.settings.jobs.min(count);
        // Where no more threads can be had, those that there are do the work.
        let start = |_| thread::Builder::new().spawn_scoped(scope, take_turns).ok();
        let others: Vec<_> = others.filter_map(start).collect();
        let mut done = take_turns();
        for other in others {
            done.extend(other.join().unwrap_or_else(|it| panic::resume_unwind(it)));
        }
        done
    });
    done.sort_by_key(|(position, _)| *position);
    done.into_iter().map(|(_, result)| result).collect()
}
