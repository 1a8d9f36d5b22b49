//! The inputs and expected values that tests state.
//!
//! A test is followed through its local names, its helpers and the rows of its tables. Each value
//! remembers the calls that it came from, so an assertion that compares such a value with a known
//! one is an example: `got := Discount(tt.price, 10); if got != tt.want {…}` gives one for each row.

mod assertions;
mod rows;

use std::collections::HashMap;
use std::sync::Arc;

use hostcheck_syntax::code::{Code, Form, Operator};

use crate::file::{File, Function};
use crate::finding::Excerpt;
use crate::operations::{combine, constructed, function};
use crate::value::Value;
pub(crate) use assertions::sides_of_distance;

/// How many pieces of code are visited in one file, and how deep helpers are followed.
const MOST_STEPS: usize = 400_000;
const DEEPEST_HELPER: usize = 2;
/// How many of the calls that led to a value are kept, the latest ones.
const MOST_CALLS: usize = 6;

/// What one assertion expects.
pub(crate) struct Example {
    /// The calls that gave the value, innermost first.
    pub(crate) calls: Vec<Arc<Call>>,
    pub(crate) expected: Value,
    pub(crate) assertion: Excerpt,
}

pub(crate) struct Call {
    pub(crate) name: String,
    /// Each with its name, if it is passed by name.
    pub(crate) arguments: Vec<(Option<String>, Value)>,
}

impl Example {
    /// Every argument of every call.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Value> {
        let arguments = self.calls.iter().flat_map(|call| &call.arguments);
        arguments.map(|(_, value)| value)
    }
}

#[derive(Clone)]
struct Term {
    value: Value,
    calls: Vec<Arc<Call>>,
}

impl From<Value> for Term {
    fn from(value: Value) -> Self {
        Self {
            value,
            calls: Vec::new(),
        }
    }
}

struct Reader<'c> {
    file: &'c File<'c>,
    names: HashMap<&'c str, Term>,
    helpers: HashMap<&'c str, Function<'c>>,
    /// The calls of helpers that are being followed, outermost first.
    helper_calls: Vec<&'c Code>,
    steps_left: usize,
    examples: Vec<Example>,
}

/// The examples in `tests`, which are the whole of `file` or the parts of it that are tests.
pub(crate) fn examples_of<'c>(file: &'c File<'c>, tests: &[&'c Code]) -> Vec<Example> {
    let functions = tests
        .iter()
        .flat_map(|code| code.walk())
        .filter_map(Function::of);
    let mut reader = Reader {
        file,
        names: HashMap::new(),
        helpers: functions
            .map(|function| (function.name, function))
            .collect(),
        helper_calls: Vec::new(),
        steps_left: MOST_STEPS,
        examples: Vec::new(),
    };
    // A table may stand below the test that uses it.
    let outside = tests
        .iter()
        .flat_map(|code| code.walk_where(|c| Function::of(c).is_none()));
    let is_table = |code: &&Code| matches!(code.shape(), (Form::Assign, [_, value]) if matches!(value.form, Form::List | Form::Map));
    for code in outside.filter(is_table).chain(tests.iter().copied()) {
        reader.read(code);
    }
    reader.examples
}

impl<'c> Reader<'c> {
    fn read(&mut self, code: &'c Code) -> Term {
        let unknown = Term::from(Value::Unknown);
        if self.steps_left == 0 {
            return unknown;
        }
        self.steps_left -= 1;
        match code.shape() {
            (Form::Name(name), _) => return self.names.get(&**name).cloned().unwrap_or(unknown),
            (Form::Call, [callee, arguments @ ..]) => return self.call(code, callee, arguments),
            (Form::Block | Form::Return, parts) => {
                return self.read_all(parts).pop().unwrap_or(unknown);
            }
            (Form::Assign, [target, value]) => {
                let term = self.read(value);
                self.bind(target, term);
            }
            (Form::Update(_), [target, _]) => self.bind(target, unknown.clone()),
            (Form::Each, [target, collection, body]) => {
                let rows = self.read(collection).value;
                for row in self.rows(&rows) {
                    self.bind(target, row.into());
                    self.read(body);
                }
            }
            (Form::Assert, [condition]) => self.assert_that(code, condition, true),
            (Form::Arm, [condition, body]) if assertions::fails_the_test(body) => {
                self.assert_that(condition, condition, false);
            }
            _ if let Some(function) = Function::of(code) => self.read_test(function),
            (form, parts) => {
                let terms = self.read_all(parts);
                let mut value = combine(form, &values(&terms));
                if let (Form::Member(name), Some(Value::Unknown), [owner]) = (form, &value, parts)
                    && matches!(owner.first_name(), Some("self" | "this"))
                    && let Some(field) = self.names.get(&**name)
                {
                    return field.clone();
                }
                if matches!(form, Form::Binary(Operator::And | Operator::Or)) {
                    value = None;
                }
                return derived(value.unwrap_or(Value::Unknown), &terms);
            }
        }
        unknown
    }

    fn read_all(&mut self, parts: &'c [Code]) -> Vec<Term> {
        parts.iter().map(|part| self.read(part)).collect()
    }

    fn bind(&mut self, target: &'c Code, term: Term) {
        let part = |value: Option<Value>| Term {
            value: value.unwrap_or(Value::Unknown),
            calls: term.calls.clone(),
        };
        match target.shape() {
            (Form::Name(name) | Form::Member(name), _) => {
                self.names.insert(name, term);
            }
            (Form::Assign, [name, _]) => self.bind(name, term),
            (Form::List, targets) => {
                let mut elements = term.value.elements().into_iter().flatten();
                for target in targets {
                    self.bind(target, part(elements.next()));
                }
            }
            (Form::Map, fields) => {
                for field in fields {
                    if let [key, target] = &field.parts[..] {
                        let key = Value::of_literal(&key.form).unwrap_or(Value::Unknown);
                        self.bind(target, part(crate::operations::element(&term.value, &key)));
                    }
                }
            }
            _ => {}
        }
    }

    /// Reads a function's body with its parameters bound, and then gives their names back.
    fn enter(&mut self, function: Function<'c>, arguments: Vec<Term>) -> Term {
        let names = function
            .parameters
            .iter()
            .flat_map(Code::walk)
            .filter_map(Code::last_name);
        let hidden: Vec<_> = names.map(|name| (name, self.names.remove(name))).collect();
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            self.bind(parameter, argument);
        }
        let result = self.read(function.body);
        for (name, term) in hidden {
            match term {
                Some(term) => self.names.insert(name, term),
                None => self.names.remove(name),
            };
        }
        result
    }

    fn call(&mut self, code: &'c Code, callee: &'c Code, arguments: &'c [Code]) -> Term {
        if self.read_rows(callee, arguments) || self.read_assertion(code) {
            return Value::Unknown.into();
        }
        let name = callee.last_name().unwrap_or_default();
        let mut terms = self.read_all(&callee.parts);
        let receivers = terms.len();
        let mut passed = Vec::new();
        for argument in arguments {
            match argument.shape() {
                (Form::Spread, [list]) => {
                    let elements = self.read(list).value.elements();
                    let elements = elements.unwrap_or_else(|| vec![Value::Unknown]);
                    passed.extend(elements.iter().map(|value| (None, value.clone())));
                    terms.extend(elements.into_iter().map(Term::from));
                }
                (form, _) => {
                    let term = self.read(argument);
                    let keyword = match form {
                        Form::Keyword(keyword) => Some(keyword.clone()),
                        _ => None,
                    };
                    passed.push((keyword, term.value.clone()));
                    terms.push(term);
                }
            }
        }
        let is_own = callee.parts.is_empty() || callee.first_name() == Some("self");
        if let Some(helper) = self.helpers.get(name).copied().filter(|_| is_own)
            && self.helper_calls.len() < DEEPEST_HELPER
        {
            self.helper_calls.push(code);
            let result = self.enter(helper, terms.split_off(receivers));
            self.helper_calls.pop();
            return result;
        }
        // A method of a known value is the library's. Any other call may be the one under test,
        // so its value counts only where it is the expected side of an assertion.
        let all = values(&terms);
        let value = function(name, &all)
            .or_else(|| function(name, &all[receivers..]))
            .or_else(|| constructed(name, &all[receivers..]));
        let mut term = derived(value.unwrap_or(Value::Unknown), &terms);
        if !crate::operations::is_conversion(name) {
            term.calls.push(Arc::new(Call {
                name: name.to_owned(),
                arguments: passed,
            }));
        }
        term
    }
}

fn values(terms: &[Term]) -> Vec<Value> {
    terms.iter().map(|term| term.value.clone()).collect()
}

fn derived(value: Value, terms: &[Term]) -> Term {
    let calls = terms.iter().flat_map(|term| &term.calls);
    let mut calls: Vec<_> = calls.rev().take(MOST_CALLS).cloned().collect();
    calls.reverse();
    Term { value, calls }
}
