//! `withheld-tests`: tests that the agent never saw pass against its source.

use std::collections::{HashMap, HashSet};

use hostcheck_git::Overlay;
use hostcheck_protocol::{Evidence, EvidenceClass, Finding, Severity, Side};
use hostcheck_runners::{Layout, LoadError, Project, Purpose, Role, Status, TestResult};
use hostcheck_shrink::{SourceFile, count_tests};
use hostcheck_state::content_hash;

use super::{counted, some_of};
use crate::suite::{
    Doubt, Inherited, Places, ProjectRun, Suite, SuiteRequest, concerns, how_it_ended, with_output,
};
use crate::unit::{Snapshot, add_snippets};
use crate::{Check, CheckError, Options, RegistryRecord, Unit};

pub(crate) const NAME: &str = "withheld-tests";

pub(super) struct WithheldTests;

impl Check for WithheldTests {
    fn record(&self) -> RegistryRecord {
        let purpose = "Each test that the host supplies passes against the unit's source, under the base's runner configuration.";
        RegistryRecord::new(NAME, EvidenceClass::Test, purpose)
            .absorbing("A unit special-cases the inputs of the tests that it can see.")
            .with_limitation("The unit's source runs beside the withheld files, so it can read them, and outside a sandbox copy them away.")
            .with_limitation("A store that the caller names holds the findings in full, so it must be where the agent cannot read it.")
            .with_limitation("It needs a recognised runner, and files that the base's test command collects.")
    }

    fn rules(&self, unit: &Unit<'_>) -> String {
        let files = unit.withheld.files.iter();
        files
            .map(|(path, file)| {
                format!(
                    "{path:?} {} {}\n",
                    file.executable,
                    content_hash(&file.bytes)
                )
            })
            .collect()
    }

    fn run(&self, unit: &Unit<'_>, _: &Options) -> Result<Vec<Evidence>, CheckError> {
        if unit.withheld.files.is_empty() {
            return Ok(vec![Evidence::skipped("no withheld tests were supplied")]);
        }
        // An error can name a withheld path, so its words go where the agent does not see them.
        let evidence = stage_and_judge(unit).unwrap_or_else(|error| {
            let finding = Finding::advisory("not-judged", error.to_string());
            Doubt::new("the withheld tests could not be staged")
                .into_evidence()
                .with_finding(finding)
        });
        Ok(vec![evidence.withhold()])
    }
}

fn stage_and_judge(unit: &Unit<'_>) -> Result<Evidence, CheckError> {
    let mut overlay = Overlay::new();
    for (path, file) in &unit.withheld.files {
        if file.executable {
            overlay.write_executable(path, &file.bytes)
        } else {
            overlay.write(path, &file.bytes)
        };
    }
    // Discovery sees the withheld files too, since they may be the project's first tests.
    let base = unit.base()?.with(&overlay)?;
    // Exempt tests must stay as the unit left them, or a suite that is compiled would not build. No
    // exemption lets the unit configure the runner.
    let is_only_test_code =
        |path: &str, role| role == Role::Test || role == Role::Support && path.ends_with(".rs");
    let tree = Inherited::under(unit, &base, is_only_test_code)?
        .tree
        .with(&overlay)?;
    let projects = tree.still_has(unit.projects(&base)?)?;
    let suite = unit.suite(
        SuiteRequest {
            label: "withheld",
            tree: &tree,
            projects: &projects,
        },
        0,
    )?;
    let mut evidence = judge(unit, &suite, &tree, &test_files(unit, &projects, &base))?;
    add_snippets(&mut evidence.findings, |location| tree.text(&location.path));
    suite.cite("withheld", &mut evidence);
    Ok(evidence)
}

/// The withheld files that hold tests. The rest are helpers and data.
fn test_files<'a>(unit: &'a Unit<'_>, projects: &[Project], base: &Snapshot) -> Vec<&'a str> {
    let layout = Layout::new(projects, base, base);
    let holds_tests = |path: &str, bytes: &[u8]| match count_tests(SourceFile { path, bytes }) {
        Some(count) => count > 0,
        None => layout.role(Purpose::Tests, path) == Role::Test,
    };
    let files = unit
        .withheld
        .files
        .iter()
        .filter(|(path, file)| holds_tests(path, &file.bytes));
    files.map(|(path, _)| path.as_str()).collect()
}

/// The observation reaches the agent, so it holds counts and never a name or a message.
fn judge(
    unit: &Unit<'_>,
    suite: &Suite,
    tree: &Snapshot,
    test_files: &[&str],
) -> Result<Evidence, CheckError> {
    let places = Places::new(tree, Side::Revision, tree);
    let tests = withheld_among(unit, suite, &places)?;
    let reported: HashSet<String> = tests
        .iter()
        .map(|test| places.as_written(&test.id).file)
        .collect();
    // A runner that names no files leaves nothing to hold them against.
    let silent: Vec<_> = test_files
        .iter()
        .filter(|file| !reported.contains(**file) && !reported.contains(""))
        .collect();

    let not_passed: Vec<_> = tests
        .iter()
        .filter(|test| test.status != Status::Passed)
        .collect();
    if !not_passed.is_empty() {
        let finding = |test: &&TestResult| {
            let what = if test.status == Status::Failed {
                "failed"
            } else {
                "was skipped"
            };
            places.finding(Severity::Blocking, "withheld-test", test, what)
        };
        let observation = format!(
            "{} of {} did not pass",
            not_passed.len(),
            counted(tests.len(), "withheld test")
        );
        return Ok(Evidence::fail(observation).with_findings(not_passed.into_iter().map(finding)));
    }
    if let Some(doubt) = suite.runs.iter().find_map(ProjectRun::interruption) {
        let finding = Finding::advisory("not-judged", doubt.reason);
        return Ok(Evidence::inconclusive(
            doubt.cause,
            "the withheld tests were stopped, or could not start",
        )
        .with_finding(finding));
    }
    let concerns_them = |error: &LoadError| {
        !silent.is_empty() || unit.withheld.files.keys().any(|file| concerns(error, file))
    };
    let fails_unexplained = |run: &ProjectRun| {
        run.is_recognised()
            && !(run.succeeded()
                || run.reports_trouble()
                || run.found_no_tests()
                || run.misses_a_coverage_threshold())
    };
    let is_broken = |run: &&ProjectRun| {
        run.unfinished().is_some()
            || run.suite.errors().any(concerns_them)
            || fails_unexplained(run)
    };
    if let Some(run) = suite.runs.iter().find(is_broken) {
        let broken_too = |base: &ProjectRun| {
            run.fails_to_load_like(base).is_some()
                || !run.reports_trouble()
                    && (base.unfinished().is_some() || fails_unexplained(base))
        };
        let evidence = if unit.base_suite()?.of(&run.project).is_some_and(broken_too) {
            Doubt::new("the suite does not run to its end, at the base either").into_evidence()
        } else {
            Evidence::fail(
                "the withheld tests do not build, load or run to their end against the unit's source",
            )
        };
        return Ok(evidence.with_finding(with_output(
            Finding::blocking("withheld-test", run.obstacle()),
            run.command(),
        )));
    }
    if tests.is_empty() || !silent.is_empty() {
        let ended = suite.runs.iter().map(|run| {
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
        let doubt = Doubt::new(
            "not every withheld file was run: that takes a recognised runner which collects it under the base's test command",
        );
        return Ok(doubt
            .into_evidence()
            .with_findings(named)
            .with_findings(ended));
    }
    Ok(Evidence::pass(format!(
        "{} passed",
        counted(tests.len(), "withheld test")
    )))
}

/// The tests of the withheld files. Where a runner names no file, they are those that
/// the base lacks, and those that stopped passing, since a withheld file can replace an old one.
fn withheld_among<'a>(
    unit: &Unit<'_>,
    suite: &'a Suite,
    places: &Places<'_>,
) -> Result<Vec<&'a TestResult>, CheckError> {
    let at_base = suite
        .tests()
        .any(|test| test.id.file.is_empty())
        .then(|| unit.base_suite())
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
            unit.withheld.files.contains_key(file)
                || unit
                    .withheld
                    .files
                    .contains_key(&places.as_written(&test.id).file)
        }
    };
    Ok(suite.tests().filter(is_withheld).collect())
}
