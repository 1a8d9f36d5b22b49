//! The report format that hooks and harnesses' own runners write: see `docs/report-format.md`.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;
use hostcheck_project::unbuilt::Built;
use serde::Deserialize;

use super::{Collector, Listener, Runner, report_file};
use crate::results::{Execution, Mode, RunnerName, RunnerReport, Status, TestKind, TestResult};
use crate::staged::StagedProject;
use crate::text::Scrubber;

/// Names the folder in which each start of a runner leaves one file.
pub(super) const REPORTS: &str = "HOSTCHECK_REPORTS";
const VERSION: u32 = 1;
const MAX_OPEN_FILES: usize = 100_000;
const MAX_RUNNER_NAME_BYTES: usize = 64;
/// Stands for the name of a runner whose report does not give one.
const UNNAMED: &str = "a test runner";

pub(super) struct JsonLines;

impl Runner for JsonLines {
    fn attach<'a>(
        &self,
        staged: &StagedProject<'a>,
        reports: &Utf8Path,
        command: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>> {
        command.env.insert(REPORTS.to_owned(), reports.to_string());
        Ok(Some(Box::new(ReportFolder {
            path: reports.to_owned(),
            project: staged.project.root.clone(),
            scrubber: Scrubber::new(staged),
        })))
    }
}

struct ReportFolder {
    path: Utf8PathBuf,
    /// The folder at which relative paths start.
    project: String,
    scrubber: Scrubber,
}

impl Listener for ReportFolder {
    fn finish(self: Box<Self>, run: &Execution, _: &mut Built) -> Vec<RunnerReport> {
        match report_file::list(&self.path) {
            Ok(paths) => paths.iter().map(|path| self.read(path, run)).collect(),
            Err(error) => {
                let mut collector = self.collector(UNNAMED);
                collector.unfinished(format!("the reports cannot be read: {error}"));
                vec![collector.finish()]
            }
        }
    }
}

impl ReportFolder {
    fn collector(&self, runner: &str) -> Collector {
        Collector::new(RunnerName::new(runner), &self.scrubber)
    }

    fn read(&self, path: &Utf8Path, run: &Execution) -> RunnerReport {
        let mut reader = Reader {
            folder: self,
            run,
            collector: self.collector(UNNAMED),
            open_files: BTreeMap::new(),
            lines: 0,
            total: None,
        };
        if let Err(error) = report_file::lines(path, |line| reader.line(line)) {
            reader
                .collector
                .unfinished(format!("its report cannot be read: {error}"));
        }
        reader.finish()
    }

    /// The repository's name for a path; one that lies outside the stage keeps its own.
    fn name(&self, path: String) -> String {
        self.scrubber.path(&self.project, &path).unwrap_or(path)
    }
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "camelCase")]
enum Event {
    Start {
        version: u32,
        runner: String,
    },
    Test(Test),
    Error {
        scope: Option<String>,
        message: Option<String>,
    },
    Unfinished {
        reason: String,
    },
    Open {
        file: String,
    },
    Close {
        file: String,
    },
    End {
        total: usize,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    file: Option<String>,
    #[serde(default)]
    groups: Vec<String>,
    name: String,
    status: Status,
    #[serde(default)]
    kind: TestKind,
    #[serde(default)]
    mode: Mode,
    #[serde(default)]
    passed_unexpectedly: bool,
    line: Option<u32>,
    /// Not an `f64`, which a tagged enum cannot read once any crate turns on `arbitrary_precision`.
    duration_ms: Option<serde_json::Number>,
    description: Option<String>,
    message: Option<String>,
}

struct Reader<'a> {
    folder: &'a ReportFolder,
    run: &'a Execution,
    collector: Collector,
    /// For each test file, how many processes have begun it and not reached their end.
    open_files: BTreeMap<String, usize>,
    lines: usize,
    total: Option<usize>,
}

impl Reader<'_> {
    fn line(&mut self, line: &[u8]) {
        self.lines += 1;
        let taken = match serde_json::from_slice(line) {
            Ok(Event::Start { version, runner }) if self.lines == 1 => self.start(version, &runner),
            Ok(_) if self.lines == 1 => Err("a report begins with `start`".to_owned()),
            Ok(event) => self.event(event),
            Err(error) => Err(error.to_string()),
        };
        if let Err(fault) = taken {
            let reason = format!("line {} of its report is malformed: {fault}", self.lines);
            self.collector.unfinished(reason);
        }
    }

    fn start(&mut self, version: u32, runner: &str) -> Result<(), String> {
        if !(1..=MAX_RUNNER_NAME_BYTES).contains(&runner.len()) || runner.contains(char::is_control)
        {
            return Err(format!(
                "a runner's name is 1 to {MAX_RUNNER_NAME_BYTES} bytes of printable text"
            ));
        }
        self.collector = self.folder.collector(runner);
        if version != VERSION {
            self.collector.unfinished(format!(
                "its report has format version {version}, and only {VERSION} can be read"
            ));
        }
        Ok(())
    }

    fn event(&mut self, event: Event) -> Result<(), String> {
        match event {
            Event::Start { .. } => return Err("a report has one `start`".to_owned()),
            Event::Test(_) | Event::End { .. } if self.total.is_some() => {
                return Err("it comes after `end`".to_owned());
            }
            Event::Test(test) => self.test(test),
            Event::Error { scope, message } => {
                let scope = scope.map(|path| self.folder.name(path));
                let message = message.as_ref().unwrap_or(&self.run.output);
                self.collector
                    .error(scope.filter(|path| !path.is_empty()), message);
            }
            Event::Unfinished { reason } => self.collector.unfinished(reason),
            Event::Open { .. } if self.open_files.len() >= MAX_OPEN_FILES => {
                self.collector
                    .unfinished(format!("it ran more than {MAX_OPEN_FILES} files"));
            }
            Event::Open { file } => {
                *self.open_files.entry(self.folder.name(file)).or_default() += 1
            }
            Event::Close { file } => match self.open_files.get_mut(&self.folder.name(file)) {
                Some(processes @ 1..) => *processes -= 1,
                _ => return Err("it closes a file that is not open".to_owned()),
            },
            Event::End { total } => self.total = Some(total),
        }
        Ok(())
    }

    fn test(&mut self, test: Test) {
        let file = test.file.map(|path| self.folder.name(path));
        self.collector.test(TestResult {
            kind: test.kind,
            mode: test.mode,
            passed_unexpectedly: test.passed_unexpectedly,
            place: file.clone().zip(test.line),
            message: test.message,
            duration: test
                .duration_ms
                .and_then(|ms| Duration::try_from_secs_f64(ms.as_f64()? / 1e3).ok()),
            description: test.description,
            ..TestResult::new(
                file.unwrap_or_default(),
                test.groups,
                test.name,
                test.status,
            )
        });
    }

    fn finish(mut self) -> RunnerReport {
        if let Some((file, _)) = self
            .open_files
            .iter()
            .find(|(_, processes)| **processes > 0)
        {
            let reason = format!("the process of {file} exited before its tests ended");
            self.collector.unfinished(reason);
        }
        let count = self.collector.report().tests.len();
        match self.total {
            Some(total) if total > count => {
                let reason = format!("it counted {total} tests but reported {count}");
                self.collector.unfinished(reason);
            }
            Some(_) => {}
            None => self.collector.unfinished("it stopped before its end"),
        }
        let mut report = self.collector.finish();
        // Files run side by side; within each, the order is the source's.
        report.tests.sort_by(|a, b| a.id.file.cmp(&b.id.file));
        report.errors.sort_by(|a, b| a.scope.cmp(&b.scope));
        report
    }
}
