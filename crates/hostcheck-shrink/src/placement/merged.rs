//! When one check of the revision stands for several of the base.
//!
//! A check with values of its own is *taken in* by one that has them. A check without, such as that
//! of a length, *goes along* to where its neighbour was rewritten. Further off, the same variable may
//! hold something else.

use hostcheck_syntax::suite::{ClaimKind, Strength, Word};

use super::covering::EXACT;
use super::elsewhere::spelled_out;
use super::{CheckId, NEIGHBOURS, Placement, Placer};
use crate::words::{MOST, has_all, share, values};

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
        let is_longer = has_all(&new.words, &old_values) && says_more;
        let loops_over_it =
            new.looped && !old.looped && (alike || is_among(&self.after.scopes[now.0].words));
        // The rest of the old check may be in a variable, or in a helper that gives a verdict.
        let holds_it = self.new_claim(now).kind == EXACT
            && is_among(&self.new_claim(now).subject.held)
            || self.predicates(now).any(is_among);
        let has_values = !self.old_claim(was).subject.wanted.is_empty();
        is_longer || loops_over_it || holds_it || has_values && self.covers(was, now)
    }

    /// Whether `now` got these words from no other check near `was`.
    fn gained(&self, was: CheckId, now: CheckId, words: &[Word]) -> bool {
        // A value that a variable was made from is not one that the other check wanted.
        let mut written = words.to_vec();
        written.retain(|word| self.old(was).words.binary_search(word).is_ok());
        let mut around = was.1.saturating_sub(NEIGHBOURS)..was.1 + NEIGHBOURS;
        let has_them = |at: usize| {
            let (placement, other) = (self.placements[was.0].get(at), (was.0, at));
            // Two checks of one helper share the arguments of its call, which says nothing.
            placement.is_some_and(|it| it.target() == Some(now))
                && self.old(other).site() != self.old(was).site()
                && has_all(&self.old(other).words, &written)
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
        let (site, other_site) = (check.site(), beside.site());
        let offsets = [site, other_site].map(|site| self.before.claim(site).offset);
        let block = &self.before.scopes[was.0].block;
        let [from, to] = offsets.map(|offset| block.steps_before(offset));
        let between = &block.steps[from.min(to)..from.max(to)];
        let takes_a_step = between.iter().any(|step| step.binds.is_empty());
        let only_says_it_fails = match claim.kind {
            ClaimKind::Assertion(Strength::Existence) => {
                claim.subject.terms.iter().any(|it| it.is_caught)
            }
            ref kind => *kind == ClaimKind::Assertion(Strength::Success),
        };
        // "If the result is a value it must be 1, otherwise fail" says what one comparison does.
        if claim.fails_its_branch {
            distance == 0
        } else if new.subject.catches
            && only_says_it_fails
            && !self.before.claim(beside.claim).subject.catches
        {
            distance <= 1 && self.runs_wherever(was, now)
        } else if offsets[0] == offsets[1] {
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
            _ if site.subject.is_item && self.joins_the_items(was, now) => true,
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

    /// Whether `now` compares two whole values, neither of which is an item of the tuples of `was`.
    fn joins_the_items(&self, was: CheckId, now: CheckId) -> bool {
        let (old, new) = (self.old_claim(was), &self.new_claim(now).subject);
        let claims = &self.before.scopes[self.old(was).claim.0].block.claims;
        let from = claims.partition_point(|it| it.offset < old.offset);
        let items = (claims[from..].iter()).take_while(|it| it.offset == old.offset);
        let mut compared = items.flat_map(|it| &it.subject.operands);
        new.compares_all && !new.is_item && !compared.any(|it| new.operands.contains(it))
    }

    /// A table's rows may choose their branch. Any other new `if` may pass a check by.
    pub(super) fn runs_wherever(&self, was: CheckId, now: CheckId) -> bool {
        let new = self.new_at(now);
        new.looped || new.depth(self.after) <= self.old(was).depth(self.before)
    }
}
