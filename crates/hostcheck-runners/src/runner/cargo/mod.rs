//! `cargo test` and cargo-nextest, on stable Rust.
//!
//! Cargo is told through the environment to start test binaries and rustdoc by way of our scripts,
//! which leave a record of each. Printed text gives only the words of failures, never a result.

mod binary;
mod compiler;
mod config;
mod console;
mod dependencies;
mod doctests;
mod scripts;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::slice;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;
use hostcheck_project::unbuilt::Built;
use hostcheck_tree::{os, program};

use super::shim::Record;
use super::{Collector, Listener, Registration, Runner};
use crate::results::{Execution, RunEnding, RunnerName, RunnerReport, Status, TestId};
use crate::staged::StagedProject;
use crate::text::Scrubber;
use compiler::Compiler;
use config::Config;
use console::Console;
use hostcheck_project::Ecosystem;
use hostcheck_tree::Files;
use hostcheck_tree::path::split;

pub(super) const REGISTRATION: Registration = Registration {
    ecosystem: Ecosystem::Cargo,
    dependencies: &dependencies::Cargo,
    runner: &CargoTest,
    // Not `RUSTUP_TOOLCHAIN`, which cargo sets to the harness's own toolchain.
    variables: &["CARGO_HOME", "RUSTUP_HOME"],
    export_probe: None,
};

struct CargoTest;

impl Runner for CargoTest {
    fn attach<'a>(
        &self,
        staged: &StagedProject<'a>,
        reports: &Utf8Path,
        command: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>> {
        let mut files = staged.tree.paths().iter();
        if !files.any(|path| split(path).1 == "Cargo.toml") {
            return Ok(None);
        }
        let config = Config::read(staged).map_err(io::Error::other)?;
        let compiler = Compiler::install(staged, &config)?;
        compiler.watch(command);
        scripts::install(&config, &compiler, reports, command)?;
        Ok(Some(Box::new(Watch {
            staged: *staged,
            records: Record::folder(reports)?,
            console: Console::default(),
            compiler,
        })))
    }

    fn select(&self, tests: &[&TestId], command: &mut Command) {
        let path = |test: &&TestId| [&test.groups[..], slice::from_ref(&test.name)].concat();
        let names: Vec<String> = tests.iter().map(|test| path(test).join("::")).collect();
        // The script splits the list at spaces.
        let is_plain = |c: char| c.is_alphanumeric() || "_:".contains(c);
        if names.iter().all(|name| name.chars().all(is_plain)) {
            (command.env).insert("HOSTCHECK_ONLY_RUST_TESTS".into(), names.join(" "));
        }
    }
}

/// Writes a program in one step, since another project's command may already be starting it.
fn write_script(path: &Utf8Path, text: &str) -> io::Result<()> {
    let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    let (mut file, draft) = draft.into_parts();
    file.write_all(text.as_bytes())?;
    os::set_mode(&draft, 0o755)?;
    program::close(file, &File::open(&draft)?);
    Ok(draft.persist(path)?)
}

/// The records with what each says was started. Where nextest tried a test again, the last try
/// takes the place of the others, as it does in nextest's own result.
fn last_tries(records: Vec<Record>) -> io::Result<Vec<(Record, Vec<String>)>> {
    let (mut kept, mut positions) = (Vec::new(), HashMap::new());
    for record in records {
        let mut about = record.about()?;
        let attempt = about.get(5).and_then(|number| number.parse::<u32>().ok());
        about.truncate(5);
        match positions.get(&about).filter(|_| attempt > Some(1)) {
            Some(earlier) => kept[*earlier] = (record, about),
            None => {
                positions.insert(about.clone(), kept.len());
                kept.push((record, about));
            }
        }
    }
    Ok(kept)
}

struct Watch<'a> {
    staged: StagedProject<'a>,
    records: Utf8PathBuf,
    console: Console,
    compiler: Compiler,
}

/// What the readers of records share.
struct Reader<'a> {
    tree: &'a Files,
    scrubber: Scrubber,
    console: Console,
    collector: Collector,
}

impl Reader<'_> {
    fn record(&mut self, record: &Record, about: &[String]) -> io::Result<()> {
        match about.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["libtest", package, root, ..] => {
                binary::libtest(self, record, &binary::Target::new(self, package, root))
            }
            ["program", package, root, name, arguments, ..] => {
                let target = binary::Target::new(self, package, root);
                binary::program(self, record, &target, name, arguments);
                Ok(())
            }
            ["doctests", workspace, name, ..] => doctests::read(self, record, workspace, name),
            _ => Err(io::Error::other("it does not say what ran")),
        }
    }

    /// Holds a finished process's exit status against what it reported.
    fn reconcile(&mut self, what: &str, status: Option<i32>, any_failed: bool) {
        let problem = match status {
            None => "was stopped before its end".to_owned(),
            Some(0) if any_failed => "exited with status 0 after a failure".to_owned(),
            Some(status) if status != 0 && !any_failed => {
                format!("exited with status {status} though no test failed")
            }
            Some(_) => return,
        };
        self.collector.unfinished(format!("{what} {problem}"));
    }
}

impl Listener for Watch<'_> {
    fn line(&mut self, line: &str) {
        self.console.line(line);
    }

    fn finish(self: Box<Self>, run: &Execution, built: &mut Built) -> Vec<RunnerReport> {
        self.compiler.add_to(built, &self.staged);
        let scrubber = Scrubber::new(&self.staged);
        let mut reader = Reader {
            tree: self.staged.tree,
            collector: Collector::new(RunnerName::new("cargo test"), &scrubber),
            console: self.console,
            scrubber,
        };
        let records = Record::all(&self.records);
        let started = !records.as_ref().is_ok_and(Vec::is_empty);
        let read = records.and_then(last_tries).and_then(|all| {
            (all.iter()).try_for_each(|(record, about)| reader.record(record, about))
        });
        if let Err(error) = read {
            let reason = format!("the record of a test binary cannot be read: {error}");
            reader.collector.unfinished(reason);
        }

        // A test may print a compiler's words too, so they count only where nothing else failed.
        let report = reader.collector.report();
        let explained = report.unfinished.is_some()
            || report
                .tests
                .iter()
                .any(|test| test.status == Status::Failed);
        let certainly_cargo = self.staged.project.ecosystem == Ecosystem::Cargo && !started;
        let mut errors = &[][..];
        match run.ending {
            RunEnding::Exited(0) => {}
            RunEnding::Exited(_) if explained => {}
            RunEnding::Exited(_) => {
                errors = reader
                    .console
                    .errors(certainly_cargo && run.command.contains("cargo"));
            }
            _ => (reader.collector).unfinished("cargo was stopped before its end"),
        }
        for error in errors {
            reader.collector.error(None, error);
        }
        if started || !errors.is_empty() {
            vec![reader.collector.finish()]
        } else {
            Vec::new()
        }
    }
}
