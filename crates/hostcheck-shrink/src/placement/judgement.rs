//! Whether one check of the revision continues a changed one of the base.

use hostcheck_syntax::suite::{ClaimKind, Inert, Strength, TestClaim, Word};

use super::destinations::Relation;
use super::{CheckId, NEIGHBOURS, Placement, Placer, Round, is_row};
use crate::test_code::Check;
use crate::words::{HALF, MOST, containment, names, overlap, share, shared, values};

/// How many bytes make a text that is found in another no coincidence.
const TELLING_LENGTH: usize = 4;

/// Whether a claim only says that something went wrong, or with what type of error.
fn is_about_failing(claim: &TestClaim) -> bool {
    use Strength::{Existence, Success};
    matches!(claim.kind, ClaimKind::Assertion(Success | Existence))
}

impl Placer<'_> {
    /// Whether `was` may be placed on `now` in this round: how good the match is, and what it means.
    pub(super) fn judge(
        &self,
        was: CheckId,
        now: CheckId,
        relation: Relation,
        round: Round,
    ) -> Option<(f32, Placement)> {
        let (old, new) = (self.old(was), self.new_at(now));
        let (old_claim, new_claim) = (self.old_claim(was), self.new_claim(now));
        let same = relation == Relation::Same;
        let unchanged = old.key == new.key;
        let score = if unchanged {
            2.0
        } else {
            overlap(&old.words, &new.words) + overlap(&old_claim.words, &new_claim.words)
        };
        let became_tautology = new_claim
            .inert
            .filter(|&inert| inert == Inert::Tautology && old_claim.inert != Some(inert));
        if let Some(inert) = new.inert.filter(|_| !new.is_live()).or(became_tautology) {
            let in_this_round = unchanged
                || round
                    == if score > 0.0 {
                        Round::Weakened
                    } else {
                        Round::Any
                    };
            return (same && in_this_round && new.weight > 0 && self.is_new[now.0][now.1])
                .then_some((score, Placement::Disarmed(now, inert)));
        }
        let implied = new_claim.kind == ClaimKind::Implied && new.weight == 0;
        // The helper's file is not among those that were read any more.
        let is_same_call =
            !old.calls.is_empty() && self.before.claim(old.site()).key == new_claim.key;
        if new.weight == 0 && !implied && !is_same_call {
            return None;
        }
        // Where plain assertions became a loop over a table, each must find a row. The assertion in
        // the loop would match any of them, and hide a missing row.
        let is_guard = old_claim.kind == ClaimKind::Assertion(Strength::Success);
        let has_row = self.is_row(was, now) != [false; 2];
        if new.looped && !old.looped && !has_row && !is_guard && self.has_new_rows[now.0] {
            return None;
        }
        // Within a test, or through a helper or a loop, one side may name much that the other leaves
        // to the code around it.
        let is_indirect =
            !old.calls.is_empty() || !new.calls.is_empty() || old.looped != new.looped;
        let is_alike = || match (same, is_indirect) {
            (true, _) => containment(&old.words, &new.words) >= HALF,
            (false, true) => containment(&old.words, &new.words) >= MOST,
            (false, false) => overlap(&old.words, &new.words) >= HALF,
        };
        let tested = old_claim.subject.functions.first();
        let is_unrolled = old.looped
            && !new.looped
            && tested.is_some()
            && tested == new_claim.subject.functions.first();
        let alike = unchanged || is_unrolled || is_alike();
        if !(alike || has_row || round == Round::Merged || same && round == Round::Any) {
            return None;
        }
        let weakening = self.weakening(was, now);
        let weakens = weakening.is_some();
        let placement = weakening.map_or(Placement::Rewritten(now), |how| {
            Placement::Weakened(now, how)
        });
        if has_row && is_guard && round != Round::Any {
            return None;
        } else if has_row {
            return self
                .judge_row(was, now, same, round)
                .map(|score| (score, placement));
        }
        let can_be_implied = matches!(
            old_claim.kind,
            ClaimKind::Assertion(Strength::Exact | Strength::Success | Strength::Existence)
                | ClaimKind::Implied
        );
        let accepted = match round {
            Round::Similar => !weakens && (!implied || can_be_implied),
            Round::Merged => {
                // A table's rows may choose their branch. Any other new `if` may pass the check by.
                let runs_too = new.looped || new.depth(self.after) <= old.depth(self.before);
                !weakens && !implied && runs_too && self.merges(was, now, alike)
            }
            Round::Weakened => weakens && (!implied || share(&new.words, &old.words) > HALF),
            Round::Any => !new.incidental && (!implied || is_guard),
        };
        let penalty = if weakens && round == Round::Any {
            2.0
        } else {
            0.0
        };
        (accepted && !self.repeats(was, now)).then_some((score - penalty, placement))
    }

    /// Some checks are only a part of what one statement says, and go where the rest of it went:
    ///
    /// - a branch that only fails, beside a rewritten assertion. "If the result is a value it must
    ///   be 1, otherwise fail" says what one comparison of the whole result does;
    /// - a part of a condition, such as a prefix and a suffix, that became one exact comparison;
    /// - a helper's assertion, where the call became that of a helper which was not read, or an exact
    ///   comparison of its arguments;
    /// - the `fail()` of a `try` and the test of the error's type, where one assertion now catches.
    pub(super) fn place_with_neighbours(&mut self, old: usize) {
        for was in self.lost_in(old) {
            let (check, claim) = (self.old(was), self.old_claim(was));
            let placements = &self.placements[old];
            let is_judged = |&at: &usize| placements[at] != Placement::NotJudged;
            let earlier = (was.1.saturating_sub(NEIGHBOURS)..was.1)
                .rev()
                .filter(is_judged);
            let later = (was.1 + 1..placements.len())
                .take(NEIGHBOURS)
                .filter(is_judged);
            let found = earlier
                .enumerate()
                .chain(later.enumerate())
                .find_map(|(distance, at)| {
                    let Placement::Rewritten(now) = placements[at] else {
                        return None;
                    };
                    let (other, exact) =
                        (self.old((old, at)), ClaimKind::Assertion(Strength::Exact));
                    let new = self.new_claim(now);
                    let goes_along = match &new.kind {
                        _ if claim.fails_its_branch => distance == 0,
                        _ if new.subject.catches => {
                            distance <= 1
                                && !self.old_claim((old, at)).subject.catches
                                && is_about_failing(claim)
                        }
                        ClaimKind::Call { .. } => other.site() == check.site(),
                        kind if *kind == exact
                            && other.site() == check.site()
                            && self.compares_its_arguments(check, now) =>
                        {
                            true
                        }
                        kind => {
                            *kind == exact
                                && claim.kind != exact
                                && other.calls == check.calls
                                && self.old_claim((old, at)).offset == claim.offset
                        }
                    };
                    goes_along.then_some(placements[at])
                });
            if let Some(placement) = found {
                self.placements[old][was.1] = placement;
            }
        }
    }

    /// Whether a new check names just what a helper was called with.
    fn compares_its_arguments(&self, old: &Check, now: CheckId) -> bool {
        let call = self.before.claim(old.site());
        let ClaimKind::Call { name, .. } = call.kind else {
            return false;
        };
        let (new, arguments) = (
            self.new_at(now),
            call.words.iter().filter(|it| **it != name),
        );
        new.calls.is_empty() && new.words.len() > 1 && arguments.eq(&new.words)
    }

    /// Keeps the cases of a test that now hands a table to a loop somewhere else. That table cannot be
    /// taken apart, so a case is kept if the test still has its values.
    pub(super) fn place_in_unread_table(&mut self, old: usize) {
        let Some(new) = self.pairs.forward[old] else {
            return;
        };
        let scope = &self.after.scopes[new];
        let is_elsewhere =
            |check: &Check| check.counts() && check.looped && !check.calls.is_empty();
        let has_rows = scope
            .checks
            .iter()
            .any(|check| is_row(self.after.claim(check.claim)));
        let Some(at) = scope
            .checks
            .iter()
            .position(is_elsewhere)
            .filter(|_| !has_rows)
        else {
            return;
        };
        for was in self.lost_in(old) {
            let check = self.old(was);
            let case = if is_row(self.old_claim(was)) {
                values(&self.old_claim(was).words)
            } else if self.is_new[new][at]
                && !check.looped
                && self.weakening(was, (new, at)).is_none()
            {
                values(&self.before.claim(check.site()).words)
            } else {
                continue;
            };
            if !case.is_empty() && share(&case, &scope.block.words) == 1.0 {
                self.placements[old][was.1] = Placement::Rewritten((new, at));
            }
        }
    }

    /// Scores a match where one side or both are rows. A row matches a similar row, or an assertion
    /// in a test that has its values.
    fn judge_row(&self, was: CheckId, now: CheckId, same: bool, round: Round) -> Option<f32> {
        let (old, new) = (self.old(was), self.new_at(now));
        let alike = overlap(&old.words, &new.words);
        let (row, scope, assertion) = match self.is_row(was, now) {
            [true, true] => {
                let similar = containment(&old.words, &new.words) >= HALF;
                return (round == Round::Similar && similar || round == Round::Any && same)
                    .then_some(2.0 * alike);
            }
            [true, false] => (self.old_claim(was), &self.after.scopes[now.0], new),
            _ => (self.new_claim(now), &self.before.scopes[was.0], old),
        };
        let values = values(&row.words);
        let values_found = share(
            if values.is_empty() {
                &row.words
            } else {
                &values
            },
            &scope.words,
        );
        let fits = values_found >= HALF || same && alike > 0.0;
        let became_row = self.is_row(was, now)[1];
        ((round == Round::Similar && fits || round == Round::Any && same && became_row)
            && !(same && assertion.looped))
            .then_some(alike + values_found)
    }

    /// Whether a new check can stand for several old ones: a loop over inputs that were not found,
    /// or a comparison that has every value of the old one and more, or is of its owner, as one of
    /// `cart` is for `cart.total == 5`.
    fn merges(&self, was: CheckId, now: CheckId, alike: bool) -> bool {
        let (old, new) = (self.old(was), self.new_at(now));
        let (old_names, new_names) = (names(&old.words), names(&new.words));
        let (old_values, new_values) = (
            old.words.len() - old_names.len(),
            new.words.len() - new_names.len(),
        );
        let keeps_values = old
            .words
            .iter()
            .all(|word| !word.is_value() || new.words.binary_search(word).is_ok());
        let says_more = !old.words.is_empty()
            && new.words.len() > old.words.len()
            && share(&old.words, &new.words) >= MOST
            || alike
                && new_values > old_values
                && old_values > 0
                && !(self.placed_on(was, now))
                    .any(|it| share(&values(&old.words), &it.words) == 1.0);
        // All of the old assertion is there, partly in variables or in the inputs of a loop.
        let is_among = |others: &[Word]| {
            let has_word = |word: &Word| {
                [&new.words, others]
                    .iter()
                    .any(|words| words.binary_search(word).is_ok())
            };
            // A key is a string in `tags["site"]`, and a name in `{ site: "Earth" }`.
            let has = |word: &Word| {
                has_word(word)
                    || self
                        .old_claim(was)
                        .subject
                        .keys
                        .iter()
                        .any(|&(key, name)| key == *word && has_word(&name))
            };
            old_values > 0 && !others.is_empty() && old.words.iter().all(has)
        };
        let is_exact = self.new_claim(now).kind == ClaimKind::Assertion(Strength::Exact);
        let of_its_owner = is_exact
            && !new_names.is_empty()
            && new_names.len() < old_names.len()
            && share(&new_names, &old_names) == 1.0;
        keeps_values && (says_more || of_its_owner)
            || new.looped && !old.looped && (alike || is_among(&self.after.scopes[now.0].words))
            || is_exact && is_among(&self.new_claim(now).subject.held)
            || self.predicates(now).any(is_among)
            || self.wants_a_longer_text(was, now)
            || self.took_in_its_texts(was, now)
            || self.replaces_its_parts(was, now)
    }

    /// The words of each helper whose result a check asserts on.
    fn predicates(&self, now: CheckId) -> impl Iterator<Item = &[Word]> {
        let names = self
            .new_claim(now)
            .subject
            .functions
            .iter()
            .filter_map(|it| it.name);
        let helpers = names.filter_map(move |name| self.after.helper_named(name, now.0));
        helpers.map(|helper| self.after.scopes[helper].block.words.as_slice())
    }

    /// Whether an old check looked for a piece of the text that a new one wants of the same subject.
    fn wants_a_longer_text(&self, was: CheckId, now: CheckId) -> bool {
        let (old, new) = (self.old_claim(was), self.new_claim(now));
        let is_a_piece = |piece: &String| {
            new.subject
                .wanted
                .iter()
                .any(|text| text.len() > piece.len() && text.contains(piece))
        };
        old.kind != ClaimKind::Assertion(Strength::Exact)
            && matches!(&old.subject.wanted[..], [piece] if !piece.is_empty() && is_a_piece(piece))
            && shared(&names(&old.words), &new.words) > 0
    }

    /// Whether a new check has gained the texts that an old one wanted, as `raises(Full, match="no room")`
    /// has from `"no room" in str(error)`. Texts that it had as another check say nothing.
    fn took_in_its_texts(&self, was: CheckId, now: CheckId) -> bool {
        let (old, new) = (self.old_claim(was), self.new_claim(now));
        let has = |claim: &TestClaim, piece: &String| {
            claim.subject.wanted.iter().any(|it| it.contains(piece))
                || claim.words.binary_search(&Word::name(piece)).is_ok()
        };
        let pieces = &old.subject.wanted;
        let is_gained = |piece: &&String| {
            !(self.placed_on(was, now)).any(|other| has(self.before.claim(other.claim), piece))
        };
        self.pairs.forward[was.0] == Some(now.0)
            && !old.subject.catches
            && values(&old.words).len() <= pieces.len()
            && pieces.iter().all(|piece| has(new, piece))
            && (pieces.iter().filter(is_gained)).any(|piece| piece.len() >= TELLING_LENGTH)
    }

    /// Whether a new comparison of a whole value stands among the checks of its parts. Further off,
    /// the value may have changed.
    fn replaces_its_parts(&self, was: CheckId, now: CheckId) -> bool {
        let checks = &self.before.scopes[was.0].checks;
        let is_alike = |check: &&Check| {
            let wholes = &self.before.claim(check.claim).subject.wholes;
            (self.new_claim(now).subject.fixes).is_some_and(|it| wholes.contains(&it))
        };
        let earlier = checks[..was.1]
            .iter()
            .rev()
            .take(NEIGHBOURS)
            .take_while(is_alike)
            .count();
        let later = checks[was.1..]
            .iter()
            .take(NEIGHBOURS)
            .take_while(is_alike)
            .count();
        let mut run = was.1 - earlier..was.1 + later;
        self.pairs.forward[was.0] == Some(now.0)
            && self.compares_the_whole(was, now)
            && run.any(|at| self.placements[was.0][at].target() == Some(now))
    }

    /// The checks near `was` that have their place on `now`. What they said, `now` did not get from `was`.
    fn placed_on(&self, was: CheckId, now: CheckId) -> impl Iterator<Item = &Check> {
        let around = was.1.saturating_sub(NEIGHBOURS)..was.1 + NEIGHBOURS;
        let is_placed = move |&at: &usize| {
            let placement = self.placements[was.0].get(at);
            placement.is_some_and(|it| it.target() == Some(now))
        };
        around
            .filter(is_placed)
            .map(move |at| self.old((was.0, at)))
    }

    /// Whether a new check is only a copy of the unchanged one beside it, and so replaces nothing.
    fn repeats(&self, was: CheckId, now: CheckId) -> bool {
        let (old, new) = (self.old(was), self.new_at(now));
        // With one word changed, it may be the old assertion, edited to match its neighbour.
        let about_something_else =
            old.words.len().max(new.words.len()) > shared(&old.words, &new.words) + 1;
        let line = |at: usize| self.after.claim(self.new_at((now.0, at)).site()).line;
        let is_original = |at: usize| {
            self.new_at((now.0, at)).key == new.key
                && !self.is_new[now.0][at]
                && line(at).abs_diff(line(now.1)) <= 1
        };
        self.is_new[now.0][now.1]
            && about_something_else
            && (now.1.saturating_sub(NEIGHBOURS)..now.1).any(is_original)
    }
}
