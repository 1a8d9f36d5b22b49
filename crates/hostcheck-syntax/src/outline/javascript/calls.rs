//! The calls whose effect is known: `require`, a few of `Object`'s, and the helpers that
//! TypeScript, Babel, SWC, Rollup and esbuild emit for ES module syntax.

use tree_sitter::Node;

use super::OutlineReader;
use super::nodes::{key_name, string_value, unwrapped};
use crate::outline::{Shape, Value, ValueId};
use crate::walk::{first_part, parts};

impl<'s, 't> OutlineReader<'s, 't> {
    pub(super) fn call(&mut self, node: Node<'t>) -> Option<ValueId> {
        let callee = node.child_by_field_name("function")?;
        let arguments = parts(
            node.child_by_field_name("arguments")
                .filter(|it| it.kind() == "arguments")?,
        );
        let name = self.store.text(callee);
        Some(match (name, &arguments[..]) {
            ("require", &[specifier]) => self.module_named(specifier)?,
            ("Object.freeze" | "Object.seal" | "Object.preventExtensions", &[object]) => {
                self.evaluate(object)
            }
            ("Object.create", &[prototype]) if prototype.kind() == "null" => {
                self.store.object(Shape::Inert("an object"))
            }
            ("Object.assign", &[target, ref sources @ ..]) => {
                let target = self.evaluate(target);
                for &source in sources {
                    let source = self.evaluate(source);
                    let copy = self.store.snapshot(source);
                    self.store.spread(target, copy);
                }
                target
            }
            ("Object.defineProperty", &[target, key, descriptor]) => {
                let target = self.evaluate(target);
                if !self.store.text(key).starts_with("Symbol.") {
                    self.define(target, string_value(key, self.store.source), descriptor);
                }
                target
            }
            ("Object.defineProperties", &[target, descriptors])
                if descriptors.kind() == "object" =>
            {
                let target = self.evaluate(target);
                for (key, descriptor) in self.properties(descriptors) {
                    self.define(target, key, descriptor);
                }
                target
            }
            _ if name.starts_with("Object.keys(") => self.copy_loop(callee, &arguments)?,
            _ => self.helper(name.rsplit('.').next()?, &arguments)?,
        })
    }

    fn helper(&mut self, name: &str, arguments: &[Node<'t>]) -> Option<ValueId> {
        Some(match (name, arguments) {
            ("__exportStar" | "_export_star", &[module, target])
            | ("__reExport", &[target, module, ..]) => {
                let (module, target) = (self.evaluate(module), self.evaluate(target));
                self.store.add_glob(target, module, false);
                target
            }
            ("__export" | "_export", &[target, getters]) if getters.kind() == "object" => {
                let target = self.evaluate(target);
                for (key, getter) in self.properties(getters) {
                    let value = self.getter(getter);
                    self.set(target, key, value);
                }
                target
            }
            ("__toCommonJS", &[namespace]) => {
                let (namespace, flag) = (
                    self.evaluate(namespace),
                    self.store.add(Value::Data("a boolean")),
                );
                self.store.set(namespace, "__esModule", flag);
                namespace
            }
            (
                "__importDefault"
                | "__importStar"
                | "__toESM"
                | "_interopRequireDefault"
                | "_interopRequireWildcard"
                | "_interop_require_default"
                | "_interop_require_wildcard",
                &[module, ref as_node_does @ ..],
            ) => {
                let module = self.evaluate(module);
                let namespace = self.store.object(Shape::Inert("a module"));
                let default = self.store.add(Value::Default {
                    of: module,
                    interop: as_node_does.is_empty(),
                });
                self.store.spread(namespace, module);
                self.store.set(namespace, "default", default);
                namespace
            }
            _ => return None,
        })
    }

    /// `Object.keys(module).forEach(…)`, as Babel and Rollup write `export *`.
    fn copy_loop(&mut self, callee: Node<'t>, arguments: &[Node<'t>]) -> Option<ValueId> {
        let body = self.store.text(*arguments.first()?);
        let skips_default = [r#"=== "default" || "#, "!== 'default' && "]
            .iter()
            .any(|it| body.contains(it));
        if self.store.field(callee, "property")? != "forEach"
            || !skips_default
            || !body.contains("hasOwnProperty") && !body.contains("__esModule")
            || !body.contains("exports")
        {
            return None;
        }
        let keys = callee.child_by_field_name("object")?;
        let module = self.evaluate(first_part(keys.child_by_field_name("arguments")?)?);
        let exports = self.variable("exports");
        self.store.add_glob(exports, module, false);
        Some(self.store.add(Value::Data("undefined")))
    }

    /// The names and value nodes of an object literal. A method is its own value.
    fn properties(&self, literal: Node<'t>) -> Vec<(Option<&'s str>, Node<'t>)> {
        let property = |part: Node<'t>| {
            let key = part
                .child_by_field_name("key")
                .or(part.child_by_field_name("name"));
            (
                key.and_then(|key| key_name(key, self.store.source)),
                part.child_by_field_name("value").unwrap_or(part),
            )
        };
        parts(unwrapped(literal))
            .into_iter()
            .map(property)
            .collect()
    }

    fn define(&mut self, target: ValueId, key: Option<&str>, descriptor: Node<'t>) {
        let is_literal = descriptor.kind() == "object";
        let fields = if is_literal {
            self.properties(descriptor)
        } else {
            Vec::new()
        };
        let value = match fields
            .into_iter()
            .find(|(name, _)| matches!(name, Some("value" | "get")))
        {
            Some((Some("value"), value)) => self.evaluate(value),
            Some((_, getter)) => self.getter(getter),
            None => self.store.unknown("its property descriptor is computed"),
        };
        if key.is_none_or(|key| key == "length") {
            self.redefine_length(target);
        }
        self.set(target, key, value);
    }

    pub(super) fn redefine_length(&mut self, target: ValueId) {
        if !matches!(self.store.shape(target), Some(Shape::Inert(_))) {
            self.store.obscure(target, "its `length` may be redefined");
        }
    }
}
