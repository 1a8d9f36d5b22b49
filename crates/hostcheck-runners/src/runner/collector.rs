use hostcheck_project::ProjectId;
use hostcheck_syntax::suite::TestName;

use crate::digest::digest;
use crate::results::{
    LoadError, Mode, RunnerName, RunnerReport, Status, TestId, TestKind, TestResult,
};
use crate::text::{Scrubber, bound};

pub(super) const MAX_TESTS: usize = 500_000;
const MAX_ERRORS: usize = 1_000;
const MAX_NAME_BYTES: usize = 1 << 10;
/// How much text one report may hold, over all its names and messages.
pub(super) const MAX_TEXT_BYTES: usize = 96 << 20;
/// Past this much text, messages are cut short so that the names still fit.
const ROOMY_TEXT_BYTES: usize = 16 << 20;
const SHORT_MESSAGE_BYTES: usize = 120;

/// Builds a report of bounded size, with colour codes and the stage's path taken out of it.
pub(crate) struct Collector {
    scrubber: Scrubber,
    report: RunnerReport,
    text_bytes: usize,
}

impl Collector {
    pub(crate) fn new(runner: RunnerName, scrubber: &Scrubber) -> Self {
        Self {
            scrubber: scrubber.clone(),
            report: RunnerReport {
                runner,
                unfinished: None,
                tests: Vec::new(),
                errors: Vec::new(),
            },
            text_bytes: 0,
        }
    }

    /// Adds a test. Past the limits it is dropped, and the report is unfinished.
    pub(crate) fn test(&mut self, mut test: TestResult) {
        if self.report.tests.len() >= MAX_TESTS || self.text_bytes > MAX_TEXT_BYTES {
            let mebibytes = MAX_TEXT_BYTES >> 20;
            return self.unfinished(format!(
                "it reported more than {MAX_TESTS} tests or {mebibytes} MiB of names"
            ));
        }
        let TestName { file, groups, name } = &mut test.id.reported;
        for name in groups.iter_mut().chain([file, name]) {
            *name = short_name(self.scrubber.clean(name));
            self.text_bytes += name.len() + size_of::<String>();
        }
        test.place = test.place.filter(|(file, _)| file.len() <= MAX_NAME_BYTES);
        self.text_bytes += test.place.as_ref().map_or(0, |(file, _)| file.len());
        test.description = test.description.map(short_name);
        self.text_bytes += test.description.as_ref().map_or(0, String::len);
        let message = test.message.map(|text| self.message(&text));
        test.message = message.filter(|text| !text.is_empty());
        self.report.tests.push(test);
    }

    /// Adds a failure that belongs to no test.
    pub(crate) fn error(&mut self, scope: Option<String>, message: &str) {
        if self.report.errors.len() >= MAX_ERRORS {
            return self.unfinished(format!("it reported more than {MAX_ERRORS} errors"));
        }
        let (scope, message) = (scope.map(short_name), self.message(message));
        self.report.errors.push(LoadError { scope, message });
    }

    /// Says why the report is not whole. The first reason stands.
    pub(crate) fn unfinished(&mut self, reason: impl AsRef<str>) {
        if self.report.unfinished.is_none() {
            self.report.unfinished = Some(self.scrubber.message(reason.as_ref()));
        }
    }

    /// The report so far.
    pub(crate) fn report(&self) -> &RunnerReport {
        &self.report
    }

    pub(crate) fn finish(self) -> RunnerReport {
        self.report
    }

    fn message(&mut self, text: &str) -> String {
        let mut message = self.scrubber.message(text);
        if self.text_bytes > ROOMY_TEXT_BYTES {
            message = bound(&message, SHORT_MESSAGE_BYTES);
        }
        self.text_bytes += message.len();
        message
    }
}

/// A long name ends in a digest, so that names which differ still do.
pub(super) fn short_name(name: String) -> String {
    if name.len() <= MAX_NAME_BYTES {
        return name;
    }
    let head = &name[..name.floor_char_boundary(MAX_NAME_BYTES - 20)];
    format!("{head}...{}", &digest([&name])[..16])
}

impl TestResult {
    /// A result in the normal mode, with no place or message.
    pub(crate) fn new(
        file: impl Into<String>,
        groups: Vec<String>,
        name: impl Into<String>,
        status: Status,
    ) -> Self {
        Self {
            id: TestId {
                project: ProjectId::default(),
                reported: TestName {
                    file: file.into(),
                    groups,
                    name: name.into(),
                },
                occurrence: 0,
            },
            status,
            mode: Mode::Normal,
            kind: TestKind::Declared,
            passed_unexpectedly: false,
            duration: None,
            description: None,
            code: None,
            place: None,
            message: None,
        }
    }
}
