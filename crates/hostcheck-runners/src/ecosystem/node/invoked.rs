//! The Node tool that a command starts, and the files that its arguments name.

use crate::reach::Invocation;
use crate::tree::split;

/// Flags whose value is a file that the tool loads.
const LOADING_FLAGS: &[&str] = &[
    "-r",
    "--require",
    "--import",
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tool {
    NodeTest,
    Jest,
    Vitest,
    Mocha,
    /// A runner that is known only by its name, such as tape or ava.
    OtherRunner,
    /// `node` or a stand-in for it, running a script.
    Node,
}

impl Tool {
    pub(super) fn runs_tests(self) -> bool {
        self != Self::Node
    }

    /// Whether, given no path, it looks for tests in every folder.
    pub(super) fn searches(self) -> bool {
        matches!(self, Self::NodeTest | Self::Jest | Self::Vitest)
    }
}

pub(super) struct ToolCall<'a> {
    pub(super) tool: Tool,
    arguments: &'a [String],
}

/// The innermost tool of a command, behind any wrappers such as `npx`, `c8` or `cross-env`.
pub(super) fn tool_of(invocation: &Invocation) -> Option<ToolCall<'_>> {
    let words = invocation.argv();
    let call = |(position, word): (usize, &String)| {
        let arguments = &words[position + 1..];
        let name = split(word).1;
        let installed = word.contains("node_modules/") || word.contains("bin/");
        let name = if installed {
            name.split('.').next()?
        } else {
            word
        };
        let tool = match name {
            "jest" => Tool::Jest,
            "vitest" => Tool::Vitest,
            "mocha" | "_mocha" | "ts-mocha" => Tool::Mocha,
            "ava" | "tap" | "tape" | "uvu" | "jasmine" | "qunit" | "borp" => Tool::OtherRunner,
            "node" | "tsx" | "ts-node" | "babel-node" | "vite-node" | "zx" => {
                let tests = arguments.iter().any(|word| word == "--test");
                if tests { Tool::NodeTest } else { Tool::Node }
            }
            _ => return None,
        };
        Some(ToolCall { tool, arguments })
    };
    let mut calls = words.iter().enumerate().filter_map(call);
    let first = calls.next()?;
    if first.tool.runs_tests() {
        return Some(first);
    }
    Some(calls.find(|call| call.tool.runs_tests()).unwrap_or(first))
}

impl<'a> ToolCall<'a> {
    /// The arguments that are no flag's: the tests, or the one script.
    pub(super) fn operands(&self) -> Vec<&'a str> {
        let mut words = self.arguments.iter().map(String::as_str);
        let mut operands = Vec::new();
        while let Some(word) = words.next() {
            if LOADING_FLAGS.contains(&word) || VALUE_FLAGS.contains(&word) {
                words.next();
            } else if !word.starts_with('-') && (self.tool, word) != (Tool::Vitest, "run") {
                operands.push(word);
            }
        }
        if self.tool == Tool::Node {
            operands.truncate(1);
        }
        operands
    }
}

/// The values of the flags that load a file, those inside `NODE_OPTIONS=...` too.
pub(super) fn loaded_files(words: &[String]) -> Vec<&str> {
    let pieces: Vec<&str> = words
        .iter()
        .flat_map(|word| word.split(['=', ' ']))
        .collect();
    let loads = pieces
        .windows(2)
        .filter(|pair| LOADING_FLAGS.contains(&pair[0]));
    loads.map(|pair| pair[1]).collect()
}
