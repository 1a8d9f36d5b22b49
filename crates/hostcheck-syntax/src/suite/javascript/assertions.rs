//! The assertion styles: `assert`, `expect`, `should`, TAP's methods, supertest and type tests.

use super::{ChainLink, ScriptReader};
use crate::flat::Node;
use crate::suite::Strength;
use crate::suite::form::Form;
use crate::suite::reader::SuiteReader;

impl<'t> ScriptReader<'t> {
    pub(super) fn assert(
        &self,
        reader: &mut SuiteReader<'t>,
        node: Node<'t>,
        links: &[ChainLink<'t>],
    ) -> bool {
        let name = |at: usize| links.get(at).map_or("", |link| link.name);
        let start = usize::from(
            matches!(name(0), "chai" | "t" | "sinon" | "ctx")
                && matches!(name(1), "assert" | "expect"),
        );
        let imported = self.assertions.get(name(start)).copied();
        let rest = &links[start..];
        if let Some(at) = links.iter().skip(1).position(|link| link.name == "should") {
            let subject = links[at + 1].node.field("object");
            matchers(reader, node, subject, &links[at + 2..]);
        } else if matches!(name(start), "expect" | "should") {
            let soft = usize::from(matches!(name(start + 1), "soft" | "poll"));
            match rest[soft].call {
                Some(call) => matchers(
                    reader,
                    node,
                    call.arguments().first().copied(),
                    &rest[soft + 1..],
                ),
                None if name(start) == "should" => matchers(reader, node, None, &rest[1..]),
                None if matches!(name(start + 1), "fail" | "unreachable") => {
                    reader.assertion(node, Form::Fails, &[])
                }
                None => return false,
            }
        } else if let [only] = links
            && let Some(relation) = only.name.strip_prefix("expect")
            && matches!(relation.trim_start_matches("Not"), "Type" | "Assignable")
            && let ([subject], [wanted]) = (&only.arguments()[..], &only.type_arguments()[..])
        {
            // As in `expectType<Cart>(open())` and `expectNotAssignable<Price>('free')`.
            let form = Form::named(&relation.replace("Type", "Equal"));
            reader.assertion(node, form, &[*subject, *wanted]);
        } else if name(start) == "assert"
            || imported.is_some()
            || links.len() == 2 && self.handles.contains(name(0)) && is_tap_assertion(name(1))
        {
            let Some(at) = rest.iter().position(|link| link.call.is_some()) else {
                return false;
            };
            let method = if at == 0 {
                imported.unwrap_or("assert")
            } else {
                rest[at].name
            };
            let method = if method == "error" { "ifError" } else { method };
            let form = Form::named(method).unless(at < 2 || rest[at - 1].name != "not");
            reader.assertion(node, form, &rest[at].arguments());
        } else {
            return false;
        }
        true
    }
}

pub(super) fn is_tap_assertion(method: &str) -> bool {
    !matches!(Form::named(method), Form::Other(..))
        || [
            "throws", "match", "rejects", "resolves", "regex", "like", "has", "error", "not",
            "doesNot",
        ]
        .iter()
        .any(|known| method.starts_with(known))
}

/// Records each matcher of `expect(subject).to.be.a('string').and.equal(value)`.
fn matchers<'t>(
    reader: &mut SuiteReader<'t>,
    node: Node<'t>,
    subject: Option<Node<'t>>,
    links: &[ChainLink<'t>],
) {
    let mut holds = true;
    for link in links {
        holds ^= link.name == "not";
        let is_property = matches!(
            link.name,
            "ok" | "true"
                | "false"
                | "null"
                | "undefined"
                | "exist"
                | "empty"
                | "NaN"
                | "rejected"
                | "fulfilled"
        ) || link.name.starts_with("called");
        if matches!(link.name, "then" | "catch" | "finally") {
            return;
        } else if link.call.is_some() || is_property {
            let mut wanted = link.arguments();
            if wanted.is_empty() {
                wanted = link.type_arguments();
            }
            let operands: Vec<_> = subject.into_iter().chain(wanted).collect();
            reader.assertion(node, Form::named(link.name).unless(holds), &operands);
        }
    }
}

/// Records supertest's `.expect(200, 'body', done)`, where it stands in its chain.
pub(super) fn response_expectation<'t>(
    reader: &mut SuiteReader<'t>,
    chain: Node<'t>,
    link: ChainLink<'t>,
) {
    let mut arguments = link.arguments();
    arguments
        .retain(|argument| !argument.is_function() && !matches!(argument.text(), "done" | "cb"));
    // A function's result is a helper, whose call is recorded where it is made.
    if let [only] = arguments[..]
        && only.is_call()
        && !only.text().starts_with("Buffer.")
    {
        return;
    }
    let texts: Vec<_> = arguments
        .iter()
        .map(|argument| argument.excerpt())
        .collect();
    let text = format!(".expect({})", texts.join(", "));
    // A status and a body are two assertions; a header's name and value are one.
    let size = if arguments.first().is_some_and(|first| first.is_number()) {
        1
    } else {
        2
    };
    let block = reader.context(chain).block;
    for operands in arguments.chunks(size) {
        let extents: Vec<_> = operands.iter().map(|operand| operand.extent()).collect();
        reader.record(chain, Form::Equal, Strength::Exact, &extents, false);
        if let Some(claim) = reader.blocks[block].claims.last_mut() {
            (claim.line, claim.offset) = (operands[0].line(), operands[0].bytes().start);
            claim.text.clone_from(&text);
        }
    }
}

/// `if (wrong) throw` is an assertion in a test's own body. In a callback it is input for the code
/// under test.
pub(super) fn throw<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>) {
    let branch = if node.parent().kind() == "statement_block" {
        node.parent()
    } else {
        node
    };
    let condition = branch
        .parent()
        .field("condition")
        .filter(|_| branch.field_name() == "consequence");
    let passes_on = node.first().is_some_and(Node::is_name);
    match condition {
        Some(condition) if !passes_on && reader.context(node).functions == 1 => {
            reader.condition(node, condition, false)
        }
        _ => reader.implied(node),
    }
}
