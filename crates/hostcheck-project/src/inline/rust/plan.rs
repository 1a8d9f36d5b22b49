//! Where each piece of the base's Rust test code goes in the unit's tree.

use std::collections::{BTreeMap, HashMap, HashSet};

use hostcheck_syntax::rust::ItemKind;
use hostcheck_syntax::suite::{BlockKind, SourceLine, TestPair};

use super::sources::{ItemId, RustFiles, bound_by, is_test, label};
use crate::inline::{IsExempt, PairTests};

/// What is known of how the unit moved the base's code.
pub(super) struct MovePlan<'p> {
    pub(super) base: &'p RustFiles,
    pub(super) unit: &'p RustFiles,
    pairs: Vec<TestPair>,
    pub(super) exempt: IsExempt<'p>,
    /// The names that a file no longer defines or imports.
    pub(super) moved: HashSet<&'p str>,
    /// The names of the outermost test-only items that only the unit has.
    pub(super) new_test_code: HashSet<&'p str>,
    /// The unit's test for each of the base's.
    pub(super) counterparts: HashMap<ItemId, ItemId>,
    /// The unit's production file for each of the base's.
    files: HashMap<usize, usize>,
    /// The unit's items that their file did not have, by key.
    new_items: HashMap<&'p str, ItemId>,
}

impl<'p> MovePlan<'p> {
    pub(super) fn new(
        base: &'p RustFiles,
        unit: &'p RustFiles,
        exempt: IsExempt<'p>,
        pair: PairTests,
    ) -> Self {
        let mut plan = Self {
            base,
            unit,
            pairs: pair(&base.as_files(), &unit.as_files()),
            exempt,
            moved: HashSet::new(),
            new_test_code: &test_code_names(unit) - &test_code_names(base),
            counterparts: HashMap::new(),
            files: HashMap::new(),
            new_items: HashMap::new(),
        };
        for file in unit.production_files() {
            let was = base.file(&unit.files[file].path);
            let new = unit
                .items(file)
                .filter(|&id| was.is_none_or(|was| base.find(was, unit.key(id)).is_none()));
            plan.new_items
                .extend(new.filter(|id| id.1 > 0).map(|id| (unit.key(id), id)));
        }
        for file in base.production_files() {
            let same = unit
                .file(&base.files[file].path)
                .filter(|&same| !unit.files[same].is_test_only());
            let kept: HashSet<_> = same
                .into_iter()
                .flat_map(|same| names_of(unit, same))
                .collect();
            plan.moved
                .extend(names_of(base, file).filter(|name| !kept.contains(name)));
            plan.files
                .extend(same.or_else(|| plan.renamed(file)).map(|now| (file, now)));
        }
        plan.pair_tests();
        plan
    }

    /// The new file that has most of the items of one that is gone.
    fn renamed(&self, file: usize) -> Option<usize> {
        let mut votes: BTreeMap<usize, usize> = BTreeMap::new();
        for &(now, _) in self
            .base
            .items(file)
            .filter(|&id| !self.base.is_test_code(id))
            .filter_map(|id| self.new_items.get(self.base.key(id)))
        {
            *votes.entry(now).or_default() += 1;
        }
        votes
            .into_iter()
            .max_by_key(|&(_, count)| count)
            .map(|(now, _)| now)
    }

    /// The paired tests or doctests, each as a file and a line at the base and in the unit.
    pub(super) fn pairs(&self, kind: BlockKind) -> impl Iterator<Item = [(usize, u32); 2]> {
        let place = |sources: &RustFiles, at: &SourceLine| Some((sources.file(&at.path)?, at.line));
        let pairs = self.pairs.iter().filter(move |pair| pair.kind == kind);
        pairs.filter_map(move |pair| {
            Some([
                place(self.base, &pair.before)?,
                place(self.unit, &pair.after)?,
            ])
        })
    }

    fn pair_tests(&mut self) {
        let by_line = |sources: &RustFiles| {
            let all = (0..sources.files.len()).flat_map(|file| sources.items(file));
            all.filter(|&id| is_test(sources, id))
                .map(|id| ((id.0, sources.item(id).line), id))
                .collect::<BTreeMap<_, _>>()
        };
        let (was, now) = (by_line(self.base), by_line(self.unit));
        // A macro starts above the tests in it.
        let at = |tests: &BTreeMap<(usize, u32), ItemId>, place: (usize, u32)| {
            tests
                .range((place.0, 0)..=place)
                .next_back()
                .map(|(_, &id)| id)
        };
        self.counterparts = self
            .pairs(BlockKind::Test)
            .filter_map(|[old, new]| Some((at(&was, old)?, at(&now, new)?)))
            .collect();
    }

    /// What an item of the base's production code is in the unit.
    pub(super) fn successor(&self, id: ItemId) -> Option<ItemId> {
        let key = self.base.key(id);
        self.files
            .get(&id.0)
            .and_then(|&file| self.unit.find(file, key))
            .or_else(|| self.new_items.get(key).copied())
    }

    /// The unit's production item in which a piece of test code belongs: the one that the unit moved
    /// it to, or else the one that it was in.
    pub(super) fn destination(&self, id: ItemId) -> Option<ItemId> {
        self.counterparts
            .get(&id)
            .and_then(|&now| self.unit.container(now))
            .or_else(|| self.home(self.base.test_root(id)?))
    }

    /// The unit's production item that receives one of the base's outermost test-only items.
    pub(super) fn home(&self, root: ItemId) -> Option<ItemId> {
        let container = self.base.container(root)?;
        let stayed = self
            .files
            .get(&root.0)
            .and_then(|&file| self.unit.find(file, self.base.key(root)));
        let travelled = self
            .new_items
            .get(self.base.key(root))
            .copied()
            .filter(|_| self.base.item(root).kind != ItemKind::Module);
        let beside = stayed
            .or(travelled)
            .and_then(|now| self.unit.container(now));
        beside
            .or_else(|| self.successor(container))
            .filter(|&container| self.unit.item(container).body.is_some())
    }

    /// The items directly inside one of the unit's modules, by label.
    pub(super) fn labelled(&self, matching: Option<ItemId>) -> HashMap<String, ItemId> {
        matching
            .into_iter()
            .flat_map(|matching| self.unit.children(self.unit.content(matching)))
            .map(|id| (label(self.unit.item(id)), id))
            .collect()
    }
}

/// The names that a file's production code defines or imports at the level of a module.
fn names_of(sources: &RustFiles, file: usize) -> impl Iterator<Item = &str> {
    let in_module = move |id: ItemId| {
        sources
            .item(id)
            .parent
            .is_some_and(|parent| sources.item((file, parent)).kind == ItemKind::Module)
    };
    let items = sources
        .items(file)
        .filter(move |&id| in_module(id) && !sources.is_test_code(id))
        .map(|id| sources.item(id));
    items.flat_map(bound_by)
}

fn test_code_names(sources: &RustFiles) -> HashSet<&str> {
    let roots = sources
        .production_files()
        .flat_map(|file| sources.test_roots(file));
    roots.map(|root| sources.item(root).name.as_str()).collect()
}
