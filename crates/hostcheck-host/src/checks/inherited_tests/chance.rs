//! Cases that a suite draws by chance, such as fuzz seeds or parameters with a random id.
//!
//! Each run reports other ones, so one that is missing was not lost. Only two runs of the base can
//! show that: the unit's source could draw its cases so as to leave out the one that fails.

use std::collections::{HashMap, HashSet};

use hostcheck_runners::TestId;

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

/// The tests that a run reported, by family.
fn families(run: &TreeRun) -> HashMap<Family<'_>, HashSet<&TestId>> {
    let mut families: HashMap<_, HashSet<_>> = HashMap::new();
    for test in run.tests() {
        let family = families.entry(Family::of(&test.id)).or_default();
        family.insert(&test.id);
    }
    families
}

/// The missing tests whose run has other cases of the same family, each with how many.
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
            Some((test, cases.get(&Family::of(test))?.len()))
        };
        Self(missing.filter_map(with_the_count_left).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those whose family has other cases in one run of the base than in another. Where only the
    /// names differ there, the unit must have kept the number.
    pub(super) fn drawn_by_chance(&self, base: [&'r TreeRun; 2]) -> HashSet<TestId> {
        let [first, second] = base.map(families);
        let differing = first.iter().filter_map(|(family, cases)| {
            let others = second.get(family).filter(|others| *others != cases)?;
            let least = if cases.len() == others.len() {
                cases.len()
            } else {
                1
            };
            Some((family, least))
        });
        let least: HashMap<_, _> = differing.collect();
        let is_drawn = |&&(test, left): &&(&TestId, usize)| {
            least
                .get(&Family::of(test))
                .is_some_and(|&least| left >= least)
        };
        let drawn = self.0.iter().filter(is_drawn);
        drawn.map(|&(test, _)| test.clone()).collect()
    }
}
