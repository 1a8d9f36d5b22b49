//! The JUnit XML files that a test command writes where the caller says.

use std::io::{self, BufRead};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::{Collector, Listener, Runner, report_file};
use crate::globs::{Globs, rooted};
use crate::text::{MAX_MESSAGE_BYTES, Scrubber};
use crate::{CommandRun, RunnerKind, RunnerReport, Site, Status, TestResult, folder};

const MAX_DEPTH: usize = 64;
const MAX_FILES: usize = 20_000;

pub(crate) struct Junit;

impl Runner for Junit {
    fn attach<'a>(
        &self,
        site: &Site<'a>,
        _: &Utf8Path,
        _: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>> {
        let Some(written) = &site.project.junit else {
            return Ok(None);
        };
        let outside =
            || io::Error::other(format!("the JUnit path {written} leaves the repository"));
        let pattern = rooted(&site.project.root, written).ok_or_else(outside)?;
        let files = Files {
            site: *site,
            pattern,
        };
        // Only what this run writes counts.
        files.find().into_iter().try_for_each(folder::remove)?;
        Ok(Some(Box::new(files)))
    }

    /// Where another runner reported, the file counts unless it is absent or repeats that report.
    fn adds_to(&self, earlier: &[RunnerReport], own: &RunnerReport) -> bool {
        let known = || earlier.iter().flat_map(|report| &report.tests);
        let is_known =
            |test: &TestResult| known().any(|other| test.id.name.contains(&other.id.name));
        let repeats = own
            .tests
            .first()
            .is_none_or(|first| known().count() == own.tests.len() && is_known(first));
        earlier.is_empty() || !repeats
    }
}

struct Files<'a> {
    site: Site<'a>,
    pattern: String,
}

impl Files<'_> {
    /// The files that the pattern names, or the XML files of the folder that it names. No link is
    /// followed on the way.
    fn find(&self) -> Vec<Utf8PathBuf> {
        let mut start = self.site.stage.to_owned();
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
                .strip_prefix(self.site.stage)
                .is_ok_and(|path| globs.matches(path.as_str()));
            found.extend((is_named && found.len() <= MAX_FILES).then(|| path.to_owned()));
        });
        found.sort();
        found
    }
}

impl Listener for Files<'_> {
    fn finish(self: Box<Self>, _: &CommandRun) -> Vec<RunnerReport> {
        let scrubber = Scrubber::new(&self.site);
        let mut collector = Collector::new(RunnerKind::Junit, &scrubber);
        let paths = self.find();
        if paths.is_empty() {
            collector.unfinished(format!("the command did not write {}", self.pattern));
        } else if paths.len() > MAX_FILES {
            collector.unfinished(format!("the command wrote more than {MAX_FILES} reports"));
        }
        for path in paths {
            let document = Document {
                collector: &mut collector,
                locate: &|file| scrubber.path(&self.site.project.root, file),
                open: Vec::new(),
                case: None,
                seen: Totals::default(),
            };
            let opened = report_file::open(&path).map_err(|error| error.to_string());
            if let Err(cause) = opened.and_then(|file| document.read(file)) {
                collector.unfinished(format!("{path} cannot be read: {cause}"));
                break;
            }
        }
        vec![collector.finish()]
    }
}

#[derive(Clone, Copy, Default)]
struct Totals {
    tests: usize,
    failures: usize,
}

enum Element {
    Suite {
        name: Option<String>,
        file: Option<String>,
        declared: Totals,
        before: Totals,
    },
    Case,
    Failure,
    Other,
}

struct Document<'a> {
    collector: &'a mut Collector,
    locate: &'a dyn Fn(&str) -> Option<String>,
    open: Vec<Element>,
    case: Option<TestResult>,
    seen: Totals,
}

impl Document<'_> {
    fn read(mut self, file: impl BufRead) -> Result<(), String> {
        let mut reader = quick_xml::Reader::from_reader(file);
        reader.config_mut().expand_empty_elements = true;
        let (mut buffer, mut has_root) = (Vec::new(), false);
        loop {
            buffer.clear();
            match reader
                .read_event_into(&mut buffer)
                .map_err(|error| error.to_string())?
            {
                Event::Start(tag) => {
                    self.start(&tag)?;
                    has_root = true;
                }
                Event::End(_) => self.end()?,
                Event::Text(text) => self.text(&text),
                Event::CData(text) => self.text(&text),
                Event::GeneralRef(name) => self.text(&unescaped(&format!("&{};", &*name))),
                Event::Eof if has_root && self.open.is_empty() => return Ok(()),
                Event::Eof => return Err("it is empty or cut short".to_owned()),
                _ => {}
            }
        }
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Result<(), String> {
        if self.open.len() >= MAX_DEPTH {
            return Err(format!("it is nested more than {MAX_DEPTH} deep"));
        }
        let count = |key| {
            attribute(tag, key)
                .and_then(|n| n.parse::<usize>().ok())
                .unwrap_or(0)
        };
        let element = match (tag.local_name().into_inner(), self.open.last()) {
            (kind @ ("testsuites" | "testsuite"), None | Some(Element::Suite { .. })) => {
                Element::Suite {
                    name: attribute(tag, "name").filter(|_| kind == "testsuite"),
                    file: attribute(tag, "file"),
                    declared: Totals {
                        tests: count("tests"),
                        failures: count("failures").saturating_add(count("errors")),
                    },
                    before: self.seen,
                }
            }
            (_, None) => return Err("it is not a JUnit report".to_owned()),
            ("testcase", Some(Element::Suite { .. })) => {
                self.case = Some(self.case(tag));
                Element::Case
            }
            ("failure" | "error", Some(Element::Case)) => {
                self.mark(Status::Failed);
                self.say(&attribute(tag, "message").unwrap_or_default());
                self.say("\n");
                Element::Failure
            }
            ("failure" | "error", Some(Element::Suite { .. })) => {
                self.seen.failures += 1;
                let message = attribute(tag, "message");
                self.collector
                    .error(None, message.as_deref().unwrap_or("a suite failed"));
                Element::Other
            }
            ("skipped", Some(Element::Case)) => {
                self.mark(Status::Skipped);
                Element::Other
            }
            _ => Element::Other,
        };
        self.open.push(element);
        Ok(())
    }

    fn case(&self, tag: &BytesStart<'_>) -> TestResult {
        let (mut groups, mut suite_file) = (Vec::new(), None);
        for element in &self.open {
            if let Element::Suite { name, file, .. } = element {
                groups.extend(name.clone());
                suite_file = file.clone().or(suite_file);
            }
        }
        groups.extend(attribute(tag, "classname"));
        groups.dedup();
        let file = attribute(tag, "file")
            .or(suite_file)
            .and_then(|file| (self.locate)(&file));
        let status = match attribute(tag, "status")
            .map(|status| status.to_lowercase())
            .as_deref()
        {
            Some("notrun" | "disabled" | "skipped" | "ignored") => Status::Skipped,
            Some("fail" | "failed" | "failure" | "error") => Status::Failed,
            _ => Status::Passed,
        };
        let name = attribute(tag, "name").unwrap_or_else(|| "(unnamed)".to_owned());
        TestResult {
            place: file
                .clone()
                .zip(attribute(tag, "line").and_then(|line| line.parse().ok())),
            ..TestResult::new(file.unwrap_or_default(), groups, name, status)
        }
    }

    fn mark(&mut self, status: Status) {
        if let Some(case) = self
            .case
            .as_mut()
            .filter(|case| case.status != Status::Failed)
        {
            case.status = status;
        }
    }

    fn text(&mut self, text: &str) {
        if matches!(self.open.last(), Some(Element::Failure)) {
            self.say(text);
        }
    }

    fn say(&mut self, text: &str) {
        if let Some(case) = &mut self.case {
            let message = case.message.get_or_insert_default();
            let room = MAX_MESSAGE_BYTES.saturating_sub(message.len());
            message.push_str(&text[..text.floor_char_boundary(room)]);
        }
    }

    fn end(&mut self) -> Result<(), String> {
        match self.open.pop() {
            Some(Element::Case) => {
                if let Some(case) = self.case.take() {
                    self.seen.tests += 1;
                    self.seen.failures += usize::from(case.status == Status::Failed);
                    self.collector.test(case);
                }
            }
            Some(Element::Suite {
                declared, before, ..
            }) => {
                let tests = self.seen.tests - before.tests;
                if declared.tests > tests {
                    return Err(format!(
                        "a suite counts {} tests and lists {tests}",
                        declared.tests
                    ));
                }
                if declared.failures > 0 && self.seen.failures == before.failures {
                    return Err("a suite counts failures and lists none".to_owned());
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// A value that is not empty, cut to a length that can be repeated for every test of a suite.
fn attribute(tag: &BytesStart<'_>, key: &str) -> Option<String> {
    let mut attributes = tag.attributes();
    let mut attributes = attributes.with_checks(false).map_while(Result::ok);
    let value = attributes.find(|attribute| attribute.key.0 == key)?.value;
    (!value.is_empty()).then(|| unescaped(&value[..value.floor_char_boundary(MAX_MESSAGE_BYTES)]))
}

/// Entities of the document's own are never expanded.
fn unescaped(text: &str) -> String {
    unescape(text).map_or_else(|_| text.to_owned(), Into::into)
}
