//! Whether one check of the revision continues a changed one of the base.

use hostcheck_syntax::suite::{ClaimKind, Inert, Strength, Term};

use super::destinations::Relation;
use super::{CheckId, NEIGHBOURS, Placement, Placer, Round};
use crate::words::{HALF, MOST, containment, overlap, share, shared, values};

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
        // With nothing to tie it to this check, a weak one is taken only if there is no other.
        let last_resort = if round == Round::Any { 2.0 } else { 0.0 };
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
                .then_some((score - last_resort, Placement::Disarmed(now, inert)));
        }
        let implied = new_claim.kind == ClaimKind::Implied && new.weight == 0;
        // The helper's file is not among those that were read any more.
        let is_same_call =
            !old.calls.is_empty() && self.before.claim(old.site()).key == new_claim.key;
        let is_guard = old_claim.kind == ClaimKind::Assertion(Strength::Success)
            || old_claim.subject.guarded_call.is_some();
        if new.weight == 0 && !implied && !is_same_call {
            return None;
        }
        // Where plain assertions became a loop over a table, each must find a row. The assertion in
        // the loop would match any of them, and hide a missing row.
        let has_row = self.is_row(was, now) != [false; 2];
        let became_looped = new.looped && !old.looped
            || new.is_in_own_loop(self.after) && !old.is_in_own_loop(self.before);
        if became_looped && !has_row && !is_guard && self.has_new_rows[now.0] {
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
        // Whether an operand is written out or held in a variable, under any name, says nothing.
        let has_its_operands = !old_claim.subject.operands.is_empty()
            && old_claim.subject.operands == new_claim.subject.operands
            && old_claim.kind == new_claim.kind
            && !is_indirect;
        let alike = unchanged || is_unrolled || has_its_operands || is_alike();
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
                !weakens
                    && !implied
                    && self.runs_wherever(was, now)
                    && self.takes_in(was, now, alike)
            }
            Round::Weakened => {
                let is_all_that_is_left =
                    new.calls.is_empty() && share(&new.words, &old.words) > HALF;
                weakens && (!implied || is_all_that_is_left)
            }
            Round::Any => {
                // Which call an `err` came from is not known. Any other subject must be the same.
                let is_its_subject =
                    |term: &Term| term.is_caught || shared(&term.sources, &new.words) > 0;
                let guards_it = is_guard && old_claim.subject.terms.iter().all(is_its_subject);
                !new.incidental
                    && (!implied || guards_it || old_claim.subject.guarded_call.is_some())
            }
        };
        let penalty = if weakens { last_resort } else { 0.0 };
        (accepted && !self.repeats(was, now)).then_some((score - penalty, placement))
    }

    /// Scores a match where one side or both are rows. A row matches a similar row, or an assertion
    /// in a test that has its values.
    fn judge_row(&self, was: CheckId, now: CheckId, same: bool, round: Round) -> Option<f32> {
        let (old, new) = (self.old(was), self.new_at(now));
        let alike = overlap(&old.words, &new.words);
        let (row, scope, is_looped) = match self.is_row(was, now) {
            [true, true] => {
                let similar = containment(&old.words, &new.words) >= HALF;
                return (round == Round::Similar && similar || round == Round::Any && same)
                    .then_some(2.0 * alike);
            }
            [true, false] => (self.old_claim(was), &self.after.scopes[now.0], new.looped),
            _ => (
                self.new_claim(now),
                &self.before.scopes[was.0],
                old.is_in_own_loop(self.before),
            ),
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
        let became_row = self.is_row(was, now)[1];
        // One call of a helper has many checks, and could so take the place of as many rows.
        let may_differ = became_row || new.calls.is_empty();
        let fits = values_found >= HALF || same && alike > 0.0 && may_differ;
        ((round == Round::Similar && fits || round == Round::Any && same && became_row)
            && !(same && is_looped))
            .then_some(alike + values_found)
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
