//! How much of the runs an answer rests on. That much must be fresh, and not from the cache.

use std::collections::HashSet;

use hostcheck_runners::TestId;

use crate::comparison::{Problem, TestProblem};

#[derive(PartialEq)]
pub(super) enum Grounds {
    /// That these tests, which fail now, pass at the base. Without any, nothing is blamed or excused.
    Failures(HashSet<TestId>),
    /// What ran, what was skipped and how each run ended.
    WholeRuns,
}

impl Default for Grounds {
    fn default() -> Self {
        Self::Failures(HashSet::new())
    }
}

impl Grounds {
    pub(super) fn of(problem: &Problem<'_>) -> Self {
        match problem {
            Problem::StatusPasses => Self::default(),
            Problem::Test {
                problem: TestProblem::Regression | TestProblem::HiddenRegression,
                history,
                ..
            } => history.base.map_or(Self::WholeRuns, |at_base| {
                Self::Failures([at_base.id.clone()].into())
            }),
            _ => Self::WholeRuns,
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        match (&mut *self, other) {
            (Self::Failures(tests), Self::Failures(more)) => tests.extend(more),
            _ => *self = Self::WholeRuns,
        }
    }
}
