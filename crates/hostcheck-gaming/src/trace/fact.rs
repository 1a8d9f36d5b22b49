//! What is known of a value on the way through a function.

use hostcheck_syntax::code::Code;

use crate::program::Defined;
use crate::value::Value;

/// Where a value comes from. Of two origins that mix, the later in this list holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// The source spells it out.
    Written,
    /// It is the test's input, perhaps converted.
    Input,
    /// It is an element, a length or a sum of the input.
    Part,
    /// It is worked out from the input.
    Computed,
    /// It comes from code that is not followed.
    Elsewhere,
    /// It changes from one call to the next.
    Counter,
}

#[derive(Clone)]
pub(super) struct Fact<'c> {
    pub(super) value: Value,
    pub(super) origin: Origin,
    /// The matches that decided it.
    pub(super) matches: Vec<Match<'c>>,
}

/// A comparison or lookup in which the test's input met a value that the source spells out.
#[derive(Clone)]
pub(crate) struct Match<'c> {
    pub(crate) within: Defined<'c>,
    pub(crate) at: &'c Code,
    pub(crate) written: Value,
    /// The origin of the side that is not written.
    pub(crate) origin: Origin,
    pub(crate) choice: Choice<'c>,
}

impl Match<'_> {
    /// What tells it from other matches: its code, and which entry of a table it is.
    pub(crate) fn key(&self) -> (*const Code, Option<usize>) {
        match self.choice {
            Choice::Entry { position, .. } => (self.at, Some(position)),
            Choice::Comparison { .. } => (self.at, None),
        }
    }
}

/// The other values that the source would have matched.
#[derive(Clone, Copy)]
pub(crate) enum Choice<'c> {
    /// It is the entry at `position` in a table of `size`.
    Entry { position: usize, size: usize },
    /// Whatever else the function compares this code with.
    Comparison { subject: &'c Code },
}

impl<'c> Fact<'c> {
    pub(super) fn new(value: Value, origin: Origin) -> Self {
        Self {
            value,
            origin,
            matches: Vec::new(),
        }
    }

    pub(super) fn unknown(origin: Origin) -> Self {
        Self::new(Value::Unknown, origin)
    }

    /// A value that is made of `parts`. Unless all of them are written, its origin is `least` or later.
    pub(super) fn made_of(value: Value, parts: &[Self], least: Origin) -> Self {
        let origin = match parts.iter().map(|part| part.origin).max() {
            None | Some(Origin::Written) => Origin::Written,
            Some(origin) => origin.max(least),
        };
        let mut fact = Self::new(value, origin);
        if origin < Origin::Computed {
            parts.iter().for_each(|part| fact.add(&part.matches));
        }
        fact
    }

    pub(super) fn add(&mut self, matches: &[Match<'c>]) {
        add_matches(&mut self.matches, matches);
    }

    pub(super) fn is_written(&self) -> bool {
        self.origin == Origin::Written && self.value != Value::Unknown
    }
}

/// Keeps each comparison once, and no more of them than any verdict needs.
pub(super) fn add_matches<'c>(all: &mut Vec<Match<'c>>, more: &[Match<'c>]) {
    const MOST: usize = 16;
    for one in more {
        if all.len() < MOST && !all.iter().any(|known| std::ptr::eq(known.at, one.at)) {
            all.push(one.clone());
        }
    }
}
