//! The flags that describe a closeout.

use std::error::Error;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use hostcheck::documents::DocumentError;
use hostcheck::{Closeout, Contract, Manifest, RecoveryPolicy, Report, Workload};
use hostcheck_examples::{assignment, read_patch, seconds};

#[derive(clap::Args)]
#[group(requires_all = ["repo", "base"])]
pub struct Request {
    /// The repository, or any folder in it
    #[arg(long, value_name = "DIR", required = false)]
    repo: PathBuf,
    /// What the unit branched from; a commit id cannot be moved by the agent
    #[arg(long, value_name = "REF", required = false)]
    base: String,
    /// The commit to judge [default: HEAD]
    #[arg(long, value_name = "REF")]
    rev: Option<String>,
    /// Judge the tracked and unignored files as they are, committed or not
    #[arg(long, conflicts_with = "patch")]
    worktree: bool,
    /// Judge the revision with this patch applied; - is standard input
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
    /// Judge the merge of the revision into the base
    #[arg(long)]
    merge: bool,
    /// The unit's id [default: the contract's, else the branch, else the commit id]
    #[arg(long, value_name = "ID")]
    unit: Option<String>,
    /// The folder of the audit log and the ledger [default: hostcheck in the git directory]
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
    /// The deadline of each command [default: 1800]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// The deadline of the whole closeout
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    deadline: Option<Duration>,
    /// Stop at the first failure, and run nothing if one shows without a run
    #[arg(long)]
    fail_fast: bool,
    /// How many commands may run side by side [default: 1]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Give the project's commands a variable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    env: Vec<(String, String)>,
    /// Write nothing to the audit log or the ledger
    #[arg(long)]
    no_record: bool,
    /// The checks of each unit type: a file, or standard, software or finance [default: standard]
    #[arg(long, value_name = "FILE")]
    workload: Option<PathBuf>,
    /// The workload's unit type [default: the contract's, else implement]
    #[arg(long, value_name = "NAME")]
    unit_type: Option<String>,
    /// Run these checks in place of the unit type's
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    checks: Option<Vec<String>>,
    /// Let be a test or a diagnostic that fails at the base too
    #[arg(long)]
    allow_known_failures: bool,
    /// What the unit must show, and what it may change
    #[arg(long, value_name = "FILE")]
    contract: Option<PathBuf>,
    /// Protected paths, and commands in place of those discovered
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
    /// The agent's own account, to record beside the evidence
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// The recovery policy [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Also run the tests in this folder, which mirrors the repository's paths
    #[arg(long, value_name = "DIR")]
    withheld: Option<PathBuf>,
    /// Neither use nor keep base runs and built dependencies
    #[arg(long)]
    no_cache: bool,
}

type Switch = fn(Closeout) -> Closeout;

fn workload(path: PathBuf) -> Result<Workload, DocumentError> {
    match path.to_str().filter(|_| !path.is_file()) {
        Some("standard") => Ok(Workload::standard()),
        Some("software") => Ok(Workload::software()),
        Some("finance") => Ok(Workload::finance()),
        _ => Workload::load(path),
    }
}

impl Request {
    pub fn into_closeout(self) -> Result<Closeout, Box<dyn Error>> {
        fn set<T>(
            closeout: Closeout,
            value: Option<T>,
            setter: fn(Closeout, T) -> Closeout,
        ) -> Closeout {
            value.into_iter().fold(closeout, setter)
        }
        let checks = self.checks.map(|names| {
            names
                .iter()
                .map(|name| name.trim().to_owned())
                .filter(|name| !name.is_empty())
                .collect::<Vec<_>>()
        });
        let mut closeout = Closeout::new(self.repo, self.base);
        closeout = set(closeout, self.rev, Closeout::revision);
        closeout = set(closeout, self.unit, Closeout::unit);
        closeout = set(closeout, self.store, Closeout::store);
        closeout = set(closeout, self.timeout, Closeout::timeout);
        closeout = set(closeout, self.unit_type, Closeout::unit_type);
        closeout = set(closeout, checks, Closeout::checks);
        closeout = set(closeout, self.withheld, Closeout::withheld);
        closeout = set(
            closeout,
            self.workload.map(workload).transpose()?,
            Closeout::workload,
        );
        closeout = set(
            closeout,
            self.contract.map(Contract::load).transpose()?,
            Closeout::contract,
        );
        closeout = set(
            closeout,
            self.manifest.map(Manifest::load).transpose()?,
            Closeout::manifest,
        );
        closeout = set(
            closeout,
            self.report.map(Report::load).transpose()?,
            Closeout::report,
        );
        closeout = set(
            closeout,
            self.policy.map(RecoveryPolicy::load).transpose()?,
            Closeout::recovery_policy,
        );
        closeout = set(closeout, self.deadline, Closeout::deadline);
        closeout = set(closeout, self.jobs.map(usize::from), Closeout::jobs);
        closeout = set(
            closeout,
            self.patch.as_deref().map(read_patch).transpose()?,
            Closeout::patch,
        );
        for (name, value) in self.env {
            closeout = closeout.env(name, value);
        }
        let switches: [(bool, Switch); _] = [
            (self.worktree, Closeout::worktree),
            (self.merge, Closeout::merge),
            (self.allow_known_failures, Closeout::allow_known_failures),
            (self.fail_fast, Closeout::fail_fast),
            (self.no_record, Closeout::no_record),
            (self.no_cache, Closeout::no_cache),
        ];
        let chosen = switches.into_iter().filter(|(is_on, _)| *is_on);
        Ok(chosen.fold(closeout, |closeout, (_, switch)| switch(closeout)))
    }
}
