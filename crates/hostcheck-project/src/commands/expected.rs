//! Which runners a test command starts.

use hostcheck_tree::{Files, ReadError};

use super::trace::Trace;
use crate::project::{Project, Purpose};
use crate::runners::{RUNNERS, Runner};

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
