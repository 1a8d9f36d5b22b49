//! Finds a claim again by what it says, in whichever test and spelling.
//!
//! A check claims that some function gives some values for some others. Its test's name and group,
//! its assertion library, and whether the values are written in it, in variables or in a row, are no
//! part of that. What the test did beforehand is: a total of 5 after an expired coupon is another
//! claim than a total of 5 without one.

use std::collections::HashMap;

use hostcheck_syntax::suite::{ClaimKind, Word};

use super::destinations::{can_hold, surroundings};
use super::{CheckId, Placement, Placer, WINDOW, is_row};
use crate::test_code::{Check, TestCode};
use crate::words::{MOST, Rarity, names, share, values};

/// The words of a check, with those of the values that its variables hold.
pub(super) fn spelled_out(code: &TestCode, check: &Check) -> Vec<Word> {
    let held = check.chain().flat_map(|it| &code.claim(it).subject.held);
    let mut words: Vec<_> = check.words.iter().chain(held).copied().collect();
    words.sort_unstable();
    words.dedup();
    words
}

impl Placer<'_> {
    /// Places each check that is still lost on a new one that makes the same claim.
    pub(super) fn find_elsewhere(&mut self, rarity: &Rarity) {
        let is_open = |old: &usize| self.placements[*old].contains(&Placement::Lost);
        let open: Vec<_> = (0..self.placements.len()).filter(is_open).collect();
        if open.is_empty() {
            return;
        }
        let by_value = self.new_checks_by_value();
        for old in open {
            let setup = Setup::of(self.before, old);
            let mut is_set_up = HashMap::new();
            for was in self.lost_in(old) {
                let said = values(&spelled_out(self.before, self.old(was)));
                let sharing = |value| by_value.get(value).map_or(&[][..], Vec::as_slice);
                let candidates = said.iter().map(sharing).min_by_key(|found| found.len());
                let mut candidates = candidates.unwrap_or_default().iter().take(WINDOW);
                let found = candidates.find(|&&now| {
                    self.capacity[now.0][now.1] > 0
                        && self.claims_the_same(was, &said, now)
                        && *(is_set_up.entry(now.0))
                            .or_insert_with(|| setup.is_done_in(self.after, now.0, rarity))
                });
                if let Some(&now) = found {
                    self.place_on(was, Placement::Rewritten(now));
                }
            }
        }
    }

    fn new_checks_by_value(&self) -> HashMap<Word, Vec<CheckId>> {
        let mut by_value: HashMap<_, Vec<_>> = HashMap::new();
        let scopes = self.after.scopes.iter().enumerate();
        for (new, scope) in scopes.filter(|(_, scope)| !scope.is_building_block()) {
            for (at, check) in scope.checks.iter().enumerate() {
                if self.is_new[new][at] && self.capacity[new][at] > 0 && check.counts() {
                    for value in values(&spelled_out(self.after, check)) {
                        by_value.entry(value).or_default().push((new, at));
                    }
                }
            }
        }
        by_value
    }

    /// Whether `now` says the values `said` of the subject of `was`, and as strongly.
    fn claims_the_same(&self, was: CheckId, said: &[Word], now: CheckId) -> bool {
        let (old, new) = (self.old(was), self.new_at(now));
        let scope = &self.after.scopes[now.0];
        let words = spelled_out(self.after, new);
        let is_a_row = is_row(self.new_claim(now));
        // A row or a helper's call has values of its own, such as a title. Beside a plain assertion's
        // they would make another input.
        let has_values = share(said, &words) == 1.0
            && (is_a_row || !new.calls.is_empty() || values(&words).len() == said.len());
        let mut functions = (old.chain()).flat_map(|it| &self.before.claim(it).subject.functions);
        let tested = functions.next().and_then(|function| function.name);
        let within = if is_a_row || !new.calls.is_empty() {
            &scope.words
        } else {
            &words
        };
        let subject = tested.map_or_else(|| names(&old.words), |function| vec![function]);
        has_values
            && (old.key == new.key || !subject.is_empty() && share(&subject, within) >= MOST)
            && !is_row(self.old_claim(was))
            && (is_a_row || old.looped == new.looped)
            && can_hold(scope, &self.before.scopes[was.0])
            && self.weakening(was, now).is_none()
    }
}

/// What a scope does besides its checks.
struct Setup {
    /// The values in the calls that it makes for their effect.
    values: Vec<Word>,
    /// Its words that are in no check, and those of each of its hooks.
    parts: Vec<Vec<Word>>,
}

impl Setup {
    fn of(code: &TestCode, at: usize) -> Self {
        let scope = &code.scopes[at];
        let counted = scope.checks.iter().filter(|check| check.counts());
        let mut checked: Vec<_> = counted.flat_map(|it| spelled_out(code, it)).collect();
        checked.sort_unstable();
        let mut own = scope.block.words.clone();
        own.retain(|word| checked.binary_search(word).is_err());
        let hooks = code.hooks_around(at).into_iter();
        let mut parts: Vec<_> = hooks.map(|it| code.scopes[it].words.clone()).collect();
        parts.push(own);
        parts.retain(|words| !words.is_empty());
        let steps = scope.checks.iter().filter(|check| {
            check.weight == 0 && matches!(code.claim(check.claim).kind, ClaimKind::Call { .. })
        });
        Self {
            values: steps.flat_map(|check| values(&check.words)).collect(),
            parts,
        }
    }

    fn is_done_in(&self, code: &TestCode, at: usize, rarity: &Rarity) -> bool {
        let known = surroundings(code, at);
        let is_known = |value| known.iter().any(|it| it.binary_search(value).is_ok());
        self.values.iter().all(is_known)
            && (self.parts.iter()).all(|words| rarity.coverage(words, &known) >= MOST)
    }
}
