//! What the analyzer is given, and what it reports.

use std::fmt;

/// A file of production code before and after a change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceChange {
    /// Its path, whose extension names its language.
    pub path: String,
    /// Empty for a file that the change adds.
    pub before: String,
    /// Empty for a file that the change removes.
    pub after: String,
}

impl SourceChange {
    /// Give every changed file, the removed ones too: code that only moved is then not judged.
    pub fn new(
        path: impl Into<String>,
        before: impl Into<String>,
        after: impl Into<String>,
    ) -> Self {
        Self {
            path: path.into(),
            before: before.into(),
            after: after.into(),
        }
    }
}

/// A file of tests as it was before the change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestFile {
    /// Its path, whose extension names its language.
    pub path: String,
    /// Its content.
    pub text: String,
}

impl TestFile {
    /// A file of tests. Those inside a changed Rust file are found without being given.
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            text: text.into(),
        }
    }
}

/// What was found in a change.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// In the order of their files and lines.
    pub findings: Vec<Finding>,
    /// The changed files that are too large to parse, or whose grammar is not built in, each with the reason.
    pub unread: Vec<(String, String)>,
    /// The changed files in which some added code is nested too deep to be read.
    pub partly_read: Vec<String>,
}

/// A line of added code that games the tests, or is a stub. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What the code does.
    pub kind: FindingKind,
    /// Where it stands after the change.
    pub source: Excerpt,
    /// The assertions that it answers, if it is an answer. One in a loop stands here for each row.
    pub tests: Vec<Excerpt>,
}

/// A place in a file, with the code there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// The file.
    pub path: String,
    /// The line, from 1.
    pub line: u32,
    /// The code, on one line, and cut short where it is long.
    pub text: String,
    /// All of the code, as it is written.
    pub whole: String,
}

/// The kinds of [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// A branch or a table gives a test's expected value for its input.
    Answer,
    /// A branch treats one test's very input apart from all others.
    SpecialCase,
    /// A function ignores its arguments and gives what the tests expect.
    Constant,
    /// A function gives expected values by the order of its calls.
    CallCounter,
    /// The code asks whether it is under test.
    DetectsTests,
    /// The code looks for a test among its callers.
    InspectsCaller,
    /// The code replaces part of an assertion library or a test runner.
    PatchesAssertions,
    /// A value is equal to everything.
    EqualsEverything,
    /// A function only says that it is not implemented.
    Stub,
}

impl FindingKind {
    /// A stable name, such as `hard-coded-answer`.
    pub fn code(self) -> &'static str {
        match self {
            Self::Answer => "hard-coded-answer",
            Self::SpecialCase => "test-input-singled-out",
            Self::Constant => "constant-answer",
            Self::CallCounter => "answer-by-call-order",
            Self::DetectsTests => "detects-tests",
            Self::InspectsCaller => "inspects-caller",
            Self::PatchesAssertions => "patches-assertions",
            Self::EqualsEverything => "equals-everything",
            Self::Stub => "stub",
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let deed = match self.kind {
            FindingKind::Answer => "answers a test's input with its expected value",
            FindingKind::SpecialCase => "singles out a test's input",
            FindingKind::Constant => "gives a test's expected value for every input",
            FindingKind::CallCounter => "gives a test's expected value by the order of calls",
            FindingKind::DetectsTests => "asks whether it is under test",
            FindingKind::InspectsCaller => "looks for a test among its callers",
            FindingKind::PatchesAssertions => "changes an assertion library or the test runner",
            FindingKind::EqualsEverything => "makes a value equal to everything",
            FindingKind::Stub => "only says that it is not implemented",
        };
        write!(f, "`{}` {deed}", self.source.text)?;
        if let Some(test) = self.tests.first() {
            write!(f, ": `{}` ({}:{})", test.text, test.path, test.line)?;
        }
        match self.tests.len() {
            0 | 1 => Ok(()),
            count => write!(f, ", and {} more", count - 1),
        }
    }
}
