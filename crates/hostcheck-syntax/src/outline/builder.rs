//! The store of values that each language fills.

use std::collections::HashMap;

use tree_sitter::Node;

use super::{Dialect, Object, Outline, Shape, StarNames, Value, ValueId};
use crate::walk::text_of;

/// How many members may be copied or listed in all, which bounds the cost of a hostile file.
const COPY_BUDGET: usize = 1 << 20;

pub(super) struct Builder<'s> {
    pub(super) source: &'s str,
    /// The line that new values are given.
    pub(super) line: usize,
    values: Vec<(Value, usize)>,
    copied: usize,
    /// The lines of each statement that has a syntax error, and where they start.
    damage: Vec<(&'s str, usize)>,
}

impl<'s> Builder<'s> {
    pub(super) fn new(source: &'s str, statements: &[Node<'_>]) -> Self {
        let mut damage = Vec::new();
        let mut end = 0;
        for statement in statements.iter().filter(|statement| statement.has_error()) {
            let start = (statement.start_byte() - statement.start_position().column).max(end);
            let last = statement.end_byte().saturating_sub(1);
            if last >= end {
                let rest = source.as_bytes().get(last..).unwrap_or_default();
                end = memchr::memchr(b'\n', rest).map_or(source.len(), |at| last + at);
                damage.push((
                    source.get(start..end).unwrap_or_default(),
                    statement.start_position().row + 1,
                ));
            }
        }
        Self {
            source,
            line: 1,
            values: Vec::new(),
            copied: 0,
            damage,
        }
    }

    pub(super) fn text(&self, node: Node<'_>) -> &'s str {
        text_of(node, self.source)
    }

    pub(super) fn field(&self, node: Node<'_>, name: &str) -> Option<&'s str> {
        node.child_by_field_name(name).map(|child| self.text(child))
    }

    pub(super) fn move_to(&mut self, node: Node<'_>) {
        self.line = node.start_position().row + 1;
    }

    pub(super) fn add(&mut self, value: Value) -> ValueId {
        self.values.push((value, self.line));
        ValueId(self.values.len() - 1)
    }

    pub(super) fn value(&self, id: ValueId) -> &Value {
        &self.values[id.0].0
    }

    pub(super) fn replace(&mut self, id: ValueId, value: Value) -> Value {
        std::mem::replace(&mut self.values[id.0].0, value)
    }

    pub(super) fn unknown(&mut self, reason: impl Into<String>) -> ValueId {
        self.add(Value::Unknown(reason.into()))
    }

    pub(super) fn object(&mut self, shape: Shape) -> ValueId {
        self.add(empty_object(shape))
    }

    pub(super) fn shape(&self, id: ValueId) -> Option<&Shape> {
        match self.value(id) {
            Value::Object(object) => Some(&object.shape),
            _ => None,
        }
    }

    /// Changes an object. Any other value first becomes an object that stands for it, in place,
    /// so that every alias sees the change.
    pub(super) fn edit(&mut self, id: ValueId, change: impl FnOnce(&mut Object)) {
        if self.shape(id).is_none() {
            let inner = ValueId(self.values.len());
            let original = self.replace(id, empty_object(Shape::Like(inner)));
            self.values.push((original, self.values[id.0].1));
            self.spread(id, inner);
        }
        if let Value::Object(object) = &mut self.values[id.0].0 {
            change(object);
        }
    }

    pub(super) fn set(&mut self, target: ValueId, name: &str, value: ValueId) {
        self.edit(target, |object| {
            object
                .named
                .insert(name.to_owned(), (object.spreads.len(), value));
        });
    }

    /// Lays all members of `from` over the target.
    pub(super) fn spread(&mut self, target: ValueId, from: ValueId) {
        self.edit(target, |object| object.spreads.push(from));
    }

    pub(super) fn add_glob(&mut self, target: ValueId, of: ValueId, is_private: bool) {
        let star = self.add(Value::Star { of, is_private });
        self.edit(target, |object| object.globs.push(star));
    }

    pub(super) fn add_fallback(&mut self, target: ValueId, fallback: ValueId) {
        self.edit(target, |object| object.fallbacks.push(fallback));
    }

    /// Notes that the target may have members that the text does not show.
    pub(super) fn open(&mut self, target: ValueId, reason: &str) {
        let is_open = matches!(self.value(target), Value::Object(object)
            if object.fallbacks.last().is_some_and(|&last| matches!(self.value(last), Value::Unknown(_))));
        if !is_open {
            let unknown = self.unknown(reason);
            self.add_fallback(target, unknown);
        }
    }

    /// Notes that any member of the target may have been replaced.
    pub(super) fn cloud(&mut self, target: ValueId, reason: &str) {
        let unknown = self.unknown(reason);
        self.edit(target, |object| {
            object.named.clear();
            object.spreads = vec![unknown];
        });
    }

    /// Notes that the signature of a function or class is no longer the one written.
    pub(super) fn obscure(&mut self, target: ValueId, reason: &str) {
        let unknown = self.unknown(reason);
        self.edit(target, |object| object.shape = Shape::Like(unknown));
    }

    /// An object as it is now, which later changes to the original do not reach.
    pub(super) fn snapshot(&mut self, id: ValueId) -> ValueId {
        let Value::Object(object) = self.value(id) else {
            return id;
        };
        let size = object.named.len() + object.spreads.len() + object.globs.len();
        self.within_budget(size, |this| this.add(this.value(id).clone()))
    }

    /// The value that a member has now.
    pub(super) fn member(&mut self, of: ValueId, name: &str) -> ValueId {
        let Value::Object(object) = self.value(of) else {
            return self.add(Value::Member(of, name.to_owned()));
        };
        let (later, named) = object.layers(name);
        if let ([], Some(value)) = (later, named) {
            return value;
        }
        let size = later.len() + object.globs.len() + object.fallbacks.len();
        self.within_budget(size, |this| {
            let Value::Object(object) = this.value(of) else {
                return of;
            };
            let mut sources: Vec<_> = object.layers(name).0.iter().rev().copied().collect();
            if named.is_none() {
                sources.extend(object.globs.iter().chain(&object.fallbacks));
            }
            let members = sources
                .into_iter()
                .map(|source| this.add(Value::Member(source, name.to_owned())));
            let options = members.chain(named).collect();
            this.add(Value::FirstOf(options))
        })
    }

    /// What a member was last set to, whatever was spread over it since.
    pub(super) fn own_member(&self, of: ValueId, name: &str) -> Option<ValueId> {
        match self.value(of) {
            Value::Object(object) => object.layers(name).1,
            _ => None,
        }
    }

    fn within_budget(&mut self, size: usize, build: impl FnOnce(&mut Self) -> ValueId) -> ValueId {
        self.copied += size;
        if self.copied > COPY_BUDGET {
            return self.unknown("the module is too intricate to follow");
        }
        build(self)
    }

    /// Ends the outline. A name that is missing is undecided if a broken statement mentions it,
    /// or holds one of the `wildcards`, which can bring in any name.
    pub(super) fn finish(mut self, root: ValueId, dialect: Dialect, wildcards: &[&str]) -> Outline {
        let damage = std::mem::take(&mut self.damage);
        let mentioned = self.object(Shape::Inert("a module"));
        for &(text, line) in &damage {
            self.line = line;
            let unknown = self.unknown("a syntax error may hide it");
            if wildcards.iter().any(|wildcard| text.contains(wildcard)) {
                self.add_fallback(mentioned, unknown);
            }
            for word in text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$') {
                self.set(mentioned, word, unknown);
                if dialect == Dialect::Rust {
                    self.set(mentioned, &format!("{word}::"), unknown);
                }
            }
        }
        if !damage.is_empty() {
            self.add_fallback(root, mentioned);
        }
        Outline {
            values: self.values,
            root,
            dialect,
            star_names: StarNames::Public,
        }
    }
}

fn empty_object(shape: Shape) -> Value {
    let object = Object {
        shape,
        named: HashMap::new(),
        spreads: Vec::new(),
        globs: Vec::new(),
        fallbacks: Vec::new(),
    };
    Value::Object(Box::new(object))
}

/// A function's parameter list, unless a syntax error touches anything but its body.
pub(super) fn sound_parameters(function: Node<'_>) -> Option<Node<'_>> {
    let parameters = function
        .child_by_field_name("parameters")
        .or(function.child_by_field_name("parameter"))?;
    let is_sound = !function.has_error()
        || function
            .children(&mut function.walk())
            .all(|child| !child.has_error() || child.start_byte() > parameters.end_byte());
    is_sound.then_some(parameters)
}

pub(super) const BROKEN_SIGNATURE: &str = "its signature has a syntax error";
pub(super) const TOO_DEEP: &str = "it is nested too deeply to follow";
pub(super) const COMPUTED: &str = "its value is computed";
pub(super) const REASSIGNED: &str = "it is assigned in code that may or may not run";
