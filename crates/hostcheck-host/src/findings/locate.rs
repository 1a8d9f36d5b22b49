//! Findings about tests, placed in their files.

use std::cell::RefCell;
use std::collections::HashMap;

use hostcheck_project::test_names::as_written;
use hostcheck_protocol::{Finding, Location, Severity, Side};
use hostcheck_runners::{LoadError, Mode, Status, TestId, TestResult};
use hostcheck_shrink::TestLines;
use hostcheck_syntax::suite::{CodeKind, SuiteFile, TestName};
use hostcheck_tree::Files;

use crate::check_error::CheckError;
use crate::context::Snapshot;

/// No more files than this are parsed to place findings.
const MAX_PARSED_FILES: usize = 200;

/// Places the results of one run in the files of the base or the revision.
pub(crate) struct Places<'a> {
    tree: &'a Snapshot,
    files: &'a Files,
    side: Side,
    ran_in: &'a Snapshot,
    parsed: RefCell<HashMap<String, Option<TestLines>>>,
}

impl<'a> Places<'a> {
    /// `tree` is the one that `side` names; `ran_in` is the one that gave the results.
    pub(crate) fn new(
        tree: &'a Snapshot,
        side: Side,
        ran_in: &'a Snapshot,
    ) -> Result<Self, CheckError> {
        Ok(Self {
            tree,
            files: tree.files()?,
            side,
            ran_in,
            parsed: RefCell::default(),
        })
    }

    /// A test as its own file writes it, which need not be the file that its runner names.
    pub(crate) fn as_written(&self, test: &TestId) -> TestName {
        as_written(self.files, test)
    }

    /// A finding at the test, in the runner's words where it has any.
    pub(crate) fn finding(
        &self,
        severity: Severity,
        code: &str,
        test: &TestResult,
        what_happened: &str,
    ) -> Finding {
        let mut finding = Finding::new(severity, code, format!("{} {what_happened}", test.id));
        finding.test = Some(test.id.to_string());
        finding.detail.clone_from(&test.message);
        let file = self.as_written(&test.id).file;
        finding.location = self.at(&file).map(|mut location| {
            // The runner's own line is the failing assertion's, but holds only in the same file.
            let same_file = || self.tree.git.entry(&file).ok() == self.ran_in.git.entry(&file).ok();
            let reported = test
                .place
                .as_ref()
                .filter(|(path, _)| *path == file && same_file());
            location.line = reported
                .map(|(_, line)| *line)
                .or_else(|| self.declared_at(&file, &test.id));
            location
        });
        finding
    }

    /// For a test that a contract says must pass.
    pub(crate) fn unless_it_passed(&self, test: &TestResult) -> Option<Finding> {
        let what = match (test.status, test.mode) {
            (Status::Failed, _) => "must pass, and fails",
            (Status::Skipped, _) => "must pass, and is skipped",
            (Status::Passed, Mode::CompileOnly) => "must pass, and is only compiled",
            (Status::Passed, Mode::KnownBug) => "must pass, and is expected to fail",
            (Status::Passed, Mode::Normal | Mode::Inverted) => return None,
        };
        Some(self.finding(Severity::Blocking, "must-pass", test, what))
    }

    pub(crate) fn flaky(&self, test: &TestResult) -> Finding {
        self.finding(
            Severity::Advisory,
            "flaky",
            test,
            "failed in one run and passed in another",
        )
    }

    /// A finding in the compiler's or runner's words, at the file that they are about.
    pub(crate) fn load_error(
        &self,
        severity: Severity,
        code: &str,
        error: &LoadError,
        what_happened: &str,
    ) -> Finding {
        let scope = error.scope.as_deref().filter(|scope| !scope.is_empty());
        let mut finding = Finding::new(
            severity,
            code,
            format!("{} {what_happened}", scope.unwrap_or("the suite")),
        );
        finding.location = scope.and_then(|file| self.at(file));
        finding.with_detail(&error.message)
    }

    fn at(&self, file: &str) -> Option<Location> {
        let mut location = self.files.contains(file).then(|| Location::new(file))?;
        location.side = self.side;
        Some(location)
    }

    /// A finding stands without its line where the file cannot be read.
    fn declared_at(&self, file: &str, test: &TestId) -> Option<u32> {
        let mut parsed = self.parsed.borrow_mut();
        if parsed.len() >= MAX_PARSED_FILES && !parsed.contains_key(file) {
            return None;
        }
        let parse = || {
            Some(TestLines::new(&SuiteFile::new(
                file,
                self.files.read(file).ok()??,
                CodeKind::Test,
            )))
        };
        parsed
            .entry(file.to_owned())
            .or_insert_with(parse)
            .as_ref()?
            .line_of(test)
    }
}

/// For a test that a contract says must pass, and that no run has.
pub(crate) fn never_ran(test: &str) -> Finding {
    Finding::blocking(
        "must-pass",
        format!("{test} must pass, and no such test ran"),
    )
    .with_test(test)
}
