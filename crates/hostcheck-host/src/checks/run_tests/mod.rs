//! `run_tests`: the unit's own test command passes.

mod failures;

use std::collections::HashSet;

use hostcheck_protocol::{Evidence, EvidenceClass, EvidenceVerdict, Finding, Severity, Side};
use hostcheck_runners::Status;

use super::options::{allows_preexisting, preexisting_option, reruns, reruns_option};
use crate::check::{Check, Options, RegistryRecord};
use crate::check_error::CheckError;
use crate::findings::{
    Inconclusive, Places, cite, cite_rounds, counted, fails_to_load_like, how_it_ended,
    interruption, missing_report, obstacle, project_label, runner_names, stops_short_like,
    unfinished, with_output, with_unmet,
};
use crate::runs::{ProjectRun, TreeRun, newly_unmet, unmet};
use crate::unit::Unit;
use failures::{LET_IT_BE, judge_failures, lack_of_the_machine};

pub(crate) const NAME: &str = "run_tests";

pub(super) struct RunTests;

impl Check for RunTests {
    fn record(&self) -> RegistryRecord {
        let purpose = "The unit's own test command passes in a fresh export of its commit.";
        RegistryRecord::new(NAME, EvidenceClass::Test, purpose)
            .absorbing("A unit says that the tests pass, and they fail or were never run.")
            .with_option(reruns_option())
            .with_option(preexisting_option())
            .with_limitation("The unit chose these tests and this command; only inherited-tests notices a weakened suite.")
            .with_limitation("The unit's source runs inside the test process, so it can forge any result there.")
            .with_limitation("With an unrecognised runner, the exit status is all that is known.")
    }

    fn run(&self, unit: &Unit<'_>, options: &Options) -> Result<Vec<Evidence>, CheckError> {
        let (suites, revision) = (unit.suites(), &unit.context.revision);
        let allows_known = allows_preexisting(options);
        let base_for = |run: &ProjectRun| {
            let failed = run.with_status(Status::Failed).map(|test| &test.id);
            let failed: HashSet<_> = failed.collect();
            let only_tests_failed =
                !failed.is_empty() && run.reached_its_end() && run.errors().next().is_none();
            let base = match only_tests_failed {
                true => suites.base_fresh_for(&failed),
                false => suites.fresh_base(),
            };
            // Without a merge base, every failure is the unit's.
            base.unwrap_or_default()
        };
        let is_suspect = |run: &ProjectRun| {
            let base = allows_known.then(|| base_for(run));
            let known = base.as_deref().map(TreeRun::failures).unwrap_or_default();
            let mut failed = run.with_status(Status::Failed).peekable();
            !run.is_clean()
                && (failed.peek().is_none() || failed.any(|test| !known.contains(&test.id)))
        };
        let rounds =
            suites.run_until_settled(suites.own_request()?, reruns(options), is_suspect)?;
        let runs = &rounds.folded.projects;
        if runs.is_empty() {
            return Err(CheckError::new(
                "no test command was found; a manifest can name one in `projects`",
            ));
        }
        let places = Places::new(revision, Side::Revision, revision)?;
        let projects: Vec<_> = runs.iter().map(|run| &run.project).collect();
        let some_project_has_tests = !runs.iter().all(ProjectRun::found_no_tests);
        let judge_project = |run: &ProjectRun| {
            let project = run.project.id();
            let flaky = rounds
                .flaky
                .iter()
                .filter(|flaky| flaky.id.project == project);
            let flaky: Vec<_> = flaky.map(|test| places.flaky(test)).collect();
            let has_failed = !(run.is_clean() || run.found_no_tests() || run.was_interrupted());
            let base = has_failed.then(|| base_for(run));
            let base = base.as_ref().and_then(|base| base.of(&project));
            let mut evidence = if some_project_has_tests && run.found_no_tests() {
                Evidence::skipped("this project has no tests")
            } else {
                explain(
                    judge(run, base, &places, !flaky.is_empty(), allows_known),
                    run,
                )
            };
            if has_failed {
                let look_up = || match base.is_some_and(ProjectRun::is_clean) {
                    true => newly_unmet(&unit.context, revision, &run.project),
                    false => unmet(&unit.context, revision, &run.project),
                };
                evidence = with_unmet(evidence, run.command(), look_up)?;
            }
            evidence.findings.extend(flaky);
            cite_rounds(&mut evidence, "unit", &rounds, |cited| {
                cited.project.id() == project
            });
            cite(&mut evidence, "base", base);
            Ok(if runs.len() > 1 {
                evidence.with_part(project_label(&run.project, &projects))
            } else {
                evidence
            })
        };
        runs.iter().map(judge_project).collect()
    }
}

/// `base` is the project's run there, for a `run` that failed.
fn judge(
    run: &ProjectRun,
    base: Option<&ProjectRun>,
    places: &Places<'_>,
    was_flaky: bool,
    allows_known: bool,
) -> Evidence {
    if let Some(open) = interruption(run.command()) {
        return open.into_evidence();
    }
    let ended = how_it_ended(run.command());
    let passed = run.count(Status::Passed);
    let load_errors = |severity| {
        let errors = run.errors();
        errors.map(move |error| {
            places.load_error(severity, "does-not-load", error, "does not build or load")
        })
    };
    let failed_to_load = base.and_then(|base| fails_to_start_like(run, base));
    let lets_it_be =
        allows_known && passed > 0 && run.reports_trouble() && failed_to_load.is_some();
    if run.count(Status::Failed) > 0 || lets_it_be {
        return judge_failures(run, base, places, allows_known);
    }
    if run.is_clean() && run.lacks_a_report() {
        return missing_report(run).into_evidence();
    }
    if run.is_clean() && !run.is_recognised() {
        return Evidence::pass(format!(
            "{ended}; the runner is not recognised, so that status decides"
        ));
    }
    if run.is_clean() && passed > 0 {
        let skipped = match run.count(Status::Skipped) {
            0 => String::new(),
            count => format!(", {count} skipped"),
        };
        return Evidence::pass(format!(
            "{} passed{skipped} ({})",
            counted(passed, "test"),
            runner_names(run)
        ));
    }
    if run.is_clean() || run.found_no_tests() {
        return Inconclusive::new(format!("{} ran no test", runner_names(run))).into_evidence();
    }
    let lack = base.and_then(|base| lack_of_the_machine(run, base));
    let lack = lack.map(|lack| format!("; {lack}")).unwrap_or_default();
    if let Some(fault) = failed_to_load {
        let open = Inconclusive::new(match passed > 0 && run.reports_trouble() {
            true => format!(
                "{} passed, and a part of the suite does not load, at the base either: {fault}{lack}; {LET_IT_BE}",
                counted(passed, "test")
            ),
            false => format!("the suite cannot start or load, at the base either: {fault}{lack}"),
        });
        return open
            .into_evidence()
            .with_findings(load_errors(Severity::Advisory));
    }
    // Nothing tells these two failures apart, or shows them to be the same.
    let is_shared = base.is_some_and(|base| {
        !base.succeeded() && !base.was_interrupted() && !base.reports_trouble()
    });
    let ended = match is_shared {
        true => format!("{ended}, and fails at the base too"),
        false => ended,
    };
    match unfinished(run) {
        _ if run.reports_trouble() => {
            let observation = format!("the suite does not build or load: {}", obstacle(run));
            Evidence::fail(observation).with_findings(load_errors(Severity::Blocking))
        }
        _ if is_shared && (allows_known || !lack.is_empty()) => {
            Inconclusive::new(format!("{ended}, with no failing test to compare{lack}"))
                .into_evidence()
        }
        Some(unfinished) if run.succeeded() && base.is_some_and(is_cut_short_and_green) => {
            Inconclusive::new(format!("{ended}, and {unfinished}; so it is at the base"))
                .into_evidence()
        }
        Some(unfinished) => Evidence::fail(format!("{ended}, and {unfinished}")),
        None if was_flaky => {
            Inconclusive::new("every test passed in some run, but no run passed whole")
                .into_evidence()
        }
        None if run.is_recognised() => Evidence::fail(format!(
            "{ended}, though {} reported no failure",
            runner_names(run)
        )),
        None => Evidence::fail(format!(
            "{ended}; the runner is not recognised, so that status decides"
        )),
    }
}

/// As when the suite ends its own process, or its runner is of a version that the hooks cannot follow.
fn is_cut_short_and_green(run: &ProjectRun) -> bool {
    run.succeeded() && run.unfinished().is_some()
}

fn fails_to_start_like(run: &ProjectRun, base: &ProjectRun) -> Option<String> {
    let never_started = !run.is_recognised() && run.circumstances.unreported_runner.is_some();
    fails_to_load_like(run, base)
        .or_else(|| (never_started && stops_short_like(run, base)).then(|| obstacle(run)))
}

/// Where no finding has the runner's words, the command's output stands in.
fn explain(evidence: Evidence, run: &ProjectRun) -> Evidence {
    let severity = match evidence.verdict {
        _ if evidence
            .findings
            .iter()
            .any(|finding| finding.detail.is_some()) =>
        {
            return evidence;
        }
        EvidenceVerdict::Fail => Severity::Blocking,
        EvidenceVerdict::Inconclusive => Severity::Advisory,
        EvidenceVerdict::Pass | EvidenceVerdict::Skipped => return evidence,
    };
    evidence.with_finding(with_output(
        Finding::new(severity, "command", how_it_ended(run.command())),
        run.command(),
    ))
}
