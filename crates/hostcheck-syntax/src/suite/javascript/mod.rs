//! JavaScript and TypeScript: node:test, jest, vitest, mocha, tape, tap, ava and uvu.

mod assertions;
mod declarations;

use std::collections::{HashMap, HashSet};

use assertions::{is_tap_assertion, response_expectation, throw};
use declarations::{declare_through_wrapper, declarer};

use super::conventions::Conventions;
use super::flow::reports_failure;
use super::mocks::module_name;
use super::reader::{SuiteReader, suggests_assertion};
use super::{BlockKind, CodeKind, Inert, Mark, Suite, Title, Word};
use crate::flat::{FlatTree, Node};
use crate::parse::parse;
use crate::{Language, ParseError};

pub(super) fn read(language: Language, source: &str, code: CodeKind) -> Result<Suite, ParseError> {
    let parsed = parse(language, source.as_bytes())?;
    let tree = FlatTree::new(&parsed, source);
    let mut reader = SuiteReader::new(&tree, true);
    let mut names = ScriptReader {
        handles: HashSet::from(["t", "tt", "st", "t2", "tap"]),
        ..ScriptReader::default()
    };
    reader.walk(|reader, node| names.visit(reader, node));
    let mut suite = reader.finish();
    suite.aliases = names.aliases;
    if code == CodeKind::Production
        && suite
            .blocks
            .iter()
            .all(|block| block.kind != BlockKind::Test)
    {
        suite.blocks.clear();
    }
    Ok(suite)
}

/// JavaScript's runners report a test under its file, and under its title as written.
pub(super) struct ScriptConventions;

impl Conventions for ScriptConventions {
    fn language(&self) -> Language {
        Language::JavaScript
    }

    fn name_in_other_files(&self, path: &str, title: &str) -> Word {
        if title == DEFAULT_EXPORT {
            default_export_of(path)
        } else {
            Word::name(title)
        }
    }
}

/// The title of a function that is all that its module exports, and has no name of its own.
const DEFAULT_EXPORT: &str = "default";

/// The same for a file's path as for the ways to import it.
fn default_export_of(path: &str) -> Word {
    let module = match (module_name(path), path.rsplit_once('/')) {
        ("index", Some((folder, _))) => module_name(folder),
        (module, _) => module,
    };
    Word::name(&format!("{module}.{DEFAULT_EXPORT}"))
}

/// One step of `a.b(c).d`: a name, and the call that is made on it.
#[derive(Clone, Copy)]
struct ChainLink<'t> {
    name: &'t str,
    node: Node<'t>,
    call: Option<Node<'t>>,
}

impl<'t> ChainLink<'t> {
    fn arguments(self) -> Vec<Node<'t>> {
        self.call.map(Node::arguments).unwrap_or_default()
    }

    fn type_arguments(self) -> Vec<Node<'t>> {
        let list = self.call.and_then(|call| call.field("type_arguments"));
        list.into_iter().flat_map(Node::children).collect()
    }
}

/// The links of a chain, first to last. The name is empty where a link has none, as in `f()()`.
fn links(mut node: Node<'_>) -> Vec<ChainLink<'_>> {
    let mut links = Vec::new();
    loop {
        let call = node.is_call().then_some(node);
        node = call.and_then(|call| call.field("function")).unwrap_or(node);
        if let Some((owner, name)) = node.member().or_else(|| quoted_member(node)) {
            links.push(ChainLink { name, node, call });
            node = owner;
        } else if call.is_some_and(|call| call.at != node.at) && node.is_call() {
            links.push(ChainLink {
                name: "",
                node,
                call,
            });
        } else {
            let named = node.is_name() || node.kind() == "this";
            links.push(ChainLink {
                name: if named { node.text() } else { "" },
                node,
                call,
            });
            links.reverse();
            return links;
        }
    }
}

/// `t["throws"]`, which is how older code spells a member that is named like a keyword.
fn quoted_member(node: Node<'_>) -> Option<(Node<'_>, &str)> {
    let name = node.field("index").filter(|name| name.is_string())?;
    let is_called = node.field_name() == "function";
    Some((
        node.field("object").filter(|_| is_called)?,
        name.string_content(),
    ))
}

/// What the file's own names stand for.
#[derive(Default)]
struct ScriptReader<'t> {
    declarers: HashMap<&'t str, BlockKind>,
    /// Functions imported from an assertion library, by their local names.
    assertions: HashMap<&'t str, &'t str>,
    /// What the file calls the object that tape, tap and ava hand to a test.
    handles: HashSet<&'t str>,
    aliases: Vec<(Word, Word)>,
}

impl<'t> ScriptReader<'t> {
    fn visit(&mut self, reader: &mut SuiteReader<'t>, node: Node<'t>) {
        match node.kind() {
            "call_expression" | "member_expression"
                if !matches!(node.field_name(), "object" | "function") =>
            {
                self.chain(reader, node)
            }
            "import_statement" => self.import(reader, node.first(), node.field("source")),
            "variable_declarator" => {
                let (name, value) = (node.field("name"), node.field("value"));
                reader.tables.bind(name, value);
                if let (Some(name), Some(value)) = (name, value) {
                    self.declaration(reader, name, value);
                }
            }
            "for_in_statement" => reader.tables.drive(node.field("right"), node),
            "new_expression" => {
                let class = node.field_text("constructor");
                reader.call_over(node, node.extent(), class, false, false);
            }
            "await_expression" => reader.implied(node),
            "throw_statement" => throw(reader, node),
            _ if node.is_function() => function(reader, node),
            _ => {}
        }
    }

    fn import(
        &mut self,
        reader: &mut SuiteReader<'t>,
        bindings: Option<Node<'t>>,
        module: Option<Node<'t>>,
    ) {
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
            reader.modules.insert(part.text(), module_name(module));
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
            } else if let Some(kind) = declarer(original) {
                self.declarers.insert(part.text(), kind);
            } else if original != part.text() {
                let known_as = match original {
                    "" | DEFAULT_EXPORT => default_export_of(module),
                    name => Word::name(name),
                };
                self.aliases.push((Word::name(part.text()), known_as));
            }
        }
    }

    fn declaration(&mut self, reader: &mut SuiteReader<'t>, name: Node<'t>, value: Node<'t>) {
        let first = links(value)[0];
        if first.name == "require" {
            self.import(reader, Some(name), first.arguments().first().copied());
        } else if first.name == "tspl" {
            self.handles.insert(name.text());
        } else if let Some(kind) = self.role_of(first) {
            // uvu's `suite()` returns what declares its tests.
            let kind = if first.name == "suite" && first.call.is_some() {
                BlockKind::Test
            } else {
                kind
            };
            self.declarers.insert(name.text(), kind);
        }
    }

    /// What the start of a chain declares, as `it` or `(linux ? it : it.skip)` does.
    fn role_of(&self, first: ChainLink<'t>) -> Option<BlockKind> {
        let choice = first.node.bare();
        let name = match choice.field("consequence") {
            Some(branch) => links(branch)[0].name,
            None => first.name,
        };
        self.declarers.get(name).copied().or(declarer(name))
    }

    fn chain(&mut self, reader: &mut SuiteReader<'t>, node: Node<'t>) {
        let links = links(node);
        if self.declare(reader, node, &links) || self.assert(reader, node, &links) {
            return;
        }
        for (at, link) in links.iter().enumerate() {
            let Some(call) = link.call else { continue };
            let on_context = at == 1 && matches!(links[0].name, "t" | "this" | "ctx" | "context");
            // Whatever is handed `done` itself fails the test with its error.
            if link
                .arguments()
                .last()
                .is_some_and(|it| it.text() == "done")
            {
                reader.implied(node);
            }
            match link.name {
                "forEach" | "map" | "each" if at > 0 => {
                    reader.tables.drive(link.node.field("object"), call);
                    reader.contexts[node.at].looped = true;
                }
                "catch"
                    if link.arguments().first().is_some_and(|&handler| {
                        handler.is_function() && !reports_failure(handler)
                    }) =>
                {
                    reader.contexts[node.at].disarm(Inert::Swallowed);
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
                    let for_effect = reader.is_for_effect(node) || at == 0 && links.len() > 1;
                    // As `match(text, "tea", t)` is, to count towards the test's plan.
                    let is_handed_the_test = is_tap_assertion(name)
                        && (link.arguments().iter()).any(|it| self.handles.contains(it.text()));
                    let suggestive = (suggests_assertion(name) || is_handed_the_test)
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
        declare_through_wrapper(reader, node, &links);
    }
}

/// The names of a function's parameters, without their types.
fn parameters(function: Node<'_>) -> Vec<Node<'_>> {
    let listed = function.field("parameters").into_iter();
    let all = listed
        .flat_map(Node::children)
        .chain(function.field("parameter"));
    all.map(|it| it.field("pattern").unwrap_or(it)).collect()
}

/// A function with a name of its own is a helper. Any other belongs to the code around it.
fn function<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>) {
    let (outer, at_top) = (node.parent(), reader.context(node).block == 0);
    let is_default_export = outer.kind() == "export_statement" && node.field_name() == "value"
        || node.field_name() == "right" && outer.field_text("left") == "module.exports";
    if is_default_export {
        return reader.open(node, BlockKind::Helper, Title::fixed(DEFAULT_EXPORT), None);
    }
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
        reader.open_named(node, BlockKind::Helper, name);
    }
}
