//! `new-tests`: a test that the unit added or changed passes on its source, and not on the base's.

mod candidates;
mod trees;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use hostcheck_project::{Purpose, Roles};
use hostcheck_protocol::{Evidence, EvidenceClass, Finding, Severity, Side};
use hostcheck_runners::{CoverageFloor, Status, TestId, TestResult};

use crate::check::{Check, Options, RegistryRecord};
use crate::check_error::CheckError;
use crate::context::Snapshot;
use crate::findings::{Inconclusive, Places, cite, counted, interruption, obstacle};
use crate::inherited::{changed_files, known_roles};
use crate::runs::{Request, TreeRun, concerns};
use crate::unit::Unit;
use candidates::{Candidates, candidates};

pub(crate) const NAME: &str = "new-tests";
const LABEL: &str = "new tests on the base's source";
const MAX_LISTED: usize = 50;

pub(super) struct NewTests;

impl Check for NewTests {
    fn record(&self) -> RegistryRecord {
        let purpose = "Some test that the unit added or changed passes on its source, and fails or does not build on the base's.";
        RegistryRecord::new(NAME, EvidenceClass::Test, purpose)
            .absorbing("A unit brings no test, or only tests that would pass without its work.")
            .with_limitation("A new test counts if its file does not build on the base's source, whatever the test itself asserts.")
            .with_limitation("It shows that a test notices the change, not that it expects the right thing.")
            .with_limitation("It needs a runner with per-test results.")
    }

    fn run(&self, unit: &Unit<'_>, _: &Options) -> Result<Vec<Evidence>, CheckError> {
        let suites = unit.suites();
        let own = suites.run(suites.own_request()?)?;
        let mut evidence = match why_unjudged(&own) {
            Some(open) => open.into_evidence(),
            None => judge(unit, &own)?,
        };
        cite(&mut evidence, "unit", &own.projects);
        Ok(vec![evidence])
    }
}

fn why_unjudged(own: &TreeRun) -> Option<Inconclusive> {
    let stopped = own
        .projects
        .iter()
        .find_map(|run| interruption(run.command()));
    stopped.or_else(|| {
        let has_results = own.projects.iter().any(|run| run.is_recognised());
        (!has_results).then(|| {
            Inconclusive::new(
                "no runner gave per-test results, so new tests cannot be told from old ones",
            )
        })
    })
}

fn judge(unit: &Unit<'_>, own: &TreeRun) -> Result<Evidence, CheckError> {
    let context = &unit.context;
    let known = known_roles(context, Some(own))?;
    let trees = (context.origin()?.tree.files()?, context.revision.files()?);
    let roles = Roles::new(context.projects()?, trees.0, trees.1, &known)?;
    let changed = changed_files(context, &roles, Purpose::Tests)?;
    let places = Places::new(&context.revision, Side::Revision, &context.revision)?;
    let Candidates { new, fed } = candidates(unit, own, &roles, &changed, &places)?;
    let all: Vec<&TestResult> = new.iter().chain(&fed).copied().collect();
    if all.is_empty() {
        let finding = Finding::blocking(
            "no-new-test",
            "add a test that passes with this change, and fails without it",
        );
        return Ok(
            Evidence::fail("the unit added or changed no test that passes").with_finding(finding),
        );
    }

    let old = trees::with_the_old_source(context, &changed)?;
    let run = run_narrowed(unit, own, &all, &roles, &old)?;
    let statuses: HashMap<&TestId, Status> =
        run.tests().map(|test| (&test.id, test.status)).collect();
    let old_files = old.files()?;
    let is_unbuilt = |test: &TestResult| {
        let file = places.as_written(&test.id).file;
        let mut errors = run
            .of(&test.id.project)
            .into_iter()
            .flat_map(|run| run.errors());
        !file.is_empty() && !old_files.contains(&file)
            || errors.any(|error| concerns(error, &test.id.file))
    };
    let (mut showing, mut idle, mut silent) = (Vec::new(), Vec::new(), Vec::new());
    for (position, test) in all.iter().enumerate() {
        match statuses.get(&test.id) {
            Some(Status::Failed) => showing.push((*test, "fails on the base's source")),
            _ if position >= new.len() => {}
            None if is_unbuilt(test) => {
                showing.push((test, "does not build or load on the base's source"))
            }
            None => silent.push(test),
            Some(_) => idle.push((*test, "does not fail on the base's source either")),
        }
    }
    let listed = |tests: &[(&TestResult, &str)], severity, code| {
        let tests = tests.iter().take(MAX_LISTED);
        tests
            .map(|(test, what)| places.finding(severity, code, test, what))
            .collect::<Vec<_>>()
    };
    let unjudged = silent.first().and_then(|test| run.of(&test.id.project));
    let mut evidence =
        if !showing.is_empty() {
            Evidence::pass(format!(
                "the change is shown by {}",
                counted(showing.len(), "test")
            ))
            .with_findings(listed(&showing, Severity::Info, "shows-the-change"))
        } else if let Some(run) = unjudged {
            let open = interruption(run.command()).unwrap_or_else(|| {
                Inconclusive::new(format!("the new tests gave no result: {}", obstacle(run)))
            });
            open.during("on the base's source").into_evidence()
        } else {
            Evidence::fail("no new or changed test fails on the base's source").with_findings(
                listed(&idle, Severity::Blocking, "passes-without-the-change"),
            )
        };
    cite(&mut evidence, LABEL, &run.projects);
    Ok(evidence)
}

/// Runs `old` without the test files that hold none of `wanted`, unless those tests need them.
fn run_narrowed(
    unit: &Unit<'_>,
    own: &TreeRun,
    wanted: &[&TestResult],
    roles: &Roles<'_>,
    old: &Snapshot,
) -> Result<Arc<TreeRun>, CheckError> {
    let mut projects = unit.context.projects()?.to_vec();
    let ids: HashSet<_> = wanted.iter().map(|test| &test.id.project).collect();
    projects.retain(|project| ids.contains(&project.id()));
    let run = |label, tree: &Snapshot| {
        unit.suites().run(Request {
            label,
            tree,
            projects: &tree.still_has(&projects)?,
            floor: CoverageFloor::Waived,
        })
    };
    let narrowing = trees::narrowing(own, wanted, roles)?;
    let narrowed = unit.context.revision.with(&narrowing)?;
    if narrowed.id() == unit.context.revision.id() {
        return run(LABEL, old);
    }
    // A test that fails for want of an emptied file would seem to show the change.
    let alone = run("new tests", &narrowed)?;
    let passed: HashSet<_> = alone
        .tests()
        .filter(|it| it.status == Status::Passed)
        .map(|it| &it.id)
        .collect();
    match wanted.iter().all(|test| passed.contains(&test.id)) {
        true => run(LABEL, &old.with(&narrowing)?),
        false => run(LABEL, old),
    }
}
