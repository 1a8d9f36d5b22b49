//! JavaScript and TypeScript: node:test, jest, vitest, mocha, tape, tap, ava and uvu.

mod assertions;
mod declarations;

use std::collections::HashMap;

use assertions::{response_expectation, throw};
use declarations::declarer;

use super::flow::reports_failure;
use super::reader::{Reader, is_for_effect};
use super::tree::{Node, Tree};
use super::{Inert, Mark, Role, Suite, is_test_path};
use crate::parse::parse;
use crate::{Language, ParseError};

pub(super) fn read(language: Language, path: &str, source: &str) -> Result<Suite, ParseError> {
    let parsed = parse(language, source.as_bytes())?;
    let tree = Tree::new(&parsed, source);
    let mut reader = Reader::new(&tree, true);
    let mut names = Names::default();
    reader.walk(|reader, node| names.visit(reader, node));
    let mut suite = reader.finish();
    if !is_test_path(path) && suite.blocks.iter().all(|block| block.role != Role::Test) {
        suite.blocks.clear();
    }
    Ok(suite)
}

/// One step of `a.b(c).d`: a name, and the call that is made on it.
#[derive(Clone, Copy)]
struct Link<'t> {
    name: &'t str,
    node: Node<'t>,
    call: Option<Node<'t>>,
}

impl<'t> Link<'t> {
    fn arguments(self) -> Vec<Node<'t>> {
        self.call.map(Node::arguments).unwrap_or_default()
    }
}

/// The links of a chain, first to last. A start that is no name, or a call of a result, has none.
fn links(mut node: Node<'_>) -> Vec<Link<'_>> {
    let mut links = Vec::new();
    loop {
        let call = node.is_call().then_some(node);
        node = call.and_then(|call| call.field("function")).unwrap_or(node);
        if let Some((owner, name)) = node.member() {
            links.push(Link { name, node, call });
            node = owner;
        } else if call.is_some_and(|call| call.at != node.at) && node.is_call() {
            links.push(Link {
                name: "",
                node,
                call,
            });
        } else {
            let named = node.is_name() || node.kind() == "this";
            links.push(Link {
                name: if named { node.text() } else { "" },
                node,
                call,
            });
            links.reverse();
            return links;
        }
    }
}

/// What the file's own names stand for.
#[derive(Default)]
struct Names<'t> {
    declarers: HashMap<&'t str, Role>,
    /// Functions imported from an assertion library, by their local names.
    assertions: HashMap<&'t str, &'t str>,
}

impl<'t> Names<'t> {
    fn visit(&mut self, reader: &mut Reader<'t>, node: Node<'t>) {
        match node.kind() {
            "call_expression" | "member_expression"
                if !matches!(node.role(), "object" | "function") =>
            {
                self.chain(reader, node)
            }
            "import_statement" => self.import(node.first(), node.field("source")),
            "variable_declarator" => {
                let (name, value) = (node.field("name"), node.field("value"));
                reader.tables.bind(name, value);
                if let (Some(name), Some(value)) = (name, value) {
                    self.declaration(name, value);
                }
            }
            "for_in_statement" => reader.tables.drive(node.field("right"), node),
            "await_expression" => reader.implied(node),
            "throw_statement" => throw(reader, node),
            _ if node.is_function() => function(reader, node),
            _ => {}
        }
    }

    fn import(&mut self, bindings: Option<Node<'t>>, module: Option<Node<'t>>) {
        let (Some(bindings), Some(module)) = (bindings, module) else {
            return;
        };
        let module = module.string_content().trim_start_matches("node:");
        let asserts = matches!(
            module,
            "assert" | "assert/strict" | "uvu/assert" | "power-assert"
        );
        for part in bindings
            .inside()
            .filter(|part| part.is_name() || part.kind().ends_with("identifier_pattern"))
        {
            let holder = part.parent();
            let original = match holder.kind() {
                "import_specifier" => holder.field_text("name"),
                "pair_pattern" => holder.field_text("key"),
                "object_pattern" => part.text(),
                _ if asserts => "assert",
                _ if matches!(module, "test" | "tape" | "ava") => "test",
                _ => "",
            };
            if asserts {
                self.assertions.insert(
                    part.text(),
                    if original == "strict" {
                        "assert"
                    } else {
                        original
                    },
                );
            } else if let Some(role) = declarer(original) {
                self.declarers.insert(part.text(), role);
            }
        }
    }

    fn declaration(&mut self, name: Node<'t>, value: Node<'t>) {
        let first = links(value)[0];
        if first.name == "require" {
            self.import(Some(name), first.arguments().first().copied());
        } else if let Some(role) = self.role_of(first) {
            // uvu's `suite()` returns what declares its tests.
            let role = if first.name == "suite" && first.call.is_some() {
                Role::Test
            } else {
                role
            };
            self.declarers.insert(name.text(), role);
        }
    }

    /// What the start of a chain declares, as `it` or `(linux ? it : it.skip)` does.
    fn role_of(&self, first: Link<'t>) -> Option<Role> {
        let choice = first.node.bare();
        let name = match choice.field("consequence") {
            Some(branch) => links(branch)[0].name,
            None => first.name,
        };
        self.declarers.get(name).copied().or(declarer(name))
    }

    fn chain(&mut self, reader: &mut Reader<'t>, node: Node<'t>) {
        let links = links(node);
        if self.declare(reader, node, &links) || self.assert(reader, node, &links) {
            return;
        }
        for (at, link) in links.iter().enumerate() {
            let Some(call) = link.call else { continue };
            let on_context = at == 1 && matches!(links[0].name, "t" | "this" | "ctx" | "context");
            match link.name {
                "forEach" | "map" | "each" if at > 0 => {
                    reader.tables.drive(link.node.field("object"), call);
                    reader.places[node.at].looped = true;
                }
                "catch"
                    if link.arguments().first().is_some_and(|&handler| {
                        handler.is_function() && !reports_failure(handler)
                    }) =>
                {
                    reader.places[node.at].disarm(Inert::Swallowed);
                }
                "assertions" | "hasAssertions" => {}
                "reject" | "done" if at == 0 && !link.arguments().is_empty() => {
                    reader.implied(node)
                }
                "skip" if on_context => reader.skip_from_inside(node),
                "todo" if on_context => reader.mark(node, Mark::Todo),
                "expect" if at > 0 => response_expectation(reader, node, *link),
                name if ["getBy", "findBy", "getAllBy"]
                    .iter()
                    .any(|query| name.starts_with(query)) =>
                {
                    reader.implied(node)
                }
                name if at == 0 || at == 1 && links[0].call.is_none() => {
                    let for_effect = is_for_effect(node) || at == 0 && links.len() > 1;
                    let suggestive = super::reader::suggests_assertion(name)
                        && (for_effect || name.starts_with("should"));
                    reader.call_over(
                        node,
                        call.extent(),
                        name,
                        suggestive && name != "check",
                        for_effect,
                    );
                }
                _ => {}
            }
        }
    }
}

/// A function with a name of its own is a helper. Any other belongs to the code around it.
fn function<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    let (outer, at_top) = (node.parent(), reader.place(node).block == 0);
    let name = match (node.kind(), outer.kind()) {
        ("function_declaration" | "generator_function_declaration", _) => node.field("name"),
        (_, "variable_declarator") => outer.field("name"),
        ("method_definition", _) if at_top => node.field("name"),
        (_, "pair") if at_top => outer.field("key"),
        (_, "assignment_expression") if at_top => {
            outer.field("left").and_then(|left| left.field("property"))
        }
        _ => None,
    };
    if let Some(name) = name {
        reader.open_named(node, Role::Helper, name);
    }
}
