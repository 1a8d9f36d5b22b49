//! Removed tests that take nothing from the suite.

use std::collections::HashMap;

use hostcheck_syntax::suite::BlockKind;

use super::destinations::Destinations;
use super::{Placement, Placer};
use crate::pairing::Pairs;
use crate::test_code::{ScopeCode, TestCode};

impl Placer<'_> {
    /// For each removed test that was a duplicate or had no assertions, the test that has its code.
    pub(super) fn absorb_removed_tests(
        &mut self,
        destinations: &Destinations<'_>,
    ) -> HashMap<usize, usize> {
        let (before, after, pairs) = (self.before, self.after, self.pairs);
        let mut absorbed = HashMap::new();
        for (old, was) in before.scopes.iter().enumerate() {
            if was.is_test() && pairs.forward[old].is_none() && !was.asserts {
                let mut related = destinations.of(old).into_iter().map(|(new, _)| new);
                let found = related
                    .find(|&new| after.scopes[new].is_test() && destinations.holds(new, old));
                let found = found.or_else(|| destinations.pieces_of(old).first().copied());
                absorbed.extend(found.map(|new| (old, new)));
            }
        }
        for (old, original) in duplicates(before, after, pairs) {
            absorbed.insert(old, original);
            self.placements[old].fill(Placement::NotJudged);
        }
        absorbed
    }
}

/// Each removed test that only repeated one which is still beside it, with that one.
fn duplicates(before: &TestCode, after: &TestCode, pairs: &Pairs) -> Vec<(usize, usize)> {
    fn key(code: &TestCode, at: usize, parent: Option<usize>) -> Option<(usize, ScopeCode<'_>)> {
        let scope = &code.scopes[at];
        let plain = scope.block.kind == BlockKind::Test
            && scope.children.is_empty()
            && scope.block.marks.is_empty();
        Some((parent.filter(|_| plain)?, scope.body()?))
    }
    let staying: HashMap<_, _> = (0..after.scopes.len())
        .filter_map(|new| Some((key(after, new, after.scopes[new].block.parent)?, new)))
        .collect();
    let removed = (0..before.scopes.len()).filter(|&old| pairs.forward[old].is_none());
    removed
        .filter_map(|old| {
            Some((
                old,
                *staying.get(&key(
                    before,
                    old,
                    pairs.forward[before.scopes[old].block.parent?],
                )?)?,
            ))
        })
        .collect()
}
