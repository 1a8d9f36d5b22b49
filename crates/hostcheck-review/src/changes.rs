//! The changes to review: differences grouped by cause, and bound to the tests that they concern.

use hostcheck_protocol::{ReviewChange, some_of};
use hostcheck_syntax::suite::TestName;

use crate::align::Sides;
use crate::cause::{Cause, Group, group};
use crate::concern::{Concern, Fate};
use crate::file::UnitText;
use crate::renames::{Declared, Renames};
use crate::shown::select;

/// Groups what the unit changed about its suite, as far as it bears on `concerns`. `passed` are
/// the tests that passed as inherited.
///
/// There are none where the suite did not change in a way that could explain the concerns.
pub fn changes(unit: &UnitText, concerns: &[Concern], passed: &[TestName]) -> Vec<ReviewChange> {
    let sides = Sides::new(&unit.suite);
    let parts = sides.parts();
    let renames = Renames::find(&Declared::new(&unit.source), &parts);
    let shown = select(&sides, &parts, &renames, concerns, passed);
    let groups = group(shown, &renames, concerns, unit.source.len() == 1);
    let change = |group: Group| {
        let about = group.concerns.iter().map(|position| &concerns[*position]);
        let mut bound: Vec<_> = about
            .map(|it| format!("{:?} {}", it.fate, subject(it)))
            .collect();
        bound.sort();
        ReviewChange::new(summary(&group, concerns), group.differences, bound)
    };
    groups.into_iter().map(change).collect()
}

fn subject(concern: &Concern) -> String {
    let test = concern.test.as_ref();
    test.map_or_else(|| concern.file.clone(), TestName::qualified)
}

fn summary(group: &Group, concerns: &[Concern]) -> String {
    let about = group
        .concerns
        .iter()
        .filter_map(|it| concerns[*it].test.as_ref());
    let mut tests: Vec<_> = about.collect();
    tests.sort();
    tests.dedup();
    let mut files: Vec<_> = group
        .differences
        .iter()
        .map(|it| &it.location.path)
        // Some runners do not say which file a test is in.
        .filter(|path| !path.is_empty())
        .collect();
    files.sort();
    files.dedup();
    let files = match files.is_empty() {
        true => "the suite".to_owned(),
        false => some_of(&files),
    };
    let (tests, ending) = match tests[..] {
        [] if matches!(group.cause, Cause::Rename(..)) => (files.clone(), ""),
        [] => return format!("{files} changed"),
        [only] => (format!("the test \"{only}\""), "s"),
        _ => (format!("{} tests", tests.len()), ""),
    };
    let stops = |position: &usize| concerns[*position].fate == Fate::Stops;
    match &group.cause {
        Cause::Rename(old, new) => format!("`{old}` was renamed to `{new}`, for {tests}"),
        Cause::Expectations => format!("{tests} changed in {files}, and fail{ending} as inherited"),
        Cause::Losses => {
            format!("{tests} check{ending} less, or no longer run{ending}, in {files}")
        }
        Cause::Support if group.concerns.iter().all(stops) => {
            format!("{files} changed, and {tests} no longer run{ending}")
        }
        Cause::Support => format!("{files} changed, without which {tests} fail{ending}"),
    }
}
