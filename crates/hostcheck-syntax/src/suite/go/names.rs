//! What the names in a Go file stand for.

use std::collections::HashSet;

use crate::flat::{FlatTree, Node};

const MAX_HANDLES: usize = 32;
/// How many nodes of a value are searched for a handle.
const MAX_NODES: usize = 32;

pub(super) struct Names<'t> {
    /// What the file calls its `*testing.T` parameters.
    handles: Vec<&'t str>,
    /// What it calls the assertion libraries, and the objects that `assert.New(t)` makes.
    pub(super) libraries: HashSet<&'t str>,
    /// The receivers of its test methods, which have testify's assertions among their own methods.
    pub(super) suites: HashSet<&'t str>,
    /// The packages that it imports, other than testify's.
    packages: HashSet<&'t str>,
    /// The variables that may hold a handle inside them: parameters, and what was made from a handle.
    holders: HashSet<&'t str>,
}

impl<'t> Names<'t> {
    pub(super) fn new() -> Self {
        Self {
            handles: vec!["t", "tb"],
            libraries: HashSet::from(["assert", "require", "is", "must"]),
            suites: HashSet::from(["s", "suite"]),
            packages: HashSet::new(),
            holders: HashSet::new(),
        }
    }

    pub(super) fn note_parameter(&mut self, parameter: Node<'t>) {
        let name = parameter.field_text("name");
        match parameter.field_text("type") {
            "*testing.T" | "testing.TB" | "*testing.F" => {
                let has_room = self.handles.len() < MAX_HANDLES && !self.handles.contains(&name);
                self.handles.extend(has_room.then_some(name));
            }
            other if other.ends_with(".Assertions") => self.libraries.extend([name]),
            // A type of another package is a benchmark or the like.
            other if !other.contains('.') && !is_for_logging(other) => self.holders.extend([name]),
            _ => {}
        }
    }

    pub(super) fn note_value(&mut self, name: Option<Node<'t>>, value: Option<Node<'t>>) {
        let (Some(name), Some(value)) = (name, value) else {
            return;
        };
        let names = || value.inside().take(MAX_NODES).filter(|it| it.is_name());
        if self.makes_assertions(value) {
            self.libraries.insert(name.text());
        } else if names().any(|it| self.handles.contains(&it.text()))
            && !names().any(|it| is_for_logging(it.text()))
        {
            self.holders.insert(name.text());
        }
    }

    pub(super) fn note_import(&mut self, import: Node<'t>) {
        let path = import.field("path").map_or("", Node::string_content);
        let name = import.field("name").map(Node::text);
        let name = name.or(path.rsplit('/').next());
        match path.ends_with("testify/assert") || path.ends_with("testify/require") {
            true => self.libraries.extend(name),
            false => self.packages.extend(name),
        }
    }

    /// Whether a value is `require.New(t)` or `suite.Require()`.
    pub(super) fn makes_assertions(&self, value: Node<'t>) -> bool {
        match value.callee() {
            Some((Some(owner), "New")) => self.libraries.contains(owner.text()),
            Some((Some(_), "Require" | "Assert")) => value.arguments().is_empty(),
            _ => false,
        }
    }

    pub(super) fn is_handle(&self, node: Node<'t>) -> bool {
        self.handles.contains(&node.text())
            || node.member().is_some_and(|(_, name)| name == "t")
            || node.callee().is_some_and(|(_, name)| name == "T")
    }

    /// Whether a variable with the methods of `*testing.T` may be a test's own wrapper of one. Its
    /// type is often in another file.
    pub(super) fn may_wrap_a_handle(&self, owner: Node<'t>) -> bool {
        self.holders.contains(owner.text())
    }

    pub(super) fn is_package(&self, owner: Node<'t>) -> bool {
        self.packages.contains(owner.text())
    }
}

/// A logger has `Errorf` too, and fails nothing.
fn is_for_logging(name: &str) -> bool {
    name.to_ascii_lowercase().contains("logger")
}

/// The names that only methods have.
pub(super) fn methods<'t>(tree: &'t FlatTree<'t>) -> HashSet<&'t str> {
    let named = |kind| -> HashSet<_> {
        let declarations = tree.node(0).children().filter(|it| it.kind() == kind);
        declarations.map(|it| it.field_text("name")).collect()
    };
    &named("method_declaration") - &named("function_declaration")
}
