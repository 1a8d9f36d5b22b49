//! `import` statements and `__all__`.

use std::collections::HashSet;

use tree_sitter::Node;

use super::OutlineReader;
use crate::outline::{Import, Shape, StarNames, Value, ValueId};
use crate::walk::{child_of_kind, descend, parts};

impl<'s> OutlineReader<'s> {
    fn module_named(&mut self, name: &str) -> ValueId {
        let dotted = name.trim_start_matches(['.', ' ']);
        let dots = name[..name.len() - dotted.len()].matches('.').count();
        self.store
            .add(Value::Import(Import::Python(dots, dotted.to_owned())))
    }

    pub(super) fn import(&mut self, statement: Node<'_>) {
        let from = self
            .store
            .field(statement, "module_name")
            .map(|name| self.module_named(name));
        if let (Some(of), Some(_)) = (from, child_of_kind(statement, "wildcard_import")) {
            let mut star = self.store.add(Value::Star {
                of,
                is_private: false,
            });
            if !self.shadowed.is_empty() {
                let nothing = self.store.object(Shape::Inert("a module"));
                star = self.store.add(Value::OneOf(vec![star, nothing]));
            }
            return self.store.spread(self.scope, star);
        }
        for imported in statement.children_by_field_name("name", &mut statement.walk()) {
            let name = self
                .store
                .field(imported, "name")
                .unwrap_or(self.store.text(imported));
            let alias = self.store.field(imported, "alias");
            let package = name.split('.').next().unwrap_or(name);
            let value = match from {
                Some(module) => self.store.add(Value::Member(module, name.to_owned())),
                None => self.module_named(if alias.is_some() { name } else { package }),
            };
            if alias.unwrap_or(name) == "__all__" {
                self.star_names = StarNames::AtLeast(HashSet::new());
            }
            self.bind(alias.unwrap_or(package), value);
        }
    }

    /// The text of a string literal that has no substitution.
    pub(super) fn plain_string(&self, node: Node<'_>) -> Option<&'s str> {
        match parts(node)[..] {
            [_, content, _] if content.kind() == "string_content" => Some(self.store.text(content)),
            _ => None,
        }
    }

    /// Adds the names in an expression to `__all__`, or starts it anew with them.
    pub(super) fn list_star_names(&mut self, expression: Node<'_>, replaces: bool) {
        let (mut names, mut is_complete) =
            match std::mem::replace(&mut self.star_names, StarNames::Public) {
                StarNames::Exactly(names) if !replaces => (names, true),
                StarNames::AtLeast(names) if !replaces => (names, false),
                _ => (HashSet::new(), replaces),
            };
        let is_certain = self.shadowed.is_empty();
        descend(expression, |node, _| {
            match (node.kind(), self.plain_string(node)) {
                ("string", Some(name)) if is_certain => _ = names.insert(name.to_owned()),
                ("list" | "tuple" | "expression_list" | "parenthesized_expression", _) => {
                    return true;
                }
                ("binary_operator", _) if self.store.field(node, "operator") == Some("+") => {
                    return true;
                }
                _ => is_complete &= !node.is_named() || node.is_extra(),
            }
            false
        });
        self.star_names = if is_complete && is_certain {
            StarNames::Exactly(names)
        } else {
            StarNames::AtLeast(names)
        };
    }
}
