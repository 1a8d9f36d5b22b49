//! Lining up each inherited test's results in the three runs.

use std::collections::{HashMap, HashSet};

use hostcheck_runners::{Status, TestId, TestResult};
use hostcheck_shrink::{Continuation, TestName};

use super::judge::Judge;
use crate::suite::{ProjectRun, test_name};

/// One inherited test. It can have several results in a run, as when the unit split it.
pub(super) struct Case<'r> {
    /// Its result in B. It has none there if its file did not load, or if the source generates it.
    pub(super) base: Option<&'r TestResult>,
    pub(super) inherited: Vec<&'r TestResult>,
    pub(super) own: Vec<&'r TestResult>,
    /// Its result in B, else in I.
    pub(super) test: &'r TestResult,
}

impl Judge<'_> {
    /// The tests of B and I that are not exempt.
    pub(super) fn cases<'r>(
        &self,
        base: &'r ProjectRun,
        inherited: &'r ProjectRun,
        own: &[&'r TestResult],
    ) -> Vec<Case<'r>> {
        let at_base: Vec<_> = base.suite.tests().collect();
        let under_base_suite: Vec<_> = inherited.suite.tests().collect();
        let in_inherited = successors(&at_base, &under_base_suite, |before, after| {
            self.inherited.graft.follow(before, after)
        });
        let continued: HashSet<&TestId> =
            in_inherited.iter().flatten().map(|test| &test.id).collect();
        let new = under_base_suite
            .iter()
            .filter(|test| !continued.contains(&test.id));

        let old = at_base
            .iter()
            .zip(in_inherited)
            .map(|(test, inherited)| (Some(*test), inherited, *test));
        let all: Vec<_> = old
            .chain(new.map(|test| (None, vec![*test], *test)))
            .collect();
        let tests: Vec<_> = all.iter().map(|(_, _, test)| *test).collect();
        let in_own = successors(&tests, own, |before, after| {
            self.comparison.follow(before, after)
        });
        let cases = all
            .into_iter()
            .zip(in_own)
            .map(|((base, inherited, test), own)| Case {
                base,
                inherited,
                own,
                test,
            });
        // A test fails with its subtests, so an exempt failure there must excuse the tests around it.
        let exempt_failures = inherited
            .with_status(Status::Failed)
            .filter(|test| self.is_exempt(&test.id));
        let around: HashSet<_> = exempt_failures
            .flat_map(|test| {
                (1..=test.id.groups.len())
                    .map(|depth| (&test.id.file, test.id.groups[..depth].to_vec()))
            })
            .collect();
        let is_around = |id: &TestId| {
            !around.is_empty()
                && around.contains(&(
                    &id.file,
                    [&id.groups[..], std::slice::from_ref(&id.name)].concat(),
                ))
        };
        cases
            .filter(|case| !self.is_exempt(&case.test.id) && !is_around(&case.test.id))
            .collect()
    }
}

/// For each of `before`, its results in `after`: under the same id, or wherever `follow` leads.
fn successors<'r>(
    before: &[&'r TestResult],
    after: &[&'r TestResult],
    follow: impl FnOnce(&[TestName], &[TestName]) -> Vec<Continuation>,
) -> Vec<Vec<&'r TestResult>> {
    let by_id: HashMap<&TestId, &TestResult> = after.iter().map(|test| (&test.id, *test)).collect();
    let mut found: Vec<Vec<_>> = before
        .iter()
        .map(|test| by_id.get(&test.id).copied().into_iter().collect())
        .collect();
    if found.iter().any(Vec::is_empty) {
        let names = |tests: &[&TestResult]| {
            tests
                .iter()
                .map(|test| test_name(&test.id))
                .collect::<Vec<_>>()
        };
        for continuation in follow(&names(before), &names(after)) {
            if let Some(results) = found
                .get_mut(continuation.before)
                .filter(|results| results.is_empty())
            {
                results.extend(
                    continuation
                        .after
                        .iter()
                        .filter_map(|position| after.get(*position)),
                );
            }
        }
    }
    found
}
