//! What the languages' readers share: the descent, its limit, and the common shapes.

use std::cell::Cell;

use tree_sitter::Node;

use super::MAX_DEPTH;
use super::model::{Code, Form, Operator};
use crate::walk::{first_part, parts, text_of};

/// A language's reading of one node. `None` makes it [`Form::Other`].
pub(super) type Rules = fn(&Reader<'_>, Node<'_>) -> Option<Code>;

/// The name under which the subject of a `switch` or `match` is kept for its arms.
const SUBJECT: &str = "(subject)";

pub(super) struct Reader<'s> {
    source: &'s str,
    rules: Rules,
    depth: Cell<usize>,
}

pub(super) fn code(form: Form, node: Node<'_>, parts: Vec<Code>) -> Code {
    Code {
        form,
        parts,
        line: node.start_position().row as u32 + 1,
        bytes: node.byte_range(),
    }
}

pub(super) fn leaf(form: Form, node: Node<'_>) -> Code {
    code(form, node, Vec::new())
}

/// The children that fill a field which may be repeated.
pub(super) fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk())
        .collect()
}

/// One piece of code as itself, and several as a list.
pub(super) fn one_or_list(node: Node<'_>, mut items: Vec<Code>) -> Code {
    match items.len() {
        0 => leaf(Form::Null, node),
        1 => items.remove(0),
        _ => code(Form::List, node, items),
    }
}

pub(super) fn otherwise(node: Node<'_>, body: Code) -> Code {
    code(Form::Arm, node, vec![leaf(Form::Bool(true), node), body])
}

/// The subject of the `switch` or `match` around a node.
pub(super) fn subject(node: Node<'_>) -> Code {
    leaf(Form::Name(SUBJECT.into()), node)
}

/// The condition that the subject of a `switch` or `match` is one of `patterns`.
pub(super) fn subject_is(node: Node<'_>, mut patterns: Vec<Code>) -> Code {
    let subject = subject(node);
    match patterns.as_slice() {
        [only] if only.form == Form::Wildcard => leaf(Form::Bool(true), node),
        [_] => {
            patterns.insert(0, subject);
            code(Form::Binary(Operator::Equal), node, patterns)
        }
        _ => {
            let choices = code(Form::List, node, patterns);
            code(Form::Binary(Operator::In), node, vec![subject, choices])
        }
    }
}

/// A `switch` or `match`, whose arms ask [`subject_is`].
pub(super) fn switch(node: Node<'_>, subject: Code, arms: Vec<Code>) -> Code {
    let name = leaf(Form::Name(SUBJECT.into()), node);
    let keep = code(Form::Assign, node, vec![name, subject]);
    code(
        Form::Block,
        node,
        vec![keep, code(Form::Branch, node, arms)],
    )
}

pub(super) fn function(name: &str, node: Node<'_>, parameters: Vec<Code>, body: Code) -> Code {
    let parameters = code(Form::List, node, parameters);
    let parts = vec![parameters, leaf(Form::List, node), body];
    code(Form::Function(name.into()), node, parts)
}

/// Gives a function its decorators or attributes. Those of anything else are dropped.
pub(super) fn marked(mut definition: Code, marks: Vec<Code>) -> Code {
    if let (Form::Function(_), Some(list)) = (&definition.form, definition.parts.get_mut(1)) {
        list.parts = marks;
    }
    definition
}

/// An assignment. A function without a name takes that of its target.
pub(super) fn assign(node: Node<'_>, target: Code, mut value: Code) -> Code {
    if let Form::Function(name) = &mut value.form
        && let Some(given) = target.last_name().or(target.text())
    {
        given.clone_into(name);
    }
    code(Form::Assign, node, vec![target, value])
}

impl<'s> Reader<'s> {
    pub(super) fn new(source: &'s str, rules: Rules) -> Self {
        Self {
            source,
            rules,
            depth: Cell::new(0),
        }
    }

    pub(super) fn text(&self, node: Node<'_>) -> &'s str {
        text_of(node, self.source)
    }

    pub(super) fn field_text(&self, node: Node<'_>, name: &str) -> &'s str {
        node.child_by_field_name(name)
            .map_or("", |child| self.text(child))
    }

    pub(super) fn read(&self, node: Node<'_>) -> Code {
        self.deeper(node, || {
            (self.rules)(self, node).unwrap_or_else(|| self.all(Form::Other, node))
        })
    }

    /// Counts one level of nesting while `read` runs.
    pub(super) fn deeper(&self, node: Node<'_>, read: impl FnOnce() -> Code) -> Code {
        let depth = self.depth.get();
        if depth >= MAX_DEPTH {
            return leaf(Form::TooDeep, node);
        }
        self.depth.set(depth + 1);
        let code = read();
        self.depth.set(depth);
        code
    }

    pub(super) fn each<'t>(&self, nodes: impl IntoIterator<Item = Node<'t>>) -> Vec<Code> {
        nodes.into_iter().map(|node| self.read(node)).collect()
    }

    /// Code whose parts are all of the node's children.
    pub(super) fn all(&self, form: Form, node: Node<'_>) -> Code {
        code(form, node, self.each(parts(node)))
    }

    /// Code whose parts are these fields of the node.
    pub(super) fn of(&self, form: Form, node: Node<'_>, names: &[&str]) -> Code {
        let parts = names.iter().map(|name| self.field(node, name));
        code(form, node, parts.collect())
    }

    /// A field, or null where it is left out.
    pub(super) fn field(&self, node: Node<'_>, name: &str) -> Code {
        node.child_by_field_name(name)
            .map_or_else(|| leaf(Form::Null, node), |child| self.read(child))
    }

    /// The first child, or null where there is none.
    pub(super) fn inner(&self, node: Node<'_>) -> Code {
        first_part(node).map_or_else(|| leaf(Form::Null, node), |child| self.read(child))
    }

    pub(super) fn around(&self, form: Form, node: Node<'_>) -> Code {
        code(form, node, vec![self.inner(node)])
    }

    pub(super) fn name(&self, node: Node<'_>) -> Code {
        leaf(Form::Name(self.text(node).into()), node)
    }

    pub(super) fn member(&self, node: Node<'_>, owner: &str, name: &str) -> Code {
        self.of(
            Form::Member(self.field_text(node, name).into()),
            node,
            &[owner],
        )
    }

    pub(super) fn binary(&self, node: Node<'_>) -> Code {
        let operator = Operator::of(self.field_text(node, "operator"));
        self.of(Form::Binary(operator), node, &["left", "right"])
    }

    pub(super) fn update(&self, node: Node<'_>) -> Code {
        let operator = Operator::of(self.field_text(node, "operator").trim_end_matches('='));
        self.of(Form::Update(operator), node, &["left", "right"])
    }

    /// `x++` or `x--`.
    pub(super) fn step(&self, node: Node<'_>) -> Code {
        let operator = match self.text(node).ends_with("--") || self.text(node).starts_with("--") {
            true => Operator::Subtract,
            false => Operator::Add,
        };
        let parts = vec![self.inner(node), leaf(Form::Number(1.0), node)];
        code(Form::Update(operator), node, parts)
    }

    /// A prefix operator. References and dereferences are left out.
    pub(super) fn unary(&self, node: Node<'_>) -> Option<Code> {
        Some(match self.text(node.child(0)?) {
            "!" | "not" => self.around(Form::Not, node),
            "-" => self.around(Form::Negative, node),
            "typeof" => self.around(Form::TypeOf, node),
            "+" | "&" | "*" => self.inner(node),
            _ => return None,
        })
    }

    pub(super) fn call(&self, node: Node<'_>, callee: &str) -> Code {
        let mut all = vec![self.field(node, callee)];
        match node.child_by_field_name("arguments") {
            Some(list) if list.kind().starts_with("argument") => all.extend(self.each(parts(list))),
            only => all.extend(self.each(only)),
        }
        code(Form::Call, node, all)
    }

    /// An `if` with its chain of `else if`, as one branch however long the chain is.
    pub(super) fn if_chain(&self, first: Node<'_>, condition: impl Fn(Node<'_>) -> Code) -> Code {
        let mut arms = Vec::new();
        let mut next = Some(first);
        while let Some(node) = next.take() {
            if node.kind() != first.kind() {
                arms.push(otherwise(node, self.read(node)));
                break;
            }
            let parts = vec![condition(node), self.field(node, "consequence")];
            arms.push(code(Form::Arm, node, parts));
            next = node
                .child_by_field_name("alternative")
                .and_then(|other| match other.kind() {
                    "else_clause" => first_part(other),
                    _ => Some(other),
                });
        }
        code(Form::Branch, first, arms)
    }
}
