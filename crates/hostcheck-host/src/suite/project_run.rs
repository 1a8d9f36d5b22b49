//! One project's test run, and the questions that checks ask of it.

use std::time::Duration;

use hostcheck_protocol::{Evidence, Finding, InconclusiveCause, TestCounts};
use hostcheck_runners::{
    CommandRun, LoadError, Project, RunEnding, Status, SuiteRun, TestResult, Unready,
};

use crate::unit::describe_run;

/// The signal of the out-of-memory killer and of operators, which says nothing about the code.
const KILLED: i32 = 9;
const SHOWN_OUTPUT_LINES: usize = 30;

#[derive(Clone)]
pub(crate) struct ProjectRun {
    pub(crate) project: Project,
    pub(crate) suite: SuiteRun,
    /// The command in `suite` is the caller's `prepare`, which failed, so the tests never started.
    pub(crate) unprepared: bool,
    pub(crate) toolchain: String,
    pub(crate) notes: Vec<String>,
    pub(crate) cached: bool,
}

/// Why something could not be judged.
#[derive(Clone)]
pub(crate) struct Doubt {
    pub(crate) cause: InconclusiveCause,
    pub(crate) reason: String,
}

impl Doubt {
    pub(crate) fn new(reason: impl Into<String>) -> Self {
        Self {
            cause: InconclusiveCause::Environment,
            reason: reason.into(),
        }
    }

    /// Says which run the doubt is about.
    pub(crate) fn during(self, what: &str) -> Self {
        Self {
            reason: format!("{what}, {}", self.reason),
            ..self
        }
    }

    pub(crate) fn into_evidence(self) -> Evidence {
        Evidence::inconclusive(self.cause, self.reason)
    }
}

impl ProjectRun {
    pub(super) fn new(project: &Project, ran: Result<(SuiteRun, Vec<String>), Unready>) -> Self {
        let unprepared = matches!(ran, Err(Unready::Prepare(_)));
        let (suite, notes) = ran.unwrap_or_else(|unready| {
            let command = unready_run(project.test.as_deref().unwrap_or_default(), unready);
            (
                SuiteRun {
                    command,
                    reports: Vec::new(),
                },
                Vec::new(),
            )
        });
        Self {
            project: project.clone(),
            suite,
            unprepared,
            toolchain: String::new(),
            notes,
            cached: false,
        }
    }

    pub(crate) fn command(&self) -> &CommandRun {
        &self.suite.command
    }

    pub(crate) fn interruption(&self) -> Option<Doubt> {
        interruption(self.command())
    }

    pub(crate) fn succeeded(&self) -> bool {
        self.command().ending == RunEnding::Exited(0)
    }

    pub(crate) fn is_recognised(&self) -> bool {
        !self.suite.reports.is_empty()
    }

    /// Why some runner's report is not whole.
    pub(crate) fn unfinished(&self) -> Option<String> {
        self.suite.reports.iter().find_map(|report| {
            Some(format!(
                "{} did not reach its end: {}",
                report.runner.name(),
                report.unfinished.as_ref()?
            ))
        })
    }

    /// A recognised runner reported, and nothing is missing from its report.
    pub(crate) fn reached_its_end(&self) -> bool {
        self.is_recognised() && self.interruption().is_none() && self.unfinished().is_none()
    }

    pub(crate) fn with_status(&self, status: Status) -> impl Iterator<Item = &TestResult> {
        self.suite.tests().filter(move |test| test.status == status)
    }

    pub(crate) fn count(&self, status: Status) -> usize {
        self.with_status(status).count()
    }

    /// Whether a test or a file failed, which would explain an exit status.
    pub(crate) fn reports_trouble(&self) -> bool {
        self.count(Status::Failed) > 0 || self.suite.errors().next().is_some()
    }

    /// Exit 0, with nothing in any report against it.
    pub(crate) fn is_clean(&self) -> bool {
        self.succeeded() && self.unfinished().is_none() && !self.reports_trouble()
    }

    /// The runner looked, and there were no tests.
    pub(crate) fn found_no_tests(&self) -> bool {
        self.reached_its_end() && self.suite.tests().next().is_none() && !self.reports_trouble()
    }

    pub(crate) fn misses_a_coverage_threshold(&self) -> bool {
        let says_so = |line: &str| {
            let line = line.to_ascii_lowercase();
            line.contains("coverage")
                && ["threshold", "not reached", "fail-under"]
                    .iter()
                    .any(|words| line.contains(words))
        };
        self.command().output.lines().any(says_so)
    }

    /// The runners' names, such as `jest and mocha`.
    pub(crate) fn runners(&self) -> String {
        let mut names: Vec<_> = self
            .suite
            .reports
            .iter()
            .map(|report| report.runner.name())
            .collect();
        names.sort_unstable();
        names.dedup();
        names.join(" and ")
    }

    /// Adds the command, and what is worth knowing about its stage, to the evidence.
    pub(crate) fn cite(&self, label: &str, evidence: &mut Evidence) {
        let mut run = describe_run(label, self.command(), &self.toolchain).with_cached(self.cached);
        run.tests = self.is_recognised().then(|| {
            let count = |status| self.count(status) as u64;
            TestCounts::new(
                count(Status::Passed),
                count(Status::Failed),
                count(Status::Skipped),
            )
        });
        evidence.commands.push(run);
        let leak = self
            .command()
            .leaked
            .then_some("a process that the suite started outlived it");
        for note in self.notes.iter().map(String::as_str).chain(leak) {
            if evidence
                .findings
                .iter()
                .all(|finding| finding.message != note)
            {
                evidence.findings.push(Finding::info("stage", note));
            }
        }
    }
}

/// Whether a load error may have cost a file its tests.
pub(crate) fn concerns(error: &LoadError, file: &str) -> bool {
    let folder = file.rsplit_once('/').map_or("", |(folder, _)| folder);
    error
        .scope
        .as_deref()
        .is_none_or(|scope| scope == file || scope == folder)
}

/// What stopped a command for reasons that are not the code's verdict.
pub(crate) fn interruption(run: &CommandRun) -> Option<Doubt> {
    let cause = match run.ending {
        RunEnding::TimedOut => InconclusiveCause::Timeout,
        RunEnding::Cancelled | RunEnding::NotStarted(_) | RunEnding::Signalled(KILLED) => {
            InconclusiveCause::Environment
        }
        RunEnding::Exited(_) | RunEnding::Signalled(_) => return None,
    };
    Some(Doubt {
        cause,
        reason: how_it_ended(run),
    })
}

pub(crate) fn how_it_ended(run: &CommandRun) -> String {
    let command = &run.command;
    match &run.ending {
        RunEnding::Exited(status) => format!("`{command}` exited with status {status}"),
        RunEnding::Signalled(signal) => format!("`{command}` was ended by signal {signal}"),
        RunEnding::TimedOut => format!(
            "`{command}` was stopped at its deadline, after {} s",
            run.duration.as_secs()
        ),
        RunEnding::Cancelled => format!("`{command}` was cancelled"),
        RunEnding::NotStarted(reason) => format!("`{command}` could not start: {reason}"),
    }
}

/// Gives a finding the end of a command's output.
pub(crate) fn with_output(mut finding: Finding, run: &CommandRun) -> Finding {
    let lines: Vec<&str> = run.output.trim().lines().collect();
    let shown = &lines[lines.len().saturating_sub(SHOWN_OUTPUT_LINES)..];
    finding.detail = (!shown.is_empty()).then(|| shown.join("\n"));
    finding
}

/// The run that stands for `command` where its project could not be made ready.
pub(crate) fn unready_run(command: &str, unready: Unready) -> CommandRun {
    match unready {
        Unready::Prepare(run) => *run,
        other => CommandRun {
            command: command.to_owned(),
            ending: RunEnding::NotStarted(other.to_string()),
            duration: Duration::ZERO,
            output: String::new(),
            leaked: false,
        },
    }
}
