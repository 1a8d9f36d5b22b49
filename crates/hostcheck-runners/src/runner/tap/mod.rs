//! The Test Anything Protocol, read from the command's output.

mod level;
mod line;

use std::collections::HashMap;
use std::io;

use camino::Utf8Path;
use hostcheck_exec::Command;
use hostcheck_project::unbuilt::Built;
use hostcheck_tree::path::resolve;

use super::collector::{MAX_TESTS, MAX_TEXT_BYTES, short_name};
use super::{Collector, Listener, Runner};
use crate::results::{Execution, RunnerName, RunnerReport, Status, TestResult};
use crate::staged::StagedProject;
use crate::text::{MAX_MESSAGE_BYTES, Scrubber, strip_colour};
use level::Level;
use line::Point;

const MAX_DEPTH: usize = 32;
/// How many lines of results are read. Repeats aside, a report holds fewer.
const MAX_POINTS: usize = 10 * MAX_TESTS;
/// How often one of tape's tests is listed with the same passing assertion. A loop can make millions.
const MAX_REPEATS: usize = 100_000;
const SUBTEST_INDENT: usize = 4;

pub(super) struct Tap;

impl Runner for Tap {
    fn attach<'a>(
        &self,
        staged: &StagedProject<'a>,
        _: &Utf8Path,
        _: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>> {
        let scrubber = Scrubber::new(staged);
        Ok(Some(Box::new(Reader {
            staged: *staged,
            collector: Collector::new(RunnerName::new("TAP"), &scrubber),
            scrubber,
            levels: Vec::new(),
            announced: vec![None; MAX_DEPTH],
            heading: Heading::Unused,
            file: String::new(),
            yaml_indent: None,
            is_tap: false,
            repeats: HashMap::new(),
            points: 0,
            listed: 0,
            text_bytes: 0,
            fault: None,
        })))
    }

    /// Other runners print TAP too, and their own reports say more.
    fn adds_to(&self, earlier: &[RunnerReport], _: &RunnerReport) -> bool {
        earlier.is_empty()
    }
}

/// tape has no subtests, and names each test in a comment before its assertions.
enum Heading {
    Unused,
    Possible,
    Current(String),
}

struct Reader<'a> {
    staged: StagedProject<'a>,
    scrubber: Scrubber,
    collector: Collector,
    /// The open stream, then the open subtests within it.
    levels: Vec<Level>,
    /// For each depth, the name that a `# Subtest` comment gave to the test to come.
    announced: Vec<Option<String>>,
    heading: Heading,
    /// The file whose output this is, where a harness says so.
    file: String,
    yaml_indent: Option<usize>,
    /// A stray `ok` or `1..3` is not TAP: it takes a version line, or a plan with a test.
    is_tap: bool,
    /// How often each assertion has passed under the current heading.
    repeats: HashMap<String, usize>,
    /// How many results were read, how many of them are listed, and about how much text those hold.
    points: usize,
    listed: usize,
    text_bytes: usize,
    /// The first way in which the output broke the protocol.
    fault: Option<String>,
}

impl Listener for Reader<'_> {
    fn line(&mut self, line: &str) {
        // Results are held until their stream ends, so the report's limits are applied here too.
        if self.points > MAX_POINTS || self.listed > MAX_TESTS || self.text_bytes > MAX_TEXT_BYTES {
            self.fault
                .get_or_insert_with(|| "it printed too much to be read".to_owned());
            return;
        }
        let plain = line.contains('\u{1b}').then(|| strip_colour(line));
        let line = plain.as_deref().unwrap_or(line);
        let text = line.trim_start_matches(' ');
        let (indent, text) = (line.len() - text.len(), text.trim_end());
        if self.is_yaml(indent, text) {
            return;
        }
        let depth = indent / SUBTEST_INDENT;
        if indent % SUBTEST_INDENT != 0 || depth >= MAX_DEPTH {
            return;
        }
        if let Some(comment) = text.strip_prefix('#') {
            self.comment(depth, comment.trim_start());
        } else if let Some(point) = Point::parse(text) {
            self.point(depth, point);
        } else if let Some(plan) = line::plan(text) {
            self.plan(depth, plan);
        } else if indent == 0 && ["TAP version 13", "TAP version 14"].contains(&text) {
            self.close(0);
            self.enter(0).is_announced = true;
            (self.is_tap, self.heading) = (true, Heading::Possible);
        } else if line::is_bail_out(text) {
            self.fault
                .get_or_insert_with(|| format!("it gave up: {text}"));
        } else if let Some(file) = self.named_file(line.trim_end()) {
            self.close(0);
            self.file = file;
        }
    }

    fn finish(mut self: Box<Self>, _: &Execution, _: &mut Built) -> Vec<RunnerReport> {
        self.close(0);
        if let Some(fault) = &self.fault {
            self.collector.unfinished(fault);
        }
        Vec::from_iter(self.is_tap.then(|| self.collector.finish()))
    }
}

impl Reader<'_> {
    /// The test file that a harness names before its output.
    fn named_file(&self, line: &str) -> Option<String> {
        let file = resolve(&self.staged.project.root, line::file_heading(line)?)?;
        self.staged.tree.contains(&file).then_some(file)
    }

    fn is_yaml(&mut self, indent: usize, text: &str) -> bool {
        match self.yaml_indent {
            None if text == "---" && indent > 0 && !self.levels.is_empty() => {
                self.yaml_indent = Some(indent);
            }
            Some(start) if text == "..." && indent == start => self.yaml_indent = None,
            Some(start) if indent >= start || text.is_empty() => self.diagnose(text),
            _ => {
                self.yaml_indent = None;
                return false;
            }
        }
        true
    }

    fn diagnose(&mut self, text: &str) {
        let last = self.levels.last_mut().and_then(Level::last_test);
        if let Some(test) = last.filter(|test| test.status == Status::Failed) {
            let message = test.message.get_or_insert_default();
            if message.len() < MAX_MESSAGE_BYTES {
                message.extend([text, "\n"]);
                self.text_bytes += text.len();
            }
        }
    }

    fn comment(&mut self, depth: usize, comment: &str) {
        if let Some(name) = comment.strip_prefix("Subtest:") {
            // Older producers indent the comment with the subtest's own lines.
            let is_indented =
                depth >= self.levels.len().max(1) && self.announced[depth - 1].is_none();
            self.announced[depth - usize::from(is_indented)] = Some(line::description(name).0);
            self.heading = Heading::Unused;
        } else if depth == 0 && !matches!(self.heading, Heading::Unused) {
            self.heading = Heading::Current(comment.to_owned());
            self.repeats = HashMap::new();
        } else {
            self.diagnose(comment);
        }
    }

    fn plan(&mut self, depth: usize, plan: usize) {
        let has_plan = self
            .levels
            .get(depth)
            .is_some_and(|level| level.plan.is_some());
        self.close(depth + usize::from(!has_plan));
        let level = self.enter(depth);
        (level.plan, level.is_over) = (Some(plan), level.count > 0);
        let has_tests = level.is_over;
        self.is_tap |= has_tests;
        if depth == 0 {
            self.heading = Heading::Unused;
        }
    }

    /// Takes a test, or the line that closes a subtest.
    ///
    /// That line is no test of its own, unless it alone says that something failed. It names the
    /// subtest's group, and its `TODO` or `SKIP` holds for all that the subtest reported.
    fn point(&mut self, depth: usize, point: Point) {
        self.close(depth + 2);
        let mut tests = if let Some(subtest) = self.levels.get_mut(depth + 1) {
            subtest.end_with_its_parent();
            self.pop()
        } else {
            Vec::new()
        };
        if self
            .levels
            .get(depth)
            .is_some_and(|level| level.ends_before(point.number))
        {
            self.close(depth);
        }
        let group = self.announced[depth]
            .as_ref()
            .unwrap_or(&point.name)
            .clone();
        self.put_in_group(&mut tests, &group);
        if point.status == Status::Skipped {
            for test in &mut tests {
                (test.status, test.message) = (Status::Skipped, None);
            }
        }
        let is_explained = tests.iter().any(|test| test.status == Status::Failed);
        if tests.is_empty() && !self.is_one_too_many(&point)
            || (point.status == Status::Failed && !is_explained)
        {
            self.listed += 1;
            self.text_bytes += point.name.len() + self.file.len();
            tests.push(TestResult::new(
                &self.file,
                Vec::new(),
                point.name,
                point.status,
            ));
        }
        match &self.heading {
            Heading::Current(heading) if depth == 0 => {
                self.put_in_group(&mut tests, &heading.clone())
            }
            Heading::Current(_) => {}
            _ => self.heading = Heading::Unused,
        }
        self.points += 1;
        let level = self.enter(depth);
        level.add(point.number, tests);
        let is_planned = level.plan.is_some();
        self.is_tap |= is_planned;
        self.announced[depth..].fill(None);
    }

    /// Counts a passing assertion of tape's, and says whether it has been listed often enough.
    fn is_one_too_many(&mut self, point: &Point) -> bool {
        let is_of_tape = matches!(self.heading, Heading::Current(_)) && point.number.is_some();
        is_of_tape && point.status == Status::Passed && {
            let repeats = self.repeats.entry(point.name.clone()).or_default();
            *repeats += 1;
            *repeats > MAX_REPEATS
        }
    }

    fn put_in_group(&mut self, tests: &mut [TestResult], group: &str) {
        let group = short_name(self.scrubber.clean(group));
        for test in tests {
            self.text_bytes += group.len() + size_of::<String>();
            if self.text_bytes > MAX_TEXT_BYTES {
                self.fault
                    .get_or_insert_with(|| "its names are too long to be read".to_owned());
                return;
            }
            test.id.reported.groups.insert(0, group.clone());
        }
    }

    fn enter(&mut self, depth: usize) -> &mut Level {
        while self.levels.len() <= depth {
            let parent = self.levels.len().checked_sub(1);
            let mut level = Level::default();
            level.is_announced = parent.is_some_and(|parent| self.announced[parent].is_some());
            self.levels.push(level);
        }
        &mut self.levels[depth]
    }

    /// Ends the innermost level, and gives its tests.
    fn pop(&mut self) -> Vec<TestResult> {
        let level = self.levels.pop().unwrap_or_default();
        let (tests, fault) = level.finish(!self.levels.is_empty());
        self.fault = self.fault.take().or(fault);
        tests
    }

    /// Ends the levels from `depth` down, which no line of their parent's closes.
    fn close(&mut self, depth: usize) {
        while self.levels.len() > depth {
            let mut tests = self.pop();
            let parents = self.announced[..self.levels.len()].to_vec();
            for group in parents.iter().rev().flatten() {
                self.put_in_group(&mut tests, group);
            }
            tests.into_iter().for_each(|test| self.collector.test(test));
        }
    }
}
