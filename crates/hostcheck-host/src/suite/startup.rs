//! Telling a command that could not start or load from one that ran and found fault.

use hostcheck_runners::{CommandRun, LoadError, RunEnding};

use super::{ProjectRun, how_it_ended};

/// How shells, package managers and runtimes say that a tool, a dependency or the network is missing.
const MISSING: &[&str] = &[
    "cannot find module",
    "cannot find package",
    "could not determine executable to run",
    "could not resolve host",
    "command not found",
    "failed to download",
    "is not installed",
    "missing go.sum entry",
    "no matching package named",
    "no module named",
    "no such command",
];

/// The line in which a failed command says that something it needs is missing.
pub(crate) fn startup_failure(run: &CommandRun) -> Option<&str> {
    let RunEnding::Exited(status @ 1..) = run.ending else {
        return None;
    };
    let lines = || {
        run.output
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
    };
    let says_so = |line: &&str| {
        let line = line.to_ascii_lowercase();
        line.ends_with(": not found") || MISSING.iter().any(|words| line.contains(words))
    };
    // A shell exits with these when it cannot find or run a program.
    let shell_gave_up = matches!(status, 126 | 127);
    lines().find(says_so).or_else(|| {
        shell_gave_up.then(|| lines().next_back().unwrap_or("a program could not be run"))
    })
}

/// That line, if the base's run has it too.
pub(crate) fn same_startup_failure<'a>(unit: &'a CommandRun, base: &CommandRun) -> Option<&'a str> {
    let line = startup_failure(unit)?;
    (unit.ending == base.ending && reads_alike(line, startup_failure(base)?)).then_some(line)
}

impl ProjectRun {
    /// Why this run failed to start or to load, if the base's failed in the same way.
    pub(crate) fn fails_to_load_like(&self, base: &Self) -> Option<String> {
        let Some(first) = self.suite.errors().next() else {
            let alike = self.unprepared
                && base.unprepared
                && self.command().ending == base.command().ending;
            let missing = same_startup_failure(self.command(), base.command()).map(str::to_owned);
            return missing.or_else(|| alike.then(|| how_it_ended(self.command())));
        };
        let at_base = |error: &LoadError| {
            base.suite.errors().any(|known| {
                known.scope == error.scope && reads_alike(headline(known), headline(error))
            })
        };
        self.suite
            .errors()
            .all(at_base)
            .then(|| headline(first).to_owned())
    }

    /// Whether both commands ended before any runner started, alike in status and in words.
    pub(crate) fn stops_short_like(&self, base: &Self) -> bool {
        let (ours, theirs) = (self.command(), base.command());
        !self.is_recognised()
            && !base.is_recognised()
            && ours.ending == theirs.ending
            && reads_alike(&ours.output, &theirs.output)
    }

    /// In a few words, why the run shows no tests or not all of them.
    pub(crate) fn obstacle(&self) -> String {
        let load_error = self.suite.errors().next().map(headline);
        let words = load_error
            .or_else(|| startup_failure(self.command()))
            .map(str::to_owned);
        words
            .or_else(|| self.unfinished())
            .unwrap_or_else(|| how_it_ended(self.command()))
    }
}

/// Equal but for numbers, since line numbers, process ids and times move.
fn reads_alike(one: &str, other: &str) -> bool {
    let is_letter = |c: &char| c.is_alphabetic();
    one.chars()
        .filter(is_letter)
        .eq(other.chars().filter(is_letter))
}

/// The line of a load error that names the fault. The rest quotes source, which may have moved.
fn headline(error: &LoadError) -> &str {
    let lines = || {
        error
            .message
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
    };
    let names_a_fault = |line: &&str| {
        let line = line.to_ascii_lowercase();
        ["error:", "error[", "error ["]
            .iter()
            .chain(MISSING)
            .any(|words| line.contains(words))
    };
    // Go names the package on a line of its own.
    lines()
        .find(names_a_fault)
        .or_else(|| lines().find(|line| !line.starts_with('#')))
        .unwrap_or_default()
}
