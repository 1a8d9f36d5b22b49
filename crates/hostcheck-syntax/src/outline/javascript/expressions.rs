//! The value of an expression, and what assigning to one changes.

use tree_sitter::Node;

use super::OutlineReader;
use super::nodes::{access, key_name, pattern_targets, unwrapped};
use crate::outline::builder::{COMPUTED, TOO_DEEP};
use crate::outline::{MAX_NESTING, Shape, Value, ValueId};
use crate::walk::{child_of_kind, first_part, parts, text_of};

/// Built-in classes whose instances cannot be called.
const COLLECTIONS: &[&str] = &[
    "Array", "Date", "Map", "RegExp", "Set", "WeakMap", "WeakSet",
];

impl<'s, 't> OutlineReader<'s, 't> {
    pub(super) fn evaluate(&mut self, node: Node<'t>) -> ValueId {
        if self.depth >= MAX_NESTING {
            self.may_run(node);
            return self.store.unknown(TOO_DEEP);
        }
        self.depth += 1;
        let value = self.evaluate_known_form(unwrapped(node));
        self.depth -= 1;
        value.unwrap_or_else(|| {
            self.may_run(node);
            self.store.move_to(node);
            self.store.add(
                data_kind(unwrapped(node), self.store.source)
                    .map_or(Value::Unknown(COMPUTED.into()), Value::Data),
            )
        })
    }

    fn evaluate_known_form(&mut self, node: Node<'t>) -> Option<ValueId> {
        let field = |name| node.child_by_field_name(name);
        Some(match node.kind() {
            "identifier" | "this" | "shorthand_property_identifier" => {
                self.variable(self.store.text(node))
            }
            "arrow_function" | "function_expression" | "generator_function" => self.function(node),
            "class" => self.class(node),
            "object" => self.object_literal(node),
            "call_expression" => self.call(node)?,
            "member_expression" | "nested_identifier" | "subscript_expression" => {
                let (object, name) = access(node, self.store.source)?;
                let name = name?;
                let object = self.evaluate(object);
                self.member(object, name)
            }
            "assignment_expression" => {
                let (target, source) = (unwrapped(field("left")?), field("right")?);
                // The object is found before the right side runs, which may replace it.
                let place = access(target, self.store.source)
                    .map(|(object, name)| (self.evaluate(object), name));
                let value = self.evaluate(source);
                match place {
                    Some((object, name)) => self.set(object, name, value),
                    None => self.assign(target, value),
                }
                value
            }
            "sequence_expression" => parts(node)
                .into_iter()
                .fold(None, |_, it| Some(self.evaluate(it)))?,
            "ternary_expression" => {
                let taken = if self.truth(field("condition")?, 0)? {
                    "consequence"
                } else {
                    "alternative"
                };
                self.evaluate(field(taken)?)
            }
            "binary_expression" if field("operator")?.kind() == "&&" => {
                if self.truth(field("left")?, 0)? {
                    self.evaluate(field("right")?)
                } else {
                    self.store.add(Value::Data("a falsy value"))
                }
            }
            _ => return None,
        })
    }

    pub(super) fn member(&mut self, object: ValueId, name: &str) -> ValueId {
        let is_function = matches!(self.store.shape(object), Some(Shape::Function(_)));
        if name == "prototype" && is_function && self.store.own_member(object, name).is_none() {
            let prototype = self.store.object(Shape::Inert("an object"));
            self.store.open(prototype, "it may be inherited");
            self.store.set(object, name, prototype);
        }
        self.store.member(object, name)
    }

    pub(super) fn set(&mut self, object: ValueId, name: Option<&str>, value: ValueId) {
        match name {
            Some("__proto__") => self.store.add_fallback(object, value),
            Some(name) => self.store.set(object, name, value),
            None => self
                .store
                .cloud(object, "a member is set under a computed name"),
        }
    }

    /// Gives a variable, or the variables of a pattern, their values.
    pub(super) fn assign(&mut self, target: Node<'t>, value: ValueId) {
        match target.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => {
                self.bind(self.store.text(target), value)
            }
            "object_pattern" if self.depth < MAX_NESTING => {
                self.depth += 1;
                for part in parts(target) {
                    let key = match part.kind() {
                        "shorthand_property_identifier_pattern" => Some(part),
                        _ => part.child_by_field_name("key"),
                    };
                    let member = match key.and_then(|key| key_name(key, self.store.source)) {
                        Some(name) => self.member(value, name),
                        None => self.store.unknown(COMPUTED),
                    };
                    self.assign(part.child_by_field_name("value").unwrap_or(part), member);
                }
                self.depth -= 1;
            }
            _ => pattern_targets(target, |target| {
                let unknown = self.store.unknown(COMPUTED);
                match access(target, self.store.source) {
                    Some((object, name)) => {
                        let object = self.evaluate(object);
                        self.set(object, name, unknown);
                    }
                    None => self.bind(self.store.text(target), unknown),
                }
            }),
        }
    }

    fn object_literal(&mut self, node: Node<'t>) -> ValueId {
        self.store.move_to(node);
        let object = self.store.object(Shape::Inert("an object"));
        for part in parts(node) {
            let key = part
                .child_by_field_name("key")
                .or(part.child_by_field_name("name"))
                .unwrap_or(part);
            let value = match (
                part.kind(),
                part.child_by_field_name("value").or(first_part(part)),
            ) {
                ("shorthand_property_identifier", _) => self.evaluate(part),
                ("pair", Some(value)) => self.evaluate(value),
                ("method_definition", _) if child_of_kind(part, "set").is_some() => {
                    self.may_run(part);
                    continue;
                }
                ("method_definition", _) => self.method(part),
                ("spread_element", Some(from)) => {
                    let from = self.evaluate(from);
                    let copy = self.store.snapshot(from);
                    self.store.spread(object, copy);
                    continue;
                }
                _ => {
                    self.store.open(object, "a syntax error may hide it");
                    continue;
                }
            };
            self.set_defined(object, key, value);
        }
        object
    }

    /// Sets a member of a literal or a class. A well-known symbol clashes with no name.
    pub(super) fn set_defined(&mut self, object: ValueId, key: Node<'t>, value: ValueId) {
        if !self.store.text(key).starts_with("[Symbol.") {
            self.set(object, key_name(key, self.store.source), value);
        }
    }
}

/// What an expression is, where it cannot be a function whatever its parts are.
fn data_kind(node: Node<'_>, source: &str) -> Option<&'static str> {
    let operator = node.child_by_field_name("operator").map(|it| it.kind());
    Some(match node.kind() {
        "number" => "a number",
        "string" | "template_string" => "a string",
        "true" | "false" => "a boolean",
        "null" => "null",
        "undefined" => "undefined",
        "array" => "an array",
        "new_expression"
            if node
                .child_by_field_name("constructor")
                .is_some_and(|it| COLLECTIONS.contains(&text_of(it, source))) =>
        {
            "an object"
        }
        "regex" => "a regular expression",
        "unary_expression" if operator == Some("void") => "undefined",
        "unary_expression" | "update_expression" => "a primitive value",
        "binary_expression" if !matches!(operator, Some("&&" | "||" | "??")) => "a primitive value",
        _ => return None,
    })
}
