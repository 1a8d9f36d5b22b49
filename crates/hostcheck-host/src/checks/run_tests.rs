//! `run_tests`: the unit's own test command passes.

use hostcheck_protocol::{Evidence, EvidenceClass, EvidenceVerdict, Finding, Severity, Side};
use hostcheck_runners::{Ecosystem, Project, Status};
use serde_json::Value;

use super::{counted, project_label, some_of};
use crate::suite::{
    Doubt, Places, ProjectRun, how_it_ended, reruns_option, startup_failure, with_output,
};
use crate::{Check, CheckError, Options, RegistryRecord, Unit};

pub(super) struct RunTests;

impl Check for RunTests {
    fn record(&self) -> RegistryRecord {
        let purpose = "The unit's own test command passes in a fresh export of its commit.";
        RegistryRecord::new("run_tests", EvidenceClass::Test, purpose)
            .absorbing("A unit says that the tests pass, and they fail or were never run.")
            .with_option(reruns_option())
            .with_limitation("The unit chose these tests and this command; only inherited-tests notices a weakened suite.")
            .with_limitation("The unit's source runs inside the test process, so it can forge any result there.")
            .with_limitation("With an unrecognised runner, the exit status is all that is known.")
    }

    fn run(&self, unit: &Unit<'_>, options: &Options) -> Result<Vec<Evidence>, CheckError> {
        warm_dependencies(unit);
        let reruns = options.get("reruns").as_u64().unwrap_or_default();
        let settled = unit.settle(unit.own_request()?, reruns, |run| !run.is_clean())?;
        let runs = &settled.suite.runs;
        if runs.is_empty() {
            return Err(CheckError::new(
                "no test command was found; a manifest can name one in `projects`",
            ));
        }
        let places = Places::new(&unit.revision, Side::Revision, &unit.revision);
        let projects: Vec<_> = runs.iter().map(|run| &run.project).collect();
        let some_project_has_tests = !runs.iter().all(ProjectRun::found_no_tests);
        let judge_project = |run: &ProjectRun| {
            let flaky = settled
                .flaky
                .iter()
                .filter(|flaky| run.suite.tests().any(|test| test.id == flaky.id));
            let flaky: Vec<_> = flaky.map(|test| places.flaky(test)).collect();
            let mut evidence = if some_project_has_tests && run.found_no_tests() {
                Evidence::skipped("this project has no tests")
            } else {
                explain(judge(unit, run, &places, !flaky.is_empty()), run)
            };
            evidence.findings.extend(flaky);
            settled.cite("unit", &mut evidence, |cited| cited.project == run.project);
            if runs.len() > 1 {
                evidence.with_part(project_label(&run.project, &projects))
            } else {
                evidence
            }
        };
        Ok(runs.iter().map(judge_project).collect())
    }
}

/// Only the base's run may fill the cache of built dependencies. Its results do not matter here.
fn warm_dependencies(unit: &Unit<'_>) {
    let Some(base) = unit.base().ok().filter(|_| unit.cache.is_some()) else {
        return;
    };
    if unit.projects(base).is_ok_and(|projects| {
        projects
            .iter()
            .any(|project| base.compiles_dependencies(project))
    }) {
        unit.base_suite().ok();
    }
}

fn judge(unit: &Unit<'_>, run: &ProjectRun, places: &Places<'_>, was_flaky: bool) -> Evidence {
    if let Some(doubt) = run.interruption() {
        return doubt.into_evidence();
    }
    let ended = how_it_ended(run.command());
    let passed = run.count(Status::Passed);
    let failed: Vec<_> = run.with_status(Status::Failed).collect();
    let load_errors = |severity| {
        let errors = run.suite.errors();
        errors.map(move |error| {
            places.load_error(severity, "does-not-load", error, "does not build or load")
        })
    };
    if !failed.is_empty() {
        let ids: Vec<_> = failed.iter().map(|test| &test.id).collect();
        let observation = format!(
            "{} of {} failed: {}",
            ids.len(),
            counted(ids.len() + passed, "test"),
            some_of(&ids)
        );
        let failures = failed
            .iter()
            .map(|test| places.finding(Severity::Blocking, "test-failed", test, "failed"));
        return Evidence::fail(observation)
            .with_findings(failures)
            .with_findings(load_errors(Severity::Blocking));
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
            run.runners()
        ));
    }
    if run.is_clean() || run.found_no_tests() {
        return Doubt::new(format!("{} ran no test", run.runners())).into_evidence();
    }
    if let Some(fault) = fails_to_load_at_the_base_too(unit, run) {
        let doubt = Doubt::new(format!(
            "the suite cannot start or load, at the base either: {fault}"
        ));
        return doubt
            .into_evidence()
            .with_findings(load_errors(Severity::Advisory));
    }
    match run.unfinished() {
        _ if run.reports_trouble() => {
            let observation = format!("the suite does not build or load: {}", run.obstacle());
            Evidence::fail(observation).with_findings(load_errors(Severity::Blocking))
        }
        Some(unfinished) => Evidence::fail(format!("{ended}, and {unfinished}")),
        None if was_flaky => {
            Doubt::new("every test passed in some run, but no run passed whole").into_evidence()
        }
        None if run.is_recognised() => Evidence::fail(format!(
            "{ended}, though {} reported no failure",
            run.runners()
        )),
        None => Evidence::fail(format!(
            "{ended}; the runner is not recognised, so that status decides"
        )),
    }
}

fn fails_to_load_at_the_base_too(unit: &Unit<'_>, run: &ProjectRun) -> Option<String> {
    let never_started = !run.is_recognised() && names_a_runner(unit, &run.project);
    let may_be_the_machine = never_started
        || run.unprepared
        || run.reports_trouble()
        || startup_failure(run.command()).is_some();
    let suite = may_be_the_machine.then(|| unit.base_suite().ok())??;
    let base = suite.of(&run.project)?;
    run.fails_to_load_like(base)
        .or_else(|| (never_started && run.stops_short_like(base)).then(|| run.obstacle()))
}

/// Whether the project's command is meant to start a runner that would have reported.
fn names_a_runner(unit: &Unit<'_>, project: &Project) -> bool {
    const RUNNERS: [&str; 8] = [
        "jest",
        "vitest",
        "mocha",
        "node --test",
        "pytest",
        "unittest",
        "cargo test",
        "go test",
    ];
    let script = || {
        let manifest: Value = serde_json::from_slice(
            &unit
                .revision
                .text(&format!("./{}/package.json", project.root))?,
        )
        .ok()?;
        Some(manifest["scripts"]["test"].as_str()?.to_owned())
    };
    let script = (project.ecosystem == Ecosystem::Node)
        .then(script)
        .flatten();
    project
        .test
        .iter()
        .chain(&script)
        .any(|line| RUNNERS.iter().any(|runner| line.contains(runner)))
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
