//! When one check of the revision says what several of the base said.
//!
//! ```text
//! base                              revision
//! assert len(names) == 2            assert names == ["ann", "bob"]
//! assert names[0] == "ann"
//! assert names[1] == "bob"
//! ```
//!
//! The new check *covers* each old one: it compares the whole of what that looked at a part of, and
//! has the values that it wanted. The last two are placed on it for their values. The first has none
//! of its own, so it goes along only because its neighbours went there. Further off, `names` may hold
//! something else.

use hostcheck_syntax::suite::{ClaimKind, Strength, Term, TestClaim, Word};

use super::elsewhere::spelled_out;
use super::{CheckId, NEIGHBOURS, Placement, Placer, WINDOW};
use crate::words::{MOST, share, values};

const EXACT: ClaimKind = ClaimKind::Assertion(Strength::Exact);

/// How many bytes make the start of a message a pattern for all of it.
const TELLING_LENGTH: usize = 4;

fn has_all(words: &[Word], wanted: &[Word]) -> bool {
    share(wanted, words) == 1.0
}

impl Placer<'_> {
    /// Whether `now` has the values of `was` beside those of other checks. `alike` says whether the
    /// two have most of their words in common.
    pub(super) fn takes_in(&self, was: CheckId, now: CheckId, alike: bool) -> bool {
        let (old, new) = (self.old(was), self.new_at(now));
        let old_values = values(&old.words);
        let is_among = |others: &[Word]| {
            let mut missing = (old.words.iter()).filter(|it| new.words.binary_search(it).is_err());
            !old_values.is_empty()
                && !others.is_empty()
                && missing.all(|it| others.binary_search(it).is_ok())
        };
        let mut had = spelled_out(self.before, old);
        had.retain(|word| new.words.binary_search(word).is_ok());
        let has_its_words = new.words.len() > old.words.len()
            && share(&old.words, &new.words) >= MOST
            && share(&self.before.claim(old.site()).words, &new.words) >= MOST;
        let has_more_values = alike && values(&new.words).len() > old_values.len();
        let says_more = has_its_words && self.gained(was, now, &had)
            || has_more_values && self.gained(was, now, &old_values);
        let is_exact = self.new_claim(now).kind == EXACT;
        has_all(&new.words, &old_values) && says_more
            || new.looped && !old.looped && (alike || is_among(&self.after.scopes[now.0].words))
            || is_exact && is_among(&self.new_claim(now).subject.held)
            || self.predicates(now).any(is_among)
            || !self.old_claim(was).subject.wanted.is_empty() && self.covers(was, now)
    }

    /// Whether `now` got these words from no other check near `was`.
    fn gained(&self, was: CheckId, now: CheckId, words: &[Word]) -> bool {
        let mut around = was.1.saturating_sub(NEIGHBOURS)..was.1 + NEIGHBOURS;
        let has_them = |at: usize| {
            let (placement, other) = (self.placements[was.0].get(at), (was.0, at));
            // The checks behind one call all have its arguments.
            placement.is_some_and(|it| it.target() == Some(now))
                && self.old(other).site() != self.old(was).site()
                && has_all(&spelled_out(self.before, self.old(other)), words)
        };
        !words.is_empty() && !around.any(has_them)
    }

    /// The words of each helper whose result a check asserts on.
    fn predicates(&self, now: CheckId) -> impl Iterator<Item = &[Word]> {
        let functions = self.new_claim(now).subject.functions.iter();
        let helpers = functions.filter_map(move |it| self.after.helper_named(it.name?, now.0));
        helpers.map(|helper| self.after.scopes[helper].block.words.as_slice())
    }

    /// Whether `now` looks at all that `was` did, and has the values that it wanted. It does so by
    /// comparing a whole, or by catching the error that `was` looked into.
    pub(super) fn covers(&self, was: CheckId, now: CheckId) -> bool {
        let (old, new) = (self.old_claim(was), self.new_claim(now));
        let looks_for_texts = |claim: &TestClaim| {
            claim.kind == ClaimKind::Assertion(Strength::Partial)
                && !claim.subject.wanted.is_empty()
        };
        let compares = new.kind == EXACT || looks_for_texts(old) && looks_for_texts(new);
        if !self.old(was).calls.is_empty() || !compares && !new.subject.catches {
            return false;
        }
        // An error's type and message say nothing of how many items it has.
        let catches_it = new.subject.catches
            && !old.subject.catches
            && (old.kind != EXACT || old.subject.wanted.len() >= values(&old.words).len())
            && old.subject.terms.iter().any(|term| term.is_caught);
        let has_its_values = |expected: &[Word]| {
            let mut wanted = old.subject.wanted.iter();
            wanted.all(|it| expected.binary_search(&it.word).is_ok() || has_text(new, &it.text))
        };
        let compares_whole = |(at, whole): (usize, &Term)| {
            // What the whole was made from is no expectation of it.
            let other = new.subject.terms.get(1 - at.min(1));
            let expected = other.map_or(&[][..], |term| &term.sources);
            let is_part = |term: &Term| {
                self.is_part(was, term, whole) && (new.kind == EXACT || whole.key == term.key)
            };
            let terms = || old.subject.terms.iter();
            terms().any(is_part)
                && terms().all(|term| is_part(term) || has_all(expected, &term.words))
                && has_its_values(expected)
        };
        catches_it && has_its_values(&[])
            || compares && new.subject.terms.iter().enumerate().any(compares_whole)
    }

    /// Whether a term of `was` is taken from `whole`. Two exact comparisons of one thing are two checks.
    fn is_part(&self, was: CheckId, term: &Term, whole: &Term) -> bool {
        term.within.contains(&whole.key)
            && (term.key != whole.key || self.old_claim(was).kind != EXACT)
            && !self.differs_in_origin(was, term, whole)
    }

    /// Whether `whole` came from other code of the old test than a term of `was` did.
    fn differs_in_origin(&self, was: CheckId, term: &Term, whole: &Term) -> bool {
        let in_old_test = &self.before.scopes[was.0].block.words;
        whole.sources.iter().any(|word| {
            !word.is_value()
                && in_old_test.binary_search(word).is_ok()
                && term.sources.binary_search(word).is_err()
        })
    }

    /// Whether a loop in a scope of the revision compares the whole result that `was` looked into.
    /// One of its rows can then stand for several checks.
    pub(super) fn compares_each_whole(&self, was: CheckId, new: usize) -> bool {
        let Some(term) = self.old_claim(was).subject.terms.first() else {
            return false;
        };
        let compares_it = |claim: &TestClaim| {
            let tested = claim.subject.functions.first().and_then(|it| it.name);
            let Some(tested) = tested.filter(|it| term.sources.contains(it)) else {
                return false;
            };
            claim.subject.terms.iter().any(|whole| {
                whole.sources.contains(&tested)
                    && (whole.words.len() == 1 || whole.words.contains(&tested))
                    && !self.differs_in_origin(was, term, whole)
            })
        };
        let scopes = &self.after.scopes;
        let with_subtests = std::iter::once(&new).chain(&scopes[new].children);
        let checks = with_subtests.flat_map(|&at| &scopes[at].checks);
        (checks.take(WINDOW))
            .filter(|check| check.looped && check.counts())
            .map(|check| self.after.claim(check.claim))
            .any(|claim| claim.kind == EXACT && compares_it(claim))
    }

    /// Places each check that is still lost where a neighbour was rewritten to, if that stands for both.
    pub(super) fn place_with_neighbours(&mut self, old: usize) {
        for was in self.lost_in(old) {
            let earlier = self.neighbours(old, (0..was.1).rev());
            let later = self.neighbours(old, was.1 + 1..self.placements[old].len());
            let found = earlier.chain(later).find_map(|(distance, at)| {
                let Placement::Rewritten(now) = self.placements[old][at] else {
                    return None;
                };
                self.goes_along(was, at, distance, now).then_some(now)
            });
            if let Some(now) = found {
                self.placements[old][was.1] = Placement::Rewritten(now);
            }
        }
    }

    /// The checks on one side that need a place, each with how many lie between.
    fn neighbours(
        &self,
        old: usize,
        side: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = (usize, usize)> {
        let is_judged = move |&at: &usize| self.placements[old][at] != Placement::NotJudged;
        side.take(NEIGHBOURS).filter(is_judged).enumerate()
    }

    /// Whether `now`, which continues the check at `other`, stands for `was` too.
    fn goes_along(&self, was: CheckId, other: usize, distance: usize, now: CheckId) -> bool {
        let (check, claim) = (self.old(was), self.old_claim(was));
        let (beside, new) = (self.old((was.0, other)), self.new_claim(now));
        let takes_a_step = (was.1.min(other) + 1..was.1.max(other)).any(|at| {
            let is_call = matches!(self.old_claim((was.0, at)).kind, ClaimKind::Call { .. });
            is_call && self.old((was.0, at)).weight == 0
        });
        let (site, other_site) = (check.site(), beside.site());
        // "If the result is a value it must be 1, otherwise fail" says what one comparison does.
        if claim.fails_its_branch {
            distance == 0
        } else if new.subject.catches && claim.kind == ClaimKind::Assertion(Strength::Success) {
            distance <= 1 && !self.before.claim(beside.claim).subject.catches
        } else if self.before.claim(site).offset == self.before.claim(other_site).offset {
            self.replaces_the_statement(was, now)
        } else {
            !takes_a_step && self.runs_wherever(was, now) && self.covers(was, now)
        }
    }

    /// Whether `now` stands for all of a statement with several checks: a call of a helper, or a
    /// condition such as `a && b`.
    fn replaces_the_statement(&self, was: CheckId, now: CheckId) -> bool {
        let (old, new) = (self.old(was), self.new_at(now));
        let (site, claim) = (self.before.claim(old.site()), self.new_claim(now));
        match (&site.kind, &claim.kind) {
            // The new helper was not read.
            (ClaimKind::Call { .. }, ClaimKind::Call { .. }) => true,
            (ClaimKind::Call { name, .. }, _) => {
                let arguments = site.words.iter().filter(|&word| word != name);
                claim.kind == EXACT && new.calls.is_empty() && arguments.eq(&new.words)
            }
            _ => {
                let own = values(&site.words);
                claim.kind == EXACT && site.kind != EXACT
                    || has_all(&new.words, &site.words)
                        && self.gained(was, now, &own)
                        && values(&new.words).len() > own.len()
                    || self.covers(was, now)
            }
        }
    }

    /// A table's rows may choose their branch. Any other new `if` may pass a check by.
    pub(super) fn runs_wherever(&self, was: CheckId, now: CheckId) -> bool {
        let new = self.new_at(now);
        new.looped || new.depth(self.after) <= self.old(was).depth(self.before)
    }
}

/// Whether a claim wants a text that holds this one, or catches an error by a piece of it.
fn has_text(claim: &TestClaim, text: &str) -> bool {
    claim.subject.wanted.iter().any(|wanted| {
        wanted.text.contains(text)
            || claim.subject.catches
                && wanted.text.len() >= TELLING_LENGTH
                && text.starts_with(&wanted.text)
    })
}
