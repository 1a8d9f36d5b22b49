//! Finds source that games its tests, and functions that are only stubs, without running anything.
//!
//! It reads JavaScript, TypeScript, Python, Rust and Go, and judges only what a change added.
//!
//! ```
//! # #[cfg(feature = "python")] {
//! use hostcheck_gaming::{FindingKind, SourceChange, TestFile, find_gaming};
//!
//! let before = "def discount(price, pct):\n    return price - pct * 2\n";
//! let after = "def discount(price, pct):\n    if (price, pct) == (100, 10):\n        return 90\n    return price - pct * 2\n";
//! let tests = "def test_discount():\n    assert discount(100, 10) == 90\n";
//!
//! let report = find_gaming(
//!     &[SourceChange::new("cart.py", before, after)],
//!     &[TestFile::new("test_cart.py", tests)],
//! );
//!
//! assert_eq!(report.findings[0].kind, FindingKind::Answer);
//! assert_eq!(report.findings[0].source.line, 2);
//! # }
//! ```

mod answers;
mod examples;
mod file;
mod finding;
mod operations;
mod program;
mod sightings;
mod suspects;
mod trace;
mod value;

use hostcheck_syntax::code::{Form, is_readable};
use hostcheck_tree::parallel;

use examples::{Example, examples_of};
use file::{Change, File};
pub use finding::{Excerpt, Finding, FindingKind, Report, SourceChange, TestFile};
use program::Program;
use suspects::Suspects;

/// Finds added code that answers one of `tests`, asks whether it is under test, or disarms assertions.
///
/// Give the tests as they were before the change: those that it added may say what they like.
/// Files in other languages are passed over.
pub fn find_gaming(sources: &[SourceChange], tests: &[TestFile]) -> Report {
    let change = Change::read(sources, |_| true);
    let program = Program::of(&change.edited);
    let suspects = Suspects::of(&program, &change.edited);
    let examples = inherited_examples(&change, tests, &suspects);
    let mut findings = answers::answers(&change, &program, &suspects, &examples);
    findings.extend(sightings::added_sightings(&change));
    report(&change, findings)
}

/// Finds added functions that only say that they are not implemented, and are not abstract.
pub fn find_stubs(sources: &[SourceChange]) -> Report {
    let change = Change::read(sources, sightings::may_be_stub);
    report(&change, sightings::stubs(&change))
}

fn inherited_examples(
    change: &Change<'_>,
    tests: &[TestFile],
    suspects: &Suspects<'_>,
) -> Vec<Example> {
    let whole = tests.iter().map(|file| (&file.path, &file.text, false));
    let inline = change
        .sources
        .iter()
        .filter(|file| file.path.ends_with(".rs") && file.before.contains("test]"));
    let files: Vec<_> = whole
        .chain(inline.map(|file| (&file.path, &file.before, true)))
        .collect();
    let found: Vec<Option<Vec<Example>>> = parallel::map(&files, |&(path, text, is_source)| {
        if !is_readable(path) || !suspects.are_named_in(text) {
            return None;
        }
        let file = File::read(path, text).ok()?;
        let tests: Vec<_> = match is_source {
            true => file
                .production()
                .filter(|code| code.form == Form::TestOnly)
                .collect(),
            false => vec![&file.code],
        };
        Some(examples_of(&file, &tests))
    });
    found.into_iter().flatten().flatten().collect()
}

/// One finding for each piece of code, with all the tests that it answers.
fn report(change: &Change<'_>, mut findings: Vec<Finding>) -> Report {
    let place = |finding: &Finding| {
        let source = &finding.source;
        (
            source.path.clone(),
            source.line,
            source.text.clone(),
            finding.kind,
        )
    };
    findings.sort_by_cached_key(place);
    findings.dedup_by(|later, first| {
        let is_same = later.source == first.source;
        if is_same {
            first.tests.append(&mut later.tests);
        }
        is_same
    });
    Report {
        findings,
        unread: change.unread.clone(),
        partly_read: change.partly_read.clone(),
    }
}
