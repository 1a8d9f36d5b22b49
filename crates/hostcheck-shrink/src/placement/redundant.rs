//! Checks that may go because one that stays in their test says as much.

use std::collections::HashSet;

use hostcheck_syntax::suite::{ClaimKind, Strength};

use super::{CheckId, NEIGHBOURS, Placement, Placer, is_row};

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
                    && (self.is_the_same_row(was, other)
                        || self.is_implied(was, other, now)
                        || self.is_joined(was, other, now) && joined.insert((other, arm)))
            });
            if is_redundant {
                self.placements[old][was.1] = Placement::NotJudged;
            }
        }
    }

    /// Whether a table has one case twice. A lone value may be a step in a sequence instead.
    fn is_the_same_row(&self, was: CheckId, other: CheckId) -> bool {
        let (row, copy) = (self.old_claim(was), self.old_claim(other));
        is_row(row) && row.words.len() > 1 && (row.key, &row.kind) == (copy.key, &copy.kind)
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
        let has_its_text = !old.subject.wanted.is_empty() && self.compares_the_whole(was, now);
        is_next && runs_too && (needs_its_value || has_its_text)
    }

    /// Whether `now` compares all of a list or text with one that is written out, where `was` checked
    /// an item, a piece or the length.
    pub(super) fn compares_the_whole(&self, was: CheckId, now: CheckId) -> bool {
        let (old, new) = (self.old_claim(was), self.new_claim(now));
        let is_wanted = |piece: &String| new.subject.wanted.iter().any(|it| it.contains(piece));
        new.kind == ClaimKind::Assertion(Strength::Exact)
            && self.old(was).calls.is_empty()
            && new
                .subject
                .fixes
                .is_some_and(|it| old.subject.wholes.contains(&it))
            && old.subject.wanted.iter().all(is_wanted)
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
