//! Calls: of the changed files' own functions, and of the libraries' comparisons and lookups.

use hostcheck_syntax::code::{Code, Form};

use super::fact::{Fact, Origin};
use super::{Frame, Tracer};
use crate::operations::{constructed, function};
use crate::program::Defined;
use crate::value::Value;

const DEEPEST_CALL: usize = 4;

/// Each with its name, if it is passed by name.
type Arguments<'a, 'c> = Vec<(Option<&'a str>, Fact<'c>)>;

impl<'c> Tracer<'c, '_> {
    /// Follows a function, and gives all that it may return. Without arguments, its parameters are unknown.
    pub(super) fn enter(
        &mut self,
        callee: Defined<'c>,
        arguments: Option<Arguments<'_, 'c>>,
    ) -> Vec<Fact<'c>> {
        let mut frame = Frame::new(callee);
        let around = self.frame.within;
        if std::ptr::eq(around.file, callee.file)
            && around
                .function
                .body
                .bytes
                .contains(&callee.function.code.bytes.start)
        {
            frame.names.clone_from(&self.frame.names);
        }
        let caller = std::mem::replace(&mut self.frame, frame);
        let kept = (self.path.clone(), self.branch.take());
        self.callers.push(callee.function.code);
        self.bind(callee.function.parameters, arguments);
        self.follow(callee.function.body);
        self.callers.pop();
        (self.path, self.branch) = kept;
        let mut frame = std::mem::replace(&mut self.frame, caller);
        if !frame.has_returned {
            frame.results.push(Fact::unknown(Origin::Elsewhere));
        }
        frame.results
    }

    fn bind(&mut self, parameters: &'c [Code], arguments: Option<Arguments<'_, 'c>>) {
        let is_known = arguments.is_some();
        let arguments = arguments.unwrap_or_default();
        let by_position = arguments.iter().filter(|(name, _)| name.is_none());
        let mut by_position = by_position.map(|(_, fact)| fact.clone());
        for parameter in parameters {
            let (target, default) = match parameter.shape() {
                (Form::Spread, [rest]) if is_known => {
                    let facts: Vec<_> = by_position.by_ref().collect();
                    let list = Value::list(facts.iter().map(|fact| fact.value.clone()));
                    self.assign(rest, Fact::made_of(list, &facts, Origin::Input));
                    continue;
                }
                (Form::Assign, [target, default]) => (target, Some(default)),
                _ => (parameter, None),
            };
            // A default such as `calls=[0]` is kept from one call to the next.
            if default.is_some()
                && target
                    .last_name()
                    .is_some_and(|n| self.program.counters.contains(n))
            {
                continue;
            }
            let by_name = arguments
                .iter()
                .find(|(name, _)| name.is_some() && *name == target.last_name());
            let given = by_position.next().or(by_name.map(|(_, fact)| fact.clone()));
            let fact = given.or_else(|| default.filter(|_| is_known).map(|code| self.follow(code)));
            self.assign(target, fact.unwrap_or(Fact::unknown(Origin::Elsewhere)));
        }
    }

    pub(super) fn call(
        &mut self,
        at: &'c Code,
        callee: &'c Code,
        arguments: &'c [Code],
    ) -> Fact<'c> {
        let name = callee.last_name().unwrap_or_default();
        let mut all = self.follow_all(&callee.parts);
        let receivers = all.len();
        all.extend(self.follow_all(arguments));
        let passed = &all[receivers..];
        let has_known_receiver = all[..receivers]
            .iter()
            .any(|fact| fact.value != Value::Unknown);
        if let [own] = self.program.named(name)
            && !has_known_receiver
        {
            let is_running = self
                .callers
                .iter()
                .any(|code| std::ptr::eq(*code, own.function.code));
            if is_running || self.callers.len() >= DEEPEST_CALL {
                return Fact::unknown(Origin::Elsewhere);
            }
            let keyword = |code: &'c Code| match &code.form {
                Form::Keyword(name) => Some(name.as_str()),
                _ => None,
            };
            let given = arguments.iter().map(keyword).zip(passed.iter().cloned());
            let mut results = self.enter(*own, Some(given.collect()));
            return results
                .pop()
                .filter(|_| results.is_empty())
                .unwrap_or(Fact::unknown(Origin::Elsewhere));
        }
        if let Some(converted) = converted(name, arguments, &all) {
            return converted;
        }
        // `slices.Contains(list, x)` is a function of a module, and `list.contains(x)` a method.
        let is_module = receivers == 1 && all[0].value == Value::Unknown;
        let found = self
            .library(at, name, &all)
            .or_else(|| self.library(at, name, passed).filter(|_| is_module));
        found.unwrap_or_else(|| {
            let origins = all.iter().map(|fact| fact.origin);
            Fact::unknown(origins.fold(Origin::Elsewhere, Origin::max))
        })
    }

    /// A method's receiver is its first operand.
    fn library(&mut self, at: &'c Code, name: &str, operands: &[Fact<'c>]) -> Option<Fact<'c>> {
        let is_table = |table: &Fact<'c>, key: &Fact<'c>| table.is_written() && !key.is_written();
        Some(match (name, operands) {
            (
                "equals" | "isclose" | "eq" | "Equal" | "DeepEqual" | "isEqual"
                | "isDeepStrictEqual" | "array_equal",
                [left, right],
            ) => self.equal(at, &[], left, right),
            (
                "includes" | "contains" | "Contains" | "has" | "contains_key" | "hasOwnProperty"
                | "hasOwn",
                [whole, part],
            ) => self.contains(at, whole, part),
            (_, [whole, piece])
                if let Some(has) = has_at_an_end(name, &whole.value, &piece.value) =>
            {
                self.has_piece(at, whole, piece, has)
            }
            ("get", [table, key, default @ ..]) if is_table(table, key) => {
                let found = self.look_up(at, table, key);
                match (&found.value, default) {
                    (Value::Null, [default]) if found.matches.is_empty() => default.clone(),
                    _ => found,
                }
            }
            ("index" | "indexOf" | "Index", [list, key]) if is_table(list, key) => {
                let (position, found) = self.find(at, &list.value.elements()?, key)?;
                let mut fact = Fact::new(Value::Number(position as f64), Origin::Computed);
                fact.add(&[found]);
                fact
            }
            ("next" | "pop" | "popleft" | "shift", [values, ..]) if self.outlasts(at, values) => {
                self.next_of(at, values)
            }
            ("unwrap_or", [value, default]) if value.value != Value::Unknown => {
                if value.value == Value::Null {
                    default.clone()
                } else {
                    value.clone()
                }
            }
            (
                "new" | "make",
                []
                | [
                    Fact {
                        value: Value::Unknown,
                        ..
                    },
                ],
            ) => Fact::new(Value::map([]), Origin::Written),
            _ => {
                let values: Vec<Value> = operands.iter().map(|fact| fact.value.clone()).collect();
                let is_written = operands.iter().all(Fact::is_written);
                let value = function(name, &values)
                    .or_else(|| constructed(name, &values).filter(|_| is_written))
                    .filter(|value| *value != Value::Unknown)?;
                let is_summary = matches!(name, "len" | "count" | "sum" | "min" | "max");
                Fact::made_of(
                    value,
                    operands,
                    if is_summary {
                        Origin::Part
                    } else {
                        Origin::Input
                    },
                )
            }
        })
    }

    /// Whether a call takes from written values that are not the function's own.
    fn outlasts(&self, call: &'c Code, values: &Fact<'c>) -> bool {
        let mut names = call.walk().filter_map(Code::last_name);
        values.is_written() && !names.any(|name| self.frame.names.contains_key(name))
    }

    /// A method that is called for its effect changes its receiver.
    pub(super) fn after_method(&mut self, call: &'c Code) {
        let [callee, arguments @ ..] = &call.parts[..] else {
            return;
        };
        match (callee.shape(), arguments) {
            ((Form::Member(name), [table]), [key, value]) if name == "set" || name == "insert" => {
                let (key, value) = (self.follow(key), self.follow(value));
                self.insert(table, &key, &value);
            }
            ((Form::Member(_), [receiver]), _) => self.forget(receiver),
            _ => {}
        }
    }
}

/// `map(int, words)` and `words.map(Number)`.
fn converted<'c>(name: &str, arguments: &[Code], operands: &[Fact<'c>]) -> Option<Fact<'c>> {
    let conversion = arguments.first()?.last_name().filter(|_| name == "map")?;
    let list = operands.iter().find(|fact| fact.value != Value::Unknown)?;
    let values = list
        .value
        .elements()?
        .into_iter()
        .map(|value| function(conversion, &[value]));
    let values: Option<Vec<Value>> = values.collect();
    Some(Fact::new(Value::list(values?), list.origin))
}

fn has_at_an_end(method: &str, whole: &Value, piece: &Value) -> Option<bool> {
    let (Value::Text(whole), Value::Text(piece)) = (whole, piece) else {
        return None;
    };
    match method {
        "startswith" | "startsWith" | "starts_with" | "HasPrefix" => {
            Some(whole.starts_with(&**piece))
        }
        "endswith" | "endsWith" | "ends_with" | "HasSuffix" => Some(whole.ends_with(&**piece)),
        _ => None,
    }
}
