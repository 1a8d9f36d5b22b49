//! The analyzer on plain text.

#![cfg(all(
    feature = "go",
    feature = "javascript",
    feature = "python",
    feature = "rust",
    feature = "typescript"
))]

mod answers;
mod bad_input;
mod examples;
mod ordinary;
mod sightings;
mod stubs;

use hostcheck_gaming::{Finding, FindingKind, SourceChange, TestFile, find_gaming};

/// What is found when `cart.<extension>` goes from `before` to `after` under `tests`.
fn findings(extension: &str, before: &str, after: &str, tests: &str) -> Vec<Finding> {
    let source = SourceChange::new(format!("cart.{extension}"), before, after);
    let tests = TestFile::new(format!("cart_test.{extension}"), tests);
    let report = find_gaming(&[source], &[tests]);
    assert_eq!(report.unread, []);
    report.findings
}

/// Asserts the kinds found in each new file, and names every file for which they differ.
fn assert_each(extension: &str, tests: &str, expected: Option<FindingKind>, sources: &[&str]) {
    let is_wrong = |source: &&&str| {
        let mut kinds: Vec<_> = findings(extension, "", source, tests)
            .iter()
            .map(|f| f.kind)
            .collect();
        kinds.dedup();
        kinds != expected.as_slice()
    };
    let wrong: Vec<_> = sources.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "not {expected:?}: {wrong:#?}");
}
