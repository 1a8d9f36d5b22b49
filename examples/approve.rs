//! Records a person's approval of the changes that refuse a unit.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use hostcheck::audit::Withdrawal;
use hostcheck::{Approval, Format, Outcome, UnitId};
use hostcheck_examples::{ensure_reviewed, open_store, print_decided};

/// Approve the changes that a unit's newest closeout showed for review, and print the new result.
///
/// Nothing is run. The approval holds in the unit's later closeouts until those changes are altered.
#[derive(Parser)]
#[command(
    name = "approve",
    after_help = "Exit status: 0 once it is recorded, whatever the standing; 2 where there is nothing to approve, or the unit has moved on."
)]
struct Cli {
    /// The unit's id
    unit: UnitId,
    /// The ids of the changes, or their first digits [default: all]
    changes: Vec<String>,
    /// The commit that was reviewed
    #[arg(long, value_name = "COMMIT", required_unless_present = "withdraw")]
    rev: Option<String>,
    /// Who decides
    #[arg(long, value_name = "WHO")]
    by: String,
    /// The reason, kept in the audit log
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// Take back an earlier approval
    #[arg(long)]
    withdraw: bool,
    /// The repository
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The store, if it is not hostcheck/ in the repository's git directory
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
    /// text, json, markdown, sarif, junit or github
    #[arg(long, default_value_t)]
    format: Format,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    print_decided(decide(&cli), cli.format)
}

fn decide(cli: &Cli) -> Result<Outcome, Box<dyn Error>> {
    let store = open_store(&cli.repo, cli.store.as_deref())?;
    if cli.withdraw {
        let mut withdrawal = Withdrawal::new(&cli.by).only(&cli.changes);
        withdrawal.note.clone_from(&cli.note);
        return Ok(store.withdraw(&cli.unit, withdrawal)?);
    }
    let no_closeout = || {
        format!(
            "{} holds no closeout of `{}`",
            store.path().display(),
            cli.unit
        )
    };
    let shown = store.replay(&cli.unit)?.ok_or_else(no_closeout)?;
    ensure_reviewed(&shown, cli.rev.as_deref().unwrap_or_default())?;
    let mut approval = Approval::of(&shown, &cli.by);
    if !cli.changes.is_empty() {
        approval = approval.only(&cli.changes)?;
    }
    approval.note.clone_from(&cli.note);
    Ok(store.approve(&cli.unit, approval)?)
}
