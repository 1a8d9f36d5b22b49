//! The words of failed tests and of the compiler, picked out of what cargo prints.

use std::collections::{HashMap, VecDeque};

use crate::text::{MAX_MESSAGE_BYTES, strip_colour};

const MAX_KEPT_BYTES: usize = 8 << 20;
const MAX_ERRORS: usize = 20;
/// How cargo's own errors start, where they say that nothing was built.
const BUILD_FAILURES: [&str; 4] = [
    "error: could not compile `",
    "error: failed to run custom build command",
    "error: failed to parse manifest",
    "error: failed to load manifest",
];

#[derive(Default)]
pub(super) struct Console {
    /// What each failed test printed. Two binaries may have tests of one name.
    failures: HashMap<String, VecDeque<String>>,
    errors: Vec<String>,
    build_failed: bool,
    within: Block,
    kept_bytes: usize,
}

#[derive(Default)]
enum Block {
    #[default]
    Nothing,
    Failure(String),
    Error,
}

impl Console {
    pub(super) fn line(&mut self, line: &str) {
        let plain;
        let line = if line.contains('\u{1b}') {
            plain = strip_colour(line);
            &plain
        } else {
            line
        };
        let heading = line.strip_prefix("---- ");
        if let Some(name) = heading.and_then(|rest| rest.strip_suffix(" stdout ----")) {
            self.within = Block::Nothing;
            if self.kept_bytes < MAX_KEPT_BYTES {
                self.kept_bytes += name.len() + 128;
                let messages = self.failures.entry(name.to_owned()).or_default();
                messages.push_back(String::new());
                self.within = Block::Failure(name.to_owned());
            }
        } else if matches!(self.within, Block::Failure(_)) {
            if ["failures:", "successes:"].contains(&line) {
                self.within = Block::Nothing;
            }
            self.keep(line);
        } else if line.starts_with("error:") || line.starts_with("error[") {
            self.build_failed |= BUILD_FAILURES.iter().any(|start| line.starts_with(start));
            let sums_up = line.starts_with(BUILD_FAILURES[0]) && !self.errors.is_empty();
            self.within = Block::Nothing;
            if !sums_up && self.errors.len() < MAX_ERRORS {
                self.errors.push(String::new());
                self.within = Block::Error;
                self.keep(line);
            }
        } else if ends_an_error(line) {
            self.within = Block::Nothing;
        } else {
            self.keep(line);
        }
    }

    fn keep(&mut self, line: &str) {
        let text = match &self.within {
            Block::Nothing => None,
            Block::Failure(name) => self.failures.get_mut(name).and_then(VecDeque::back_mut),
            Block::Error => self.errors.last_mut(),
        };
        let Some(text) = text.filter(|_| !line.starts_with("note: run with `RUST_BACKTRACE"))
        else {
            return;
        };
        let is_panic = line.starts_with("thread '") && line.contains(" panicked at ");
        self.kept_bytes -= text.len();
        // The panic matters more than what was printed before it.
        if is_panic && text.len() > MAX_MESSAGE_BYTES / 2 {
            text.clear();
        }
        if text.len() < MAX_MESSAGE_BYTES && self.kept_bytes < MAX_KEPT_BYTES {
            // A thread's number differs from run to run.
            let rest = line.find("panicked at ").filter(|_| is_panic).unwrap_or(0);
            let line = &line[rest..];
            text.push_str(&line[..line.floor_char_boundary(MAX_MESSAGE_BYTES)]);
            text.push('\n');
        }
        self.kept_bytes += text.len();
    }

    /// What the next failed test of this name printed.
    pub(super) fn take_failure(&mut self, name: &str) -> Option<String> {
        self.failures.get_mut(name)?.pop_front()
    }

    /// The errors printed outside tests, each once, if they are known to be cargo's.
    pub(super) fn errors(&mut self, certainly_cargo: bool) -> &[String] {
        let mut seen = std::collections::HashSet::new();
        self.errors
            .retain(|error| seen.insert(error.trim().to_owned()));
        if self.build_failed || certainly_cargo {
            &self.errors
        } else {
            &[]
        }
    }
}

fn ends_an_error(line: &str) -> bool {
    const STARTS: [&str; 7] = [
        "warning",
        "For more information",
        "Some errors have",
        "Compiling ",
        "Finished ",
        "Running ",
        "running ",
    ];
    STARTS
        .iter()
        .any(|start| line.trim_start().starts_with(start))
}

/// The file and line of the first panic in a test's output.
pub(super) fn panic_place(message: &str) -> Option<(&str, u32)> {
    let place = message.split_once("panicked at ")?.1.lines().next()?;
    let mut parts = place.trim_end_matches(':').rsplitn(3, ':').skip(1);
    let line = parts.next()?.parse().ok()?;
    Some((parts.next()?, line))
}
