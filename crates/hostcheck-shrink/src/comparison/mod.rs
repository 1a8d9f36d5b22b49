//! The comparison of two revisions: pair the tests, place the assertions, list what changed.

mod blame;
mod listing;
mod quote;

use std::collections::{BTreeMap, HashMap, HashSet};

use hostcheck_syntax::suite::{BlockKind, Suite, SuiteFile, TestName, TestPair};
use hostcheck_tree::parallel;

use crate::names::TestIndex;
use crate::pairing::{Pairs, pair};
use crate::placement::{Placement, Placements, place};
use crate::test_code::TestCode;
use crate::words::Rarity;
use crate::{LossCount, SuiteChange, SuiteChangeKind, UnreadableFile};

/// What became of the base's tests.
#[derive(Debug)]
pub struct SuiteComparison {
    pub(crate) before: TestCode,
    pub(crate) after: TestCode,
    pub(crate) pairs: Pairs,
    /// For each scope of the base, those of the revision that continue it.
    pub(crate) successors: Vec<Vec<usize>>,
    changes: Vec<SuiteChange>,
    unreadable: Vec<UnreadableFile>,
}

/// Compares the test code of two revisions.
///
/// Pass each changed file on every side that has it. An unchanged file may be passed on both, which
/// makes its helpers known. Nothing is reported of such a file itself.
pub fn compare_suites(before: &[SuiteFile], after: &[SuiteFile]) -> SuiteComparison {
    let was: HashMap<_, _> = before.iter().map(|file| (&file.path, file)).collect();
    let unchanged = after
        .iter()
        .filter(|file| was.get(&file.path) == Some(file));
    let unchanged: HashSet<_> = unchanged.map(|file| &file.path).collect();
    let mut unreadable = Vec::new();
    let [before, after] = read_both([before, after], &mut unreadable);
    unreadable.retain(|file| !unchanged.contains(&file.path));
    let rarity = Rarity::new([&before, &after]);
    let pairs = pair(&before, &after, &rarity);
    let placed = place(&before, &after, &pairs, &rarity);
    let successors = successors(&before, &after, &pairs, &placed);
    let mut comparison = SuiteComparison {
        before,
        after,
        pairs,
        successors,
        changes: Vec::new(),
        unreadable,
    };
    comparison.list_changes(&placed.placements);
    // A method is found by its name alone, so a new namesake can seem to change an unchanged file.
    (comparison.changes).retain(|change| !unchanged.contains(&change.base.path));
    comparison.excuse_syntax_errors();
    comparison
}

/// The tests and doctests that both revisions have, whatever their names and files are now.
pub fn pair_tests(before: &[SuiteFile], after: &[SuiteFile]) -> Vec<TestPair> {
    let [before, after] = read_both([before, after], &mut Vec::new());
    let pairs = pair(&before, &after, &Rarity::new([&before, &after]));
    let tests = before
        .scopes
        .iter()
        .enumerate()
        .filter(|(_, was)| was.is_test() && was.copy_of.is_none());
    let paired = tests.filter_map(|(old, was)| {
        let new = pairs.forward[old]?;
        Some(TestPair {
            kind: was.block.kind,
            before: before.location(old, was.block.line),
            after: after.location(new, after.scopes[new].block.line),
        })
    });
    paired.collect()
}

fn read_both(files: [&[SuiteFile]; 2], unreadable: &mut Vec<UnreadableFile>) -> [TestCode; 2] {
    // One list, so that the two revisions of a lone file are read side by side.
    let all: Vec<&SuiteFile> = files.into_iter().flatten().collect();
    let suites: Vec<_> = parallel::map(&all, |file| file.read());
    let mut suites = suites.into_iter();
    let mut sides = files.map(|files| {
        TestCode::new(files.iter().zip(&mut suites).map(|(file, suite)| {
            let suite = suite.unwrap_or_else(|error| {
                if unreadable.iter().all(|known| known.path != file.path) {
                    unreadable.push(UnreadableFile::new(&file.path, error));
                }
                Suite::default()
            });
            (file.path.as_str(), suite)
        }))
    });
    TestCode::resolve(&mut sides);
    sides
}

/// For each test of the base, the tests that continue it: the one that it is paired with, then
/// those that received its assertions. An unpaired test that lost more than half of its assertions
/// is not continued by the rest.
fn successors(
    before: &TestCode,
    after: &TestCode,
    pairs: &Pairs,
    placed: &Placements,
) -> Vec<Vec<usize>> {
    let mut successors = vec![Vec::new(); before.scopes.len()];
    for (old, scope) in before
        .scopes
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, scope)| scope.is_test())
    {
        let placements = &placed.placements[old];
        let mut found: Vec<_> = placements
            .iter()
            .filter_map(|placement| Some(placement.target()?.0))
            .collect();
        if pairs.forward[old].is_none()
            && found.len()
                < placements
                    .iter()
                    .filter(|&&placement| placement == Placement::Lost)
                    .count()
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
        // An assertion that became a row of a group's table is continued by the group's tests.
        let tests = |new: usize| {
            if after.scopes[new].block.kind == BlockKind::Group {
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

impl SuiteComparison {
    /// The changes to inherited tests, by file and line at the base.
    pub fn changes(&self) -> &[SuiteChange] {
        &self.changes
    }

    /// The files that could not be compared.
    pub fn unreadable(&self) -> &[UnreadableFile] {
        &self.unreadable
    }

    /// Whether a reported test of the revision is written just as one of the base, with the same
    /// helpers and rows.
    pub fn is_as_inherited(&self) -> impl Fn(&TestName) -> bool {
        let names = TestIndex::new(&self.after);
        move |test| {
            let new = names.resolve(&self.after, test, 0).map(|it| it.scope);
            let pair = new.and_then(|new| Some((self.pairs.backward[new]?, new)));
            pair.is_some_and(|(old, new)| {
                self.before.scopes[old].body() == self.after.scopes[new].body()
            })
        }
    }

    /// What each inherited file lost. Files that lost nothing are left out.
    pub fn losses(&self) -> Vec<LossCount> {
        let mut losses = BTreeMap::new();
        for change in self.changes.iter().filter(|change| change.kind.is_loss()) {
            let path = &change.base.path;
            let loss = losses.entry(path).or_insert_with(|| LossCount {
                path: path.clone(),
                tests: 0,
                assertions: 0,
            });
            loss.tests += usize::from(matches!(
                change.kind,
                SuiteChangeKind::TestLost | SuiteChangeKind::Marked(_)
            ));
            loss.assertions += change.lost_assertions;
        }
        losses.into_values().collect()
    }
}
