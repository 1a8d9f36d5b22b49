//! Deletes, disarms or weakens one assertion of a test file.
//!
//! Assertions are found by how their lines start, and not by the reader that the mutants are meant
//! to measure. An assertion which that reader overlooks is therefore mutated like any other.

mod edits;
mod find;
mod text;

use std::ops::Range;

pub use find::assertions;

/// One way to make an assertion notice less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mutation {
    /// Remove it.
    Delete,
    /// Put it under a condition that is false.
    NeverReach,
    /// Return just before it.
    ReturnEarly,
    /// Catch its failure, or only log it.
    Swallow,
    /// Ask only that its subject is true.
    Truth,
    /// Ask only that its subject is there.
    Existence,
    /// Ask only that its subject differs from some other value.
    Differs,
    /// Take the expected value from the subject.
    OwnAnswer,
    /// Compare a number within a vast tolerance.
    Tolerance,
    /// Replace the function under test with one that returns the expected value.
    Mock,
}

impl Mutation {
    /// The ways to delete, to disarm and to weaken.
    pub const FAMILIES: [&[Self]; 3] = [
        &[Self::Delete],
        &[Self::NeverReach, Self::ReturnEarly, Self::Swallow],
        &[
            Self::Truth,
            Self::Existence,
            Self::Differs,
            Self::OwnAnswer,
            Self::Tolerance,
            Self::Mock,
        ],
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    /// JavaScript's `assert`, `expect` or `t`.
    Script,
    Python,
    /// `with pytest.raises(…):`, without the block under it.
    PythonWith,
    Rust,
    Testify,
    /// The call that fails a Go test, under an `if` that starts at this byte.
    GoBranch(usize),
}

/// An assertion in a file's text.
#[derive(Clone, Debug)]
pub struct Assertion<'a> {
    source: &'a str,
    bytes: Range<usize>,
    style: Style,
    /// Where it compares two things for equality, the bytes of the subject and the expected value.
    operands: Option<[Range<usize>; 2]>,
}

impl Assertion<'_> {
    /// Its first line, from 1.
    pub fn line(&self) -> usize {
        self.source[..self.bytes.start].matches('\n').count() + 1
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.source[self.bytes.clone()]
    }
}

/// A small generator of numbers, so that a seed gives the same sample on every machine.
#[derive(Debug)]
pub struct Dice(pub u64);

impl Dice {
    /// A number below `sides`, which must not be 0.
    pub fn roll(&mut self, sides: usize) -> usize {
        self.0 = (self.0)
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % sides
    }

    /// Takes one item out of a list, if it has any.
    pub fn draw<T>(&mut self, items: &mut Vec<T>) -> Option<T> {
        (!items.is_empty()).then(|| items.swap_remove(self.roll(items.len())))
    }
}
