//! The files that hold tests, and places in them.

use std::fmt;

use super::conventions::Conventions;
use super::model::{BlockKind, CodeKind, Suite};
use super::name::TestName;
use super::{go, javascript, python, rust};
use crate::{Language, ParseError};

/// A file of one revision whose tests count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SuiteFile {
    /// Its path from the repository's root.
    pub path: String,
    /// Its content.
    pub bytes: Vec<u8>,
    /// Whether it is test code, or production code with inline tests.
    pub kind: CodeKind,
}

/// Whether a file is in a programming language whose tests are read.
pub fn can_hold_tests(path: &str) -> bool {
    use Language::{Go, JavaScript, Python, Rust, Tsx, TypeScript};
    matches!(
        Language::of_path(path),
        Some(Go | JavaScript | Python | Rust | Tsx | TypeScript)
    )
}

/// The conventions of a file's language. Those of JavaScript, which assume least, stand for any other.
pub fn conventions_of(path: &str) -> &'static dyn Conventions {
    match Language::of_path(path) {
        Some(Language::Go) => &go::naming::GoConventions,
        Some(Language::Python) => &python::naming::PythonConventions,
        Some(Language::Rust) => &rust::naming::RustConventions,
        None if is_markdown(path) => &rust::naming::RustConventions,
        _ => &javascript::ScriptConventions,
    }
}

/// The name under which the doctests of `owner` in the file at `path` are reported.
pub fn doctest_name(path: &str, owner: &str) -> TestName {
    conventions_of(path).doctest_name(path, owner)
}

fn is_markdown(path: &str) -> bool {
    path.ends_with(".md")
}

impl SuiteFile {
    /// A file with this path and content.
    pub fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>, kind: CodeKind) -> Self {
        Self {
            path: path.into(),
            bytes: bytes.into(),
            kind,
        }
    }

    /// Reads the file's tests. A syntax error spoils only the code around it.
    ///
    /// Markdown is read as rustdoc reads it. A file in any other language than those of
    /// [`can_hold_tests`] has no tests.
    pub fn read(&self) -> Result<Suite, ParseError> {
        let source = String::from_utf8_lossy(&self.bytes);
        match Language::of_path(&self.path) {
            Some(language @ (Language::JavaScript | Language::TypeScript | Language::Tsx)) => {
                javascript::read(language, &source, self.kind)
            }
            Some(Language::Python) => python::read(&source, self.kind),
            Some(Language::Rust) => rust::read(&source, self.kind),
            Some(Language::Go) => go::read(&self.path, &source, self.kind),
            _ if is_markdown(&self.path) => rust::read_markdown(&source),
            _ => Ok(Suite::default()),
        }
    }

    /// How many tests the file declares, doctests aside. `None` if its tests cannot be read.
    pub fn count_tests(&self) -> Option<usize> {
        let suite = can_hold_tests(&self.path).then(|| self.read().ok())??;
        let blocks = suite.blocks.iter();
        Some(blocks.filter(|block| block.kind == BlockKind::Test).count())
    }
}

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLine {
    /// The file, from the repository's root.
    pub path: String,
    /// The line, from 1.
    pub line: u32,
}

/// Where one test is declared at two revisions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestPair {
    /// [`BlockKind::Test`] or [`BlockKind::Doctest`].
    pub kind: BlockKind,
    /// Where it was.
    pub before: SourceLine,
    /// Where it is now.
    pub after: SourceLine,
}

/// A file whose tests could not be read. That is never a pass.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnreadableFile {
    /// The file.
    pub path: String,
    /// The cause, as a clause.
    pub reason: String,
}

impl UnreadableFile {
    /// The file at `path`, which could not be read for `reason`.
    pub fn new(path: &str, reason: impl fmt::Display) -> Self {
        Self {
            path: path.to_owned(),
            reason: reason.to_string(),
        }
    }
}
