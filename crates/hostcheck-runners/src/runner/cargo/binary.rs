//! The record of one test binary: its list of tests, its log and its exit status.

use std::collections::{BTreeSet, HashSet};
use std::io;

use super::Reader;
use super::console::panic_place;
use crate::results::{Mode, Status, TestResult};
use crate::runner::shim::Record;
use hostcheck_tree::path::{ancestors, within};

const MAX_LISTED: usize = 500_000;
const NAMES_IN_A_REASON: usize = 3;

/// Where a test binary came from.
pub(super) struct Target {
    /// The folder from which the compiler's paths start.
    workspace: String,
    /// The target's root file.
    root: String,
}

impl Target {
    /// `root` starts at the workspace, which is the package's folder or one above it.
    pub(super) fn new(reader: &Reader<'_>, package: &str, root: &str) -> Self {
        let package = reader.scrubber.path("", package).unwrap_or_default();
        let candidates = ancestors(&package).filter_map(|workspace| {
            let root = reader.scrubber.path(workspace, root)?;
            reader.tree.contains(&root).then_some((workspace, root))
        });
        let best = candidates.max_by_key(|(_, root)| within(&package, root));
        let (workspace, root) = best.unwrap_or_else(|| (&package, root.to_owned()));
        Self {
            workspace: workspace.to_owned(),
            root,
        }
    }
}

/// A binary with a `main` of its own is one test, which its exit status decides.
pub(super) fn program(
    reader: &mut Reader<'_>,
    record: &Record,
    target: &Target,
    name: &str,
    arguments: &str,
) {
    let Some(exit) = record.status() else {
        return reader.reconcile(&target.root, None, false);
    };
    // cargo-nextest starts the binary once for each of its tests.
    let chosen = arguments.strip_prefix("--exact ");
    let name = chosen
        .and_then(|rest| rest.split(" --").next())
        .unwrap_or(name);
    let status = if exit == 0 {
        Status::Passed
    } else {
        Status::Failed
    };
    let mut test = TestResult::new(&target.root, Vec::new(), name, status);
    test.message = (exit != 0).then(|| format!("exited with status {exit}"));
    reader.collector.test(test);
}

pub(super) fn libtest(reader: &mut Reader<'_>, record: &Record, target: &Target) -> io::Result<()> {
    let mut pending: BTreeSet<String> = listing(record, "listed")?;
    let normal: Option<HashSet<String>> = listing(record, "normal").ok();
    let (mut open, mut any_failed) = (None, false);
    let logged = record.each_line("log", |line| {
        // An entry is a result, perhaps a reason of several lines, and the test's name.
        let (status, reason) = match (open.take(), line.split_once(' ')) {
            (Some(status), _) => (status, ""),
            (None, Some(("failed:", reason))) => (Status::Failed, reason),
            (None, Some(("failed", _))) => (Status::Failed, ""),
            (None, Some(("ignored" | "ignored:", _))) => (Status::Skipped, ""),
            (None, Some(("ok", _))) => (Status::Passed, ""),
            (None, _) => return,
        };
        let last_word = line.rsplit(' ').next().unwrap_or_default();
        let Some(path) = pending.take(last_word) else {
            open = Some(status).filter(|status| *status != Status::Passed);
            return;
        };
        let mut groups: Vec<String> = path.split("::").map(String::from).collect();
        let name = groups.pop().unwrap_or_default();
        let mut test = TestResult::new(&target.root, groups, name, status);
        if normal.as_ref().is_some_and(|all| !all.contains(&path)) {
            test.mode = Mode::Inverted;
        }
        if status == Status::Failed {
            any_failed = true;
            let logged = reason.strip_suffix(&path).map(String::from);
            test.message = reader.console.take_failure(&path).or(logged);
            let place = test.message.as_deref().and_then(panic_place);
            test.place = place.and_then(|(file, line)| {
                let file = reader.scrubber.path(&target.workspace, file)?;
                reader.tree.contains(&file).then_some((file, line))
            });
        }
        reader.collector.test(test);
    });

    let (root, status) = (&target.root, record.status());
    let ending = match status {
        Some(status) => format!("exited with status {status}"),
        None => "was stopped".to_owned(),
    };
    if !pending.is_empty() {
        let names: Vec<&str> = pending
            .iter()
            .map(String::as_str)
            .take(NAMES_IN_A_REASON)
            .collect();
        let more = match pending.len() - names.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let names = names.join(", ");
        (reader.collector).unfinished(format!("{root} {ending} with no result for {names}{more}"));
    } else if logged.is_err() {
        (reader.collector).unfinished(format!("{root} {ending} and left no whole log"));
    }
    reader.reconcile(root, status, any_failed);
    Ok(())
}

/// The names in the output of `--list`.
fn listing<T: FromIterator<String>>(record: &Record, file: &str) -> io::Result<T> {
    let mut names = Vec::new();
    record.each_line(file, |line| {
        let name = line.strip_suffix(": test");
        let name = name.or_else(|| line.strip_suffix(": benchmark"));
        names.extend(name.filter(|_| names.len() <= MAX_LISTED).map(String::from));
    })?;
    if names.len() > MAX_LISTED {
        return Err(io::Error::other(format!(
            "it lists more than {MAX_LISTED} tests"
        )));
    }
    Ok(names.into_iter().collect())
}
