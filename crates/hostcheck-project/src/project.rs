//! A project, its commands, and what the caller may say of it.

use hostcheck_tree::path::within;
use serde::{Deserialize, Serialize};

/// A family of tools that declare, install and test projects in one way.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub enum Ecosystem {
    /// npm, pnpm, yarn or bun.
    Node,
    /// Python.
    Python,
    /// Cargo.
    Cargo,
    /// Go modules.
    Go,
    /// Any other. Its commands come from the caller's manifest alone.
    #[default]
    Custom,
}

impl Ecosystem {
    /// The lower-case name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::Python => "python",
            Self::Cargo => "cargo",
            Self::Go => "go",
            Self::Custom => "custom",
        }
    }
}

/// Which project. Several ecosystems can share a folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ProjectId {
    /// The folder, from the repository's root; empty for the root itself.
    pub root: String,
    /// Whose conventions apply.
    pub ecosystem: Ecosystem,
}

/// Which of a project's commands a question is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// The test command.
    Tests,
    /// The lint, typecheck and build commands.
    Checks,
}

/// A command that may run in place of a test command which does not get going, at the base either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Substitute {
    /// See [`Project::fallback_test`].
    Fallback,
    /// See [`Project::lenient_test`].
    Lenient,
}

/// A folder with commands of its own. Commands are shell lines, run in that folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Project {
    /// The folder, from the repository's root; empty for the root itself.
    pub root: String,
    /// Whose conventions apply.
    pub ecosystem: Ecosystem,
    /// The test command.
    pub test: Option<String>,
    /// The command inferred from the configuration, for where `test` is the project's own and cannot start.
    pub fallback_test: Option<String>,
    /// The inferred command without a part that may not build with this machine's toolchain, such
    /// as the other members of a workspace.
    #[serde(skip)]
    pub lenient_test: Option<String>,
    /// The lint, typecheck and build commands that the project declares or configures.
    pub checks: Vec<CheckCommand>,
    /// The command that comes before any other: the caller's, or a build whose output the tests import.
    pub prepare: Option<String>,
    /// Files, folders or globs, from `root`, that the caller adds to the suite.
    pub test_paths: Vec<String>,
    /// The JUnit XML file, from `root`, that the test command writes.
    pub junit: Option<String>,
    /// Whether the caller accepts an exit status where no runner reports.
    pub accepts_exit_status: bool,
    /// For a project in no known ecosystem, the file that shows it to be one, such as `api/pom.xml`.
    pub build_file: Option<String>,
    /// Whether the test command is the caller's.
    #[serde(skip)]
    pub given_test: bool,
    /// Whether the checks are the caller's.
    #[serde(skip)]
    pub given_checks: bool,
    /// Whether discovery found tests here for a runner that reports each test.
    #[serde(skip)]
    pub(crate) has_known_tests: bool,
    /// The other projects whose tools the caller's commands may start, each with those commands
    /// as they would be written in its folder.
    #[serde(skip)]
    pub(crate) companions: Vec<Project>,
}

impl Project {
    /// A project with no commands.
    pub fn new(root: impl Into<String>, ecosystem: Ecosystem) -> Self {
        Self {
            root: root.into(),
            ecosystem,
            test: None,
            fallback_test: None,
            lenient_test: None,
            checks: Vec::new(),
            prepare: None,
            test_paths: Vec::new(),
            junit: None,
            accepts_exit_status: false,
            build_file: None,
            given_test: false,
            given_checks: false,
            has_known_tests: false,
            companions: Vec::new(),
        }
    }

    /// Its folder and ecosystem.
    pub fn id(&self) -> ProjectId {
        ProjectId {
            root: self.root.clone(),
            ecosystem: self.ecosystem,
        }
    }

    /// The command of that kind, if the project has one.
    pub fn substitute(&self, kind: Substitute) -> Option<&String> {
        match kind {
            Substitute::Fallback => self.fallback_test.as_ref(),
            Substitute::Lenient => self.lenient_test.as_ref(),
        }
    }

    /// Whether discovery itself found tests for a runner that reports each test, here or in a
    /// project below that the caller's command stands for. A test command that then brings no
    /// report may have hidden the runner, as a program that starts `go test` by itself can.
    pub fn expects_a_report(&self) -> bool {
        let stands_for = |other: &Self| self.given_test && within(&self.root, &other.root);
        self.has_known_tests
            || self
                .companions
                .iter()
                .any(|it| it.has_known_tests && stands_for(it))
    }

    /// This project, then the others whose tools its commands may start.
    pub fn with_companions(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.companions)
    }
}

/// One lint, typecheck or build command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CheckCommand {
    /// A short name, such as `lint`.
    pub name: String,
    /// The shell line.
    pub command: String,
    /// Where the command comes from.
    pub origin: CheckOrigin,
}

/// Where a check's command comes from, which says how far it can be counted on to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum CheckOrigin {
    /// A package's script or the caller's manifest, which promises that its tool is installed.
    Declared,
    /// A tool's settings or a recipe. Its tool may be one that only CI fetches.
    Inferred,
    /// A hook of pre-commit's, which runs its own version of the tool in an environment of its own.
    Hook,
}

/// What the caller's manifest says of one project. Each field that is set replaces what was discovered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Override {
    /// The project's folder, from the repository's root.
    pub root: String,
    /// See [`Project::test`].
    pub test: Option<String>,
    /// See [`Project::checks`].
    pub checks: Option<Vec<CheckCommand>>,
    /// See [`Project::prepare`].
    pub prepare: Option<String>,
    /// See [`Project::test_paths`].
    pub test_paths: Vec<String>,
    /// See [`Project::junit`].
    pub junit: Option<String>,
    /// See [`Project::accepts_exit_status`].
    pub accepts_exit_status: bool,
}
