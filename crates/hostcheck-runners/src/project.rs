use serde::Serialize;

/// A family of tools that declare, install and test projects in one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub enum Ecosystem {
    /// npm, pnpm or yarn.
    Node,
    /// Python.
    Python,
    /// Cargo.
    Cargo,
    /// Go modules.
    Go,
    /// Known only through the caller's manifest.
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

/// A folder with commands of its own. Commands are shell lines, run in that folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Project {
    /// The folder, from the repository's root; empty for the root itself.
    pub root: String,
    /// Whose conventions apply.
    pub ecosystem: Ecosystem,
    /// The test command.
    pub test: Option<String>,
    /// The lint, typecheck and build commands that the project declares or configures.
    pub checks: Vec<CheckCommand>,
    /// The caller's command that installs dependencies or builds, before any other.
    pub prepare: Option<String>,
    /// Files, folders or globs, from `root`, that the caller adds to the suite.
    pub test_paths: Vec<String>,
    /// The JUnit XML file, from `root`, that the test command writes.
    pub junit: Option<String>,
    /// Whether the test command is the caller's.
    #[serde(skip)]
    pub(crate) given_test: bool,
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
            checks: Vec::new(),
            prepare: None,
            test_paths: Vec::new(),
            junit: None,
            given_test: false,
            companions: Vec::new(),
        }
    }

    pub(crate) fn with_companions(&self) -> impl Iterator<Item = &Self> {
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
}

/// What the caller's manifest says of one project. Each field that is set replaces what was discovered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Override {
    pub root: String,
    pub test: Option<String>,
    pub checks: Option<Vec<CheckCommand>>,
    pub prepare: Option<String>,
    pub test_paths: Vec<String>,
    pub junit: Option<String>,
}
