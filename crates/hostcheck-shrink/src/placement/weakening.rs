//! Whether a check notices less than the one that it continues.

use hostcheck_syntax::suite::{ClaimKind, FunctionName, Strength, Subject, Term, Tolerance, Word};

use super::{CheckId, Placer, WINDOW};
use crate::Weakening;
use crate::test_code::{Check, TestCode};
use crate::words::{has_all, names, values};

/// How many times wider a tolerance may not become. A little is taken off for rounding.
const TOO_WIDE: f64 = 10.0 - 1e-6;

/// What a check and the calls that lead to it are about.
fn subjects<'s>(code: &'s TestCode, check: &'s Check) -> impl Iterator<Item = &'s Subject> {
    check.chain().map(|link| &code.claim(link).subject)
}

fn functions<'s>(code: &'s TestCode, check: &'s Check) -> impl Iterator<Item = FunctionName> {
    subjects(code, check).flat_map(|subject| subject.functions.iter().copied())
}

fn mentions(words: &[Word], function: FunctionName) -> bool {
    function
        .name
        .is_some_and(|name| words.binary_search(&name).is_ok())
}

fn lost_a_value(old: &Check, new: &Check) -> bool {
    let mut values = old.words.iter().filter(|word| word.is_value());
    values.any(|value| new.words.binary_search(value).is_err())
}

impl Placer<'_> {
    /// How `now` is weaker than `was`, if it is. That can be so although both read the same, since
    /// a variable, a constant or a mock elsewhere may have changed.
    pub(super) fn weakening(&self, was: CheckId, now: CheckId) -> Option<Weakening> {
        if self.is_vaguer(was, now) {
            Some(Weakening::Vaguer)
        } else if self.is_wider(was, now) {
            Some(Weakening::WiderTolerance)
        } else if self.is_own_answer(was, now) {
            Some(Weakening::OwnAnswer)
        } else {
            self.is_newly_mocked(was, now).then_some(Weakening::Mocked)
        }
    }

    /// Whether an assertion no longer says what value it expects.
    fn is_vaguer(&self, was: CheckId, now: CheckId) -> bool {
        use Strength::{Boolean, Bound, Exact, Existence, Partial, Success, Truth};
        let (old, new) = (self.old_claim(was), self.new_claim(now));
        let says_nothing_new = || !new.words.is_empty() && has_all(&old.words, &new.words);
        // `not stops` says what `stops == []` did.
        let says_less = || {
            !has_all(&new.words, &old.words)
                || says_nothing_new() && !new.subject.denied && new.kind != ClaimKind::Implied
        };
        let is_operand = |operand: &u64| old.subject.operands.contains(operand);
        let same_subject = matches!(&new.subject.operands[..], [only] if is_operand(only));
        let ClaimKind::Assertion(strength) = old.kind else {
            return false;
        };
        match (strength, &new.kind) {
            _ if old.key == new.key => false,
            (Existence, ClaimKind::Assertion(Existence)) if old.subject.only_exists => false,
            // That nothing was recorded, and now that a flag was not set.
            (Exact, ClaimKind::Assertion(Truth(None)))
                if new.subject.denied
                    && old.subject.operands.len() == 1
                    && values(&old.words).is_empty() =>
            {
                false
            }
            (Boolean, ClaimKind::Assertion(Existence)) | (Exact, ClaimKind::Assertion(Bound)) => {
                true
            }
            (Exact, ClaimKind::Assertion(Existence)) => {
                says_less() || old.words.iter().any(|word| word.is_value())
            }
            // `same(ready, true)`, through a helper that compares.
            (Exact, ClaimKind::Assertion(Truth(_) | Success))
                if self.compared_with_a_flag(was, now) =>
            {
                false
            }
            (Boolean, ClaimKind::Assertion(Success)) => same_subject,
            (Exact, ClaimKind::Assertion(Success)) => self.drops_the_value(was, now),
            (Exact, ClaimKind::Assertion(Truth(None)) | ClaimKind::Implied) => says_less(),
            // The truth of a call whose value was compared before.
            (Exact, ClaimKind::Assertion(Truth(Some(function)))) => {
                says_less() && self.old(was).words.binary_search(function).is_ok()
            }
            (Partial | Existence, ClaimKind::Assertion(Existence | Truth(None))) => {
                same_subject
                    && new.words.len() < old.words.len()
                    && !(new.subject.denied && strength == Partial)
            }
            // That it is nothing or empty, and now only that it is not some value.
            (Partial, ClaimKind::Assertion(Bound)) => {
                same_subject
                    && old.subject.operands.len() == 1
                    && values(&old.words) != values(&new.words)
                    && has_all(&new.words, &names(&old.words))
            }
            _ => false,
        }
    }

    /// Whether a helper was given nothing but the words of `now`. `true`, `false` and `nil` are no words.
    fn compared_with_a_flag(&self, was: CheckId, now: CheckId) -> bool {
        let call = self.before.claim(self.old(was).site());
        let is_flag = |part: &str| matches!(part, "true" | "false" | "True" | "False" | "nil");
        let ClaimKind::Call { name, .. } = call.kind else {
            return false;
        };
        let mut arguments = call.words.iter().filter(|&&word| word != name);
        arguments.all(|word| self.new_claim(now).words.contains(word))
            && call.text.split(|c: char| !c.is_alphanumeric()).any(is_flag)
    }

    /// Whether `now` asks only for the success of something whose value `was` compared.
    fn drops_the_value(&self, was: CheckId, now: CheckId) -> bool {
        let (old, new) = (self.old_claim(was), self.new_claim(now));
        let is_compared = |term: &Term| old.subject.terms.iter().any(|it| it.key == term.key);
        !has_all(&new.words, &old.words) && new.subject.terms.iter().any(is_compared)
    }

    /// An exact comparison has no tolerance to multiply, so it is held against a hundredth of the
    /// expected number.
    fn is_wider(&self, was: CheckId, now: CheckId) -> bool {
        let tolerance = |code, check| {
            subjects(code, check)
                .filter_map(|subject| subject.tolerance)
                .last()
        };
        let Some(new) = tolerance(self.after, self.new_at(now)) else {
            return false;
        };
        let number = new.expected.filter(|&number| number != 0.0).unwrap_or(1.0);
        let was_exact = self.old_claim(was).kind == ClaimKind::Assertion(Strength::Exact);
        let exact = Tolerance {
            relative: 0.01,
            ..Tolerance::default()
        };
        let old = tolerance(self.before, self.old(was)).filter(|old| old.width_at(number) > 0.0);
        let old = old.or((was_exact && new.expected.is_some()).then_some(exact));
        old.is_some_and(|old| new.width_at(number) >= TOO_WIDE * old.width_at(number))
    }

    /// Whether the expected value now comes from the subject: directly, in a row, or from a helper.
    fn is_own_answer(&self, was: CheckId, now: CheckId) -> bool {
        let (old, new) = (self.old(was), self.new_at(now));
        // A predicate has no expected value to lose.
        if matches!(
            self.old_claim(was).kind,
            ClaimKind::Assertion(Strength::Truth(Some(_)))
        ) && !lost_a_value(old, new)
            && old.calls.is_empty()
            && old.key != new.key
        {
            return false;
        }
        let operands = || subjects(self.before, old).flat_map(|subject| &subject.operands);
        let old_echo = subjects(self.before, old).find_map(|subject| subject.echo);
        if let Some(echo) = subjects(self.after, new).find_map(|subject| subject.echo) {
            // A round trip such as `parse(print(x)) == x` has an echo too, but never had a value.
            let is_worse = match old_echo {
                Some(old_echo) => echo.whole && !old_echo.whole && old.key != new.key,
                None => {
                    echo.whole
                        || operands().count() == 1 && (old.key == new.key || lost_a_value(old, new))
                }
            };
            let compares_with_itself = echo.whole
                && matches!(self.new_claim(now).kind, ClaimKind::Assertion(_))
                && new.calls.is_empty();
            return is_worse
                && (compares_with_itself || operands().any(|&operand| operand == echo.operand));
        }
        if !lost_a_value(old, new) {
            return false;
        }
        if self.is_row(was, now) == [true; 2] {
            let mut added = new.words.clone();
            added.retain(|word| old.words.binary_search(word).is_err());
            let mut checks = self.before.scopes[was.0].checks.iter().rev().take(WINDOW);
            return checks.any(|check| {
                let tested = functions(self.before, check).next();
                check.looped
                    && has_all(&check.words, &added)
                    && tested.is_some_and(|tested| mentions(&added, tested))
            });
        }
        let Some(tested) = self.old_claim(was).subject.functions.first().copied() else {
            return false;
        };
        let called = &self.new_claim(now).subject.functions;
        let added = called
            .iter()
            .filter(|&&function| !mentions(&old.words, function));
        let mut helpers =
            added.filter_map(|function| self.after.helper_named(function.name?, new.claim.0));
        called.contains(&tested)
            && tested
                .name
                .is_some_and(|name| self.before.helper_named(name, old.claim.0).is_none())
            && helpers.any(|helper| mentions(&self.after.scopes[helper].block.words, tested))
    }

    /// Whether a function whose result was asserted on is now replaced by the test code.
    fn is_newly_mocked(&self, was: CheckId, now: CheckId) -> bool {
        let (old, new) = (self.old(was), self.new_at(now));
        let is_mocked = |code: &TestCode, scope: usize, check: &Check, function: FunctionName| {
            code.scopes[scope].mocks.iter().any(|&(mock, from)| {
                mock.owner == function.owner
                    && mock.name.is_none_or(|name| Some(name) == function.name)
                    && from <= code.claim(check.site()).offset
            })
        };
        // A function of the test code that takes the subject's name, and calls nothing, is a mock too.
        let is_shadowed = |function: FunctionName| {
            let helper = function.name.and_then(|name| {
                let helper = self.after.helper_named(name, new.claim.0)?;
                self.before
                    .helper_named(name, old.claim.0)
                    .is_none()
                    .then_some(helper)
            });
            helper.is_some_and(|helper| {
                let block = &self.after.scopes[helper].block;
                let steps = &self.after.scopes[new.claim.0].block.steps;
                let mut variables = steps.iter().take(WINDOW).flat_map(|step| &step.binds);
                let is_hidden = block.parent != Some(new.claim.0)
                    && variables.any(|&it| Some(it) == function.name);
                block.claims.is_empty()
                    && !is_hidden
                    && self
                        .after
                        .outward(new.claim.0)
                        .any(|outer| Some(outer) == block.parent)
            })
        };
        functions(self.before, old).any(|function| {
            let same = functions(self.after, new).find(|other| other.name == function.name);
            same.is_some_and(|same| {
                (is_mocked(self.after, now.0, new, function)
                    || same.owner.is_none() && is_shadowed(same)
                    || is_mocked(self.after, now.0, new, same))
                    && !functions(self.before, old).any(|other| {
                        other.name == function.name && is_mocked(self.before, was.0, old, other)
                    })
            })
        })
    }
}
