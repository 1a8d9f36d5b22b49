//! What a test does that one of its checks depends on.
//!
//! ```text
//! cart = load("small")         a step that binds `cart`, but the later one hides it
//! assert cart.total == 5
//! cart = load("large")         binds `cart`
//! redeem(cart, "EXPIRED")      may change `cart`
//! assert cart.is_open
//! assert cart.total == 40      the check
//! ```
//!
//! So a long test can be split, and each piece needs only its own steps.

use std::collections::HashSet;

use hostcheck_syntax::suite::{ClaimKind, TestClaim, Word};

use super::destinations::surroundings;
use super::elsewhere::spelled_out;
use super::{CheckId, WINDOW};
use crate::test_code::TestCode;
use crate::words::{MOST, Rarity};

pub(super) struct Setup {
    /// The values in the steps that are taken for their effect.
    values: Vec<Word>,
    /// The other words of the steps, and those of each hook.
    parts: Vec<Vec<Word>>,
}

impl Setup {
    pub(super) fn of(code: &TestCode, (at, nth): CheckId) -> Self {
        let (block, check) = (&code.scopes[at].block, &code.scopes[at].checks[nth]);
        let offset = code.claim(check.site()).offset;
        let steps = &block.steps[..block.steps_before(offset)];
        let is_assertion = |claim: &&TestClaim| matches!(claim.kind, ClaimKind::Assertion(_));
        // A step may have an effect that no name shows. Those before the first assertion prepare the
        // whole test, and those just before this one are there for it.
        let first = block.claims.iter().take(WINDOW).find(is_assertion);
        let first = first.map_or(offset, |claim| claim.offset);
        let last_step = steps.last().map_or(0, |step| step.offset);
        let earlier = &block.claims[..block.claims.partition_point(|it| it.offset < last_step)];
        let previous = earlier.iter().rev().take(WINDOW).find(is_assertion);
        let previous = previous.map_or(0, |claim| claim.offset);

        let said = spelled_out(code, check);
        let mut needed: HashSet<Word> = check.words.iter().copied().collect();
        let (mut values, mut words) = (Vec::new(), Vec::new());
        for step in steps.iter().rev().take(WINDOW) {
            let named = if step.binds.is_empty() {
                &step.words
            } else {
                &step.binds
            };
            let is_for_it = step.offset > previous
                || step.binds.is_empty() && step.offset < first
                || named
                    .iter()
                    .any(|word| !word.is_value() && needed.contains(word));
            if is_for_it {
                needed.retain(|word| !step.binds.contains(word));
                let used = step.words.iter().filter(|word| !step.binds.contains(word));
                needed.extend(used.clone());
                words.extend(used.filter(|word| said.binary_search(word).is_err()));
                let effects = step.words.iter().filter(|_| step.binds.is_empty());
                values.extend(effects.filter(|word| word.is_value()));
            }
        }
        words.sort_unstable();
        words.dedup();
        let hooks = code.hooks_around(at).into_iter();
        let mut parts: Vec<_> = hooks.map(|it| code.scopes[it].words.clone()).collect();
        parts.push(words);
        parts.retain(|words| !words.is_empty());
        Self { values, parts }
    }

    pub(super) fn is_done_in(&self, code: &TestCode, at: usize, rarity: &Rarity) -> bool {
        let known = surroundings(code, at);
        let is_known = |value| known.iter().any(|it| it.binary_search(value).is_ok());
        self.values.iter().all(is_known)
            && (self.parts.iter()).all(|words| rarity.coverage(words, &known) >= MOST)
    }
}
