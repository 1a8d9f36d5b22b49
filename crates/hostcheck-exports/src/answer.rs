use std::{fmt, io};

/// What a module exports under a name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Export {
    /// A function, or a class that can be called or constructed.
    #[non_exhaustive]
    Function {
        /// `Function.length` in JavaScript and TypeScript, the positional parameters without a
        /// default in Python, and the parameters less receiver and variadic in Rust and Go.
        arity: usize,
        /// How many named parameters a caller may leave out.
        optional: usize,
        /// Whether it takes any number of further positional arguments.
        is_variadic: bool,
        /// Where it is defined.
        at: Place,
    },
    /// Something that is not a function.
    #[non_exhaustive]
    NotAFunction {
        /// What it is instead, such as "a number".
        what: &'static str,
        /// Where it is defined.
        at: Place,
    },
    /// The name is there, but other packages cannot use it.
    #[non_exhaustive]
    Private {
        /// Where it is defined.
        at: Place,
    },
    /// There is no such export.
    #[non_exhaustive]
    Absent {
        /// Why, where there is more to say than that the name is missing.
        reason: Option<String>,
    },
    /// The text does not decide it.
    #[non_exhaustive]
    Undecided {
        /// Why not.
        reason: String,
        /// Where the trail ends.
        at: Place,
    },
}

/// A line of a file in the tree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The path from the tree's root.
    pub path: String,
    /// The line, from 1.
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path, self.line)
    }
}

/// Why a module could not be asked for an export.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The module's path, or a link on the way to it, leads out of the tree.
    #[error("the module path `{0}` leaves the tree")]
    OutsideTree(String),
    /// The tree failed to give a file.
    #[error("cannot read `{path}`: {source}")]
    #[non_exhaustive]
    Unreadable {
        /// The file or folder.
        path: String,
        /// What the tree said.
        source: io::Error,
    },
}
