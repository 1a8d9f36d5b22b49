//! Ties the tests that ran at the base to those that ran at the revision.

mod matching;

use std::collections::{BTreeMap, HashMap, HashSet};

use matching::{Matching, ReportedTests, WINDOW};

use crate::names::WrittenTest;
use crate::placement::is_row;
use crate::{SuiteComparison, TestName};

/// How alike two names must be for their tests to match by name alone.
const SIMILAR_NAME: f64 = 0.75;

/// What continues a test that the revision's run does not report under its old name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Continuation {
    /// Its index in the base's list.
    pub before: usize,
    /// The indices, in the revision's list, of the tests that continue it. Empty if it is lost.
    pub after: Vec<usize>,
}

impl SuiteComparison {
    /// One entry for each test of `before` that `after` lacks, in order. Namesakes count one by one.
    pub fn follow(&self, before: &[TestName], after: &[TestName]) -> Vec<Continuation> {
        let (before, after) = (
            ReportedTests::new(&self.before, before, after),
            ReportedTests::new(&self.after, after, before),
        );
        let absent: Vec<_> = (0..before.tests.len())
            .filter(|&at| before.only_here[at])
            .collect();
        let mut reports: HashMap<usize, Vec<usize>> = HashMap::new();
        for (at, resolved) in after.written.iter().enumerate() {
            if let Some(resolved) = resolved {
                reports.entry(resolved.scope).or_default().push(at);
            }
        }
        let taken = after.only_here.iter().map(|only_here| !only_here).collect();
        let mut matching = Matching {
            before,
            after,
            found: absent.iter().map(|&at| (at, Vec::new())).collect(),
            taken,
        };
        let mut generated_by: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        let mut unwritten = Vec::new();
        for at in absent {
            match matching.before.written[at] {
                Some(WrittenTest {
                    scope,
                    generated: true,
                }) => generated_by.entry(scope).or_default().push(at),
                Some(WrittenTest { scope, .. }) => {
                    let candidates: Vec<_> = self.successors[scope]
                        .iter()
                        .filter_map(|new| reports.get(new))
                        .collect();
                    matching.continue_single(at, &candidates);
                }
                None => unwritten.push(at),
            }
        }
        for (scope, cases) in generated_by {
            let candidates: Vec<_> = self.successors[scope]
                .iter()
                .filter_map(|new| reports.get(new))
                .flatten()
                .copied()
                .collect();
            matching.continue_generated(&cases, &candidates, 0.0);
            // Subtests that became the rows of a plain loop are no longer reported. They all go on
            // in the one test that holds the loop.
            let folded = self.successors[scope].iter().filter(|&&new| {
                let mut checks = self.after.scopes[new].checks.iter();
                checks.any(|check| is_row(self.after.claim(check.claim)))
            });
            let folded: Vec<_> = folded
                .filter_map(|new| reports.get(new))
                .flatten()
                .copied()
                .collect();
            if let [only] = folded[..]
                && matching.after.written[only].is_some_and(|resolved| !resolved.generated)
            {
                for at in cases {
                    matching
                        .found
                        .entry(at)
                        .and_modify(|found| found.extend(found.is_empty().then_some(only)));
                }
            }
        }
        self.follow_unwritten(&mut matching, &unwritten);
        matching
            .found
            .into_iter()
            .map(|(before, after)| Continuation { before, after })
            .collect()
    }

    /// Follows, by name alone, the tests whose declarations were not found in a changed file.
    fn follow_unwritten(&self, matching: &mut Matching<'_>, absent: &[usize]) {
        let renamed: HashMap<&str, &str> = (self.before.files.iter())
            .filter_map(|file| {
                Some((
                    file.path.as_str(),
                    self.after
                        .path(self.pairs.forward[file.scopes.clone().next()?]?),
                ))
            })
            .collect();
        let (before, after) = (matching.before.tests, matching.after.tests);
        let mut by_name: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
        let mut by_group: HashMap<(&str, &[String]), Vec<usize>> = HashMap::new();
        for (at, test) in after
            .iter()
            .enumerate()
            .filter(|&(at, _)| !matching.taken[at])
        {
            let written = matching.after.written[at];
            if written.is_none_or(|resolved| {
                resolved.generated || self.pairs.backward[resolved.scope].is_some()
            }) {
                by_name
                    .entry((&test.file, &test.name))
                    .or_default()
                    .push(at);
                by_name.entry(("", &test.name)).or_default().push(at);
                by_group
                    .entry((&test.file, &test.groups))
                    .or_default()
                    .extend(written.is_none().then_some(at));
            }
        }
        let still_runs: HashSet<&str> = after.iter().map(|test| test.file.as_str()).collect();
        let file_now = |at: usize| {
            renamed
                .get(before[at].file.as_str())
                .copied()
                .unwrap_or(&before[at].file)
        };
        let mut rest: BTreeMap<(&str, &[String]), Vec<usize>> = BTreeMap::new();
        for &at in absent {
            let file = Some(file_now(at))
                .filter(|file| still_runs.contains(file))
                .unwrap_or("");
            let namesakes = by_name
                .get(&(file, before[at].name.as_str()))
                .into_iter()
                .flatten();
            let free = namesakes
                .copied()
                .filter(|&new| !matching.taken[new])
                .take(WINDOW);
            match free.min_by_key(|&new| after[new].groups != before[at].groups) {
                Some(new) => matching.join(at, new),
                None => rest
                    .entry((file_now(at), &before[at].groups))
                    .or_default()
                    .push(at),
            }
        }
        for (place, cases) in rest {
            matching.continue_generated(
                &cases,
                by_group.get(&place).map_or(&[], Vec::as_slice),
                SIMILAR_NAME,
            );
        }
    }
}
