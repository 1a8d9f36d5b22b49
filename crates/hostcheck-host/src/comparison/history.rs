//! Lining up each inherited test's results in the three runs.

use std::collections::{HashMap, HashSet};

use hostcheck_runners::{Status, TestId, TestKind, TestResult};
use hostcheck_syntax::suite::TestName;
use hostcheck_tree::path::{split, within};

use crate::runs::ProjectRun;

/// One inherited test. It can have several results in a run, as when the unit split it.
#[derive(Clone, Debug)]
pub struct History<'r> {
    /// Its result in B, else in I.
    pub test: &'r TestResult,
    /// Its result in B. It has none there if its file did not load, or if the source generates it.
    pub base: Option<&'r TestResult>,
    /// Its results in I.
    pub inherited: Vec<&'r TestResult>,
    /// Its results in U.
    pub own: Vec<&'r TestResult>,
}

/// What the contract and the text of the tests say, which the runs cannot. By default, nothing.
pub trait Allowances {
    /// Whether the contract lets the unit change this test.
    fn is_exempt(&self, _test: &TestResult) -> bool {
        false
    }

    /// Whether the contract lets the unit change this file.
    fn is_file_exempt(&self, _path: &str) -> bool {
        false
    }

    /// Whether its absence from U needs no finding, as when the text already shows it to be gone.
    fn may_stop_running(&self, _test: &TestResult) -> bool {
        false
    }

    /// Whether it failed in one run of I and passed in another.
    fn was_flaky(&self, _test: &TestResult) -> bool {
        false
    }

    /// Whether it is a case that another run of the same tree need not have.
    fn was_drawn_by_chance(&self, _test: &TestResult) -> bool {
        false
    }
}

/// Given two runs' tests, the positions in the second that continue a position in the first under
/// another name.
pub type Follow<'a> = &'a dyn Fn(&[TestName], &[TestName]) -> Vec<(usize, Vec<usize>)>;

/// The histories of the tests of B and I that are not exempt.
///
/// `own` holds the tests of U that may continue them; of two with one name, the later is taken.
/// `follow` leads from B to I, and from there to U.
pub fn line_up<'r>(
    base: &'r ProjectRun,
    inherited: &'r ProjectRun,
    own: &[&'r TestResult],
    [to_inherited, to_own]: [Follow<'_>; 2],
    allowances: &dyn Allowances,
) -> Vec<History<'r>> {
    let at_base: Vec<_> = base.tests().collect();
    let in_inherited: Vec<_> = inherited.tests().collect();
    let continued = successors(&at_base, &in_inherited, to_inherited);
    let has_a_past: HashSet<&TestId> = continued.iter().flatten().map(|test| &test.id).collect();
    let new = in_inherited
        .iter()
        .filter(|test| !has_a_past.contains(&test.id));

    let history = |test, base, inherited| History {
        test,
        base,
        inherited,
        own: Vec::new(),
    };
    let old = at_base
        .iter()
        .zip(continued)
        .map(|(test, results)| history(*test, Some(*test), results));
    let mut histories: Vec<_> = old
        .chain(new.map(|test| history(*test, None, vec![*test])))
        .collect();
    let tests: Vec<_> = histories.iter().map(|history| history.test).collect();
    for (history, results) in histories.iter_mut().zip(successors(&tests, own, to_own)) {
        history.own = results;
    }

    // A test fails with its subtests, so an exempt failure there must excuse the tests around it.
    let exempt_failures = inherited
        .with_status(Status::Failed)
        .filter(|test| allowances.is_exempt(test));
    let around: HashSet<_> = exempt_failures
        .flat_map(|test| {
            let TestName { file, groups, .. } = &test.id.reported;
            (0..groups.len()).map(move |depth| (file, &groups[..depth], &groups[depth]))
        })
        .collect();
    let is_around = |id: &TestId| around.contains(&(&id.file, &id.groups[..], &id.name));
    histories.retain(|history| !allowances.is_exempt(history.test) && !is_around(&history.test.id));
    histories
}

/// For each of `before`, its results in `after`: under the same name, or wherever `follow` leads.
fn successors<'r>(
    before: &[&'r TestResult],
    after: &[&'r TestResult],
    follow: Follow<'_>,
) -> Vec<Vec<&'r TestResult>> {
    // The project is left out, since a test may move from one to another.
    let key = |test: &'r TestResult| (&test.id.reported, test.id.occurrence);
    let by_name: HashMap<_, _> = after.iter().map(|test| (key(test), *test)).collect();
    let same_name = |test: &&'r TestResult| Vec::from_iter(by_name.get(&key(test)).copied());
    let mut found: Vec<_> = before.iter().map(same_name).collect();
    let is_doctest = |test: &&TestResult| test.kind == TestKind::Doctest;
    let mut doctests = Vec::from_iter(after.iter().copied().filter(is_doctest));
    doctests.retain(|test| by_name[&key(test)].id == test.id);
    if !doctests.is_empty() {
        pair_by_code(before, &doctests, &mut found);
    }
    if found.iter().any(Vec::is_empty) {
        let names = |tests: &[&TestResult]| {
            Vec::from_iter(tests.iter().map(|test| test.id.reported.clone()))
        };
        for (old, new) in follow(&names(before), &names(after)) {
            if let Some(results) = found.get_mut(old).filter(|results| results.is_empty()) {
                results.extend(new.iter().filter_map(|position| after.get(*position)));
            }
        }
        follow_included_doctests(before, after, &mut found);
    }
    found
}

/// The examples of one item are told apart by their numbers, which move when one is put in or taken
/// out. So each is paired with a namesake that has its code, and the others in order.
fn pair_by_code<'r>(
    before: &[&'r TestResult],
    after: &[&'r TestResult],
    found: &mut [Vec<&'r TestResult>],
) {
    let mut unpaired = HashMap::<_, Vec<_>>::new();
    for test in after {
        unpaired.entry(&test.id.reported).or_default().push(*test);
    }
    // Where the code of one is not known, the numbers say more.
    for test in before.iter().chain(after).filter(|it| it.code.is_none()) {
        unpaired.remove(&test.id.reported);
    }
    let mut edited = Vec::new();
    for (test, results) in before.iter().zip(found) {
        let Some(namesakes) = unpaired.get_mut(&test.id.reported) else {
            continue;
        };
        match namesakes.iter().position(|it| it.code == test.code) {
            Some(at) => *results = vec![namesakes.remove(at)],
            None => edited.push((test, results)),
        }
    }
    for (test, results) in edited {
        let namesakes = unpaired.entry(&test.id.reported).or_default();
        *results = namesakes.drain(..namesakes.len().min(1)).collect();
    }
}

/// rustdoc lists an example of an included file, such as a README, under the file that includes it.
/// From edition 2024 it lists it under its own. So those that are left over are paired by their item.
fn follow_included_doctests<'r>(
    before: &[&'r TestResult],
    after: &[&'r TestResult],
    found: &mut [Vec<&'r TestResult>],
) {
    let is_doctest = |test: &TestResult| test.kind == TestKind::Doctest;
    let is_in_rust = |test: &TestResult| test.id.file.ends_with(".rs");
    let taken: HashSet<&TestId> = found.iter().flatten().map(|test| &test.id).collect();
    let mut included = after.to_vec();
    included.retain(|test| is_doctest(test) && !is_in_rust(test) && !taken.contains(&test.id));
    for (test, results) in before.iter().zip(found) {
        if results.is_empty() && is_doctest(test) && is_in_rust(test) {
            // Every crate has an item named `crate`, so the file must lie in this one or above it.
            let package = test.id.file.rsplit_once("/src/").map_or("", |it| it.0);
            let fits = |it: &&TestResult| {
                it.id.name == test.id.name
                    && (within(package, &it.id.file) || within(split(&it.id.file).0, package))
            };
            results.extend(included.iter().position(fits).map(|at| included.remove(at)));
        }
    }
}
