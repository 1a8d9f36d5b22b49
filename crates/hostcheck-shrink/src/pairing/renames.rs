//! The pass that pairs tests which were renamed along with the code that they call.
//!
//! ```text
//! base                                       revision
//! "is_open, at noon"  ok(is_open("12:00"))   "isOpen, at noon"  ok(isOpen("12:00"))
//! "is_open"           ok(is_open())          "isOpen"           ok(isOpen())
//! ```
//!
//! The second tests share no word, and alone they could be about different things. But the first
//! ones are paired, and show that `is_open` became `isOpen`. With that name replaced, the second
//! tests are the same.

use std::collections::{HashMap, HashSet};
use std::mem::{Discriminant, discriminant};

use hostcheck_syntax::suite::{BlockKind, ClaimKind, Strength, Word};

use super::Pairing;
use super::likeness::CANDIDATES;
use crate::test_code::TestCode;

/// How many values make a test recognisable when all its names have changed.
const TELLING_VALUES: usize = 5;

/// A name of the base, and the one that stands for it in the revision.
type Rename = (Word, Word);

/// The tests of the base and those of the revision that have each pattern.
type ByPattern = HashMap<Pattern, [Vec<usize>; 2]>;

/// What stays of a scope however the names in it are replaced, one for one.
#[derive(PartialEq, Eq, Hash)]
struct Pattern {
    kind: BlockKind,
    is_template: bool,
    parts: Vec<Part>,
    /// Operators and matchers are not words, so this keeps a weaker assertion from fitting.
    strengths: Vec<Discriminant<Strength>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Part {
    Value(Word),
    /// A name, known by where it is first written.
    Name(usize),
}

impl Pattern {
    fn of(code: &TestCode, at: usize) -> Self {
        let scope = &code.scopes[at];
        let mut first_uses = HashMap::new();
        let parts = scope.block.wording.iter().enumerate().map(|(nth, &word)| {
            if word.is_value() {
                Part::Value(word)
            } else {
                Part::Name(*first_uses.entry(word).or_insert(nth))
            }
        });
        let strengths = scope
            .checks
            .iter()
            .filter(|check| check.counts())
            .filter_map(|check| match &code.claim(check.claim).kind {
                ClaimKind::Assertion(strength) => Some(discriminant(strength)),
                _ => None,
            });
        Self {
            kind: scope.block.kind,
            is_template: scope.is_template,
            parts: parts.collect(),
            strengths: strengths.collect(),
        }
    }

    fn values(&self) -> usize {
        let parts = self.parts.iter();
        parts.filter(|part| matches!(part, Part::Value(_))).count()
    }
}

impl Pairing<'_> {
    /// Joins tests that differ only in names which the revision no longer uses.
    pub(super) fn by_renames(&mut self) {
        let alike = self.unpaired_by_pattern();
        if alike.is_empty() {
            return;
        }
        // A name that is still in use was not renamed: the test has turned to something else.
        let in_use: HashSet<Word> = (self.after.scopes.iter())
            .flat_map(|scope| scope.block.words.iter().copied())
            .collect();
        // Tests that their own values pair are the witnesses for those that have few.
        self.join_renamed(&alike, &in_use, &HashSet::new());
        self.join_renamed(&alike, &in_use, &self.shown_renames());
    }

    /// Joins tests whose renames are all `shown` elsewhere. Where some are not, the tests must be
    /// alone with their pattern, and have too many values and shown renames for a coincidence.
    fn join_renamed(&mut self, alike: &ByPattern, in_use: &HashSet<Word>, shown: &HashSet<Rename>) {
        for (pattern, [olds, news]) in alike {
            let are_alone = (olds.len(), news.len()) == (1, 1);
            for &old in olds {
                for &new in news.iter().take(CANDIDATES) {
                    let renames: HashSet<_> = self.renames(old, new).collect();
                    let known = renames.intersection(shown).count();
                    let is_same = known > 0 && known == renames.len()
                        || are_alone && pattern.values() + known >= TELLING_VALUES;
                    if is_same && !renames.iter().any(|(name, _)| in_use.contains(name)) {
                        self.join(old, new);
                    }
                }
            }
        }
    }

    /// The unpaired tests of each revision, for each pattern that both have.
    fn unpaired_by_pattern(&self) -> ByPattern {
        let mut alike = ByPattern::new();
        let sides = [
            (self.before, &self.pairs.forward),
            (self.after, &self.pairs.backward),
        ];
        for (side, (code, taken)) in sides.into_iter().enumerate() {
            for at in Self::unpaired(taken) {
                if code.scopes[at].is_test() {
                    alike.entry(Pattern::of(code, at)).or_default()[side].push(at);
                }
            }
        }
        alike.retain(|_, sides| sides.iter().all(|tests| !tests.is_empty()));
        alike
    }

    /// The renames in the paired scopes that changed in no other way.
    fn shown_renames(&self) -> HashSet<Rename> {
        let pairs = self.pairs.forward.iter().enumerate();
        pairs
            .filter_map(|(old, new)| Some((old, (*new)?)))
            .filter(|&(old, new)| Pattern::of(self.before, old) == Pattern::of(self.after, new))
            .flat_map(|(old, new)| self.renames(old, new))
            .collect()
    }

    /// Where two scopes of one pattern differ.
    fn renames(&self, old: usize, new: usize) -> impl Iterator<Item = Rename> {
        let was = self.before.scopes[old].block.wording.iter().copied();
        let now = self.after.scopes[new].block.wording.iter().copied();
        was.zip(now).filter(|(was, now)| was != now)
    }
}
