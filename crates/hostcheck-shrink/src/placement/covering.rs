//! Whether a new check looks at all that an old one did.
//!
//! ```text
//! base                              revision
//! assert len(names) == 2            assert names == ["ann", "bob"]
//! assert names[0] == "ann"
//! assert names[1] == "bob"
//! ```
//!
//! The new check *covers* each old one: it compares the whole of which that checked a part, and has
//! the values that it wanted. Catching an error covers the checks of its message in the same way.

use hostcheck_syntax::suite::{ClaimKind, Strength, Term, TestClaim, Wanted, Word};

use super::{CheckId, NEIGHBOURS, Placer, WINDOW};
use crate::words::{has_all, names, values};

pub(super) const EXACT: ClaimKind = ClaimKind::Assertion(Strength::Exact);

/// Whether a claim wants this value, alone or in a longer text. The 1 in 10 is no value.
pub(super) fn wants(claim: &TestClaim, value: &Wanted) -> bool {
    let is_number = value.text.parse::<f64>().is_ok();
    let is_in = |text: &str| match is_number {
        true => text
            .split(|c: char| !c.is_ascii_digit() && c != '.')
            .any(|it| it == value.text),
        false => !value.text.is_empty() && text.contains(&value.text),
    };
    (claim.subject.wanted.iter()).any(|it| it.word == value.word || is_in(&it.text))
}

impl Placer<'_> {
    pub(super) fn covers(&self, was: CheckId, now: CheckId) -> bool {
        let (old, new) = (self.old_claim(was), self.new_claim(now));
        let covers_with = |whole: &Term, other: Option<&Term>| {
            self.compares_its_whole(was, now, whole, other) && !self.was_compared(was, now, whole)
        };
        self.old(was).calls.is_empty()
            && match &new.subject.terms[..] {
                _ if new.subject.catches => catches_its_error(old, new),
                _ if !new.subject.compares_all => wants_a_longer_text(old, new),
                [whole] => covers_with(whole, None),
                [one, other] => covers_with(one, Some(other)) || covers_with(other, Some(one)),
                _ => false,
            }
    }

    /// Whether `was` checks a part of `whole`, and `now` says what that part is. `other` is the side
    /// that `whole` is compared with, unless that is written out.
    fn compares_its_whole(
        &self,
        was: CheckId,
        now: CheckId,
        whole: &Term,
        other: Option<&Term>,
    ) -> bool {
        let (old, new) = (self.old_claim(was), self.new_claim(now));
        let expected = other.map_or(&new.words, |term| &term.sources);
        let is_expected = |word: &Word| expected.binary_search(word).is_ok();
        // Two exact comparisons of one thing are two checks.
        let is_part = |term: &Term| {
            term.wholes.contains(&whole.key)
                && (term.key != whole.key || old.kind != EXACT)
                && !self.differs_in_origin(was, term, whole)
                && (!old.subject.wanted.is_empty() || term.member.as_ref().is_none_or(is_expected))
        };
        let terms = || old.subject.terms.iter();
        terms().any(is_part)
            && terms().all(|term| is_part(term) || has_all(expected, &term.words))
            && (old.subject.wanted.iter()).all(|it| is_expected(&it.word) || wants(new, it))
    }

    /// Whether `now` continues a check that compared this whole already. Then only its value changed,
    /// and the checks beside it were there for something else.
    fn was_compared(&self, was: CheckId, now: CheckId, whole: &Term) -> bool {
        let placements = &self.placements[was.0];
        let mut around = was.1.saturating_sub(NEIGHBOURS)..placements.len().min(was.1 + NEIGHBOURS);
        around.any(|at| {
            let subject = &self.old_claim((was.0, at)).subject;
            placements[at].target() == Some(now)
                && subject.compares_all
                && subject.terms.iter().any(|term| term.key == whole.key)
        })
    }

    /// Whether `whole` came from other code of the old test than a term of `was` did.
    fn differs_in_origin(&self, was: CheckId, term: &Term, whole: &Term) -> bool {
        let in_old_test = &self.before.scopes[was.0].block.words;
        whole.sources.iter().any(|word| {
            !word.is_value()
                && in_old_test.binary_search(word).is_ok()
                && term.sources.binary_search(word).is_err()
        })
    }

    /// Whether a loop in a scope of the revision compares the whole result that `was` checked a part
    /// of. One of its rows can then stand for several checks.
    pub(super) fn compares_each_whole(&self, was: CheckId, new: usize) -> bool {
        let (old, scopes) = (self.old_claim(was), &self.after.scopes);
        let Some(term) = old.subject.terms.first() else {
            return false;
        };
        let has_a_value =
            old.kind == EXACT && (term.member.is_none() || !old.subject.wanted.is_empty());
        let is_guard = old.kind == ClaimKind::Assertion(Strength::Success);
        // The loop must call the function as the old test did, with the same options.
        let mut called_with = names(&term.sources);
        called_with.retain(|word| !term.words.contains(word));
        if !(has_a_value && term.wholes.len() > 1 || is_guard)
            || !has_all(&scopes[new].words, &called_with)
        {
            return false;
        }
        let compares_it = |claim: &TestClaim| {
            let tested = claim.subject.functions.first().and_then(|it| it.name);
            let Some(tested) = tested.filter(|it| term.sources.contains(it)) else {
                return false;
            };
            claim.subject.terms.iter().any(|whole| {
                whole.sources.contains(&tested)
                    && (whole.words.len() == 1 || whole.words.contains(&tested))
                    && !self.differs_in_origin(was, term, whole)
            })
        };
        let with_subtests = std::iter::once(&new).chain(&scopes[new].children);
        let checks = with_subtests.flat_map(|&at| &scopes[at].checks);
        (checks.take(WINDOW))
            .filter(|check| check.looped && check.counts())
            .map(|check| self.after.claim(check.claim))
            .any(|claim| claim.subject.compares_all && compares_it(claim))
    }
}

/// Whether `new` catches the error that `old` looked into, and asks for the same text.
fn catches_its_error(old: &TestClaim, new: &TestClaim) -> bool {
    let (terms, wanted) = (&old.subject.terms, &old.subject.wanted);
    // A pattern may leave out the end of a text that was itself only a start or a piece.
    let is_most_of = |text: &str| {
        let mut patterns = new.subject.wanted.iter().map(|it| &it.text);
        old.kind != EXACT && patterns.any(|it| 2 * it.len() > text.len() && text.starts_with(it))
    };
    let asks_the_same = match wanted.is_empty() {
        true => {
            values(&old.words).is_empty() && terms.iter().all(|it| has_all(&new.words, &it.words))
        }
        false => wanted
            .iter()
            .all(|it| wants(new, it) || is_most_of(&it.text)),
    };
    !old.subject.catches && terms.iter().any(|term| term.is_caught) && asks_the_same
}

/// Whether both look for a text in one subject, and the new text holds the old one.
fn wants_a_longer_text(old: &TestClaim, new: &TestClaim) -> bool {
    let partial = ClaimKind::Assertion(Strength::Partial);
    let keys = |claim: &TestClaim| claim.subject.terms.first().map(|term| term.key);
    (&old.kind, &new.kind) == (&partial, &partial)
        && keys(old).is_some_and(|key| keys(new) == Some(key))
        && !old.subject.wanted.is_empty()
        && old.subject.wanted.iter().all(|it| wants(new, it))
}
