//! JavaScript and TypeScript: node:test, jest, vitest, mocha, tape, tap, ava and uvu.

use std::collections::HashMap;

use super::assertion::Form;
use super::flow::{constant, reports_failure};
use super::reader::{Reader, is_for_effect};
use super::tree::{Node, Tree};
use super::{ClaimKind, Inert, Mark, Role, Suite, Title, Word, is_test_path};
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
                    reader.places[node.at].inert.get_or_insert(Inert::Swallowed);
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

    /// Opens the test, group or hook that a chain declares.
    fn declare(&self, reader: &mut Reader<'t>, node: Node<'t>, links: &[Link<'t>]) -> bool {
        let Some(last) = links.last() else {
            return false;
        };
        let arguments = last.arguments();
        let has_body = arguments.iter().any(|argument| argument.is_function());
        if has_body && links.len() <= 2 && is_hook(last.name) {
            reader.open(node, Role::Hook, Title::fixed(last.name), None);
            return true;
        }
        let (mut role, modifiers) = match (
            self.role_of(links[0]),
            links.get(1).and_then(|link| declarer(link.name)),
        ) {
            (Some(role), _) => (role, &links[1..]),
            (None, Some(role)) if has_body && links[0].call.is_none() => (role, &links[2..]),
            _ => return false,
        };
        let Some(&name) = arguments.first() else {
            return false;
        };
        let named_alone = name.is_string()
            && (arguments.len() > 1 || matches!(links[0].name, "it" | "xit") || links.len() > 1);
        let in_test = reader.role_at(node) == Role::Test;
        let local_helper = links.len() == 1
            && links[0].name == "test"
            && !has_body
            && (in_test || arguments.len() > 2);
        if !(has_body || named_alone)
            || local_helper
            || !modifiers.iter().all(|link| is_modifier(link.name))
        {
            return false;
        }
        if modifiers.iter().any(|link| link.name == "describe") {
            role = Role::Group;
        }
        let table = modifiers
            .iter()
            .find(|link| matches!(link.name, "each" | "for"));
        reader.places[node.at].looped |= table.is_some();
        let spelled = if name.is_function() {
            name.field("name")
        } else {
            Some(name)
        };
        reader.open(node, role, title(name, table.is_some()), spelled);
        if let Some(rows) = table.and_then(|link| link.call?.field("arguments")) {
            if rows.is_string() {
                template_rows(reader, node, rows);
            } else {
                reader.tables.drive(rows.first(), node);
            }
        }
        for mark in marks(links, &arguments) {
            reader.mark(node, mark);
        }
        true
    }

    fn assert(&self, reader: &mut Reader<'t>, node: Node<'t>, links: &[Link<'t>]) -> bool {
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
        } else if name(start) == "assert"
            || imported.is_some()
            || links.len() == 2 && is_tap_assertion(name(0), name(1))
        {
            let Some(at) = rest.iter().position(|link| link.call.is_some()) else {
                return false;
            };
            let method = if at == 0 {
                imported.unwrap_or("assert")
            } else {
                rest[at].name
            };
            let form = Form::named(method).unless(at < 2 || rest[at - 1].name != "not");
            reader.assertion(node, form, &rest[at].arguments());
        } else {
            return false;
        }
        true
    }
}

fn declarer(name: &str) -> Option<Role> {
    let plain = name.strip_prefix(['x', 'f']).unwrap_or(name);
    let extends = |word: &str| {
        name.strip_prefix(word).is_some_and(|rest| {
            rest.starts_with(['I', 'S', 'O', 'U'])
                && ["If", "Skip", "Only", "Unless"]
                    .iter()
                    .any(|more| rest.starts_with(more))
        })
    };
    if matches!(plain, "it" | "test" | "specify") || extends("it") || extends("test") {
        Some(Role::Test)
    } else if matches!(plain, "describe" | "context" | "suite") || extends("describe") {
        Some(Role::Group)
    } else {
        None
    }
}

fn is_hook(name: &str) -> bool {
    matches!(
        name,
        "before"
            | "after"
            | "beforeEach"
            | "afterEach"
            | "beforeAll"
            | "afterAll"
            | "setup"
            | "teardown"
    )
}

fn is_modifier(name: &str) -> bool {
    matches!(
        name,
        "" | "skip"
            | "only"
            | "todo"
            | "each"
            | "for"
            | "concurrent"
            | "sequential"
            | "serial"
            | "shuffle"
            | "failing"
            | "fails"
            | "fixme"
            | "skipIf"
            | "runIf"
            | "if"
            | "describe"
            | "test"
            | "cb"
    )
}

fn is_tap_assertion(context: &str, method: &str) -> bool {
    matches!(context, "t" | "tt" | "st" | "t2" | "tap")
        && (!matches!(Form::named(method), Form::Other(..))
            || [
                "throws", "match", "rejects", "resolves", "regex", "like", "has", "error", "not",
                "doesNot",
            ]
            .iter()
            .any(|known| method.starts_with(known)))
}

fn marks(links: &[Link<'_>], arguments: &[Node<'_>]) -> Vec<Mark> {
    let when = |condition: Option<Node<'_>>, skips_on: bool| match condition.and_then(constant) {
        Some(value) => (value == skips_on).then_some(Mark::Skip),
        None => Some(Mark::ConditionalSkip),
    };
    let by_name = links.iter().filter_map(|link| match link.name {
        "skip" | "fixme" | "xit" | "xtest" | "xdescribe" | "xcontext" | "xspecify" => {
            Some(Mark::Skip)
        }
        "only" | "fit" | "fdescribe" => Some(Mark::Only),
        "todo" => Some(Mark::Todo),
        "failing" | "fails" => Some(Mark::ExpectFailure),
        "skipIf" | "runIf" | "if" => when(link.arguments().first().copied(), link.name == "skipIf"),
        _ => None,
    });
    let options = arguments
        .iter()
        .filter(|argument| argument.kind() == "object")
        .flat_map(|object| object.children());
    let by_option = options.filter_map(|pair| {
        let set = when(pair.field("value"), true)?;
        match pair.field_text("key") {
            "skip" => Some(set),
            "todo" => Some(Mark::Todo),
            "only" => Some(Mark::Only),
            "fails" | "expectFailure" => Some(Mark::ExpectFailure),
            _ => None,
        }
    });
    let pending = (arguments.len() == 1 && arguments[0].is_string()).then_some(Mark::Todo);
    by_name.chain(by_option).chain(pending).collect()
}

fn title(name: Node<'_>, formatted: bool) -> Title {
    if name.is_function() {
        return Title::fixed(name.field("name").map_or("<anonymous>", Node::text));
    }
    if !name.is_string() {
        return Title::computed(name.text());
    }
    let text = name
        .string_content()
        .replace("\\\\", "\0")
        .replace("\\n", "\n")
        .replace('\\', "")
        .replace('\0', "\\");
    if formatted || name.kind() == "template_string" && text.contains("${") {
        Title::template(&text)
    } else {
        Title::fixed(&text)
    }
}

/// The rows of a table written as a tagged template, after its heading.
fn template_rows<'t>(reader: &mut Reader<'t>, test: Node<'t>, table: Node<'t>) {
    let lines = table.string_content().lines().zip(table.line()..);
    for (row, line) in lines.filter(|(row, _)| row.contains("${")) {
        let cells = row.split('|').map(|cell| {
            cell.trim()
                .trim_start_matches("${")
                .trim_end_matches('}')
                .trim()
                .trim_matches(['"', '\''])
        });
        let mut words: Vec<_> = cells.map(|cell| Word::value(cell.bytes())).collect();
        let key = words
            .iter()
            .fold(0_u64, |key, word| key.rotate_left(7) ^ word.bits());
        words.sort_unstable();
        words.dedup();
        if let Some(claim) = reader.claim(
            test,
            ClaimKind::Row {
                drives: test.bytes(),
            },
            key,
            &[],
        ) {
            (claim.line, claim.text, claim.words) = (line, row.trim().to_owned(), words);
        }
    }
}

/// Records each matcher of `expect(subject).to.be.a('string').and.equal(value)`.
fn matchers<'t>(
    reader: &mut Reader<'t>,
    node: Node<'t>,
    subject: Option<Node<'t>>,
    links: &[Link<'t>],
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
            let operands: Vec<_> = subject.into_iter().chain(link.arguments()).collect();
            reader.assertion(node, Form::named(link.name).unless(holds), &operands);
        }
    }
}

/// Records supertest's `.expect(200, 'body', done)`, where it stands in its chain.
fn response_expectation<'t>(reader: &mut Reader<'t>, chain: Node<'t>, link: Link<'t>) {
    let mut arguments = link.arguments();
    arguments
        .retain(|argument| !argument.is_function() && !matches!(argument.text(), "done" | "cb"));
    let extents: Vec<_> = arguments.iter().map(|argument| argument.extent()).collect();
    let (Some(first), block) = (arguments.first(), reader.place(chain).block) else {
        return;
    };
    // A function's result is a helper, whose call is recorded where it is made.
    if first.is_call() && arguments.len() == 1 {
        return;
    }
    reader.record(chain, Form::Equal, super::Strength::Exact, &extents, false);
    if let Some(claim) = reader.blocks[block].claims.last_mut() {
        let texts: Vec<_> = arguments.iter().map(|argument| argument.text()).collect();
        (claim.line, claim.offset) = (first.line(), first.bytes().start);
        claim.text = super::reader::one_line(&format!(".expect({})", texts.join(", ")));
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

/// `if (wrong) throw` is an assertion in a test's own body, and part of the scenery in a callback.
fn throw<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    let branch = if node.parent().kind() == "statement_block" {
        node.parent()
    } else {
        node
    };
    let condition = branch
        .parent()
        .field("condition")
        .filter(|_| branch.role() == "consequence");
    let passes_on = node.first().is_some_and(Node::is_name);
    match condition {
        Some(condition) if !passes_on && reader.place(node).functions == 1 => {
            reader.condition(node, condition, false)
        }
        _ => reader.implied(node),
    }
}
