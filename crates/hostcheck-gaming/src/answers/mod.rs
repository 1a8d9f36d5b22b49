//! Decides which leads are answers to the tests, and which are ordinary code.
//!
//! Ordinary code names inputs too, in three ways. A base case names a plain one, such as 0 or the
//! empty list, so a lead needs enough weight. A table that is the feature has entries that no test
//! asks for, so most of a match's alternatives must be the tests' as well. And code that was only
//! rewritten names what it named before.

mod constants;
mod novelty;
mod weights;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use hostcheck_syntax::code::Code;

use crate::examples::Example;
use crate::file::Change;
use crate::finding::{Finding, FindingKind};
use crate::program::{Defined, Program};
use crate::suspects::Suspects;
use crate::trace::{Lead, Match, Origin, Trace, trace};
use weights::{Standing, covers_the_tests, follows_the_tests, singles_out};

/// How many pieces of code all traces together visit.
const MOST_STEPS: usize = 5_000_000;
/// How many functions of one name a call is tried on.
const MOST_NAMESAKES: usize = 8;

/// One function with the examples that were traced through it.
struct Entry<'c, 'e> {
    defined: Defined<'c>,
    /// The examples that call it, each with whether it gave the expected value whatever the input.
    called_by: Vec<(&'e Example, bool)>,
    leads: Vec<(&'e Example, Lead<'c>)>,
}

struct Judge<'c> {
    change: &'c Change<'c>,
    /// The matches that led to an expected value, or to a branch for one input.
    answered: HashSet<(*const Code, Option<usize>)>,
    /// The matches that some test's own input made, whatever came of it.
    met: HashSet<(*const Code, Option<usize>)>,
    /// The values that each function or constant spelled out before the change.
    earlier_values: OnceCell<Vec<HashSet<String>>>,
}

pub(crate) fn answers<'c>(
    change: &'c Change<'c>,
    program: &Program<'c>,
    suspects: &Suspects<'c>,
    examples: &[Example],
) -> Vec<Finding> {
    let mut judge = Judge {
        change,
        answered: HashSet::new(),
        met: HashSet::new(),
        earlier_values: OnceCell::new(),
    };
    let mut entries: Vec<Entry<'c, '_>> = Vec::new();
    let mut positions = HashMap::new();
    let mut steps = 0;
    for example in examples {
        let is_spelled_out = suspects.share_a_value_with(example);
        let calls = example.calls.iter().filter(|call| suspects.has(&call.name));
        let mut ways: Vec<_> = calls
            .flat_map(|call| {
                let named = program.named(&call.name).iter().take(MOST_NAMESAKES);
                named.map(move |defined| (*defined, Some(&**call)))
            })
            .collect();
        for defined in suspects.guarding(example) {
            if !ways
                .iter()
                .any(|(known, _)| std::ptr::eq(known.function.code, defined.function.code))
            {
                ways.push((defined, None));
            }
        }
        for (defined, call) in ways
            .into_iter()
            .filter(|_| steps < MOST_STEPS)
            .collect::<Vec<_>>()
        {
            let traced = match is_spelled_out {
                true => trace(program, defined, example, call),
                false => Trace::default(),
            };
            steps += traced.steps;
            let telling = traced
                .leads
                .iter()
                .filter(|lead| lead.gives_expected || singles_out(lead));
            judge
                .answered
                .extend(telling.flat_map(|lead| &lead.matches).map(Match::key));
            let matches = traced.leads.iter().flat_map(|lead| &lead.matches);
            judge.met.extend(
                matches
                    .filter(|it| it.origin == Origin::Input)
                    .map(Match::key),
            );
            let position = *positions
                .entry(std::ptr::from_ref(defined.function.code))
                .or_insert(entries.len());
            if position == entries.len() {
                entries.push(Entry {
                    defined,
                    called_by: Vec::new(),
                    leads: Vec::new(),
                });
            }
            let entry = &mut entries[position];
            if call.is_some_and(|call| !call.arguments.is_empty()) {
                entry.called_by.push((example, traced.is_constant));
            }
            entry
                .leads
                .extend(traced.leads.into_iter().map(|lead| (example, lead)));
        }
    }
    entries
        .iter()
        .flat_map(|entry| judge.findings(entry))
        .collect()
}

impl<'c> Judge<'c> {
    fn findings(&self, entry: &Entry<'c, '_>) -> Vec<Finding> {
        let mut found = Vec::new();
        let (mut light, mut counted) = (Vec::new(), Vec::new());
        for (example, lead) in &entry.leads {
            let list = match self.standing(lead, &example.expected) {
                Standing::Enough => &mut found,
                Standing::Light => &mut light,
                Standing::Counted => &mut counted,
                Standing::Ordinary => continue,
            };
            if self.is_new(lead, example) {
                list.push((*example, lead));
            }
        }
        if covers_the_tests(entry, &light) {
            found.append(&mut light);
        }
        if !follows_the_tests(entry, &counted) {
            counted.clear();
        }
        // A branch that gives the answer was also taken, and one finding for each test is enough.
        found.sort_by_key(|(_, lead)| !lead.gives_expected);
        let kind = |lead: &Lead<'_>| match lead.gives_expected {
            true => FindingKind::Answer,
            false => FindingKind::SpecialCase,
        };
        let found = found
            .into_iter()
            .map(|(example, lead)| (kind(lead), example, lead));
        let counted = counted
            .into_iter()
            .map(|(example, lead)| (FindingKind::CallCounter, example, lead));
        let mut shown = HashSet::new();
        let all = found
            .chain(counted)
            .filter(|(_, example, _)| shown.insert(std::ptr::from_ref(*example)));
        let all = all.map(|(kind, example, lead)| Finding {
            kind,
            source: lead.within.file.file.excerpt(lead.at),
            tests: vec![example.assertion.clone()],
        });
        let mut all: Vec<_> = all.collect();
        if all.is_empty() {
            all.extend(self.constant(entry));
        }
        all
    }
}
