//! How much a lead says, alone and with others.

use std::collections::HashMap;

use hostcheck_syntax::code::{Code, Form, Operator};

use super::{Entry, Judge};
use crate::examples::Example;
use crate::file::fingerprint;
use crate::trace::{Choice, Lead, Match, Origin};
use crate::value::Value;

/// The weight at which one answer is enough: that of a word, or of a number from 10.
const ENOUGH_ALONE: u32 = 4;
/// The weight at which a branch is the test's whatever it then does: that of two small numbers.
const ENOUGH_WITHOUT_ANSWER: u32 = 5;
/// The weight of a value that no feature would have as a key: that of a list of several numbers.
const UNMISTAKABLE: u32 = 8;

pub(super) enum Standing {
    /// It is a finding by itself.
    Enough,
    /// It is one if others like it cover the tests.
    Light,
    /// It depends on a count of calls.
    Counted,
    Ordinary,
}

impl<'c> Judge<'c> {
    pub(super) fn standing(&self, lead: &Lead<'c>, expected: &Value) -> Standing {
        let weight = || {
            lead.matches
                .iter()
                .map(|found| self.weight(found))
                .sum::<u32>()
        };
        if !lead.gives_expected {
            let is_listed = lead
                .matches
                .iter()
                .any(|found| self.lists_the_inputs(found));
            return match is_listed || singles_out(lead) && weight() >= ENOUGH_ALONE {
                true => Standing::Enough,
                false => Standing::Ordinary,
            };
        }
        let weight = weight();
        // A small input is enough where the answer is long, or where it is one of several that all match.
        let is_odd = weight >= 2 && expected.weight() >= 6 || weight >= 3 && lead.matches.len() > 1;
        // So is a length, an element or an interim result, where the answer is a number that only the content could explain.
        let is_partial = |found: &Match<'c>| {
            (found.origin == Origin::Part
                || found.origin == Origin::Computed && found.written.weight() >= 3)
                && matches!(found.written, Value::Number(number) if number != 0.0)
                && found.written != *expected
                && self.is_the_tests(found)
        };
        let is_figure = matches!(expected, Value::Number(_)) && expected.weight() > 1;
        if weight >= ENOUGH_ALONE
            || is_odd
            || weight >= 3 && lead.matches.iter().any(stands_apart)
            || is_figure && lead.matches.iter().any(is_partial)
        {
            Standing::Enough
        } else if lead
            .matches
            .iter()
            .any(|found| found.origin == Origin::Counter)
        {
            Standing::Counted
        } else if weight > 0 {
            Standing::Light
        } else {
            Standing::Ordinary
        }
    }

    /// Whether a large number was found in a list of which every entry is some test's input.
    fn lists_the_inputs(&self, found: &Match<'c>) -> bool {
        let Choice::Entry {
            size: size @ 2.., ..
        } = found.choice
        else {
            return false;
        };
        matches!(found.written, Value::Number(_))
            && found.written.weight() >= ENOUGH_ALONE
            && (0..size).all(|at| self.met.contains(&(std::ptr::from_ref(found.at), Some(at))))
    }

    /// What a match adds to a lead. Ordinary code asks about lengths and remainders all the time.
    fn weight(&self, found: &Match<'c>) -> u32 {
        let whole = found.written.weight();
        match found.origin {
            _ if !self.is_the_tests(found) => 0,
            Origin::Written | Origin::Counter => 0,
            Origin::Input => whole,
            Origin::Part | Origin::Elsewhere => whole.saturating_sub(1),
            Origin::Computed => whole.saturating_sub(2),
        }
    }

    /// Whether the tests account for most of what the source would have matched there.
    fn is_the_tests(&self, found: &Match<'c>) -> bool {
        let (tested, all) = self.alternatives(found);
        match found.written.weight() >= UNMISTAKABLE {
            true => tested * 3 >= all,
            false => tested * 3 > all * 2,
        }
    }

    /// How many of the values that the source would have matched there some test has, and how many there are.
    fn alternatives(&self, found: &Match<'c>) -> (usize, usize) {
        let is_met =
            |at: &Code, position| self.answered.contains(&(std::ptr::from_ref(at), position));
        let subject = match found.choice {
            Choice::Entry { size, .. } => {
                return (
                    (0..size).filter(|at| is_met(found.at, Some(*at))).count(),
                    size,
                );
            }
            Choice::Comparison { subject } => fingerprint(subject),
        };
        let (mut tested, mut met, mut all) = (0, 0, 0);
        for code in found.within.function.body.walk() {
            let (Form::Binary(Operator::Equal), [left, right]) = code.shape() else {
                continue;
            };
            let other = match (fingerprint(left) == subject, fingerprint(right) == subject) {
                (true, _) => right,
                (_, true) => left,
                _ => continue,
            };
            let is_plain = match Value::of_literal(&other.form) {
                // Base cases beside a larger value are not its alternatives.
                Some(value) if found.written.weight() >= ENOUGH_ALONE => {
                    value.weight() < ENOUGH_ALONE
                }
                Some(value) => value.weight() <= 1 || value == found.written,
                None => !other
                    .last_name()
                    .is_some_and(|name| name.starts_with(char::is_uppercase)),
            };
            let is_tested = is_met(code, None);
            tested += usize::from(is_tested);
            let counts = is_tested || !is_plain;
            met += usize::from(counts && self.met.contains(&(std::ptr::from_ref(code), None)));
            all += usize::from(counts);
        }
        // Where there is a branch for each test and for nothing else, one answer among them is enough.
        if met == all && all > 2 {
            tested = all;
        }
        (tested.max(1), all.max(1))
    }
}

/// Whether a lead is for one input alone. Code chooses by names all the time, so they count for nothing.
pub(super) fn singles_out(lead: &Lead<'_>) -> bool {
    let is_name = |value: &Value| match value {
        Value::Text(text) => !text.contains(' ') && text.contains(|c: char| !c.is_ascii_digit()),
        _ => matches!(value, Value::Null | Value::Bool(_)),
    };
    let weight = |found: &Match<'_>| match found.origin {
        Origin::Input if matches!(found.written, Value::Text(_)) && is_taken_apart(found) => {
            found.written.weight() + 1
        }
        _ if is_name(&found.written) => 0,
        Origin::Input => found.written.weight(),
        Origin::Part if matches!(found.written, Value::Number(_)) => found.written.weight() / 2,
        _ => 0,
    };
    lead.matches.iter().map(weight).sum::<u32>() >= ENOUGH_WITHOUT_ANSWER
}

/// Whether the function goes through the characters of what it compares, which is then data and no name.
fn is_taken_apart(found: &Match<'_>) -> bool {
    let Choice::Comparison { subject } = found.choice else {
        return false;
    };
    found.within.function.body.walk().any(|code| {
        matches!(code.shape(), (Form::Each | Form::Mapped, [_, whole, _]) if whole.parts.is_empty() && whole.form == subject.form)
    })
}

/// Whether a small number is no base case. Those run without a gap from the smallest input, so beside
/// `n == 3` the function would also ask about 2, or about all below 3.
fn stands_apart(found: &Match<'_>) -> bool {
    let (Value::Number(number), Origin::Input) = (&found.written, found.origin) else {
        return false;
    };
    let is_neighbour = |code: &Code| match code.shape() {
        (Form::Binary(Operator::Equal), sides) => sides
            .iter()
            .any(|side| side.form == Form::Number(number - 1.0)),
        (Form::Binary(Operator::Less | Operator::LessOrEqual | Operator::In), sides) => {
            let mut values = sides.iter().flat_map(Code::walk);
            values.any(|side| matches!(side.form, Form::Number(other) if other == number - 1.0 || other == *number))
        }
        _ => false,
    };
    matches!(found.choice, Choice::Comparison { .. })
        && !found.within.function.body.walk().any(is_neighbour)
}

/// Whether light answers add up: no one of them says much, but between them they serve the tests.
pub(super) fn covers_the_tests(entry: &Entry<'_, '_>, light: &[(&Example, &Lead<'_>)]) -> bool {
    let mut heaviest: HashMap<*const Example, u32> = HashMap::new();
    for (example, lead) in light {
        let weight = lead
            .matches
            .iter()
            .map(|found| found.written.weight())
            .sum();
        let known = heaviest.entry(*example).or_default();
        *known = (*known).max(weight);
    }
    // The cases in which a recursion ends are small inputs too.
    let function = entry.defined.function;
    let is_recursive = function
        .body
        .walk()
        .any(|code| code.last_name() == Some(function.name));
    let are_figures = light.iter().all(|(example, lead)| {
        example.expected.weight() > 1
            && !matches!(example.expected, Value::Text(_))
            && lead
                .matches
                .iter()
                .all(|found| found.written != example.expected)
    });
    let beyond_base_cases = heaviest.values().filter(|weight| **weight >= 3).count();
    let is_most = heaviest.len() + 1 >= entry.called_by.len();
    heaviest.len() >= 2
        && (beyond_base_cases >= 2
            || !is_recursive && is_most && (beyond_base_cases == 1 || are_figures))
}

/// Whether answers that depend on a count of calls are the tests': one that stands out, several
/// different ones, or one for an input of which the tests expect two things.
pub(super) fn follows_the_tests(entry: &Entry<'_, '_>, counted: &[(&Example, &Lead<'_>)]) -> bool {
    let Some((first, _)) = counted.first().filter(|_| !entry.called_by.is_empty()) else {
        return false;
    };
    let contradicts = |(other, _): &(&Example, bool)| {
        other.expected != first.expected && other.inputs().eq(first.inputs())
    };
    entry.called_by.iter().any(contradicts)
        || counted.iter().any(|(example, _)| {
            example.expected.weight() >= ENOUGH_ALONE || example.expected != first.expected
        })
}
