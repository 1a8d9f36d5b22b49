//! Trying a changed file whose role is uncertain in its other role.
//!
//! A module that only tests import may be their helper, or the code that they test. A helper that is
//! left as the unit wrote it can hide a regression. So can tested code that is put back as the base
//! had it. Where a wrong guess could matter, the suite runs again with the guess reversed, and a
//! pass needs both runs to agree.

use std::collections::HashSet;
use std::sync::Arc;

use hostcheck_git::Overlay;
use hostcheck_project::FileRole;
use hostcheck_project::packages::{FileKind, kind_of};
use hostcheck_protocol::{Finding, Location};
use hostcheck_runners::{Status, TestId};

use super::rules::Rules;
use super::summary::Summary;
use crate::check_error::CheckError;
use crate::findings::{Inconclusive, interruption, some_of};
use crate::inherited::Changed;
use crate::runs::{Request, Suites, TreeRun};

pub(super) const LABEL: &str = "inherited, other role";
/// Each file costs a run of the suite. Past this many, the rest share one.
const MOST_RUNS: usize = 3;

#[derive(Default)]
pub(super) struct Readings {
    pub(super) summary: Summary,
    pub(super) runs: Vec<Arc<TreeRun>>,
}

/// Lists the uncertain roles. `first` is what `request` gave; only if all else `passes` is more run.
pub(super) fn summarise(
    rules: &Rules<'_>,
    suites: Suites<'_>,
    request: Request<'_>,
    [base, first]: [&TreeRun; 2],
    passes: bool,
) -> Result<Readings, CheckError> {
    let changed = rules
        .inherited
        .changed
        .iter()
        .filter(|file| !rules.terms.exempt_files.covers(&file.path));
    // The base's tests cannot import a file that the base lacks.
    let uncertain: Vec<_> = changed
        .clone()
        .filter(|file| !file.decision.is_certain && file.change.old.is_some())
        .collect();
    let mut readings = Readings::default();
    readings
        .summary
        .findings
        .extend(uncertain.iter().map(|file| listing(file)));

    let changed_sources = changed
        .filter(|file| {
            is_source(file) && (kind_of(&file.path) != FileKind::Other || !file.decision.is_certain)
        })
        .count();
    let changed_an_expectation = rules.text_changes().next().is_some();
    // Kept, it could only hide a change to other source. Restored, it could only hide a change that the unit's tests now expect.
    let could_hide = |file: &&Changed<'_>| {
        if is_source(file) {
            changed_sources > 1
        } else {
            changed_an_expectation
        }
    };
    let to_try: Vec<_> = uncertain
        .into_iter()
        .filter(|file| passes && could_hide(file))
        .collect();
    let (singly, together) = to_try.split_at(to_try.len().min(MOST_RUNS - 1));
    // A test that the unit mended fails again once the mended file is put back.
    let failed_before = &first.failures() | &base.failures();
    for files in singly
        .chunks(1)
        .chain([together])
        .filter(|files| !files.is_empty())
    {
        let mut overlay = Overlay::new();
        for file in files {
            overlay.set(
                &file.change.path,
                if is_source(file) {
                    file.change.old
                } else {
                    file.change.new
                },
            );
        }
        let run = suites.run(Request {
            label: LABEL,
            tree: &request.tree.with(&overlay)?,
            ..request
        })?;
        readings
            .summary
            .open
            .extend(disagreement(rules, files, &run, &failed_before));
        readings.runs.push(run);
    }
    Ok(readings)
}

fn is_source(file: &Changed<'_>) -> bool {
    file.decision.role == FileRole::Source
}

fn listing(file: &Changed<'_>) -> Finding {
    let (taken, other) = ("a helper of the tests", "code that they test");
    let (taken, other) = if is_source(file) {
        (other, taken)
    } else {
        (taken, other)
    };
    let message = format!(
        "{} was taken for {taken} ({}), and may be {other}; the manifest's `roles` can settle that",
        file.path, file.decision.reason
    );
    Finding::info("uncertain-role", message).at(Location::new(&file.path).in_base())
}

fn disagreement(
    rules: &Rules<'_>,
    files: &[&Changed<'_>],
    run: &TreeRun,
    failed_before: &HashSet<&TestId>,
) -> Option<Inconclusive> {
    let paths = some_of(&Vec::from_iter(files.iter().map(|file| &file.path)));
    if let Some(open) = run
        .projects
        .iter()
        .find_map(|run| interruption(run.command()))
    {
        return Some(open.during(&format!("with {paths} in the other role")));
    }
    let mut failures = run
        .tests()
        .filter(|test| test.status == Status::Failed)
        .map(|test| &test.id);
    let test =
        failures.find(|test| !failed_before.contains(test) && !rules.is_test_exempt(test))?;
    Some(Inconclusive::new(format!(
        "{paths} may be a helper of the tests or code that they test, and {test} passes in one case and fails in the other; list it under `support` or `source` in the manifest's `roles`"
    )))
}
