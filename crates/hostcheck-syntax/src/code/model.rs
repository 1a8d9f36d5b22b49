//! The tree that every language is read into.

use std::ops::Range;

/// An expression, a statement or a definition.
#[derive(Clone, Debug)]
pub struct Code {
    /// What it is, which also says what its parts are.
    pub form: Form,
    /// The code inside it.
    pub parts: Vec<Code>,
    /// The line on which it starts, from 1.
    pub line: u32,
    /// Where it lies in the file.
    pub bytes: Range<usize>,
}

/// The kinds of [`Code`]. The parts of each are given in brackets.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// `None`, `null`, `undefined` or `nil`; also a part that was left out.
    Null,
    /// True or false.
    Bool(bool),
    /// A number of any type.
    Number(f64),
    /// A string or character, with its escapes resolved.
    Text(String),
    /// A name. That of a Rust macro ends in `!`.
    Name(String),
    /// A pattern that matches anything.
    Wildcard,
    /// A list, tuple or array: `[element…]`.
    List,
    /// A set: `[element…]`.
    Set,
    /// A map, object or struct: `[pair…]`.
    Map,
    /// An entry of a map: `[key, value]`.
    Pair,
    /// A string with substitutions: `[piece…]`.
    Template,
    /// A field, method or path segment: `[owner]`.
    Member(String),
    /// `[owner, key]`.
    Index,
    /// `[owner, start, end]`.
    Slice,
    /// `[callee, argument…]`.
    Call,
    /// An argument that is passed by name: `[value]`.
    Keyword(String),
    /// `*rest` or `...rest`: `[value]`.
    Spread,
    /// `[left, right]`.
    Binary(Operator),
    /// `[operand]`.
    Not,
    /// `[operand]`.
    Negative,
    /// JavaScript's `typeof`: `[operand]`.
    TypeOf,
    /// `[statement…]`. Its value is that of the last.
    Block,
    /// `[arm…]`, of which the first that holds is taken.
    Branch,
    /// `[condition, body]`. The condition of an `else` is true.
    Arm,
    /// A declaration, an assignment or a parameter's default: `[target, value]`.
    Assign,
    /// `+=`, `++` and their like: `[target, value]`.
    Update(Operator),
    /// `[value]`.
    Return,
    /// `[error]`.
    Throw,
    /// Python's `assert`: `[condition]`.
    Assert,
    /// A loop over the elements of a collection: `[target, collection, body]`.
    Each,
    /// A comprehension with one loop and no filter: `[target, collection, element]`.
    Mapped,
    /// Go's `range`, which gives each key with its value: `[collection]`.
    Entries,
    /// Any other loop or comprehension: `[part…]`.
    Loop,
    /// A function, with its name if it has one: `[parameters, marks, body]`.
    ///
    /// The receiver is no parameter. Marks are decorators and attributes. A body that is an
    /// expression is wrapped in a return, and a signature alone has a null body.
    Function(String),
    /// A class, an `impl` block, or the receiver of a Go method: `[bases, body]`.
    Class(String),
    /// A trait or interface: `[member…]`.
    Interface,
    /// What an import binds, as a module's name or a dotted path into it.
    Import(String),
    /// Python's `global` and `nonlocal`: `[name…]`.
    Outer,
    /// Code that is compiled only for tests: `[code]`.
    TestOnly,
    /// Code that was not read, since it lies below [`MAX_DEPTH`](super::MAX_DEPTH).
    TooDeep,
    /// Anything else: `[part…]`.
    Other,
}

/// The operators of [`Form::Binary`] and [`Form::Update`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
    And,
    Or,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    Other,
}

impl Operator {
    pub(super) fn of(token: &str) -> Self {
        match token {
            "==" | "===" | "is" => Self::Equal,
            "!=" | "!==" | "is not" => Self::NotEqual,
            "<" => Self::Less,
            "<=" => Self::LessOrEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterOrEqual,
            "in" => Self::In,
            "not in" => Self::NotIn,
            "&&" | "and" => Self::And,
            "||" | "or" | "??" => Self::Or,
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "//" => Self::FloorDivide,
            "%" => Self::Remainder,
            "**" => Self::Power,
            _ => Self::Other,
        }
    }
}

impl Code {
    /// Its form and its parts, for a `match`.
    pub fn shape(&self) -> (&Form, &[Code]) {
        (&self.form, &self.parts)
    }

    /// Itself and everything in it, in source order.
    pub fn walk(&self) -> impl Iterator<Item = &Code> {
        self.walk_where(|_| true)
    }

    /// The same, without the parts of code for which `enters` is false.
    pub fn walk_where(&self, enters: impl Fn(&Code) -> bool) -> impl Iterator<Item = &Code> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let code = pending.pop()?;
            if enters(code) {
                pending.extend(code.parts.iter().rev());
            }
            Some(code)
        })
    }

    /// The name that a name or a member ends in: `c` for `a.b.c`.
    pub fn last_name(&self) -> Option<&str> {
        match &self.form {
            Form::Name(name) | Form::Member(name) => Some(name),
            _ => None,
        }
    }

    /// The name that a chain of members, indices and calls starts with: `a` for `a.b[0].c()`.
    pub fn first_name(&self) -> Option<&str> {
        match self.shape() {
            (Form::Name(name), _) => Some(name),
            (Form::Member(_) | Form::Index | Form::Call, [owner, ..]) => owner.first_name(),
            _ => None,
        }
    }

    /// Whether its last statement returns or throws.
    pub fn ends_the_call(&self) -> bool {
        match self.shape() {
            (Form::Block, [.., last]) => last.ends_the_call(),
            (form, _) => matches!(form, Form::Return | Form::Throw),
        }
    }

    /// The content of a string.
    pub fn text(&self) -> Option<&str> {
        match &self.form {
            Form::Text(text) => Some(text),
            _ => None,
        }
    }
}
