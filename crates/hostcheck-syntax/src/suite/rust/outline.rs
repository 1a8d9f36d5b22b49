//! The items of a Rust file, with what it takes to move tests between revisions of it.

use std::ops::Range;

use super::attribute::{Attribute, is_inner, preamble};
use super::doctest::{Doctest, doctests};
use crate::parse::parse;
use crate::suite::reader::one_line;
use crate::suite::tree::{Node, Tree};
use crate::{Language, ParseError};

/// How deeply modules are followed into each other.
const MAX_NESTING: usize = 64;

/// The items of a Rust file.
#[derive(Clone, Debug)]
pub struct Outline {
    /// The file as a module, then its items in source order.
    pub items: Vec<Item>,
    /// The line and text of each place where production code asks whether it is under test.
    pub test_switches: Vec<(u32, String)>,
}

/// The kinds of [`Item`] that matter to tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    /// A module, with or without a body.
    Module,
    /// An `impl` block.
    Implementation,
    /// A function that the test harness runs.
    Test,
    /// A `use` declaration.
    Use,
    /// A call of a macro.
    MacroCall,
    /// A field or a variant.
    Member,
    /// Any other function, type, trait, constant or macro.
    Definition,
}

/// A name that a `use` declaration brings in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// The name, or `*`.
    pub name: String,
    /// The declaration for it alone, without `use` and `;`.
    pub path: String,
}

/// An item, with its attributes and documentation.
#[derive(Clone, Debug)]
pub struct Item {
    /// What it is.
    pub kind: ItemKind,
    /// Its name; for an `impl` block, its type's.
    pub name: String,
    /// For an `impl` block, the trait.
    pub implements: String,
    /// The index of the item around it.
    pub parent: Option<usize>,
    /// The line that names it, from 1.
    pub line: u32,
    /// All of it, from its first attribute.
    pub bytes: Range<usize>,
    /// Where it starts after its attributes.
    pub start: usize,
    /// What lies between its braces, if it holds items.
    pub body: Option<Range<usize>>,
    /// Whether it is compiled only for tests, by its own attributes.
    pub test_only: bool,
    /// Its visibility, as written.
    pub visibility: String,
    /// Its `cfg` attributes, as written.
    pub conditions: String,
    /// The value of its `#[path]`.
    pub path: Option<String>,
    /// Its doc comments and literal `#[doc]` attributes.
    pub docs: Vec<Range<usize>>,

    /// The examples in its documentation.
    pub doctests: Vec<Doctest>,
    /// What it imports.
    pub imports: Vec<Import>,
}

impl Outline {
    /// The items around an item, outermost first and ending with itself, without the file.
    pub fn ancestry(&self, item: usize) -> Vec<&Item> {
        let mut chain: Vec<_> = std::iter::successors(Some(&self.items[item]), |item| {
            Some(&self.items[item.parent?])
        })
        .collect();
        chain.pop();
        chain.reverse();
        chain
    }

    /// An item's path inside its file, such as `Cart::total`.
    pub fn path_of(&self, item: usize) -> String {
        self.ancestry(item)
            .iter()
            .map(|item| item.name.as_str())
            .collect::<Vec<_>>()
            .join("::")
    }
}

/// Reads the items of a Rust file.
pub fn rust_outline(source: &str) -> Result<Outline, ParseError> {
    let parsed = parse(Language::Rust, source.as_bytes())?;
    Ok(outline(&Tree::new(&parsed, source)))
}

pub(super) fn outline(tree: &Tree<'_>) -> Outline {
    let root = tree.node(0);
    let mut file = item(root, ItemKind::Module, Some(root));
    (file.bytes, file.body) = (0..tree.source.len(), Some(0..tree.source.len()));
    let mut outline = Outline {
        items: vec![file],
        test_switches: Vec::new(),
    };
    // The list of each open item, and that item's index.
    let mut open = vec![(root, 0)];
    let mut test_code_until = if outline.items[0].test_only {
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
            open.extend(body.map(|body| (body, outline.items.len())));
            outline.items.push(found);
        } else if node.at >= test_code_until
            && let Some(text) = test_switch(node)
        {
            outline.test_switches.push((node.line(), text));
        }
    }
    outline
}

/// The code that `cfg!(test)` or an attribute makes differ under test, unless it is a test-only item.
fn test_switch(node: Node<'_>) -> Option<String> {
    if node.kind() == "macro_invocation" && node.field_text("macro") == "cfg" {
        return node
            .inside()
            .any(|part| part.is_name() && part.text() == "test")
            .then(|| one_line(node.text()));
    }
    let attribute = Attribute::of(Some(node).filter(|node| node.kind() == "attribute_item")?);
    let target = std::iter::successors(node.next(), |next| next.next())
        .take(64)
        .find(|next| next.kind() != "attribute_item" && !next.kind().ends_with("comment"))?;
    let is_item = matches!(node.parent().kind(), "source_file" | "declaration_list")
        || target.kind() == "use_declaration";
    let heading = target.text().lines().next().unwrap_or("");
    (attribute.depends_on_test() && !(is_item && attribute.requires_test()))
        .then(|| one_line(&format!("{} {heading}", node.text())))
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
        imports: node.field("argument").map(imports).unwrap_or_default(),
    };
    let mut lines = Vec::new();
    for part in leading {
        let attribute = Attribute::of(part);
        let string = part
            .inside()
            .filter(|inner| inner.is_string())
            .last()
            .map(Node::string_content);
        let text = if part.kind().ends_with("comment") {
            Some(comment_text(part))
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
            let starred = part.kind() == "block_comment";
            let unstarred = text.split('\n').map(|line| {
                line.trim_start()
                    .strip_prefix('*')
                    .filter(|_| starred)
                    .unwrap_or(line)
            });
            lines.extend(unstarred.zip(part.line()..));
            item.docs.push(part.bytes());
        } else if attribute.is("path") {
            item.path = string.map(str::to_owned);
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
            .any(|part| part.kind() == "token_tree" && Attribute::of(part).is("test"))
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

fn imports(tree: Node<'_>) -> Vec<Import> {
    let (mut pending, mut found) = (vec![(String::new(), tree)], Vec::new());
    while let Some((prefix, node)) = pending.pop() {
        match node.kind() {
            "use_list" => pending.extend(node.children().map(|child| (prefix.clone(), child))),
            "scoped_use_list" if prefix.len() < 1024 => {
                pending.extend(
                    node.field("list")
                        .map(|list| (format!("{prefix}{}::", node.field_text("path")), list)),
                );
            }
            _ => {
                let path = format!(
                    "{prefix}{}",
                    node.text().split_whitespace().collect::<Vec<_>>().join(" ")
                )
                .replace("::self", "::\0");
                let path = path
                    .replace("::\0 as", " as")
                    .trim_end_matches("::\0")
                    .replace('\0', "self");
                let name = path
                    .trim_end_matches(" as _")
                    .rsplit([':', ' '])
                    .next()
                    .unwrap_or("")
                    .to_owned();
                found.push(Import { name, path });
            }
        }
    }
    found.reverse();
    found
}
