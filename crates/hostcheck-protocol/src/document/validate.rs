//! Rules that several documents share.

use std::collections::HashSet;

use super::DocumentProblem;
use crate::RepoPath;
use crate::id::id_fault;

/// A broken rule is its place in the document and the problem.
pub(super) type Checked = Result<(), (String, DocumentProblem)>;

pub(super) fn invalid(place: impl Into<String>, message: impl Into<String>) -> Checked {
    Err((place.into(), DocumentProblem::Invalid(message.into())))
}

pub(super) fn name(place: &str, name: &str) -> Checked {
    id_fault(name).map_or(Ok(()), |fault| invalid(place, format!("{fault}: {name:?}")))
}

/// Checks the names of a list's items. `field` is the name's key with its dot, or empty.
pub(super) fn distinct_names<'a>(
    list: &str,
    field: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Checked {
    let mut seen = HashSet::new();
    for (index, item) in names.into_iter().enumerate() {
        let place = format!("{list}[{index}]{field}");
        name(&place, item)?;
        if !seen.insert(item) {
            return Err((place, DocumentProblem::Duplicate(item.to_owned())));
        }
    }
    Ok(())
}

pub(super) fn path(place: &str, path: &RepoPath) -> Checked {
    path.fault().map_or(Ok(()), |fault| {
        invalid(place, format!("{:?} is refused: {fault}", path.as_str()))
    })
}

pub(super) fn paths(list: &str, paths: &[RepoPath]) -> Checked {
    paths
        .iter()
        .enumerate()
        .try_for_each(|(index, item)| path(&format!("{list}[{index}]"), item))
}

pub(super) fn at_most(list: &str, count: usize, limit: usize) -> Checked {
    if count > limit {
        return invalid(
            list,
            format!("{count} items are more than the limit of {limit}"),
        );
    }
    Ok(())
}
