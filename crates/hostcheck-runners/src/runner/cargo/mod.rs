//! `cargo test` and cargo-nextest, on stable Rust.
//!
//! Cargo is told through the environment to start test binaries and rustdoc by way of our scripts,
//! which leave a record of each. Printed text gives only the words of failures, never a result.

mod binary;
mod console;
mod doctests;
mod scripts;

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;

use super::shim::Record;
use super::{Collector, Listener, Runner};
use crate::text::Scrubber;
use crate::tree::split;
use crate::{CommandRun, Ecosystem, RunEnding, RunnerKind, RunnerReport, Site, Status, Tree};
use console::Console;

pub(crate) struct CargoTest;

impl Runner for CargoTest {
    fn attach<'a>(
        &self,
        site: &Site<'a>,
        reports: &Utf8Path,
        command: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>> {
        let mut files = site.tree.files().iter();
        if !files.any(|path| split(path).1 == "Cargo.toml") {
            return Ok(None);
        }
        scripts::install(site, reports, command)?;
        Ok(Some(Box::new(Watch {
            site: *site,
            records: Record::folder(reports)?,
            console: Console::default(),
        })))
    }
}

struct Watch<'a> {
    site: Site<'a>,
    records: Utf8PathBuf,
    console: Console,
}

/// What the readers of records share.
struct Reader<'a> {
    tree: &'a dyn Tree,
    scrubber: Scrubber,
    console: Console,
    collector: Collector,
}

impl Reader<'_> {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        let about = record.about()?;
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

    fn finish(self: Box<Self>, run: &CommandRun) -> Vec<RunnerReport> {
        let scrubber = Scrubber::new(&self.site);
        let mut reader = Reader {
            tree: self.site.tree,
            collector: Collector::new(RunnerKind::Cargo, &scrubber),
            console: self.console,
            scrubber,
        };
        let records = Record::all(&self.records);
        let started = !records.as_ref().is_ok_and(Vec::is_empty);
        let read = records.and_then(|all| all.iter().try_for_each(|one| reader.record(one)));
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
        let certainly_cargo = self.site.project.ecosystem == Ecosystem::Cargo && !started;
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
