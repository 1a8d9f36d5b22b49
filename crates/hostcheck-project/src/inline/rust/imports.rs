//! The imports of a restored test module.
//!
//! They are the base's, so that the unit cannot point its tests at other code. An import is changed
//! only where the base's would no longer compile, because what it names has moved.
//!
//! Say that the base's tests have `use crate::cart::fee;`, and the unit renames `cart` to `basket`.
//! The crate's root no longer defines `cart`, so that import is dropped, and the unit's
//! `use crate::basket::fee;` is taken for the name that is now missing. Had the unit left `cart`
//! alone and written `use crate::fake::fee;`, nothing would have moved, and the base's import would
//! stay.

use std::collections::HashSet;

use hostcheck_syntax::rust::{ImportedName, Item, ItemKind};

use super::insertions::{Insertion, ModulePair};
use super::names::names_in;
use super::plan::MovePlan;
use super::sources::{ItemId, RustFiles, bound_by};
use crate::inline::edits::TextEdits;

fn imports_of(sources: &RustFiles, module: ItemId) -> impl Iterator<Item = (&Item, &ImportedName)> {
    let items = sources.children(module).map(|id| sources.item(id));
    items.flat_map(|item| item.imports.iter().map(move |import| (item, import)))
}

fn is_standard(import: &ImportedName) -> bool {
    matches!(
        names_in(&import.path).next(),
        Some("std" | "core" | "alloc")
    )
}

fn declaration(item: &Item, import: &ImportedName) -> String {
    format!(
        "{} {} use {};\n",
        item.conditions, item.visibility, import.path
    )
}

impl MovePlan<'_> {
    /// Drops the imports that lead nowhere now, and adds to `added` those that the module's code needs.
    /// `used` are the names in that code, and `borrowed` those in the part taken from the unit.
    /// Returns whether anything changed.
    pub(super) fn reconcile_imports(
        &self,
        insertion: Insertion,
        level: ModulePair,
        used: &HashSet<&str>,
        borrowed: &HashSet<&str>,
        edits: &mut TextEdits,
        added: &mut String,
    ) -> bool {
        let matching = level.matching.map(|matching| self.unit.content(matching));
        let theirs: Vec<_> = matching
            .into_iter()
            .flat_map(|matching| imports_of(self.unit, matching))
            .collect();
        if matching.is_some_and(|matching| self.unit.text(matching) == self.base.text(level.module))
        {
            return false;
        }
        let relocated = self.is_relocated(insertion);
        let around: HashSet<_> = self
            .unit
            .children(insertion.container)
            .filter(|&id| !self.unit.is_test_code(id))
            .flat_map(|id| bound_by(self.unit.item(id)))
            .collect();
        let their_paths: HashSet<_> = theirs
            .iter()
            .map(|(_, import)| import.path.as_str())
            .collect();
        let their_names: HashSet<_> = theirs
            .iter()
            .map(|(_, import)| import.name.as_str())
            .collect();
        let leads_to_a_move = |import: &ImportedName| {
            let is_relative = matches!(names_in(&import.path).next(), Some("super" | "self"))
                && import.path != "super::*";
            !is_standard(import)
                && (relocated && is_relative
                    || names_in(&import.path).any(|name| self.moved.contains(name)))
        };
        let is_stale = |import: &ImportedName| {
            let name = import.name.as_str();
            let replaced = name == "*"
                || their_names.contains(name)
                || around.contains(name)
                || !used.contains(name);
            !their_paths.contains(import.path.as_str()) && leads_to_a_move(import) && replaced
        };
        let mut changed = false;
        let mut bound: HashSet<&str> = HashSet::new();
        let mut paths: HashSet<&str> = HashSet::new();
        let mut dropped = HashSet::new();
        for item in self
            .base
            .children(level.module)
            .map(|id| self.base.item(id))
        {
            let (stale, valid): (Vec<_>, Vec<_>) =
                item.imports.iter().partition(|import| is_stale(import));
            if !stale.is_empty() {
                edits.replace(
                    item.bytes.clone(),
                    valid
                        .iter()
                        .map(|import| declaration(item, import))
                        .collect::<String>(),
                );
                changed = true;
            }
            dropped.extend(stale.iter().map(|import| import.name.as_str()));
            paths.extend(valid.iter().map(|import| import.path.as_str()));
            bound.extend(bound_by(item).filter(|name| !dropped.contains(name)));
        }
        let base_container = self
            .base
            .container(insertion.root)
            .unwrap_or(insertion.root);
        let was_around: HashSet<_> = self
            .base
            .children(base_container)
            .flat_map(|id| bound_by(self.base.item(id)))
            .collect();
        let had_globs = imports_of(self.base, base_container).any(|(_, import)| import.name == "*")
            || dropped.contains("*");
        let from_the_unit = theirs.iter().filter(|(_, import)| {
            let name = import.name.as_str();
            let left_the_scope = !around.contains(name)
                && (was_around.contains(name)
                    || self.moved.contains(name)
                    || had_globs && used.contains(name));
            let sought = if name == "*" {
                relocated || !self.moved.is_empty() || had_globs
            } else {
                dropped.contains(name) || left_the_scope || borrowed.contains(name)
            };
            sought && !self.names_new_test_code(import)
        });
        // What the module saw through `use super::*`, and its parent no longer imports.
        let from_the_parent = imports_of(self.base, base_container).filter(|(item, import)| {
            let name = import.name.as_str();
            let still_there = !names_in(&import.path).any(|part| {
                part != name && self.moved.contains(part) || matches!(part, "super" | "self")
            });
            !item.test_only
                && name != "*"
                && !around.contains(name)
                && (is_standard(import) || used.contains(name) && still_there)
        });
        for (item, import) in from_the_unit.copied().chain(from_the_parent) {
            if paths.insert(&import.path) && (import.name == "*" || bound.insert(&import.name)) {
                added.push_str(&declaration(item, import));
                changed = true;
            }
        }
        changed
    }

    /// A test-only `use` without the names that production code now imports too, if there are any.
    pub(super) fn without_promoted_imports(&self, insertion: Insertion) -> Option<String> {
        let item =
            Some(self.base.item(insertion.root)).filter(|item| item.kind == ItemKind::Use)?;
        let production = self
            .unit
            .children(insertion.container)
            .filter(|&id| !self.unit.is_test_code(id))
            .map(|id| self.unit.item(id));
        let bound: HashSet<_> = production
            .filter(|item| item.conditions.is_empty())
            .flat_map(bound_by)
            .collect();
        let rest: Vec<_> = item
            .imports
            .iter()
            .filter(|import| !bound.contains(import.name.as_str()))
            .collect();
        (rest.len() < item.imports.len()
            && insertion
                .matching
                .is_none_or(|matching| self.unit.text(matching) != self.base.text(insertion.root)))
        .then(|| {
            rest.into_iter()
                .map(|import| declaration(item, import))
                .collect()
        })
    }

    /// Whether an import leads through a test-only item that the unit added, which is removed.
    fn names_new_test_code(&self, import: &ImportedName) -> bool {
        names_in(&import.path).any(|name| self.new_test_code.contains(name))
    }
}
