//! The fate of each inherited assertion.
//!
//! Every check of the revision has room for as many assertions as it makes, and the assertions of the
//! base take that room: the surest matches first, so that a doubtful one never displaces them.

mod judgement;

use std::collections::{HashMap, VecDeque};

use hostcheck_syntax::suite::{Inert, Role};

use crate::heirs::{Heirs, Kinship};
use crate::pairing::Pairs;
use crate::side::{Body, Check, Side};
use crate::words::Rarity;

/// The most candidates that one assertion is scored against.
const WINDOW: usize = 200;

/// A scope, and a check of it.
pub(crate) type Spot = (usize, usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    /// It asserted nothing at the base.
    Idle,
    Kept(Spot),
    Rewritten(Spot),
    Weakened(Spot),
    Disarmed(Spot, Inert),
    Lost,
}

impl Fate {
    pub(crate) fn spot(self) -> Option<Spot> {
        match self {
            Self::Kept(spot)
            | Self::Rewritten(spot)
            | Self::Weakened(spot)
            | Self::Disarmed(spot, _) => Some(spot),
            Self::Idle | Self::Lost => None,
        }
    }
}

pub(crate) struct Placed {
    pub(crate) fates: Vec<Vec<Fate>>,
    /// For a removed test that was a duplicate or had no assertions, the test that has its code.
    pub(crate) absorbed: HashMap<usize, usize>,
}

/// The rounds in which changed assertions are matched.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    Recognisable,
    Merged,
    Diminished,
    Any,
}

struct Placement<'s> {
    before: &'s Side,
    after: &'s Side,
    pairs: &'s Pairs,
    fates: Vec<Vec<Fate>>,
    /// The room left in each check of the revision.
    room: Vec<Vec<usize>>,
    /// Whether each check of the revision is new to its scope.
    fresh: Vec<Vec<bool>>,
    /// Whether each scope of the revision has a row that is new to it.
    has_new_rows: Vec<bool>,
}

pub(crate) fn place(before: &Side, after: &Side, pairs: &Pairs, rarity: &Rarity) -> Placed {
    let fate = |check: &Check| {
        if check.counts() {
            Fate::Lost
        } else {
            Fate::Idle
        }
    };
    let room = |check: &Check| {
        check
            .weight
            .max(check.helper.map_or(0, |helper| after.scopes[helper].weight))
            .max(1)
    };
    let mut placement = Placement {
        before,
        after,
        pairs,
        has_new_rows: Vec::new(),
        fates: before
            .scopes
            .iter()
            .map(|scope| scope.checks.iter().map(fate).collect())
            .collect(),
        room: after
            .scopes
            .iter()
            .map(|scope| scope.checks.iter().map(room).collect())
            .collect(),
        fresh: after
            .scopes
            .iter()
            .map(|scope| vec![true; scope.checks.len()])
            .collect(),
    };
    for (old, new) in pairs.forward.iter().enumerate() {
        if let Some(new) = *new {
            placement.keep_in_place(old, new);
        }
    }
    placement.has_new_rows = after
        .scopes
        .iter()
        .zip(&placement.fresh)
        .map(|(scope, fresh)| {
            scope
                .checks
                .iter()
                .zip(fresh)
                .any(|(check, &fresh)| fresh && check.is_row() && check.weight > 0)
        })
        .collect();
    let gained = placement
        .room
        .iter()
        .map(|rooms| rooms.iter().any(|&room| room > 0))
        .collect();
    let heirs = Heirs::new(before, after, pairs, rarity, gained);
    // A helper that is gone is judged where it was called.
    let judged =
        |old: usize| before.scopes[old].block.role != Role::Helper || pairs.forward[old].is_some();
    let open: Vec<_> = (0..before.scopes.len())
        .filter(|&old| judged(old) && placement.fates[old].contains(&Fate::Lost))
        .map(|old| (old, heirs.of(old)))
        .collect();
    placement.keep_moved(&open);
    for round in [
        Round::Recognisable,
        Round::Merged,
        Round::Diminished,
        Round::Any,
    ] {
        placement.match_changed(&open, round);
    }
    open.iter()
        .for_each(|(old, _)| placement.fold_panicking_arms(*old));
    let smoke_tests = (0..before.scopes.len()).filter(|&old| {
        before.scopes[old].is_test()
            && pairs.forward[old].is_none()
            && before.scopes[old].weight == 0
    });
    let host = |old: usize| {
        heirs
            .of(old)
            .into_iter()
            .map(|(new, _)| new)
            .find(|&new| after.scopes[new].is_test() && heirs.holds(new, old) >= 0.8)
    };
    let mut absorbed: HashMap<_, _> = smoke_tests
        .filter_map(|old| Some((old, host(old)?)))
        .collect();
    for (old, twin) in duplicates(before, after, pairs) {
        absorbed.insert(old, twin);
        for (at, fate) in placement.fates[old]
            .iter_mut()
            .enumerate()
            .filter(|(_, fate)| **fate != Fate::Idle)
        {
            *fate = Fate::Kept((twin, at));
        }
    }
    Placed {
        fates: placement.fates,
        absorbed,
    }
}

/// Each removed test that only repeated one which is still beside it, with that one.
fn duplicates(before: &Side, after: &Side, pairs: &Pairs) -> Vec<(usize, usize)> {
    fn key(side: &Side, at: usize, parent: Option<usize>) -> Option<(usize, Body<'_>)> {
        let scope = &side.scopes[at];
        let plain = scope.block.role == Role::Test
            && scope.children.is_empty()
            && scope.block.marks.is_empty();
        Some((parent.filter(|_| plain)?, scope.body()?))
    }
    let staying: HashMap<_, _> = (0..after.scopes.len())
        .filter_map(|new| Some((key(after, new, after.scopes[new].block.parent)?, new)))
        .collect();
    let removed = (0..before.scopes.len()).filter(|&old| pairs.forward[old].is_none());
    removed
        .filter_map(|old| {
            Some((
                old,
                *staying.get(&key(
                    before,
                    old,
                    pairs.forward[before.scopes[old].block.parent?],
                )?)?,
            ))
        })
        .collect()
}

impl Placement<'_> {
    fn old(&self, (scope, check): Spot) -> &Check {
        &self.before.scopes[scope].checks[check]
    }

    fn new_at(&self, (scope, check): Spot) -> &Check {
        &self.after.scopes[scope].checks[check]
    }

    fn lost_in(&self, old: usize) -> Vec<Spot> {
        (0..self.fates[old].len())
            .filter(|&at| self.fates[old][at] == Fate::Lost)
            .map(|at| (old, at))
            .collect()
    }

    fn settle(&mut self, was: Spot, fate: Fate) {
        let Some(now) = fate.spot() else { return };
        let old = self.old(was);
        // A row is replaced whole, and a helper may have gained assertions that its callers gave up.
        let taken = if old.is_row() && self.new_at(now).is_row() {
            usize::MAX
        } else {
            old.weight
                .max(
                    old.helper
                        .map_or(1, |helper| self.before.scopes[helper].weight),
                )
                .max(1)
        };
        self.room[now.0][now.1] = self.room[now.0][now.1].saturating_sub(taken);
        if self.fates[was.0][was.1] == Fate::Lost {
            self.fates[was.0][was.1] = fate;
        }
    }

    /// Matches the checks that a scope still has.
    fn keep_in_place(&mut self, old: usize, new: usize) {
        let mut waiting: HashMap<(u64, bool), VecDeque<usize>> = HashMap::new();
        for (at, check) in self.after.scopes[new].checks.iter().enumerate() {
            waiting
                .entry((check.claim.key, check.is_live()))
                .or_default()
                .push_back(at);
        }
        for (at, check) in self.before.scopes[old].checks.iter().enumerate() {
            if let Some(found) = waiting
                .get_mut(&(check.claim.key, check.is_live()))
                .and_then(VecDeque::pop_front)
                && !self.is_hollowed(check, self.new_at((new, found)))
            {
                self.settle((old, at), Fate::Kept((new, found)));
                self.fresh[new][found] = false;
            }
        }
    }

    /// Whether the same call now reaches another function, which asserts nothing.
    fn is_hollowed(&self, was: &Check, now: &Check) -> bool {
        was.counts()
            && now.weight == 0
            && now
                .helper
                .is_some_and(|helper| self.pairs.backward[helper].is_none())
    }

    /// Matches the checks that stand unchanged in another scope.
    fn keep_moved(&mut self, open: &[(usize, Vec<(usize, Kinship)>)]) {
        let mut arrivals: HashMap<u64, Vec<Spot>> = HashMap::new();
        let mut in_scope: HashMap<(usize, u64), VecDeque<usize>> = HashMap::new();
        for (new, scope) in self.after.scopes.iter().enumerate() {
            for (at, check) in scope
                .checks
                .iter()
                .enumerate()
                .filter(|&(at, check)| self.fresh[new][at] && check.is_live())
            {
                in_scope
                    .entry((new, check.claim.key))
                    .or_default()
                    .push_back(at);
                if scope.block.role != Role::Helper {
                    arrivals.entry(check.claim.key).or_default().push((new, at));
                }
            }
        }
        let mut uses: HashMap<u64, usize> = HashMap::new();
        for check in self.before.scopes.iter().flat_map(|scope| &scope.checks) {
            *uses.entry(check.claim.key).or_default() += 1;
        }
        for (old, heirs) in open {
            for was in self.lost_in(*old) {
                let check = &self.before.scopes[was.0].checks[was.1];
                let key = check.claim.key;
                let among_heirs = heirs.iter().find_map(|&(new, kinship)| {
                    let waiting = in_scope.get_mut(&(new, key))?;
                    Some((
                        new,
                        if kinship == Kinship::Hook {
                            *waiting.front()?
                        } else {
                            waiting.pop_front()?
                        },
                    ))
                });
                // Anywhere else, a commonplace such as `assert.ok(result)` is another test's own.
                let distinctive = uses[&key] == 1
                    && check.claim.words.len() >= 3
                    && self.pairs.forward[*old].is_some();
                let travels = distinctive || check.is_row() || !self.before.scopes[*old].is_test();
                let anywhere = || {
                    let waiting = arrivals.get_mut(&key).filter(|_| travels)?;
                    std::iter::from_fn(|| waiting.pop()).find(|&(new, at)| self.room[new][at] > 0)
                };
                if let Some(now) = among_heirs
                    .or_else(anywhere)
                    .filter(|&now| !self.is_hollowed(check, self.new_at(now)))
                {
                    self.settle(was, Fate::Kept(now));
                }
            }
        }
    }

    fn match_changed(&mut self, open: &[(usize, Vec<(usize, Kinship)>)], round: Round) {
        let mut scored = Vec::new();
        for (old, heirs) in open {
            let lost = self.lost_in(*old);
            for &(new, kinship) in heirs.iter().filter(|_| !lost.is_empty()) {
                let available = |&at: &usize| self.fresh[new][at] || self.room[new][at] > 0;
                let candidates: Vec<_> = (0..self.room[new].len()).filter(available).collect();
                for (rank, &was) in lost.iter().enumerate() {
                    let middle = rank * candidates.len() / lost.len();
                    let start = middle.saturating_sub(WINDOW / 2);
                    for (nth, &at) in candidates.iter().enumerate().skip(start).take(WINDOW) {
                        // The rows of an unrolled table take the room, and not the assertion that ran them.
                        let unrolled = round == Round::Recognisable
                            && self.old(was).claim.looped
                            && !self.old(was).is_row()
                            && !self.new_at((new, at)).claim.looped;
                        let shared = round == Round::Merged || kinship == Kinship::Hook || unrolled;
                        if (if shared {
                            self.fresh[new][at]
                        } else {
                            self.room[new][at] > 0
                        }) && let Some((score, fate)) =
                            self.judge(was, (new, at), kinship, round)
                        {
                            let score = score + f32::from(kinship == Kinship::Same) / 4.0;
                            scored.push((score, nth.abs_diff(middle), was, fate, shared));
                        }
                    }
                }
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        for (_, _, was, fate, shared) in scored {
            if self.fates[was.0][was.1] != Fate::Lost {
                continue;
            }
            if shared && round != Round::Merged {
                self.fates[was.0][was.1] = fate;
            } else if shared || fate.spot().is_some_and(|(new, at)| self.room[new][at] > 0) {
                self.settle(was, fate);
            }
        }
    }
}
