//! Checks that seem lost only because a method now has a namesake.
//!
//! A method is found by its name alone. Where a folder shares its helpers, a second `Close` must be
//! another type's, so a call that is written as before still reaches what it did.

use hostcheck_syntax::suite::{ClaimKind, TestClaim, conventions_of};

use super::{MAX_CLAIMS, Placement, Placer};
use crate::test_code::{ClaimId, TestCode};

impl Placer<'_> {
    pub(super) fn excuse_namesakes(&mut self, old: usize) {
        if !conventions_of(self.before.path(old)).shares_helpers_in_folder() {
            return;
        }
        for was in self.lost_in(old) {
            let check = self.old(was);
            let mut calls = check.chain().zip(check.chain().skip(1));
            if !check.calls.is_empty()
                && check.chain().all(|link| self.is_still_written(link))
                && calls.all(|(call, (helper, _))| self.still_reaches(call, helper))
            {
                self.placements[old][was.1] = Placement::NotJudged;
            }
        }
    }

    fn is_still_written(&self, link: ClaimId) -> bool {
        let claim = self.before.claim(link);
        let times = |code: &TestCode, scope: usize| {
            let is_same = |it: &&TestClaim| (it.key, it.inert) == (claim.key, claim.inert);
            let claims = code.scopes[scope].block.claims.iter().take(MAX_CLAIMS);
            claims.filter(is_same).count()
        };
        let new = self.pairs.forward[link.0];
        new.is_some_and(|new| times(self.after, new) >= times(self.before, link.0).max(1))
    }

    /// A plain function can be hidden by a closure of its name, and a method cannot.
    fn still_reaches(&self, call: ClaimId, helper: usize) -> bool {
        let claim = self.before.claim(call);
        let (ClaimKind::Call { name, .. }, Some(new)) = (&claim.kind, self.pairs.forward[call.0])
        else {
            return false;
        };
        let method = format!(".{}(", self.before.scopes[helper].title());
        claim.text.contains(&method)
            || self.after.helper_named(*name, new) == self.pairs.forward[helper]
    }
}
