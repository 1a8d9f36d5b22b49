//! Finds a claim again by what it says, in whichever test and spelling.
//!
//! A check claims that some function gives some values for some others. Its test's name and group,
//! its assertion library, and whether the values are written in it, in variables or in a row, are no
//! part of that. What the test did beforehand is: a total of 5 after an expired coupon is another
//! claim than a total of 5 without one.

use std::cell::LazyCell;
use std::collections::HashMap;

use hostcheck_syntax::suite::{ClaimKind, Strength, Subject, Word};

use super::destinations::can_hold;
use super::setup::Setup;
use super::{CheckId, Placement, Placer, WINDOW, is_row};
use crate::test_code::{Check, TestCode};
use crate::words::{MOST, Rarity, has_all, names, share, values};

/// How many names make a claim without values no coincidence.
const TELLING_NAMES: usize = 4;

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
        let by_word = self.new_checks_by_word();
        let lost = Vec::from_iter(open.into_iter().flat_map(|old| self.lost_in(old)));
        for was in lost {
            let said = self.case_in(was);
            // Without values, a claim is known by all its names.
            let known_by = if said.is_empty() {
                &self.old(was).words
            } else {
                &said
            };
            if said.is_empty() && known_by.len() < TELLING_NAMES {
                continue;
            }
            let sharing = |word| by_word.get(word).map_or(&[][..], Vec::as_slice);
            let candidates = known_by.iter().map(sharing).min_by_key(|found| found.len());
            let mut candidates = candidates.unwrap_or_default().iter().take(WINDOW);
            let setup = LazyCell::new(|| Setup::of(self.before, was));
            let found = candidates.find(|&&now| {
                let is_its_row = || {
                    is_row(self.new_claim(now))
                        && !said.is_empty()
                        && has_all(&self.new_at(now).words, &said)
                        && self.compares_each_whole(was, now.0)
                };
                (self.capacity[now.0][now.1] > 0 && self.claims_the_same(was, known_by, now)
                    || is_its_row())
                    && setup.is_done_in(self.after, now.0, rarity)
            });
            if let Some(&now) = found {
                self.place_on(was, Placement::Rewritten(now));
            }
        }
    }

    /// The values that a check gives and expects, without an index or a length.
    fn case_in(&self, was: CheckId) -> Vec<Word> {
        let (check, claim) = (self.old(was), self.old_claim(was));
        let Subject {
            terms,
            wanted,
            held,
            ..
        } = &claim.subject;
        let mut case = values(&spelled_out(self.before, check));
        if claim.kind == ClaimKind::Assertion(Strength::Exact)
            && check.calls.is_empty()
            && !terms.is_empty()
        {
            case.retain(|word| held.contains(word) || wanted.iter().any(|it| it.word == *word));
        }
        case
    }

    fn new_checks_by_word(&self) -> HashMap<Word, Vec<CheckId>> {
        let mut by_word: HashMap<_, Vec<_>> = HashMap::new();
        let scopes = self.after.scopes.iter().enumerate();
        for (new, scope) in scopes.filter(|(_, scope)| !scope.is_building_block()) {
            for (at, check) in scope.checks.iter().enumerate() {
                if self.is_new[new][at] && check.counts() {
                    for word in spelled_out(self.after, check) {
                        by_word.entry(word).or_default().push((new, at));
                    }
                }
            }
        }
        by_word
    }

    /// Whether `now` says the words `said` of the subject of `was`, and as strongly.
    fn claims_the_same(&self, was: CheckId, said: &[Word], now: CheckId) -> bool {
        let (old, new) = (self.old(was), self.new_at(now));
        let scope = &self.after.scopes[now.0];
        let words = spelled_out(self.after, new);
        let is_a_row = is_row(self.new_claim(now));
        // A row or a helper's call has values of its own, such as a title. Beside a plain assertion's
        // they would make another input.
        let has_values = has_all(&words, said)
            && (is_a_row
                || !new.calls.is_empty()
                || values(&words) == values(&spelled_out(self.before, old)));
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
