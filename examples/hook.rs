//! A stop hook: it keeps a coding agent from ending its turn on work that does not pass.

use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use hostcheck::hook::{Agent, Hook};
use hostcheck_examples::{print, seconds};

/// An event has the agent's last message in it, and is never near this size.
const MOST_EVENT_BYTES: u64 = 64 << 20;

/// Read a coding agent's hook event on standard input, and answer it.
///
/// Register it for the start of a session, which notes the base, and for the end of a turn, which judges the worktree.
#[derive(Parser)]
#[command(
    name = "hook",
    after_help = "Exit status: always 0, since agents give the others meanings of their own."
)]
struct Cli {
    /// claude, codex, gemini or goose
    #[arg(long, default_value_t)]
    agent: Agent,
    /// The folder of sessions and verdicts [default: hostcheck in the git directory]
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
    /// Answer within this time [default: a little under the agent's default limit]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    deadline: Option<Duration>,
}

fn main() {
    let answer = match Cli::try_parse() {
        Ok(cli) => answer(cli),
        // clap would exit with 2, which sends the agent back for ever.
        Err(error) if error.use_stderr() => {
            let message = format!("hostcheck has verified nothing: {error}");
            format!("{}\n", serde_json::json!({ "systemMessage": message }))
        }
        Err(help) => help.to_string(),
    };
    print(&answer).ok();
}

fn answer(cli: Cli) -> String {
    let hook = cli
        .store
        .into_iter()
        .fold(Hook::new(cli.agent), Hook::store);
    let hook = cli.deadline.into_iter().fold(hook, Hook::deadline);
    // Input that is cut short is no JSON, and the hook says so.
    let mut event = Vec::new();
    io::stdin()
        .take(MOST_EVENT_BYTES)
        .read_to_end(&mut event)
        .ok();
    hook.answer(event)
}
