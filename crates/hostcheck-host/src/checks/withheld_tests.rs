//! `withheld-tests`: tests that the agent never saw pass against its source.

use std::collections::{BTreeSet, HashMap, HashSet};

use hostcheck_git::Overlay;
use hostcheck_project::packages::{FileKind, kind_of};
use hostcheck_project::{FileRole, Purpose, Roles};
use hostcheck_protocol::{Evidence, EvidenceClass, Finding, Severity, Side};
use hostcheck_runners::{CoverageFloor, LoadError, Status, TestResult};
use hostcheck_state::content_hash;
use hostcheck_syntax::suite::{CodeKind, SuiteFile};

use crate::check::{Check, Options, RegistryRecord};
use crate::check_error::CheckError;
use crate::context::Snapshot;
use crate::findings::{
    Inconclusive, Places, add_snippets, cite, counted, fails_to_load_like, how_it_ended,
    interruption, obstacle, some_of, with_output,
};
use crate::inherited::{Changed, Inherited, Terms, known_roles};
use crate::runs::{ProjectRun, Request, TreeRun, concerns};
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
            .with_limitation("It needs a recognised runner, and files that the base's test command collects.")
    }

    fn rules(&self, unit: &Unit<'_>) -> String {
        let files = unit.context.withheld.files.iter();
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

/// The withheld files' paths in the tree that runs them.
#[derive(Default)]
struct Paths {
    all: BTreeSet<String>,
    /// Those that hold tests. The rest are helpers and data.
    with_tests: Vec<String>,
}

fn stage_and_judge(unit: &Unit<'_>) -> Result<Evidence, CheckError> {
    let (context, moves) = (&unit.context, unit.context.moves()?);
    let files = context.withheld.files.iter();
    let files: Vec<_> = files
        .map(|(path, file)| (moves.new_path(path), file))
        .collect();
    let mut overlay = Overlay::new();
    for (path, file) in &files {
        if file.executable {
            overlay.write_as(path, &file.bytes, hostcheck_git::EntryKind::Executable)
        } else {
            overlay.write(path, &file.bytes)
        };
    }
    // Discovery sees the withheld files too, since they may be the project's first tests.
    let base = context.origin()?.tree.with(&overlay)?;
    let (projects, known) = (
        context.discover_after_moves(&base)?,
        known_roles(context, None)?,
    );
    let roles = Roles::new(&projects, base.files()?, context.revision.files()?, &known)?;
    // Exempt tests must stay as the unit left them, or a suite that is compiled would not build. No
    // exemption lets the unit configure the runner.
    let is_only_test_code = |file: &Changed<'_>| match file.decision.role {
        FileRole::Support => kind_of(&file.path) == FileKind::Compiled,
        role => role == FileRole::Test,
    };
    let inherited = Inherited::new(
        context,
        &base,
        &roles,
        &Terms::of(context)?,
        is_only_test_code,
    )?;
    let tree = inherited.tree.with(&overlay)?;

    let mut paths = Paths::default();
    for (path, file) in files {
        let holds_tests =
            match SuiteFile::new(&path, file.bytes.clone(), CodeKind::Test).count_tests() {
                Some(count) => count > 0,
                None => roles.of(Purpose::Tests, &path)?.role == FileRole::Test,
            };
        paths.with_tests.extend(holds_tests.then(|| path.clone()));
        paths.all.insert(path);
    }
    let suite = unit.suites().run(Request {
        label: "withheld",
        tree: &tree,
        projects: &tree.still_has(&projects)?,
        floor: CoverageFloor::Waived,
    })?;
    let mut evidence = judge(unit, &suite, &tree, &paths)?;
    add_snippets(&mut evidence.findings, |_| Some(&tree));
    cite(&mut evidence, "withheld", &suite.projects);
    Ok(evidence)
}

/// The observation reaches the agent, so it holds counts and never a name or a message.
fn judge(
    unit: &Unit<'_>,
    suite: &TreeRun,
    tree: &Snapshot,
    paths: &Paths,
) -> Result<Evidence, CheckError> {
    let places = Places::new(tree, Side::Revision, tree)?;
    let tests = withheld_among(unit, suite, paths, &places)?;
    let reported: HashSet<String> = tests
        .iter()
        .map(|test| places.as_written(&test.id).file)
        .collect();
    // A runner that names no files leaves nothing to hold them against.
    let silent: Vec<_> = paths
        .with_tests
        .iter()
        .filter(|file| !reported.contains(*file) && !reported.contains(""))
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
        !silent.is_empty() || paths.all.iter().any(|file| concerns(error, file))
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
    Ok(Evidence::pass(format!(
        "{} passed",
        counted(tests.len(), "withheld test")
    )))
}

/// The tests of the withheld files. Where a runner names no file, they are those that
/// the base lacks, and those that stopped passing, since a withheld file can replace an old one.
fn withheld_among<'a>(
    unit: &Unit<'_>,
    suite: &'a TreeRun,
    paths: &Paths,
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
        file => paths.all.contains(file) || paths.all.contains(&places.as_written(&test.id).file),
    };
    Ok(suite.tests().filter(is_withheld).collect())
}
