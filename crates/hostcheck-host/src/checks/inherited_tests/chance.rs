//! Cases that a suite draws by chance, such as fuzz seeds or parameters with a random id.
//!
//! Each run reports other ones, so one that is missing was not lost. Only two runs of the base can
//! show that: the unit's source could draw its cases so as to leave out the one that fails.

use std::collections::{HashMap, HashSet};

use hostcheck_runners::{Mode, Status, TestId, TestResult};

use crate::comparison::Run;
use crate::runs::TreeRun;

/// What the cases of one written test have in common: all but their parameters and numbers.
#[derive(PartialEq, Eq, Hash)]
struct Family<'r> {
    project: &'r str,
    file: &'r str,
    groups: &'r [String],
    words: Vec<&'r str>,
}

impl<'r> Family<'r> {
    fn of(test: &'r TestId) -> Self {
        let name = test.name.split('[').next().unwrap_or_default();
        let words = name.split(|c: char| !c.is_alphanumeric());
        let is_fixed = |word: &&str| !word.is_empty() && !word.contains(char::is_numeric);
        Self {
            project: &test.project.root,
            file: &test.file,
            groups: &test.groups,
            words: words.filter(is_fixed).collect(),
        }
    }
}

/// The tests that passed in a run, by family. A family with a failure is left out.
fn passed_cases(run: &TreeRun) -> HashMap<Family<'_>, HashSet<&TestId>> {
    let mut families: HashMap<_, HashSet<_>> = HashMap::new();
    let passed = |test: &&TestResult| (test.status, test.mode) == (Status::Passed, Mode::Normal);
    for test in run.tests().filter(passed) {
        let family = families.entry(Family::of(&test.id)).or_default();
        family.insert(&test.id);
    }
    for test in run.tests().filter(|test| test.status == Status::Failed) {
        families.remove(&Family::of(&test.id));
    }
    families
}

/// What varies between two runs of one family at the base.
struct Draw<'r> {
    /// The cases that both runs have.
    steady: HashSet<&'r TestId>,
    /// How many cases each run has, if they agree on that.
    count: Option<usize>,
    /// The names of the cases that only one run has, without their digits.
    series: HashSet<String>,
}

impl<'r> Draw<'r> {
    fn between(one: &HashSet<&'r TestId>, other: &HashSet<&'r TestId>) -> Option<Self> {
        (one != other).then(|| Self {
            steady: one & other,
            count: (one.len() == other.len()).then_some(one.len()),
            series: one
                .symmetric_difference(other)
                .map(|it| series(it))
                .collect(),
        })
    }

    /// Whether a run with `left` cases may lack this one. A series of numbered cases whose length
    /// varies may end earlier than it did in either run.
    fn may_lack(&self, test: &TestId, left: usize) -> bool {
        let varies = !self.steady.contains(test);
        match self.count {
            Some(count) => varies && left >= count,
            None => varies || self.series.contains(&series(test)),
        }
    }
}

fn series(test: &TestId) -> String {
    test.name.replace(char::is_numeric, "")
}

/// The missing tests whose run passed other cases of the same family, each with how many.
pub(super) struct MissingCases<'r>(Vec<(&'r TestId, usize)>);

impl<'r> MissingCases<'r> {
    /// Each of `missing` comes with the run that lacks it.
    pub(super) fn new(
        missing: impl Iterator<Item = (Run, &'r TestId)>,
        inherited: &'r TreeRun,
        own: &'r TreeRun,
    ) -> Self {
        let mut missing = missing.peekable();
        if missing.peek().is_none() {
            return Self(Vec::new());
        }
        let (inherited, own) = (passed_cases(inherited), passed_cases(own));
        let with_the_count_left = |(run, test)| {
            let cases = match run {
                Run::Inherited => &inherited,
                Run::Own => &own,
            };
            Some((test, cases.get(&Family::of(test))?.len()))
        };
        Self(missing.filter_map(with_the_count_left).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that two runs of the base show to be drawn by chance.
    pub(super) fn drawn_by_chance(&self, base: [&'r TreeRun; 2]) -> HashSet<TestId> {
        let [first, second] = base.map(passed_cases);
        let draws: HashMap<_, _> = (first.iter())
            .filter_map(|(family, cases)| {
                Some((family, Draw::between(cases, second.get(family)?)?))
            })
            .collect();
        let is_drawn = |&&(test, left): &&(&TestId, usize)| {
            let draw = draws.get(&Family::of(test));
            draw.is_some_and(|draw| draw.may_lack(test, left))
        };
        let drawn = self.0.iter().filter(is_drawn);
        drawn.map(|&(test, _)| test.clone()).collect()
    }
}
