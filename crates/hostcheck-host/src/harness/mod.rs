//! Two whole jobs of a harness, built on a closeout: an agent's stop hook, and a benchmark's grader.

mod grade;
mod hook;

use std::sync::Arc;

pub use grade::{Grade, GradedTest, Grader};
pub use hook::{Agent, Hook, UnknownAgent};

use crate::closeout::Closeout;

/// The caller's own settings, for each closeout that a job makes.
#[derive(Clone, Default)]
struct Adjustments(Vec<Arc<dyn Fn(Closeout) -> Closeout + Send + Sync>>);

impl Adjustments {
    fn add(&mut self, adjust: impl Fn(Closeout) -> Closeout + Send + Sync + 'static) {
        self.0.push(Arc::new(adjust));
    }

    fn apply(&self, closeout: Closeout) -> Closeout {
        self.0
            .iter()
            .fold(closeout, |closeout, adjust| adjust(closeout))
    }
}

impl std::fmt::Debug for Adjustments {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Adjustments").finish_non_exhaustive()
    }
}
