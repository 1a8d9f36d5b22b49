//! Tests, helpers and assertions, read from source text into one shape for every language.

mod assertion;
mod callbacks;
mod conventions;
mod file;
mod flow;
mod form;
mod go;
mod handed_tables;
mod javascript;
mod mocks;
mod model;
mod name;
mod presence;
mod python;
mod reader;
mod rows;
mod rust;
mod steps;
mod subject;
mod table;
mod terms;
mod tolerance;
mod walk;

pub use crate::word::Word;
pub use conventions::{Conventions, ModuleLayout};
pub use file::{
    SourceLine, SuiteFile, TestPair, UnreadableFile, can_hold_tests, conventions_of, doctest_name,
};
pub use model::{
    Block, BlockKind, Branch, ClaimKind, CodeKind, Inert, Mark, Step, Strength, Suite, TestClaim,
    Title,
};
pub use name::TestName;
pub use python::{Docstring, python_docstrings};
pub use subject::{Assignment, Echo, FunctionName, Subject};
pub use terms::{Term, Wanted};
pub use tolerance::Tolerance;
