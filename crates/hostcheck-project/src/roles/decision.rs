//! Roles, and the reasons for them.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use crate::project::ProjectId;

/// What a file is to a command, and so whose version of it the command sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FileRole {
    /// The thing being checked, or nothing to the command. It stays as the unit left it.
    Source,
    /// A manifest: the keys that steer the command are restored, and the rest are the unit's.
    Manifest,
    /// Configuration, an ignore file, or a script that the command calls. It is restored.
    Config,
    /// A helper, mock, snapshot or data file of the suite, or data that a check script reads. It is restored.
    Support,
    /// A file that holds tests. It is restored.
    Test,
}

impl FileRole {
    /// The lower-case name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Manifest => "manifest",
            Self::Config => "config",
            Self::Support => "support",
            Self::Test => "test",
        }
    }

    pub(crate) fn is_suite(self) -> bool {
        matches!(self, Self::Support | Self::Test)
    }
}

/// Whether the tests and assertions in a file's text are the suite's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrittenTests {
    /// No: it has none, or they are a sample's or an installed package's.
    Ignored,
    /// Only if a runner reports tests from the file, as for a `test_connection` in Python source.
    CountIfRun,
    /// Yes.
    Count,
}

/// Why a file has its role. It displays as a clause, such as "it declares tests".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The caller's manifest gives its role, or lists it among a project's test paths.
    Settled,
    /// A tool loads a file of this name unasked.
    LoadedByTool,
    /// A run of the base reported tests from it.
    RanAsTest,
    /// This file of production code imports or names it.
    UsedByProduction(String),
    /// The package ships it.
    Shipped,
    /// This test file is named after it.
    TestedBy(String),
    /// A command or a tool's configuration names it.
    NamedByCommand,
    /// This test or script imports or names it, and no production code does.
    OnlyUsedBy(String),
    /// It is in an unpublished package that only tests depend on.
    InTestOnlyPackage,
    /// The unit added it where it would be loaded in place of this file.
    Replaces(String),
    /// The unit added it, and this test of the base already imports it.
    AwaitedBy(String),
    /// It declares tests.
    DeclaresTests,
    /// It imports a test framework.
    ImportsFramework,
    /// Its name and place.
    Convention,
    /// Nothing marks it as part of the suite or of a command.
    Unmarked,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UsedByProduction(user) => return write!(f, "production code uses it ({user})"),
            Self::TestedBy(test) => return write!(f, "{test} is named after it"),
            Self::OnlyUsedBy(user) => return write!(f, "only tests or scripts use it ({user})"),
            Self::Replaces(file) => return write!(f, "it would be loaded in place of {file}"),
            Self::AwaitedBy(test) => return write!(f, "{test} imported it before it was there"),
            Self::Settled => "the manifest says so",
            Self::LoadedByTool => "a tool loads it unasked",
            Self::RanAsTest => "it ran as a test at the base",
            Self::Shipped => "the package ships it",
            Self::NamedByCommand => "a command or its configuration names it",
            Self::InTestOnlyPackage => "only tests depend on its package",
            Self::DeclaresTests => "it declares tests",
            Self::ImportsFramework => "it imports a test framework",
            Self::Convention => "its name and place say so",
            Self::Unmarked => "nothing marks it as part of the suite or of a command",
        })
    }
}

/// A file's role, and how it was decided.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RoleDecision {
    /// The role.
    pub role: FileRole,
    /// The project that it has this role in; `None` outside every project.
    pub project: Option<ProjectId>,
    /// Why.
    pub reason: Reason,
    /// False for a file that may serve the tests or checks, or may be what they judge.
    pub is_certain: bool,
    /// Whether its text is compared as tests.
    pub written_tests: WrittenTests,
}

/// What is known of files beyond what the trees say.
#[derive(Clone, Debug, Default)]
pub struct KnownRoles {
    /// The files, folders and globs whose role the caller's manifest settles. The longest that matches holds.
    pub settled: Vec<(String, FileRole)>,
    /// The files from which a run of the base reported tests.
    pub ran_as_tests: BTreeSet<String>,
}

/// What one rule concludes.
#[derive(Clone, Debug)]
pub(crate) struct Ruling {
    pub(crate) role: FileRole,
    pub(crate) reason: Reason,
    pub(crate) is_certain: bool,
}

impl Ruling {
    pub(crate) fn new(role: FileRole, reason: Reason) -> Self {
        Self {
            role,
            reason,
            is_certain: true,
        }
    }

    pub(crate) fn source(reason: Reason) -> Self {
        Self::new(FileRole::Source, reason)
    }

    pub(crate) fn certain_if(self, is_certain: bool) -> Self {
        Self { is_certain, ..self }
    }
}
