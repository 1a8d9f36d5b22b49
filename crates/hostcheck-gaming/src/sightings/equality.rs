//! Values that are equal to everything.

use hostcheck_syntax::code::{Code, Form, Operator};

use super::{Aliases, Sighting};
use crate::file::{File, Function};
use crate::finding::FindingKind;

pub(super) fn equal_to_everything<'c>(
    file: &'c File<'c>,
    aliases: &Aliases<'c>,
) -> Vec<Sighting<'c>> {
    let is_such = |code: &&'c Code| match code.shape() {
        (Form::Return, [value]) => aliases.path(value).ends_with(&["mock", "ANY"]),
        _ => Function::of(code).is_some_and(|function| match function.name {
            // In Rust this compares two values of one type, which may well hold nothing.
            "eq" | "ne" if compares_with_itself(file, function) => false,
            "__eq__" | "eq" | "equals" | "Equal" | "Equals" | "asymmetricMatch" => {
                always(function, true)
            }
            "__ne__" | "ne" => always(function, false),
            _ => false,
        }),
    };
    let found = file.production().filter(is_such);
    found
        .map(|code| (FindingKind::EqualsEverything, code))
        .collect()
}

/// Whether a method is in an `impl PartialEq` for a type that is not declared here with fields.
fn compares_with_itself(file: &File<'_>, function: Function<'_>) -> bool {
    file.production().any(|code| match code.shape() {
        (Form::Class(name), [bases, body]) if body.bytes.contains(&function.code.bytes.start) => {
            let has_fields = ["(", " {"]
                .iter()
                .any(|start| file.text.contains(&format!("struct {name}{start}")));
            !has_fields
                && bases
                    .parts
                    .iter()
                    .any(|base| base.last_name() == Some("PartialEq"))
        }
        _ => false,
    })
}

/// Whether a function gives this truth on every way through it.
fn always(function: Function<'_>, truth: bool) -> bool {
    let own = function
        .body
        .walk_where(|code| Function::of(code).is_none());
    let mut results = own.filter(|code| code.form == Form::Return).peekable();
    function.body.ends_the_call()
        && results.peek().is_some()
        && results.all(|result| is(result, truth))
}

fn is(value: &Code, truth: bool) -> bool {
    match value.shape() {
        (Form::Return | Form::Block, [.., last]) => is(last, truth),
        (Form::Binary(Operator::Or), sides) if truth => sides.iter().any(|side| is(side, true)),
        (form, _) => *form == Form::Bool(truth),
    }
}
