//! A command's new diagnostics as findings, each at its file and line.

use std::collections::HashSet;

use hostcheck_protocol::{Evidence, Finding, Location};
use hostcheck_runners::Diagnostic;
use hostcheck_tree::Files;

use super::known::{Paths, known_and_new};

const MAX_LISTED: usize = 200;

/// The new diagnostics of a command that failed as a whole. No verdict rests on them, so where a
/// line of output may be something else, such as progress, it is left out.
pub(super) fn worth_marking<'d>(
    base: &[Diagnostic],
    unit: &'d [Diagnostic],
    paths: &dyn Paths,
    files: &Files,
) -> Vec<&'d Diagnostic> {
    // How much a line looks like the reason for a failure. Only the likeliest kind is kept.
    let weight = |it: &Diagnostic| match it.line {
        Some(_) => (true, !it.message.is_empty(), !it.is_mild()),
        None => (false, false, false),
    };
    let (_, mut new) = known_and_new(base, unit, paths);
    new.retain(|it| {
        let is_at_fault = || paths.is_changed(&it.path) && !paths.is_script(&it.path);
        files.contains(&it.path) && (it.line.is_some() || is_at_fault())
    });
    let likeliest = new.iter().map(|it| weight(it)).max();
    let mut seen = HashSet::new();
    new.retain(|it| Some(weight(it)) == likeliest && seen.insert((&it.path, it.line, &it.message)));
    new
}

/// Adds a finding for each of the first diagnostics, as `finish` leaves it, and counts the rest.
pub(super) fn list(
    mut evidence: Evidence,
    command: &str,
    new: &[&Diagnostic],
    finish: impl Fn(Finding) -> Finding,
) -> Evidence {
    let finding = |diagnostic: &&Diagnostic| {
        let mut location = Location::new(&diagnostic.path);
        location.line = diagnostic.line;
        let message = match diagnostic.message.as_str() {
            "" => format!("`{command}` names this file"),
            message => message.to_owned(),
        };
        finish(Finding::blocking("new-diagnostic", message).at(location))
    };
    evidence.omitted_findings += new.len().saturating_sub(MAX_LISTED) as u64;
    evidence.with_findings(new.iter().take(MAX_LISTED).map(finding))
}
