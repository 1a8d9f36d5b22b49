//! pytest's fixtures: which run by themselves, which a test asks for, and their parameters.

use crate::flat::Node;
use crate::suite::flow::constant;
use crate::suite::reader::SuiteReader;
use crate::suite::{ClaimKind, Word};

/// The expression of the decorator that makes a decorated function a fixture.
pub(super) fn fixture_decorator(node: Node<'_>) -> Option<Node<'_>> {
    let decorators = node.children().filter(|part| part.kind() == "decorator");
    decorators.filter_map(Node::first).find(|decorator| {
        let name = decorator.field("function").unwrap_or(*decorator);
        name.text().ends_with("fixture")
    })
}

/// Gives the fixture just opened at `node` what its decorator says.
pub(super) fn configure<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>, decorator: Node<'t>) {
    let option = |keyword: &str| {
        let mut arguments = decorator.arguments().into_iter();
        arguments
            .find(|argument| argument.field_text("name") == keyword)?
            .field("value")
    };
    let block = reader.context(node).block;
    reader.blocks[block].on_request = option("autouse").and_then(constant) != Some(true);
    if let Some(rows) = option("params") {
        reader.tables.drive(Some(rows), node);
        reader.blocks[block].generated = true;
    }
}

/// Records each parameter of the test or fixture just opened at `node` as a request. One that the
/// body never names is there for what the fixture does.
pub(super) fn request_parameters<'t>(
    reader: &mut SuiteReader<'t>,
    node: Node<'t>,
    function: Node<'t>,
) {
    let parameters = function
        .field("parameters")
        .into_iter()
        .flat_map(Node::children);
    let names = parameters.filter_map(|parameter| parameter.inside().find(|part| part.is_name()));
    // A name that `parametrize` fills hides the fixture of that name.
    let filled: Vec<&str> = (node.children().filter_map(Node::first))
        .filter(|decorator| matches!(decorator.callee(), Some((_, "parametrize"))))
        .filter(|decorator| !decorator.text().contains("indirect"))
        .filter_map(|decorator| Some(decorator.arguments().first()?.text()))
        .flat_map(|names| names.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .collect();
    let is_requested = |name: &Node<'_>| name.text() != "self" && !filled.contains(&name.text());
    for name in names.take(64).filter(is_requested) {
        let for_effect = !function.field_text("body").contains(name.text());
        request(reader, node, name, name.text(), for_effect);
    }
}

/// Records, in the block of `node`, that `spelled` asks for the fixture `name`.
pub(super) fn request<'t>(
    reader: &mut SuiteReader<'t>,
    node: Node<'t>,
    spelled: Node<'t>,
    name: &str,
    for_effect: bool,
) {
    let word = Word::name(name);
    let kind = ClaimKind::Request {
        name: word,
        for_effect,
    };
    let context = reader.context(node);
    reader.claim_in(context, spelled, kind, word.bits(), &[]);
}
