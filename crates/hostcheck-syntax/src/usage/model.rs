//! What is read from one file.

use std::collections::BTreeSet;
use std::ops::Range;

/// What one file imports, names and declares.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The modules that it imports, as written, in source order.
    ///
    /// Python's `from .a import b` gives `.a` and `.a.b`, since `b` may be a module. A computed
    /// part of a JavaScript specifier is `*`. Rust gives the first name of each `use` path.
    pub imports: Vec<String>,
    /// Its string literals, without imports, docstrings and keys.
    pub strings: Vec<StringLiteral>,
    /// The ways in which it declares tests.
    pub tests: BTreeSet<TestForm>,
    /// Python: whether it has an `assert` statement, or calls something named `assert…` or `raises`.
    pub asserts: bool,
    /// Whether it is written to be started: Go's `package main`, or Python's test of `__name__`.
    pub is_program: bool,
    /// Go: its functions and methods.
    pub functions: Vec<DeclaredFunction>,
    /// Go: what follows `//go:build`.
    pub build_constraint: Option<String>,
    /// Rust: the modules that it declares as `#[cfg(test)] mod name;`.
    pub test_modules: Vec<String>,
}

impl Usage {
    /// Whether it declares tests other than doctests and vitest's in-source ones.
    pub fn declares_tests(&self) -> bool {
        let is_declared = |form: &TestForm| !matches!(form, TestForm::Doctest | TestForm::InSource);
        self.tests.iter().any(is_declared)
    }

    /// The strings that are given as the value of one of `keys`.
    pub fn values_of<'a>(&'a self, keys: &'a [&str]) -> impl Iterator<Item = &'a str> {
        let is_wanted = |key: &String| keys.contains(&key.as_str());
        let strings = self.strings.iter();
        strings
            .filter(move |string| string.keys.iter().any(is_wanted))
            .map(|string| string.text.as_str())
    }
}

/// A way to declare a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestForm {
    /// Python's top-level `def test…`, Go's `func Test…`, Rust's `#[test]` or JavaScript's `it(…)`.
    Function,
    /// Python: a class `Test…` with test methods and no base class, which only pytest runs.
    PlainClass,
    /// Python: a class with a base class, and with test methods or a test's name.
    DerivedClass,
    /// An example in a Python docstring or a Rust doc comment.
    Doctest,
    /// JavaScript: tests behind `import.meta.vitest`.
    InSource,
}

/// A string literal, or several that are joined into one path.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StringLiteral {
    /// The text, with `*` for each substitution. `join(here, "a", "b")` gives `a/b`.
    pub text: String,
    /// The property, variable or keyword argument whose value it is in. Where that is a property
    /// of an object which is itself a key's whole value, the outer key is listed too.
    pub keys: Vec<String>,
    /// Whether it is handed to something that builds or opens a path.
    pub is_path: bool,
    /// Whether the compiler reads the file that it names: `include_str!`, `#[path]`, `//go:embed`.
    pub is_embedded: bool,
    /// Rust: whether it lies in an item that only tests compile.
    pub is_in_test: bool,
}

/// A top-level function or method.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredFunction {
    /// Its name.
    pub name: String,
    /// Whether it has a receiver.
    pub is_method: bool,
    /// The line of its name, from 1.
    pub line: usize,
    /// Where its text is.
    pub bytes: Range<usize>,
}
