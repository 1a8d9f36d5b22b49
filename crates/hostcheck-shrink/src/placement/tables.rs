//! Rows that find no row of their own in the revision, and still run.

use std::collections::HashSet;

use hostcheck_syntax::suite::{ClaimKind, TestClaim};

use super::destinations::Relation;
use super::{CheckId, MAX_CLAIMS, Placement, Placer, WINDOW, is_row};
use crate::test_code::{Check, TestCode};
use crate::words::{has_all, values};

fn drives(row: &TestClaim, code: &TestCode, check: &Check) -> bool {
    let offset = code.claim(check.site()).offset;
    matches!(&row.kind, ClaimKind::Row { drives } if drives.contains(&offset))
}

impl Placer<'_> {
    /// Keeps the rows of a table that is now in another file than the test which loops over it.
    pub(super) fn keep_in_distant_tables(&mut self, open: &[(usize, Vec<(usize, Relation)>)]) {
        let claims = self.after.scopes.iter().flat_map(|it| &it.block.claims);
        let rows: HashSet<_> = claims
            .filter(|claim| is_row(claim) && claim.inert.is_none())
            .filter_map(|row| Some((row.subject.maker?, row.key)))
            .collect();
        for &(old, _) in open {
            let Some(new) = self.pairs.forward[old] else {
                continue;
            };
            let tables = &self.after.scopes[new].block.tables;
            for was in self.lost_in(old) {
                let row = self.old_claim(was);
                let is_there = |&table| rows.contains(&(table, row.key));
                if is_row(row) && tables.iter().take(WINDOW).any(is_there) {
                    self.placements[old][was.1] = Placement::NotJudged;
                }
            }
        }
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
            if !case.is_empty() && has_all(&scope.block.words, &case) {
                self.placements[old][was.1] = Placement::Rewritten((new, at));
            }
        }
    }

    /// Excuses each row that was handed to a helper, if its words are where the helper's checks went.
    /// A call that is lost as a whole is reported without its rows.
    pub(super) fn excuse_handed_rows(&mut self, old: usize) {
        let targets = self.placements[old].iter().filter_map(|it| it.target());
        let mut scopes: Vec<_> = targets.map(|(new, _)| new).collect();
        scopes.dedup();
        let (rows, lost): (Vec<_>, Vec<_>) =
            (self.lost_in(old).into_iter()).partition(|&it| self.old_claim(it).subject.is_handed);
        for was in rows {
            let row = self.old_claim(was);
            let is_its_call = |&it: &CheckId| {
                !is_row(self.old_claim(it)) && drives(row, self.before, self.old(it))
            };
            let has_it = |&new: &usize| has_all(&self.after.scopes[new].words, &row.words);
            if scopes.iter().take(WINDOW).any(has_it) || lost.iter().take(WINDOW).any(is_its_call) {
                self.placements[old][was.1] = Placement::NotJudged;
            }
        }
    }

    /// Excuses each row whose assertions are now all driven by an equal row. That one may be shared, as
    /// when two loops or tests over one table are merged, or the table moves to a group.
    pub(super) fn excuse_shared_rows(&mut self, old: usize) {
        let scope = &self.before.scopes[old];
        if !scope.children.is_empty() || scope.checks.len() > MAX_CLAIMS {
            return;
        }
        for was in self.lost_in(old) {
            if is_row(self.old_claim(was)) && self.is_still_driving(was) {
                self.placements[old][was.1] = Placement::NotJudged;
            }
        }
    }

    fn is_still_driving(&self, was: CheckId) -> bool {
        let (row, scope) = (self.old_claim(was), &self.before.scopes[was.0]);
        // A row stands once for each loop over its table.
        let uses: Vec<_> = (scope.block.claims.iter().take(MAX_CLAIMS))
            .filter(|it| it.key == row.key && is_row(it))
            .collect();
        let has_twin = (uses.iter()).any(|it| it.kind == row.kind && it.offset != row.offset);
        let is_driven = |check: &Check| {
            check.counts()
                && !is_row(self.before.claim(check.claim))
                && uses
                    .iter()
                    .take(WINDOW)
                    .any(|it| drives(it, self.before, check))
        };
        let has_equal_row = |now: CheckId| {
            let scopes = self.after.outward(now.0).map(|at| &self.after.scopes[at]);
            let mut around = scopes.flat_map(|it| &it.block.claims).take(MAX_CLAIMS);
            around.any(|it| {
                it.key == row.key && it.inert.is_none() && drives(it, self.after, self.new_at(now))
            })
        };
        let checks = scope.checks.iter().zip(&self.placements[was.0]);
        let mut driven = checks.filter(|(check, _)| is_driven(check)).peekable();
        !has_twin
            && driven.peek().is_some()
            && driven.all(|(_, placement)| placement.target().is_some_and(has_equal_row))
    }
}
