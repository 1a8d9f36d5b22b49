//! `withheld-tests`: tests that the agent never saw pass against its source.

mod unproven;

use std::collections::{HashMap, HashSet};

use hostcheck_git::EntryKind;
use hostcheck_protocol::{Evidence, EvidenceClass, Finding, Severity, Side};
use hostcheck_runners::{LoadError, Status, TestResult};
use hostcheck_state::content_hash;

use crate::check::{Check, Options, RegistryRecord};
use crate::check_error::CheckError;
use crate::findings::{
    Inconclusive, Places, add_snippets, cite, counted, fails_to_load_like, how_it_ended,
    interruption, obstacle, some_of, with_output,
};
use crate::inherited::{Terms, WITHHELD_AT_BASE, WithheldSuite};
use crate::runs::{ProjectRun, TreeRun, WITHHELD, concerns};
use crate::unit::Unit;

pub(crate) const NAME: &str = "withheld-tests";

pub(super) struct WithheldTests;

impl Check for WithheldTests {
    fn record(&self) -> RegistryRecord {
        let purpose = "Each test that the host supplies passes against the unit's source, under the base's runner configuration.";
        RegistryRecord::new(NAME, EvidenceClass::Test, purpose)
            .absorbing("A unit special-cases the inputs of the tests that it can see.")
            .with_limitation("The unit's source runs beside the withheld files, so it can read them, and outside a sandbox copy them away.")
            .with_limitation("A store that the caller names holds the findings in full, so it must be where the agent cannot read it.")
            .with_limitation("A test that is skipped on the base's source too is let be, unless the contract's mustPass names it.")
            .with_limitation("It needs a recognised runner, and files that the base's test command collects.")
    }

    fn rules(&self, unit: &Unit<'_>) -> String {
        let files = unit.context.withheld.files.iter();
        files
            .map(|(path, file)| {
                format!(
                    "{path:?} {} {}\n",
                    file.kind == EntryKind::Executable,
                    content_hash(&file.bytes)
                )
            })
            .collect()
    }

    fn run(&self, unit: &Unit<'_>, _: &Options) -> Result<Vec<Evidence>, CheckError> {
        if unit.context.withheld.files.is_empty() {
            return Ok(vec![Evidence::skipped("no withheld tests were supplied")]);
        }
        // An error can name a withheld path, so its words go where the agent does not see them.
        let evidence = stage_and_judge(unit).unwrap_or_else(|error| {
            let finding = Finding::advisory("not-judged", error.to_string());
            Inconclusive::new("the withheld tests could not be staged")
                .into_evidence()
                .with_finding(finding)
        });
        Ok(vec![evidence.withhold()])
    }
}

fn stage_and_judge(unit: &Unit<'_>) -> Result<Evidence, CheckError> {
    let staged = WithheldSuite::new(&unit.context)?;
    let suite = staged.run(unit.suites())?;
    let mut evidence = judge(unit, &suite, &staged)?;
    add_snippets(&mut evidence.findings, |_| Some(&staged.tree));
    cite(&mut evidence, WITHHELD, &suite.projects);
    Ok(evidence)
}

/// The observation reaches the agent, so it holds counts and never a name or a message.
fn judge(unit: &Unit<'_>, suite: &TreeRun, staged: &WithheldSuite) -> Result<Evidence, CheckError> {
    let places = Places::new(&staged.tree, Side::Revision, &staged.tree)?;
    let tests = withheld_among(unit, suite, staged, &places)?;
    let reported: HashSet<String> = tests
        .iter()
        .map(|test| places.as_written(&test.id).file)
        .collect();
    // A runner that names no files leaves nothing to hold them against.
    let silent: Vec<_> = staged
        .with_tests
        .iter()
        .filter(|file| !reported.contains(*file) && !reported.contains(""))
        .collect();

    let terms = Terms::of(&unit.context)?;
    // A failure that the base's source shares is the machine's, if the contract says that it passes there.
    let is_to_keep = |test: &TestResult| {
        let names = [&test.id.reported, &places.as_written(&test.id)];
        !terms
            .must_keep_passing
            .naming(&names, test.id.occurrence)
            .is_empty()
    };
    let failed: Vec<_> = tests
        .iter()
        .filter(|test| test.status == Status::Failed)
        .collect();
    if !failed.is_empty() {
        let findings = failed
            .iter()
            .map(|test| places.finding(Severity::Blocking, "withheld-test", test, "failed"));
        let mut evidence = Evidence::fail(not_passed(failed.len(), tests.len()));
        if failed.iter().all(|test| is_to_keep(test)) {
            let at_base = staged.run_at_base(unit.suites())?;
            let failures = at_base.failures();
            if failed.iter().all(|test| failures.contains(&test.id)) {
                let reason = format!(
                    "{} that must keep passing failed, on the base's source too",
                    counted(failed.len(), "withheld test")
                );
                evidence = Inconclusive::new(reason).into_evidence();
            }
            cite(&mut evidence, WITHHELD_AT_BASE, &at_base.projects);
        }
        return Ok(evidence.with_findings(findings));
    }
    if let Some(open) = suite
        .projects
        .iter()
        .find_map(|run| interruption(run.command()))
    {
        let finding = Finding::advisory("not-judged", open.reason);
        return Ok(Evidence::inconclusive(
            open.cause,
            "the withheld tests were stopped, or could not start",
        )
        .with_finding(finding));
    }
    let concerns_them = |error: &LoadError| {
        !silent.is_empty() || staged.paths.iter().any(|file| concerns(error, file))
    };
    let fails_unexplained = |run: &ProjectRun| {
        run.is_recognised()
            && !(run.succeeded()
                || run.reports_trouble()
                || run.found_no_tests()
                || run.tests().any(|test| test.passed_unexpectedly))
    };
    let is_broken = |run: &&ProjectRun| {
        run.unfinished().is_some() || run.errors().any(concerns_them) || fails_unexplained(run)
    };
    if let Some(run) = suite.projects.iter().find(is_broken) {
        let broken_too = |base: &ProjectRun| {
            fails_to_load_like(run, base).is_some()
                || !run.reports_trouble()
                    && (base.unfinished().is_some() || fails_unexplained(base))
        };
        let evidence = if unit
            .suites()
            .base()?
            .of(&run.project.id())
            .is_some_and(broken_too)
        {
            Inconclusive::new("the suite does not run to its end, at the base either")
                .into_evidence()
        } else {
            Evidence::fail(
                "the withheld tests do not build, load or run to their end against the unit's source",
            )
        };
        return Ok(evidence.with_finding(with_output(
            Finding::blocking("withheld-test", obstacle(run)),
            run.command(),
        )));
    }
    if tests.is_empty() || !silent.is_empty() {
        let ended = suite.projects.iter().map(|run| {
            with_output(
                Finding::advisory("command", how_it_ended(run.command())),
                run.command(),
            )
        });
        let named = (!silent.is_empty()).then(|| {
            Finding::advisory(
                "not-collected",
                format!("no result came from {}", some_of(&silent)),
            )
        });
        let open = Inconclusive::new(
            "not every withheld file was run: that takes a recognised runner which collects it under the base's test command",
        );
        return Ok(open
            .into_evidence()
            .with_findings(named)
            .with_findings(ended));
    }
    unproven::judge(unit, staged, suite, &tests, &terms, &places)
}

fn not_passed(count: usize, total: usize) -> String {
    format!(
        "{count} of {} did not pass",
        counted(total, "withheld test")
    )
}

/// The tests of the withheld files. Where a runner names no file, they are those that
/// the base lacks, and those that stopped passing, since a withheld file can replace an old one.
fn withheld_among<'a>(
    unit: &Unit<'_>,
    suite: &'a TreeRun,
    staged: &WithheldSuite,
    places: &Places<'_>,
) -> Result<Vec<&'a TestResult>, CheckError> {
    let at_base = suite
        .tests()
        .any(|test| test.id.file.is_empty())
        .then(|| unit.suites().base())
        .transpose()?;
    let known: HashMap<_, _> = at_base
        .iter()
        .flat_map(|base| base.tests())
        .map(|test| (&test.id, test.status))
        .collect();
    let is_withheld = |test: &&TestResult| match test.id.file.as_str() {
        "" => known
            .get(&test.id)
            .is_none_or(|was| *was == Status::Passed && test.status != Status::Passed),
        file => {
            staged.paths.contains(file) || staged.paths.contains(&places.as_written(&test.id).file)
        }
    };
    Ok(suite.tests().filter(is_withheld).collect())
}
