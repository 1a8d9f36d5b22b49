//! Reading one JUnit XML file.

use std::io::BufRead;

use std::time::Duration;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::results::{Status, TestResult};
use crate::runner::collector::Collector;
use crate::text::MAX_MESSAGE_BYTES;

const MAX_DEPTH: usize = 64;
/// The name of a test that has none.
pub(super) const UNNAMED: &str = "(unnamed)";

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

pub(super) struct Document<'a> {
    collector: &'a mut Collector,
    locate: &'a dyn Fn(&str) -> Option<String>,
    open: Vec<Element>,
    case: Option<TestResult>,
    seen: Totals,
    /// Catch2 and doctest mark each test `status="run"`, and count assertions as a suite's `tests`.
    may_count_assertions: bool,
}

impl<'a> Document<'a> {
    /// `locate` gives the repository's name for a path in the file.
    pub(super) fn new(
        collector: &'a mut Collector,
        locate: &'a dyn Fn(&str) -> Option<String>,
    ) -> Self {
        Self {
            collector,
            locate,
            open: Vec::new(),
            case: None,
            seen: Totals::default(),
            may_count_assertions: false,
        }
    }

    pub(super) fn read(mut self, file: impl BufRead) -> Result<(), String> {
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
                self.may_count_assertions |=
                    attribute(tag, "status").is_some_and(|status| status == "run");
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
            // Surefire lists earlier tries inside a test, and its totals count each.
            (
                "flakyFailure" | "flakyError" | "rerunFailure" | "rerunError",
                Some(Element::Case),
            ) => {
                self.seen.tests += 1;
                self.seen.failures += 1;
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
        let name = attribute(tag, "name").unwrap_or_else(|| UNNAMED.to_owned());
        TestResult {
            place: file
                .clone()
                .zip(attribute(tag, "line").and_then(|line| line.parse().ok())),
            duration: attribute(tag, "time")
                .and_then(|time| Duration::try_from_secs_f64(time.parse().ok()?).ok()),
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
                if declared.tests > tests && !self.may_count_assertions {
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
