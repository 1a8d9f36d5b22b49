//! Which line answers for what became of a check.
//!
//! A check that is made through helpers has a chain: the call in the test, any further calls, and
//! the assertion. The change is reported at the link that was edited. So an assertion that is taken
//! out of a helper is one change however many tests call the helper, and a call that is taken out of
//! a test is one change however many assertions the helper has.

use std::collections::HashSet;

use hostcheck_syntax::suite::Inert;

use super::quote::quote;
use crate::placement::{CheckId, Placement, is_row};
use crate::test_code::{Check, ClaimId};
use crate::{SuiteChange, SuiteChangeKind, SuiteComparison};

pub(super) struct Blame<'s> {
    comparison: &'s SuiteComparison,
    /// The claims that each scope of the revision has, as its index, their key and their state.
    written: HashSet<(usize, u64, Option<Inert>)>,
    /// The calls of the base through which some check still found a place.
    partly_placed: HashSet<ClaimId>,
}

impl<'s> Blame<'s> {
    pub(super) fn new(comparison: &'s SuiteComparison, placements: &[Vec<Placement>]) -> Self {
        let mut written = HashSet::new();
        for (at, scope) in comparison
            .after
            .scopes
            .iter()
            .enumerate()
            .filter(|(_, scope)| !scope.is_test())
        {
            written.extend(
                scope
                    .block
                    .claims
                    .iter()
                    .map(|claim| (at, claim.key, claim.inert)),
            );
        }
        let checks = comparison
            .before
            .scopes
            .iter()
            .flat_map(|scope| &scope.checks);
        let placed = (checks.zip(placements.iter().flatten()))
            .filter(|(_, placement)| placement.target().is_some());
        Self {
            comparison,
            written,
            partly_placed: placed
                .filter_map(|(check, _)| check.calls.first().copied())
                .collect(),
        }
    }

    /// The change that a placement amounts to, if any, and the claim where it is reported.
    pub(super) fn change(
        &self,
        was: CheckId,
        placement: Placement,
    ) -> Option<(ClaimId, SuiteChange)> {
        let SuiteComparison { before, after, .. } = self.comparison;
        let old = &before.scopes[was.0].checks[was.1];
        let new = placement
            .target()
            .map(|(scope, at)| &after.scopes[scope].checks[at]);
        let bypassed = new.is_some_and(|new| new.is_newly_bypassed(old));
        let (kind, weakening) = match placement {
            Placement::Kept(_) | Placement::Rewritten(_) if bypassed => {
                (SuiteChangeKind::Disarmed(Inert::Bypassed), None)
            }
            Placement::NotJudged | Placement::Kept(_) => return None,
            Placement::Rewritten(_) => (SuiteChangeKind::Rewritten, None),
            Placement::Weakened(_, how) => (SuiteChangeKind::Weakened, Some(how)),
            Placement::Disarmed(_, inert) => (SuiteChangeKind::Disarmed(inert), None),
            Placement::Lost if is_row(before.claim(old.claim)) => (SuiteChangeKind::RowLost, None),
            Placement::Lost => (SuiteChangeKind::AssertionLost, None),
        };
        let (link, replacement) = self.edited_link(old, new);
        let claim = before.claim(link);
        // Of a call that was replaced by only some of its assertions, the missing one is shown.
        let in_part = new.is_none() && link == old.site() && self.partly_placed.contains(&link);
        let text = if in_part || kind == SuiteChangeKind::RowLost {
            &before.claim(old.claim).text
        } else {
            &claim.text
        };
        let mut change = SuiteChange {
            base: before.location(link.0, claim.line),
            assertion: Some(quote(text, "")),
            lost_assertions: usize::from(kind.is_loss()),
            weakening,
            ..self.comparison.change(link.0, kind)
        };
        if let Some(link) = replacement {
            let now = after.claim(link);
            if kind == SuiteChangeKind::Rewritten && now.key == claim.key {
                return None;
            }
            change.revision = Some(after.location(link.0, now.line));
            change.assertion = Some(quote(text, &now.text));
            change.replacement = Some(quote(&now.text, text));
        }
        Some((link, change))
    }

    /// The link of the old chain that was edited, and what stands for it in the new chain.
    fn edited_link(&self, old: &Check, new: Option<&Check>) -> (ClaimId, Option<ClaimId>) {
        let SuiteComparison {
            before,
            after,
            pairs,
            ..
        } = self.comparison;
        let Some(new) = new else {
            let is_gone = |&link: &ClaimId| {
                let claim = before.claim(link);
                pairs.forward[link.0]
                    .is_some_and(|new| !self.written.contains(&(new, claim.key, claim.inert)))
            };
            return (
                old.chain().skip(1).find(is_gone).unwrap_or(old.site()),
                None,
            );
        };
        if is_row(before.claim(old.claim)) {
            let is_still_row = is_row(after.claim(new.claim));
            return (
                old.claim,
                Some(if is_still_row { new.claim } else { new.site() }),
            );
        }
        let differ = |&(was, now): &(ClaimId, ClaimId)| {
            let (was, now) = (before.claim(was), after.claim(now));
            (was.key, was.inert, was.subject.echo, was.subject.tolerance)
                != (now.key, now.inert, now.subject.echo, now.subject.tolerance)
        };
        let (was, now) = old
            .chain()
            .zip(new.chain())
            .find(differ)
            .unwrap_or((old.site(), new.site()));
        (was, Some(now))
    }
}
