use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// The time by which a whole closeout must end.
pub(crate) struct Deadline {
    at: Option<Instant>,
    cuts: AtomicUsize,
}

impl Deadline {
    pub(super) fn after(allowed: Option<Duration>) -> Self {
        Self {
            at: allowed.and_then(|allowed| Instant::now().checked_add(allowed)),
            cuts: AtomicUsize::new(0),
        }
    }

    /// `timeout`, or the time that is left if that is less.
    pub(crate) fn within(&self, timeout: Duration) -> Duration {
        let left = self
            .at
            .map(|at| at.saturating_duration_since(Instant::now()));
        left.map_or(timeout, |left| left.min(timeout))
    }

    /// Whether the time is up. Ask only for work that is then left undone, since that is counted.
    pub(crate) fn cuts_work_short(&self) -> bool {
        let has_passed = self.within(Duration::MAX).is_zero();
        self.cuts
            .fetch_add(usize::from(has_passed), Ordering::Relaxed);
        has_passed
    }

    /// How often work has been left undone so far.
    pub(crate) fn cuts(&self) -> usize {
        self.cuts.load(Ordering::Relaxed)
    }
}
