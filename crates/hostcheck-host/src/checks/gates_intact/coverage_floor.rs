//! The base's coverage floor, held against the unit's own source and tests.
//!
//! No setting is read. The suite runs under the base's configuration, and the floor is to blame if
//! that fails with no failing test, and passes once the floor is waived.

use hostcheck_project::{FileRole, Purpose};
use hostcheck_protocol::{Evidence, Finding};
use hostcheck_runners::CoverageFloor;

use crate::check_error::CheckError;
use crate::checks::changed_source::text;
use crate::findings::{cite, interruption, some_of, with_output};
use crate::inherited::{Restoration, changed_files, known_roles, roles};
use crate::runs::{ProjectRun, Request, TreeRun};
use crate::unit::Unit;

/// A file that names neither coverage nor one of these sets no floor, and is not worth a run.
const TOOLS: [&str; 7] = ["cov", "nyc", "nycrc", "c8", "c8rc", "tap", "taprc"];
const LABEL: &str = "base's coverage floor";

pub(super) fn judge(unit: &Unit<'_>) -> Result<Option<Evidence>, CheckError> {
    let (context, suites) = (&unit.context, unit.suites());
    let Some(restoration) = coverage_settings(unit)? else {
        return Ok(None);
    };
    // A suite that fails as the unit has it is for `run_tests` to report.
    let own = suites.run(suites.own_request()?)?;
    let tree = context.revision.with(&restoration.overlay)?;
    let mut projects = tree.still_has(&context.origin()?.projects)?;
    projects.retain(|project| own.of(&project.id()).is_some_and(ProjectRun::is_clean));
    let request = Request {
        label: LABEL,
        tree: &tree,
        projects: &projects,
        floor: CoverageFloor::Enforced,
    };
    let enforced = suites.run(request)?;
    let mut evidence = Evidence::pass("");
    for run in &enforced.projects {
        if let Some(open) = interruption(run.command()) {
            evidence = open
                .during("under the base's coverage settings")
                .into_evidence();
        } else if run.failed_as_a_whole() && misses_the_floor(unit, request, run)? {
            let message = format!(
                "the unit's tests miss the base's coverage floor, which it loosened in {}; test the new code",
                some_of(&restoration.paths)
            );
            let finding = with_output(Finding::blocking("coverage-floor", message), run.command());
            evidence = Evidence::fail("the base's coverage floor is missed").with_finding(finding);
            evidence.changes = restoration.to_review(context)?;
            break;
        }
    }
    cite(&mut evidence, LABEL, &enforced.projects);
    Ok(Some(evidence))
}

/// Whether the floor alone fails `run`, though the base meets it.
fn misses_the_floor(
    unit: &Unit<'_>,
    request: Request<'_>,
    run: &ProjectRun,
) -> Result<bool, CheckError> {
    let (suites, project) = (unit.suites(), run.project.id());
    let waived = Request {
        floor: CoverageFloor::Waived,
        ..request
    };
    let is_clean = |run: &TreeRun| run.of(&project).is_some_and(ProjectRun::is_clean);
    Ok(is_clean(&*suites.run(waived)?) && is_clean(&*suites.fresh_base()?))
}

/// Undoes the unit's changes to the files that may configure coverage, if it made any.
fn coverage_settings(unit: &Unit<'_>) -> Result<Option<Restoration>, CheckError> {
    let context = &unit.context;
    let trees = [&context.origin()?.tree, &context.revision];
    let mut suspects = Vec::new();
    for change in &context.origin()?.changes {
        let path = change.path.to_string();
        let mut texts = vec![path.clone()];
        for (tree, entry) in trees.iter().zip([change.old, change.new]) {
            texts.extend(text(&tree.git, entry)?.ok());
        }
        if texts.iter().any(|text| speaks_of_coverage(text)) {
            suspects.push(path);
        }
    }
    if suspects.is_empty() {
        return Ok(None);
    }
    let known = known_roles(context, None)?;
    let roles = roles(context, &known)?;
    let changed = changed_files(context, &roles, Purpose::Tests)?;
    let settings = changed.iter().filter(|file| {
        matches!(file.decision.role, FileRole::Config | FileRole::Manifest)
            && suspects.contains(&file.path)
    });
    let restoration = Restoration::new(context, &roles, Purpose::Tests, settings)?;
    Ok((!restoration.paths.is_empty()).then_some(restoration))
}

fn speaks_of_coverage(text: &str) -> bool {
    let mut words = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .map(str::to_ascii_lowercase);
    words.any(|word| word.contains("coverage") || TOOLS.contains(&word.as_str()))
}
