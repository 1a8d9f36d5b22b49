//! `def`, `lambda` and `class`, measured as `inspect.signature` measures them.

use tree_sitter::Node;

use super::OutlineReader;
use crate::outline::builder::{BROKEN_SIGNATURE, sound_parameters};
use crate::outline::{Shape, Signature, Value, ValueId};
use crate::walk::{first_part, parts};

/// Decorators of the standard library that leave a signature as it is written.
const TRANSPARENT: &[&str] = &[
    "abstractmethod",
    "classmethod",
    "final",
    "no_type_check",
    "override",
    "staticmethod",
    "total_ordering",
];

fn signature(function: Node<'_>) -> Option<Signature> {
    let mut signature = Signature::default();
    if function.kind() == "lambda" && function.child_by_field_name("parameters").is_none() {
        return Some(signature);
    }
    let mut is_keyword_only = false;
    for parameter in parts(sound_parameters(function)?) {
        let untyped = if parameter.kind() == "typed_parameter" {
            first_part(parameter)?
        } else {
            parameter
        };
        match untyped.kind() {
            "default_parameter" | "typed_default_parameter" => signature.optional += 1,
            "list_splat_pattern" => (signature.is_variadic, is_keyword_only) = (true, true),
            "keyword_separator" => is_keyword_only = true,
            "dictionary_splat_pattern" | "positional_separator" => {}
            _ => signature.arity += usize::from(!is_keyword_only),
        }
    }
    Some(signature)
}

impl OutlineReader<'_> {
    pub(super) fn define(&mut self, statement: Node<'_>) {
        let definition = statement
            .child_by_field_name("definition")
            .unwrap_or(statement);
        let Some(name) = self.store.field(definition, "name") else {
            return;
        };
        let decorators = parts(statement)
            .into_iter()
            .filter(|it| it.kind() == "decorator");
        let decorators: Vec<_> = decorators
            .filter_map(first_part)
            .map(|it| self.standard_name(it))
            .collect();
        let has = |known: &str| decorators.iter().any(|it| it.as_deref() == Some(known));
        let mut value = match definition.kind() {
            "class_definition" => self.class(definition),
            _ => self.function(definition, has("classmethod")),
        };
        self.store.move_to(statement);
        if has("overload") {
            value = self
                .store
                .unknown("it has overloads, but no implementation");
        } else if has("property") {
            value = self.store.add(Value::Data("a property"));
        } else if !decorators
            .iter()
            .all(|it| it.as_deref().is_some_and(|it| TRANSPARENT.contains(&it)))
        {
            value = self.store.unknown("a decorator may replace it");
        }
        self.bind(name, value);
    }

    /// The name of a decorator or metaclass, if it is a builtin or comes from the standard library.
    fn standard_name(&mut self, node: Node<'_>) -> Option<String> {
        let text = self.store.text(node);
        let (variable, member) = text
            .split_once('.')
            .map_or((text, None), |(it, member)| (it, Some(member)));
        let Some(bound) = self.store.own_member(self.module, variable) else {
            return member.is_none().then(|| text.to_owned());
        };
        let (module, name) = match self.store.value(bound) {
            Value::Member(module, name) if member.is_none() => (*module, name.as_str()),
            _ => (bound, member?),
        };
        let is_standard = matches!(self.store.value(module), Value::Import(crate::outline::Import::Python(0, module))
            if ["abc", "functools", "typing", "typing_extensions"].contains(&module.as_str()));
        is_standard.then(|| name.to_owned())
    }

    pub(super) fn function(&mut self, node: Node<'_>, is_bound: bool) -> ValueId {
        self.may_run(node, true);
        self.store.move_to(node);
        let Some(mut signature) = signature(node) else {
            return self.store.unknown(BROKEN_SIGNATURE);
        };
        signature.arity = signature.arity.saturating_sub(is_bound.into());
        self.store.object(Shape::Function(signature))
    }

    fn class(&mut self, node: Node<'_>) -> ValueId {
        let mut bases = Vec::new();
        for argument in node
            .child_by_field_name("superclasses")
            .map(parts)
            .unwrap_or_default()
        {
            match (argument.kind(), argument.child_by_field_name("value")) {
                ("keyword_argument", Some(value)) => {
                    if self.store.field(argument, "name") == Some("metaclass")
                        && self.standard_name(value).as_deref() != Some("ABCMeta")
                    {
                        bases.push(
                            self.store
                                .unknown("a metaclass may change how it is called"),
                        );
                    }
                }
                ("subscript", Some(generic)) => bases.push(self.evaluate(generic)),
                _ => bases.push(self.evaluate(argument)),
            }
        }
        self.store.move_to(node);
        let class = self.store.object(Shape::Class(bases));
        let outer = (
            std::mem::replace(&mut self.scope, class),
            std::mem::take(&mut self.shadowed),
        );
        node.child_by_field_name("body")
            .into_iter()
            .for_each(|body| self.run(body));
        (self.scope, self.shadowed) = outer;
        if node.has_error() {
            self.store
                .open(class, "a syntax error may hide a member of the class");
        }
        class
    }
}
