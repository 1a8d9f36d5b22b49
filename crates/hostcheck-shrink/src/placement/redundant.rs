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

    /// Whether a check only wants a value to be there, and the next one fails without that value.
    fn is_implied(&self, was: CheckId, next: CheckId, now: CheckId) -> bool {
        let (guard, user) = (self.old_claim(was), self.old_claim(next));
        let is_passing = |at| self.old_claim((was.0, at)).kind == ClaimKind::Implied;
        was.1 < next.1
            && (was.1 + 1..next.1).all(is_passing)
            && (guard.branch, guard.looped) == (user.branch, user.looped)
            && self.old(next).key == self.new_at(now).key
            && self.depth_in_revision(now) <= user.branch.map_or(0, |it| it.depth)
            && (guard.subject.present).is_some_and(|it| user.subject.needs.contains(&it))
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
            && self.depth_in_revision(now) < one.depth
            && (one.by_version
                || (old.subject.operands.iter()).any(|it| twin.subject.operands.contains(it)))
            && (*kind == old.kind || *kind == ClaimKind::Assertion(Strength::Exact))
            && self.weakening(was, now).is_none()
    }

    /// How many branches a check stands in, with those around the calls that lead to it.
    fn depth_in_revision(&self, now: CheckId) -> usize {
        let links = self.new_at(now).chain();
        let branches = links.filter_map(|link| self.after.claim(link).branch);
        branches.map(|branch| branch.depth).sum()
    }
}
