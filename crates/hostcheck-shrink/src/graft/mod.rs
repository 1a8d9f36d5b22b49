//! The unit's source under the base's inline tests and doctests.

mod docstrings;
mod doctests;
mod imports;
mod layout;
mod modules;
mod plan;
mod sources;
mod text;
mod writing;

use std::collections::BTreeMap;

pub use layout::{feeds_doctests, is_test_module};

use hostcheck_syntax::suite::markdown_doctests;

use crate::{Continuation, Location, SourceFile, TestName, Unreadable, compare};

/// Reads a file of one revision by its path from the repository's root.
pub type Reader<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

/// Says whether a test stays as the unit left it.
pub type Exempt<'a> = &'a dyn Fn(&TestName) -> bool;

/// Production code that behaves differently under test, and did not at the base.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Twin {
    /// Where it is in the unit.
    pub location: Location,
    /// The condition, and the start of what depends on it.
    pub text: String,
}

/// What puts the base's inline tests back into the unit's tree.
#[derive(Debug, Default)]
pub struct Graft {
    /// The files to write, or with `None` to remove. Empty if the unit left the inline tests alone.
    pub files: Vec<(String, Option<Vec<u8>>)>,
    /// The code that tests now see differently from users.
    pub twins: Vec<Twin>,
    /// The files that were left as they are because they could not be read.
    pub unreadable: Vec<Unreadable>,
    base: BTreeMap<String, Vec<u8>>,
    grafted: BTreeMap<String, Vec<u8>>,
}

/// Restores the base's inline tests, test-only items and modules, and doctests, in Rust and Python,
/// and removes those that the unit added.
///
/// `changed` lists the changed paths that are not suite files by their place alone. A test that moved
/// with its code is restored where it now is; [`Graft::follow`] gives its new name.
pub fn graft(changed: &[&str], base: Reader<'_>, unit: Reader<'_>, exempt: Exempt<'_>) -> Graft {
    let with = |extension: &str| {
        changed
            .iter()
            .copied()
            .filter(|path| path.ends_with(extension))
            .collect::<Vec<_>>()
    };
    let mut graft = Graft::default();
    let mut files = BTreeMap::new();
    plan::graft_rust(&with(".rs"), base, unit, exempt, &mut files, &mut graft);
    docstrings::graft_python(
        &with(".py"),
        base,
        unit,
        exempt,
        &mut files,
        &mut graft.unreadable,
    );
    for path in with(".md") {
        files.extend(
            included_documentation(path, base, unit, exempt)
                .map(|text| (path.to_owned(), Some(text))),
        );
    }
    for path in changed
        .iter()
        .copied()
        .filter(|path| crate::can_hold_tests(path))
        .chain(files.keys().map(String::as_str))
    {
        graft
            .base
            .extend(base(path).map(|bytes| (path.to_owned(), bytes)));
        let grafted = files.get(path).cloned().unwrap_or_else(|| unit(path));
        graft
            .grafted
            .extend(grafted.map(|bytes| (path.to_owned(), bytes)));
    }
    graft.files = files.into_iter().collect();
    graft
}

/// The base's text of a Markdown file whose doctests the unit changed.
fn included_documentation(
    path: &str,
    base: Reader<'_>,
    unit: Reader<'_>,
    exempt: Exempt<'_>,
) -> Option<Vec<u8>> {
    let examples = |bytes: &[u8]| {
        let found = markdown_doctests(&String::from_utf8_lossy(bytes));
        found
            .into_iter()
            .map(|doctest| (doctest.attributes, doctest.code))
            .collect::<Vec<_>>()
    };
    let was = base(path)?;
    let name = TestName {
        file: path.to_owned(),
        groups: vec!["doc".to_owned()],
        name: String::new(),
    };
    let differs = examples(&was) != examples(&unit(path).unwrap_or_default());
    (differs && !exempt(&name) && feeds_doctests(path, base)).then_some(was)
}

impl Graft {
    /// Like [`Comparison::follow`](crate::Comparison::follow), from the base's run to that of the
    /// grafted tree.
    pub fn follow(&self, base: &[TestName], grafted: &[TestName]) -> Vec<Continuation> {
        fn sources(files: &BTreeMap<String, Vec<u8>>) -> Vec<SourceFile<'_>> {
            files
                .iter()
                .map(|(path, bytes)| SourceFile { path, bytes })
                .collect()
        }
        if base == grafted {
            return Vec::new();
        }
        compare(&sources(&self.base), &sources(&self.grafted)).follow(base, grafted)
    }
}
