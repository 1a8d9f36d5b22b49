//! Checks for an error that the function no longer returns.

use std::collections::HashMap;

use hostcheck_syntax::suite::{Assignment, ClaimKind, Strength};

use super::{Placement, Placer};
use crate::test_code::Scope;

impl Placer<'_> {
    /// Excuses the check of `err` where `cart, err := Open()` became `cart := Open()`. That compiles
    /// only if there is no error to check, which is not so for `cart, _ := Open()`.
    pub(super) fn excuse_errors_that_are_gone(&mut self, old: usize) {
        // By the scope that the check is written in, which may be a helper.
        let mut infallible = HashMap::new();
        for was in self.lost_in(old) {
            let (home, claim) = (self.old(was).claim.0, self.old_claim(was));
            let (Some(assignment), Some(new)) =
                (claim.subject.assignment, self.pairs.forward[home])
            else {
                continue;
            };
            let calls = infallible
                .entry(home)
                .or_insert_with(|| lost_errors(&self.before.scopes[home], &self.after.scopes[new]));
            if claim.kind == ClaimKind::Assertion(Strength::Success)
                && let Some(left @ 1..) = calls.get_mut(&assignment.key)
            {
                *left -= 1;
                self.placements[was.0][was.1] = Placement::NotJudged;
            }
        }
    }
}

/// For each assignment that now never takes an error, how many more times it is made without one.
fn lost_errors(was: &Scope, now: &Scope) -> HashMap<u64, isize> {
    let mut counts = HashMap::new();
    for (scope, step) in [(was, -1), (now, 1)] {
        for call in assignments(scope).filter(|call| !call.has_error) {
            *counts.entry(call.key).or_default() += step;
        }
    }
    for call in assignments(now).filter(|call| call.has_error) {
        counts.remove(&call.key);
    }
    counts
}

fn assignments(scope: &Scope) -> impl Iterator<Item = Assignment> {
    let claims = scope.block.claims.iter();
    claims
        .filter(|claim| matches!(claim.kind, ClaimKind::Call { .. }) && claim.inert.is_none())
        .filter_map(|claim| claim.subject.assignment)
}
