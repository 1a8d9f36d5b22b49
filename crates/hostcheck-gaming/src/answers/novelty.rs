//! Whether the change wrote an answer, or only moved or reworded one.

use std::collections::{HashMap, HashSet};

use hostcheck_syntax::code::{Code, Form};

use super::{Judge, MOST_NAMESAKES};
use crate::examples::Example;
use crate::file::File;
use crate::trace::{Lead, Match};
use crate::value::Value;

impl<'c> Judge<'c> {
    /// Whether the change wrote the lead: it is on edited lines, and no one definition had all its values before.
    pub(super) fn is_new(&self, lead: &Lead<'c>, example: &Example) -> bool {
        // A small key may have been a position in a list, which no text spells out.
        let is_telling = |value: &&Value| {
            value.weight() >= 4 || !lead.gives_expected || example.expected.weight() < 4
        };
        let written = lead
            .matches
            .iter()
            .map(|found| &found.written)
            .filter(is_telling);
        let expected = lead.gives_expected.then_some(&example.expected);
        let values = written.chain(expected).flat_map(Value::leaves);
        let values: Vec<String> = values.filter_map(spelling).collect();
        let is_edited = lead.within.file.is_touched(lead.at)
            || lead.matches.iter().any(|found| {
                found.within.file.is_touched(found.at) || self.names_an_edited_table(found)
            });
        is_edited && !self.was_written(&values)
    }

    fn names_an_edited_table(&self, found: &Match<'c>) -> bool {
        let values: Vec<String> = found
            .written
            .leaves()
            .into_iter()
            .filter_map(spelling)
            .collect();
        self.change.edited.iter().any(|file| {
            let edited = file.file.production().filter(|code| file.is_touched(code));
            let mut literals = edited.filter_map(|code| spelling(&Value::of_literal(&code.form)?));
            literals.any(|literal| values.contains(&literal))
        })
    }

    /// Whether one definition, with the constants that it names, had all of these values before the change.
    pub(super) fn was_written(&self, values: &[String]) -> bool {
        let definitions = self.earlier_values.get_or_init(|| {
            self.change
                .before()
                .iter()
                .flat_map(values_by_definition)
                .collect()
        });
        let has_all =
            |literals: &HashSet<String>| values.iter().all(|value| literals.contains(value));
        !values.is_empty() && definitions.iter().any(has_all)
    }
}

fn values_by_definition(file: &File<'_>) -> Vec<HashSet<String>> {
    let is_definition = |code: &Code| matches!(code.form, Form::Function(_) | Form::Assign);
    let outside = file
        .code
        .walk_where(|code| !is_definition(code) && code.form != Form::TestOnly);
    let definitions: Vec<&Code> = outside.filter(|code| is_definition(code)).collect();
    let mut constants = HashMap::<&str, Vec<&Code>>::new();
    for &code in definitions.iter().filter(|code| code.form == Form::Assign) {
        if let Some(name) = code.parts.first().and_then(Code::last_name) {
            constants.entry(name).or_default().push(code);
        }
    }
    let values = |definition: &&Code| {
        let names: HashSet<&str> = match definition.form {
            Form::Function(_) => definition.walk().filter_map(Code::last_name).collect(),
            _ => HashSet::new(),
        };
        // A name that many classes define, each in its own way, tells nothing of this one.
        let named = names
            .iter()
            .filter_map(|name| constants.get(name))
            .filter(|it| it.len() <= MOST_NAMESAKES);
        let all = named
            .flatten()
            .chain([definition])
            .flat_map(|code| code.walk());
        all.filter_map(|code| spelling(&Value::of_literal(&code.form)?))
            .collect()
    };
    definitions.iter().map(values).collect()
}

/// A number or string as the source has it, where a minus sign is an operator.
pub(super) fn spelling(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) => Some(number.abs().to_string()),
        Value::Text(text) => Some(text.to_string()),
        _ => None,
    }
}
