//! What the changed files define, by name.

use std::collections::{HashMap, HashSet};

use hostcheck_syntax::code::{Code, Form, Operator};

use crate::file::{EditedFile, Function};

/// A function of a changed file.
#[derive(Clone, Copy)]
pub(crate) struct Defined<'c> {
    pub(crate) file: &'c EditedFile<'c>,
    pub(crate) function: Function<'c>,
}

/// Names are not resolved through imports or types: a call may mean any function of its name.
#[derive(Default)]
pub(crate) struct Program<'c> {
    pub(crate) functions: Vec<Defined<'c>>,
    by_name: HashMap<&'c str, Vec<Defined<'c>>>,
    /// The values of names outside functions, and of fields that are given a literal table.
    pub(crate) constants: HashMap<&'c str, &'c Code>,
    /// The names and fields that functions count up or add to. Outside a function they outlast a call.
    pub(crate) counters: HashSet<&'c str>,
}

impl<'c> Program<'c> {
    pub(crate) fn of(files: &'c [EditedFile<'c>]) -> Self {
        let mut program = Self::default();
        for file in files {
            let is_outside = |code: &Code| !matches!(code.form, Form::Function(_) | Form::TestOnly);
            for code in file.file.code.walk_where(is_outside) {
                if let (Form::Assign, [target, value]) = code.shape()
                    && !matches!(value.form, Form::Import(_))
                {
                    program
                        .constants
                        .extend(target.last_name().zip(Some(value)));
                }
            }
            for code in file.file.production() {
                program.counters.extend(counted(code));
                if let (Form::Assign, [target, value]) = code.shape()
                    && let (Form::Member(field), Form::Map | Form::List) =
                        (&target.form, &value.form)
                    && !value.parts.is_empty()
                {
                    program.constants.insert(field, value);
                }
                if let Some(function) = Function::of(code).filter(|f| !f.name.is_empty()) {
                    let defined = Defined { file, function };
                    program.functions.push(defined);
                    program
                        .by_name
                        .entry(function.name)
                        .or_default()
                        .push(defined);
                }
            }
        }
        program
    }

    pub(crate) fn named(&self, name: &str) -> &[Defined<'c>] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }
}

/// The name that `code` counts up, as in `calls += 1`, `seen.append(x)` or `n[key] = n[key] + 1`.
pub(crate) fn counted(code: &Code) -> Option<&str> {
    const METHODS: [&str; 5] = ["append", "push", "add", "Add", "fetch_add"];
    let mut target = match code.shape() {
        (Form::Update(Operator::Add | Operator::Subtract), [target, _]) => target,
        (Form::Assign, [target, value]) => match value.shape() {
            (Form::Binary(Operator::Add), [earlier, step])
                if step.form == Form::Number(1.0)
                    && earlier.first_name() == target.first_name() =>
            {
                target
            }
            (Form::Not, [earlier]) if earlier.last_name() == target.last_name() => target,
            _ => return None,
        },
        (Form::Call, [callee, _, ..]) if METHODS.contains(&callee.last_name()?) => {
            callee.parts.first()?
        }
        _ => return None,
    };
    while let (Form::Index, [owner, _]) = target.shape() {
        target = owner;
    }
    target.last_name()
}
