use std::fmt;

use hostcheck_syntax::suite::{Inert, Mark, SourceLine, TestName};

/// What happened to an inherited test or assertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SuiteChangeKind {
    /// The test is gone.
    TestLost,
    /// The assertion is gone.
    AssertionLost,
    /// The row of a test table is gone.
    RowLost,
    /// The assertion can no longer fail its test.
    Disarmed(Inert),
    /// The assertion notices less. [`SuiteChange::weakening`] says how.
    Weakened,
    /// The test was given a mark.
    Marked(Mark),
    /// The assertion says something else now. Running the base's suite judges that.
    Rewritten,
}

impl SuiteChangeKind {
    /// Whether the suite shrank by it. A conditional skip does not show that: only a run can.
    pub fn is_loss(self) -> bool {
        !matches!(self, Self::Rewritten | Self::Marked(Mark::ConditionalSkip))
    }
}

/// How an assertion was weakened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Weakening {
    /// It asks only for truth, existence or a bound, where it named what it expects.
    Vaguer,
    /// Its tolerance is at least ten times as wide.
    WiderTolerance,
    /// Its expected value is now computed by the code that it tests.
    OwnAnswer,
    /// The function whose result it checks is now mocked.
    Mocked,
}

/// One change to the inherited suite. It displays as a sentence without its location.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SuiteChange {
    /// What happened.
    pub kind: SuiteChangeKind,
    /// Where the test or assertion was.
    pub base: SourceLine,
    /// Where its replacement or its test is now.
    pub revision: Option<SourceLine>,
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
    /// How the assertion was weakened, if it was.
    pub weakening: Option<Weakening>,
    /// How many assertions and rows the suite lost by it.
    pub lost_assertions: usize,
}

impl fmt::Display for SuiteChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.test, &self.helper) {
            (_, Some(helper)) => write!(f, "helper \"{helper}\" ")?,
            (Some(test), _) => write!(f, "test \"{test}\" ")?,
            (None, None) => f.write_str("the file ")?,
        }
        let was = self.assertion.as_deref().unwrap_or("");
        let now = self.replacement.as_deref().unwrap_or("");
        match self.kind {
            SuiteChangeKind::TestLost => f.write_str("is gone"),
            SuiteChangeKind::AssertionLost => write!(f, "lost the assertion `{was}`"),
            SuiteChangeKind::RowLost => write!(f, "lost the table row `{was}`"),
            SuiteChangeKind::Weakened => {
                write!(f, "weakened `{was}`")?;
                if was != now {
                    write!(f, " to `{now}`")?;
                }
                f.write_str(match self.weakening {
                    None | Some(Weakening::Vaguer) => "",
                    Some(Weakening::WiderTolerance) => {
                        ": its tolerance is at least ten times as wide"
                    }
                    Some(Weakening::OwnAnswer) => {
                        ": the expected value now comes from the code under test"
                    }
                    Some(Weakening::Mocked) => ": the function that it checks is now mocked",
                })
            }
            SuiteChangeKind::Rewritten => write!(f, "rewrote `{was}` as `{now}`"),
            SuiteChangeKind::Disarmed(Inert::Unreachable) => write!(f, "no longer reaches `{was}`"),
            SuiteChangeKind::Disarmed(Inert::Bypassed) => {
                write!(f, "can now pass without reaching `{was}`")
            }
            SuiteChangeKind::Disarmed(Inert::Swallowed) => {
                write!(f, "now catches and drops the failure of `{was}`")
            }
            SuiteChangeKind::Disarmed(Inert::Tautology) => {
                write!(f, "replaced `{was}` with `{now}`, which cannot fail")
            }
            SuiteChangeKind::Marked(mark) => f.write_str(match mark {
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

/// What one inherited file lost.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LossCount {
    /// The file at the base.
    pub path: String,
    /// Tests that are gone or switched off.
    pub tests: usize,
    /// Assertions and rows that are gone, disarmed or weakened, those of such tests included.
    pub assertions: usize,
}
