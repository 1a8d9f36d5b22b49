//! Verifies a commit against its base, records the verdict, and prints it.

mod demo;
mod outputs;
mod progress;
mod request;

use std::error::Error;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::Parser;
use hostcheck::render::Renderer;
use hostcheck::{Closeout, Format, Outcome};
use hostcheck_examples::{cancel_on_signals, exit_status, fail, print};

use outputs::Outputs;
use request::Request;

/// Run host checks on a commit, a worktree, a patch or a merge, and record the verdict.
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
    /// text, json, markdown, sarif, junit or github
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    outputs: Outputs,
    /// Show the findings of withheld tests, which an agent must not read
    #[arg(long)]
    show_withheld: bool,
    /// Run nothing: show the projects, their commands, and each changed file's role, as text or json
    #[arg(long, requires = "repo", conflicts_with_all = ["output", "tests"])]
    plan: bool,
    /// Run nothing: show the recorded result for this commit and these rules, and exit as it does
    #[arg(long, requires = "repo", conflicts_with_all = ["plan", "tests"])]
    status: bool,
}

fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(fail)
}

fn run(cli: Cli) -> Result<ExitCode, Box<dyn Error>> {
    let colour = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = Renderer::new(cli.format)
        .with_colour(colour)
        .with_withheld(cli.show_withheld);
    let cancel = cancel_on_signals()?;
    let (outputs, with_withheld) = (&cli.outputs, cli.show_withheld);
    outputs.empty()?;
    let show = |outcome: &Outcome| {
        print(&renderer.render(outcome))?;
        outputs.write(outcome, with_withheld)
    };
    let verify = |closeout: Closeout| -> Result<Outcome, Box<dyn Error>> {
        let (outcome, tests) = progress::show(closeout.cancel(cancel.clone()))?;
        show(&outcome)?;
        outputs.write_tests(&tests, with_withheld)?;
        Ok(outcome)
    };
    let closeout = cli.request.map(Request::into_closeout).transpose()?;
    match closeout.map(|it| outputs.paths().fold(it, Closeout::leave_out)) {
        Some(closeout) if cli.plan => show_plan(&closeout, cli.format),
        Some(closeout) if cli.status => show_status(&closeout, show),
        Some(closeout) => Ok(exit_status(verify(closeout)?.standing)),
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

fn show_status(
    closeout: &Closeout,
    show: impl Fn(&Outcome) -> io::Result<()>,
) -> Result<ExitCode, Box<dyn Error>> {
    let status = closeout.status()?;
    // The newest closeout may be of another commit, and must not pass for this one's.
    match status.outcome.as_ref().filter(|_| status.is_current()) {
        Some(outcome) => show(outcome)?,
        None => writeln!(
            io::stderr(),
            "{}: no recorded result holds for this commit and these rules",
            status.standing
        )?,
    }
    Ok(exit_status(status.standing))
}
