//! The calls that declare tests, groups and hooks.

use super::assertions::is_tap_assertion;
use super::{ChainLink, ScriptReader, parameters};
use crate::flat::Node;
use crate::suite::flow::constant;
use crate::suite::reader::{SuiteReader, suggests_assertion};
use crate::suite::{BlockKind, ClaimKind, Mark, Title, Word};

impl<'t> ScriptReader<'t> {
    /// Opens the test, group or hook that a chain declares.
    pub(super) fn declare(
        &mut self,
        reader: &mut SuiteReader<'t>,
        node: Node<'t>,
        links: &[ChainLink<'t>],
    ) -> bool {
        let Some(last) = links.last() else {
            return false;
        };
        let arguments = last.arguments();
        let has_body = arguments.iter().any(|argument| argument.is_function());
        if has_body && links.len() <= 2 && is_hook(last.name) {
            reader.open(node, BlockKind::Hook, Title::fixed(last.name), None);
            return true;
        }
        let (mut kind, modifiers) = match (
            self.role_of(links[0]),
            links.get(1).and_then(|link| declarer(link.name)),
        ) {
            (Some(kind), _) => (kind, &links[1..]),
            // `/a/.test(() => {})` is called on a value, and not on a runner.
            (None, Some(kind))
                if has_body && links[0].call.is_none() && !links[0].node.is_string() =>
            {
                (kind, &links[2..])
            }
            _ => return false,
        };
        let Some(&name) = arguments.first() else {
            return false;
        };
        let named_alone = name.is_string()
            && (arguments.len() > 1 || matches!(links[0].name, "it" | "xit") || links.len() > 1);
        let in_test = reader.block_kind_at(node) == BlockKind::Test;
        // ava takes a function by name, and then the arguments to call it with.
        let is_avas = reader.modules.get(links[0].name) == Some(&"ava");
        let local_helper = links.len() == 1
            && !is_avas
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
            kind = BlockKind::Group;
        }
        let table = modifiers
            .iter()
            .find(|link| matches!(link.name, "each" | "for"));
        reader.contexts[node.at].looped |= table.is_some();
        // A subtest is handed what its parent was, under whatever name it likes.
        let body = arguments.iter().find(|argument| argument.is_function());
        match body.and_then(|body| parameters(*body).first().copied()) {
            // tap's `({ equal, same }) => …`. With a table, the names are a row's.
            Some(taken) if taken.kind() == "object_pattern" && table.is_none() => {
                let names = taken.children().map(Node::text);
                let asserting = names.filter(|name| is_tap_assertion(name));
                self.assertions.extend(asserting.map(|name| (name, name)));
            }
            Some(handle) if self.handles.contains(links[0].name) => {
                self.handles.insert(handle.text());
            }
            _ => {}
        }
        let spelled = if name.is_function() {
            name.field("name")
        } else {
            Some(name)
        };
        reader.open(node, kind, title(name, table.is_some()), spelled);
        if kind == BlockKind::Group {
            // `describe` says nothing of what is in the group.
            reader.titles.insert(links[0].node.at);
        }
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
}

/// Opens the test that a project's own wrapper declares, as in `atNoon("title", () => { .. })`.
///
/// The wrapper's file may not be among those that are read, so the call must show it: it stands
/// where tests do, has a title and a body, and the body declares no tests of its own.
pub(super) fn declare_through_wrapper<'t>(
    reader: &mut SuiteReader<'t>,
    node: Node<'t>,
    links: &[ChainLink<'t>],
) {
    let ([wrapper] | [ChainLink { call: None, .. }, wrapper]) = links else {
        return;
    };
    let [name, .., body] = wrapper.arguments()[..] else {
        return;
    };
    let among_tests = match reader.block_kind_at(node) {
        BlockKind::File => reader.context(node).functions == 0,
        BlockKind::Group => reader.context(node).functions == 1,
        _ => false,
    };
    let called = || body.inside().filter_map(Node::callee);
    let asserts = |(owner, name): (Option<Node<'_>>, &str)| {
        suggests_assertion(name) || owner.is_some_and(|it| matches!(it.text(), "assert" | "t"))
    };
    let declares = |(owner, name): (Option<Node<'_>>, &str)| {
        declarer(owner.map_or(name, Node::text)).is_some()
    };
    if among_tests
        && node.parent().kind() == "expression_statement"
        && reader.modules.contains_key(links[0].name)
        && name.is_string()
        && body.is_function()
        && called().any(asserts)
        && !called().any(declares)
    {
        reader.open(node, BlockKind::Test, title(name, false), Some(name));
    }
}

pub(super) fn declarer(name: &str) -> Option<BlockKind> {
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
        Some(BlockKind::Test)
    } else if matches!(plain, "describe" | "context" | "suite") || extends("describe") {
        Some(BlockKind::Group)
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

fn marks(links: &[ChainLink<'_>], arguments: &[Node<'_>]) -> Vec<Mark> {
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
fn template_rows<'t>(reader: &mut SuiteReader<'t>, test: Node<'t>, table: Node<'t>) {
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
