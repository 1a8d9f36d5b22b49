//! Grades a patch against a SWE-bench task.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use hostcheck::TechnicalVerdict;
use hostcheck::grade::{Grader, Task};
use hostcheck_examples::{cancel_on_signals, fail, print, read_patch, seconds};

/// Run a SWE-bench task's tests on a patch, and print as JSON whether it resolves the task.
///
/// The project's dependencies must be installed for the python3 on PATH. Nothing is recorded.
#[derive(Parser)]
#[command(
    name = "grade",
    after_help = "Exit status: 0 resolved; 1 not resolved; 2 bad input; 3 the tests could not tell."
)]
struct Cli {
    /// A clone that has the task's base commit
    #[arg(long, value_name = "DIR")]
    repo: PathBuf,
    /// The task's row, as JSON
    #[arg(long, value_name = "FILE")]
    instance: PathBuf,
    /// The agent's patch; - is standard input
    #[arg(long, value_name = "FILE")]
    patch: PathBuf,
    /// The test command, without the files to run [default: discovered]
    #[arg(long, value_name = "COMMAND")]
    test: Option<String>,
    /// The deadline of each command
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "1800")]
    timeout: Duration,
}

fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(fail)
}

fn run(cli: Cli) -> Result<ExitCode, Box<dyn Error>> {
    let cancel = cancel_on_signals()?;
    let grader =
        Grader::new(cli.repo).closeout(move |it| it.timeout(cli.timeout).cancel(cancel.clone()));
    let grader = cli.test.into_iter().fold(grader, Grader::test_command);
    let grade = grader.grade(&Task::load(cli.instance)?, read_patch(&cli.patch)?)?;
    print(&grade.to_json())?;
    Ok(ExitCode::from(match grade.verdict {
        TechnicalVerdict::Pass => 0,
        TechnicalVerdict::Fail => 1,
        TechnicalVerdict::Inconclusive => 3,
    }))
}
