//! The ways in which Python code changes a namespace or a signature without a plain assignment.

use tree_sitter::Node;

use super::OutlineReader;
use crate::outline::builder::{COMPUTED, REASSIGNED};
use crate::outline::{StarNames, Value, ValueId};
use crate::walk::{descend, parts};

/// Attributes that `inspect.signature` reads.
const SIGNATURE_ATTRIBUTES: &[&str] = &[
    "__code__",
    "__defaults__",
    "__kwdefaults__",
    "__signature__",
    "__wrapped__",
];

const REWRITTEN: &str = "the module rewrites its own namespace";

impl OutlineReader<'_> {
    /// Takes account of an expression that runs now, or of a function that may run later.
    pub(super) fn may_run(&mut self, root: Node<'_>, is_function: bool) {
        let text = self.store.text(root);
        if is_function
            && !["global", "exec(", "sys.modules"]
                .iter()
                .any(|it| text.contains(it))
        {
            return;
        }
        descend(root, |node, _| {
            match node.kind() {
                "global_statement" => {
                    let line = node.start_position().row + 1;
                    self.volatile.extend(
                        parts(node)
                            .into_iter()
                            .map(|name| (self.store.text(name), line)),
                    );
                }
                "named_expression" if !is_function => {
                    let unknown = self.store.unknown(COMPUTED);
                    self.bind(self.store.field(node, "name").unwrap_or_default(), unknown);
                }
                "subscript" if self.store.text(node).starts_with("sys.modules[__name__]") => {
                    self.rewrite_namespace(is_function)
                }
                "call" => self.called(node, is_function),
                _ => {}
            }
            true
        });
    }

    fn called(&mut self, call: Node<'_>, in_function: bool) {
        let arguments = call
            .child_by_field_name("arguments")
            .map(parts)
            .unwrap_or_default();
        match (
            self.store.field(call, "function").unwrap_or_default(),
            &arguments[..],
        ) {
            // Only read, as in `for name in globals()`.
            (_, [])
                if self
                    .store
                    .source
                    .get(..call.start_byte())
                    .is_some_and(|it| it.ends_with(" in ")) => {}
            ("globals", []) | ("exec", [_]) => self.rewrite_namespace(in_function),
            _ if in_function => {}
            ("locals" | "vars", []) => self.rewrite_namespace(false),
            ("__all__.append" | "__all__.extend", &[names]) => self.list_star_names(names, false),
            (callee, _) if callee.starts_with("__all__.") && callee != "__all__.sort" => {
                self.star_names = StarNames::AtLeast(Default::default());
            }
            ("setattr", &[object, name, ..]) if object.kind() == "identifier" => {
                let object = self.variable(self.store.text(object));
                let unknown = self.store.unknown(REASSIGNED);
                self.set_attribute(object, self.plain_string(name), unknown);
            }
            ("update_wrapper" | "functools.update_wrapper", &[wrapper, ..])
                if wrapper.kind() == "identifier" =>
            {
                let wrapper = self.variable(self.store.text(wrapper));
                self.store
                    .obscure(wrapper, "it takes on the signature of what it wraps");
            }
            _ => {}
        }
    }

    /// A function that reaches the namespace is taken to add names, and the top level to replace any.
    fn rewrite_namespace(&mut self, in_function: bool) {
        if in_function {
            self.store.open(self.module, REWRITTEN)
        } else {
            self.store.cloud(self.module, REWRITTEN)
        }
    }

    pub(super) fn set_attribute(&mut self, object: ValueId, name: Option<&str>, value: ValueId) {
        match name {
            Some(name) if SIGNATURE_ATTRIBUTES.contains(&name) => self
                .store
                .obscure(object, "its signature is changed after it is defined"),
            Some("__doc__" | "__module__" | "__name__" | "__qualname__") => {}
            Some(name) => {
                let value = if self.shadowed.is_empty() {
                    value
                } else {
                    self.store.add(Value::Unknown(REASSIGNED.into()))
                };
                self.store.set(object, name, value);
            }
            None => self
                .store
                .cloud(object, "an attribute is set under a computed name"),
        }
    }
}
