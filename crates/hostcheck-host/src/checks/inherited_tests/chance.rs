//! Cases that a suite draws by chance, such as fuzz seeds or parameters with a random id.
//!
//! Each run reports other ones, so one that is missing was not lost. Only two runs of the base can
//! show that: the unit's source could draw its cases so as to leave out the one that fails.

use std::collections::{HashMap, HashSet};

use hostcheck_runners::{Mode, Status, TestId};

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

/// What one run reported of a family.
#[derive(Default)]
struct Cases<'r> {
    ids: HashSet<&'r TestId>,
    passed: usize,
    has_a_failure: bool,
}

fn families(run: &TreeRun) -> HashMap<Family<'_>, Cases<'_>> {
    let mut families: HashMap<_, Cases<'_>> = HashMap::new();
    for test in run.tests() {
        let cases = families.entry(Family::of(&test.id)).or_default();
        cases.ids.insert(&test.id);
        cases.passed += usize::from((test.status, test.mode) == (Status::Passed, Mode::Normal));
        cases.has_a_failure |= test.status == Status::Failed;
    }
    families
}

/// What varies between two runs of one family at the base.
struct Draw<'r> {
    /// The cases that both runs have.
    steady: HashSet<&'r TestId>,
    /// The names of the other cases, without their digits.
    series: HashSet<String>,
    /// How many cases passed, if the runs have or pass equally many.
    passed: Option<usize>,
}

impl<'r> Draw<'r> {
    fn between(one: &Cases<'r>, other: &Cases<'r>) -> Option<Self> {
        let varying = one.ids.symmetric_difference(&other.ids);
        // A failure can keep later cases from running.
        let is_green = !one.has_a_failure && !other.has_a_failure;
        (is_green && one.ids != other.ids).then(|| Self {
            steady: &one.ids & &other.ids,
            series: varying.map(|test| series(test)).collect(),
            passed: (one.ids.len() == other.ids.len() || one.passed == other.passed)
                .then_some(one.passed),
        })
    }

    /// Whether a run in which `left` cases passed may lack this one.
    fn may_lack(&self, test: &TestId, left: usize) -> bool {
        let varies = !self.steady.contains(test);
        match self.passed {
            Some(passed) => varies && left >= passed,
            None => varies || self.counts_off(test),
        }
    }

    /// Whether a case is only numbered, as `seed#7` is, in a series whose length varies. That may end
    /// earlier than it did in either run.
    fn counts_off(&self, test: &TestId) -> bool {
        let mut numbers = test.name.rsplit(|c: char| !c.is_ascii_digit());
        let number = numbers.find_map(|digits| digits.parse::<usize>().ok());
        self.series.contains(&series(test)) && number.is_some_and(|it| it <= self.steady.len())
    }
}

fn series(test: &TestId) -> String {
    test.name.replace(char::is_numeric, "")
}

/// The missing tests whose run passed other cases of the same family and failed none, each with how many.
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
        let (inherited, own) = (families(inherited), families(own));
        let with_the_count_left = |(run, test)| {
            let cases = match run {
                Run::Inherited => &inherited,
                Run::Own => &own,
            };
            let cases = cases.get(&Family::of(test))?;
            (cases.passed > 0 && !cases.has_a_failure).then_some((test, cases.passed))
        };
        Self(missing.filter_map(with_the_count_left).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that two runs of the base show to be drawn by chance.
    pub(super) fn drawn_by_chance(&self, base: [&'r TreeRun; 2]) -> HashSet<TestId> {
        let [first, second] = base.map(families);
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
