//! How alike two pieces of test code are, by the names and values in them.

use std::collections::HashMap;

use hostcheck_syntax::suite::Word;

use crate::test_code::TestCode;

/// The share of their words that makes two assertions alike.
pub(crate) const HALF: f32 = 0.5;
/// The share of their words, by rarity, that makes two tests the same, or one a part of the other.
pub(crate) const MOST: f32 = 2.0 / 3.0;

/// Words that more scopes share than this find no candidates, which keeps searches linear.
const MAX_POSTINGS: usize = 64;
/// The most words of one scope that are looked at.
const MAX_WORDS: usize = 2000;

/// Weighs words by their rarity, so that the setup which every test shares says little.
#[derive(Debug)]
pub(crate) struct Rarity {
    uses: HashMap<Word, u32>,
    scopes: f32,
}

impl Rarity {
    pub(crate) fn new(sides: [&TestCode; 2]) -> Self {
        let mut uses = HashMap::new();
        let scopes = || sides.into_iter().flat_map(|code| &code.scopes);
        for &word in scopes().flat_map(|scope| &scope.words) {
            *uses.entry(word).or_default() += 1;
        }
        Self {
            uses,
            scopes: scopes().count() as f32,
        }
    }

    fn of(&self, word: Word) -> f32 {
        let uses = self.uses.get(&word).map_or(2, |&uses| uses.max(2));
        (1.0 + self.scopes / uses as f32).ln()
    }

    /// The share of `words`, by weight, that any of `others` has. Of no words, none.
    pub(crate) fn coverage(&self, words: &[Word], others: &[&[Word]]) -> f32 {
        let (mut found, mut all) = (0.0, f32::MIN_POSITIVE);
        for &word in words.iter().take(MAX_WORDS) {
            let weight = self.of(word);
            all += weight;
            if others
                .iter()
                .any(|other| other.binary_search(&word).is_ok())
            {
                found += weight;
            }
        }
        found / all
    }

    /// From 0 for nothing in common to 1 for the same words.
    pub(crate) fn likeness(&self, one: &[Word], other: &[Word]) -> f32 {
        let (forth, back) = (self.coverage(one, &[other]), self.coverage(other, &[one]));
        if forth + back > 0.0 {
            2.0 * forth * back / (forth + back)
        } else {
            0.0
        }
    }
}

/// The share of `words` that `other` has. Of no words, all.
pub(crate) fn share(words: &[Word], other: &[Word]) -> f32 {
    if words.is_empty() {
        1.0
    } else {
        shared(words, other) as f32 / words.len() as f32
    }
}

/// Whether `words` has each of `wanted`.
pub(crate) fn has_all(words: &[Word], wanted: &[Word]) -> bool {
    shared(words, wanted) == wanted.len()
}

/// From 0 to 1, with every word weighing the same.
pub(crate) fn overlap(one: &[Word], other: &[Word]) -> f32 {
    2.0 * shared(one, other) as f32 / (one.len() + other.len()).max(1) as f32
}

/// The share of the shorter list that the longer one has. Of no words, none.
pub(crate) fn containment(one: &[Word], other: &[Word]) -> f32 {
    shared(one, other) as f32 / one.len().min(other.len()).max(1) as f32
}

/// How many words both have.
pub(crate) fn shared(one: &[Word], other: &[Word]) -> usize {
    let (short, long) = if one.len() < other.len() {
        (one, other)
    } else {
        (other, one)
    };
    short
        .iter()
        .filter(|word| long.binary_search(word).is_ok())
        .count()
}

/// The words that are not values.
pub(crate) fn names(words: &[Word]) -> Vec<Word> {
    words
        .iter()
        .copied()
        .filter(|word| !word.is_value())
        .collect()
}

/// The words that are values.
pub(crate) fn values(words: &[Word]) -> Vec<Word> {
    words
        .iter()
        .copied()
        .filter(|word| word.is_value())
        .collect()
}

/// The words of a title, whether it is a sentence, `snake_case` or `CamelCase`.
pub(crate) fn title_words(title: &str) -> Vec<Word> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in title.chars() {
        if c.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.extend(c.to_lowercase());
    }
    let parts = spaced.split(|c: char| !c.is_alphanumeric());
    let mut words: Vec<_> = parts
        .filter(|part| !matches!(*part, "" | "test" | "should" | "it" | "a" | "the"))
        .map(Word::name)
        .collect();
    words.sort_unstable();
    words.dedup();
    words
}

/// Finds scopes by their rarer words.
#[derive(Default)]
pub(crate) struct WordIndex(HashMap<Word, Vec<usize>>);

impl WordIndex {
    pub(crate) fn add(&mut self, scope: usize, words: &[Word]) {
        for &word in words {
            let scopes = self.0.entry(word).or_default();
            if scopes.last() != Some(&scope) {
                scopes.push(scope);
            }
        }
    }

    /// The `count` scopes that share the most with these words.
    pub(crate) fn nearest<'w>(
        &self,
        words: impl Iterator<Item = &'w Word>,
        count: usize,
    ) -> Vec<usize> {
        let mut scores: HashMap<usize, f32> = HashMap::new();
        for scopes in words
            .take(MAX_WORDS)
            .filter_map(|word| self.0.get(word))
            .filter(|scopes| scopes.len() <= MAX_POSTINGS)
        {
            for &scope in scopes {
                *scores.entry(scope).or_default() += 1.0 / scopes.len() as f32;
            }
        }
        let mut ranked: Vec<_> = scores.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        ranked
            .into_iter()
            .take(count)
            .map(|(scope, _)| scope)
            .collect()
    }
}
