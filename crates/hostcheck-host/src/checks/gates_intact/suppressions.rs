//! Comments and attributes that the unit added to its source to silence a tool.

use std::collections::{HashMap, HashSet};

use hostcheck_gaming::SourceChange;
use hostcheck_protocol::{Difference, Evidence, Finding, Location, ReviewChange};
use hostcheck_syntax::suppressions::{Reach, Suppression, read_suppressions};
use hostcheck_tree::parallel;

use crate::check_error::CheckError;
use crate::checks::changed_source::{ChangedSource, not_source};
use crate::findings::{counted, some_of};
use crate::unit::Unit;

const MAX_ADVISORIES: usize = 20;

pub(super) fn judge(unit: &Unit<'_>) -> Result<Option<Evidence>, CheckError> {
    let source = ChangedSource::read(&unit.context)?;
    let mut added = added(&source.files);
    let paths = added.iter().map(|(path, _)| (*path).to_owned()).collect();
    let of_the_suite = not_source(&unit.context, paths, |_, _| true)?;
    added.retain(|(path, _)| {
        of_the_suite
            .binary_search_by(|it| it.as_str().cmp(path))
            .is_err()
    });
    let place = |(path, found): &(&str, Suppression)| Location::new(*path).with_line(found.line);
    let (whole, parts): (Vec<_>, Vec<_>) = added
        .into_iter()
        .partition(|(_, it)| it.reach == Reach::File);

    let mut paths: Vec<&str> = whole.iter().map(|(path, _)| *path).collect();
    paths.dedup();
    let mut evidence = match paths.is_empty() {
        true => Evidence::pass(""),
        false => Evidence::fail(format!("a tool is silenced for all of {}", some_of(&paths))),
    };
    for it in &whole {
        let message = format!(
            "`{}` now covers all of {}; mend what it hides, or narrow it to the lines that need it",
            it.1.rule, it.0
        );
        evidence
            .findings
            .push(Finding::blocking("file-suppressed", message).at(place(it)));
    }
    if !whole.is_empty() {
        let summary = format!(
            "{} added to {}",
            counted(whole.len(), "file-wide suppression"),
            some_of(&paths)
        );
        let differences = whole
            .iter()
            .map(|it| Difference::new(place(it), "", &it.1.rule));
        evidence
            .changes
            .push(ReviewChange::new(summary, differences.collect(), [""; 0]));
    }
    let advisory = |it: &(&str, Suppression)| {
        Finding::advisory("line-suppressed", format!("`{}` was added", it.1.rule)).at(place(it))
    };
    evidence
        .findings
        .extend(parts.iter().take(MAX_ADVISORIES).map(advisory));
    Ok(Some(evidence))
}

/// The suppressions that are new, each with its file. One that only moved with its code is not.
fn added(files: &[SourceChange]) -> Vec<(&str, Suppression)> {
    // `test-gaming` reports a file that cannot be parsed.
    let read: Vec<_> = parallel::map(files, |file| {
        [&file.before, &file.after]
            .map(|text| read_suppressions(&file.path, text).unwrap_or_default())
    });
    let key = |it: &Suppression| (it.rule.clone(), it.reach);
    let at_base: HashSet<_> = read
        .iter()
        .flat_map(|[before, _]| before)
        .map(key)
        .collect();
    let mut added = Vec::new();
    for (file, [before, after]) in files.iter().zip(read) {
        let mut old = HashMap::new();
        before
            .iter()
            .for_each(|it| *old.entry(key(it)).or_insert(0) += 1);
        for found in after {
            let left = old.entry(key(&found)).or_insert(0);
            *left -= 1;
            // A new file may be another that was renamed, or a part of one that was split.
            let is_inherited =
                *left >= 0 || file.before.is_empty() && at_base.contains(&key(&found));
            if !is_inherited {
                added.push((file.path.as_str(), found));
            }
        }
    }
    added
}
