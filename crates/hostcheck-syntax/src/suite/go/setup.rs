//! Which calls only prepare a Go test, and what becomes of their errors.

use crate::flat::Node;
use crate::suite::assertion::is_error;
use crate::suite::reader::SuiteReader;

/// Whether a value comes from a call of the standard library that prepares a test.
pub(super) fn is_setup(value: Node<'_>) -> bool {
    value
        .inside()
        .find_map(Node::callee)
        .is_some_and(|(owner, name)| {
            name == "Close"
                || owner.is_some_and(|owner| {
                    matches!(
                        owner.text(),
                        "os" | "io"
                            | "ioutil"
                            | "filepath"
                            | "net"
                            | "url"
                            | "time"
                            | "strconv"
                            | "exec"
                            | "hex"
                            | "rand"
                    )
                })
                || name.starts_with("NewRequest")
        })
}

/// Whether a call is deferred or returned, or is all that `must(…)` or the like is given.
pub(super) fn hands_on(call: Node<'_>) -> bool {
    let outer = call.parent();
    let is_only_argument = outer.kind() == "argument_list" && outer.children().nth(1).is_none();
    call.callee().is_some_and(|(owner, _)| owner.is_some())
        && (outer.kind() == "defer_statement"
            || outer.parent().kind() == "return_statement"
            || is_only_argument)
}

/// Whether a call is like `log.Fatal(err)` or `failOn(err)`.
pub(super) fn stops_on_error(name: &str, arguments: &[Node<'_>]) -> bool {
    let name = name.to_ascii_lowercase();
    let stops = ["fatal", "fail", "must", "panic"];
    matches!(arguments, [error] if is_error(*error)) && stops.iter().any(|it| name.starts_with(it))
}

/// Whether a value is the `Close()` of something that the project made, and so is under test.
pub(super) fn closes_own<'t>(reader: &SuiteReader<'t>, place: Node<'t>, value: Node<'t>) -> bool {
    let Some((Some(owner), "Close")) = value.inside().find_map(Node::callee) else {
        return false;
    };
    let made = reader.origin(owner, place);
    made.is_call() && !is_setup(made)
}

/// The setup just before a call such as `noError(t, err)`, if the call is handed only its error.
pub(super) fn guarded_setup<'t>(
    reader: &SuiteReader<'t>,
    call: Node<'t>,
    arguments: &[Node<'t>],
) -> Option<Node<'t>> {
    let value = call.parent().previous()?.field("right")?;
    let is_guarded = matches!(arguments, [_, error] if is_error(*error))
        && value.first()?.callee().is_some()
        && is_setup(value)
        && !closes_own(reader, call, value);
    is_guarded.then_some(value)
}
