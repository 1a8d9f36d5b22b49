//! Rust: the items of a module, in any order.
//!
//! A function and a module may share a name, so the names of modules and types end in `::`.

mod attributes;
mod paths;

use std::collections::BTreeMap;

use tree_sitter::Node;

use super::builder::{BROKEN_SIGNATURE, Builder, COMPUTED, TOO_DEEP, sound_parameters};
use super::{Dialect, Import, MAX_NESTING, Outline, Shape, Signature, Value, ValueId};
use crate::walk::{child_of_kind, parts};
use attributes::{ItemAttributes, with_attributes};

/// Macros of the standard library and its neighbours that define no function.
const INERT_MACROS: &[&str] = &["bitflags", "compile_error", "lazy_static", "thread_local"];

struct OutlineReader<'s> {
    store: Builder<'s>,
    /// The file's module, then the inline modules around the current item, with their names.
    modules: Vec<(ValueId, &'s str)>,
}

/// The bindings of each name in a module or a type.
type BindingsByName = BTreeMap<String, Vec<NameBinding>>;

struct NameBinding {
    value: ValueId,
    /// A `use` may turn out to bind nothing in this namespace.
    is_import: bool,
    is_conditional: bool,
}

pub(super) fn outline(mut store: Builder<'_>, items: &[Node<'_>]) -> Outline {
    let root = store.object(Shape::Inert("a module"));
    let mut reader = OutlineReader {
        store,
        modules: vec![(root, "")],
    };
    reader.module(root, items);
    reader.store.finish(root, Dialect::Rust, &["::*"])
}

impl<'s> OutlineReader<'s> {
    fn module(&mut self, module: ValueId, items: &[Node<'_>]) {
        let (mut names, mut types, mut impls) =
            (BindingsByName::new(), BTreeMap::new(), Vec::new());
        for (item, attributes) in with_attributes(items, self.store.source) {
            self.store.move_to(item);
            let name = self.name_of(item);
            let is_public = self.is_public(item);
            let (suffix, value) = match item.kind() {
                "function_item" => ("", self.function(item)),
                "const_item" | "static_item" => ("", self.constant(item)),
                "mod_item" => ("::", self.child_module(item, name, &attributes)),
                "struct_item" | "enum_item" | "union_item" | "type_item" | "trait_item" => {
                    let object = self.type_item(item);
                    types.insert(name, object);
                    ("::", object)
                }
                "use_declaration" => {
                    self.import(
                        module,
                        item,
                        is_public,
                        attributes.is_conditional,
                        &mut names,
                    );
                    continue;
                }
                "foreign_mod_item" => {
                    self.functions_in(item, None, attributes.is_conditional, &mut names);
                    continue;
                }
                "impl_item" => {
                    impls.push((item, attributes.is_conditional));
                    continue;
                }
                _ => {
                    self.note_macro(module, item);
                    continue;
                }
            };
            let value = self.visible(value, is_public);
            let binding = NameBinding {
                value,
                is_import: false,
                is_conditional: attributes.is_conditional,
            };
            names
                .entry(format!("{name}{suffix}"))
                .or_default()
                .push(binding);
        }
        self.bind_all(module, names);
        self.methods(module, &types, &impls);
    }

    fn note_macro(&mut self, module: ValueId, item: Node<'_>) {
        let call = child_of_kind(item, "macro_invocation")
            .filter(|_| item.kind() == "expression_statement")
            .unwrap_or(item);
        let name = self
            .store
            .field(call, "macro")
            .and_then(|path| path.rsplit("::").next());
        if name.is_some_and(|name| !INERT_MACROS.contains(&name)) {
            self.store.open(module, "a macro may define it");
        }
    }

    /// Gives each type the functions of its `impl` blocks. An inherent one hides a trait's.
    fn methods(
        &mut self,
        module: ValueId,
        types: &BTreeMap<&str, ValueId>,
        impls: &[(Node<'_>, bool)],
    ) {
        let mut methods: BTreeMap<(bool, &str), BindingsByName> = BTreeMap::new();
        for &(block, is_conditional) in impls {
            let target = self
                .store
                .field(block, "type")
                .and_then(|it| it.split('<').next())
                .unwrap_or_default();
            let is_inherent = block.child_by_field_name("trait").is_none();
            let names = methods.entry((is_inherent, target)).or_default();
            self.functions_in(block, (!is_inherent).then_some(true), is_conditional, names);
        }
        for ((is_inherent, target), names) in methods {
            let Some(&object) = types.get(target) else {
                continue;
            };
            for name in names.keys().filter(|_| is_inherent) {
                let hint = self.store.unknown(format!(
                    "only a method has this name; to mean it, write `{target}::{name}`"
                ));
                self.store.set(module, &format!(".{name}"), hint);
            }
            self.bind_all(object, names);
        }
    }

    fn functions_in(
        &mut self,
        block: Node<'_>,
        is_public: Option<bool>,
        is_conditional: bool,
        names: &mut BindingsByName,
    ) {
        let items = block
            .child_by_field_name("body")
            .map(parts)
            .unwrap_or_default();
        for (item, attributes) in with_attributes(&items, self.store.source) {
            if matches!(item.kind(), "function_item" | "function_signature_item") {
                let function = self.function(item);
                let value = self.visible(function, is_public.unwrap_or(self.is_public(item)));
                let binding = NameBinding {
                    value,
                    is_import: false,
                    is_conditional: is_conditional || attributes.is_conditional,
                };
                names
                    .entry(self.name_of(item).to_owned())
                    .or_default()
                    .push(binding);
            }
        }
    }

    fn bind_all(&mut self, object: ValueId, names: BindingsByName) {
        for (name, bindings) in names {
            let values = |is_import, is_conditional| -> Vec<_> {
                let alike = bindings.iter().filter(|it| {
                    it.is_conditional == is_conditional
                        && (is_conditional || it.is_import == is_import)
                });
                alike.map(|it| it.value).collect()
            };
            let (items, mut options, mut conditional) = (
                values(false, false),
                values(true, false),
                values(false, true),
            );
            let value = if items.is_empty() {
                // Several conditional bindings are taken to cover the configurations between them.
                if conditional.len() == 1 {
                    conditional.push(self.store.add(Value::Absent));
                }
                options.extend(
                    (!conditional.is_empty()).then(|| self.store.add(Value::OneOf(conditional))),
                );
                Value::FirstOf(options)
            } else {
                Value::OneOf(items)
            };
            let value = self.store.add(value);
            self.store.set(object, &name, value);
        }
    }

    fn name_of(&self, item: Node<'_>) -> &'s str {
        self.store
            .field(item, "name")
            .unwrap_or_default()
            .trim_start_matches("r#")
    }

    fn is_public(&self, item: Node<'_>) -> bool {
        child_of_kind(item, "visibility_modifier").is_some_and(|it| self.store.text(it) == "pub")
    }

    fn visible(&mut self, value: ValueId, is_public: bool) -> ValueId {
        if is_public {
            value
        } else {
            self.store.add(Value::Private(value))
        }
    }

    fn function(&mut self, node: Node<'_>) -> ValueId {
        self.store.move_to(node);
        let Some(parameters) = sound_parameters(node) else {
            return self.store.unknown(BROKEN_SIGNATURE);
        };
        let mut signature = Signature::default();
        for parameter in parts(parameters) {
            match parameter.kind() {
                "variadic_parameter" => signature.is_variadic = true,
                "self_parameter" | "attribute_item" => {}
                _ if self.store.field(parameter, "pattern") == Some("self") => {}
                _ => signature.arity += 1,
            }
        }
        if self.store.text(parameters).contains("#[cfg") {
            return self.store.unknown("one of its parameters is conditional");
        }
        self.store.object(Shape::Function(signature))
    }

    fn constant(&mut self, item: Node<'_>) -> ValueId {
        let Some(declared) = item.child_by_field_name("type") else {
            return self.store.unknown(COMPUTED);
        };
        let is_literal = item
            .child_by_field_name("value")
            .is_some_and(|it| it.kind().ends_with("_literal"));
        match declared.kind() {
            "function_type" => self.function(declared),
            kind if is_literal
                || matches!(kind, "primitive_type" | "array_type" | "tuple_type") =>
            {
                self.store.add(Value::Data("a constant"))
            }
            _ => self
                .store
                .unknown("it is a constant whose type may be a function pointer"),
        }
    }

    fn type_item(&mut self, item: Node<'_>) -> ValueId {
        let object = self.store.object(Shape::Inert("a type"));
        self.store.open(
            object,
            "an `impl` block in another module, a trait or a macro may define it",
        );
        if item.kind() == "trait_item" {
            let mut names = BindingsByName::new();
            self.functions_in(item, Some(true), false, &mut names);
            self.bind_all(object, names);
        }
        object
    }

    fn child_module(
        &mut self,
        item: Node<'_>,
        name: &'s str,
        attributes: &ItemAttributes<'_>,
    ) -> ValueId {
        let Some(body) = item.child_by_field_name("body") else {
            if attributes.has_conditional_path {
                return self
                    .store
                    .unknown("the file of its module depends on the configuration");
            }
            let names = self
                .modules
                .iter()
                .skip(1)
                .map(|it| it.1)
                .chain([name])
                .map(str::to_owned)
                .collect();
            return self.store.add(Value::Import(Import::RustChild {
                names,
                path: attributes.path.map(str::to_owned),
            }));
        };
        if self.modules.len() >= MAX_NESTING {
            return self.store.unknown(TOO_DEEP);
        }
        let module = self.store.object(Shape::Inert("a module"));
        self.modules.push((module, name));
        self.module(module, &parts(body));
        self.modules.pop();
        if body.has_error() {
            self.store.open(module, "a syntax error may hide it");
        }
        module
    }
}
