//! The copies of the base's test-only items that go into the unit's files.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::MovePlan;
use super::sources::{ItemId, RustFiles};

/// A copy of one of the base's outermost test-only items, which is usually `mod tests`.
///
/// An item gets one copy where it belongs, and one more for each other place that the unit moved
/// some of its tests to. If `tax()` and its test went from `cart.rs` to `tax.rs`, both files
/// receive the base's `mod tests`, and each copy keeps only the tests that now live there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Insertion {
    /// The unit's production item that receives it.
    pub(super) container: ItemId,
    /// The base's item that is copied.
    pub(super) root: ItemId,
    /// The unit's item that holds the same tests.
    pub(super) matching: Option<ItemId>,
    /// Whether it is a further copy, for tests that moved away from the others.
    pub(super) split_off: bool,
}

/// One module inside a copy, with the unit's module that matches it.
#[derive(Clone, Copy)]
pub(super) struct ModulePair {
    pub(super) module: ItemId,
    pub(super) matching: Option<ItemId>,
}

impl MovePlan<'_> {
    pub(super) fn insertions(&self) -> BTreeSet<Insertion> {
        let mut matches: BTreeMap<(ItemId, ItemId), ItemId> = BTreeMap::new();
        for (&was, &now) in self.counterparts.iter().collect::<BTreeMap<_, _>>() {
            if let (Some(root), Some(container), Some(matching)) = (
                self.base.test_root(was),
                self.unit.container(now),
                self.unit.test_root(now),
            ) {
                matches.entry((root, container)).or_insert(matching);
            }
        }
        let mut insertions = BTreeSet::new();
        for root in self
            .base
            .production_files()
            .flat_map(|file| self.base.test_roots(file))
        {
            let home = self.home(root);
            let elsewhere = matches
                .range((root, (0, 0))..=(root, (usize::MAX, 0)))
                .filter(|((_, container), _)| Some(*container) != home);
            insertions.extend(elsewhere.map(|(&(_, container), &matching)| Insertion {
                container,
                root,
                matching: Some(matching),
                split_off: true,
            }));
            if let Some(container) = home {
                let namesake = self.unit.find(container.0, self.base.key(root));
                // A helper that the unit made part of the product is there already.
                if namesake.is_none_or(|item| {
                    self.unit.is_test_code(item) || self.replaces_production_item(self.base, root)
                }) {
                    let matching = namesake
                        .filter(|&item| self.unit.is_test_code(item))
                        .or(matches.get(&(root, container)).copied());
                    insertions.insert(Insertion {
                        container,
                        root,
                        matching,
                        split_off: false,
                    });
                }
            }
        }
        insertions
    }

    /// Whether a test-only item stands in for a production one, as a `#[cfg(test)] fn now()` does
    /// beside a `#[cfg(not(test))] fn now()`.
    pub(super) fn replaces_production_item(&self, sources: &RustFiles, root: ItemId) -> bool {
        let key = sources
            .key(root)
            .rsplit_once('#')
            .map_or("", |(key, _)| key);
        let is_production = |other: ItemId| {
            !sources.is_test_code(other) && !sources.item(other).conditions.is_empty()
        };
        (0..2)
            .filter_map(|repeat| sources.find(root.0, &format!("{key}#{repeat}")))
            .any(is_production)
    }
}
