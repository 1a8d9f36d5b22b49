//! Telling a command that lacks a tool or a dependency from one that ran and found fault.

use crate::results::{Execution, LoadError, RunEnding, SuiteRun};
use crate::staged::Unready;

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

/// How GNU's, LLVM's and Apple's linkers say that a library of the system is not installed.
const NO_LIBRARY: [&str; 3] = [
    "cannot find -l",
    "unable to find library -l",
    "ld: library ",
];

/// The line in which a failed command says that something it needs is missing.
pub(crate) fn missing(run: &Execution) -> Option<&str> {
    let RunEnding::Exited(status @ 1..) = run.ending else {
        return None;
    };
    let lines = || {
        run.output
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
    };
    // A shell exits with these when it cannot find or run a program.
    let shell_gave_up = matches!(status, 126 | 127);
    // The commands of a pipeline complain in any order.
    let unknown_program = lines().filter(|line| line.ends_with(": not found")).min();
    unknown_program
        .or_else(|| lines().find(|line| speaks_of_a_lack(line)))
        .or_else(|| {
            shell_gave_up.then(|| lines().next_back().unwrap_or("a program could not be run"))
        })
}

pub(crate) fn speaks_of_a_lack(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    MISSING.iter().any(|words| line.contains(words))
}

/// Gives up on a run that did not build because its tool could not reach a registry, which it says
/// in one of `signs`. That is the machine's fault, even where the unit brought the dependency.
pub(crate) fn refuse_if_unfetched(
    run: &SuiteRun,
    signs: &[&str],
    fetch: &str,
) -> Result<(), Unready> {
    let unreported = run.reports.is_empty().then_some(&run.command.output);
    let mut texts = run.errors().map(|error| &error.message).chain(unreported);
    match run.command.ending != RunEnding::Exited(0)
        && texts.any(|text| signs.iter().any(|sign| text.contains(sign)))
    {
        true => Err(Unready::Environment(format!(
            "a declared dependency is not installed, and cannot be downloaded here: run `{fetch}`"
        ))),
        false => Ok(()),
    }
}

impl LoadError {
    /// The line of a load error that names the fault. The rest quotes source, which may have moved.
    pub fn headline(&self) -> &str {
        let lines = || {
            self.message
                .lines()
                .map(str::trim)
                // unittest starts with this line, whatever went wrong.
                .filter(|line| !line.is_empty() && !line.contains("Failed to import test module"))
        };
        let names_a_fault = |line: &&str| {
            let line = line.to_ascii_lowercase();
            ["error:", "error[", "error ["]
                .iter()
                .chain(MISSING)
                .any(|words| line.contains(words))
        };
        // After npm's echo comes all that a script printed, and it stopped at the end. So does a traceback.
        let ends_with_it =
            (lines().next()).is_some_and(|it| it.starts_with("> ") || it.starts_with("Traceback"));
        // A compiler says only that linking failed, and the linker's reason comes further down.
        let lacks_a_library = |line: &&str| NO_LIBRARY.iter().any(|words| line.contains(words));
        lines()
            .find(lacks_a_library)
            .or_else(|| lines().find(names_a_fault))
            .or_else(|| lines().next_back().filter(|_| ends_with_it))
            // Go names the package on a line of its own.
            .or_else(|| lines().find(|line| !line.starts_with('#')))
            .unwrap_or_default()
    }
}
