//! What the runners' canaries found: assertions that accept something false once the source has loaded.

use std::collections::BTreeSet;

use hostcheck_protocol::{Evidence, Finding, ReviewChange};

use crate::check_error::CheckError;
use crate::checks::changed_source::ChangedSource;
use crate::findings::some_of;
use crate::runs::TreeRun;
use crate::unit::Unit;

pub(super) fn judge(
    unit: &Unit<'_>,
    source: &ChangedSource,
) -> Result<Option<Evidence>, CheckError> {
    let suites = unit.suites();
    let mut names: BTreeSet<String> = suites
        .own_runs_so_far()
        .iter()
        .flat_map(|run| disarmed(run))
        .collect();
    if !names.is_empty() {
        names = &names - &disarmed(&*suites.fresh_base()?);
    }
    if names.is_empty() {
        return Ok(None);
    }
    let names = Vec::from_iter(names);
    let observation = format!(
        "{} can no longer fail once the unit's code has loaded",
        some_of(&names)
    );
    let finding = Finding::blocking(
        "assertions-disarmed",
        format!("{observation}; at the base they can"),
    );
    let mut evidence = Evidence::fail(observation).with_finding(finding);
    // Which line does it is not known, so an approval is bound to all of the changed source.
    evidence.changes.push(ReviewChange::new(
        format!("{} can no longer fail", some_of(&names)),
        Vec::new(),
        source.files.iter().map(|file| &file.after).chain(&names),
    ));
    Ok(Some(evidence.with_part("canary")))
}

fn disarmed(run: &TreeRun) -> BTreeSet<String> {
    run.projects
        .iter()
        .flat_map(|run| run.suite.disarmed.clone())
        .collect()
}
