//! The lines that the hooks write, and the report that they add up to.

use std::collections::BTreeMap;

use camino::Utf8Path;
use serde::Deserialize;

use crate::runner::{Collector, report_file};
use crate::text::Scrubber;
use crate::tree::split;
use crate::{CommandRun, Mode, RunnerKind, RunnerReport, Status, TestResult};

const MAX_FILES: usize = 100_000;
/// What jest and mocha print before they exit, without reporting, on finding nothing to run.
const NOTHING_TO_RUN: &[&str] = &["No tests found", "No test files found"];

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Record {
    Test(Test),
    Error {
        scope: Option<String>,
        message: String,
    },
    Unfinished {
        reason: String,
    },
    /// A process of `node --test` began its file.
    Open {
        file: String,
    },
    /// That file turned out not to use node:test.
    Script {
        file: String,
    },
    /// That process reached its end.
    Close {
        file: String,
    },
    /// `node --test` judged a file as a whole; the message says why it failed.
    File {
        file: String,
        message: Option<String>,
    },
    End {
        total: usize,
    },
    Exit {
        status: i64,
    },
}

#[derive(Deserialize)]
struct Test {
    file: Option<String>,
    groups: Vec<String>,
    name: String,
    status: Outcome,
    inverted: bool,
    line: Option<u32>,
    message: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Passed,
    Failed,
    Skipped,
}

#[derive(Default)]
struct TestFile {
    opened: bool,
    closed: bool,
    is_script: bool,
}

struct Reading<'a> {
    scrubber: &'a Scrubber,
    collector: Collector,
    files: BTreeMap<String, TestFile>,
    total: Option<usize>,
    exit_status: Option<i64>,
}

pub(super) fn read(
    path: &Utf8Path,
    runner: RunnerKind,
    scrubber: &Scrubber,
    run: &CommandRun,
) -> RunnerReport {
    let mut reading = Reading {
        scrubber,
        collector: Collector::new(runner, scrubber),
        files: BTreeMap::new(),
        total: None,
        exit_status: None,
    };
    let read = report_file::lines(path, |line| match serde_json::from_slice(line) {
        Ok(record) => reading.take(record),
        Err(_) => reading.collector.unfinished("its report is malformed"),
    });
    if let Err(error) = read {
        let reason = format!("its report cannot be read: {error}");
        reading.collector.unfinished(reason);
    }
    reading.finish(run)
}

impl Reading<'_> {
    fn take(&mut self, record: Record) {
        match record {
            Record::Test(test) => self.test(test),
            Record::Error { scope, message } => {
                let scope = scope.map(|file| self.name(&file));
                self.collector.error(scope, &message);
            }
            Record::Unfinished { reason } => self.collector.unfinished(reason),
            Record::Open { file } => self.mark(&file, |file| {
                (file.opened, file.closed) = (true, false);
            }),
            Record::Script { file } => self.mark(&file, |file| file.is_script = true),
            Record::Close { file } => self.mark(&file, |file| file.closed = true),
            Record::File { file, message } => self.whole_file(self.name(&file), message),
            Record::End { total } => self.total = Some(total),
            Record::Exit { status } => self.exit_status = Some(status),
        }
    }

    fn name(&self, file: &str) -> String {
        let inside = self.scrubber.path("", file);
        inside.unwrap_or_else(|| file.to_owned())
    }

    fn mark(&mut self, file: &str, change: impl FnOnce(&mut TestFile)) {
        if self.files.len() < MAX_FILES {
            change(self.files.entry(self.name(file)).or_default());
        } else {
            let reason = format!("it ran more than {MAX_FILES} files");
            self.collector.unfinished(reason);
        }
    }

    fn test(&mut self, test: Test) {
        let file = test.file.map(|file| self.name(&file)).unwrap_or_default();
        let status = match test.status {
            Outcome::Passed => Status::Passed,
            Outcome::Failed => Status::Failed,
            Outcome::Skipped => Status::Skipped,
        };
        self.collector.test(TestResult {
            mode: if test.inverted {
                Mode::Inverted
            } else {
                Mode::Normal
            },
            place: test.line.map(|line| (file.clone(), line)),
            message: test.message,
            ..TestResult::new(file, test.groups, test.name, status)
        });
    }

    /// node:test also passes a file that exited early or defined no test. Only a script that ran
    /// to its end is a test of its own.
    fn whole_file(&mut self, file: String, failure: Option<String>) {
        let mut errors = self.collector.report().errors.iter();
        let explained = errors.any(|error| error.scope.as_ref() == Some(&file));
        if self.files.get(&file).is_some_and(|file| file.is_script) {
            let status = failure.as_ref().map_or(Status::Passed, |_| Status::Failed);
            self.collector.test(TestResult {
                message: failure,
                ..TestResult::new(&file, Vec::new(), split(&file).1, status)
            });
        } else if let Some(message) = failure.filter(|_| !explained) {
            self.collector.error(Some(file), &message);
        }
    }

    fn finish(mut self, run: &CommandRun) -> RunnerReport {
        let mut files = self.files.iter();
        if let Some((file, _)) = files.find(|(_, file)| file.opened && !file.closed) {
            let reason = format!("the process of {file} exited before its tests ended");
            self.collector.unfinished(reason);
        }
        let report = self.collector.report();
        let (count, silent) = (report.tests.len(), report.errors.is_empty());
        let gave_up = self.exit_status.is_some_and(|status| status != 0) && count == 0 && silent;
        match self.total {
            Some(total) if total > count => {
                let reason = format!("it counted {total} tests but reported {count}");
                self.collector.unfinished(reason);
            }
            Some(_) => {}
            None if gave_up && NOTHING_TO_RUN.iter().any(|text| run.output.contains(text)) => {}
            None => {
                if gave_up {
                    self.collector.error(None, &run.output);
                }
                self.collector.unfinished("it stopped before its end");
            }
        }
        let mut report = self.collector.finish();
        // Files run side by side; within each, the order is the source's.
        report.tests.sort_by(|a, b| a.id.file.cmp(&b.id.file));
        report.errors.sort_by(|a, b| a.scope.cmp(&b.scope));
        report
    }
}
