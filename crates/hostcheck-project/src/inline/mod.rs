//! Tests that live inside source files.
//!
//! To run the base's suite against a unit's source, test files are simply copied from the base. An
//! inline test shares its file with the code that it tests, so [`restore`] edits that file: the
//! production code stays the unit's, and the tests become the base's.

mod edits;
mod python;
mod rust;

use std::collections::{BTreeMap, BTreeSet};

use hostcheck_syntax::suite::{CodeKind, SuiteFile, TestName, TestPair, UnreadableFile};
use hostcheck_tree::{Files, ReadError};

pub use rust::feeds_doctests;

/// Says whether a test stays as the unit left it.
pub type IsExempt<'a> = &'a dyn Fn(&TestName) -> bool;

/// Says which test of the unit's files is which test of the base's.
pub type PairTests = fn(&[SuiteFile], &[SuiteFile]) -> Vec<TestPair>;

/// The content to write at each path, or `None` to remove the file.
type Writes = BTreeMap<String, Option<Vec<u8>>>;

/// Production code that behaves differently under test, and did not at the base.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestOnlyCode {
    /// The unit's file.
    pub path: String,
    /// The line, from 1.
    pub line: u32,
    /// The condition, and the start of what depends on it.
    pub text: String,
}

/// What puts the base's inline tests back into the unit's tree.
#[derive(Clone, Debug, Default)]
pub struct InlineTests {
    /// The files to write, or with `None` to remove. Empty if the unit left the inline tests alone.
    pub files: Vec<(String, Option<Vec<u8>>)>,
    /// The code that tests now see differently from users.
    pub test_only_code: Vec<TestOnlyCode>,
    /// The files that were left as they are because they could not be parsed.
    pub unreadable: Vec<UnreadableFile>,
    /// The files that can hold inline tests and differ from the base, as the base has them.
    pub base_files: Vec<SuiteFile>,
    /// The same files after the writes. A test that moved with its code runs under a new name,
    /// which a comparison of these with `base_files` gives.
    pub restored_files: Vec<SuiteFile>,
}

/// The kinds of source file that can hold tests.
#[derive(Clone, Copy, PartialEq, Eq)]
enum InlineFormat {
    Markdown,
    Python,
    Rust,
}

impl InlineFormat {
    fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "md" => Some(Self::Markdown),
            "py" => Some(Self::Python),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}

/// Restores the base's inline tests, test-only items and modules, and doctests, and removes those
/// that the unit added.
///
/// `changed` lists the changed source files. A test that moved with its code is restored where it
/// now is.
pub fn restore(
    changed: &[&str],
    base: &Files,
    unit: &Files,
    is_exempt: IsExempt<'_>,
    pair: PairTests,
) -> Result<InlineTests, ReadError> {
    let changed_in = |format: InlineFormat| -> Vec<&str> {
        changed
            .iter()
            .copied()
            .filter(|path| InlineFormat::of(path) == Some(format))
            .collect()
    };
    let mut inline = InlineTests::default();
    let test_only = rust::restore(
        &changed_in(InlineFormat::Rust),
        base,
        unit,
        is_exempt,
        pair,
        &mut inline,
    )?;
    python::restore(
        &changed_in(InlineFormat::Python),
        base,
        unit,
        is_exempt,
        &mut inline,
    )?;
    for path in changed_in(InlineFormat::Markdown) {
        if let Some(text) = rust::restore_markdown(path, base, unit, is_exempt)? {
            inline.files.push((path.to_owned(), Some(text)));
        }
    }
    inline.files.sort();

    let written: BTreeMap<_, _> = inline
        .files
        .iter()
        .map(|(path, bytes)| (path.as_str(), bytes))
        .collect();
    let code = [InlineFormat::Rust, InlineFormat::Python]
        .into_iter()
        .flat_map(changed_in);
    for path in code.chain(written.keys().copied()).collect::<BTreeSet<_>>() {
        let kind = if test_only.contains(path) {
            CodeKind::Test
        } else {
            CodeKind::Production
        };
        let file = |bytes| SuiteFile::new(path, bytes, kind);
        let restored = match written.get(path) {
            Some(&bytes) => bytes.clone(),
            None => unit.read(path)?,
        };
        inline.base_files.extend(base.read(path)?.map(file));
        inline.restored_files.extend(restored.map(file));
    }
    Ok(inline)
}

/// Those of the changed source files that can hold tests, as the base and the unit have them.
pub fn suite_files(
    changed: &[&str],
    base: &Files,
    unit: &Files,
) -> Result<[Vec<SuiteFile>; 2], ReadError> {
    let mut sides = [Vec::new(), Vec::new()];
    for &path in changed {
        // A file is read alike on both sides, or its helpers would seem to have come or gone.
        let in_either = |holds: fn(&Files, &str) -> Result<bool, ReadError>| {
            Ok::<_, ReadError>(holds(base, path)? || holds(unit, path)?)
        };
        let kind = match InlineFormat::of(path) {
            Some(InlineFormat::Rust) if in_either(rust::is_test_only)? => CodeKind::Test,
            Some(InlineFormat::Markdown) if !in_either(feeds_doctests)? => continue,
            Some(_) => CodeKind::Production,
            None => continue,
        };
        for (files, tree) in sides.iter_mut().zip([base, unit]) {
            files.extend(
                tree.read(path)?
                    .map(|bytes| SuiteFile::new(path, bytes, kind)),
            );
        }
    }
    Ok(sides)
}
