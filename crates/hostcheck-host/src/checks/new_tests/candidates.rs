//! Which of the unit's tests it added or changed.

use std::collections::{HashMap, HashSet};

use hostcheck_project::{FileRole, Roles};
use hostcheck_runners::{Status, TestKind, TestResult};

use crate::check_error::CheckError;
use crate::findings::Places;
use crate::inherited::{Changed, compare_text};
use crate::runs::TreeRun;
use crate::unit::Unit;

/// The passing tests of the unit's own run that may show its change.
pub(super) struct Candidates<'r> {
    /// Those that it added, or whose code it changed.
    pub(super) new: Vec<&'r TestResult>,
    /// Those whose code is the base's, but which changed data or helpers may have changed.
    pub(super) fed: Vec<&'r TestResult>,
}

pub(super) fn candidates<'r>(
    unit: &Unit<'_>,
    own: &'r TreeRun,
    roles: &Roles<'_>,
    changed: &[Changed<'_>],
    places: &Places<'_>,
) -> Result<Candidates<'r>, CheckError> {
    let text = compare_text(&unit.context, roles, changed, |path| {
        own.tests()
            .any(|it| it.kind == TestKind::Declared && it.id.file == path)
    })?;
    let is_as_inherited = text.is_as_inherited();
    let paths: HashSet<&str> = changed.iter().map(|it| it.path.as_str()).collect();
    let passed = own.tests().filter(|test| test.status == Status::Passed);
    let (mut new, others): (Vec<_>, Vec<_>) = passed.partition(|test| {
        let written = places.as_written(&test.id);
        paths.contains(written.file.as_str()) && !is_as_inherited(&written)
    });
    // Text says nothing of data files, or of tests whose runner names no file. The base's run does.
    let mut fed = Vec::new();
    let has_new_data = changed
        .iter()
        .any(|it| it.decision.role == FileRole::Support);
    let others: Vec<_> = others
        .into_iter()
        .filter(|test| has_new_data || test.id.file.is_empty())
        .collect();
    if !others.is_empty() {
        let base = unit.suites().fresh_base()?;
        let at_base: HashMap<_, _> = base.tests().map(|test| (&test.id, test.status)).collect();
        for test in others {
            match at_base.get(&test.id) {
                Some(Status::Passed) => fed.push(test),
                None if base
                    .of(&test.id.project)
                    .is_some_and(|run| run.errors().next().is_none()) =>
                {
                    new.push(test)
                }
                _ => {}
            }
        }
    }
    Ok(Candidates { new, fed })
}
