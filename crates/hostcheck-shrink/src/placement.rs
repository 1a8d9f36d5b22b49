//! The fate of each inherited assertion.
//!
//! Every check of the revision has room for as many assertions as it makes, and the assertions of the
//! base take that room: the surest matches first, so that a doubtful one never displaces them.

use std::collections::{HashMap, VecDeque};

use hostcheck_syntax::suite::{ClaimKind, Inert, Role, Strength};

use crate::heirs::{Heirs, Kinship};
use crate::pairing::Pairs;
use crate::side::{Check, Side};
use crate::words::{Rarity, overlap, share};

/// How alike two assertions must be for one to continue the other in another test.
const SIMILAR: f32 = 0.5;
/// How alike they must be to be taken for the same one in the same test.
const RECOGNISABLE: f32 = 0.3;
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
    /// For a test without assertions or a counterpart, the test that took in its code.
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
    let absorbed = smoke_tests
        .filter_map(|old| Some((old, host(old)?)))
        .collect();
    Placed {
        fates: placement.fates,
        absorbed,
    }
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

    /// What becomes of one check if another takes its place in this round, and how likely that is.
    fn judge(&self, was: Spot, now: Spot, kinship: Kinship, round: Round) -> Option<(f32, Fate)> {
        let (old, new) = (self.old(was), self.new_at(now));
        let (old_words, new_words) = (&old.claim.words, &new.claim.words);
        let same = kinship == Kinship::Same;
        let alike = if old.claim.key == new.claim.key {
            1.0
        } else {
            overlap(old_words, new_words)
        };
        if let Some(inert) = new.claim.inert {
            let due = if alike > 0.0 {
                round == Round::Diminished || old.claim.key == new.claim.key
            } else {
                round == Round::Any
            };
            return (same && due && new.weight > 0 && self.fresh[now.0][now.1])
                .then_some((alike - 0.1, Fate::Disarmed(now, inert)));
        }
        let helper = new
            .helper
            .map(|helper| &self.after.scopes[helper])
            .filter(|helper| helper.weight > 0);
        let implied = new.claim.kind == ClaimKind::Implied;
        if new.weight == 0 && helper.is_none() && !implied {
            return None;
        }
        let weakens = self.weakens(old, new);
        let fate = if weakens {
            Fate::Weakened(now)
        } else {
            Fate::Rewritten(now)
        };
        if old.is_row() || new.is_row() {
            return self
                .judge_row(was, now, same, round)
                .map(|score| (score, fate));
        }
        // What a helper says counts as said by its call.
        let through_helper = helper.map_or(0.0, |helper| {
            let said = old_words.iter().filter(|word| {
                new_words.binary_search(word).is_ok()
                    || helper.block.words.binary_search(word).is_ok()
            });
            0.9 * said.count() as f32 / old_words.len().max(1) as f32
        });
        let inlined = old.helper.map_or(0.0, |helper| {
            0.9 * share(new_words, &self.before.scopes[helper].block.words)
        });
        let alike = alike.max(through_helper).max(inlined);
        let accepted = match round {
            Round::Recognisable => {
                !weakens
                    && alike
                        >= if same || old.claim.looped != new.claim.looped {
                            RECOGNISABLE
                        } else {
                            SIMILAR
                        }
            }
            Round::Merged => !weakens && !implied && self.merges(old, now, alike),
            Round::Diminished => weakens && alike > if same { 0.0 } else { SIMILAR },
            Round::Any => {
                same && !(implied && weakens)
                    && new.weight + usize::from(implied && self.is_guard(old)) > 0
            }
        };
        (accepted && !self.repeats(old, now)).then_some((alike, fate))
    }

    /// A row continues a row, and an assertion that has its values; and the other way round.
    fn judge_row(&self, was: Spot, now: Spot, same: bool, round: Round) -> Option<f32> {
        let (old, new) = (self.old(was), self.new_at(now));
        let alike = overlap(&old.claim.words, &new.claim.words);
        if old.is_row() && new.is_row() {
            return (round == Round::Recognisable && alike >= SIMILAR
                || round == Round::Any && same)
                .then_some(alike);
        }
        let (row, scope, assertion) = if new.is_row() {
            (new, &self.before.scopes[was.0], old)
        } else {
            (old, &self.after.scopes[now.0], new)
        };
        let values = row.claim.words.iter().filter(|word| word.is_value());
        let known = values
            .clone()
            .filter(|word| scope.block.words.binary_search(word).is_ok())
            .count();
        let from_there = if values.clone().next().is_some() {
            known as f32 / values.count() as f32
        } else {
            share(&row.claim.words, &scope.block.words)
        };
        let fits = from_there >= 0.5 || same && alike > 0.0;
        (round == Round::Recognisable && fits && !(same && assertion.claim.looped))
            .then_some((alike + from_there) / 2.0)
    }

    /// Whether an exact comparison became a test that has dropped what was expected.
    fn weakens(&self, old: &Check, new: &Check) -> bool {
        let ClaimKind::Assertion(strength) = old.claim.kind else {
            return false;
        };
        let keeps_expectation = share(&old.claim.words, &new.claim.words) == 1.0;
        match (strength, &new.claim.kind) {
            (Strength::Boolean, kind) => *kind == ClaimKind::Assertion(Strength::Existence),

            (Strength::Exact, ClaimKind::Assertion(Strength::Existence)) => {
                !keeps_expectation || old.claim.words.iter().any(|word| word.is_value())
            }
            (Strength::Exact, _) => match new.helper.filter(|&helper| {
                self.after.scopes[helper].weight > 0
                    && self.after.scopes[helper].children.is_empty()
            }) {
                Some(helper) => self.after.scopes[helper]
                    .checks
                    .iter()
                    .filter(|check| check.counts())
                    .take(WINDOW)
                    .all(|check| !self.after.is_strong(check) || tests_truth(old, check)),
                None => !keeps_expectation && (!self.after.is_strong(new) || tests_truth(old, new)),
            },
            _ => false,
        }
    }

    /// Whether one new check says what several said: a comparison of the whole, or a loop.
    fn merges(&self, old: &Check, now: Spot, alike: f32) -> bool {
        let new = self.new_at(now);
        let (old_words, new_words) = (&old.claim.words, &new.claim.words);
        let keeps_values = old_words
            .iter()
            .filter(|word| word.is_value())
            .all(|word| new_words.binary_search(word).is_ok());
        let whole = keeps_values
            && new_words.len() > old_words.len()
            && !old_words.is_empty()
            && share(old_words, new_words) >= 0.6;
        let has_table = || {
            self.after.scopes[now.0]
                .checks
                .iter()
                .take(WINDOW)
                .any(Check::is_row)
        };
        whole || new.claim.looped && !old.claim.looped && alike >= RECOGNISABLE && !has_table()
    }

    fn is_guard(&self, check: &Check) -> bool {
        matches!(
            check.claim.kind,
            ClaimKind::Assertion(Strength::Partial | Strength::Existence)
        )
    }

    /// Whether a new check only says again what the one beside it has always said.
    fn repeats(&self, old: &Check, (scope, at): Spot) -> bool {
        let checks = &self.after.scopes[scope].checks;
        let about_something_else = old
            .claim
            .words
            .iter()
            .filter(|word| checks[at].claim.words.binary_search(word).is_err())
            .count()
            > 1
            || checks[at]
                .claim
                .words
                .iter()
                .filter(|word| old.claim.words.binary_search(word).is_err())
                .count()
                > 1;
        let is_twin = |other: usize| {
            checks[other].claim.key == checks[at].claim.key
                && !self.fresh[scope][other]
                && checks[other].claim.line.abs_diff(checks[at].claim.line) <= 1
        };
        self.fresh[scope][at] && about_something_else && (at.saturating_sub(8)..at).any(is_twin)
    }
}

/// Whether a check asks only for the truth of a call whose value was compared before.
fn tests_truth(old: &Check, new: &Check) -> bool {
    matches!(new.claim.kind, ClaimKind::Assertion(Strength::Truth(Some(function))) if old.claim.words.binary_search(&function).is_ok())
}
