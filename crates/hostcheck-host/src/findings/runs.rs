//! A run in words, and in the evidence.

use hostcheck_protocol::{
    CommandRun, Evidence, EvidenceVerdict, Finding, InconclusiveCause, TestCounts,
};
use hostcheck_runners::{Execution, RunEnding, Status, Unmet};

use super::Inconclusive;
use crate::check_error::CheckError;
use crate::runs::{ProjectRun, Rounds, is_named_in, not_installed, was_interrupted};

const SHOWN_OUTPUT_LINES: usize = 30;

pub(crate) fn how_it_ended(run: &Execution) -> String {
    let command = &run.command;
    match &run.ending {
        RunEnding::Exited(status) => format!("`{command}` exited with status {status}"),
        RunEnding::Signalled(signal) => format!("`{command}` was ended by signal {signal}"),
        RunEnding::TimedOut if run.duration.is_zero() => {
            format!("`{command}` was not started, since the deadline had passed")
        }
        RunEnding::TimedOut => format!(
            "`{command}` was stopped at its deadline, after {} s",
            run.duration.as_secs()
        ),
        RunEnding::Cancelled => format!("`{command}` was cancelled"),
        RunEnding::NotStarted(reason) => format!("`{command}` could not start: {reason}"),
        RunEnding::Disturbed(reason) => format!("`{command}` failed while {reason}"),
    }
}

/// What stopped a command for reasons that are no verdict on the code.
pub(crate) fn interruption(run: &Execution) -> Option<Inconclusive> {
    let cause = match run.ending {
        RunEnding::TimedOut => InconclusiveCause::Timeout,
        _ => InconclusiveCause::Environment,
    };
    was_interrupted(run).then(|| Inconclusive {
        cause,
        reason: how_it_ended(run),
    })
}

/// For a run that exited with 0 and lacks a runner's report.
pub(crate) fn missing_report(run: &ProjectRun) -> Inconclusive {
    Inconclusive::new(format!(
        "{}, and {} gave no report, so nothing shows that its tests ran; start it with the environment that the command is given, or set `acceptExitStatus` for this project in the manifest",
        how_it_ended(run.command()),
        run.circumstances
            .unreported_runner
            .as_deref()
            .unwrap_or("a runner"),
    ))
}

/// Why some runner's report is not whole.
pub(crate) fn unfinished(run: &ProjectRun) -> Option<String> {
    let (runner, reason) = run.unfinished()?;
    Some(format!("{runner} did not reach its end: {reason}"))
}

/// In a few words, why the run shows no tests or not all of them.
pub(crate) fn obstacle(run: &ProjectRun) -> String {
    let load_error = run.errors().next().map(|error| error.headline().to_owned());
    let words = load_error.or_else(|| run.command().missing.clone());
    words
        .or_else(|| unfinished(run))
        .unwrap_or_else(|| how_it_ended(run.command()))
}

/// The names of the runners that reported, joined by "and".
pub(crate) fn runner_names(run: &ProjectRun) -> String {
    let mut names: Vec<_> = run
        .suite
        .reports
        .iter()
        .map(|report| report.runner.name())
        .collect();
    names.sort_unstable();
    names.dedup();
    names.join(" and ")
}

/// Gives a finding the end of a command's output.
pub(crate) fn with_output(mut finding: Finding, run: &Execution) -> Finding {
    let lines: Vec<&str> = run.output.trim().lines().collect();
    let shown = &lines[lines.len().saturating_sub(SHOWN_OUTPUT_LINES)..];
    finding.detail = (!shown.is_empty()).then(|| shown.join("\n"));
    finding
}

/// Adds what may be the cause to the evidence of a `run` that failed. Where that failure is let be,
/// nothing is looked up.
pub(crate) fn with_unmet(
    mut evidence: Evidence,
    run: &Execution,
    look_up: impl FnOnce() -> Result<Vec<Unmet>, CheckError>,
) -> Result<Evidence, CheckError> {
    if matches!(
        evidence.verdict,
        EvidenceVerdict::Pass | EvidenceVerdict::Skipped
    ) {
        return Ok(evidence);
    }
    let mut unmet = look_up()?;
    unmet.sort_by_cached_key(|it| !is_named_in(&run.output, it));
    match not_installed(&unmet) {
        Some(lack) if evidence.verdict == EvidenceVerdict::Fail => {
            evidence
                .findings
                .push(Finding::advisory("not-installed", lack));
        }
        Some(lack) => evidence.observation += &format!("; {lack}"),
        None => {}
    }
    Ok(evidence)
}

/// Ends the label of a run of some tests.
const NARROW: &str = "failing tests only";

/// A run as the evidence records it.
pub(crate) fn describe(label: &str, run: &Execution, toolchain: &str) -> CommandRun {
    let exit = match run.ending {
        RunEnding::Exited(status) => Some(status),
        _ => None,
    };
    let mut described = CommandRun::new(label, &run.command, exit, run.duration);
    described.toolchain = (!toolchain.is_empty()).then(|| toolchain.to_owned());
    described
}

/// A suite's run as the evidence records it, with its counts.
pub(crate) fn describe_suite(label: &str, run: &ProjectRun) -> CommandRun {
    let mut command =
        describe(label, run.command(), &run.circumstances.toolchain).with_cached(run.cached);
    let [passed, failed, skipped] =
        [Status::Passed, Status::Failed, Status::Skipped].map(|status| run.count(status) as u64);
    command.tests = run
        .is_recognised()
        .then(|| TestCounts::new(passed, failed, skipped));
    command
}

/// Adds the commands, and what is worth knowing about their stages, to the evidence.
pub(crate) fn cite<'r>(
    evidence: &mut Evidence,
    label: &str,
    runs: impl IntoIterator<Item = &'r ProjectRun>,
) {
    for run in runs {
        evidence.commands.push(describe_suite(label, run));
        if let Some(narrow) = &run.confirmation {
            let label = format!("{label}, {NARROW}");
            evidence.commands.push(describe_suite(&label, narrow));
        }
        let leak = run
            .command()
            .leaked
            .then_some("a process that the suite started outlived it");
        for note in run
            .circumstances
            .notes
            .iter()
            .map(String::as_str)
            .chain(leak)
        {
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

/// Cites every round of the `wanted` projects.
pub(crate) fn cite_rounds(
    evidence: &mut Evidence,
    label: &str,
    rounds: &Rounds,
    wanted: impl Fn(&ProjectRun) -> bool,
) {
    for (number, round) in rounds.each.iter().enumerate() {
        let label = match number {
            0 => label.to_owned(),
            _ => format!("{label}, rerun {number}"),
        };
        cite(
            evidence,
            &label,
            round.projects.iter().filter(|run| wanted(run)),
        );
    }
    let narrow = rounds.narrow.iter().flat_map(|run| &run.projects);
    let label = format!("{label}, {NARROW}");
    cite(evidence, &label, narrow.filter(|run| wanted(run)));
    let folded = rounds.folded.projects.iter().zip(&rounds.each[0].projects);
    for (_, first) in
        folded.filter(|(run, first)| wanted(run) && run.is_clean() && first.failed_as_a_whole())
    {
        let message = format!("{}, and then succeeded", how_it_ended(first.command()));
        evidence.findings.push(with_output(
            Finding::advisory("flaky", message),
            first.command(),
        ));
    }
}
