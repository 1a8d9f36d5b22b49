//! Verifies a commit against its base, records the verdict, and prints it.

mod demo;
mod progress;

use std::error::Error;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use hostcheck::documents::DocumentError;
use hostcheck::render::{Renderer, one_line};
use hostcheck::{
    Cancel, Closeout, Contract, Format, Manifest, Outcome, RecoveryPolicy, Report, Workload,
};
use hostcheck_examples::{NOT_RECORDED, exit_status};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// Run host checks on a committed revision, and record the verdict.
///
/// Without --repo and --base it verifies an honest and a cheating commit of a small project that it makes.
#[derive(Parser)]
#[command(
    name = "verify",
    after_help = "Exit status: 0 ready; 1 refused; 2 bad input, or nothing recorded; 3 waiting or undecided."
)]
struct Cli {
    #[command(flatten)]
    request: Option<Request>,
    /// text, json, markdown, sarif or junit
    #[arg(long, default_value = "text")]
    format: Format,
    /// Show the findings of withheld tests, which an agent must not read
    #[arg(long)]
    show_withheld: bool,
    /// Run nothing: show the projects, their commands, and each changed file's role, as text or json
    #[arg(long, requires = "repo")]
    plan: bool,
    /// Run nothing: show the recorded result for this commit and these rules, and exit as it does
    #[arg(long, requires = "repo", conflicts_with = "plan")]
    status: bool,
}

#[derive(clap::Args)]
#[group(requires_all = ["repo", "base"])]
struct Request {
    /// The repository, or any folder in it
    #[arg(long, value_name = "DIR", required = false)]
    repo: PathBuf,
    /// What the unit branched from; a commit id cannot be moved by the agent
    #[arg(long, value_name = "REF", required = false)]
    base: String,
    /// The commit to judge [default: HEAD]
    #[arg(long, value_name = "REF")]
    rev: Option<String>,
    /// The unit's id [default: the contract's, else the branch, else the commit id]
    #[arg(long, value_name = "ID")]
    unit: Option<String>,
    /// The folder of the audit log and the ledger [default: hostcheck in the git directory]
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
    /// The deadline of each command [default: 1800]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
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

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text
        .trim()
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("give a number of seconds above 0")
}

fn workload(path: PathBuf) -> Result<Workload, DocumentError> {
    match path.to_str().filter(|_| !path.is_file()) {
        Some("standard") => Ok(Workload::standard()),
        Some("software") => Ok(Workload::software()),
        Some("finance") => Ok(Workload::finance()),
        _ => Workload::load(path),
    }
}

impl Request {
    fn into_closeout(self) -> Result<Closeout, hostcheck::Error> {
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
        if self.allow_known_failures {
            closeout = closeout.allow_known_failures();
        }
        Ok(if self.no_cache {
            closeout.no_cache()
        } else {
            closeout
        })
    }
}

fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(|error| {
        // A closed stderr must not turn a refusal's status into a panic's.
        writeln!(io::stderr(), "error: {}", one_line(&error.to_string())).ok();
        ExitCode::from(NOT_RECORDED)
    })
}

fn run(cli: Cli) -> Result<ExitCode, Box<dyn Error>> {
    let colour = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = Renderer::new(cli.format)
        .with_colour(colour)
        .with_withheld(cli.show_withheld);
    let cancel = cancel_on_signals()?;
    let verify = |closeout: Closeout| -> Result<Outcome, Box<dyn Error>> {
        let outcome = progress::show(closeout.cancel(cancel.clone()))?;
        print(&renderer.render(&outcome))?;
        Ok(outcome)
    };
    match cli.request {
        Some(request) if cli.plan => show_plan(&request.into_closeout()?, cli.format),
        Some(request) if cli.status => show_status(&request.into_closeout()?, &renderer),
        Some(request) => Ok(exit_status(verify(request.into_closeout()?)?.standing)),
        None => demo::run(verify).map(|()| ExitCode::SUCCESS),
    }
}

fn show_plan(closeout: &Closeout, format: Format) -> Result<ExitCode, Box<dyn Error>> {
    print(&match format {
        Format::Text => closeout.plan()?.to_string(),
        Format::Json => closeout.plan()?.to_json(),
        _ => return Err("a plan is written as text or json".into()),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn show_status(closeout: &Closeout, renderer: &Renderer) -> Result<ExitCode, Box<dyn Error>> {
    let status = closeout.status()?;
    // The newest closeout may be of another commit, and must not pass for this one's.
    match status.outcome.as_ref().filter(|_| status.is_current()) {
        Some(outcome) => print(&renderer.render(outcome))?,
        None => writeln!(
            io::stderr(),
            "{}: no recorded result holds for this commit and these rules",
            status.standing
        )?,
    }
    Ok(exit_status(status.standing))
}

/// A reader that has gone, such as `head`, is no fault.
fn print(text: &str) -> io::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// The suite runs in a process group of its own, which Ctrl-C does not reach by itself.
fn cancel_on_signals() -> io::Result<Cancel> {
    let cancel = Cancel::new();
    let (mut signals, raised) = (Signals::new([SIGHUP, SIGINT, SIGTERM])?, cancel.clone());
    std::thread::spawn(move || signals.forever().for_each(|_| raised.cancel()));
    Ok(cancel)
}
