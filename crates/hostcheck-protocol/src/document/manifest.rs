use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lenient;
use super::read::{Ignored, Origin, document};
use super::roles::SettledRoles;
use super::validate::{self, Checked};
use crate::RepoPath;
use crate::repo_path::repo_paths;

/// A repository's own rules: what is protected, and how its projects are run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Manifest {
    /// Its version.
    #[serde(deserialize_with = "lenient::whole")]
    pub version: u32,
    /// Files and folders that no unit may change, beside the conventional ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub protected_paths: Vec<RepoPath>,
    /// Folders whose added comments are linted. Empty leaves them to discovery.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub writable_paths: Vec<RepoPath>,
    /// The glossary's file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub glossary: Option<RepoPath>,
    /// Names of environment variables that commands may see.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub env: Vec<String>,
    /// Projects, in place of those discovered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub projects: Vec<ProjectOverride>,
    /// Files whose role is settled, whatever they would be taken for.
    #[serde(default, skip_serializing_if = "SettledRoles::is_empty")]
    pub roles: SettledRoles,
    /// Files, folders or globs in which a change needs no run to cover it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub unjudged_paths: Vec<RepoPath>,
    #[serde(default, skip_serializing)]
    definition: Ignored,
    #[serde(default, skip_serializing)]
    initialized_at: Ignored,
    #[serde(default, skip_serializing)]
    initialized_by: Ignored,
    #[serde(default, skip_serializing)]
    toolchain: Ignored,
    #[serde(default, skip_serializing)]
    upgrades: Ignored,
    #[serde(default, skip_serializing, rename = "$schema")]
    schema: Ignored,
    #[serde(skip)]
    origin: Origin,
}

document!(Manifest);

impl Default for Manifest {
    fn default() -> Self {
        Self::new()
    }
}

impl Manifest {
    /// Starts a manifest that leaves everything to discovery.
    pub fn new() -> Self {
        Self {
            version: 1,
            protected_paths: Vec::new(),
            writable_paths: Vec::new(),
            glossary: None,
            env: Vec::new(),
            projects: Vec::new(),
            roles: SettledRoles::default(),
            unjudged_paths: Vec::new(),
            definition: Ignored,
            initialized_at: Ignored,
            initialized_by: Ignored,
            toolchain: Ignored,
            upgrades: Ignored,
            schema: Ignored,
            origin: Origin::default(),
        }
    }

    /// Adds protected files and folders.
    #[must_use]
    pub fn with_protected_paths(
        mut self,
        paths: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        self.protected_paths.extend(repo_paths(paths));
        self
    }

    /// Adds folders whose added comments are linted.
    #[must_use]
    pub fn with_writable_paths(mut self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.writable_paths.extend(repo_paths(paths));
        self
    }

    /// Names the glossary's file.
    #[must_use]
    pub fn with_glossary(mut self, path: impl Into<RepoPath>) -> Self {
        self.glossary = Some(path.into());
        self
    }

    /// Lets commands see these environment variables.
    #[must_use]
    pub fn with_env(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.env.extend(names.into_iter().map(Into::into));
        self
    }

    /// Adds a project.
    #[must_use]
    pub fn with_project(mut self, project: ProjectOverride) -> Self {
        self.projects.push(project);
        self
    }

    /// Adds files, folders or globs in which a change needs no run to cover it.
    #[must_use]
    pub fn with_unjudged_paths(mut self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.unjudged_paths.extend(repo_paths(paths));
        self
    }

    fn rules(&self) -> Checked {
        self.roles.rules()?;
        validate::paths("unjudgedPaths", &self.unjudged_paths)?;
        prefixes("protectedPaths", &self.protected_paths)?;
        prefixes("writablePaths", &self.writable_paths)?;
        self.glossary
            .iter()
            .try_for_each(|path| validate::path("glossary", path))?;
        for (index, name) in self.env.iter().enumerate() {
            let place = format!("env[{index}]");
            if name.contains('=') {
                return validate::invalid(
                    place,
                    "give the variable's name alone, without `=` or a value",
                );
            }
            validate::name(&place, name)?;
        }
        self.projects
            .iter()
            .enumerate()
            .try_for_each(|(index, project)| project.rules(&format!("projects[{index}]")))
    }
}

/// A glob taken as a prefix would match nothing, and so protect nothing.
fn prefixes(list: &str, paths: &[RepoPath]) -> Checked {
    validate::paths(list, paths)?;
    match paths
        .iter()
        .enumerate()
        .find(|(_, path)| path.as_str().contains('*'))
    {
        Some((index, path)) => validate::invalid(
            format!("{list}[{index}]"),
            format!("`{path}` is a glob; name a file, or a folder to cover all that is under it"),
        ),
        None => Ok(()),
    }
}

/// One project of a manifest. What it leaves out is discovered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ProjectOverride {
    /// Its folder, `.` for the repository's root.
    pub root: RepoPath,
    /// Its test command, as a shell line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// Its lint, typecheck and build commands by name. An empty object means none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks: Option<BTreeMap<String, String>>,
    /// A shell line that readies a fresh copy, as by installing dependencies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prepare: Option<String>,
    /// Files, folders or globs that belong to its suite.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub test_paths: Vec<RepoPath>,
    /// The JUnit XML file that its test command writes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub junit: Option<RepoPath>,
    /// Whether its test command's exit status is enough, where a runner that it starts gives no report.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub accept_exit_status: bool,
}

impl ProjectOverride {
    /// Names a project's folder.
    pub fn new(root: impl Into<RepoPath>) -> Self {
        let root = root.into();
        Self {
            root,
            test: None,
            checks: None,
            prepare: None,
            test_paths: Vec::new(),
            junit: None,
            accept_exit_status: false,
        }
    }

    /// Sets the test command.
    #[must_use]
    pub fn with_test(mut self, command: impl Into<String>) -> Self {
        self.test = Some(command.into());
        self
    }

    /// Adds a check command.
    #[must_use]
    pub fn with_check(mut self, name: impl Into<String>, command: impl Into<String>) -> Self {
        self.checks
            .get_or_insert_default()
            .insert(name.into(), command.into());
        self
    }

    /// Sets the command that readies a fresh copy.
    #[must_use]
    pub fn with_prepare(mut self, command: impl Into<String>) -> Self {
        self.prepare = Some(command.into());
        self
    }

    /// Adds files, folders or globs to the suite.
    #[must_use]
    pub fn with_test_paths(mut self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.test_paths.extend(repo_paths(paths));
        self
    }

    /// Names the JUnit XML file that the test command writes.
    #[must_use]
    pub fn with_junit(mut self, path: impl Into<RepoPath>) -> Self {
        self.junit = Some(path.into());
        self
    }

    /// Takes the test command's exit status as enough, where a runner that it starts gives no report.
    #[must_use]
    pub fn accepting_exit_status(mut self) -> Self {
        self.accept_exit_status = true;
        self
    }

    fn rules(&self, place: &str) -> Checked {
        // An empty shell line exits 0, which would read as a pass.
        let command = |key: &str, line: &String| match line.trim() {
            "" => validate::invalid(format!("{place}.{key}"), "the command is blank"),
            _ => Ok(()),
        };
        if !self.root.as_str().is_empty() {
            validate::path(&format!("{place}.root"), &self.root)?;
        }
        self.test
            .iter()
            .try_for_each(|line| command("test", line))?;
        self.prepare
            .iter()
            .try_for_each(|line| command("prepare", line))?;
        for (name, line) in self.checks.iter().flatten() {
            validate::name(&format!("{place}.checks"), name)?;
            command(&format!("checks.{name}"), line)?;
        }
        validate::paths(&format!("{place}.testPaths"), &self.test_paths)?;
        self.junit
            .iter()
            .try_for_each(|path| validate::path(&format!("{place}.junit"), path))
    }
}
