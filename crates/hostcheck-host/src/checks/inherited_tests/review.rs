//! Turning a refusal into changes that a person can approve.

use std::collections::BTreeSet;

use hostcheck_protocol::ReviewChange;
use hostcheck_review::{Concern, Fate, UnitText, changes};
use hostcheck_runners::{Status, TestId};
use hostcheck_syntax::suite::CodeKind;

use super::rules::{Rules, exempting_files};
use super::summary::Summary;
use crate::check_error::CheckError;
use crate::findings::some_of;
use crate::inherited::changed_text;
use crate::runs::{ProjectRun, TreeRun};

/// Nobody reads more than this, and each must stay in the record.
const MAX_CHANGES: usize = 500;

/// Whether a project's run in the unit's own tree is green, but for what failed at the base too.
pub(super) fn is_green(own: &ProjectRun, base: &TreeRun) -> bool {
    let only_known_failures = || {
        let (known, at_base) = (base.failures(), base.of(&own.project.id()));
        own.reached_its_end()
            && own.reports_trouble()
            && own
                .with_status(Status::Failed)
                .all(|test| known.contains(&test.id))
            && own
                .errors()
                .all(|error| at_base.is_some_and(|it| it.has_error_like(error)))
    };
    own.is_clean() || own.found_no_tests() || only_known_failures()
}

/// The changes that explain all of `summary`'s findings. `passed` passed as inherited.
pub(super) fn changes_behind(
    rules: &Rules<'_>,
    summary: &mut Summary,
    passed: &[&TestId],
) -> Result<Vec<ReviewChange>, CheckError> {
    let (findings, concerns): (Vec<_>, Vec<Concern>) =
        std::mem::take(&mut summary.concerns).into_iter().unzip();
    let text = rules.inherited.text(rules.context)?;
    let passed: Vec<_> = passed
        .iter()
        .map(|id| rules.places.as_written(id))
        .collect();
    let mut found = changes(&text, &concerns, &passed);
    if found.is_empty() || found.len() > MAX_CHANGES {
        return Ok(Vec::new());
    }
    let differences = found.iter().flat_map(|change| &change.differences);
    let (in_tests, elsewhere): (Vec<_>, Vec<_>) = differences.partition(|it| it.test.is_some());
    let [in_tests, elsewhere] = [in_tests, elsewhere]
        .map(|all| BTreeSet::from_iter(all.iter().map(|it| &it.location.path)));
    let support: Vec<String> = elsewhere
        .difference(&in_tests)
        .map(|it| (*it).clone())
        .collect();
    // A test whose own file is unchanged needs only the files around it, and can stay in force.
    for (at, concern) in findings.into_iter().zip(&concerns) {
        let is_untouched = !rules.inherited.restored.contains(&concern.file);
        if let Some(at) = at.filter(|_| {
            concern.fate == Fate::Fails
                && concern.test.is_some()
                && is_untouched
                && !support.is_empty()
        }) {
            summary.findings[at].exemption = Some(exempting_files(&support));
        }
    }
    for (paths, _) in &summary.never_built {
        match never_built(rules, paths)? {
            Some(change) => found.push(change),
            None => return Ok(Vec::new()),
        }
    }
    Ok(found)
}

/// No run speaks for these files, so all that changed in them is shown. `None` where nothing can be.
fn never_built(rules: &Rules<'_>, paths: &[String]) -> Result<Option<ReviewChange>, CheckError> {
    let trees = [&rules.context.origin()?.tree, &rules.context.revision];
    let (mut differences, mut texts) = (Vec::new(), Vec::new());
    for path in paths {
        let file = changed_text(path, trees, CodeKind::Production)?;
        texts.extend(file.after.clone());
        let text = UnitText {
            suite: vec![file],
            source: Vec::new(),
        };
        let shown = changes(&text, &[Concern::of_a_file(path)], &[]);
        if shown.is_empty() {
            return Ok(None);
        }
        differences.extend(shown.into_iter().flat_map(|change| change.differences));
    }
    let summary = format!("{} changed, and no run built that code", some_of(paths));
    Ok(Some(ReviewChange::new(summary, differences, texts)))
}

/// No exemption turns a red suite green, so none is offered for what a run showed.
pub(super) fn drop_useless_exemptions(summary: &mut Summary) {
    let of_runs = summary.findings.iter_mut().filter(|it| it.code != "shrank");
    of_runs.for_each(|finding| finding.exemption = None);
}
