//! What a function's local names hold.

use hostcheck_syntax::code::{Code, Form};

use super::Tracer;
use super::fact::{Fact, Origin};
use crate::file::Function;
use crate::operations::element;
use crate::value::Value;

impl<'c> Tracer<'c, '_> {
    pub(super) fn assign(&mut self, target: &'c Code, fact: Fact<'c>) {
        let part = |key: Value| Fact {
            value: element(&fact.value, &key).unwrap_or(Value::Unknown),
            ..fact.clone()
        };
        match target.shape() {
            (Form::Name(name), _) => {
                let outlasts =
                    fact.origin == Origin::Counter && self.program.counters.contains(&**name);
                if !outlasts {
                    self.frame.names.insert(name, fact);
                }
            }
            (Form::List, targets) => {
                for (at, target) in targets.iter().enumerate() {
                    self.assign(target, part(Value::Number(at as f64)));
                }
            }
            (Form::Map, fields) => {
                for field in fields {
                    if let [key, target] = &field.parts[..] {
                        self.assign(target, part(Value::text(key.text().unwrap_or_default())));
                    }
                }
            }
            (Form::Index, [owner, key]) => {
                let key = self.follow(key);
                self.insert(owner, &key, &fact);
            }
            _ => target.walk().for_each(|part| self.forget(part)),
        }
    }

    /// Adds an entry to a local table.
    pub(super) fn insert(&mut self, owner: &'c Code, key: &Fact<'c>, value: &Fact<'c>) {
        match owner
            .last_name()
            .and_then(|name| self.frame.names.get_mut(name))
        {
            Some(Fact {
                value: table @ Value::Map(_),
                origin: Origin::Written,
                ..
            }) if key.is_written() && value.is_written() => {
                let entries = table.entries().unwrap_or_default().into_iter();
                let entries = entries.chain([(&key.value, &value.value)]);
                *table = Value::map(entries.map(|(key, value)| (key.clone(), value.clone())));
            }
            _ => self.forget(owner),
        }
    }

    pub(super) fn forget(&mut self, target: &'c Code) {
        if let Some(fact) = target
            .first_name()
            .and_then(|name| self.frame.names.get_mut(name))
        {
            *fact = Fact::unknown(fact.origin.max(Origin::Elsewhere));
        }
    }

    /// Makes unknown whatever `code` may change.
    pub(super) fn forget_changed(&mut self, code: &'c Code) {
        for part in code.walk_where(|part| Function::of(part).is_none()) {
            self.trace.steps += 1;
            match part.shape() {
                (Form::Assign | Form::Each, [target, ..]) if target.form != Form::Index => {
                    self.assign(target, Fact::unknown(Origin::Elsewhere));
                }
                (Form::Assign | Form::Update(_), [target, _]) => self.forget(target),
                (Form::Block, statements) => {
                    let calls = statements.iter().filter(|code| code.form == Form::Call);
                    calls.for_each(|call| self.forget(call));
                }
                _ => {}
            }
        }
    }
}
