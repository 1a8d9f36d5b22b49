//! What a stretch of code could change of the variables around it.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::OutlineReader;
use super::nodes::{access, pattern_targets, string_value, unwrapped};
use crate::outline::builder::REASSIGNED;
use crate::outline::{Shape, Value};
use crate::walk::{descend, first_part, parts, text_of};

/// Longer chains of members than this are not followed.
const MAX_PATH: usize = 8;

/// Functions that change none of their arguments.
const HARMLESS: &[&str] = &[
    "Array.isArray",
    "JSON.stringify",
    "Object.create",
    "Object.entries",
    "Object.freeze",
    "Object.hasOwn",
    "Object.keys",
    "Object.prototype.hasOwnProperty.call",
    "Object.seal",
    "Object.values",
    "console.error",
    "console.log",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mutation {
    Assigned,
    /// A member of it is assigned under a computed name.
    Indexed,
    /// It is handed to code that could do anything with it.
    Leaked,
    /// Its `length` may be redefined.
    Remeasured,
}

pub(super) struct Effect<'s> {
    /// A variable, then the members that lead from it to what changes.
    pub(super) path: Vec<&'s str>,
    pub(super) change: Mutation,
    /// Whether it lies in a function, and so can happen at any later time.
    pub(super) is_latent: bool,
    line: usize,
}

#[derive(Default)]
struct LexicalScope<'s> {
    depth: usize,
    declared: HashSet<&'s str>,
    /// By variable, since a declaration further down the scope may still claim them.
    effects: HashMap<&'s str, Vec<Effect<'s>>>,
}

struct EffectSearch<'s> {
    source: &'s str,
    outermost: LexicalScope<'s>,
    scopes: Vec<LexicalScope<'s>>,
    /// The indices of the scopes that are functions or classes.
    functions: Vec<usize>,
}

/// The effects of `root` on variables that it does not declare itself, in source order.
pub(super) fn effects<'s>(root: Node<'_>, source: &'s str) -> Vec<Effect<'s>> {
    let mut search = EffectSearch {
        source,
        outermost: LexicalScope::default(),
        scopes: Vec::new(),
        functions: Vec::new(),
    };
    descend(root, |node, depth| {
        if node.child_count() == 0 {
            return false;
        }
        search.close_scopes(depth);
        search.visit(node, depth)
    });
    search.close_scopes(0);
    let mut effects: Vec<_> = search.outermost.effects.into_values().flatten().collect();
    effects.sort_by(|a, b| (a.line, &a.path).cmp(&(b.line, &b.path)));
    effects
}

impl<'s> EffectSearch<'s> {
    fn visit(&mut self, node: Node<'_>, depth: usize) -> bool {
        let field = |name| node.child_by_field_name(name);
        match node.kind() {
            "type_annotation"
            | "type_arguments"
            | "type_parameters"
            | "interface_declaration"
            | "string" => return false,
            kind @ ("function_declaration"
            | "generator_function_declaration"
            | "function_expression"
            | "generator_function"
            | "arrow_function"
            | "method_definition"
            | "class_body") => {
                let (declares, names_itself) =
                    (kind.ends_with("declaration"), kind != "method_definition");
                self.declare(
                    field("name").filter(|_| declares),
                    self.scopes.len().checked_sub(1),
                );
                let index = self.scopes.len();
                self.functions.push(index);
                self.scopes.push(LexicalScope {
                    depth,
                    ..LexicalScope::default()
                });
                if kind != "arrow_function" {
                    self.scopes[index].declared.insert("this");
                }
                self.declare(
                    field("name").filter(|_| names_itself && !declares),
                    Some(index),
                );
                self.declare(field("parameters").or(field("parameter")), Some(index));
            }
            kind @ ("statement_block" | "switch_body" | "for_statement" | "for_in_statement"
            | "catch_clause") => {
                self.scopes.push(LexicalScope {
                    depth,
                    ..LexicalScope::default()
                });
                let own = Some(self.scopes.len() - 1);
                match (kind, field("kind").map(|it| it.kind())) {
                    ("catch_clause", _) => self.declare(field("parameter"), own),
                    ("for_in_statement", Some("var")) => self.declare_var(field("left")),
                    ("for_in_statement", Some(_)) => self.declare(field("left"), own),
                    ("for_in_statement", None) => self.assigned(field("left")),
                    _ => {}
                }
            }
            kind @ ("lexical_declaration" | "variable_declaration") => {
                for declarator in parts(node) {
                    let name = declarator.child_by_field_name("name");
                    match kind {
                        "variable_declaration" => self.declare_var(name),
                        _ => self.declare(name, self.scopes.len().checked_sub(1)),
                    }
                    if name.is_some_and(|name| name.kind() == "identifier") {
                        self.leaked(declarator.child_by_field_name("value"));
                    }
                }
            }
            "assignment_expression" | "augmented_assignment_expression" => {
                self.assigned(field("left"));
                self.leaked(field("right"));
            }
            "update_expression" => self.assigned(field("argument")),
            "unary_expression" if field("operator").is_some_and(|it| it.kind() == "delete") => {
                self.assigned(field("argument"))
            }
            "call_expression" | "new_expression" => self.called(node),
            // Its value may be either side, which is then known by another name.
            "ternary_expression" | "binary_expression" if depth == 0 => self.leaked(Some(node)),
            _ => {}
        }
        true
    }

    fn called(&mut self, call: Node<'_>) {
        let callee = call
            .child_by_field_name("function")
            .map_or("", |it| text_of(it, self.source));
        let arguments = call
            .child_by_field_name("arguments")
            .map(parts)
            .unwrap_or_default();
        match (callee, &arguments[..]) {
            _ if HARMLESS.contains(&callee) => {}
            (
                "Object.defineProperty" | "Reflect.defineProperty" | "Object.defineProperties",
                &[target, key, ..],
            ) => {
                let key = string_value(key, self.source);
                if key.is_none_or(|key| key == "length") {
                    self.record(target, None, Mutation::Remeasured);
                }
                self.record(
                    target,
                    key,
                    if key.is_some() {
                        Mutation::Assigned
                    } else {
                        Mutation::Indexed
                    },
                );
            }
            ("Object.assign", &[target, ..]) => self.record(target, None, Mutation::Indexed),
            _ => arguments
                .into_iter()
                .for_each(|argument| self.leaked(Some(argument))),
        }
    }

    fn declare(&mut self, pattern: Option<Node<'_>>, scope: Option<usize>) {
        if let (Some(pattern), Some(scope)) = (pattern, scope) {
            pattern_targets(pattern, |name| {
                _ = self.scopes[scope]
                    .declared
                    .insert(text_of(name, self.source))
            });
        }
    }

    /// Outside any function, a `var` in a block is a variable of the module.
    fn declare_var(&mut self, pattern: Option<Node<'_>>) {
        match self.functions.last() {
            Some(&function) => self.declare(pattern, Some(function)),
            None => self.assigned(pattern),
        }
    }

    fn assigned(&mut self, pattern: Option<Node<'_>>) {
        let Some(pattern) = pattern else { return };
        pattern_targets(pattern, |target| match access(target, self.source) {
            Some((object, None)) => self.record(object, None, Mutation::Indexed),
            _ => self.record(target, None, Mutation::Assigned),
        });
    }

    fn leaked(&mut self, expression: Option<Node<'_>>) {
        let (mut next, mut pending) = (expression, Vec::new());
        while let Some(node) = next.take().or_else(|| pending.pop()).map(unwrapped) {
            let field = |name| node.child_by_field_name(name);
            match node.kind() {
                "ternary_expression" => pending.extend(
                    [field("consequence"), field("alternative")]
                        .into_iter()
                        .flatten(),
                ),
                "binary_expression" => match field("operator").map(|it| it.kind()) {
                    Some("&&") => next = field("right"),
                    Some("||" | "??") => {
                        pending.extend([field("left"), field("right")].into_iter().flatten())
                    }
                    _ => {}
                },
                "sequence_expression" => next = parts(node).pop(),
                "await_expression" => next = first_part(node),
                _ => self.record(node, None, Mutation::Leaked),
            }
        }
    }

    fn record(&mut self, target: Node<'_>, member: Option<&'s str>, change: Mutation) {
        let mut path = Vec::from_iter(member);
        let mut node = unwrapped(target);
        while let Some((object, name)) = access(node, self.source) {
            let Some(name) = name.filter(|_| path.len() < MAX_PATH) else {
                return;
            };
            path.push(name);
            node = unwrapped(object);
        }
        let variable = text_of(node, self.source);
        let is_local = self
            .scopes
            .last()
            .is_some_and(|scope| scope.declared.contains(variable));
        if is_local
            || !matches!(
                node.kind(),
                "identifier" | "this" | "shorthand_property_identifier_pattern"
            )
        {
            return;
        }
        path.push(variable);
        path.reverse();
        let effect = Effect {
            path,
            change,
            is_latent: !self.functions.is_empty(),
            line: target.start_position().row + 1,
        };
        let scope = self.scopes.last_mut().unwrap_or(&mut self.outermost);
        scope.effects.entry(variable).or_default().push(effect);
    }

    /// Ends the scopes that do not hold a node at `depth`, and passes outward what they do not declare.
    fn close_scopes(&mut self, depth: usize) {
        while let Some(mut scope) = self.scopes.pop_if(|scope| scope.depth >= depth) {
            self.functions.pop_if(|index| *index == self.scopes.len());
            for name in &scope.declared {
                scope.effects.remove(name);
            }
            let outer = &mut self
                .scopes
                .last_mut()
                .unwrap_or(&mut self.outermost)
                .effects;
            // Moving the smaller into the larger keeps deep nesting from costing its square.
            if outer.len() < scope.effects.len() {
                std::mem::swap(outer, &mut scope.effects);
            }
            for (name, mut effects) in scope.effects {
                let known = outer.entry(name).or_default();
                if known.len() < effects.len() {
                    std::mem::swap(known, &mut effects);
                }
                known.append(&mut effects);
            }
        }
    }
}

impl<'s> OutlineReader<'s, '_> {
    /// Forgets whatever the effect could have changed.
    pub(super) fn apply(&mut self, effect: &Effect<'s>) {
        self.store.line = effect.line;
        let (owner, assigned) = match (effect.change, &effect.path[..]) {
            (Mutation::Assigned, [name]) => {
                let unknown = self.store.unknown(REASSIGNED);
                return self.bind(name, unknown);
            }
            (Mutation::Assigned, [owner @ .., member]) => (owner, Some(*member)),
            (_, path) => (path, None),
        };
        let variable = owner
            .first()
            .and_then(|name| self.variables.get(name).copied());
        let Some(object) = owner.iter().skip(1).fold(variable, |object, name| {
            self.store.own_member(object?, name)
        }) else {
            return;
        };
        let is_plain = matches!(self.store.shape(object), Some(Shape::Inert(_)));
        let leaked = "the object that holds it is handed to other code";
        match (effect.change, assigned) {
            _ if matches!(self.store.value(object), Value::Data(_) | Value::Unknown(_)) => {}
            (_, Some(member)) => {
                let unknown = self.store.unknown(REASSIGNED);
                self.store.set(object, member, unknown);
            }
            (Mutation::Remeasured, _) => self.redefine_length(object),
            (Mutation::Leaked, _) if is_plain => self.store.cloud(object, leaked),
            (Mutation::Leaked, _) if self.store.shape(object).is_some() => {
                self.store.open(object, leaked)
            }
            (Mutation::Leaked, _) => {}
            _ => self
                .store
                .cloud(object, "a member may be set under a computed name"),
        }
    }
}
