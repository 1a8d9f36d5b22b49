//! Tests that are written once and run in several places.
//!
//! A class gets a copy of each test that it inherits. A group that calls a helper gets a copy of
//! each test that the helper declares, if only one revision has that helper. If both have it, its
//! tests are compared once, where they are written.

use std::collections::HashSet;

use hostcheck_syntax::suite::{BlockKind, ClaimKind, Word};

use super::{ClaimId, MAX_NESTING, Scope, TestCode};

/// How many words and claims are copied in all. Past that, tests are compared where they are written.
const MAX_COPIED: usize = 500_000;

impl TestCode {
    /// `lasting` has the names of the helpers that both revisions have.
    pub(super) fn copy_shared_tests(&mut self, lasting: &HashSet<Word>) {
        let mut budget = MAX_COPIED;
        for group in 0..self.scopes.len() {
            if budget == 0
                || !matches!(
                    self.scopes[group].block.kind,
                    BlockKind::File | BlockKind::Group
                )
            {
                continue;
            }
            for test in self.inherited_tests(group) {
                self.copy(test, group, None, &mut budget);
            }
            for call in (0..self.scopes[group].block.claims.len()).map(|at| (group, at)) {
                let Some(helper) = self.declaring_helper(call).filter(|&helper| {
                    budget > 0 && !lasting.contains(&Word::name(self.scopes[helper].title()))
                }) else {
                    continue;
                };
                for child in self.scopes[helper].children.clone() {
                    self.copy(child, group, Some(call), &mut budget);
                }
            }
        }
    }

    /// The helper whose tests a call in a group declares.
    pub(super) fn declaring_helper(&self, call: ClaimId) -> Option<usize> {
        let (claim, caller) = (self.claim(call), &self.scopes[call.0]);
        let (ClaimKind::Call { name, .. }, None, BlockKind::File | BlockKind::Group) =
            (&claim.kind, claim.inert, caller.block.kind)
        else {
            return None;
        };
        let helper = self.helper_named(*name, call.0)?;
        let mut children = self.scopes[helper].children.iter().take(MAX_NESTING);
        let declares = children.any(|&child| {
            matches!(
                self.scopes[child].block.kind,
                BlockKind::Test | BlockKind::Group
            )
        });
        (declares && caller.copy_of.is_none() && self.outward(call.0).all(|outer| outer != helper))
            .then_some(helper)
    }

    /// The tests of a class's bases that nothing nearer to it overrides.
    fn inherited_tests(&self, class: usize) -> Vec<usize> {
        let (mut taken, mut tests) = (HashSet::new(), Vec::new());
        let lineage = self.lineage(class);
        for &holder in lineage.iter().filter(|_| lineage.len() > 1) {
            for &child in &self.scopes[holder].children {
                let scope = &self.scopes[child];
                if scope.copy_of.is_none()
                    && taken.insert(scope.title())
                    && holder != class
                    && scope.is_test()
                {
                    tests.push(child);
                }
            }
        }
        tests
    }

    /// Copies a test or a group, with the tests in it, into `parent`.
    fn copy(&mut self, written: usize, parent: usize, call: Option<ClaimId>, budget: &mut usize) {
        let mut pending = vec![(written, parent)];
        while let Some((scope, parent)) = pending.pop() {
            let original = &self.scopes[scope];
            let is_test_or_group =
                matches!(original.block.kind, BlockKind::Test | BlockKind::Group);
            if !is_test_or_group || original.copy_of.is_some() || *budget == 0 {
                continue;
            }
            let mut block = original.block.clone();
            let words = block
                .claims
                .iter()
                .map(|claim| 1 + claim.words.len())
                .sum::<usize>();
            *budget = budget.saturating_sub(1 + block.words.len() + words);
            block.parent = Some(parent);
            if let Some(call) = call {
                block.generated = true;
                block.words.extend(&self.claim(call).words);
            }
            let copy = self.add(Scope::new(self.scopes[parent].file, block, Some(scope)));
            self.scopes[scope].is_template = true;
            pending.extend(
                self.scopes[scope]
                    .children
                    .iter()
                    .rev()
                    .map(|&child| (child, copy)),
            );
        }
    }
}
