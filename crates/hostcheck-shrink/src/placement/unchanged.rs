//! Places the checks that the revision still has word for word.

use std::collections::{HashMap, VecDeque};

use super::destinations::{Relation, can_hold};
use super::{CheckId, Placement, Placer, is_row};
use crate::test_code::{Check, TestCode};

impl Placer<'_> {
    /// Matches the checks that a scope still makes.
    pub(super) fn keep_in_place(&mut self, old: usize, new: usize) {
        // Assertions that read the same may differ in what their variables hold.
        let key = |code: &TestCode, check: &Check| {
            let subject = &code.claim(check.claim).subject;
            let tolerance = subject
                .tolerance
                .map(|tolerance| tolerance.width_at(1.0).to_bits());
            (
                check.key,
                check.is_live(),
                check.incidental,
                subject.echo.is_some(),
                tolerance,
            )
        };
        let (olds, news) = (
            &self.before.scopes[old].checks,
            &self.after.scopes[new].checks,
        );
        // Of several checks that read the same, the one that went is where the scope changed.
        let is_same = |&(was, now): &(&Check, &Check)| {
            key(self.before, was) == key(self.after, now) && was.weight == now.weight
        };
        let head = olds.iter().zip(news).take_while(is_same).count();
        let ends = olds[head..].iter().rev().zip(news[head..].iter().rev());
        let tail = ends.take_while(is_same).count();
        let (olds, news) = (&olds[..olds.len() - tail], &news[..news.len() - tail]);
        let mut kept: Vec<_> = (0..tail)
            .map(|at| (olds.len() + at, news.len() + at))
            .collect();
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (at, check) in weighty_first(news) {
            waiting
                .entry(key(self.after, check))
                .or_default()
                .push_back(at);
        }
        for (at, check) in weighty_first(olds) {
            let waiting = waiting.get_mut(&key(self.before, check));
            kept.extend(
                waiting
                    .and_then(VecDeque::pop_front)
                    .map(|found| (at, found)),
            );
        }
        for (at, found) in kept {
            self.keep((old, at), (new, found));
            self.is_new[new][found] = false;
        }
    }

    fn keep(&mut self, was: CheckId, now: CheckId) {
        let weakening = self.weakening(was, now);
        self.place_on(
            was,
            weakening.map_or(Placement::Kept(now), |how| Placement::Weakened(now, how)),
        );
    }

    /// Matches the checks that stand unchanged in one of their scope's destinations.
    pub(super) fn keep_in_destinations(&mut self, open: &[(usize, Vec<(usize, Relation)>)]) {
        let mut waiting: HashMap<(usize, u64), VecDeque<usize>> = HashMap::new();
        for ((new, at), check) in self.new_live_checks() {
            waiting.entry((new, check.key)).or_default().push_back(at);
        }
        // A test's new subtests are for its own checks first. Another test may have the very same.
        for relation in [Relation::Same, Relation::Related] {
            for (old, destinations) in open {
                for was in self.lost_in(*old) {
                    let key = self.old(was).key;
                    let mut scopes = destinations.iter().filter(|it| it.1 == relation);
                    let found = scopes.find_map(|&(new, _)| {
                        Some((new, waiting.get_mut(&(new, key))?.pop_front()?))
                    });
                    if let Some(now) = found {
                        self.keep(was, now);
                    }
                }
            }
        }
    }

    /// Matches the checks that stand unchanged in any other scope.
    pub(super) fn keep_moved(&mut self, open: &[(usize, Vec<(usize, Relation)>)]) {
        let mut waiting: HashMap<u64, Vec<CheckId>> = HashMap::new();
        for (now, check) in self.new_live_checks() {
            // A row that nothing loops over takes no other's place.
            let is_idle = check.weight == 0 && is_row(self.new_claim(now));
            if !self.after.scopes[now.0].is_building_block() && !is_idle {
                waiting.entry(check.key).or_default().push(now);
            }
        }
        let mut uses: HashMap<u64, usize> = HashMap::new();
        for check in self.before.scopes.iter().flat_map(|scope| &scope.checks) {
            *uses.entry(check.key).or_default() += 1;
        }
        for &(old, _) in open {
            let scope = &self.before.scopes[old];
            for was in self.lost_in(old) {
                let check = self.old(was);
                // In an unrelated test, a common assertion such as `assert.ok(result)` is a
                // coincidence. Only a distinctive one is taken to have moved there.
                let distinctive = uses[&check.key] == 1
                    && check.words.len() >= 3
                    && self.pairs.forward[old].is_some();
                let may_move = distinctive || is_row(self.old_claim(was)) || !scope.is_test();
                let Some(equals) = waiting.get_mut(&check.key).filter(|_| may_move) else {
                    continue;
                };
                let found = std::iter::from_fn(|| equals.pop()).find(|&(new, at)| {
                    self.capacity[new][at] > 0 && can_hold(&self.after.scopes[new], scope)
                });
                if let Some(now) = found {
                    self.keep(was, now);
                }
            }
        }
    }

    fn new_live_checks(&self) -> impl Iterator<Item = (CheckId, &Check)> {
        let scopes = self.after.scopes.iter().enumerate();
        let checks = scopes.flat_map(|(new, scope)| {
            let numbered = scope.checks.iter().enumerate();
            numbered.map(move |(at, check)| ((new, at), check))
        });
        checks.filter(|&((new, at), check)| self.is_new[new][at] && check.is_live())
    }
}

/// A row stands once for each loop over its table. The loops that assert are matched first, so that
/// one which only prepares the rows can come or go.
fn weighty_first(checks: &[Check]) -> impl Iterator<Item = (usize, &Check)> {
    let those = move |weighty: bool| {
        let numbered = checks.iter().enumerate();
        numbered.filter(move |(_, check)| (check.weight > 0) == weighty)
    };
    those(true).chain(those(false))
}
