//! Go: the declarations of one file of a package. A method is named `Type.Method`.

use std::collections::HashMap;

use tree_sitter::Node;

use super::builder::{BROKEN_SIGNATURE, Builder, COMPUTED, sound_parameters};
use super::{Dialect, Import, Outline, Shape, Signature, Value, ValueId};
use crate::walk::{descend, first_part, parts};

struct OutlineReader<'s> {
    store: Builder<'s>,
    file: ValueId,
    imports: HashMap<&'s str, &'s str>,
}

pub(super) fn outline(mut store: Builder<'_>, declarations: &[Node<'_>]) -> Outline {
    let file = store.object(Shape::Inert("a package"));
    let mut reader = OutlineReader {
        store,
        file,
        imports: HashMap::new(),
    };
    for &declaration in declarations.iter().filter(|it| !it.is_error()) {
        descend(declaration, |node, _| reader.declare(node));
    }
    reader.store.finish(file, Dialect::Go, &[])
}

impl<'s> OutlineReader<'s> {
    /// Returns whether the node is a group of declarations.
    fn declare(&mut self, node: Node<'_>) -> bool {
        self.store.move_to(node);
        let name = self.store.field(node, "name").unwrap_or_default();
        match node.kind() {
            "function_declaration" => {
                let function = self.function(node);
                self.bind(name, function);
            }
            "method_declaration" => {
                let receiver = node.child_by_field_name("receiver").and_then(first_part);
                let owner = receiver
                    .and_then(|it| self.store.field(it, "type")?.split('[').next())
                    .unwrap_or_default();
                let (owner, function) = (
                    owner.trim_matches(['*', ' ', '(', ')']),
                    self.function(node),
                );
                self.bind(&format!("{owner}.{name}"), function);
                let hint = self.store.unknown(format!(
                    "only a method has this name; to mean it, write `{owner}.{name}`"
                ));
                self.store.set(self.file, &format!(".{name}"), hint);
            }
            "type_spec" | "type_alias" => self.declare_type(name, node),
            "const_spec" | "var_spec" => {
                let values = node
                    .child_by_field_name("value")
                    .map(parts)
                    .unwrap_or_default();
                for (index, name) in node
                    .children_by_field_name("name", &mut node.walk())
                    .filter(Node::is_named)
                    .enumerate()
                {
                    let value = match node.kind() {
                        "const_spec" => self.store.add(Value::Data("a constant")),
                        _ => self
                            .variable(node.child_by_field_name("type"), values.get(index).copied()),
                    };
                    self.bind(self.store.text(name), value);
                }
            }
            "import_spec" => {
                let path = self
                    .store
                    .field(node, "path")
                    .unwrap_or_default()
                    .trim_matches(['"', '`']);
                let is_version = |it: &&str| {
                    it.strip_prefix('v')
                        .is_some_and(|it| it.parse::<u32>().is_ok())
                };
                let last = path.rsplit('/').find(|it| !is_version(it)).unwrap_or(path);
                self.imports
                    .insert(if name.is_empty() { last } else { name }, path);
            }
            kind => return kind.ends_with("_declaration") || kind.ends_with("_spec_list"),
        }
        false
    }

    fn bind(&mut self, name: &str, value: ValueId) {
        let is_exported = name
            .rsplit('.')
            .next()
            .is_some_and(|it| it.starts_with(char::is_uppercase));
        let value = if is_exported {
            value
        } else {
            self.store.add(Value::Private(value))
        };
        self.store.set(self.file, name, value);
    }

    fn function(&mut self, node: Node<'_>) -> ValueId {
        let Some(parameters) = sound_parameters(node) else {
            return self.store.unknown(BROKEN_SIGNATURE);
        };
        let mut signature = Signature::default();
        for group in parts(parameters) {
            if group.kind() == "variadic_parameter_declaration" {
                signature.is_variadic = true;
            } else {
                let names = group
                    .children_by_field_name("name", &mut group.walk())
                    .filter(Node::is_named)
                    .count();
                signature.arity += names.max(1);
            }
        }
        self.store.object(Shape::Function(signature))
    }

    /// A variable's type is fixed, so no later assignment can change its arity.
    fn variable(&mut self, declared: Option<Node<'_>>, value: Option<Node<'_>>) -> ValueId {
        let Some(mut node) = declared.or(value) else {
            return self.store.unknown(COMPUTED);
        };
        if let ("type_instantiation_expression", Some(generic)) = (node.kind(), first_part(node)) {
            node = generic;
        }
        let (package, name) = match node.kind() {
            "function_type" | "func_literal" => return self.function(node),
            "identifier" => (None, self.store.text(node)),
            "selector_expression" => match self
                .store
                .field(node, "operand")
                .and_then(|it| self.imports.get(it))
            {
                Some(&path) => (
                    Some(path.to_owned()),
                    self.store.field(node, "field").unwrap_or_default(),
                ),
                None => return self.store.unknown(COMPUTED),
            },
            "true" | "false" | "slice_type" | "array_type" | "map_type" | "pointer_type"
            | "struct_type" => {
                return self
                    .store
                    .add(Value::Data("a variable that is not a function"));
            }
            kind if kind.ends_with("_literal")
                || matches!(
                    self.store.text(node),
                    "bool" | "error" | "float64" | "int" | "int64" | "string"
                ) =>
            {
                return self
                    .store
                    .add(Value::Data("a variable that is not a function"));
            }
            _ => {
                return self
                    .store
                    .unknown("it is a variable whose type is not written out");
            }
        };
        let package = self.store.add(Value::Import(Import::GoPackage(package)));
        let target = self.store.add(Value::Member(package, name.to_owned()));
        self.store.object(Shape::Like(target))
    }

    fn declare_type(&mut self, name: &str, node: Node<'_>) {
        let object = self.store.object(Shape::Inert("a type"));
        let mut borrows_methods = node.kind() == "type_alias";
        if let Some(definition) = node.child_by_field_name("type") {
            descend(definition, |part, depth| {
                match (part.kind(), self.store.field(part, "name")) {
                    ("method_elem", Some(method)) if depth == 1 => {
                        let function = self.function(part);
                        self.bind(&format!("{name}.{method}"), function);
                    }
                    ("field_declaration" | "type_elem", None) => borrows_methods = true,
                    _ => {}
                }
                depth < 2
            });
        }
        if borrows_methods {
            self.store
                .open(object, "it may come from an embedded or aliased type");
        }
        self.bind(name, object);
    }
}
