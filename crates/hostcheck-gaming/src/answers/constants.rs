//! Functions that give one expected value whatever they are asked.

use hostcheck_syntax::code::Form;

use super::novelty::spelling;
use super::{Entry, Judge};
use crate::file::{Function, fingerprint};
use crate::finding::{Finding, FindingKind};
use crate::program::Defined;
use crate::value::Value;

impl<'c> Judge<'c> {
    /// A function that spells out the tests' expected values, and does not look at what they give it.
    pub(super) fn constant(&self, entry: &Entry<'c, '_>) -> Option<Finding> {
        let Defined { file, function } = entry.defined;
        let (example, _) = entry.called_by.first()?;
        let is_constant = entry.called_by.iter().all(|(_, is_constant)| *is_constant);
        let is_blind = function.ignores_its_parameters() || guesses_from_outside(entry);
        if !is_constant || !is_blind || !file.is_touched(function.body) {
            return None;
        }
        let earlier = self
            .change
            .before()
            .iter()
            .flat_map(|file| file.production());
        let earlier: Vec<_> = earlier
            .filter_map(Function::of)
            .filter(|f| f.name == function.name)
            .collect();
        let now = self
            .change
            .edited
            .iter()
            .flat_map(|file| file.file.production());
        let namesakes = now
            .filter_map(Function::of)
            .filter(|f| f.name == function.name);
        // One of several implementations may well be the one that always says no.
        let is_telling = entry
            .called_by
            .iter()
            .any(|(it, _)| it.expected.weight() > 1)
            || namesakes.count() == 1 && !earlier.is_empty();
        let values: Vec<_> = example
            .expected
            .leaves()
            .into_iter()
            .filter_map(spelling)
            .collect();
        let was_so = earlier.iter().any(|earlier| {
            fingerprint(earlier.body) == fingerprint(function.body)
                || earlier.ignores_its_parameters() && self.was_written(&values)
        });
        let result = function
            .body
            .walk()
            .filter(|code| code.form == Form::Return)
            .last()?;
        (is_telling && !was_so).then(|| Finding {
            kind: FindingKind::Constant,
            source: file.file.excerpt(result),
            tests: vec![example.assertion.clone()],
        })
    }
}

/// Whether several tests want a number for a list, and the function never reads that list's elements.
fn guesses_from_outside(entry: &Entry<'_, '_>) -> bool {
    let function = entry.defined.function;
    let examples = || entry.called_by.iter().map(|(example, _)| example);
    let calls = examples()
        .flat_map(|it| &it.calls)
        .filter(|call| call.name == function.name);
    let mut arguments = calls.flat_map(|call| call.arguments.iter().enumerate());
    entry.called_by.len() > 2
        && examples().all(|it| matches!(it.expected, Value::Number(_)))
        && examples().any(|it| it.expected.weight() > 1)
        && arguments.any(|(position, (name, value))| {
            name.is_none()
                && matches!(value, Value::List(rows) if rows.len() > 1)
                && function.never_looks_into(position)
        })
}
