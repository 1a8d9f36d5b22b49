//! Which test, helper or group of the revision is which of the base, one to one.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::Hash;

use hostcheck_syntax::suite::{Role, Word};

use crate::side::Side;
use crate::words::{Index, Rarity, names, overlap, title_words};

/// How alike a renamed test must be to what it was, its title counting for a part.
const RENAMED: f32 = 0.62;
const TITLE_SHARE: f32 = 0.35;
/// How alike a test must be to its namesake in another place.
const MOVED: f32 = 0.2;
/// How alike a test must be to the one that stands in its place, between the same neighbours.
const IN_PLACE: f32 = 0.45;
/// How many distinct values make a test recognisable when all its names have changed.
const TELLING_VALUES: usize = 5;
const CANDIDATES: usize = 12;

#[derive(Debug)]
pub(crate) struct Pairs {
    pub(crate) forward: Vec<Option<usize>>,
    pub(crate) backward: Vec<Option<usize>>,
}

struct Pairing<'s> {
    before: &'s Side,
    after: &'s Side,
    pairs: Pairs,
}

pub(crate) fn pair<'s>(before: &'s Side, after: &'s Side, rarity: &Rarity) -> Pairs {
    let pairs = Pairs {
        forward: vec![None; before.scopes.len()],
        backward: vec![None; after.scopes.len()],
    };
    let mut pairing = Pairing {
        before,
        after,
        pairs,
    };
    let titles = |side: &'s Side, at: usize| {
        side.outward(at)
            .map(|outer| side.scopes[outer].title())
            .collect::<Vec<_>>()
    };
    let body = |side: &'s Side, at: usize| side.scopes[at].body();
    pairing.by_key(|side, at| Some((side.path(at), titles(side, at), body(side, at)?)));
    // The examples of one item share a name, so their content comes first.
    pairing.by_likeness(
        rarity,
        |side, at| side.scopes[at].block.role == Role::Doctest,
        0.8,
    );
    pairing.by_key(|side, at| Some((side.path(at), titles(side, at))));
    pairing.by_key(|side, at| Some((titles(side, at), body(side, at)?)));
    pairing.by_key(|side, at| Some((side.scopes[at].title(), body(side, at)?)));
    pairing.by_key(|side, at| body(side, at).filter(|_| !is_subtest(side, at)));
    pairing.by_likeness(rarity, |side, at| !is_subtest(side, at), RENAMED);
    pairing.by_children();
    pairing.by_parent();
    pairing.by_likeness(rarity, |_, _| true, RENAMED);
    pairing.by_position(rarity);
    pairing.by_children();
    pairing.by_parent();
    pairing.by_values();
    pairing.pairs
}

/// The words of a title together with its group's, between which they may have been moved.
fn sentence_of(side: &Side, at: usize) -> Vec<Word> {
    title_words(
        &side
            .outward(at)
            .take(2)
            .flat_map(|outer| [side.scopes[outer].title(), " "])
            .collect::<String>(),
    )
}

fn is_subtest(side: &Side, at: usize) -> bool {
    side.scopes[at]
        .block
        .parent
        .is_some_and(|parent| side.scopes[parent].is_test())
}

impl<'s> Pairing<'s> {
    fn join(&mut self, old: usize, new: usize) {
        if self.pairs.forward[old].is_none() && self.pairs.backward[new].is_none() {
            (self.pairs.forward[old], self.pairs.backward[new]) = (Some(new), Some(old));
        }
    }

    fn single(taken: &[Option<usize>]) -> Vec<usize> {
        (0..taken.len()).filter(|&at| taken[at].is_none()).collect()
    }

    /// Joins single scopes of one role and key, in order.
    fn by_key<K: Hash + Eq>(&mut self, key: impl Fn(&'s Side, usize) -> Option<K>) {
        let keyed = |side: &'s Side, at: usize| Some((side.scopes[at].block.role, key(side, at)?));
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for new in Self::single(&self.pairs.backward) {
            if let Some(key) = keyed(self.after, new) {
                waiting.entry(key).or_default().push_back(new);
            }
        }
        for old in Self::single(&self.pairs.forward) {
            if let Some(new) =
                keyed(self.before, old).and_then(|key| waiting.get_mut(&key)?.pop_front())
            {
                self.join(old, new);
            }
        }
    }

    /// Joins the most alike first.
    fn by_likeness(&mut self, rarity: &Rarity, wanted: fn(&Side, usize) -> bool, least: f32) {
        let has_body = |side: &Side, at: usize| {
            !matches!(side.scopes[at].block.role, Role::File | Role::Group) && wanted(side, at)
        };
        let mut index = Index::default();
        let mut namesakes: HashMap<&str, Vec<usize>> = HashMap::new();
        for new in Self::single(&self.pairs.backward)
            .into_iter()
            .filter(|&new| has_body(self.after, new))
        {
            let scope = &self.after.scopes[new];
            index.add(new, &scope.block.words);
            index.add(new, &title_words(scope.title()));
            namesakes.entry(scope.title()).or_default().push(new);
        }
        let mut scored = Vec::new();
        for old in Self::single(&self.pairs.forward)
            .into_iter()
            .filter(|&old| has_body(self.before, old))
        {
            let was = &self.before.scopes[old];
            let (title, sentence) = (title_words(was.title()), sentence_of(self.before, old));
            let mut candidates = index.nearest(was.block.words.iter().chain(&title), CANDIDATES);
            candidates.extend(
                namesakes
                    .get(was.title())
                    .into_iter()
                    .flatten()
                    .take(CANDIDATES),
            );
            for new in candidates {
                let now = &self.after.scopes[new];
                let body = rarity.likeness(&was.block.words, &now.block.words);
                let named = overlap(&title, &title_words(now.title()))
                    .max(overlap(&sentence, &sentence_of(self.after, new)) - 0.1);
                let score = body + TITLE_SHARE * named * (1.0 - body);
                let moved = was.title() == now.title()
                    && was.block.title.pieces.is_none()
                    && was.block.role != Role::Doctest
                    && body >= MOVED;
                if was.block.role == now.block.role && (score >= least || moved) {
                    let same_file = self.before.path(old) == self.after.path(new);
                    scored.push((body + named / 2.0 + f32::from(same_file) / 20.0, old, new));
                }
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        for (_, old, new) in scored {
            self.join(old, new);
        }
    }

    /// Joins a test to one that was edited and renamed where it stood, and makes as many assertions.
    fn by_position(&mut self, rarity: &Rarity) {
        let previous = |side: &Side| {
            let mut previous = vec![None; side.scopes.len()];
            for pair in side
                .scopes
                .iter()
                .flat_map(|scope| scope.children.windows(2))
            {
                previous[pair[1]] = Some(pair[0]);
            }
            previous
        };
        let (was_after, is_after) = (previous(self.before), previous(self.after));
        let places: HashMap<_, _> = Self::single(&self.pairs.backward)
            .into_iter()
            .map(|new| ((self.after.scopes[new].block.parent, is_after[new]), new))
            .collect();
        for old in Self::single(&self.pairs.forward) {
            let was = &self.before.scopes[old];
            let moved =
                |at: Option<usize>| at.map(|at| self.pairs.forward[at].unwrap_or(usize::MAX));
            if let Some(&new) = places.get(&(moved(was.block.parent), moved(was_after[old]))) {
                let now = &self.after.scopes[new];

                let alike = rarity.likeness(&was.block.words, &now.block.words) >= IN_PLACE
                    && rarity.likeness(&names(&was.block.words), &names(&now.block.words))
                        >= RENAMED;
                if was.is_test()
                    && was.block.role == now.block.role
                    && now.weight >= was.weight
                    && alike
                {
                    self.join(old, new);
                }
            }
        }
    }

    /// Joins a test to one in its group that has all of its many values, and makes as many assertions.
    fn by_values(&mut self) {
        for old in Self::single(&self.pairs.forward) {
            let was = &self.before.scopes[old];
            let values: Vec<_> = was
                .block
                .words
                .iter()
                .filter(|word| word.is_value())
                .collect();
            let group = was
                .block
                .parent
                .and_then(|parent| self.pairs.forward[parent]);
            let Some(group) = group.filter(|_| was.is_test() && values.len() >= TELLING_VALUES)
            else {
                continue;
            };
            let single = self.after.scopes[group]
                .children
                .iter()
                .filter(|&&new| self.pairs.backward[new].is_none());
            let heir = single.take(CANDIDATES).copied().find(|&new| {
                let now = &self.after.scopes[new];
                was.block.role == now.block.role
                    && now.weight >= was.weight
                    && values
                        .iter()
                        .all(|value| now.block.words.binary_search(value).is_ok())
            });
            if let Some(new) = heir {
                self.join(old, new);
            }
        }
    }

    /// Joins renamed groups and files to where most of their children went.
    fn by_children(&mut self) {
        for old in Self::single(&self.pairs.forward).into_iter().rev() {
            let mut votes: BTreeMap<usize, usize> = BTreeMap::new();
            for &child in &self.before.scopes[old].children {
                let parent =
                    self.pairs.forward[child].and_then(|new| self.after.scopes[new].block.parent);
                if let Some(parent) = parent.filter(|&parent| {
                    self.after.scopes[parent].block.role == self.before.scopes[old].block.role
                }) {
                    *votes.entry(parent).or_default() += 1;
                }
            }
            if let Some((new, _)) = votes.into_iter().max_by_key(|&(_, count)| count) {
                self.join(old, new);
            }
        }
    }

    /// Joins namesakes inside joined scopes. Computed titles of subtests are all one name.
    fn by_parent(&mut self) {
        let name = |side: &'s Side, at: usize| {
            let block = &side.scopes[at].block;
            (
                block.role,
                if block.title.pieces.is_some() && is_subtest(side, at) {
                    ""
                } else {
                    block.title.text.as_str()
                },
            )
        };
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for new in Self::single(&self.pairs.backward) {
            waiting
                .entry((self.after.scopes[new].block.parent, name(self.after, new)))
                .or_default()
                .push_back(new);
        }
        for old in Self::single(&self.pairs.forward) {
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
