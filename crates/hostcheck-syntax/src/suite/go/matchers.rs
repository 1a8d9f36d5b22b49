//! The libraries that give the relation as a matcher: GoConvey, gocheck, quicktest and Gomega.

use crate::flat::Node;
use crate::suite::form::Form;

/// The relation and the operands of a call such as `So(total, ShouldEqual, 5)`,
/// `c.Assert(total, Equals, 5)` or `Expect(total).To(Equal(5))`.
pub(super) fn matcher_assertion(call: Node<'_>) -> Option<(Form, Vec<Node<'_>>)> {
    let (owner, name) = call.callee()?;
    let arguments = call.arguments();
    match name {
        "So" | "Assert" | "Check" => {
            let skipped = usize::from(owner.is_some_and(|owner| owner.text() == "qt"));
            let [subject, matcher, expected @ ..] = arguments.get(skipped..)? else {
                return None;
            };
            let (form, _) = relation(*matcher)?;
            Some((form, [&[*subject], expected].concat()))
        }
        "To" | "Should" | "ToNot" | "NotTo" | "ShouldNot" => {
            let (form, expected) = relation(*arguments.first()?)?;
            let subject = subject_of(owner?)?;
            let operands = std::iter::once(subject).chain(expected).collect();
            Some((form.unless(!name.contains("Not")), operands))
        }
        _ => None,
    }
}

/// Whether a call only starts Gomega's assertion, which is recorded where the chain ends.
pub(super) fn starts_assertion(call: Node<'_>) -> bool {
    call.field_name() == "operand" && subject_of(call).is_some()
}

fn subject_of(call: Node<'_>) -> Option<Node<'_>> {
    let (_, name) = call.callee()?;
    let starts = matches!(name, "Expect" | "Ω" | "Eventually" | "Consistently");
    call.arguments().first().copied().filter(|_| starts)
}

/// A matcher's relation, and the values that it is given.
fn relation(mut matcher: Node<'_>) -> Option<(Form, Vec<Node<'_>>)> {
    let mut holds = true;
    while let Some((_, "Not")) = matcher.callee() {
        (matcher, holds) = (*matcher.arguments().first()?, !holds);
    }
    let named = matcher.field("function").unwrap_or(matcher);
    let name = match named.member() {
        Some((_, name)) => name,
        None => named.is_name().then(|| named.text())?,
    };
    if !name.starts_with(char::is_uppercase) {
        return None;
    }
    let name = name.strip_prefix("Should").unwrap_or(name);
    let (name, holds) = match name.strip_prefix("Not") {
        Some(rest) => (rest, !holds),
        None => (name, holds),
    };
    let form = match name {
        "Resemble" | "HaveLen" | "HasLen" => Form::Equal,
        "HaveOccurred" => Form::Present,
        "Succeed" => Form::Absent,
        _ => Form::named(name),
    };
    Some((form.unless(holds), matcher.arguments()))
}
