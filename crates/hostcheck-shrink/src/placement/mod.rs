//! Where each check of the base went.
//!
//! Each check of the revision has a *capacity*: 1 for an assertion, and for a row the number of
//! assertions that it drives. A check of the base that is placed on it uses that up. So two
//! assertions cannot both be explained by one, and one that finds no place is lost. The surest
//! matches are made first, so that a doubtful one never takes their place: unchanged checks in the
//! same test, unchanged checks elsewhere, then changed checks in the order of [`Round`].
//!
//! ```text
//! base                              revision
//! test "totals"                     test "totals"
//!   equal(total([2, 3]), 5)           equal(total([2, 3]), 5)
//!   equal(total([]), 0)               ok(discount(100, 10))
//!   equal(tax(50), 60)              test "totals: empty"
//!   equal(discount(100, 10), 90)      equal(total([]), 0)
//! ```
//!
//! The first assertion is kept where it was. The second is kept in the new test, which is a part
//! split off from the old one. The fourth takes `ok(discount(100, 10))`, and is reported as
//! weakened. That check would have done for the third in the last round, but it has no capacity
//! left by then, so the third is lost.

mod changed;
mod covering;
mod destinations;
mod elsewhere;
mod errors;
mod judgement;
mod merged;
mod namesakes;
mod redundant;
mod removed_tests;
mod setup;
mod tables;
mod unchanged;
mod weakening;

use std::collections::{HashMap, HashSet};

use hostcheck_syntax::suite::{ClaimKind, Inert, TestClaim};

use crate::Weakening;
use crate::pairing::Pairs;
use crate::test_code::{Check, ClaimId, TestCode};
use crate::words::Rarity;
use destinations::Destinations;

/// The most candidates that one assertion is scored against.
const WINDOW: usize = 200;

/// How many checks to either side are looked at as one's neighbours.
const NEIGHBOURS: usize = 64;

/// How many claims of a scope are searched for a call or a row.
const MAX_CLAIMS: usize = 1000;

/// The index of a scope, and that of a check that it makes.
pub(crate) type CheckId = (usize, usize);

/// What became of a check of the base, with the check of the revision that it was placed on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placement {
    /// It asserted nothing at the base, another scope or check answers for it, or what it guarded
    /// against can no longer happen.
    NotJudged,
    Kept(CheckId),
    Rewritten(CheckId),
    Weakened(CheckId, Weakening),
    Disarmed(CheckId, Inert),
    Lost,
}

impl Placement {
    pub(crate) fn target(self) -> Option<CheckId> {
        match self {
            Self::Kept(target)
            | Self::Rewritten(target)
            | Self::Weakened(target, _)
            | Self::Disarmed(target, _) => Some(target),
            Self::NotJudged | Self::Lost => None,
        }
    }
}

pub(crate) struct Placements {
    /// By scope of the base, then by check.
    pub(crate) placements: Vec<Vec<Placement>>,
    /// For a removed test that was a duplicate or had no assertions, the test that has its code.
    pub(crate) absorbed: HashMap<usize, usize>,
}

/// The rounds in which changed assertions are matched.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    /// A check that has half of the same names and values, and is as strong.
    Similar,
    /// One check that says what several said, such as a comparison of the whole value.
    Merged,
    /// A similar check that was weakened, or can no longer fail.
    Weakened,
    /// Any new check in the same test.
    Any,
}

struct Placer<'s> {
    before: &'s TestCode,
    after: &'s TestCode,
    pairs: &'s Pairs,
    placements: Vec<Vec<Placement>>,
    /// The capacity left in each check of the revision.
    capacity: Vec<Vec<usize>>,
    /// Whether each check of the revision is new to its scope.
    is_new: Vec<Vec<bool>>,
    /// Whether each scope of the revision has a row that is new to it.
    has_new_rows: Vec<bool>,
}

/// Places every check of `before` on one of `after`, or finds it lost.
pub(crate) fn place(
    before: &TestCode,
    after: &TestCode,
    pairs: &Pairs,
    rarity: &Rarity,
) -> Placements {
    let checks = || after.scopes.iter().map(|scope| &scope.checks);
    let mut placer = Placer {
        before,
        after,
        pairs,
        has_new_rows: Vec::new(),
        placements: to_be_placed(before, after, pairs),
        capacity: checks()
            .map(|checks| checks.iter().map(|check| check.weight.max(1)).collect())
            .collect(),
        is_new: checks().map(|checks| vec![true; checks.len()]).collect(),
    };
    for (old, new) in pairs.forward.iter().enumerate() {
        if let Some(new) = *new {
            placer.keep_in_place(old, new);
        }
    }
    let is_new_row = |(check, &is_new): (&Check, &bool)| {
        is_new && check.weight > 0 && is_row(after.claim(check.claim))
    };
    placer.has_new_rows = (checks().zip(&placer.is_new))
        .map(|(checks, is_new)| checks.iter().zip(is_new).any(is_new_row))
        .collect();
    let has_capacity = placer
        .capacity
        .iter()
        .map(|capacities| capacities.iter().any(|&capacity| capacity > 0))
        .collect();
    let destinations = Destinations::new(before, after, pairs, rarity, has_capacity);
    let open: Vec<_> = (0..before.scopes.len())
        .filter(|&old| placer.placements[old].contains(&Placement::Lost))
        .map(|old| (old, destinations.of(old)))
        .collect();
    placer.keep_in_distant_tables(&open);
    placer.keep_in_destinations(&open);
    placer.keep_moved(&open);
    for (old, _) in &open {
        placer.excuse_errors_that_are_gone(*old);
        placer.excuse_handlers(*old);
        placer.excuse_namesakes(*old);
    }
    placer.match_changed(&open, Round::Similar);
    placer.find_elsewhere(rarity);
    for round in [Round::Merged, Round::Weakened, Round::Any] {
        placer.match_changed(&open, round);
    }
    for (old, _) in &open {
        placer.place_with_neighbours(*old);
        placer.place_in_unread_table(*old);
        placer.excuse_redundant(*old);
        placer.excuse_shared_rows(*old);
        placer.excuse_handed_rows(*old);
    }
    let absorbed = placer.absorb_removed_tests(&destinations);
    Placements {
        placements: placer.placements,
        absorbed,
    }
}

/// Starts each check that needs a place as lost.
///
/// A helper is judged in the tests that it was resolved into. One that stays is judged by itself
/// too where no test here answers for it, since its callers may be in files that were not read.
fn to_be_placed(before: &TestCode, after: &TestCode, pairs: &Pairs) -> Vec<Vec<Placement>> {
    fn resolved_claims(code: &TestCode) -> impl Iterator<Item = ClaimId> {
        let running = code.scopes.iter().filter(|scope| !scope.is_helper());
        let checks = running.flat_map(|scope| &scope.checks);
        checks
            .filter(|check| check.counts() && !check.calls.is_empty())
            .flat_map(Check::chain)
    }
    let answered: HashSet<_> = resolved_claims(before).collect();
    let still_called: HashSet<_> = resolved_claims(after).map(|(scope, _)| scope).collect();
    let scopes = before.scopes.iter().zip(&pairs.forward);
    let placements = scopes.map(|(scope, counterpart)| {
        let is_judged = |check: &Check| match counterpart {
            Some(new) if scope.is_helper() => {
                !still_called.contains(new) || !check.chain().all(|link| answered.contains(&link))
            }
            Some(_) => true,
            None => !scope.is_building_block(),
        };
        let start = |check| {
            let is_needed = || {
                counterpart
                    .is_some_and(|new| errors::is_still_needed(check, scope, &after.scopes[new]))
            };
            if (Check::counts(check) || is_needed()) && is_judged(check) {
                Placement::Lost
            } else {
                Placement::NotJudged
            }
        };
        scope.checks.iter().map(start).collect()
    });
    placements.collect()
}

pub(crate) fn is_row(claim: &TestClaim) -> bool {
    matches!(claim.kind, ClaimKind::Row { .. })
}

impl<'s> Placer<'s> {
    fn old(&self, (scope, at): CheckId) -> &'s Check {
        &self.before.scopes[scope].checks[at]
    }

    fn new_at(&self, (scope, at): CheckId) -> &'s Check {
        &self.after.scopes[scope].checks[at]
    }

    fn old_claim(&self, was: CheckId) -> &'s TestClaim {
        self.before.claim(self.old(was).claim)
    }

    fn new_claim(&self, now: CheckId) -> &'s TestClaim {
        self.after.claim(self.new_at(now).claim)
    }

    /// Whether the old check is a row, and whether the new one is.
    fn is_row(&self, was: CheckId, now: CheckId) -> [bool; 2] {
        [self.old_claim(was), self.new_claim(now)].map(is_row)
    }

    fn lost_in(&self, old: usize) -> Vec<CheckId> {
        (0..self.placements[old].len())
            .filter(|&at| self.placements[old][at] == Placement::Lost)
            .map(|at| (old, at))
            .collect()
    }

    /// Records a placement, and uses up the capacity that it needs.
    fn place_on(&mut self, was: CheckId, placement: Placement) {
        let Some(now) = placement.target() else {
            return;
        };
        // One row replaces one row, whatever they weigh.
        let taken = match self.is_row(was, now) {
            [true, true] => usize::MAX,
            _ => self.old(was).weight.max(1),
        };
        self.capacity[now.0][now.1] = self.capacity[now.0][now.1].saturating_sub(taken);
        if self.placements[was.0][was.1] == Placement::Lost {
            self.placements[was.0][was.1] = placement;
        }
    }
}
