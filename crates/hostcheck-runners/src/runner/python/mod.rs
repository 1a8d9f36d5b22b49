//! pytest and unittest. Their reporters write the same JSON lines, a file for each start.

mod startup;

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;
use serde::Deserialize;

use super::{Collector, Listener, Runner, report_file, shim};
use crate::ecosystem::probe;
use crate::text::Scrubber;
use crate::{CommandRun, RunnerKind, RunnerReport, Site, Status, TestResult};
pub(crate) use startup::Startup;

/// A line such as `PYTHONPATH=src pytest` drops the startup modules, so these put them back.
const PROGRAMS: [&str; 7] = [
    "python", "python3", "pytest", "py.test", "coverage", "uv", "poetry",
];

pub(crate) struct PythonRunners;

impl Runner for PythonRunners {
    fn attach<'a>(
        &self,
        site: &Site<'a>,
        reports: &Utf8Path,
        command: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>> {
        if !site.tree.files().iter().any(|path| path.ends_with(".py")) {
            return Ok(None);
        }
        let startup = Startup::new(site)?;
        startup.apply(command);
        let first = shim::quote(startup.folder().as_str());
        for name in PROGRAMS {
            if probe::program(&command.env, name).is_some() {
                let body = format!(
                    "case :$PYTHONPATH: in :{first}:*) ;; *) PYTHONPATH={first}${{PYTHONPATH:+:$PYTHONPATH}} ;; esac\n\
                     export PYTHONPATH\nexec {name} \"$@\"\n"
                );
                shim::install(reports, command, name, &body)?;
            }
        }
        let folder = shim::Record::folder(reports)?;
        command
            .env
            .insert("HOSTCHECK_PYTHON_REPORTS".into(), folder.to_string());
        let scrubber = Scrubber::new(site);
        Ok(Some(Box::new(Watch { folder, scrubber })))
    }
}

struct Watch {
    folder: Utf8PathBuf,
    scrubber: Scrubber,
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event {
    Test {
        file: String,
        groups: Vec<String>,
        name: String,
        status: Outcome,
        line: Option<u32>,
        message: Option<String>,
    },
    Error {
        scope: Option<String>,
        message: String,
    },
    End {
        tests: usize,
        problem: Option<String>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Passed,
    Failed,
    Skipped,
}

impl Watch {
    fn read(&self, path: &Utf8Path) -> RunnerReport {
        let runner = match path.extension() {
            Some("unittest") => RunnerKind::Unittest,
            _ => RunnerKind::Pytest,
        };
        let (mut collector, mut ended) = (Collector::new(runner, &self.scrubber), false);
        let name = runner.name();
        let read = report_file::lines(path, |line| match serde_json::from_slice(line) {
            Ok(event) if !ended => ended = self.event(&mut collector, event),
            _ => collector.unfinished(format!("the report of {name} is malformed")),
        });
        if let Err(error) = read {
            collector.unfinished(format!("the report of {name} cannot be read: {error}"));
        } else if !ended {
            collector.unfinished(format!("{name} stopped before the end of its run"));
        }
        collector.finish()
    }

    /// Gives whether the event ends the report.
    fn event(&self, collector: &mut Collector, event: Event) -> bool {
        let staged = |path: &str| self.scrubber.path("", path).filter(|path| !path.is_empty());
        match event {
            Event::Test {
                file,
                groups,
                name,
                status,
                line,
                message,
            } => {
                let status = match status {
                    Outcome::Passed => Status::Passed,
                    Outcome::Failed => Status::Failed,
                    Outcome::Skipped => Status::Skipped,
                };
                let file = staged(&file);
                let mut test =
                    TestResult::new(file.clone().unwrap_or_default(), groups, name, status);
                (test.place, test.message) = (file.zip(line), message);
                collector.test(test);
            }
            Event::Error { scope, message } => {
                collector.error(scope.as_deref().and_then(staged), &message);
            }
            Event::End { tests, problem } => {
                if let Some(problem) = problem {
                    collector.unfinished(problem);
                } else if tests != collector.report().tests.len() {
                    collector.unfinished("the report disagrees with its own count of tests");
                }
                return true;
            }
        }
        false
    }
}

impl Listener for Watch {
    fn finish(self: Box<Self>, _: &CommandRun) -> Vec<RunnerReport> {
        match report_file::list(&self.folder) {
            Ok(paths) => paths.iter().map(|path| self.read(path)).collect(),
            Err(error) => {
                let mut collector = Collector::new(RunnerKind::Pytest, &self.scrubber);
                collector.unfinished(format!("the Python reports cannot be read: {error}"));
                vec![collector.finish()]
            }
        }
    }
}
