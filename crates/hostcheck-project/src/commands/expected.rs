//! Which runners a test command starts.

use hostcheck_syntax::usage::{Usage, read_usage};
use hostcheck_tree::path::resolve;
use hostcheck_tree::{Files, ReadError};

use super::trace::Trace;
use crate::project::{Ecosystem, Project, Purpose};
use crate::runners::{RUNNERS, Runner, program_name};

/// A runner with per-test results that a test command starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExpectedRunner {
    /// Its name, as its reports give it.
    pub name: &'static str,
    /// Whether the command starts it on every path that ends in success.
    pub is_unconditional: bool,
}

/// The known runners that a project's test command starts, as far as the text of its scripts tells.
pub fn expected_runners(
    files: &Files,
    project: &Project,
) -> Result<Vec<ExpectedRunner>, ReadError> {
    Ok(Trace::of(files, project, Purpose::Tests)?.expected_runners())
}

impl Trace {
    /// The files with tests that Node is handed, as in `node test.js`. They take their runner in as a library.
    pub(crate) fn test_files_run(&self, files: &Files) -> Result<Vec<Usage>, ReadError> {
        let nodes = (self.programs.iter()).filter(|it| program_name(&it.words[0]) == "node");
        let mut found = Vec::new();
        for path in nodes.filter_map(|it| resolve(&it.folder, it.words.last()?)) {
            let usage = read_usage(&path, &files.text(&path)?.unwrap_or_default());
            found.extend(usage.ok().filter(Usage::declares_tests));
        }
        Ok(found)
    }

    /// Whether it starts a runner that reports each test, by name or through a file that imports it.
    pub(crate) fn promises_a_report(&self, files: &Files) -> Result<bool, ReadError> {
        let reports = |module: &String| {
            let mut runners = Runner::all_of(Ecosystem::Node);
            runners.any(|it| it.hook.is_some() && it.is_imported_as(module))
        };
        Ok(!self.expected_runners().is_empty()
            || (self.test_files_run(files)?.iter()).any(|it| it.imports.iter().any(reports)))
    }

    pub(crate) fn expected_runners(&self) -> Vec<ExpectedRunner> {
        let starts = self.programs.iter().filter_map(|program| {
            let (runner, arguments) = Runner::started_by(&program.words)?;
            runner
                .runs_tests_with(arguments)
                .then_some((runner.name, !program.is_conditional))
        });
        let starts: Vec<(&str, bool)> = starts.collect();
        let with_hooks = RUNNERS.iter().filter(|runner| runner.hook.is_some());
        let expected = |runner: &'static Runner| {
            let own = starts.iter().filter(|(name, _)| *name == runner.name);
            let is_unconditional = own.map(|(_, is_unconditional)| *is_unconditional).max()?;
            Some(ExpectedRunner {
                name: runner.name,
                is_unconditional,
            })
        };
        with_hooks.filter_map(expected).collect()
    }
}
