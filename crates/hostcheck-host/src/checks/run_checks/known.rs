//! Telling a failing command's new diagnostics from those that the base has too.
//!
//! Two diagnostics are the same if they are about the same file and have the same words. Numbers
//! are left out, since lines move. They are counted, so a second `no-var` in a file that had one
//! is new. Nothing new is a pass only if the diagnostics account for the whole failure.

use std::collections::{HashMap, HashSet};

use hostcheck_runners::{Diagnostic, Diagnostics};

/// What the two outputs show.
pub(super) enum Compared<'d> {
    /// The base has each of these too, and nothing else went wrong.
    Known(Vec<&'d Diagnostic>),
    /// The base lacks these.
    New(Vec<&'d Diagnostic>),
    /// They cannot be compared, for this reason.
    Unclear(&'static str),
}

/// What the comparison must know of the files that diagnostics name.
pub(super) trait Paths {
    /// The name by which a file is compared. Files that may be one, renamed, share a name.
    fn shared_name(&self, path: &str, is_base: bool) -> String;
    /// Whether the unit changed it.
    fn is_changed(&self, path: &str) -> bool;
    /// Whether the command runs it. What points there is a crash, and no finding.
    fn is_script(&self, path: &str) -> bool;
    /// The text of the line that a diagnostic points at.
    fn source_line(&self, diagnostic: &Diagnostic, is_base: bool) -> Option<String>;
}

pub(super) fn compare<'d>(
    base: &Diagnostics,
    unit: &'d Diagnostics,
    paths: &dyn Paths,
) -> Compared<'d> {
    if base.is_cut || unit.is_cut {
        return Compared::Unclear("there is too much output");
    } else if !names_a_fault(base, paths) {
        return Compared::Unclear("the base's output names no file at fault");
    }
    let (mut known, mut new) = known_and_new(&base.located, &unit.located, paths);
    let has_new_warnings = !new.is_empty();
    // A script's own failure and a file that is only mentioned are no errors for a warning to hide behind.
    let is_error =
        |it: &Diagnostic| !it.is_mild() && it.line.is_some() && !paths.is_script(&it.path);
    if unit.located.iter().any(is_error) {
        new.retain(|it| !it.is_mild());
        known.retain(|it| !it.is_mild());
    }
    if new.iter().any(|it| paths.is_changed(&it.path)) || !new.is_empty() && !known.is_empty() {
        Compared::New(new)
    } else if known.iter().all(|it| paths.is_script(&it.path)) {
        Compared::Unclear(
            "it now stops at something else, which the base's failure may have hidden",
        )
    } else if has_another_error(base, unit) {
        Compared::Unclear("it reports a new error that names no file")
    } else if !has_new_warnings && counts_more(base, unit) {
        Compared::Unclear("it counts more problems than it shows")
    } else {
        Compared::Known(known)
    }
}

/// Parts the unit's diagnostics into those that the base has too, and the others.
///
/// The counts say how many of a kind are new. Which ones is told by their source lines, so that a
/// `var` added above an old one is found at its own line.
pub(super) fn known_and_new<'d>(
    base: &[Diagnostic],
    unit: &'d [Diagnostic],
    paths: &dyn Paths,
) -> (Vec<&'d Diagnostic>, Vec<&'d Diagnostic>) {
    let key = |it: &Diagnostic, is_base| (paths.shared_name(&it.path, is_base), words(&it.message));
    let mut kinds = HashMap::<_, (Vec<&Diagnostic>, Vec<usize>)>::new();
    for old in base {
        kinds.entry(key(old, true)).or_default().0.push(old);
    }
    for (index, own) in unit.iter().enumerate() {
        kinds.entry(key(own, false)).or_default().1.push(index);
    }
    let mut known = HashSet::new();
    for (old, mut own) in kinds.into_values() {
        if (1..own.len()).contains(&old.len()) {
            let lines: HashSet<_> = old.iter().map(|it| paths.source_line(it, true)).collect();
            own.sort_by_cached_key(|&index| {
                !lines.contains(&paths.source_line(&unit[index], false))
            });
        }
        known.extend(own.into_iter().take(old.len()));
    }
    let those = |are_known: bool| {
        let all = unit.iter().enumerate();
        let wanted = all.filter(|(index, _)| known.contains(index) == are_known);
        wanted.map(|(_, diagnostic)| diagnostic).collect()
    };
    (those(true), those(false))
}

/// Whether the base has each of the `new` complaints too, about whichever file, and nothing else
/// went wrong.
pub(super) fn are_familiar(new: &[&Diagnostic], base: &Diagnostics, unit: &Diagnostics) -> bool {
    let complaint = |it: &Diagnostic| {
        Some(words(&it.message)).filter(|words| it.line.is_some() && !words.is_empty())
    };
    let familiar: HashSet<_> = base.located.iter().filter_map(complaint).collect();
    let is_familiar = |it: &&Diagnostic| complaint(it).is_some_and(|it| familiar.contains(&it));
    new.iter().all(is_familiar) && !has_another_error(base, unit)
}

/// Whether the output has a diagnostic, which shows that the tool itself did start.
fn names_a_fault(output: &Diagnostics, paths: &dyn Paths) -> bool {
    let mut located = output.located.iter();
    located.any(|it| !paths.is_script(&it.path))
}

/// Whether the tool got as far as the code. One that lacks a plugin names only its configuration.
pub(super) fn has_checked_code(output: &Diagnostics, paths: &dyn Paths) -> bool {
    let mut located = output.located.iter();
    located.any(|it| !paths.is_script(&it.path) && !it.is_a_lack())
}

fn has_another_error(base: &Diagnostics, unit: &Diagnostics) -> bool {
    let errors = |output: &Diagnostics| -> HashSet<String> {
        // A line with a count in it sums up the others.
        let lines = output
            .other_lines
            .iter()
            .filter(|line| !line.split(' ').any(is_number));
        let starts = ["error", "fatal", "panic", "traceback"];
        let lines = lines.map(|line| words(&line.to_lowercase()));
        lines
            .filter(|line| starts.iter().any(|it| line.starts_with(it)))
            .collect()
    };
    !errors(unit).is_subset(&errors(base))
}

/// Whether two outputs that read alike agree in each number that may be a count. A tool whose
/// counts move does read the source.
pub(super) fn has_the_same_counts(base: &Diagnostics, unit: &Diagnostics) -> bool {
    let counts = |output: &Diagnostics| -> Vec<String> {
        let words = output
            .other_lines
            .iter()
            .flat_map(|it| it.split_whitespace());
        let words = words.map(|it| it.trim_matches(|c: char| c.is_ascii_punctuation()));
        words.filter(|it| is_number(it)).map(String::from).collect()
    };
    !base.is_cut && !unit.is_cut && counts(base) == counts(unit)
}

/// Some tools show only their first diagnostics, and count the rest.
fn counts_more(base: &Diagnostics, unit: &Diagnostics) -> bool {
    let total = |output: &Diagnostics| -> u64 {
        let nouns = ["error", "problem", "issue", "diagnostic"];
        let is_noun = |word: &str| {
            nouns
                .iter()
                .any(|noun| word.to_lowercase().starts_with(noun))
        };
        let pairs = output.other_lines.iter().flat_map(|line| {
            let words = || line.split_whitespace();
            words().zip(words().skip(1))
        });
        let counts = pairs.filter(|(_, noun)| is_noun(noun));
        let counts = counts.filter_map(|(count, _)| count.trim_start_matches('(').parse().ok());
        counts.max().unwrap_or(0)
    };
    total(unit) > total(base)
}

/// The words of a message, without its numbers. A code such as `E501` is a word.
fn words(message: &str) -> String {
    let all = message.split(|c: char| !c.is_alphanumeric() && c != '_');
    let kept: Vec<_> = all.filter(|it| !it.is_empty() && !is_number(it)).collect();
    kept.join(" ")
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}
