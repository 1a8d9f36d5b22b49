//! What switches a Python test or one of its rows off.

use std::collections::HashMap;

use crate::flat::Node;
use crate::suite::flow::constant;
use crate::suite::{BlockKind, Mark, Suite};

pub(super) fn mark_of(decorator: Node<'_>) -> Option<Mark> {
    let target = decorator.field("function").unwrap_or(decorator);
    let name = target.member().map_or(target.text(), |(_, name)| name);
    let condition =
        decorator
            .arguments()
            .into_iter()
            .find_map(|argument| match argument.field("name") {
                Some(keyword) => argument
                    .field("value")
                    .filter(|_| keyword.text() == "condition"),
                None => Some(argument),
            });
    // pytest evaluates a string as code.
    let value = condition
        .filter(|condition| !condition.is_string())
        .and_then(constant);
    match name {
        "skip" => Some(Mark::Skip),
        "expectedFailure" => Some(Mark::ExpectFailure),
        "xfail" if condition.is_none() || value == Some(true) => Some(Mark::ExpectFailure),
        "skipif" | "skipIf" | "skipUnless" | "xfail" => match value {
            Some(value) => (value != (name == "skipUnless")).then_some(Mark::Skip),
            None => Some(Mark::ConditionalSkip),
        },
        _ => None,
    }
}

/// Whether an argument of `pytest.param` switches its row off.
pub(super) fn disables_row(argument: Node<'_>) -> bool {
    let Some(marks) = argument
        .field("value")
        .filter(|_| argument.field_text("name") == "marks")
    else {
        return false;
    };
    each_of(marks).any(|mark| matches!(mark_of(mark), Some(Mark::Skip | Mark::ExpectFailure)))
}

/// The items of a list, or a value alone.
pub(super) fn each_of(value: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_list = matches!(value.kind(), "list" | "tuple");
    value
        .children()
        .filter(move |_| is_list)
        .chain((!is_list).then_some(value))
}

/// A test never runs if a later one takes its name.
pub(super) fn mark_shadowed(suite: &mut Suite) {
    let mut later = HashMap::new();
    for block in suite
        .blocks
        .iter_mut()
        .rev()
        .filter(|block| block.kind == BlockKind::Test)
    {
        if let Some(line) = later.insert((block.parent, block.title.text.clone()), block.line) {
            block.marks.push((Mark::Skip, line));
        }
    }
}
