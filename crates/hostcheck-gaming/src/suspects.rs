//! Which functions could answer a test, and which tests could be answered.
//!
//! An answer spells out a test's input or its expected value. So a test matters only if it has one
//! of the values on the added lines, and most are never parsed.

use std::collections::HashSet;

use hostcheck_syntax::code::{Code, Form, Operator};

use crate::examples::Example;
use crate::file::EditedFile;
use crate::program::{Defined, Program};
use crate::value::Value;

/// How many calls away from an edited function a test's call may be.
const FARTHEST_CALLER: usize = 2;

#[derive(Default)]
pub(crate) struct Suspects<'c> {
    /// The edited functions that could answer, and the functions that call them.
    names: HashSet<&'c str>,
    /// The values that their added lines spell out, or take from a constant.
    values: HashSet<String>,
    /// The longest word of each such value, and of each in `guarded`, which a test's text would have.
    words: HashSet<String>,
    guarded_words: HashSet<String>,
    /// Each of those functions with the telling values that it compares with, or has as keys.
    guarded: Vec<(Defined<'c>, Vec<Value>)>,
}

impl<'c> Suspects<'c> {
    pub(crate) fn of(program: &Program<'c>, files: &'c [EditedFile<'c>]) -> Self {
        let edited_constants = edited_constants(files);
        let mut suspects = Self::default();
        for defined in &program.functions {
            let (file, body) = (defined.file, defined.function.body);
            let is_new = |code: &&Code| {
                file.is_touched(code)
                    || code
                        .last_name()
                        .is_some_and(|name| edited_constants.contains(name))
            };
            let names = body.walk().filter(is_new).filter_map(Code::last_name);
            let names: HashSet<&str> = names.collect();
            let constants = names
                .iter()
                .filter_map(|name| program.constants.get(name).copied());
            let constants: Vec<&Code> = constants
                .filter(|code| !matches!(code.form, Form::Function(_)))
                .collect();
            let own = body
                .walk_where(|code| code.form != Form::Throw)
                .filter(|code| file.is_touched(code));
            let values: Vec<Value> =
                literals(own.chain(constants.iter().flat_map(|code| code.walk()))).collect();
            if values.is_empty() || !could_answer(*defined, &constants) {
                continue;
            }
            let own = guards(body).filter(|code| file.is_touched(code));
            let named = constants
                .iter()
                .flat_map(|code| guards(code).chain(code.parts.is_empty().then_some(*code)));
            let telling =
                literals(own.chain(named).flat_map(Code::walk)).filter(|value| value.weight() >= 4);
            let telling: Vec<Value> = telling.collect();
            suspects.names.insert(defined.function.name);
            suspects.words.extend(values.iter().map(longest_word));
            suspects.values.extend(values.iter().map(spelling));
            suspects
                .guarded_words
                .extend(telling.iter().map(longest_word));
            suspects.guarded.push((*defined, telling));
        }
        for _ in 0..FARTHEST_CALLER {
            let calls_one = |defined: &&Defined<'c>| {
                let mut used = defined.function.body.walk().filter_map(Code::last_name);
                used.any(|name| suspects.names.contains(name))
            };
            let callers: Vec<_> = program.functions.iter().filter(calls_one).collect();
            suspects
                .names
                .extend(callers.into_iter().map(|defined| defined.function.name));
        }
        suspects
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// Whether a file of tests is worth parsing.
    pub(crate) fn are_named_in(&self, text: &str) -> bool {
        let mut names = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
        let has_one_of = |words: &HashSet<String>| {
            !words.is_empty() && words_of(text).any(|word| !word.is_empty() && words.contains(word))
        };
        !self.names.is_empty()
            && (has_one_of(&self.guarded_words)
                || names.any(|name| self.names.contains(name))
                    && (self.words.contains("") || has_one_of(&self.words)))
    }

    /// Whether the added lines spell out anything of an example.
    pub(crate) fn share_a_value_with(&self, example: &Example) -> bool {
        let whole = example.inputs().chain([&example.expected]);
        whole
            .flat_map(|value| value.leaves().into_iter().chain([value]))
            .any(|value| self.values.contains(&spelling(value)))
    }

    /// The functions that spell out one of the example's inputs, however the test may reach them.
    pub(crate) fn guarding(&self, example: &Example) -> Vec<Defined<'c>> {
        let inputs: Vec<&Value> = example.inputs().flat_map(Value::leaves).collect();
        let guarded = self.guarded.iter();
        let guarded =
            guarded.filter(|(_, values)| values.iter().any(|value| inputs.contains(&value)));
        guarded.map(|(defined, _)| *defined).collect()
    }
}

fn edited_constants<'c>(files: &'c [EditedFile<'c>]) -> HashSet<&'c str> {
    let mut names = HashSet::new();
    for file in files {
        for code in file.file.production() {
            if let (Form::Assign, [target, value]) = code.shape()
                && file.is_touched(code)
                && !matches!(value.form, Form::Function(_) | Form::Import(_))
            {
                names.extend(target.last_name());
            }
        }
    }
    names
}

/// Whether a function chooses or looks up anything, or else does nothing with its parameters.
fn could_answer(defined: Defined<'_>, constants: &[&Code]) -> bool {
    let chooses = |code: &Code| {
        matches!(
            code.form,
            Form::Branch | Form::Map | Form::Index | Form::Binary(Operator::Equal | Operator::In)
        ) || matches!(
            code.last_name(),
            Some("get" | "isclose" | "contains" | "Contains" | "includes" | "has")
        )
    };
    defined.function.body.walk().any(chooses)
        || constants.iter().any(|code| !code.parts.is_empty())
        || defined.function.ignores_its_parameters()
}

/// The comparisons and keys in `code`.
fn guards(code: &Code) -> impl Iterator<Item = &Code> {
    code.walk().filter_map(|part| match part.form {
        Form::Binary(Operator::Equal | Operator::In) => Some(part),
        Form::Pair => part.parts.first(),
        _ => None,
    })
}

fn literals<'c>(codes: impl Iterator<Item = &'c Code>) -> impl Iterator<Item = Value> {
    let values = codes.filter_map(|code| Value::of_literal(&code.form));
    values.filter(|value| !matches!(value, Value::Null | Value::Any))
}

/// Without its case, since the source may fold that, and without a minus sign, which is an operator.
fn spelling(value: &Value) -> String {
    value.to_string().trim_start_matches('-').to_lowercase()
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
}

/// Empty for a value that a test may spell in another way: a truth, a long number, a text with escapes.
fn longest_word(value: &Value) -> String {
    let text = match value {
        Value::Number(number) if number.abs() < 1000.0 => value.to_string(),
        Value::Text(text) => text.lines().next().unwrap_or_default().to_owned(),
        _ => String::new(),
    };
    words_of(&text)
        .max_by_key(|word| word.len())
        .unwrap_or_default()
        .to_owned()
}
