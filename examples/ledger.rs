//! Records checks in a ledger, derives their states, and verifies the hash chain.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use hostcheck::ledger::{Check, Checkpoint, InvalidCheck, LedgerError, Subject};
use hostcheck::{CheckLedger, CheckState, RecordKind};
use serde_json::{Map, Value};

/// Record checks in an append-only ledger, and ask what they are worth now.
#[derive(Parser)]
#[command(
    name = "ledger",
    after_help = "Exit status: 0; 1 where `verify` finds a break; 2 on a refusal, printed with its code."
)]
struct Cli {
    #[command(flatten)]
    place: Place,
    /// Read the whole file; neither use nor write the index beside it
    #[arg(long, global = true)]
    no_index: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct Place {
    /// Use ROOT/.memstead/state/checks/checks.jsonl
    #[arg(long, value_name = "ROOT")]
    workspace: Option<PathBuf>,
    /// Use this file
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Record a check, and print the record once it is on the disk
    Record {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        report: Report,
    },
    /// Print never_checked, checked_ok, check_failed or check_stale
    State(Target),
    /// Print an entity's records, oldest first
    History {
        /// The entity's id
        entity: String,
    },
    /// Print the counts per state, the findings of what stands failed, and any damage
    Health {
        /// A JSON object from each entity to its hash, or to {"hash", "pin", "authors"}.
        /// Without it, the newest verdicts are counted
        #[arg(long, value_name = "FILE")]
        current: Option<PathBuf>,
    },
    /// Copy an entity's records to its new id, and print how many
    Rename {
        /// The former id
        old: String,
        /// The new id
        new: String,
    },
    /// Copy a fresh ok to the hash of the write that it licensed, and print whether there was one
    Transition {
        #[command(flatten)]
        target: Target,
        /// The hash after the write
        #[arg(long, value_name = "HASH")]
        to: String,
    },
    /// Print a token for everything recorded so far, to keep somewhere else
    Checkpoint,
    /// Check the hash chain
    Verify {
        /// Also check that nothing up to this checkpoint was cut or rewritten
        #[arg(long, value_name = "TOKEN")]
        checkpoint: Option<String>,
    },
}

#[derive(Args)]
struct Target {
    /// The entity's id
    entity: String,
    /// The hash of its current content
    #[arg(long)]
    hash: String,
    /// verification, conformance, or x-NAME
    #[arg(long, default_value = "verification")]
    kind: String,
    /// The pin of the rules in force; a conformance record needs one
    #[arg(long)]
    pin: Option<String>,
}

impl Target {
    fn subject(&self) -> Subject<'_> {
        let subject = Subject::new(&self.entity, &self.hash);
        self.pin.iter().fold(subject, Subject::pinned)
    }

    fn kind(&self) -> Result<RecordKind, InvalidCheck> {
        self.kind.parse()
    }
}

#[derive(Args)]
struct Report {
    /// ok or failed
    #[arg(long)]
    verdict: String,
    /// How the check was made
    #[arg(long, allow_hyphen_values = true)]
    method: Option<String>,
    /// What it saw: {"code", "message"}, and optionally "section" and "evidence"
    #[arg(long, value_name = "JSON")]
    finding: Option<String>,
    /// author, checker or verifier
    #[arg(long, default_value = "unspecified")]
    role: String,
    /// Who checked
    #[arg(long)]
    identity: Option<String>,
}

impl Report {
    fn check(self, kind: RecordKind) -> Result<Check, InvalidCheck> {
        let check = Check::new(self.verdict.parse()?)
            .kind(kind)
            .role(self.role.parse()?)
            .actor("cli")
            .client(concat!("hostcheck@", env!("CARGO_PKG_VERSION")));
        let check = self.method.into_iter().fold(check, Check::method);
        let check = self.identity.into_iter().fold(check, Check::identity);
        let finding = self.finding.map(|json| json.parse()).transpose()?;
        Ok(finding.into_iter().fold(check, Check::finding))
    }
}

enum Failure {
    Ledger(LedgerError),
    Input(String),
    Output(io::Error),
}

impl From<LedgerError> for Failure {
    fn from(error: LedgerError) -> Self {
        Self::Ledger(error)
    }
}

impl From<InvalidCheck> for Failure {
    fn from(error: InvalidCheck) -> Self {
        Self::Ledger(error.into())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::Output(error.into())
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let ledger = match cli.place.file {
        Some(path) => CheckLedger::at(path),
        None => CheckLedger::for_workspace(cli.place.workspace.unwrap_or_default()),
    };
    let ledger = if cli.no_index {
        ledger.without_index()
    } else {
        ledger
    };
    let mut out = BufWriter::new(io::stdout().lock());
    let mut status = ExitCode::SUCCESS;
    let outcome = run(&ledger, cli.command, &mut out, &mut status);
    match outcome.and(out.flush().map_err(Failure::Output)) {
        Ok(()) => return status,
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => return status,
        Err(Failure::Output(error)) => eprintln!("OUTPUT_FAILED: {error}"),
        Err(Failure::Input(message)) => eprintln!("INVALID_INPUT: {message}"),
        Err(Failure::Ledger(error)) => eprintln!("{}: {error}", error.code()),
    }
    ExitCode::from(2)
}

/// Runs one command. `status` is set before printing, so that a closed pipe cannot hide it.
fn run(
    ledger: &CheckLedger,
    command: Command,
    out: &mut impl Write,
    status: &mut ExitCode,
) -> Result<(), Failure> {
    if !matches!(command, Command::Record { .. }) && matches!(ledger.path().try_exists(), Ok(false))
    {
        eprintln!(
            "note: {} does not exist, so the ledger is empty",
            ledger.path().display()
        );
    }
    match command {
        Command::Record { target, report } => {
            let record = ledger.record(&target.subject(), report.check(target.kind()?)?)?;
            writeln!(out, "{}", serde_json::to_string(&record)?)?;
        }
        Command::State(target) => {
            let state = ledger.state(&target.subject(), target.kind()?)?;
            if state == CheckState::NeverChecked
                && let Some(damage) = ledger.history(&target.entity)?.find_map(Result::err)
            {
                eprintln!("note: {damage}");
            }
            writeln!(out, "{state}")?;
        }
        Command::History { entity } => {
            for record in ledger.history(&entity)? {
                match record {
                    Ok(record) => writeln!(out, "{}", serde_json::to_string(&record)?)?,
                    Err(damage @ LedgerError::Damaged { .. }) => eprintln!("note: {damage}"),
                    Err(error) => return Err(error.into()),
                }
            }
        }
        Command::Health { current } => {
            let health = match current {
                Some(path) => ledger.health(read_current(&path)?)?,
                None => ledger.health_as_recorded()?,
            };
            writeln!(out, "{}", serde_json::to_string_pretty(&health)?)?;
        }
        Command::Rename { old, new } => writeln!(out, "{}", ledger.carry_rename(&old, &new)?)?,
        Command::Transition { target, to } => {
            writeln!(
                out,
                "{}",
                ledger.carry_transition(&target.subject(), target.kind()?, &to)?
            )?;
        }
        Command::Checkpoint => writeln!(out, "{}", ledger.checkpoint()?)?,
        Command::Verify { checkpoint } => {
            let checkpoint = checkpoint
                .map(|token| token.parse::<Checkpoint>())
                .transpose()?;
            let report = ledger.verify(checkpoint.as_ref())?;
            if let Some(broken) = &report.broken {
                *status = ExitCode::from(1);
                writeln!(out, "broken: {broken}")?;
            } else {
                let (covered, uncovered) = (report.covered_lines, report.uncovered_lines);
                writeln!(
                    out,
                    "intact: lines covered by the chain: {covered}; after it: {uncovered}"
                )?;
            }
        }
    }
    Ok(())
}

fn read_current(path: &Path) -> Result<Vec<Subject<'static>>, Failure> {
    let refuse = |cause: String| Failure::Input(format!("{}: {cause}", path.display()));
    let text = std::fs::read_to_string(path).map_err(|error| refuse(error.to_string()))?;
    let entities: Map<String, Value> = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| refuse(format!("not a JSON object from entity to hash: {error}")))?;
    let subjects = entities.iter().map(|(entity, value)| {
        subject_of(entity, value).ok_or_else(|| {
            refuse(format!(
                "{entity:?} needs a hash, or an object with the string \"hash\" and no other keys \
                 than the string \"pin\" and the list \"authors\""
            ))
        })
    });
    subjects.collect()
}

fn subject_of(entity: &str, value: &Value) -> Option<Subject<'static>> {
    let hash = value.as_str().or_else(|| value.get("hash")?.as_str())?;
    let mut subject = Subject::new(entity.to_owned(), hash.to_owned());
    for (key, field) in value.as_object().into_iter().flatten() {
        subject = match (key.as_str(), field) {
            ("hash", _) | ("pin" | "authors", Value::Null) => subject,
            ("pin", Value::String(pin)) => subject.pinned(pin.clone()),
            ("authors", Value::Array(authors)) => authors
                .iter()
                .map(Value::as_str)
                .fold(subject, Subject::authored_by),
            _ => return None,
        };
    }
    Some(subject)
}
