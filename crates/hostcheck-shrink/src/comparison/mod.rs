mod listing;

use std::collections::BTreeMap;

use hostcheck_syntax::suite::{Role, Suite, read_suite};
use hostcheck_syntax::{Language, read_in_parallel};

use crate::pairing::{Pairs, pair};
use crate::placement::{Fate, Placed, place};
use crate::side::Side;
use crate::words::Rarity;
use crate::{Change, ChangeKind, FileLoss, Unreadable};

/// A file of one revision.
#[derive(Clone, Copy, Debug)]
pub struct SourceFile<'a> {
    /// Its path from the repository's root.
    pub path: &'a str,
    /// Its content.
    pub bytes: &'a [u8],
}

/// Whether a file is in a language whose tests are compared.
pub fn can_hold_tests(path: &str) -> bool {
    use Language::{Go, JavaScript, Python, Rust, Tsx, TypeScript};
    matches!(
        Language::of_path(path),
        Some(Go | JavaScript | Python | Rust | Tsx | TypeScript)
    )
}

/// Sample projects and installed packages have tests of their own, which are not this suite's.
fn is_data(path: &str) -> bool {
    path.split('/')
        .any(|folder| matches!(folder, "testdata" | "node_modules" | "__fixtures__"))
        || path.contains("/fixtures/") && path.contains("test")
}

/// What became of the base's tests.
#[derive(Debug)]
pub struct Comparison {
    pub(crate) before: Side,
    pub(crate) after: Side,
    pub(crate) pairs: Pairs,
    /// For each scope of the base, those of the revision that continue it.
    pub(crate) successors: Vec<Vec<usize>>,
    changes: Vec<Change>,
    unreadable: Vec<Unreadable>,
}

/// Compares the test code of two revisions.
///
/// Pass each changed file on every side that has it. An unchanged file may be passed on both, which
/// makes its helpers known.
pub fn compare(before: &[SourceFile<'_>], after: &[SourceFile<'_>]) -> Comparison {
    let mut unreadable = Vec::new();
    let [before, after] = [before, after].map(|files| read_side(files, &mut unreadable));
    let rarity = Rarity::new([&before, &after]);
    let pairs = pair(&before, &after, &rarity);
    let placed = place(&before, &after, &pairs, &rarity);
    let successors = successors(&before, &after, &pairs, &placed);
    let mut comparison = Comparison {
        before,
        after,
        pairs,
        successors,
        changes: Vec::new(),
        unreadable,
    };
    comparison.list_changes(&placed.fates);
    comparison.excuse_syntax_errors();
    comparison
}

fn read_side(files: &[SourceFile<'_>], unreadable: &mut Vec<Unreadable>) -> Side {
    let files: Vec<_> = files.iter().filter(|file| !is_data(file.path)).collect();
    let suites = read_in_parallel(&files, |file| read_suite(file.path, file.bytes));
    Side::new(files.iter().zip(suites).map(|(file, suite)| {
        let suite = suite.unwrap_or_else(|error| {
            if unreadable.iter().all(|known| known.path != file.path) {
                unreadable.push(Unreadable::new(file.path, error));
            }
            Suite::default()
        });
        (file.path, suite)
    }))
}

fn successors(before: &Side, after: &Side, pairs: &Pairs, placed: &Placed) -> Vec<Vec<usize>> {
    let mut successors = vec![Vec::new(); before.scopes.len()];
    for (old, scope) in before
        .scopes
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, scope)| scope.is_test())
    {
        let fates = &placed.fates[old];
        let mut found: Vec<_> = fates
            .iter()
            .filter_map(|fate| Some(fate.spot()?.0))
            .collect();
        if pairs.forward[old].is_none()
            && found.len() < fates.iter().filter(|&&fate| fate == Fate::Lost).count()
        {
            found.clear();
        }
        if pairs.forward[old].is_none() {
            found.extend(
                scope
                    .children
                    .iter()
                    .flat_map(|&child| successors[child].iter().take(8)),
            );
        }
        found.extend(placed.absorbed.get(&old));
        // The rows of a group's table run the tests in it.
        let tests = |new: usize| {
            if after.scopes[new].block.role == Role::Group {
                after.scopes[new].children.clone()
            } else {
                vec![new]
            }
        };
        found.sort_unstable();
        found.dedup();
        let others = found
            .into_iter()
            .flat_map(tests)
            .filter(|&new| after.scopes[new].is_test() && Some(new) != pairs.forward[old]);
        successors[old] = pairs.forward[old].into_iter().chain(others).collect();
    }
    successors
}

impl Comparison {
    /// The changes to inherited tests, by file and line at the base.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The files that could not be compared.
    pub fn unreadable(&self) -> &[Unreadable] {
        &self.unreadable
    }

    /// What each inherited file lost. Files that lost nothing are left out.
    pub fn losses(&self) -> Vec<FileLoss> {
        let mut losses = BTreeMap::new();
        for change in self.changes.iter().filter(|change| change.kind.is_loss()) {
            let path = &change.base.path;
            let loss = losses.entry(path).or_insert_with(|| FileLoss {
                path: path.clone(),
                tests: 0,
                assertions: 0,
            });
            loss.tests += usize::from(matches!(
                change.kind,
                ChangeKind::TestLost | ChangeKind::Marked(_)
            ));
            loss.assertions += change.lost_assertions;
        }
        losses.into_values().collect()
    }
}
