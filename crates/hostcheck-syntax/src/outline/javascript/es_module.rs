//! `import` and `export` statements.

use tree_sitter::Node;

use super::OutlineReader;
use super::nodes::string_value;
use crate::outline::{Import, Value, ValueId};
use crate::walk::{child_of_kind, first_part, parts};

impl<'s, 't> OutlineReader<'s, 't> {
    /// The module that a string literal names. Each mention gives the same value, as at run time.
    pub(super) fn module_named(&mut self, literal: Node<'t>) -> Option<ValueId> {
        let specifier = string_value(literal, self.store.source)?;
        let import = || {
            self.store
                .add(Value::Import(Import::Script(specifier.to_owned())))
        };
        Some(*self.modules.entry(specifier).or_insert_with(import))
    }

    fn source_of(&mut self, statement: Node<'t>) -> Option<ValueId> {
        self.module_named(statement.child_by_field_name("source")?)
    }

    fn imported(&mut self, module: ValueId, name: &str) -> ValueId {
        self.store.add(match name {
            "default" => Value::Default {
                of: module,
                interop: self.is_typescript,
            },
            _ => Value::Member(module, name.to_owned()),
        })
    }

    /// Each `name as alias` between the braces, and whether it is only a type.
    fn specifiers(&self, list: Node<'t>) -> Vec<(&'s str, &'s str, bool)> {
        let text = self.store.text(list);
        // The grammar rejects a reserved word here, although the language allows one.
        if list.has_error() && !text.contains(['/', '"', '\'']) {
            let read = |entry: &'s str| match entry.split_whitespace().collect::<Vec<_>>()[..] {
                [name] => Some((name, name, false)),
                [name, "as", alias] => Some((name, alias, false)),
                _ => None,
            };
            return text
                .trim_matches(['{', '}'])
                .split(',')
                .filter_map(read)
                .collect();
        }
        let read = |specifier: Node<'t>| {
            let name_in = |field| {
                let node = specifier.child_by_field_name(field)?;
                Some(string_value(node, self.store.source).unwrap_or(self.store.text(node)))
            };
            let name = name_in("name")?;
            Some((
                name,
                name_in("alias").unwrap_or(name),
                is_type_only(specifier),
            ))
        };
        parts(list).into_iter().filter_map(read).collect()
    }

    pub(super) fn import(&mut self, statement: Node<'t>) {
        let Some(clause) = first_part(statement) else {
            return;
        };
        let Some(module) = self.source_of(statement).or_else(|| self.source_of(clause)) else {
            return;
        };
        let mut bindings = Vec::new();
        for part in parts(clause) {
            let text = self.store.text(part);
            match part.kind() {
                "identifier" if clause.kind() == "import_require_clause" => {
                    bindings.push((text, module, false))
                }
                "identifier" => bindings.push((text, self.imported(module, "default"), false)),
                "namespace_import" => {
                    bindings.extend(first_part(part).map(|it| (self.store.text(it), module, false)))
                }
                "named_imports" => {
                    for (name, local, is_type) in self.specifiers(part) {
                        bindings.push((local, self.imported(module, name), is_type));
                    }
                }
                _ => {}
            }
        }
        let only_types = is_type_only(statement);
        for (name, value, is_type) in bindings {
            let value = if only_types || is_type {
                self.store.add(Value::Data("a type"))
            } else {
                value
            };
            self.bind(name, value);
        }
    }

    /// Runs the part of an export statement that is a declaration or an expression.
    pub(super) fn run_export(&mut self, statement: Node<'t>) {
        if let Some(declaration) = statement.child_by_field_name("declaration") {
            self.run(declaration);
        } else if let Some(expression) = statement.child_by_field_name("value") {
            let value = self.evaluate(expression);
            let value = self.unless_decorated(statement, value);
            self.store.set(self.namespace, "default", value);
        } else if let (Some(_), Some(expression)) =
            (child_of_kind(statement, "="), first_part(statement))
        {
            let value = self.evaluate(expression);
            self.store.set(self.module, "exports", value);
        }
    }

    /// Exports variables. They are live, so this comes after the whole module has run.
    pub(super) fn export_names(&mut self, statement: Node<'t>) {
        if statement.kind() != "export_statement" {
            return;
        }
        self.store.move_to(statement);
        let source = self.source_of(statement);
        let only_types = is_type_only(statement);
        if let Some(declaration) = statement.child_by_field_name("declaration") {
            let is_default = child_of_kind(statement, "default").is_some();
            for name in self.declared_names(declaration) {
                let value = self.variable(name);
                let value = self.unless_decorated(statement, value);
                self.store.set(
                    self.namespace,
                    if is_default { "default" } else { name },
                    value,
                );
            }
        } else if let Some(clause) = child_of_kind(statement, "export_clause") {
            for (name, exported, is_type) in self.specifiers(clause) {
                let value = match source {
                    _ if only_types || is_type => {
                        if self.store.own_member(self.namespace, exported).is_some() {
                            continue;
                        }
                        self.store.add(Value::Data("a type"))
                    }
                    Some(module) => self.imported(module, name),
                    None if self.variables.contains_key(name) || statement.has_error() => {
                        self.variable(name)
                    }
                    None => continue,
                };
                self.store.set(self.namespace, exported, value);
            }
        } else if let Some(module) = source.filter(|_| !only_types && !statement.has_error()) {
            match child_of_kind(statement, "namespace_export")
                .map(|it| first_part(it).unwrap_or(it))
            {
                Some(name) => self.store.set(
                    self.namespace,
                    self.store.text(name).trim_matches(['"', '\'']),
                    module,
                ),
                None => self.store.add_glob(self.namespace, module, false),
            }
        }
    }
}

fn is_type_only(node: Node<'_>) -> bool {
    child_of_kind(node, "type").is_some()
}
