//! Where a file's imports, strings, statements and declarations lie.

mod declarations;

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::{Node, Tree};

pub use declarations::{Declaration, DeclarationKind};

use crate::parse::parse;
use crate::walk::{descend, text_of};
use crate::{Language, ParseError};

/// The nodes whose children are statements, or the members of a class.
const BODIES: [&str; 8] = [
    "block",
    "class_body",
    "declaration_list",
    "module",
    "program",
    "source_file",
    "statement_block",
    "statement_list",
];

/// One parsed file of JavaScript, TypeScript, Python, Rust or Go. All positions are in bytes.
pub struct Regions<'s> {
    language: Language,
    source: &'s str,
    tree: Tree,
}

impl<'s> Regions<'s> {
    /// Parses a file. A syntax error spoils only the code around it.
    pub fn new(language: Language, source: &'s str) -> Result<Self, ParseError> {
        let tree = parse(language, source.as_bytes())?;
        Ok(Self {
            language,
            source,
            tree,
        })
    }

    /// The statement that holds `offset`, with its attributes and the comments just above it.
    pub fn statement_at(&self, offset: usize) -> Option<Range<usize>> {
        let root = self.tree.root_node();
        let mut node = root.descendant_for_byte_range(offset, offset + 1)?;
        while let Some(parent) = node.parent().filter(|it| !BODIES.contains(&it.kind())) {
            node = parent;
        }
        let (mut first, mut last) = (node, node);
        while last.kind() == "attribute_item" || last.is_extra() {
            last = last.next_named_sibling()?;
        }
        while let Some(above) = first.prev_named_sibling() {
            let touches = above.end_position().row + 1 >= first.start_position().row;
            if above.kind() != "attribute_item" && !(above.is_extra() && touches) {
                break;
            }
            first = above;
        }
        (node != root).then(|| first.start_byte()..last.end_byte())
    }

    /// The statements that import, in source order. A variable that a `require` fills is one.
    pub fn imports(&self) -> Vec<Range<usize>> {
        let is_required = |declarator: Node<'_>| {
            let call = declarator.child_by_field_name("value");
            let function = call.and_then(|it| it.child_by_field_name("function"));
            function.is_some_and(|it| text_of(it, self.source) == "require")
        };
        self.outermost(|node| match node.kind() {
            "import_declaration" | "import_from_statement" | "import_statement" => true,
            "use_declaration" => true,
            "lexical_declaration" | "variable_declaration" => {
                node.named_children(&mut node.walk()).all(is_required)
            }
            _ => false,
        })
    }

    /// The string literals and regular expressions, in source order.
    pub fn strings(&self) -> Vec<Range<usize>> {
        self.outermost(|node| {
            let kind = node.kind();
            let is_string = kind.ends_with("string") || kind.ends_with("string_literal");
            node.is_named() && (is_string || kind == "regex")
        })
    }

    /// The names that the file declares for other code to use, without local variables.
    pub fn declarations(&self) -> Vec<Declaration> {
        declarations::read(self.language, self.source, self.tree.root_node())
    }

    /// The types that Go code uses and does not declare, each as it is written. A line such as
    /// `var _ Store = &Fake{}` only has the compiler check a type, and uses none.
    pub fn used_types(&self) -> HashSet<&'s str> {
        let (mut used, mut declared) = (HashSet::new(), HashSet::new());
        let text = |node: Node<'_>| &self.source[node.byte_range()];
        descend(self.tree.root_node(), |node, _| {
            let name = || node.child_by_field_name("name").map(text);
            match node.kind() {
                "var_spec" => return name() != Some("_"),
                "type_spec" | "type_alias" => declared.extend(name()),
                "type_identifier" | "qualified_type" => {
                    used.insert(text(node));
                    return false;
                }
                _ => {}
            }
            true
        });
        &used - &declared
    }

    fn outermost(&self, is_wanted: impl Fn(Node<'_>) -> bool) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        descend(self.tree.root_node(), |node, _| {
            let is_wanted = is_wanted(node);
            found.extend(is_wanted.then(|| node.byte_range()));
            !is_wanted
        });
        found
    }
}
