//! The Test Anything Protocol, read from the command's output.

use std::io;

use camino::Utf8Path;
use hostcheck_exec::Command;

use super::{Collector, Listener, Runner};
use crate::text::{MAX_MESSAGE_BYTES, Scrubber, strip_colour};
use crate::{CommandRun, RunnerKind, RunnerReport, Site, Status, TestResult};

const MAX_DEPTH: usize = 32;
const SUBTEST_INDENT: usize = 4;

pub(crate) struct Tap;

impl Runner for Tap {
    fn attach<'a>(
        &self,
        site: &Site<'a>,
        _: &Utf8Path,
        _: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>> {
        Ok(Some(Box::new(Reader {
            collector: Collector::new(RunnerKind::Tap, &Scrubber::new(site)),
            levels: Vec::new(),
            announced: vec![None; MAX_DEPTH],
            heading: Heading::Unused,
            last: None,
            yaml_indent: None,
            is_tap: false,
        })))
    }

    /// Other runners print TAP too, and their own reports say more.
    fn adds_to(&self, earlier: &[RunnerReport], _: &RunnerReport) -> bool {
        earlier.is_empty()
    }
}

/// A stream, or a subtest within one.
#[derive(Default)]
struct Level {
    name: Option<String>,
    plan: Option<usize>,
    /// Whether the plan came after the tests, and so ended them.
    is_over: bool,
    count: usize,
    has_failure: bool,
}

/// tape has no subtests, and names each test in a comment before its assertions.
enum Heading {
    Unused,
    Possible,
    Current(String),
}

struct Reader {
    collector: Collector,
    levels: Vec<Level>,
    /// For each depth, the name that a `# Subtest` comment gave to the test to come.
    announced: Vec<Option<String>>,
    heading: Heading,
    /// The latest test, whose diagnostics may follow.
    last: Option<TestResult>,
    yaml_indent: Option<usize>,
    /// A stray `ok` or `1..3` is not TAP: it takes a version line, or a plan with a test.
    is_tap: bool,
}

impl Listener for Reader {
    fn line(&mut self, line: &str) {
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
        } else if let Some(plan) = parse_plan(text) {
            self.plan(depth, plan);
        } else if indent == 0 && ["TAP version 13", "TAP version 14"].contains(&text) {
            self.close(0);
            self.levels.push(Level::default());
            (self.is_tap, self.heading) = (true, Heading::Possible);
        } else if text.starts_with("Bail out!") {
            self.collector.unfinished(format!("it gave up: {text}"));
        }
    }

    fn finish(mut self: Box<Self>, _: &CommandRun) -> Vec<RunnerReport> {
        self.close(0);
        Vec::from_iter(self.is_tap.then(|| self.collector.finish()))
    }
}

impl Reader {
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
        if let Some(test) = self
            .last
            .as_mut()
            .filter(|test| test.status == Status::Failed)
        {
            let message = test.message.get_or_insert_default();
            if message.len() < MAX_MESSAGE_BYTES {
                message.extend([text, "\n"]);
            }
        }
    }

    fn comment(&mut self, depth: usize, comment: &str) {
        if let Some(name) = comment.strip_prefix("Subtest:") {
            // Older producers indent the comment with the subtest's own lines.
            let is_indented =
                depth >= self.levels.len().max(1) && self.announced[depth - 1].is_none();
            self.announced[depth - usize::from(is_indented)] = Some(Point::split(name).0);
            self.heading = Heading::Unused;
        } else if depth == 0 && !matches!(self.heading, Heading::Unused) {
            self.heading = Heading::Current(comment.to_owned());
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

    fn point(&mut self, depth: usize, point: Point) {
        if depth >= self.levels.len().max(1)
            && point.number.is_none()
            && self.announced[depth - 1].is_none()
        {
            return;
        }
        let subtest = self.levels.get(depth + 1).filter(|inner| inner.count > 0);
        let subtest_failed = subtest.map(|inner| inner.has_failure);
        let starts_anew = self.levels.get(depth).is_some_and(|level| {
            level.is_over || (level.plan == Some(level.count) && point.number == Some(1))
        });
        self.close(depth + usize::from(!starts_anew));
        let failed = point.status == Status::Failed;
        let level = self.enter(depth);
        level.count += 1;
        level.has_failure |= failed;
        let is_planned = level.plan.is_some();
        self.is_tap |= is_planned;
        self.announced[depth..].fill(None);
        let names = self.levels.iter().filter_map(|level| level.name.clone());
        let mut groups: Vec<String> = names.collect();
        match &self.heading {
            Heading::Current(heading) => groups.insert(0, heading.clone()),
            _ => self.heading = Heading::Unused,
        }
        // The line that closes a subtest is no test of its own, unless it alone says what failed.
        if subtest_failed.is_none_or(|explained| failed && !explained) {
            self.last = Some(TestResult::new("", groups, point.name, point.status));
        }
    }

    fn enter(&mut self, depth: usize) -> &mut Level {
        while self.levels.len() <= depth {
            let parent = self.levels.len().checked_sub(1);
            self.levels.push(Level {
                name: parent.and_then(|parent| self.announced[parent].clone()),
                ..Level::default()
            });
        }
        &mut self.levels[depth]
    }

    /// Ends the levels from `depth` down, each of which must have kept to its plan.
    fn close(&mut self, depth: usize) {
        if let Some(test) = self.last.take() {
            self.collector.test(test);
        }
        for Level { plan, count, .. } in self.levels.drain(depth.min(self.levels.len())..) {
            match plan {
                Some(plan) if plan == count => {}
                Some(plan) => self
                    .collector
                    .unfinished(format!("it planned {plan} tests and reported {count}")),
                None => self.collector.unfinished("it ended without a plan"),
            }
        }
    }
}

fn parse_plan(text: &str) -> Option<usize> {
    let rest = text.strip_prefix("1..")?;
    rest.split('#').next()?.trim_end().parse().ok()
}

struct Point {
    number: Option<usize>,
    name: String,
    status: Status,
}

impl Point {
    fn parse(text: &str) -> Option<Self> {
        let failed = text.strip_prefix("not ");
        let rest = failed.unwrap_or(text).strip_prefix("ok")?;
        let rest = if rest.is_empty() {
            rest
        } else {
            rest.strip_prefix(' ')?
        };
        let (first, after) = rest.split_once(' ').unwrap_or((rest, ""));
        let number = first.parse().ok();
        let rest = number.map_or(rest, |_| after);
        let (name, directive) = Self::split(rest.strip_prefix("- ").unwrap_or(rest));
        let status = match (directive, failed) {
            (Some(Directive::Todo), _) | (Some(Directive::Skip), None) => Status::Skipped,
            (_, Some(_)) => Status::Failed,
            (_, None) => Status::Passed,
        };
        let name = if name.is_empty() {
            "(unnamed)".to_owned()
        } else {
            name
        };
        Some(Self {
            number,
            name,
            status,
        })
    }

    /// A description without its escapes, and the directive that ends it.
    fn split(text: &str) -> (String, Option<Directive>) {
        let (mut name, mut chars) = (String::new(), text.chars());
        while let Some(c) = chars.next() {
            let rest = chars.as_str();
            if c == '\\' && rest.starts_with(['#', '\\']) {
                name.extend(chars.next());
            } else if let Some(directive) = (c == '#').then(|| Directive::parse(rest)).flatten() {
                return (name.trim().to_owned(), Some(directive));
            } else {
                name.push(c);
            }
        }
        (name.trim().to_owned(), None)
    }
}

#[derive(Clone, Copy)]
enum Directive {
    Skip,
    Todo,
    Time,
}

impl Directive {
    fn parse(text: &str) -> Option<Self> {
        let words = [
            ("skip", Self::Skip),
            ("todo", Self::Todo),
            ("time=", Self::Time),
        ];
        let starts = |word: &str| {
            text.trim_start()
                .get(..word.len())
                .is_some_and(|s| s.eq_ignore_ascii_case(word))
        };
        words
            .into_iter()
            .find(|(word, _)| starts(word))
            .map(|(_, directive)| directive)
    }
}
