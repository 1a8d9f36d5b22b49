//! A check for an error must stay while that error can occur, and no longer.

use std::collections::HashMap;

use hostcheck_syntax::suite::{Assignment, ClaimKind, Strength, TestClaim};

use super::{MAX_CLAIMS, Placement, Placer};
use crate::test_code::{Check, Scope};

/// Whether a scope's own check guards a step of its setup that it still takes. Such a check says
/// nothing of the project, but without it the test may pass on setup that failed.
pub(super) fn is_still_needed(check: &Check, was: &Scope, now: &Scope) -> bool {
    let is_own = check.calls.is_empty() && !check.incidental && check.is_live();
    let claim = was.block.claims.get(check.claim.1).filter(|_| is_own);
    claim
        .and_then(|it| it.subject.guarded_call)
        .is_some_and(|call| {
            let times = |scope: &Scope| {
                let claims = scope.block.claims.iter().take(MAX_CLAIMS);
                claims.filter(|claim| claim.key == call).count()
            };
            times(now) >= times(was).max(1)
        })
}

impl Placer<'_> {
    /// Excuses a handler that only failed the test, where the call now runs with no `try` around it.
    pub(super) fn excuse_handlers(&mut self, old: usize) {
        let Some(new) = self.pairs.forward[old] else {
            return;
        };
        for was in self.lost_in(old) {
            let claim = self.old_claim(was);
            let Some(call) = claim.subject.tried_call else {
                continue;
            };
            let bare_calls = |scope: &Scope| {
                let claims = scope.block.claims.iter().take(MAX_CLAIMS);
                let is_bare =
                    |it: &&TestClaim| it.key == call && it.inert.is_none() && !it.is_tried;
                claims.filter(is_bare).count()
            };
            if claim.kind == ClaimKind::Assertion(Strength::Success)
                && bare_calls(&self.after.scopes[new]) > bare_calls(&self.before.scopes[old])
            {
                self.placements[old][was.1] = Placement::NotJudged;
            }
        }
    }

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
