//! Conditions that only ask whether the file is loaded as CommonJS.

use tree_sitter::Node;

use super::OutlineReader;
use super::nodes::{string_value, unwrapped};
use crate::outline::MAX_NESTING;

impl<'t> OutlineReader<'_, 't> {
    /// Whether a condition holds under Node, where the text decides that.
    pub(super) fn truth(&self, condition: Node<'t>, depth: usize) -> Option<bool> {
        let node = Some(unwrapped(condition)).filter(|_| depth < MAX_NESTING)?;
        let field = |name| node.child_by_field_name(name);
        match self.store.text(node) {
            "0" | "false" => return Some(false),
            "module" | "exports" | "module.exports" if self.is_commonjs() => return Some(true),
            _ => {}
        }
        match field("operator")?.kind() {
            "!" => self.truth(field("argument")?, depth + 1).map(|it| !it),
            operator @ ("&&" | "||") => match self.truth(field("left")?, depth + 1)? {
                left if left == (operator == "||") => Some(left),
                _ => self.truth(field("right")?, depth + 1),
            },
            operator @ ("==" | "===" | "!=" | "!==") => {
                let is_equal = self.constant(field("left")?)? == self.constant(field("right")?)?;
                Some(is_equal == operator.starts_with('='))
            }
            _ => None,
        }
    }

    fn is_commonjs(&self) -> bool {
        self.variables.get("module") == Some(&self.module)
    }

    fn constant(&self, node: Node<'t>) -> Option<&str> {
        if self.store.field(node, "operator") != Some("typeof") {
            return string_value(node, self.store.source);
        }
        match self
            .store
            .text(unwrapped(node.child_by_field_name("argument")?))
        {
            "module" | "exports" | "module.exports" if self.is_commonjs() => Some("object"),
            "require" if self.is_commonjs() => Some("function"),
            name @ ("define" | "window") if !self.variables.contains_key(name) => Some("undefined"),
            _ => None,
        }
    }
}
