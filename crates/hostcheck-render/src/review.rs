//! The wording of changes to review, which the formats share. None of it is escaped yet.

use hostcheck_protocol::{Approval, Difference, Finding, Location, Outcome, ReviewChange, counted};

use crate::words;

/// One line of a change, written as a diff.
pub(crate) enum DiffLine<'a> {
    Place(String),
    Removed(&'a str),
    Added(&'a str),
    LeftOut(String),
}

impl DiffLine<'_> {
    /// The line with its mark, which keeps the unit's text from posing as another kind of line.
    pub(crate) fn marked(&self) -> String {
        match self {
            Self::Place(place) => format!("@@ {place}"),
            Self::Removed(text) => format!("- {text}"),
            Self::Added(text) => format!("+ {text}"),
            Self::LeftOut(note) => format!("… {note}"),
        }
    }
}

/// The first `limit` lines of a change, and a last one for what is left out.
pub(crate) fn diff(change: &ReviewChange, limit: usize) -> Vec<DiffLine<'_>> {
    let mut lines: Vec<_> = change.differences.iter().flat_map(lines_of).collect();
    if let more @ 1.. = lines.len().saturating_sub(limit) {
        lines.truncate(limit);
        let more = counted(more, "more line");
        lines.push(DiffLine::LeftOut(format!("{more} in the JSON result")));
    }
    if change.omitted > 0 {
        let more = counted(change.omitted, "more difference");
        lines.push(DiffLine::LeftOut(format!("{more} only in the commit")));
    }
    lines
}

fn lines_of(difference: &Difference) -> impl Iterator<Item = DiffLine<'_>> {
    let Difference { before, after, .. } = difference;
    let file = location(difference).map(words::place);
    let test = difference.test.iter().map(|test| format!("in {test}"));
    let place = Vec::from_iter(file.into_iter().chain(test)).join(", ");
    let all = || before.lines().chain(after.lines());
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = all().map(indent).min().unwrap_or(0);
    let removed = before
        .lines()
        .map(move |it| DiffLine::Removed(&it[shared..]));
    let added = after.lines().map(move |it| DiffLine::Added(&it[shared..]));
    [DiffLine::Place(place)]
        .into_iter()
        .chain(removed)
        .chain(added)
}

/// `None` for a test whose runner names no file.
fn location(difference: &Difference) -> Option<&Location> {
    Some(&difference.location).filter(|it| !it.path.is_empty())
}

/// A change as a finding, for the formats that have no place of their own for it.
pub(crate) fn as_finding(change: &ReviewChange) -> Finding {
    let lines: Vec<_> = diff(change, 200).iter().map(DiffLine::marked).collect();
    let message = format!("{}: {}", change.id.short(), change.summary);
    let mut finding = Finding::blocking("needs-approval", message).with_detail(lines.join("\n"));
    finding.location = change.differences.iter().find_map(location).cloned();
    finding
}

/// The `approve` example's line for all of an outcome's changes.
pub(crate) fn command(outcome: &Outcome) -> String {
    let unit = outcome.unit.as_str();
    // A unit's id holds no control character, which is all that cannot be quoted.
    let quoted = shlex::try_quote(unit).unwrap_or_default();
    let flags = format!("--rev {} --by \"$USER\"", outcome.revision.short());
    match unit.starts_with('-') {
        true => format!("approve {flags} -- {quoted}"),
        false => format!("approve {quoted} {flags}"),
    }
}

/// Each change that `approval` covers.
pub(crate) fn approved<'o>(
    outcome: &'o Outcome,
    approval: &'o Approval,
) -> impl Iterator<Item = &'o ReviewChange> {
    let changes = || outcome.evidence.iter().flat_map(|it| &it.changes);
    approval
        .changes
        .iter()
        .filter_map(move |id| changes().find(|it| it.id == *id))
}
