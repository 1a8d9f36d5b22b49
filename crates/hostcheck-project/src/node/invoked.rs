//! The Node tool that a command starts, and the files that its arguments name.

use crate::commands::Invocation;
use crate::project::Ecosystem;
use crate::runners::{Runner, program_name};

/// Flags whose value is a file that the tool loads.
const LOADING_FLAGS: &[&str] = &[
    "-r",
    "--require",
    "--import",
    "--preload",
    "--loader",
    "--experimental-loader",
    "--file",
    "-c",
    "--config",
    "--opts",
    "--package",
    "--env-file",
    "--env-file-if-exists",
    "--experimental-config-file",
    "-R",
    "--reporter",
    "--reporters",
    "--test-reporter",
    "--test-global-setup",
    "--setupFiles",
    "--setupFilesAfterEnv",
    "--globalSetup",
    "--globalTeardown",
    "--env",
    "--testEnvironment",
    "--environment",
    "--runner",
    "--testRunner",
    "--ui",
    "--ignore-path",
    "--config-path",
    "--config-file",
    "--nycrc-path",
    "--rulesdir",
    "--workspace",
];
/// Other flags that take their value from the next word.
const VALUE_FLAGS: &[&str] = &[
    "-t",
    "--timeout",
    "-g",
    "--grep",
    "-f",
    "--fgrep",
    "-s",
    "--slow",
    "-j",
    "--jobs",
    "--retries",
    "--extension",
    "--ignore",
    "--exclude",
    "--include",
    "--watch-files",
    "-O",
    "--reporter-option",
    "--reporter-options",
    "-n",
    "--node-option",
    "--maxWorkers",
    "-w",
    "--project",
    "--pool",
    "--root",
    "--rootDir",
    "--dir",
    "--testTimeout",
    "--collectCoverageFrom",
    "--coverageDirectory",
    "--outputFile",
    "--test-reporter-destination",
    "--test-name-pattern",
    "--test-concurrency",
    "--test-timeout",
    "--test-coverage-include",
    "--test-coverage-exclude",
    "--conditions",
    "-C",
    "-e",
    "--eval",
    "-p",
    "--print",
    "--run",
    "--check",
    "--selectProjects",
    "--globals",
];

/// `node`, and the programs that run a script in its place.
pub(crate) const SCRIPT_HOSTS: &[&str] =
    &["node", "tsx", "ts-node", "babel-node", "vite-node", "zx"];

/// A runner or `node`, with its arguments.
pub(crate) struct ToolCall<'a> {
    /// `None` for `node` or a stand-in for it, running a script.
    pub(crate) runner: Option<&'static Runner>,
    arguments: &'a [String],
}

/// The innermost tool of a command, behind any wrappers such as `npx`, `c8` or `cross-env`.
pub(crate) fn tool_of(invocation: &Invocation) -> Option<ToolCall<'_>> {
    let words = invocation.argv();
    let mut starts = (0..words.len()).filter_map(|at| Runner::started_by(&words[at..]));
    let runner = starts.find(|(runner, _)| runner.ecosystem == Ecosystem::Node);
    let runner = runner.map(|(runner, arguments)| ToolCall {
        runner: Some(runner),
        arguments,
    });
    runner.or_else(|| {
        let is_host = |word: &String| SCRIPT_HOSTS.contains(&program_name(word));
        let arguments = &words[words.iter().position(is_host)? + 1..];
        Some(ToolCall {
            runner: None,
            arguments,
        })
    })
}

impl<'a> ToolCall<'a> {
    /// The arguments that are no flag's: the tests, or the one script.
    pub(crate) fn operands(&self) -> Vec<&'a str> {
        let mut words = self.arguments.iter().map(String::as_str);
        let mut operands = Vec::new();
        while let Some(word) = words.next() {
            if LOADING_FLAGS.contains(&word) || VALUE_FLAGS.contains(&word) {
                words.next();
            } else if !word.starts_with('-') {
                operands.push(word);
            }
        }
        if self.runner.is_none() {
            operands.truncate(1);
        }
        operands
    }
}

/// The values of the flags that load a file, those inside `NODE_OPTIONS=...` too.
pub(crate) fn loaded_files(words: &[String]) -> Vec<&str> {
    let pieces: Vec<&str> = words
        .iter()
        .flat_map(|word| word.split(['=', ' ']))
        .collect();
    let loads = pieces
        .windows(2)
        .filter(|pair| LOADING_FLAGS.contains(&pair[0]));
    loads.map(|pair| pair[1]).collect()
}
