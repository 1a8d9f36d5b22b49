//! Functions and classes, measured as `Function.length` measures them.

use tree_sitter::Node;

use super::OutlineReader;
use super::nodes::key_name;
use crate::outline::builder::{BROKEN_SIGNATURE, sound_parameters};
use crate::outline::{Shape, Signature, Value, ValueId};
use crate::walk::{child_of_kind, first_part, parts};

fn signature(function: Node<'_>) -> Option<Signature> {
    let list = sound_parameters(function)?;
    let parameters = if list.kind() == "formal_parameters" {
        parts(list)
    } else {
        vec![list]
    };
    let mut signature = Signature::default();
    let mut is_past_default = false;
    for parameter in parameters {
        let pattern = parameter
            .child_by_field_name("pattern")
            .unwrap_or(parameter);
        match pattern.kind() {
            "this" => {}
            "rest_pattern" => signature.is_variadic = true,
            kind => {
                is_past_default |= kind == "assignment_pattern"
                    || parameter.child_by_field_name("value").is_some();
                // TypeScript's `name?` compiles to a plain parameter, so it counts as both.
                signature.arity += usize::from(!is_past_default);
                signature.optional +=
                    usize::from(is_past_default || parameter.kind() == "optional_parameter");
            }
        }
    }
    Some(signature)
}

/// The expression that a function returns, if it does nothing else.
pub(super) fn returned(function: Node<'_>) -> Option<Node<'_>> {
    let body = function.child_by_field_name("body")?;
    match (body.kind(), &parts(body)[..]) {
        ("statement_block", [only]) if only.kind() == "return_statement" => first_part(*only),
        ("statement_block", _) => None,
        _ => Some(body),
    }
}

impl<'t> OutlineReader<'_, 't> {
    pub(super) fn function(&mut self, node: Node<'t>) -> ValueId {
        self.may_run(node);
        self.callable(node, signature(node))
    }

    fn callable(&mut self, node: Node<'t>, signature: Option<Signature>) -> ValueId {
        self.store.move_to(node);
        match signature {
            Some(signature) => self.store.object(Shape::Function(signature)),
            None => self.store.unknown(BROKEN_SIGNATURE),
        }
    }

    pub(super) fn method(&mut self, node: Node<'t>) -> ValueId {
        if child_of_kind(node, "get").is_some() {
            self.getter(node)
        } else {
            self.function(node)
        }
    }

    /// The value that a getter gives once the module has run.
    pub(super) fn getter(&mut self, function: Node<'t>) -> ValueId {
        self.store.move_to(function);
        let placeholder = self.store.unknown("a getter computes it");
        match returned(function).filter(|it| !self.store.text(*it).starts_with("this")) {
            Some(expression) => self.live.push((placeholder, expression)),
            None => self.may_run(function),
        }
        placeholder
    }

    pub(super) fn unless_decorated(&mut self, node: Node<'t>, value: ValueId) -> ValueId {
        match child_of_kind(node, "decorator") {
            Some(_) => self.store.unknown("a decorator may replace it"),
            None => value,
        }
    }

    pub(super) fn class(&mut self, node: Node<'t>) -> ValueId {
        self.may_run(node);
        let source = self.store.source;
        let name_of = |member: Node<'t>| {
            member
                .child_by_field_name("name")
                .or(member.child_by_field_name("property"))
        };
        let is_static = |member| {
            child_of_kind(member, "static")
                .or(child_of_kind(member, "static get"))
                .is_some()
        };
        let members = node
            .child_by_field_name("body")
            .map(parts)
            .unwrap_or_default();
        let constructor = members.iter().find(|&&member| {
            member.kind() == "method_definition"
                && !is_static(member)
                && name_of(member).and_then(|name| key_name(name, source)) == Some("constructor")
        });
        // Without a constructor of its own, even a derived class has the length 0.
        let implicit = (!node.has_error()).then(Signature::default);
        let class = self.callable(node, constructor.map_or(implicit, |&it| signature(it)));
        let prototype = self.store.object(Shape::Inert("an object"));
        self.store.set(class, "prototype", prototype);
        if let Some(heritage) = child_of_kind(node, "class_heritage") {
            self.inherit(heritage, class, prototype);
        }
        let mut follows_decorator = false;
        for member in members {
            let is_decorated =
                std::mem::replace(&mut follows_decorator, member.kind() == "decorator");
            let Some(key) = name_of(member) else {
                if member.kind() == "class_static_block" {
                    self.store.open(class, "a static block may set it");
                }
                continue;
            };
            let is_accessor = ["get", "set", "static get"]
                .iter()
                .any(|it| child_of_kind(member, it).is_some());
            let function = match member.kind() {
                "method_definition" => Some(member),
                "field_definition" | "public_field_definition" if is_static(member) => member
                    .child_by_field_name("value")
                    .filter(|it| matches!(it.kind(), "arrow_function" | "function_expression")),
                _ => continue,
            };
            let value = match function.filter(|_| !is_accessor && !is_decorated) {
                Some(function) => self.callable(function, signature(function)),
                None => self
                    .store
                    .unknown("it is a field, an accessor or a decorated method"),
            };
            let mut value = self.unless_decorated(member, value);
            if child_of_kind(member, "accessibility_modifier")
                .is_some_and(|it| self.store.text(it) != "public")
            {
                value = self.store.add(Value::Private(value));
            }
            if is_static(member) && self.store.text(key) == "length" {
                self.store
                    .obscure(class, "the class has a static member called `length`");
            }
            self.set_defined(
                if is_static(member) { class } else { prototype },
                key,
                value,
            );
        }
        self.unless_decorated(node, class)
    }

    fn inherit(&mut self, heritage: Node<'t>, class: ValueId, prototype: ValueId) {
        let clause = child_of_kind(heritage, "extends_clause").unwrap_or(heritage);
        if let Some(base) = first_part(clause).filter(|it| it.kind() != "implements_clause") {
            let base = match base.kind() {
                "identifier" | "member_expression" => self.evaluate(base),
                _ => self.store.unknown("its base class is computed"),
            };
            let inherited = self.member(base, "prototype");
            self.store.add_fallback(class, base);
            self.store.add_fallback(prototype, inherited);
        }
    }
}
