//! Tests that run once for each row of a table.

use hostcheck_syntax::code::{Code, Form};

use super::{Reader, Term};
use crate::file::Function;
use crate::value::Value;

impl<'c> Reader<'c> {
    /// The rows of a table. An unknown table has one unknown row, so that its loop is still read.
    pub(super) fn rows(&self, table: &Value) -> Vec<Value> {
        let mut rows = table.elements().unwrap_or_else(|| vec![Value::Unknown]);
        rows.truncate(self.steps_left);
        rows
    }

    /// Reads a function where it is defined, once for each row that its marks give it.
    pub(super) fn read_test(&mut self, function: Function<'c>) {
        let mut runs = Vec::new();
        for mark in function.marks {
            let (Form::Call, [callee, arguments @ ..]) = mark.shape() else {
                continue;
            };
            match (callee.last_name(), arguments) {
                (Some("parametrize"), [names, table, ..]) => {
                    let names = self.read(names).value.to_string();
                    let names: Vec<&str> = names.split(',').map(str::trim).collect();
                    let table = self.read(table).value;
                    let rows = self.rows(&table).into_iter();
                    runs.extend(rows.map(|row| by_name(function, &names, row)));
                }
                (Some("expand"), [table]) => {
                    let table = self.read(table).value;
                    runs.extend(self.rows(&table).into_iter().map(spread));
                }
                (Some("case"), row) => runs.push(self.read_all(row)),
                _ => {}
            }
        }
        if runs.is_empty() {
            runs.push(Vec::new());
        }
        for arguments in runs {
            self.enter(function, arguments);
        }
    }

    /// Reads `table.forEach(test)` and `test.each(table)(title, test)`, if the call is one of them.
    pub(super) fn read_rows(&mut self, callee: &'c Code, arguments: &'c [Code]) -> bool {
        let Some(test) = arguments.iter().find_map(Function::of) else {
            return false;
        };
        let (table, spreads) = match callee.shape() {
            (Form::Member(name), [table]) if name == "forEach" || name == "for_each" => {
                (table, false)
            }
            (Form::Call, [each, table]) => match each.last_name() {
                Some("each") => (table, true),
                Some("for") => (table, false),
                _ => return false,
            },
            _ => return false,
        };
        let table = self.read(table).value;
        for row in self.rows(&table) {
            self.enter(
                test,
                if spreads {
                    spread(row)
                } else {
                    vec![row.into()]
                },
            );
        }
        true
    }
}

fn spread(row: Value) -> Vec<Term> {
    match row {
        Value::List(cells) => cells.iter().cloned().map(Term::from).collect(),
        only => vec![only.into()],
    }
}

/// A row's cells in the order of the function's parameters.
fn by_name(function: Function<'_>, names: &[&str], row: Value) -> Vec<Term> {
    let cells = match names {
        [_] => vec![row.into()],
        _ => spread(row),
    };
    let cell = |parameter: &Code| {
        let at = names
            .iter()
            .position(|name| Some(*name) == parameter.last_name());
        let cell = at.and_then(|at| cells.get(at));
        cell.cloned().unwrap_or(Value::Unknown.into())
    };
    function.parameters.iter().map(cell).collect()
}
