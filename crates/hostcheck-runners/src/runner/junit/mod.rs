//! The JUnit XML files that a test command writes where the caller says.

mod document;

use std::collections::HashSet;
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;
use hostcheck_project::unbuilt::Built;
use hostcheck_tree::{Globs, rooted};

use super::{Collector, Listener, Runner, report_file};
use crate::folder;
use crate::results::{Execution, RunEnding, RunnerName, RunnerReport, Status, TestResult};
use crate::staged::StagedProject;
use crate::text::Scrubber;
use document::{Document, UNNAMED};

const MAX_FILES: usize = 20_000;

pub(crate) struct Junit;

impl Runner for Junit {
    fn attach<'a>(
        &self,
        staged: &StagedProject<'a>,
        _: &Utf8Path,
        _: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>> {
        let Some(written) = &staged.project.junit else {
            return Ok(None);
        };
        let outside =
            || io::Error::other(format!("the JUnit path {written} leaves the repository"));
        let pattern = rooted(&staged.project.root, written).ok_or_else(outside)?;
        let files = ReportFiles {
            staged: *staged,
            pattern,
        };
        // Only what this run writes counts.
        files.find().into_iter().try_for_each(folder::remove)?;
        Ok(Some(Box::new(files)))
    }

    /// Where another runner reported, the file counts unless it is absent or repeats that report.
    /// It may list a test more often, once for each try or subtest.
    fn adds_to(&self, earlier: &[RunnerReport], own: &RunnerReport) -> bool {
        let known = || earlier.iter().flat_map(|report| &report.tests);
        let names: HashSet<&str> = known().map(|test| test.id.name.as_str()).collect();
        // Producers put the names of a test's groups before its own.
        let is_known = |test: &TestResult| {
            let name = &test.id.name;
            name == UNNAMED
                || name
                    .char_indices()
                    .any(|(at, _)| names.contains(&name[at..]))
        };
        let has_failed = |test: &TestResult| test.status == Status::Failed;
        let failure_is_known =
            known().any(has_failed) || earlier.iter().any(|report| !report.errors.is_empty());
        let same_count = known().count() == own.tests.len()
            && own
                .tests
                .first()
                .is_some_and(|first| known().any(|other| first.id.name.contains(&other.id.name)));
        let repeats = (same_count || own.tests.iter().all(is_known))
            && (failure_is_known || !own.tests.iter().any(has_failed));
        earlier.is_empty() || !repeats
    }
}

struct ReportFiles<'a> {
    staged: StagedProject<'a>,
    pattern: String,
}

impl ReportFiles<'_> {
    /// The files that the pattern names, or the XML files of the folder that it names. No link is
    /// followed on the way.
    fn find(&self) -> Vec<Utf8PathBuf> {
        let mut start = self.staged.stage.to_owned();
        for part in self
            .pattern
            .split('/')
            .take_while(|part| !part.contains(['*', '?', '[', '{']))
        {
            if start.is_symlink() {
                return Vec::new();
            }
            start.push(part);
        }
        let globs = Globs::new([self.pattern.clone(), format!("{}/**/*.xml", self.pattern)]);
        let mut found = Vec::new();
        folder::walk(start.as_std_path(), |path, metadata| {
            let Some(path) = Utf8Path::from_path(path).filter(|_| !metadata.is_dir()) else {
                return;
            };
            let is_named = path
                .strip_prefix(self.staged.stage)
                .is_ok_and(|path| globs.matches(path.as_str()));
            found.extend((is_named && found.len() <= MAX_FILES).then(|| path.to_owned()));
        });
        found.sort();
        found
    }
}

impl Listener for ReportFiles<'_> {
    fn finish(self: Box<Self>, run: &Execution, _: &mut Built) -> Vec<RunnerReport> {
        let scrubber = Scrubber::new(&self.staged);
        let mut collector = Collector::new(RunnerName::new("JUnit XML"), &scrubber);
        let paths = self.find();
        if paths.is_empty() {
            collector.unfinished(format!("the command did not write {}", self.pattern));
        } else if paths.len() > MAX_FILES {
            collector.unfinished(format!("the command wrote more than {MAX_FILES} reports"));
        }
        for path in paths {
            let locate = |file: &str| scrubber.path(&self.staged.project.root, file);
            let document = Document::new(&mut collector, &locate);
            let opened = report_file::open(&path).map_err(|error| error.to_string());
            if let Err(cause) = opened.and_then(|file| document.read(file)) {
                collector.unfinished(format!("{path} cannot be read: {cause}"));
                break;
            }
        }
        let mut report = collector.finish();
        if run.ending == RunEnding::Exited(0) {
            drop_failed_tries(&mut report.tests);
        }
        vec![report]
    }
}

/// Gradle lists each try of a test that it retried. The same could be two tests of one name, so
/// failures are taken for tries only if the command passed, and a pass follows every one of them.
fn drop_failed_tries(tests: &mut Vec<TestResult>) {
    let mut passes_later = HashSet::new();
    for test in tests.iter().rev() {
        match test.status {
            Status::Passed => drop(passes_later.insert(&test.id)),
            Status::Failed if !passes_later.contains(&test.id) => return,
            _ => {}
        }
    }
    tests.retain(|test| test.status != Status::Failed);
}
