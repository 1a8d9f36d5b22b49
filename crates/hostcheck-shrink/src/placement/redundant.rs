//! Checks that may go because one that stays in their test says as much.

use std::collections::HashSet;

use hostcheck_syntax::suite::{ClaimKind, Strength, TestClaim};

use super::covering::wants;
use super::{CheckId, NEIGHBOURS, Placement, Placer, is_row};

/// Unlike a key, these take in a claim's callbacks.
fn letters(claim: &TestClaim) -> impl Iterator<Item = char> {
    claim.text.chars().filter(|c| c.is_alphanumeric())
}

impl Placer<'_> {
    pub(super) fn excuse_redundant(&mut self, old: usize) {
        // Each check that stays answers for one of each other branch.
        let mut joined = HashSet::new();
        for was in self.lost_in(old) {
            let around = was.1.saturating_sub(NEIGHBOURS)..was.1 + NEIGHBOURS;
            let mut staying = around.filter_map(|at| match self.placements[old].get(at)? {
                Placement::Kept(now) | Placement::Rewritten(now) => Some(((old, at), *now)),
                _ => None,
            });
            let arm = self.old_claim(was).branch.map(|branch| branch.arm);
            let is_redundant = staying.any(|(other, now)| {
                let (check, beside) = (self.old(was), self.old(other));
                (check.claim.0, &check.calls) == (beside.claim.0, &beside.calls)
                    && self.new_at(now).counts()
                    && self.new_at(now).inert == check.inert
                    && (self.is_repeated(was, other)
                        || self.is_implied(was, other, now)
                        || self.is_joined(was, other, now) && joined.insert((other, arm)))
            });
            if is_redundant {
                self.placements[old][was.1] = Placement::NotJudged;
            }
        }
    }

    /// Whether a lost check only says again what the one at `other` does.
    fn is_repeated(&self, was: CheckId, other: CheckId) -> bool {
        let (old, copy) = (self.old_claim(was), self.old_claim(other));
        let scope = &self.before.scopes[was.0];
        // A key leaves out the backslashes in strings.
        let escapes = |claim: &TestClaim| claim.text.matches('\\').count();
        if (old.key, escapes(old)) != (copy.key, escapes(copy)) {
            false
        } else if is_row(old) {
            // Within one test, a lone value may be a step in a sequence.
            old.kind == copy.kind
                && letters(old).eq(letters(copy))
                && old.offset != copy.offset
                && (old.words.len() > 1 || scope.block.generated)
        } else {
            let block = &self.before.scopes[self.old(was).claim.0].block;
            // Even a call in an assertion may change what the second copy sees.
            let only_reads = (was.1.min(other.1)..=was.1.max(other.1)).all(|at| {
                let terms = &self.old_claim((was.0, at)).subject.terms;
                !terms.is_empty() && !terms.iter().any(|term| term.may_change)
            });
            block.steps_before(old.offset) == block.steps_before(copy.offset)
                && old.offset != copy.offset
                && (old.statement_list, old.branch) == (copy.statement_list, copy.branch)
                && only_reads
        }
    }

    /// Whether the check beside a lost one runs wherever that did, and fails wherever that would.
    fn is_implied(&self, was: CheckId, other: CheckId, now: CheckId) -> bool {
        let (old, beside, new) = (
            self.old_claim(was),
            self.old_claim(other),
            self.new_claim(now),
        );
        // Anything else between the two may change what they look at.
        let is_passing = |at| self.old_claim((was.0, at)).kind == ClaimKind::Implied;
        let is_next = (was.1.min(other.1) + 1..was.1.max(other.1)).all(is_passing);
        let depth = self.new_at(now).depth(self.after);
        let runs_too = old.looped == new.looped
            && (depth == 0
                || old.branch == beside.branch && depth <= old.branch.map_or(0, |it| it.depth));
        let still_needs = self.old(other).key == self.new_at(now).key
            || !new.subject.needs.is_empty()
                && (old.subject.operands.iter()).all(|it| new.subject.operands.contains(it));
        let needs_its_value = was.1 < other.1
            && still_needs
            && (old.subject.present).is_some_and(|it| beside.subject.needs.contains(&it));
        // `"tea" in text` beside `text == "green tea"`. The one term rules out `text == label("tea")`.
        let has_its_text = old.kind == ClaimKind::Assertion(Strength::Partial)
            && new.subject.compares_all
            && matches!(
                (&old.subject.terms[..], &new.subject.terms[..]),
                ([part], [whole]) if part.key == whole.key
            )
            && !old.subject.wanted.is_empty()
            && old.subject.wanted.iter().all(|it| wants(new, it));
        is_next && runs_too && (needs_its_value || has_its_text)
    }

    /// Whether each branch of an `if` had a check of one subject, and one check now stands for both.
    /// It runs wherever either did, so the branch that went can only fail more often. Versions of a
    /// language may each need their own way to spell the subject.
    fn is_joined(&self, was: CheckId, other: CheckId, now: CheckId) -> bool {
        let (old, twin) = (self.old_claim(was), self.old_claim(other));
        let (Some(one), Some(another)) = (old.branch, twin.branch) else {
            return false;
        };
        let kind = &self.new_claim(now).kind;
        one.choice == another.choice
            && one.arm != another.arm
            && self.new_at(now).depth(self.after) < one.depth
            && (one.by_version
                || (old.subject.operands.iter()).any(|it| twin.subject.operands.contains(it)))
            && (*kind == old.kind || *kind == ClaimKind::Assertion(Strength::Exact))
            && self.weakening(was, now).is_none()
    }
}
