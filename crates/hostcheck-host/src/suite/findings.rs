//! Findings about tests, placed in their files.

use std::cell::RefCell;
use std::collections::HashMap;

use hostcheck_protocol::{Finding, Location, Severity, Side};
use hostcheck_runners::{LoadError, TestId, TestResult, Tree};
use hostcheck_shrink::{Locator, SourceFile, TestName};

use crate::unit::Snapshot;

/// No more files than this are parsed to place findings.
const MAX_PARSED_FILES: usize = 200;

pub(crate) fn test_name(id: &TestId) -> TestName {
    TestName {
        file: id.file.clone(),
        groups: id.groups.clone(),
        name: id.name.clone(),
    }
}

/// Places the results of one run in the files of the base or the revision.
pub(crate) struct Places<'a> {
    tree: &'a Snapshot,
    side: Side,
    ran_in: &'a Snapshot,
    parsed: RefCell<HashMap<String, Option<Locator>>>,
}

impl<'a> Places<'a> {
    /// `tree` is the one that `side` names; `ran_in` is the one that gave the results.
    pub(crate) fn new(tree: &'a Snapshot, side: Side, ran_in: &'a Snapshot) -> Self {
        Self {
            tree,
            side,
            ran_in,
            parsed: RefCell::default(),
        }
    }

    /// A test as its own file writes it. Cargo names only the target's root, so the module path is followed.
    pub(crate) fn as_written(&self, test: &TestId) -> TestName {
        let mut written = test_name(test);
        if !test.file.ends_with(".rs") || test.groups == ["doc"] {
            return written;
        }
        let mut folder = test
            .file
            .rfind('/')
            .map_or(String::new(), |end| test.file[..=end].to_owned());
        for (depth, module) in test.groups.iter().enumerate() {
            let candidates = [
                format!("{folder}{module}.rs"),
                format!("{folder}{module}/mod.rs"),
            ];
            if let Some(file) = candidates.into_iter().find(|path| self.tree.contains(path)) {
                written.file = file;
                written.groups = test.groups[depth + 1..].to_vec();
            }
            folder = format!("{folder}{module}/");
        }
        written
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
            let same_file =
                || self.tree.tree.entry(&file).ok() == self.ran_in.tree.entry(&file).ok();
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
        let mut location = self.tree.contains(file).then(|| Location::new(file))?;
        location.side = self.side;
        Some(location)
    }

    fn declared_at(&self, file: &str, test: &TestId) -> Option<u32> {
        let mut parsed = self.parsed.borrow_mut();
        if parsed.len() >= MAX_PARSED_FILES && !parsed.contains_key(file) {
            return None;
        }
        let parse = || {
            Some(Locator::new(SourceFile {
                path: file,
                bytes: &self.tree.text(file)?,
            }))
        };
        parsed
            .entry(file.to_owned())
            .or_insert_with(parse)
            .as_ref()?
            .line_of(&test_name(test))
    }
}
