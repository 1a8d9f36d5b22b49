//! The one call: what it takes, and its steps.

mod fail_fast;
mod features;
mod pin;
mod resolved;
mod run;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use hostcheck_audit::{Store, UnitStatus};
use hostcheck_exec::{Cancel, Executor};
use hostcheck_git::Repository;
use hostcheck_protocol::{
    CheckEntry, Contract, Manifest, Outcome, RecoveryPolicy, Report, TestRecord, Workload,
};

use crate::check::Check;
use crate::context::{Settings, Subject};
use crate::error::Error;
use crate::plan::{Plan, plan};
use crate::progress::Progress;
use crate::registry::Registry;
pub(crate) use resolved::Resolved;

/// Verifies one commit against its base, and records the verdict.
///
/// Only the repository and the base are needed. [`run`](Self::run) does the work;
/// [`status`](Self::status) asks whether an earlier verdict still holds, and runs nothing.
#[derive(Clone)]
#[must_use = "a closeout does nothing until it is run"]
pub struct Closeout {
    repository: PathBuf,
    base: String,
    revision: String,
    pub(crate) subject: Subject,
    unit: Option<String>,
    attempt: Option<u32>,
    store: Option<PathBuf>,
    is_recorded: bool,
    workload: Option<Workload>,
    unit_type: Option<String>,
    checks: Option<Vec<CheckEntry>>,
    allows_known_failures: bool,
    fails_fast: bool,
    report: Option<Report>,
    pub(crate) policy: RecoveryPolicy,
    registry: Registry,
    withheld: Option<PathBuf>,
    cache: CacheFolder,
    contract: Option<Contract>,
    manifest: Option<Manifest>,
    settings: Settings,
}

#[derive(Clone)]
enum CacheFolder {
    InStore,
    At(PathBuf),
    Off,
}

impl Closeout {
    /// A closeout of `HEAD` against `base`, for the whole repository that holds `repository`.
    ///
    /// Give the base as a commit id where you can: an agent can move a branch.
    pub fn new(repository: impl AsRef<Path>, base: impl Into<String>) -> Self {
        Self {
            repository: repository.as_ref().to_owned(),
            base: base.into(),
            revision: "HEAD".to_owned(),
            subject: Subject::default(),
            unit: None,
            attempt: None,
            store: None,
            is_recorded: true,
            workload: None,
            unit_type: None,
            checks: None,
            allows_known_failures: false,
            fails_fast: false,
            report: None,
            policy: RecoveryPolicy::default(),
            registry: Registry::new(),
            withheld: None,
            cache: CacheFolder::InStore,
            contract: None,
            manifest: None,
            settings: Settings::default(),
        }
    }

    /// Sets the commit to judge. The default is `HEAD`.
    pub fn revision(mut self, revision: impl Into<String>) -> Self {
        self.revision = revision.into();
        self
    }

    /// Judges the worktree's tracked and unignored files, committed or not, in place of `HEAD`'s.
    pub fn worktree(mut self) -> Self {
        self.subject.takes_the_worktree = true;
        self
    }

    /// Keeps a file or folder that the harness itself writes, such as a log, out of the
    /// [`worktree`](Self::worktree), but for what is committed there. The store and the cache always are.
    pub fn leave_out(mut self, path: impl AsRef<Path>) -> Self {
        self.subject.left_out.push(path.as_ref().to_owned());
        self
    }

    /// Judges the revision with a patch applied, such as `git diff` writes. One that does not fit
    /// is an [`Error::Patch`].
    pub fn patch(mut self, patch: impl AsRef<[u8]>) -> Self {
        self.subject.patch = Some(patch.as_ref().into());
        self
    }

    /// Judges what a merge into the base would give, against the base as it is now. The verdict
    /// goes stale when the base moves. A merge that is not clean is an [`Error::Conflict`].
    pub fn merge(mut self) -> Self {
        self.subject.is_merged = true;
        self
    }

    /// Names the unit. The default is the contract's unit, else the branch, else the commit id.
    pub fn unit(mut self, unit: impl Into<String>) -> Self {
        self.unit = Some(unit.into());
        self
    }

    /// Sets the attempt, for a harness that counts them. By default the store does.
    pub fn attempt(mut self, attempt: u32) -> Self {
        self.attempt = Some(attempt);
        self
    }

    /// Sets the folder of the audit log and the check ledger, for which a [`Store`] may stand. The
    /// default is [`default_store`].
    pub fn store(mut self, folder: impl AsRef<Path>) -> Self {
        self.store = Some(folder.as_ref().to_owned());
        self
    }

    /// Writes no record. The approvals and attempts that the store already holds still count.
    pub fn no_record(mut self) -> Self {
        self.is_recorded = false;
        self
    }

    /// Sets the workload. The default is the built-in one that the contract names, else [`Workload::standard`].
    pub fn workload(mut self, workload: Workload) -> Self {
        self.workload = Some(workload);
        self
    }

    /// Picks the workload's unit type. The default is the contract's, else `implement`.
    pub fn unit_type(mut self, name: impl Into<String>) -> Self {
        self.unit_type = Some(name.into());
        self
    }

    /// Replaces the unit type's checks, options included. Under the standard workload, `reruns`
    /// and `preexisting` keep its values unless they are given.
    pub fn checks(mut self, checks: impl IntoIterator<Item = impl Into<CheckEntry>>) -> Self {
        self.checks = Some(checks.into_iter().map(Into::into).collect());
        self
    }

    /// Lets be a test, or a diagnostic, that fails at the base too. It sets the option `preexisting`
    /// of `run_tests` and `run_checks`. Leave it off where mending such a failure is the task.
    pub fn allow_known_failures(mut self) -> Self {
        self.allows_known_failures = true;
        self
    }

    /// Sets what the unit must show, and what it may change on purpose.
    pub fn contract(mut self, contract: Contract) -> Self {
        self.contract = Some(contract);
        self
    }

    /// Sets the protected paths and the projects' commands. The default is the base's
    /// `.regulator/instance.json`, if it has one.
    pub fn manifest(mut self, manifest: Manifest) -> Self {
        self.manifest = Some(manifest);
        self
    }

    /// Adds the agent's own account. It is recorded beside the evidence, and is no evidence.
    pub fn report(mut self, report: Report) -> Self {
        self.report = Some(report);
        self
    }

    /// Sets what follows a failure. The default is [`RecoveryPolicy::default`].
    pub fn recovery_policy(mut self, policy: RecoveryPolicy) -> Self {
        self.policy = policy;
        self
    }

    /// Adds the check `withheld-tests`, with the files of a folder that mirrors the repository's paths.
    pub fn withheld(mut self, folder: impl AsRef<Path>) -> Self {
        self.withheld = Some(folder.as_ref().to_owned());
        self
    }

    /// Makes a check of one's own known, so that a workload, a contract or [`checks`](Self::checks) can name it.
    pub fn register(mut self, check: impl Check + 'static) -> Self {
        self.registry = self.registry.with(check);
        self
    }

    /// Sets the deadline of each command. The default is 30 minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = timeout;
        self
    }

    /// Limits the time of the whole closeout. Then the running command is stopped and no other
    /// starts, so what is still open is inconclusive. The checks that run nothing still finish.
    pub fn deadline(mut self, allowed: Duration) -> Self {
        self.settings.deadline = Some(allowed);
        self
    }

    /// Stops at the first failure, and starts no command if a failure shows without one. The checks
    /// that are left out are inconclusive, so such a refusal offers nothing for review.
    pub fn fail_fast(mut self) -> Self {
        self.fails_fast = true;
        self
    }

    /// Lets this many commands run side by side: the suites of several projects, and the lint,
    /// typecheck and build commands of each. The default is 1, and 0 counts as 1.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.settings.jobs = jobs.max(1);
        self
    }

    /// Sets where commands run. The default is this machine, unconfined.
    pub fn executor(mut self, executor: impl Executor + 'static) -> Self {
        self.settings.executor = Arc::new(executor);
        self
    }

    /// Gives the project's commands a variable. Of this process's own they get only an allow-list.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.settings.env.insert(name.into(), value.into());
        self
    }

    /// Sets the folder for green runs, installed packages and builds. The default is `cache` in the store.
    pub fn cache(mut self, folder: impl AsRef<Path>) -> Self {
        self.cache = CacheFolder::At(folder.as_ref().to_owned());
        self
    }

    /// Runs everything cold, and keeps nothing for later.
    pub fn no_cache(mut self) -> Self {
        self.cache = CacheFolder::Off;
        self
    }

    /// Sets the folder, outside the repository, in which commits are exported. The default is the
    /// system's temporary folder.
    pub fn stage_in(mut self, folder: impl AsRef<Path>) -> Self {
        self.settings.stage_in = Some(folder.as_ref().to_owned());
        self
    }

    /// Lets another thread stop the closeout, which then records nothing.
    pub fn cancel(mut self, cancel: Cancel) -> Self {
        self.settings.cancel = cancel;
        self
    }

    /// Calls `listener`, on the thread that runs the closeout, as checks and commands begin and end.
    /// With several [`jobs`](Self::jobs), commands are announced from other threads too.
    pub fn on_progress(mut self, listener: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        self.settings.progress = Arc::new(listener);
        self
    }

    /// Runs the checks and records the outcome. An outcome that is returned is on disk, unless
    /// [`no_record`](Self::no_record) was asked for.
    pub fn run(&self) -> Result<Outcome, Error> {
        Resolved::new(self)?.run()
    }

    /// Like [`run`](Self::run), with the result of every test in every run. No store keeps those.
    pub fn run_with_tests(&self) -> Result<(Outcome, Vec<TestRecord>), Error> {
        let mut resolved = Resolved::new(self)?;
        Ok((resolved.run()?, resolved.unit.tests_so_far()))
    }

    /// Looks up whether the unit is still verified at this revision, under these rules.
    pub fn status(&self) -> Result<UnitStatus, Error> {
        let resolved = Resolved::new(self)?;
        let Resolved { store, binding, .. } = &resolved;
        Ok(store.status(&binding.unit, &binding.revision, &resolved.pin())?)
    }

    /// Shows the projects, their commands, and the role of each changed file. It runs nothing and
    /// records nothing. Without a merge base to compare with, it is an [`Error::Repository`].
    pub fn plan(&self) -> Result<Plan, Error> {
        plan(&Resolved::new(self)?.unit.context).map_err(Error::unreadable)
    }
}

impl fmt::Debug for Closeout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Closeout")
            .field("repository", &self.repository)
            .field("base", &self.base)
            .field("revision", &self.revision)
            .finish_non_exhaustive()
    }
}

/// The store that a repository's closeouts use by default: `hostcheck` in its git common directory.
pub fn default_store(repository: impl AsRef<Path>) -> Result<Store, Error> {
    let repository = Repository::open(repository).map_err(Error::git)?;
    Ok(Store::at(default_store_folder(&repository)))
}

fn default_store_folder(repository: &Repository) -> PathBuf {
    repository.common_dir().join("hostcheck").into()
}
