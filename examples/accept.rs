//! Records a person's decision on a criterion that no host can observe.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use hostcheck::{Acceptance, Format, Outcome, UnitId};
use hostcheck_examples::{ensure_reviewed, open_store, print_decided};

/// Accept or reject a criterion of a unit's newest closeout, and print its new standing.
///
/// Nothing is run, and the verdict does not change. The decision holds for the commit and the
/// contract version of that closeout.
#[derive(Parser)]
#[command(
    name = "accept",
    after_help = "Exit status: 0 once the decision is recorded, whatever the standing; 2 on a refusal."
)]
struct Cli {
    /// The unit's id
    unit: UnitId,
    /// The id of a criterion, or of a finding from the agent's report
    criterion: String,
    /// Who decides
    #[arg(long, value_name = "WHO")]
    by: String,
    /// Say that the criterion is not met
    #[arg(long)]
    reject: bool,
    /// The reason, kept in the audit log
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// The commit that was reviewed; refused if the unit has since closed out at another
    #[arg(long, value_name = "COMMIT")]
    rev: Option<String>,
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
    let decide = if cli.reject {
        Acceptance::reject
    } else {
        Acceptance::accept
    };
    let mut acceptance = decide(cli.criterion.as_str(), &cli.by);
    acceptance.note.clone_from(&cli.note);
    if let (Some(reviewed), Some(newest)) = (&cli.rev, store.replay(&cli.unit)?) {
        ensure_reviewed(&newest, reviewed)?;
        acceptance = acceptance.of(&newest);
    }
    Ok(store.decide(&cli.unit, acceptance)?)
}
