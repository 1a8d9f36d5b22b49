//! `go test`, through a stand-in for `go` that adds `-json -count=1` and keeps the events.

mod dependencies;
mod events;
mod included;
mod packages;

use std::collections::BTreeSet;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;
use hostcheck_project::Ecosystem;
use hostcheck_project::unbuilt::Built;
use hostcheck_tree::program;

use super::shim::{self, Record};
use super::{Collector, Listener, Registration, Runner};
use crate::results::{Execution, RunnerName, RunnerReport, Status, TestId};
use crate::staged::StagedProject;
use crate::text::{MAX_MESSAGE_BYTES, Scrubber};
use events::Events;
use hostcheck_tree::path::split;
use packages::Modules;

pub(super) const REGISTRATION: Registration = Registration {
    ecosystem: Ecosystem::Go,
    dependencies: &dependencies::Go,
    runner: &GoTest,
    variables: &["GOCACHE", "GOMODCACHE", "GOPATH", "GOROOT"],
    export_probe: None,
};

struct GoTest;

impl Runner for GoTest {
    fn attach<'a>(
        &self,
        staged: &StagedProject<'a>,
        reports: &Utf8Path,
        command: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>> {
        if !staged
            .tree
            .paths()
            .iter()
            .any(|path| split(path).1 == "go.mod")
        {
            return Ok(None);
        }
        fs::write(reports.join("events.awk"), include_str!("events.awk"))?;
        program::write(reports.join("run"), include_str!("run.sh"))?;
        let body = concat!(include_str!("included.sh"), include_str!("go.sh"));
        shim::install(reports, command, "go", body)?;
        let included = reports.join("included");
        fs::create_dir(&included)?;
        Ok(Some(Box::new(Watch {
            staged: *staged,
            records: Record::folder(reports)?,
            included,
        })))
    }

    /// A subtest runs with all of the test that declares it.
    fn select(&self, tests: &[&TestId], command: &mut Command) {
        let declared = tests.iter().map(|it| it.groups.first().unwrap_or(&it.name));
        let names: BTreeSet<&str> = declared.map(String::as_str).collect();
        let is_plain = |c: char| c.is_alphanumeric() || c == '_';
        if names.iter().all(|name| name.chars().all(is_plain)) {
            let pattern = format!("^({})$", Vec::from_iter(names).join("|"));
            (command.env).insert("HOSTCHECK_ONLY_GO_TESTS".into(), pattern);
        }
    }
}

struct Watch<'a> {
    staged: StagedProject<'a>,
    records: Utf8PathBuf,
    included: Utf8PathBuf,
}

impl Watch<'_> {
    fn read(&self, record: &Record, collector: &mut Collector) -> io::Result<()> {
        let about = record.about()?;
        let folder = about
            .first()
            .and_then(|at| Scrubber::new(&self.staged).path("", at));
        let modules = Modules::new(self.staged.tree, folder.unwrap_or_default());
        let modules = modules.map_err(io::Error::other)?;
        let mut events = Events::new(&modules, collector);
        let read = record.each_line("events", |line| events.line(line));

        // Before Go 1.24 the compiler's words are not events, and go's own never are.
        let mut complaints = String::new();
        let _ = record.each_line("errors", |line| {
            if !line.starts_with("go: downloading ") && complaints.len() < 4 * MAX_MESSAGE_BYTES {
                complaints.extend([line, "\n"]);
            }
        });
        events.finish(&complaints);
        let report = collector.report();
        let failed = !report.errors.is_empty()
            || report
                .tests
                .iter()
                .any(|test| test.status == Status::Failed);
        match record.status() {
            None => collector.unfinished("go test was stopped before its end"),
            Some(0) if failed => {
                collector.unfinished("go test exited with status 0 after a failure")
            }
            Some(status) if status != 0 && !failed && report.unfinished.is_none() => {
                let words = format!("go test exited with status {status}\n{complaints}");
                collector.error(None, &words);
            }
            Some(_) => {}
        }
        read
    }
}

impl Listener for Watch<'_> {
    fn finish(self: Box<Self>, _: &Execution, built: &mut Built) -> Vec<RunnerReport> {
        included::add_to(built, &self.included, &Scrubber::new(&self.staged));
        let report = |record: io::Result<&Record>| {
            let mut collector =
                Collector::new(RunnerName::new("go test"), &Scrubber::new(&self.staged));
            if let Err(error) = record.and_then(|record| self.read(record, &mut collector)) {
                collector.unfinished(format!("the events of go test cannot be read: {error}"));
            }
            collector.finish()
        };
        match Record::all(&self.records) {
            Ok(records) => {
                // The shell's status for a program that is not there: no runner started.
                let started = records.iter().filter(|record| record.status() != Some(127));
                started.map(|record| report(Ok(record))).collect()
            }
            Err(error) => vec![report(Err(error))],
        }
    }
}
