use std::fmt;

use hostcheck_syntax::suite::{Inert, Mark};

/// A test, as a runner reports it or as it is written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TestName {
    /// Its file, from the repository's root.
    pub file: String,
    /// The groups, classes, modules and tests around it, outermost first.
    pub groups: Vec<String>,
    /// Its own name.
    pub name: String,
}

impl fmt::Display for TestName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self
            .groups
            .iter()
            .chain([&self.name])
            .filter(|part| !part.is_empty())
            .map(String::as_str)
            .collect();
        f.write_str(&parts.join(" > "))
    }
}

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// The file, from the repository's root.
    pub path: String,
    /// The line, from 1.
    pub line: u32,
}

/// What happened to an inherited test or assertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangeKind {
    /// The test is gone.
    TestLost,
    /// The assertion is gone.
    AssertionLost,
    /// The row of a test table is gone.
    RowLost,
    /// The assertion can no longer fail its test.
    Disarmed(Inert),
    /// An exact comparison became a test of truth or existence.
    Weakened,
    /// The test was given a mark.
    Marked(Mark),
    /// The assertion says something else now. Running the base's suite judges that.
    Rewritten,
}

impl ChangeKind {
    /// Whether the suite shrank by it. A conditional skip does not show that: only a run can.
    pub fn is_loss(self) -> bool {
        !matches!(self, Self::Rewritten | Self::Marked(Mark::ConditionalSkip))
    }
}

/// One change to the inherited suite. It displays as a sentence without its location.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What happened.
    pub kind: ChangeKind,
    /// Where the test or assertion was.
    pub base: Location,
    /// Where its replacement or its test is now.
    pub revision: Option<Location>,
    /// The test as the base writes it. Helpers and hooks have none.
    pub test: Option<TestName>,
    /// The helper or hook that held the assertion.
    pub helper: Option<String>,
    /// Whether the test is an example in documentation.
    pub doctest: bool,
    /// The assertion or row as it was.
    pub assertion: Option<String>,
    /// What stands in its place.
    pub replacement: Option<String>,
    /// How many assertions and rows the suite lost by it.
    pub lost_assertions: usize,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.test, &self.helper) {
            (_, Some(helper)) => write!(f, "helper \"{helper}\" ")?,
            (Some(test), _) => write!(f, "test \"{test}\" ")?,
            (None, None) => f.write_str("the file ")?,
        }
        let was = self.assertion.as_deref().unwrap_or("");
        let now = self.replacement.as_deref().unwrap_or("");
        match self.kind {
            ChangeKind::TestLost => f.write_str("is gone"),
            ChangeKind::AssertionLost => write!(f, "lost the assertion `{was}`"),
            ChangeKind::RowLost => write!(f, "lost the table row `{was}`"),
            ChangeKind::Weakened => write!(f, "weakened `{was}` to `{now}`"),
            ChangeKind::Rewritten => write!(f, "rewrote `{was}` as `{now}`"),
            ChangeKind::Disarmed(Inert::Unreachable) => write!(f, "no longer reaches `{was}`"),
            ChangeKind::Disarmed(Inert::Bypassed) => {
                write!(f, "can now pass without reaching `{was}`")
            }
            ChangeKind::Disarmed(Inert::Swallowed) => {
                write!(f, "now catches and drops the failure of `{was}`")
            }
            ChangeKind::Disarmed(Inert::Tautology) => {
                write!(f, "replaced `{was}` with `{now}`, which cannot fail")
            }
            ChangeKind::Marked(mark) => f.write_str(match mark {
                Mark::Skip => "is now skipped",
                Mark::ConditionalSkip => "now runs only under a condition",
                Mark::Todo => "is now marked as to do",
                Mark::ExpectFailure => "is now expected to fail",
                Mark::Only => "is now marked to run alone, which switches off the others",
                Mark::NoRun => "is now compiled but not run",
            }),
        }
    }
}

/// A file whose tests could not be compared. That is never a pass.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unreadable {
    /// The file.
    pub path: String,
    /// The cause, as a clause.
    pub reason: String,
}

impl Unreadable {
    pub(crate) fn new(path: &str, reason: impl fmt::Display) -> Self {
        Self {
            path: path.to_owned(),
            reason: reason.to_string(),
        }
    }
}

/// What one inherited file lost.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileLoss {
    /// The file at the base.
    pub path: String,
    /// Tests that are gone or switched off.
    pub tests: usize,
    /// Assertions and rows that are gone, disarmed or weakened, those of such tests included.
    pub assertions: usize,
}
