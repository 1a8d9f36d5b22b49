//! Where the checks of a scope may have gone: its subtests, and what it was split or merged into.

use hostcheck_syntax::suite::{BlockKind, Word};

use super::is_row;
use crate::pairing::Pairs;
use crate::test_code::{Check, Scope, TestCode};
use crate::words::{HALF, MOST, Rarity, WordIndex};

const CANDIDATES: usize = 24;
const MAX_SUBTESTS: usize = 256;

/// How a scope of the revision is related to one of the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Relation {
    /// The same test, or a part of it. Any new assertion there may replace a lost one.
    Same,
    /// A test that it was split or merged into. Only a similar assertion continues one.
    Related,
}

/// Finds the scopes of the revision in which to look for a lost assertion.
pub(super) struct Destinations<'s> {
    before: &'s TestCode,
    after: &'s TestCode,
    pairs: &'s Pairs,
    rarity: &'s Rarity,
    /// Whether each scope of the revision has a check with capacity left.
    has_capacity: Vec<bool>,
    index: WordIndex,
}

impl<'s> Destinations<'s> {
    pub(super) fn new(
        before: &'s TestCode,
        after: &'s TestCode,
        pairs: &'s Pairs,
        rarity: &'s Rarity,
        has_capacity: Vec<bool>,
    ) -> Self {
        let mut index = WordIndex::default();
        for (at, scope) in after.scopes.iter().enumerate() {
            if has_capacity[at] && !scope.is_building_block() {
                index.add(at, &scope.words);
            }
        }
        Self {
            before,
            after,
            pairs,
            rarity,
            has_capacity,
            index,
        }
    }

    /// The scopes that may hold what `old` had, in order, each with its closest relation to `old`.
    pub(super) fn of(&self, old: usize) -> Vec<(usize, Relation)> {
        let was = &self.before.scopes[old];
        let mut destinations = Vec::new();
        if let Some(new) = self.pairs.forward[old] {
            let is_part =
                |&at: &usize| at == new || self.pairs.backward[at].is_none() && was.is_test();
            destinations.extend(
                self.with_subtests(new)
                    .filter(is_part)
                    .map(|at| (at, Relation::Same)),
            );
        }
        let outer_test = was
            .block
            .parent
            .filter(|&parent| self.before.scopes[parent].is_test());
        let known = surroundings(self.before, old);
        let overlapping = self.nearest(old).into_iter().filter(|&new| {
            let is_known = |words: &[Word]| self.rarity.coverage(words, &known) >= MOST;
            let is_part_of_old = self.pairs.backward[new].is_none()
                && (is_known(&self.after.scopes[new].words) || is_known(&self.own_words(new)));
            is_part_of_old || self.holds(new, old)
        });
        let overlapping = overlapping
            .chain(self.pieces_of(old))
            .chain(self.tables_with(old));
        let paired = outer_test
            .into_iter()
            .chain([old])
            .filter_map(|at| self.pairs.forward[at]);
        for relative in paired.chain(overlapping) {
            destinations.extend(
                self.with_subtests(relative)
                    .map(|at| (at, Relation::Related)),
            );
        }
        destinations
            .retain(|&(at, _)| self.has_capacity[at] && can_hold(&self.after.scopes[at], was));
        destinations.sort_unstable();
        destinations.dedup_by_key(|&mut (at, _)| at);
        destinations
    }

    /// The scopes that share the most words with `old`. A long test may be split into as many as it
    /// has checks.
    fn nearest(&self, old: usize) -> Vec<usize> {
        let was = &self.before.scopes[old];
        let count = was.checks.len().clamp(CANDIDATES, MAX_SUBTESTS);
        self.index.nearest(was.words.iter(), count)
    }

    /// Whether a scope of the revision has, or runs with, most of a base scope's words.
    pub(super) fn holds(&self, new: usize, old: usize) -> bool {
        let words = &self.before.scopes[old].words;
        self.rarity.coverage(words, &surroundings(self.after, new)) >= MOST
    }

    /// The new tests that a removed one was split into: between them they have most of its words,
    /// whatever else each has.
    pub(super) fn pieces_of(&self, old: usize) -> Vec<usize> {
        let was = &self.before.scopes[old];
        if !was.is_test() || self.pairs.forward[old].is_some() {
            return Vec::new();
        }
        let mut pieces = self.nearest(old);
        pieces
            .retain(|&new| self.after.scopes[new].is_test() && self.pairs.backward[new].is_none());
        let words: Vec<&[Word]> = pieces
            .iter()
            .map(|&new| self.after.scopes[new].words.as_slice())
            .collect();
        match pieces.len() > 1 && self.rarity.coverage(&was.words, &words) >= MOST {
            true => pieces,
            false => Vec::new(),
        }
    }

    /// The tests with a row that has half of a removed test's values.
    fn tables_with(&self, old: usize) -> Vec<usize> {
        let was = &self.before.scopes[old];
        let mut values = was.block.words.clone();
        values.retain(|word| word.is_value() && was.is_test() && self.pairs.forward[old].is_none());
        let has_them = |check: &Check| {
            is_row(self.after.claim(check.claim))
                && self.rarity.coverage(&values, &[&check.words]) >= HALF
        };
        let mut tests = self.index.nearest(values.iter(), CANDIDATES);
        tests.retain(|&new| self.after.scopes[new].checks.iter().any(has_them));
        tests
    }

    /// What a scope of the revision says itself. A new helper's name and parameters are in no old test.
    fn own_words(&self, new: usize) -> Vec<Word> {
        let mut words = self.after.scopes[new].block.words.clone();
        words.retain(|&word| self.after.helper_named(word, new).is_none());
        words
    }

    /// A scope, and for a test the subtests in it.
    fn with_subtests(&self, scope: usize) -> impl Iterator<Item = usize> {
        let kind = |at: usize| self.after.scopes[at].block.kind;
        let mut scopes = vec![scope];
        let mut next = 0;
        while let Some(&outer) = scopes.get(next).filter(|_| scopes.len() < MAX_SUBTESTS) {
            if matches!(kind(outer), BlockKind::Test | BlockKind::Helper) {
                let inner = self.after.scopes[outer].children.iter().take(MAX_SUBTESTS);
                scopes.extend(inner.filter(|&&child| kind(child) != BlockKind::Helper));
            }
            next += 1;
        }
        scopes.into_iter()
    }
}

/// A hook takes over from a test only by running around it, and is then a part of that test.
pub(super) fn can_hold(now: &Scope, was: &Scope) -> bool {
    now.block.kind != BlockKind::Hook || !was.is_test()
}

/// The words of a scope, and of the groups and hooks that it runs with.
pub(super) fn surroundings(code: &TestCode, scope: usize) -> Vec<&[Word]> {
    let scopes = code.outward(scope).chain(code.hooks_around(scope));
    scopes.map(|at| code.scopes[at].words.as_slice()).collect()
}
