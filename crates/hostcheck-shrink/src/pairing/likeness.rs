//! The pass that pairs scopes whose names and code have both changed.

use std::cmp::Ordering;
use std::collections::HashMap;

use hostcheck_syntax::suite::{BlockKind, Word};

use super::Pairing;
use crate::test_code::TestCode;
use crate::words::{HALF, MOST, Rarity, WordIndex, overlap, title_words};

/// The most scopes that one is compared with.
pub(super) const CANDIDATES: usize = 12;

/// The words of a scope's title, and of that together with its group's. Regrouping moves words
/// from one title to the other.
fn titles_of(code: &TestCode, at: usize) -> [Vec<Word>; 2] {
    let titles = code
        .outward(at)
        .take(2)
        .flat_map(|outer| [code.scopes[outer].title(), " "]);
    [code.scopes[at].title(), &titles.collect::<String>()].map(title_words)
}

impl Pairing<'_> {
    /// Joins scopes that have most of their words in common, the most alike first. Equal titles
    /// make up for half of what the words lack.
    pub(super) fn by_likeness(&mut self, rarity: &Rarity) {
        let with_bodies = |code: &TestCode, taken: &[Option<usize>]| {
            let mut scopes = Self::unpaired(taken);
            scopes.retain(|&at| {
                !matches!(
                    code.scopes[at].block.kind,
                    BlockKind::File | BlockKind::Group
                )
            });
            scopes
        };
        let mut index = WordIndex::default();
        let mut titles = HashMap::new();
        let mut namesakes: HashMap<&str, Vec<usize>> = HashMap::new();
        for new in with_bodies(self.after, &self.pairs.backward) {
            let (scope, words) = (&self.after.scopes[new], titles_of(self.after, new));
            index.add(new, &scope.words);
            index.add(new, &words[0]);
            titles.insert(new, words);
            namesakes.entry(scope.title()).or_default().push(new);
        }
        let mut scored = Vec::new();
        for old in with_bodies(self.before, &self.pairs.forward) {
            let was = &self.before.scopes[old];
            let [title, sentence] = titles_of(self.before, old);
            let mut candidates = index.nearest(was.words.iter().chain(&title), CANDIDATES);
            candidates.extend(
                namesakes
                    .get(was.title())
                    .into_iter()
                    .flatten()
                    .take(CANDIDATES),
            );
            for new in candidates {
                let now = &self.after.scopes[new];
                let body = rarity.likeness(&was.words, &now.words);
                let named = [
                    overlap(&title, &titles[&new][0]),
                    overlap(&sentence, &titles[&new][1]),
                ];
                let score = body + HALF * named[0].max(named[1]) * (1.0 - body);
                if (was.block.kind, was.is_template) == (now.block.kind, now.is_template)
                    && score >= MOST
                {
                    let same_file = self.before.path(old) == self.after.path(new);
                    scored.push(((score, named[1], same_file), old, new));
                }
            }
        }
        scored.sort_by(|a, b| {
            b.0.partial_cmp(&a.0)
                .unwrap_or(Ordering::Equal)
                .then((a.1, a.2).cmp(&(b.1, b.2)))
        });
        for (_, old, new) in scored {
            self.join(old, new);
        }
    }
}
