//! Python: the top level and class bodies are followed statement by statement, as they would run.

mod branches;
mod definitions;
mod effects;
mod imports;

use std::collections::HashMap;

use tree_sitter::Node;

use super::builder::{Builder, COMPUTED, REASSIGNED, TOO_DEEP};
use super::{Dialect, Import, MAX_NESTING, Outline, Shape, StarNames, Value, ValueId};
use crate::walk::{descend, first_part, parts};

struct OutlineReader<'s> {
    store: Builder<'s>,
    module: ValueId,
    /// The module, or the class whose body is running.
    scope: ValueId,
    /// For each branch that is running, what the names that it bound were before.
    shadowed: Vec<HashMap<&'s str, ValueId>>,
    /// Names that a function declares `global`, with their lines.
    volatile: Vec<(&'s str, usize)>,
    star_names: StarNames,
    depth: usize,
}

pub(super) fn outline(mut store: Builder<'_>, statements: &[Node<'_>]) -> Outline {
    let module = store.object(Shape::Inert("a module"));
    let mut reader = OutlineReader {
        store,
        module,
        scope: module,
        shadowed: Vec::new(),
        volatile: Vec::new(),
        star_names: StarNames::Public,
        depth: 0,
    };
    statements
        .iter()
        .for_each(|&statement| reader.run(statement));
    let OutlineReader {
        mut store,
        volatile,
        star_names,
        ..
    } = reader;
    for (name, line) in volatile {
        store.line = line;
        let unknown = store.unknown(REASSIGNED);
        store.set(module, name, unknown);
    }
    if store.own_member(module, "__getattr__").is_some() {
        store.open(module, "the module's `__getattr__` may supply it");
    }
    let submodules = store.add(Value::Import(Import::PythonSubmodules));
    store.edit(module, |object| object.fallbacks.insert(0, submodules));
    Outline {
        star_names,
        ..store.finish(module, Dialect::Python, &["import *"])
    }
}

impl<'s> OutlineReader<'s> {
    fn run(&mut self, statement: Node<'_>) {
        self.store.move_to(statement);
        if self.depth >= MAX_NESTING {
            return self.store.cloud(self.scope, TOO_DEEP);
        }
        self.depth += 1;
        match statement.kind() {
            "block" | "else_clause" | "finally_clause" => {
                parts(statement).into_iter().for_each(|it| self.run(it))
            }
            "function_definition" | "class_definition" | "decorated_definition" => {
                self.define(statement)
            }
            "import_statement" | "import_from_statement" => self.import(statement),
            "future_import_statement" => {
                for name in parts(statement) {
                    let feature = self.store.add(Value::Data("a language feature"));
                    self.bind(self.store.text(name), feature);
                }
            }
            "expression_statement" => parts(statement)
                .into_iter()
                .for_each(|it| _ = self.evaluate(it)),
            "if_statement" => self.run_if(statement),
            "try_statement" => self.run_try(statement),
            "for_statement" | "while_statement" | "with_statement" | "match_statement"
            | "case_clause" | "except_clause" => {
                self.run_guarded(statement);
            }
            "delete_statement" => {
                let absent = self.store.add(Value::Absent);
                parts(statement)
                    .into_iter()
                    .for_each(|target| self.assign_each(target, absent));
            }
            "type_alias_statement" => {
                let alias = self.store.add(Value::Data("a type alias"));
                let name =
                    first_part(statement).and_then(|it| self.store.text(it).split('[').next());
                self.bind(name.unwrap_or_default(), alias);
            }
            "ERROR" => self.forget_redefined(statement),
            _ => {}
        }
        self.depth -= 1;
    }

    /// A definition too broken to parse still replaces an earlier one of its name.
    fn forget_redefined(&mut self, error: Node<'_>) {
        let mut words = self
            .store
            .text(error)
            .split([' ', '(', ':'])
            .skip_while(|it| *it == "async");
        if let (Some("def" | "class"), Some(name)) = (words.next(), words.next()) {
            let unknown = self.store.unknown("its definition has a syntax error");
            self.bind(name, unknown);
        }
    }

    fn evaluate(&mut self, node: Node<'_>) -> ValueId {
        if self.depth >= MAX_NESTING {
            return self.store.unknown(TOO_DEEP);
        }
        self.depth += 1;
        let value = self.evaluate_known_form(node);
        self.depth -= 1;
        value.unwrap_or_else(|| {
            self.may_run(node, false);
            self.store
                .add(data_kind(node).map_or(Value::Unknown(COMPUTED.into()), Value::Data))
        })
    }

    fn evaluate_known_form(&mut self, node: Node<'_>) -> Option<ValueId> {
        let field = |name| node.child_by_field_name(name);
        Some(match node.kind() {
            "identifier" => self.variable(self.store.text(node)),
            "parenthesized_expression" => self.evaluate(first_part(node)?),
            "lambda" => self.function(node, false),
            "attribute" => {
                let (object, name) = (
                    self.evaluate(field("object")?),
                    self.store.field(node, "attribute")?,
                );
                self.store
                    .own_member(object, name)
                    .unwrap_or_else(|| self.store.add(Value::Member(object, name.to_owned())))
            }
            kind @ ("assignment" | "augmented_assignment") => {
                let (target, source) = (field("left")?, field("right")?);
                if self.store.text(target) == "__all__" {
                    self.list_star_names(source, kind == "assignment");
                }
                let value = self.evaluate(source);
                let value = if kind == "assignment" {
                    value
                } else {
                    self.store.unknown(COMPUTED)
                };
                self.assign(target, value);
                value
            }
            _ => return None,
        })
    }

    fn variable(&mut self, name: &str) -> ValueId {
        let scope = if self.store.own_member(self.scope, name).is_some() {
            self.scope
        } else {
            self.module
        };
        let value = self.store.member(scope, name);
        if self.store.own_member(scope, name).is_some() {
            return value;
        }
        let builtin = self.store.add(Value::Foreign(format!("builtins.{name}")));
        self.store.add(Value::FirstOf(vec![value, builtin]))
    }

    fn bind(&mut self, name: &'s str, value: ValueId) {
        if let Some(shadowed) = self.shadowed.last_mut() {
            shadowed
                .entry(name)
                .or_insert_with(|| self.store.member(self.scope, name));
        }
        self.store.set(self.scope, name, value);
    }

    fn assign(&mut self, target: Node<'_>, value: ValueId) {
        match (target.kind(), target.child_by_field_name("object")) {
            ("identifier", _) => self.bind(self.store.text(target), value),
            ("attribute", Some(object)) => {
                let object = self.evaluate(object);
                self.may_run(target, false);
                self.set_attribute(object, self.store.field(target, "attribute"), value);
            }
            ("subscript", _) => self.may_run(target, false),
            _ => {
                let unknown = self.store.unknown(COMPUTED);
                self.assign_each(target, unknown);
            }
        }
    }

    /// Gives one value to every target of a pattern.
    fn assign_each(&mut self, pattern: Node<'_>, value: ValueId) {
        descend(pattern, |node, _| {
            let is_target = matches!(node.kind(), "identifier" | "attribute" | "subscript");
            if is_target {
                self.assign(node, value);
            }
            !is_target
        });
    }
}

/// What an expression is, where it cannot be called whatever its parts are.
fn data_kind(node: Node<'_>) -> Option<&'static str> {
    Some(match node.kind() {
        "integer" | "float" => "a number",
        "string" | "concatenated_string" => "a string",
        "true" | "false" | "not_operator" => "a boolean",
        "none" => "None",
        "list" | "list_comprehension" => "a list",
        "tuple" | "expression_list" => "a tuple",
        "dictionary" | "dictionary_comprehension" => "a dictionary",
        "set" | "set_comprehension" => "a set",
        "unary_operator" if matches!(first_part(node)?.kind(), "integer" | "float") => "a number",
        _ => return None,
    })
}
