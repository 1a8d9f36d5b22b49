//! Removed tests that take nothing from the suite.

use std::collections::HashMap;

use hostcheck_syntax::suite::BlockKind;

use super::destinations::Destinations;
use super::{CheckId, Placement, Placer, WINDOW};
use crate::pairing::Pairs;
use crate::test_code::{Check, ScopeCode, TestCode};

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
        // The contract may exempt a test that lost something, and would then exempt its copy too.
        let is_whole =
            |old: usize| (0..self.placements[old].len()).all(|at| self.is_intact((old, at)));
        for (old, original) in duplicates(before, after, pairs, is_whole) {
            absorbed.insert(old, original);
            self.placements[old].fill(Placement::NotJudged);
        }
        absorbed
    }

    fn is_intact(&self, was: CheckId) -> bool {
        match self.placements[was.0][was.1] {
            Placement::NotJudged => true,
            Placement::Kept(now) | Placement::Rewritten(now) => {
                !self.new_at(now).is_newly_bypassed(self.old(was))
            }
            Placement::Weakened(..) | Placement::Disarmed(..) | Placement::Lost => false,
        }
    }
}

/// Each removed test that did no more than one which stays whole, with that one.
fn duplicates(
    before: &TestCode,
    after: &TestCode,
    pairs: &Pairs,
    is_whole: impl Fn(usize) -> bool,
) -> Vec<(usize, usize)> {
    let (mut staying, mut in_file) = (HashMap::new(), HashMap::new());
    let key = |old: usize| Some((setting(before, old), code_of(before, old)?));
    for old in (0..before.scopes.len()).filter(|&old| is_plain(before, old) && is_whole(old)) {
        let unmarked = pairs.forward[old].filter(|&new| after.scopes[new].block.marks.is_empty());
        staying.extend(unmarked.and_then(|new| Some((key(old)?, new))));
    }
    for new in (0..after.scopes.len()).filter(|&new| is_plain(after, new)) {
        let file = after.files[after.scopes[new].file].scopes.start;
        if after.scopes[new].block.kind == BlockKind::Test && after.marks(new).next().is_none() {
            in_file.entry(file).or_insert(new);
        }
    }
    let removed = (0..before.scopes.len())
        .filter(|&old| pairs.forward[old].is_none() && is_plain(before, old));
    let anywhere = in_file.values().min();
    let original = |old: usize| {
        let was = &before.scopes[old];
        let file = pairs.forward[before.files[was.file].scopes.start]?;
        // Such a test shows only that its file loads, and the file is still there.
        if was.block.kind == BlockKind::Test
            && was.words.iter().all(|word| word.is_value())
            && !was.checks.iter().any(Check::is_live)
            && before.hooks_around(old).is_empty()
        {
            return in_file.get(&file).or(anywhere).copied();
        }
        staying.get(&key(old)?).copied()
    };
    removed
        .filter_map(|old| Some((old, original(old)?)))
        .collect()
}

fn is_plain(code: &TestCode, at: usize) -> bool {
    let scope = &code.scopes[at];
    scope.is_test() && scope.children.is_empty() && scope.block.marks.is_empty()
}

/// Words leave out `true` and operators, and the key leaves out what helpers do, so it takes both.
fn code_of(code: &TestCode, at: usize) -> Option<(u64, ScopeCode<'_>)> {
    Some((code.scopes[at].block.key, code.scopes[at].body()?))
}

/// The scopes around a test that may change what it does. A group that is only a title changes nothing.
fn setting(code: &TestCode, test: usize) -> Vec<usize> {
    let matters = |&at: &usize| {
        let (scope, block) = (&code.scopes[at], &code.scopes[at].block);
        let mut children = scope.children.iter().map(|&it| code.scopes[it].block.kind);
        block.kind != BlockKind::Group
            || !(block.words.is_empty() && block.marks.is_empty() && block.bases.is_empty())
            || scope.children.len() > WINDOW
            || children.any(|kind| matches!(kind, BlockKind::Hook | BlockKind::Helper))
    };
    code.outward(test).skip(1).filter(matters).collect()
}
