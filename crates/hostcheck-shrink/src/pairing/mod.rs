//! Which test, hook, helper or group of the revision is which of the base, one to one.
//!
//! A scope is the same if it has the same name in the same place, or else the same code, or else
//! mostly the same *words*, which are the identifiers and literal values in all that it runs. A rare
//! word counts for more than a common one, so the setup that every test has pairs nothing. A group
//! or a file has no code of its own, and is paired with the one that received most of its children.
//!
//! ```text
//! base: cart.test.js                          revision: basket.test.js
//! "sums"    equal(total([2, 3]), 5)           "sums"           equal(total([2, 3]), 5)
//! "coupon"  equal(discount(100, 10), 90)      "takes coupons"  equal(discount(100, 10), 90.0)
//! "tax"     equal(tax(50), 60)                "ships"          equal(postage("NZ"), 12)
//! ```
//!
//! "sums" has the same title and code in another file. "coupon" shares `discount`, `100` and `10`
//! with "takes coupons", and no other test has them. The two files are then paired by their
//! children. "tax" shares nothing with "ships" and stays unpaired, although it stood in the same
//! place. It is lost unless its assertions turn up elsewhere, which `placement` decides.

mod likeness;
mod renames;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::Hash;

use hostcheck_syntax::suite::Word;
use hostcheck_tree::path::split;

use crate::test_code::TestCode;
use crate::words::Rarity;

#[derive(Debug)]
pub(crate) struct Pairs {
    /// For each scope of the base, its scope in the revision.
    pub(crate) forward: Vec<Option<usize>>,
    /// The other way round.
    pub(crate) backward: Vec<Option<usize>>,
}

struct Pairing<'s> {
    before: &'s TestCode,
    after: &'s TestCode,
    pairs: Pairs,
}

pub(crate) fn pair<'s>(before: &'s TestCode, after: &'s TestCode, rarity: &Rarity) -> Pairs {
    let pairs = Pairs {
        forward: vec![None; before.scopes.len()],
        backward: vec![None; after.scopes.len()],
    };
    let mut pairing = Pairing {
        before,
        after,
        pairs,
    };
    let place = |code: &'s TestCode, at: usize| {
        let titles = code.outward(at).map(|outer| code.scopes[outer].title());
        (code.path(at), titles.collect::<Vec<_>>())
    };
    let body = |code: &'s TestCode, at: usize| {
        Some((code.scopes[at].is_template, code.scopes[at].body()?))
    };
    pairing.by_key(Ties::InOrder, |code, at| {
        Some((place(code, at), body(code, at)?))
    });
    pairing.by_key(Ties::Wait, |code, at| Some(place(code, at)));
    pairing.by_key(Ties::Wait, body);
    // A test that moved away from its table or its helpers has other words, but the same text.
    pairing.by_key(Ties::Wait, |code, at| {
        let scope = &code.scopes[at];
        let is_plain = scope.block.key != 0 && !scope.is_template && scope.copy_of.is_none();
        is_plain.then_some((scope.title(), scope.block.key))
    });
    pairing.by_likeness(rarity);
    pairing.by_renames();
    // A file that moved to another folder.
    pairing.by_key(Ties::Wait, |code, at| {
        let (path, mut titles) = place(code, at);
        titles.pop();
        Some((split(path).1, titles))
    });
    pairing.by_children();
    pairing.by_parent();
    pairing.pairs
}

/// What tells a scope from the others in its parent.
#[derive(PartialEq, Eq, Hash)]
enum Name<'s> {
    Title(&'s str),
    /// The computed titles of subtests are all one name.
    Subtest,
    /// A test whose title has no fixed word goes by the function that it tests.
    Subject(Word),
}

impl<'s> Name<'s> {
    fn of(code: &'s TestCode, at: usize) -> Self {
        let block = &code.scopes[at].block;
        let title = Self::Title(&block.title.text);
        let Some(pieces) = &block.title.pieces else {
            return title;
        };
        if block.parent.is_some_and(|it| code.scopes[it].is_test()) {
            return Self::Subtest;
        }
        let has_words = pieces.iter().any(|it| it.contains(char::is_alphanumeric));
        let checks = code.scopes[at].checks.iter().filter(|it| it.counts());
        let mut tested =
            checks.filter_map(|it| code.claim(it.claim).subject.functions.first()?.name);
        let subject = tested.next().filter(|_| !has_words);
        subject.map_or(title, Self::Subject)
    }
}

/// What to do with a key that several scopes have, as the doctests of one item have one name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ties {
    InOrder,
    /// Leave them to a later pass.
    Wait,
}

impl<'s> Pairing<'s> {
    fn join(&mut self, old: usize, new: usize) {
        if self.pairs.forward[old].is_none() && self.pairs.backward[new].is_none() {
            (self.pairs.forward[old], self.pairs.backward[new]) = (Some(new), Some(old));
        }
    }

    fn unpaired(taken: &[Option<usize>]) -> Vec<usize> {
        (0..taken.len()).filter(|&at| taken[at].is_none()).collect()
    }

    /// Joins unpaired scopes that have the same kind and key.
    fn by_key<K: Hash + Eq>(&mut self, ties: Ties, key: impl Fn(&'s TestCode, usize) -> Option<K>) {
        let mut keyed: HashMap<_, [Vec<usize>; 2]> = HashMap::new();
        let sides = [
            (self.before, &self.pairs.forward),
            (self.after, &self.pairs.backward),
        ];
        for (side, (code, taken)) in sides.into_iter().enumerate() {
            for at in Self::unpaired(taken) {
                if let Some(key) = key(code, at) {
                    keyed.entry((code.scopes[at].block.kind, key)).or_default()[side].push(at);
                }
            }
        }
        for [olds, news] in keyed.into_values() {
            if ties == Ties::InOrder || (olds.len(), news.len()) == (1, 1) {
                for (old, new) in olds.into_iter().zip(news) {
                    self.join(old, new);
                }
            }
        }
    }

    /// Joins renamed groups and files to where most of their children went.
    fn by_children(&mut self) {
        for old in Self::unpaired(&self.pairs.forward).into_iter().rev() {
            let mut votes: BTreeMap<usize, usize> = BTreeMap::new();
            for &child in &self.before.scopes[old].children {
                let parent =
                    self.pairs.forward[child].and_then(|new| self.after.scopes[new].block.parent);
                if let Some(parent) = parent.filter(|&parent| {
                    self.after.scopes[parent].block.kind == self.before.scopes[old].block.kind
                }) {
                    *votes.entry(parent).or_default() += 1;
                }
            }
            if let Some((new, _)) = votes.into_iter().max_by_key(|&(_, count)| count) {
                self.join(old, new);
            }
        }
    }

    /// Joins namesakes inside joined scopes.
    fn by_parent(&mut self) {
        let name = |code: &'s TestCode, at: usize| (code.scopes[at].block.kind, Name::of(code, at));
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for new in Self::unpaired(&self.pairs.backward) {
            waiting
                .entry((self.after.scopes[new].block.parent, name(self.after, new)))
                .or_default()
                .push_back(new);
        }
        for old in Self::unpaired(&self.pairs.forward) {
            let parent = self.before.scopes[old]
                .block
                .parent
                .and_then(|parent| self.pairs.forward[parent]);
            if parent.is_some()
                && let Some(new) = waiting
                    .get_mut(&(parent, name(self.before, old)))
                    .and_then(VecDeque::pop_front)
            {
                self.join(old, new);
            }
        }
    }
}
