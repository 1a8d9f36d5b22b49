//! Whether one check of the revision continues a changed one of the base.

use hostcheck_syntax::suite::{ClaimKind, Strength};

use super::{Fate, Placement, Round, Spot, WINDOW};
use crate::heirs::Kinship;
use crate::side::Check;
use crate::words::{names, overlap, share};

/// How alike two assertions must be for one to continue the other in another test.
const SIMILAR: f32 = 0.5;
/// How alike they must be to be taken for the same one in the same test.
const RECOGNISABLE: f32 = 0.3;

impl Placement<'_> {
    /// What becomes of one check if another takes its place in this round, and how likely that is.
    pub(super) fn judge(
        &self,
        was: Spot,
        now: Spot,
        kinship: Kinship,
        round: Round,
    ) -> Option<(f32, Fate)> {
        let (old, new) = (self.old(was), self.new_at(now));
        let (old_words, new_words) = (&old.claim.words, &new.claim.words);
        let same = kinship == Kinship::Same;
        let alike = if old.claim.key == new.claim.key {
            1.0
        } else {
            overlap(old_words, new_words)
        };
        if let Some(inert) = new.claim.inert.filter(|_| !new.is_live()) {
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
        // The rows of a table take the room, and not the assertion that they run.
        if new.claim.looped
            && !old.claim.looped
            && !old.is_row()
            && !new.is_row()
            && self.has_new_rows[now.0]
        {
            return None;
        }
        let weakens = self.weakens(old, new);
        if implied
            && !weakens
            && !matches!(
                old.claim.kind,
                ClaimKind::Assertion(Strength::Exact | Strength::Success | Strength::Existence)
            )
        {
            return None;
        }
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
            Round::Merged => !weakens && !implied && self.merges(was, now, alike),
            Round::Diminished => {
                weakens
                    && alike
                        > if same && !implied {
                            RECOGNISABLE
                        } else {
                            SIMILAR
                        }
            }
            Round::Any => {
                same && !(implied && weakens)
                    && new.weight + usize::from(implied && old.is_guard()) > 0
            }
        };
        (accepted && !self.repeats(old, now))
            .then_some((alike - f32::from(weakens && round == Round::Any), fate))
    }

    /// `match r { Ok(n) => assert_eq!(n, 1), Err(_) => panic!() }` says what `assert_eq!(r, Ok(1))`
    /// does, so an arm that only panics goes where the rewritten assertion beside it went.
    pub(super) fn fold_panicking_arms(&mut self, old: usize) {
        for was in self.lost_in(old) {
            let claim = &self.old(was).claim;
            if !claim.words.is_empty()
                || !["panic!", "unreachable!"]
                    .iter()
                    .any(|name| claim.text.starts_with(name))
            {
                continue;
            }
            let fates = &self.fates[old];
            let before = fates[..was.1].iter().rfind(|fate| **fate != Fate::Idle);
            let after = fates[was.1 + 1..].iter().find(|fate| **fate != Fate::Idle);
            let beside = before
                .into_iter()
                .chain(after)
                .find(|fate| matches!(fate, Fate::Rewritten(_)));
            if let Some(&fate) = beside {
                self.fates[old][was.1] = fate;
            }
        }
    }

    /// A row continues a row, and an assertion that has its values; and the other way round.
    fn judge_row(&self, was: Spot, now: Spot, same: bool, round: Round) -> Option<f32> {
        let (old, new) = (self.old(was), self.new_at(now));
        let alike = overlap(&old.claim.words, &new.claim.words);
        if old.is_row() && new.is_row() {
            let extended =
                !old.claim.words.is_empty() && share(&old.claim.words, &new.claim.words) == 1.0;
            return (round == Round::Recognisable && (alike >= SIMILAR || extended)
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
        ((round == Round::Recognisable && fits || round == Round::Any && same && new.is_row())
            && !(same && assertion.claim.looped))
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
    fn merges(&self, was: Spot, now: Spot, alike: f32) -> bool {
        let (old, new) = (self.old(was), self.new_at(now));
        let (old_words, new_words) = (&old.claim.words, &new.claim.words);
        let keeps_values = old_words
            .iter()
            .filter(|word| word.is_value())
            .all(|word| new_words.binary_search(word).is_ok());
        let whole = keeps_values
            && new_words.len() > old_words.len()
            && !old_words.is_empty()
            && share(old_words, new_words) >= 0.6;

        let (old_names, new_names) = (names(old_words), names(new_words));
        let exact = new.claim.kind == ClaimKind::Assertion(Strength::Exact);
        let of_its_owner = keeps_values
            && !new_names.is_empty()
            && new_names.len() < old_names.len()
            && share(&new_names, &old_names) == 1.0;
        // The parts of one condition, such as a prefix and a suffix, give way to one comparison.
        let parts = (was.1.saturating_sub(8)..self.fates[was.0].len())
            .take(16)
            .filter(|&at| self.old((was.0, at)).claim.offset == old.claim.offset);
        let is_exact = old.claim.kind == ClaimKind::Assertion(Strength::Exact);
        let with_its_condition = !is_exact
            && alike > 0.0
            && parts.into_iter().any(|at| {
                self.fates[was.0][at] == Fate::Rewritten(now)
                    || self.fates[was.0][at] == Fate::Lost && at != was.1
            });
        let carries_values = keeps_values
            && old_names.len() < old_words.len()
            && new_words.len() - new_names.len() > old_words.len() - old_names.len();

        let as_one_case = carries_values
            && if new.helper.is_some() {
                alike >= SIMILAR
            } else {
                exact && !is_exact
            };
        whole
            || as_one_case
            || exact && (of_its_owner || with_its_condition)
            || new.claim.looped && !old.claim.looped && alike >= RECOGNISABLE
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
