//! What a check is given.

mod snapshot;
mod snippets;
mod stage;

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::thread::{self, JoinHandle};
use std::{fmt, sync::Mutex};

use camino::Utf8PathBuf;
use hostcheck_git::{self as git, Change, MergeBase, Repository, Tree};
use hostcheck_protocol::{CommandRun, Contract, Expectation, Manifest, Revision, Side};
use hostcheck_runners::{Ecosystem, Project};

pub(crate) use snapshot::Snapshot;
pub(crate) use snippets::add_snippets;
pub(crate) use stage::{Stage, describe_run};

use crate::closeout::{Withheld, environment};
use crate::suite::SuiteMemo;
use crate::{CheckError, Closeout, Error, Progress};

/// The commit under examination, with its base and the rules in force.
///
/// Everything is read from git objects: the worktree plays no part.
pub struct Unit<'a> {
    pub(crate) closeout: &'a Closeout,
    pub(crate) manifest: Manifest,
    pub(crate) revision: Snapshot,
    /// What the base ref named, which is where rules are read from.
    pub(crate) base_ref: Tree,
    pub(crate) withheld: Withheld,
    pub(crate) cache: Option<Utf8PathBuf>,
    pub(crate) suites: SuiteMemo,
    merge_base: Result<Snapshot, CheckError>,
    changes: OnceLock<Result<Vec<Change>, CheckError>>,
    env: OnceLock<BTreeMap<String, String>>,
    uncommitted: Mutex<Option<JoinHandle<Vec<String>>>>,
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

impl Unit<'_> {
    /// The commit being judged.
    pub fn revision(&self) -> Revision {
        self.revision.tree.commit().to_string().into()
    }

    /// The commit that it is compared with. The error says why there is none to trust.
    pub fn merge_base(&self) -> Result<Revision, CheckError> {
        Ok(self.base()?.tree.commit().to_string().into())
    }

    /// The unit's contract.
    pub fn contract(&self) -> Option<&Contract> {
        self.closeout.contract.as_ref()
    }

    /// The manifest in force, which may be empty.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The contract's expectations whose `check` is of this kind.
    pub fn expectations<'s>(&'s self, kind: &'s str) -> impl Iterator<Item = &'s Expectation> {
        let all = self
            .contract()
            .into_iter()
            .flat_map(|contract| &contract.expected_evidence);
        all.filter(move |expected| {
            expected
                .check
                .as_ref()
                .is_some_and(|check| check.kind() == kind)
        })
    }

    /// What the unit changed since the merge base, sorted by path.
    pub fn changed_files(&self) -> Result<Vec<ChangedFile>, CheckError> {
        let describe = |change: &Change| ChangedFile {
            path: change.path.to_string(),
            in_base: change.old.is_some(),
            in_revision: change.new.is_some(),
        };
        Ok(self.changes()?.iter().map(describe).collect())
    }

    /// Every file and link of the revision or the merge base, sorted.
    pub fn files(&self, side: Side) -> Result<&[String], CheckError> {
        self.side(side)?.listed()
    }

    /// A file's bytes; `None` where there is no file, as for a folder or a link.
    pub fn read(&self, side: Side, path: &str) -> Result<Option<Vec<u8>>, CheckError> {
        Ok(self.side(side)?.tree.read(path)?)
    }

    /// Runs a shell line at the root of a fresh export of the revision, with the root project's
    /// dependencies and the closeout's executor, environment and deadline.
    pub fn run(&self, label: &str, command: &str) -> Result<CommandOutput, CheckError> {
        self.run_in(&self.project_holding("", None)?, label, command)
    }

    /// The innermost project around a path, by preference one of an ecosystem, else a bare root.
    pub(crate) fn project_holding(
        &self,
        path: &str,
        ecosystem: Option<Ecosystem>,
    ) -> Result<Project, CheckError> {
        let path = git::RepoPath::from(path);
        let around = self
            .projects(&self.revision)?
            .iter()
            .filter(|project| path.is_under(&project.root));
        let innermost = around
            .rev()
            .max_by_key(|project| (Some(project.ecosystem) == ecosystem, project.root.len()));
        Ok(innermost
            .cloned()
            .unwrap_or_else(|| Project::new("", Ecosystem::Custom)))
    }

    /// As [`run`](Self::run), in the folder and with the dependencies of one project.
    pub(crate) fn run_in(
        &self,
        project: &Project,
        label: &str,
        command: &str,
    ) -> Result<CommandOutput, CheckError> {
        let stage = Stage::export(self, &self.revision)?;
        self.announce(Progress::CommandStarted { label, command });
        let (run, toolchain) = stage.beside_toolchain(project, || {
            stage.bench(project, |bench| Ok(bench.run(command)))
        });
        let run = run?;
        Ok(CommandOutput {
            run: describe_run(label, &run, &toolchain),
            timed_out: run.ending == hostcheck_runners::RunEnding::TimedOut,
            output: run.output,
        })
    }

    /// Whether the caller has cancelled the closeout. A slow check should ask now and then.
    pub fn is_cancelled(&self) -> bool {
        self.closeout.cancel.is_cancelled()
    }
}

impl<'a> Unit<'a> {
    pub(crate) fn open(
        closeout: &'a Closeout,
        repository: &Repository,
        base_name: &str,
        base: &git::Revision,
        revision: &git::Revision,
    ) -> Result<Self, Error> {
        let tree = |commit| repository.tree(commit).map_err(Error::git);
        let merge_base = match repository
            .merge_base(base.commit(), revision.commit())
            .map_err(Error::git)?
        {
            MergeBase::Found { commit, .. }
                if commit == revision.commit() && !base.given_as_id() =>
            {
                Err(format!(
                    "the base `{base_name}` already contains the revision: either nothing was committed or the base was moved; give the base as a commit id"
                ))
            }
            MergeBase::Found { rivals, .. } if !rivals.is_empty() => Err(format!(
                "the revision has {} merge bases with `{base_name}`, and a comparison with one can hide a change; merge the base into the unit",
                rivals.len() + 1
            )),
            MergeBase::Found { commit, .. } => Ok(Snapshot::new(tree(commit)?)),
            MergeBase::Shallow => Err(format!(
                "the clone is too shallow to hold the merge base with `{base_name}`; deepen it with `git fetch --unshallow`"
            )),
            MergeBase::Unrelated => {
                Err(format!("the revision shares no history with `{base_name}`"))
            }
        };
        Ok(Self {
            closeout,
            manifest: closeout.manifest.clone().unwrap_or_default(),
            revision: Snapshot::new(tree(revision.commit())?),
            base_ref: tree(base.commit())?,
            withheld: Withheld::default(),
            cache: None,
            suites: SuiteMemo::default(),
            merge_base: merge_base.map_err(CheckError::new),
            changes: OnceLock::new(),
            env: OnceLock::new(),
            uncommitted: Mutex::new(None),
        })
    }

    /// The merge base's tree.
    pub(crate) fn base(&self) -> Result<&Snapshot, CheckError> {
        self.merge_base.as_ref().map_err(Clone::clone)
    }

    pub(crate) fn side(&self, side: Side) -> Result<&Snapshot, CheckError> {
        match side {
            Side::Revision => Ok(&self.revision),
            Side::Base => self.base(),
        }
    }

    pub(crate) fn changes(&self) -> Result<&[Change], CheckError> {
        let compare = || Ok(self.base()?.tree.changes(&self.revision.tree)?);
        self.changes
            .get_or_init(compare)
            .as_deref()
            .map_err(Clone::clone)
    }

    pub(crate) fn projects<'s>(&self, tree: &'s Snapshot) -> Result<&'s [Project], CheckError> {
        tree.projects(&self.manifest)
    }

    /// The projects that some check looked for: the revision's, else the base's.
    pub(crate) fn discovered(&self) -> &[Project] {
        let at_base = || self.base().ok()?.discovered();
        self.revision
            .discovered()
            .or_else(at_base)
            .unwrap_or_default()
    }

    pub(crate) fn repository(&self) -> &Repository {
        self.base_ref.repository()
    }

    pub(crate) fn env(&self) -> &BTreeMap<String, String> {
        self.env
            .get_or_init(|| environment(self.closeout, &self.manifest))
    }

    pub(crate) fn announce(&self, event: Progress<'_>) {
        (self.closeout.progress)(event);
    }

    /// Starts the look at the worktree, which then costs no time beside the first command.
    fn watch_uncommitted(&self) {
        let Ok(mut watcher) = self.uncommitted.lock() else {
            return;
        };
        if watcher.is_none() {
            let repository = self.repository().clone();
            let list = move || {
                repository
                    .uncommitted()
                    .iter()
                    .flatten()
                    .map(ToString::to_string)
                    .collect()
            };
            *watcher = thread::Builder::new().spawn(list).ok();
        }
    }

    /// The worktree's uncommitted paths, if anything was staged to run.
    pub(crate) fn uncommitted(&self) -> Option<Vec<String>> {
        self.uncommitted.lock().ok()?.take()?.join().ok()
    }
}

impl fmt::Debug for Unit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Unit")
            .field("revision", &self.revision())
            .finish_non_exhaustive()
    }
}
