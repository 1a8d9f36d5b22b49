//! Matches reported tests one to one, once it is known among which to look.

use std::collections::{BTreeMap, HashMap};

use crate::TestName;
use crate::names::{TestIndex, WrittenTest};
use crate::test_code::TestCode;

/// The most names that one is compared with.
pub(super) const WINDOW: usize = 64;

/// One run's tests, each with the written test behind it.
pub(super) struct ReportedTests<'r> {
    pub(super) tests: &'r [TestName],
    pub(super) written: Vec<Option<WrittenTest>>,
    /// Whether the other run lacks each test.
    pub(super) only_here: Vec<bool>,
}

impl<'r> ReportedTests<'r> {
    pub(super) fn new(code: &TestCode, tests: &'r [TestName], other: &[TestName]) -> Self {
        let names = TestIndex::new(code);
        let mut in_other: HashMap<&TestName, usize> = HashMap::new();
        for test in other {
            *in_other.entry(test).or_default() += 1;
        }
        let mut seen: HashMap<&TestName, usize> = HashMap::new();
        let (written, only_here) = tests
            .iter()
            .map(|test| {
                let occurrence = *seen
                    .entry(test)
                    .and_modify(|count| *count += 1)
                    .or_default();
                (
                    names.resolve(code, test, occurrence),
                    occurrence >= in_other.get(test).copied().unwrap_or(0),
                )
            })
            .unzip();
        Self {
            tests,
            written,
            only_here,
        }
    }
}

/// The matches so far between the base's run and the revision's.
pub(super) struct Matching<'r> {
    pub(super) before: ReportedTests<'r>,
    pub(super) after: ReportedTests<'r>,
    /// For each test that only the base reported, the tests that continue it.
    pub(super) found: BTreeMap<usize, Vec<usize>>,
    /// Whether each test of the revision already continues one of the base.
    pub(super) taken: Vec<bool>,
}

impl Matching<'_> {
    pub(super) fn join(&mut self, old: usize, new: usize) {
        self.found.insert(old, vec![new]);
        self.taken[new] = true;
    }

    fn likeness(&self, old: usize, new: usize) -> f64 {
        let start = |name: &str| name.chars().take(200).collect::<String>();
        let (old, new) = (&self.before.tests[old], &self.after.tests[new]);
        strsim::normalized_levenshtein(&start(&old.name), &start(&new.name))
    }

    /// Continues a test that ran once in each of its successors, given the reports of each.
    pub(super) fn continue_single(&mut self, old: usize, candidates: &[&Vec<usize>]) {
        let mut found = Vec::new();
        for reports in candidates {
            let is_plain =
                |&new: &usize| self.after.written[new].is_some_and(|resolved| !resolved.generated);
            if let Some(new) = reports.iter().copied().take(WINDOW).find(is_plain) {
                found.push(new);
            } else {
                // It became a row of a table, or gained parameters.
                let free = reports
                    .iter()
                    .copied()
                    .filter(|&new| !self.taken[new])
                    .take(WINDOW);
                let row =
                    free.min_by(|&a, &b| self.likeness(old, b).total_cmp(&self.likeness(old, a)));
                found.extend(
                    row.or(reports
                        .iter()
                        .copied()
                        .find(|&new| self.after.only_here[new])),
                );
            }
        }
        for &new in &found {
            self.taken[new] = true;
        }
        self.found.insert(old, found);
    }

    /// Matches generated tests one to one, so that a shorter table leaves one unmatched: by name, by
    /// parameters, then by a likeness of at least `least`. If that is 0, the rest match in order.
    pub(super) fn continue_generated(&mut self, cases: &[usize], candidates: &[usize], least: f64) {
        let keys: [fn(&TestName) -> Option<&str>; 2] = [
            |test| Some(&test.name),
            |test| test.name.find('[').map(|at| &test.name[at..]),
        ];
        for key in keys {
            let mut waiting: HashMap<&str, Vec<usize>> = HashMap::new();
            for &new in candidates.iter().rev().filter(|&&new| !self.taken[new]) {
                if let Some(key) = key(&self.after.tests[new]) {
                    waiting.entry(key).or_default().push(new);
                }
            }
            for &old in cases {
                if self.found[&old].is_empty()
                    && let Some(new) =
                        key(&self.before.tests[old]).and_then(|key| waiting.get_mut(key)?.pop())
                {
                    self.join(old, new);
                }
            }
        }
        let cases: Vec<_> = cases
            .iter()
            .copied()
            .filter(|old| self.found[old].is_empty())
            .collect();
        let candidates: Vec<_> = candidates
            .iter()
            .copied()
            .filter(|&new| !self.taken[new])
            .collect();
        let mut scored = Vec::new();
        for (rank, &old) in cases.iter().enumerate() {
            let near = candidates
                .iter()
                .skip((rank * candidates.len() / cases.len()).saturating_sub(WINDOW / 2))
                .take(WINDOW);
            scored.extend(
                near.map(|&new| (self.likeness(old, new), old, new))
                    .filter(|&(score, ..)| score >= least),
            );
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, old, new) in scored {
            if self.found[&old].is_empty() && !self.taken[new] {
                self.join(old, new);
            }
        }
        let left: Vec<_> = cases
            .into_iter()
            .filter(|old| least == 0.0 && self.found[old].is_empty())
            .collect();
        let free: Vec<_> = candidates
            .into_iter()
            .filter(|&new| !self.taken[new])
            .collect();
        for (old, new) in left.into_iter().zip(free) {
            self.join(old, new);
        }
    }
}
