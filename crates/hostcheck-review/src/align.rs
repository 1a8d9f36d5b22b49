//! Setting each part of the old suite beside what it became.
//!
//! A diff of whole files is of little use here. It mixes new tests, which need no review, with
//! changed ones, and it loses a test that moved. So each inherited test is compared with its own
//! successor, wherever that is. What is left of a file without its tests, such as imports, helpers
//! and hooks, is its *shared code*, and is compared as one more part.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use hostcheck_shrink::pair_tests;
use hostcheck_syntax::suite::{SourceLine, SuiteFile, can_hold_tests};

use crate::diff::{Line, differing};
use crate::file::{ChangedText, Parsed, Span};

/// The suite's files on both sides, in the order in which they were given.
pub(crate) struct Sides<'t> {
    pub(crate) files: &'t [ChangedText],
    pub(crate) before: Vec<Parsed<'t>>,
    pub(crate) after: Vec<Parsed<'t>>,
}

/// A test, or a file's shared code, on both sides.
pub(crate) struct Part<'s, 't> {
    pub(crate) old_file: &'s Parsed<'t>,
    pub(crate) new_file: &'s Parsed<'t>,
    /// The test as it was; `None` for shared code.
    pub(crate) test: Option<&'s Span>,
    pub(crate) new_title: Option<&'s str>,
    pub(crate) before: Vec<Line<'t>>,
    pub(crate) after: Vec<Line<'t>>,
}

impl<'t> Part<'_, 't> {
    /// The runs of lines that differ, before and after.
    pub(crate) fn hunks(&self) -> Vec<(&[Line<'t>], &[Line<'t>])> {
        let texts = |lines: &[Line<'t>]| Vec::from_iter(lines.iter().map(|it| it.text));
        let runs = differing(&texts(&self.before), &texts(&self.after)).into_iter();
        runs.map(|[old, new]| (&self.before[old], &self.after[new]))
            .collect()
    }
}

/// A file's position among the sides, and a test's among that file's.
type Place = (usize, usize);

impl<'t> Sides<'t> {
    pub(crate) fn new(files: &'t [ChangedText]) -> Self {
        let side = |text: fn(&'t ChangedText) -> &'t Option<String>| {
            let parse = |it: &'t ChangedText| Parsed::new(&it.path, text(it).as_deref(), it.kind);
            files.iter().map(parse).collect()
        };
        Self {
            files,
            before: side(|file| &file.before),
            after: side(|file| &file.after),
        }
    }

    pub(crate) fn parts(&self) -> Vec<Part<'_, 't>> {
        let successors = self.successors();
        let continuing: HashSet<Place> = successors.values().flatten().copied().collect();
        let moves = self.moved_files(&successors);
        let mut parts = Vec::new();
        for (at, old_file) in self.before.iter().enumerate() {
            for (position, test) in old_file.tests.iter().enumerate() {
                let part = |new_file, new: Option<_>| self.test_part(old_file, test, new_file, new);
                match successors.get(&(at, position)) {
                    None => parts.push(part(at, None)),
                    Some(all) => parts.extend(all.iter().map(|(file, it)| part(*file, Some(*it)))),
                }
            }
            if moves.values().any(|destination| *destination == at) {
                continue;
            }
            let now = moves.get(&at).copied().unwrap_or(at);
            let new_file = &self.after[now];
            // A new group goes whole, with its hooks, unless an inherited test has moved into it.
            let is_new = |group: &&Span| {
                let tests = new_file.tests.iter().enumerate();
                let mut inside = tests
                    .filter(|(_, it)| group.bytes.contains(&it.bytes.start))
                    .peekable();
                inside.peek().is_some()
                    && inside.all(|(position, _)| !continuing.contains(&(now, position)))
                    && old_file.groups.iter().all(|old| old.title != group.title)
            };
            let new_groups = new_file.groups.iter().filter(is_new);
            parts.push(Part {
                old_file,
                new_file,
                test: None,
                new_title: None,
                before: old_file.lines_around(old_file.tests.iter()),
                after: new_file.lines_around(new_file.tests.iter().chain(new_groups)),
            });
        }
        parts
    }

    fn test_part<'s>(
        &'s self,
        old_file: &'s Parsed<'t>,
        test: &'s Span,
        new_file: usize,
        position: Option<usize>,
    ) -> Part<'s, 't> {
        let new_file = &self.after[new_file];
        let new = position.map(|position| &new_file.tests[position]);
        Part {
            old_file,
            new_file,
            test: Some(test),
            new_title: new.map(|it| it.title.as_str()),
            before: old_file.lines(test.bytes.clone()),
            after: new.map_or(Vec::new(), |it| new_file.lines(it.bytes.clone())),
        }
    }

    fn successors(&self) -> BTreeMap<Place, BTreeSet<Place>> {
        let suite = |side: &[Parsed<'_>]| -> Vec<_> {
            let files = side.iter().zip(self.files);
            let code = files.filter(|(it, _)| can_hold_tests(it.path) && !it.text.is_empty());
            code.map(|(it, file)| SuiteFile::new(it.path, it.text, file.kind))
                .collect()
        };
        let places = |side: &[Parsed<'_>]| {
            let mut places = HashMap::new();
            for (at, file) in side.iter().enumerate() {
                for (position, test) in file.tests.iter().enumerate() {
                    for &line in &test.declared {
                        let path = file.path.to_owned();
                        places.insert(SourceLine { path, line }, (at, position));
                    }
                }
            }
            places
        };
        let (old, new) = (places(&self.before), places(&self.after));
        let mut successors = BTreeMap::<_, BTreeSet<_>>::new();
        for pair in pair_tests(&suite(&self.before), &suite(&self.after)) {
            if let (Some(old), Some(new)) = (old.get(&pair.before), new.get(&pair.after)) {
                successors.entry(*old).or_default().insert(*new);
            }
        }
        successors
    }

    /// Each removed file whose tests all went to one new file, which no other has claimed.
    fn moved_files(&self, successors: &BTreeMap<Place, BTreeSet<Place>>) -> BTreeMap<usize, usize> {
        let mut moves = BTreeMap::new();
        for at in (0..self.files.len()).filter(|at| self.files[*at].after.is_none()) {
            let went = successors
                .range((at, 0)..(at + 1, 0))
                .flat_map(|(_, it)| it);
            let files: BTreeSet<usize> = went.map(|(file, _)| *file).collect();
            if let [only] = Vec::from_iter(files)[..]
                && self.files[only].before.is_none()
                && moves.values().all(|claimed| *claimed != only)
            {
                moves.insert(at, only);
            }
        }
        moves
    }
}
