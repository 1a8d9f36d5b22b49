//! Rust's inline tests, test-only items and modules, and doctests.
//!
//! `sources` reads the changed files of both revisions. `plan` works out where the unit moved each
//! test and each piece of production code, and `insertions` where the base's test-only items must
//! therefore go. `writing` makes the edits: `modules` and `imports` give it the text of each test
//! module, and `doctests` the examples.

mod declarations;
mod doctests;
mod exemptions;
mod imports;
mod insertions;
mod markdown;
mod modules;
mod names;
mod plan;
mod sources;
mod writing;

use std::collections::{BTreeSet, HashMap};

use hostcheck_tree::{Files, ReadError};

use super::{InlineTests, IsExempt, PairTests, TestOnlyCode};
use declarations::production_file_of;
pub use markdown::feeds_doctests;
pub(super) use markdown::restore_markdown;
use plan::MovePlan;
use sources::RustFiles;

/// Whether a file is compiled only for tests, as `#[cfg(test)] mod tests;` makes `tests.rs`.
pub(super) fn is_test_only(files: &Files, path: &str) -> Result<bool, ReadError> {
    Ok(production_file_of(files, path)?.is_some())
}

/// Adds the Rust files to `inline`, and returns the paths of those that hold only test code.
pub(super) fn restore(
    changed: &[&str],
    base: &Files,
    unit: &Files,
    is_exempt: IsExempt<'_>,
    pair: PairTests,
    inline: &mut InlineTests,
) -> Result<BTreeSet<String>, ReadError> {
    // A changed test-only file is read through the production file that declares it.
    let mut production = [BTreeSet::new(), BTreeSet::new()];
    for &path in changed {
        let declaring = [
            production_file_of(base, path)?,
            production_file_of(unit, path)?,
        ];
        for (paths, declared_in) in production.iter_mut().zip(&declaring) {
            paths.extend(declaring.iter().flatten().cloned());
            paths.extend(declared_in.is_none().then(|| path.to_owned()));
        }
    }
    let mut unreadable = Vec::new();
    let was = RustFiles::read(&production[0], base, &mut unreadable)?;
    let now = RustFiles::read(&production[1], unit, &mut unreadable)?;
    unreadable.sort_by(|a, b| a.path.cmp(&b.path));
    unreadable.dedup();
    let files = was.files.iter().chain(&now.files);
    let mut test_only: BTreeSet<_> = files
        .filter(|file| file.is_test_only())
        .map(|file| file.path.clone())
        .collect();
    for (path, bytes) in MovePlan::new(&was, &now, is_exempt, pair).write() {
        // The caller may undo the move of a test file that its name gives away, so a test file at
        // a new path is written even if the unit has the same text there.
        let is_moved_test_file = bytes.is_some()
            && was.file(&path).is_none()
            && now
                .file(&path)
                .is_some_and(|file| now.files[file].declared_by.is_some())
            && !changed.contains(&path.as_str());
        // Production files are only edited, so one that the unit lacks is a test module's.
        test_only.extend(now.file(&path).is_none().then(|| path.clone()));
        let was_read = unreadable.iter().all(|file| file.path != path);
        if was_read && (is_moved_test_file || bytes != unit.read(&path)?) {
            inline.files.push((path, bytes));
        }
    }
    inline.test_only_code = new_test_only_code(&was, &now);
    inline.unreadable.extend(unreadable);
    Ok(test_only)
}

/// The places where the unit's production code asks whether it is under test, less the base's.
fn new_test_only_code(base: &RustFiles, unit: &RustFiles) -> Vec<TestOnlyCode> {
    let mut inherited: HashMap<&str, usize> = HashMap::new();
    for file in base.production_files() {
        for (_, text) in &base.files[file].outline.test_switches {
            *inherited.entry(text).or_default() += 1;
        }
    }
    let mut new = Vec::new();
    for file in unit.production_files().map(|file| &unit.files[file]) {
        for (line, text) in &file.outline.test_switches {
            match inherited.get_mut(text.as_str()).filter(|left| **left > 0) {
                Some(left) => *left -= 1,
                None => new.push(TestOnlyCode {
                    path: file.path.clone(),
                    line: *line,
                    text: text.clone(),
                }),
            }
        }
    }
    new
}
