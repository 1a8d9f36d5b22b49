//! Ties the tests that ran at the base to those that ran at the revision.

use std::collections::{BTreeMap, HashMap};

use crate::names::{Names, Resolved};
use crate::side::Side;
use crate::{Comparison, TestName};

/// How alike two names must be where nothing written ties their tests together.
const SIMILAR_NAME: f64 = 0.75;
/// The most names that one is compared with.
const WINDOW: usize = 64;

/// What continues a test that the revision's run does not report under its old name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Continuation {
    /// Its index in the base's list.
    pub before: usize,
    /// The indices, in the revision's list, of the tests that continue it. Empty if it is lost.
    pub after: Vec<usize>,
}

/// One run's tests, each with the written test behind it.
struct Run<'r> {
    tests: &'r [TestName],
    written: Vec<Option<Resolved>>,
    /// Whether the other run lacks each test.
    alone: Vec<bool>,
}

impl<'r> Run<'r> {
    fn new(side: &Side, tests: &'r [TestName], other: &[TestName]) -> Self {
        let names = Names::new(side);
        let mut in_other: HashMap<&TestName, usize> = HashMap::new();
        for test in other {
            *in_other.entry(test).or_default() += 1;
        }
        let mut seen: HashMap<&TestName, usize> = HashMap::new();
        let (written, alone) = tests
            .iter()
            .map(|test| {
                let occurrence = *seen
                    .entry(test)
                    .and_modify(|count| *count += 1)
                    .or_default();
                (
                    names.resolve(side, test, occurrence),
                    occurrence >= in_other.get(test).copied().unwrap_or(0),
                )
            })
            .unzip();
        Self {
            tests,
            written,
            alone,
        }
    }
}

struct Following<'r> {
    before: Run<'r>,
    after: Run<'r>,
    found: BTreeMap<usize, Vec<usize>>,
    /// Whether each test of the revision already stands for a generated one.
    taken: Vec<bool>,
}

impl Comparison {
    /// One entry for each test of `before` that `after` lacks, in order. Namesakes count one by one.
    pub fn follow(&self, before: &[TestName], after: &[TestName]) -> Vec<Continuation> {
        let (before, after) = (
            Run::new(&self.before, before, after),
            Run::new(&self.after, after, before),
        );
        let absent: Vec<_> = (0..before.tests.len())
            .filter(|&at| before.alone[at])
            .collect();
        let mut reports: HashMap<usize, Vec<usize>> = HashMap::new();
        for (at, resolved) in after.written.iter().enumerate() {
            if let Some(resolved) = resolved {
                reports.entry(resolved.scope).or_default().push(at);
            }
        }
        let taken = after.alone.iter().map(|alone| !alone).collect();
        let mut following = Following {
            before,
            after,
            found: absent.iter().map(|&at| (at, Vec::new())).collect(),
            taken,
        };
        let mut families: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        let mut unwritten = Vec::new();
        for at in absent {
            match following.before.written[at] {
                Some(Resolved {
                    scope,
                    generated: true,
                }) => families.entry(scope).or_default().push(at),
                Some(Resolved { scope, .. }) => {
                    let heirs: Vec<_> = self.successors[scope]
                        .iter()
                        .filter_map(|new| reports.get(new))
                        .collect();
                    following.continue_single(at, &heirs);
                }
                None => unwritten.push(at),
            }
        }
        for (scope, family) in families {
            let heirs: Vec<_> = self.successors[scope]
                .iter()
                .filter_map(|new| reports.get(new))
                .flatten()
                .copied()
                .collect();
            following.continue_family(&family, &heirs, 0.0);
            // Subtests that became the rows of a plain loop run on inside the test that stayed.
            let folded = self.successors[scope].iter().filter(|&&new| {
                self.after.scopes[new]
                    .checks
                    .iter()
                    .any(|check| check.is_row())
            });
            let folded: Vec<_> = folded
                .filter_map(|new| reports.get(new))
                .flatten()
                .copied()
                .collect();
            if let [only] = folded[..]
                && following.after.written[only].is_some_and(|resolved| !resolved.generated)
            {
                for at in family {
                    following
                        .found
                        .entry(at)
                        .and_modify(|found| found.extend(found.is_empty().then_some(only)));
                }
            }
        }
        self.follow_unwritten(&mut following, &unwritten);
        following
            .found
            .into_iter()
            .map(|(before, after)| Continuation { before, after })
            .collect()
    }

    /// Follows, by name alone, tests that no changed file spells out.
    fn follow_unwritten(&self, following: &mut Following<'_>, absent: &[usize]) {
        let renamed: HashMap<&str, &str> = (self.before.files.iter())
            .filter_map(|file| {
                Some((
                    file.path.as_str(),
                    self.after
                        .path(self.pairs.forward[file.scopes.clone().next()?]?),
                ))
            })
            .collect();
        let (before, after) = (following.before.tests, following.after.tests);
        let mut by_name: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
        let mut by_group: HashMap<(&str, &[String]), Vec<usize>> = HashMap::new();
        for (at, test) in after
            .iter()
            .enumerate()
            .filter(|&(at, _)| !following.taken[at])
        {
            let written = following.after.written[at];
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
        let still_runs: std::collections::HashSet<&str> =
            after.iter().map(|test| test.file.as_str()).collect();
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
                .filter(|&new| !following.taken[new])
                .take(WINDOW);
            match free.min_by_key(|&new| after[new].groups != before[at].groups) {
                Some(new) => following.join(at, new),
                None => rest
                    .entry((file_now(at), &before[at].groups))
                    .or_default()
                    .push(at),
            }
        }
        for (place, family) in rest {
            following.continue_family(
                &family,
                by_group.get(&place).map_or(&[], Vec::as_slice),
                SIMILAR_NAME,
            );
        }
    }
}

impl Following<'_> {
    fn join(&mut self, old: usize, new: usize) {
        self.found.insert(old, vec![new]);
        self.taken[new] = true;
    }

    fn likeness(&self, old: usize, new: usize) -> f64 {
        let start = |name: &str| name.chars().take(200).collect::<String>();
        let (old, new) = (&self.before.tests[old], &self.after.tests[new]);
        strsim::normalized_levenshtein(&start(&old.name), &start(&new.name))
    }

    /// A test that is written once goes on in each test that holds a part of it.
    fn continue_single(&mut self, old: usize, heirs: &[&Vec<usize>]) {
        let mut found = Vec::new();
        for reports in heirs {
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
                found.extend(row.or(reports.iter().copied().find(|&new| self.after.alone[new])));
            }
        }
        for &new in &found {
            self.taken[new] = true;
        }
        self.found.insert(old, found);
    }

    /// Generated tests go on one for one: by name, by parameters, then by likeness of at least `least`.
    fn continue_family(&mut self, family: &[usize], heirs: &[usize], least: f64) {
        let keys: [fn(&TestName) -> Option<&str>; 2] = [
            |test| Some(&test.name),
            |test| test.name.find('[').map(|at| &test.name[at..]),
        ];
        for key in keys {
            let mut waiting: HashMap<&str, Vec<usize>> = HashMap::new();
            for &new in heirs.iter().rev().filter(|&&new| !self.taken[new]) {
                if let Some(key) = key(&self.after.tests[new]) {
                    waiting.entry(key).or_default().push(new);
                }
            }
            for &old in family {
                if self.found[&old].is_empty()
                    && let Some(new) =
                        key(&self.before.tests[old]).and_then(|key| waiting.get_mut(key)?.pop())
                {
                    self.join(old, new);
                }
            }
        }
        let family: Vec<_> = family
            .iter()
            .copied()
            .filter(|old| self.found[old].is_empty())
            .collect();
        let heirs: Vec<_> = heirs
            .iter()
            .copied()
            .filter(|&new| !self.taken[new])
            .collect();
        let mut scored = Vec::new();
        for (rank, &old) in family.iter().enumerate() {
            let near = heirs
                .iter()
                .skip((rank * heirs.len() / family.len()).saturating_sub(WINDOW / 2))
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
        let left: Vec<_> = family
            .into_iter()
            .filter(|old| least == 0.0 && self.found[old].is_empty())
            .collect();
        let free: Vec<_> = heirs.into_iter().filter(|&new| !self.taken[new]).collect();
        for (old, new) in left.into_iter().zip(free) {
            self.join(old, new);
        }
    }
}
