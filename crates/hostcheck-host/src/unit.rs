//! What a check is given.

use std::fmt;

use hostcheck_git::Change;
use hostcheck_project::{Ecosystem, Project};
use hostcheck_protocol::{CommandRun, Contract, Expectation, Manifest, Revision, Side, TestRecord};
use hostcheck_runners::RunEnding;
use hostcheck_tree::path::within;

use crate::check_error::CheckError;
use crate::context::Context;
use crate::findings::{describe, describe_suite};
use crate::runs::{Memo, Suites, record, run_line};

/// The commit under examination, with its base and the rules in force.
///
/// A worktree, a patch or a merge that the closeout was asked to judge is read like a commit.
pub struct Unit<'a> {
    pub(crate) context: Context<'a>,
    memo: Memo,
}

/// A file or link that differs between the merge base and the revision. A move is two of these.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChangedFile {
    /// The path from the repository's root, with `\xNN` for each byte that is not UTF-8.
    pub path: String,
    /// Whether the merge base has it.
    pub in_base: bool,
    /// Whether the revision has it.
    pub in_revision: bool,
}

/// What came of [`Unit::run`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CommandOutput {
    /// The command, its exit status and its duration, for [`Evidence::with_command`](hostcheck_protocol::Evidence::with_command).
    pub run: CommandRun,
    /// The start and the end of what it printed.
    pub output: String,
    /// Whether it was stopped at its deadline.
    pub timed_out: bool,
}

/// What came of [`Unit::run_tests`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SuiteOutput {
    /// Each project's test command, for [`Evidence::with_command`](hostcheck_protocol::Evidence::with_command).
    pub runs: Vec<CommandRun>,
    /// Every test that a runner reported.
    pub tests: Vec<TestRecord>,
    /// Whether `tests` is the whole suite: there is one, and each runner loaded every file and
    /// reported to its end. Without this, a list with no failure in it shows nothing.
    pub is_complete: bool,
}

impl Unit<'_> {
    /// The commit being judged, or the id of the tree that was built on it.
    pub fn revision(&self) -> Revision {
        self.context.revision_id.clone()
    }

    /// The commit that it is compared with. The error says why there is none to trust.
    pub fn merge_base(&self) -> Result<Revision, CheckError> {
        Ok(self.context.base()?.git.commit().to_string().into())
    }

    /// The unit's contract.
    pub fn contract(&self) -> Option<&Contract> {
        self.context.contract
    }

    /// The manifest in force, which may be empty.
    pub fn manifest(&self) -> &Manifest {
        &self.context.manifest
    }

    /// The contract's expectations whose `check` is of this kind.
    pub fn expectations<'s>(&'s self, kind: &'s str) -> impl Iterator<Item = &'s Expectation> {
        self.context.expectations(kind)
    }

    /// What the unit changed since the merge base, sorted by path.
    pub fn changed_files(&self) -> Result<Vec<ChangedFile>, CheckError> {
        let describe = |change: &Change| ChangedFile {
            path: change.path.to_string(),
            in_base: change.old.is_some(),
            in_revision: change.new.is_some(),
        };
        Ok(self.context.changes()?.iter().map(describe).collect())
    }

    /// Every file and link of the revision or the merge base, sorted.
    pub fn files(&self, side: Side) -> Result<&[String], CheckError> {
        Ok(self.context.side(side)?.files()?.paths())
    }

    /// A file's bytes; `None` where there is no file, as for a folder or a link.
    pub fn read(&self, side: Side, path: &str) -> Result<Option<Vec<u8>>, CheckError> {
        Ok(self.context.side(side)?.git.read(path)?)
    }

    /// Runs a shell line at the root of a fresh export of the revision, with the root project's
    /// dependencies and the closeout's executor, environment and deadline.
    pub fn run(&self, label: &str, command: &str) -> Result<CommandOutput, CheckError> {
        self.run_on(Side::Revision, label, command)
    }

    /// As [`run`](Self::run), on the revision or on the merge base.
    pub fn run_on(
        &self,
        side: Side,
        label: &str,
        command: &str,
    ) -> Result<CommandOutput, CheckError> {
        self.run_in(side, &self.project_holding(side, "", None)?, label, command)
    }

    /// Runs the suite of the revision or of the merge base, each under its own commands. All checks
    /// share these runs, and a green base may come from the cache.
    pub fn run_tests(&self, side: Side) -> Result<SuiteOutput, CheckError> {
        let suites = self.suites();
        let (label, suite) = match side {
            Side::Base => ("base", suites.base()?),
            Side::Revision => ("unit", suites.run(suites.own_request()?)?),
        };
        let mut runs = suite.projects.iter();
        Ok(SuiteOutput {
            runs: runs.clone().map(|run| describe_suite(label, run)).collect(),
            tests: suite.tests().map(|test| record(label, test)).collect(),
            is_complete: runs.len() > 0
                && runs.all(|run| run.reached_its_end() && run.errors().next().is_none()),
        })
    }

    /// Whether the caller has cancelled the closeout. A slow check should ask now and then.
    pub fn is_cancelled(&self) -> bool {
        self.context.is_cancelled()
    }
}

impl<'a> Unit<'a> {
    pub(crate) fn new(context: Context<'a>) -> Self {
        Self {
            context,
            memo: Memo::default(),
        }
    }

    pub(crate) fn suites(&self) -> Suites<'_> {
        Suites::new(&self.context, &self.memo)
    }

    pub(crate) fn forget_its_runs(&mut self) {
        self.memo = Memo::default();
    }

    pub(crate) fn tests_so_far(&self) -> Vec<TestRecord> {
        self.memo.tests()
    }

    /// The innermost project around a path, by preference one of an ecosystem, else a bare root.
    pub(crate) fn project_holding(
        &self,
        side: Side,
        path: &str,
        ecosystem: Option<Ecosystem>,
    ) -> Result<Project, CheckError> {
        let projects = match side {
            Side::Base => self.context.base_projects()?,
            Side::Revision => self.context.projects()?,
        };
        let around = projects
            .iter()
            .filter(|project| within(&project.root, path));
        let innermost = around
            .rev()
            .max_by_key(|project| (Some(project.ecosystem) == ecosystem, project.root.len()));
        Ok(innermost
            .cloned()
            .unwrap_or_else(|| Project::new("", Ecosystem::default())))
    }

    /// As [`run_on`](Self::run_on), in the folder and with the dependencies of one project.
    pub(crate) fn run_in(
        &self,
        side: Side,
        project: &Project,
        label: &str,
        command: &str,
    ) -> Result<CommandOutput, CheckError> {
        let (run, toolchain) = run_line(
            &self.context,
            self.context.side(side)?,
            project,
            label,
            command,
        )?;
        Ok(CommandOutput {
            run: describe(label, &run, &toolchain),
            timed_out: run.ending == RunEnding::TimedOut,
            output: run.output,
        })
    }
}

impl fmt::Debug for Unit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Unit")
            .field("revision", &self.revision())
            .finish_non_exhaustive()
    }
}
