use std::collections::{HashMap, HashSet};

/// A module's values, and the one among them that importers see.
#[derive(Debug)]
pub struct Outline {
    pub(super) values: Vec<(Value, usize)>,
    /// The module's namespace, or the last value of `module.exports`.
    pub root: ValueId,
    /// Whose rules its names follow.
    pub dialect: Dialect,
    /// The names that a star import takes from it.
    pub star_names: StarNames,
}

impl Outline {
    /// The value that an id of this outline stands for.
    pub fn value(&self, id: ValueId) -> &Value {
        &self.values[id.0].0
    }

    /// The line where a value is written, from 1.
    pub fn line(&self, id: ValueId) -> usize {
        self.values[id.0].1
    }
}

/// A module system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Dialect {
    CommonJs,
    EsModule,
    Go,
    Python,
    Rust,
}

/// The names that `export *`, `import *` or `use m::*` takes from a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StarNames {
    /// Those that the language calls public.
    Public,
    /// Those in Python's `__all__`.
    Exactly(HashSet<String>),
    /// Those that can be read of an `__all__` that is partly computed.
    AtLeast(HashSet<String>),
}

/// A value of one [`Outline`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueId(pub(super) usize);

/// What a name stands for.
#[derive(Clone, Debug)]
pub enum Value {
    /// Nothing.
    Absent,
    /// A function, class, object or namespace.
    Object(Box<Object>),
    /// Something that cannot be called, such as "a number".
    Data(&'static str),
    /// Something that the text does not decide, and why.
    Unknown(String),
    /// A name from outside the tree, such as a builtin.
    Foreign(String),
    /// A value that other packages cannot reach.
    Private(ValueId),
    /// Another module.
    Import(Import),
    /// A member of a value. In Rust, the name of a module or a type ends in `::`.
    Member(ValueId, String),
    /// What `import x from` gives of a module.
    Default {
        /// The module.
        of: ValueId,
        /// Whether `__esModule` is honoured, as compilers do and Node does not.
        interop: bool,
    },
    /// The members of a module that a star import takes.
    Star {
        /// The module.
        of: ValueId,
        /// Whether they are imported without being exported again.
        is_private: bool,
    },
    /// The first of these that is not absent.
    FirstOf(Vec<ValueId>),
    /// One of these, by a condition that the text does not decide.
    OneOf(Vec<ValueId>),
}

/// A value with members.
#[derive(Clone, Debug)]
pub struct Object {
    /// What happens when it is called.
    pub shape: Shape,
    /// Each member, with the number of spreads that came before it.
    pub(super) named: HashMap<String, (usize, ValueId)>,
    pub(super) spreads: Vec<ValueId>,
    /// Star imports, which give way to named members and rank equally among themselves.
    pub globs: Vec<ValueId>,
    /// Where to look last.
    pub fallbacks: Vec<ValueId>,
}

impl Object {
    /// The values spread over the object after `name` was last set, in order, and what it was set to.
    pub fn layers(&self, name: &str) -> (&[ValueId], Option<ValueId>) {
        match self.named.get(name) {
            Some(&(earlier, value)) => (&self.spreads[earlier..], Some(value)),
            None => (&self.spreads, None),
        }
    }
}

/// What an [`Object`] is, apart from its members.
#[derive(Clone, Debug)]
pub enum Shape {
    /// It cannot be called. The text says what it is, such as "an object".
    Inert(&'static str),
    /// A function, or a JavaScript class.
    Function(Signature),
    /// A Python class with these bases, whose constructor may be inherited.
    Class(Vec<ValueId>),
    /// Whatever this other value is.
    Like(ValueId),
}

/// A function's parameters, counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// The arity, by the language's own measure.
    pub arity: usize,
    /// The named parameters that a caller may leave out.
    pub optional: usize,
    /// Whether it takes any number of further positional arguments.
    pub is_variadic: bool,
}

/// How one module names another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Import {
    /// The specifier of an `import` or a `require`.
    Script(String),
    /// A Python module: its leading dots, counted, and its dotted name.
    Python(usize, String),
    /// The submodules of this Python module, if it is a package.
    PythonSubmodules,
    /// The file of `mod name;`.
    RustChild {
        /// The inline modules around the declaration, then its own name.
        names: Vec<String>,
        /// Its `#[path]`.
        path: Option<String>,
    },
    /// The module that holds this file's `mod` declaration.
    RustParent,
    /// The root of this file's crate.
    RustRoot,
    /// A crate by its name.
    RustCrate(String),
    /// A Go package by its import path, or with `None` this file's own.
    GoPackage(Option<String>),
}
