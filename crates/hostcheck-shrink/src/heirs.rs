//! Where the assertions of a scope may have gone: splits, merges, tables, helpers and hooks.

use std::collections::HashMap;

use hostcheck_syntax::suite::{Role, Word};

use crate::pairing::Pairs;
use crate::side::Side;
use crate::words::{Index, Rarity};

/// The share of one test that another must hold to be a part or the whole of it.
const CONTAINED: f32 = 0.7;
const CANDIDATES: usize = 24;
const MAX_RELATIVES: usize = 256;

/// How a scope of the revision is related to one of the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kinship {
    /// The same test, or a part of it. Any new assertion there may replace a lost one.
    Same,
    /// A test that it was split or merged into. Only a similar assertion continues one.
    Related,
    /// A hook around it. A similar assertion there continues one for every test.
    Hook,
}

pub(crate) struct Heirs<'s> {
    before: &'s Side,
    after: &'s Side,
    pairs: &'s Pairs,
    rarity: &'s Rarity,
    /// Whether each scope of the revision has a check that continues nothing so far.
    gained: Vec<bool>,
    index: Index,
    callers: HashMap<usize, Vec<usize>>,
    /// The hooks of each group, at the base and at the revision.
    hooks: [HashMap<usize, Vec<usize>>; 2],
}

impl<'s> Heirs<'s> {
    pub(crate) fn new(
        before: &'s Side,
        after: &'s Side,
        pairs: &'s Pairs,
        rarity: &'s Rarity,
        gained: Vec<bool>,
    ) -> Self {
        let mut index = Index::default();
        for (at, scope) in after
            .scopes
            .iter()
            .enumerate()
            .filter(|&(at, _)| gained[at])
        {
            index.add(at, &scope.block.words);
            for row in scope.checks.iter().filter(|check| check.is_row()) {
                index.add(at, &row.claim.words);
            }
        }
        let mut callers: HashMap<usize, Vec<usize>> = HashMap::new();
        for (at, scope) in before.scopes.iter().enumerate() {
            for helper in scope.checks.iter().filter_map(|check| check.helper) {
                callers.entry(helper).or_default().push(at);
            }
        }
        let hooks = [before, after].map(|side| {
            let mut hooks: HashMap<usize, Vec<usize>> = HashMap::new();
            for (at, scope) in side
                .scopes
                .iter()
                .enumerate()
                .filter(|(_, scope)| scope.block.role == Role::Hook)
            {
                hooks
                    .entry(scope.block.parent.unwrap_or(at))
                    .or_default()
                    .push(at);
            }
            hooks
        });
        Self {
            before,
            after,
            pairs,
            rarity,
            gained,
            index,
            callers,
            hooks,
        }
    }

    /// The scopes that may hold what `old` had, nearest first.
    pub(crate) fn of(&self, old: usize) -> Vec<(usize, Kinship)> {
        let was = &self.before.scopes[old];
        let counterpart = self.pairs.forward[old];
        let outer_test = was
            .block
            .parent
            .filter(|&parent| self.before.scopes[parent].is_test());
        let mut heirs = Vec::new();
        if let Some(new) = counterpart {
            heirs.extend(self.family(new).map(|at| {
                (
                    at,
                    if at == new || self.pairs.backward[at].is_none() && was.is_test() {
                        Kinship::Same
                    } else {
                        Kinship::Related
                    },
                )
            }));
            heirs.extend(
                self.hooks_around(1, self.after, new)
                    .map(|hook| (hook, Kinship::Hook)),
            );
        }
        let callers = self
            .callers
            .get(&old)
            .into_iter()
            .flatten()
            .copied()
            .take(MAX_RELATIVES);
        for relative in outer_test
            .into_iter()
            .chain(callers)
            .filter_map(|at| self.pairs.forward[at])
        {
            heirs.extend(self.family(relative).map(|at| (at, Kinship::Related)));
        }
        let known = self.surroundings(0, self.before, old);
        for new in self.index.nearest(was.block.words.iter(), CANDIDATES) {
            let now = &self.after.scopes[new];
            let part_of_old = self.pairs.backward[new].is_none()
                && self.rarity.coverage(&now.block.words, &known) >= CONTAINED;
            if now.block.role != Role::Helper && (part_of_old || self.holds(new, old) >= CONTAINED)
            {
                heirs.extend(self.family(new).map(|at| (at, Kinship::Related)));
            }
        }
        heirs.retain(|&(at, _)| self.gained[at]);
        heirs.sort_unstable();
        heirs.dedup_by_key(|&mut (at, _)| at);
        heirs
    }

    /// The share of a base scope's words that a scope of the revision has, or runs with.
    pub(crate) fn holds(&self, new: usize, old: usize) -> f32 {
        self.rarity.coverage(
            &self.before.scopes[old].block.words,
            &self.surroundings(1, self.after, new),
        )
    }

    /// A scope, and for a test the subtests in it.
    fn family(&self, scope: usize) -> impl Iterator<Item = usize> {
        let mut family = vec![scope];
        let mut at = 0;
        while let Some(&member) = family.get(at).filter(|_| family.len() < MAX_RELATIVES) {
            if matches!(
                self.after.scopes[member].block.role,
                Role::Test | Role::Helper
            ) {
                let inner = self.after.scopes[member]
                    .children
                    .iter()
                    .take(MAX_RELATIVES);
                family.extend(
                    inner.filter(|&&child| self.after.scopes[child].block.role != Role::Helper),
                );
            }
            at += 1;
        }
        family.into_iter()
    }

    fn hooks_around(
        &self,
        revision: usize,
        side: &'s Side,
        scope: usize,
    ) -> impl Iterator<Item = usize> {
        side.outward(scope)
            .filter_map(move |outer| self.hooks[revision].get(&outer))
            .flatten()
            .copied()
            .take(16)
    }

    /// The words of a scope, and of the helpers, hooks, tables and groups that it runs with.
    fn surroundings(&self, revision: usize, side: &'s Side, scope: usize) -> Vec<&'s [Word]> {
        let mut scopes: Vec<_> = side
            .outward(scope)
            .chain(self.hooks_around(revision, side, scope))
            .collect();
        let mut callers = vec![scope];
        for _ in 0..2 {
            let checks = callers
                .iter()
                .flat_map(|&caller| side.scopes[caller].checks.iter().take(MAX_RELATIVES));
            callers = checks.filter_map(|check| check.helper).collect();
            callers.sort_unstable();
            callers.dedup();
            callers.truncate(16);
            scopes.extend(&callers);
        }
        scopes
            .into_iter()
            .map(|at| side.scopes[at].block.words.as_slice())
            .collect()
    }
}
