//! Reads the items of a Rust file from its syntax tree.

use super::attribute::Attribute;
use super::doctest::doctests;
use super::imports::{UseEnding, UsePath, use_paths};
use super::items::{ImportedName, Item, ItemKind, Items};
use crate::flat::{FlatTree, Node};
use crate::parse::parse;
use crate::{Language, ParseError};

/// How deeply modules are followed into each other.
const MAX_NESTING: usize = 64;

/// Reads the items of a Rust file.
pub fn read_items(source: &str) -> Result<Items, ParseError> {
    let parsed = parse(Language::Rust, source.as_bytes())?;
    let mut items = items_of(&FlatTree::new(&parsed, source));
    for item in items
        .items
        .iter_mut()
        .filter(|item| item.kind == ItemKind::Use)
    {
        let declaration = parsed
            .root_node()
            .descendant_for_byte_range(item.start, item.bytes.end);
        let paths = declaration
            .into_iter()
            .flat_map(|declaration| use_paths(declaration, source));
        item.imports = paths.filter_map(imported_name).collect();
    }
    Ok(items)
}

/// The items of a parsed file, without their imports.
pub(crate) fn items_of(tree: &FlatTree<'_>) -> Items {
    let root = tree.node(0);
    let mut file = item(root, ItemKind::Module, Some(root));
    (file.bytes, file.body) = (0..tree.source.len(), Some(0..tree.source.len()));
    let mut items = Items {
        items: vec![file],
        test_switches: Vec::new(),
    };
    // The list of each open item, and that item's index.
    let mut open = vec![(root, 0)];
    let mut test_code_until = if items.items[0].test_only {
        usize::MAX
    } else {
        0
    };
    for node in tree.nodes().skip(1) {
        while open
            .pop_if(|(list, _)| list.extent().end <= node.at)
            .is_some()
        {}
        let Some(&(list, parent)) = open.last() else {
            break;
        };
        if node.parent().at == list.at
            && let Some(kind) = kind_of(node)
        {
            let body = node.field("body").filter(|body| {
                body.kind().ends_with("_list")
                    && body.text().starts_with('{')
                    && open.len() < MAX_NESTING
            });
            let found = Item {
                parent: Some(parent),
                ..item(node, kind, body)
            };
            if found.test_only && kind != ItemKind::Member {
                test_code_until = test_code_until.max(node.extent().end);
            }
            open.extend(body.map(|body| (body, items.items.len())));
            items.items.push(found);
        } else if node.at >= test_code_until
            && let Some(text) = test_switch(node)
        {
            items.test_switches.push((node.line(), text));
        }
    }
    items
}

/// The code that `cfg!(test)` or an attribute makes differ under test, unless it is a test-only item.
fn test_switch(node: Node<'_>) -> Option<String> {
    if node.kind() == "macro_invocation" && node.field_text("macro") == "cfg" {
        return node
            .inside()
            .any(|part| part.is_name() && part.text() == "test")
            .then(|| node.excerpt());
    }
    let attribute = Attribute::new(
        Some(node)
            .filter(|node| node.kind() == "attribute_item")?
            .text(),
    );
    let target = std::iter::successors(node.next(), |next| next.next())
        .take(64)
        .find(|next| next.kind() != "attribute_item" && !next.kind().ends_with("comment"))?;
    let is_item = matches!(node.parent().kind(), "source_file" | "declaration_list")
        || target.kind() == "use_declaration";
    let heading_end = target.bytes().start + target.text().lines().next().map_or(0, str::len);
    (attribute.depends_on_test() && !(is_item && attribute.requires_test()))
        .then(|| format!("{} {}", node.excerpt(), target.excerpt_until(heading_end)))
}

fn kind_of(node: Node<'_>) -> Option<ItemKind> {
    Some(match node.kind() {
        "mod_item" => ItemKind::Module,
        "impl_item" => ItemKind::Implementation,
        "use_declaration" | "extern_crate_declaration" => ItemKind::Use,
        "macro_invocation" | "expression_statement" => ItemKind::MacroCall,
        "field_declaration" | "enum_variant" => ItemKind::Member,
        "attribute_item" | "inner_attribute_item" => return None,
        "macro_definition" | "associated_type" => ItemKind::Definition,
        other => return other.ends_with("_item").then_some(ItemKind::Definition),
    })
}

fn item(node: Node<'_>, kind: ItemKind, body: Option<Node<'_>>) -> Item {
    let mut leading = preamble(node);
    let start = leading.first().unwrap_or(&node).bytes().start;
    leading.extend(
        body.into_iter()
            .flat_map(Node::children)
            .filter(|&child| is_inner(child)),
    );
    let semicolon = node
        .next()
        .filter(|next| kind == ItemKind::MacroCall && next.text() == ";");
    let mut item = Item {
        kind,
        name: name_of(node).to_owned(),
        implements: node.field_text("trait").split_whitespace().collect(),
        parent: None,
        line: node.line(),
        bytes: start..semicolon.unwrap_or(node).bytes().end,
        start: node.bytes().start,
        body: body.map(|body| {
            body.bytes().start + 1
                ..body
                    .bytes()
                    .end
                    .saturating_sub(1)
                    .max(body.bytes().start + 1)
        }),
        test_only: kind == ItemKind::MacroCall && declares_tests(node),
        visibility: node
            .first()
            .filter(|first| first.kind() == "visibility_modifier")
            .map_or("", Node::text)
            .to_owned(),
        conditions: String::new(),
        path: None,
        docs: Vec::new(),
        doctests: Vec::new(),
        imports: Vec::new(),
    };
    let mut lines = Vec::new();
    for part in leading {
        let attribute = Attribute::new(part.text());
        let string = part
            .inside()
            .filter(|inner| inner.is_string())
            .last()
            .map(Node::string_content);
        let text = if part.kind().ends_with("comment") {
            Some(comment_text(part))
        } else if attribute.applies_only_docs() {
            // Fences come in pairs, as "```" with a feature and "```ignore" without it. A run shows
            // whether one applied, but not whether a line of code did.
            let may_hold =
                attribute.holds(true) != Some(false) && !attribute.arguments().starts_with("not(");
            if !(may_hold && string.is_some_and(|it| it.contains("```"))) {
                item.docs.push(part.bytes());
                continue;
            }
            string
        } else {
            string.filter(|_| {
                attribute.is("doc")
                    && part
                        .first()
                        .and_then(|inner| inner.field("value"))
                        .is_some_and(Node::is_string)
            })
        };
        if let Some(text) = text {
            // Stars are a margin only if every line has one. Otherwise they are Markdown.
            let below_first = text.lines().skip(1).map(str::trim_start);
            let starred = part.kind() == "block_comment"
                && (below_first.filter(|line| !line.is_empty())).all(|line| line.starts_with('*'));
            let unstarred = text.split('\n').map(|line| {
                line.trim_start()
                    .strip_prefix('*')
                    .filter(|_| starred)
                    .unwrap_or(line)
            });
            lines.extend(unstarred.zip(part.line()..));
            item.docs.push(part.bytes());
        } else if attribute.is("path") {
            item.path = attribute.path().map(str::to_owned);
        } else if attribute.declares_test() && node.kind() == "function_item" {
            (item.kind, item.test_only) = (ItemKind::Test, true);
        } else if attribute.is("cfg") {
            item.test_only |= attribute.requires_test();
            item.conditions.push_str(part.text());
        }
    }
    item.doctests = doctests(&lines);
    item
}

/// Whether a macro is given test functions and nothing public, as `proptest!` is.
fn declares_tests(call: Node<'_>) -> bool {
    let tokens = call.inside().find(|part| part.kind() == "token_tree");
    tokens.is_some_and(|tokens| {
        tokens
            .children()
            .any(|part| part.kind() == "token_tree" && Attribute::new(part.text()).is("test"))
            && tokens.parts().all(|part| part.text() != "pub")
    })
}

fn comment_text(comment: Node<'_>) -> &str {
    let text = comment.text().get(3..).unwrap_or("");
    if comment.kind() == "block_comment" {
        text.trim_end_matches("*/")
    } else {
        text.trim_end_matches(['\r', '\n'])
    }
}

fn name_of(node: Node<'_>) -> &str {
    match node.kind() {
        "source_file" | "use_declaration" => "",
        "impl_item" => {
            let target = node
                .field("type")
                .map(|target| target.field("type").unwrap_or(target));
            target.map_or("", |target| {
                target
                    .text()
                    .split('<')
                    .next()
                    .and_then(|path| path.rsplit("::").next())
                    .unwrap_or("")
            })
        }
        "macro_invocation" | "expression_statement" => node
            .inside()
            .find(|part| part.is_name())
            .map_or("", Node::text),
        _ => node.field_text("name"),
    }
}

fn imported_name(path: UsePath<'_>) -> Option<ImportedName> {
    let UsePath {
        mut segments,
        alias,
        ending,
    } = path;
    match ending {
        UseEnding::Unread => return None,
        UseEnding::Glob => segments.push("*"),
        UseEnding::Name | UseEnding::Module => {}
    }
    // A trait that is imported as `_` is still known by its own name.
    let name = alias
        .filter(|&alias| alias != "_")
        .or(segments.last().copied())?;
    let renaming = alias.map_or(String::new(), |alias| format!(" as {alias}"));
    Some(ImportedName {
        name: name.to_owned(),
        path: segments.join("::") + &renaming,
    })
}

/// The attributes and doc comments before a node, in source order.
pub(crate) fn preamble(node: Node<'_>) -> Vec<Node<'_>> {
    let leads = |before: &Node<'_>| {
        before.kind() == "attribute_item"
            || before.kind().ends_with("comment") && !is_inner(*before)
    };
    let mut found: Vec<_> = std::iter::successors(node.previous(), |before| before.previous())
        .take_while(leads)
        .collect();
    found.reverse();
    found
}

/// Whether a node is an attribute or doc comment of the module that it is in.
fn is_inner(node: Node<'_>) -> bool {
    node.kind() == "inner_attribute_item"
        || node.kind().ends_with("comment") && node.text().get(2..3) == Some("!")
}
