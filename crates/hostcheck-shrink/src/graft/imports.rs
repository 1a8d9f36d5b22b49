//! The imports of a restored test module.
//!
//! They are the base's, so that the unit cannot point its tests at other code, except where what they
//! name has moved.

use std::collections::HashSet;

use hostcheck_syntax::suite::{Import, Item, ItemKind};

use super::modules::Level;
use super::plan::{Plan, Scion};
use super::sources::{ItemId, Sources};
use super::text::{Edits, names_in};

/// The names that an item gives to its module.
pub(super) fn bound_by(item: &Item) -> impl Iterator<Item = &str> {
    let defines = matches!(item.kind, ItemKind::Definition | ItemKind::Module);
    let imported = item
        .imports
        .iter()
        .map(|import| import.name.as_str())
        .filter(|name| *name != "*");
    imported.chain(defines.then_some(item.name.as_str()))
}

fn imports_of(sources: &Sources, module: ItemId) -> impl Iterator<Item = (&Item, &Import)> {
    let items = sources.children(module).map(|id| sources.item(id));
    items.flat_map(|item| item.imports.iter().map(move |import| (item, import)))
}

fn is_standard(import: &Import) -> bool {
    matches!(
        names_in(&import.path).next(),
        Some("std" | "core" | "alloc")
    )
}

fn declaration(item: &Item, import: &Import) -> String {
    format!(
        "{} {} use {};\n",
        item.conditions, item.visibility, import.path
    )
}

impl Plan<'_> {
    /// Drops the imports that lead nowhere now, and adds to `added` those that the module's code needs.
    /// `used` are the names in that code, and `borrowed` those in the part taken from the unit.
    /// Returns whether anything changed.
    pub(super) fn reconcile_imports(
        &self,
        scion: Scion,
        level: Level,
        used: &HashSet<&str>,
        borrowed: &HashSet<&str>,
        edits: &mut Edits,
        added: &mut String,
    ) -> bool {
        let peer = level.peer.map(|peer| self.unit.content(peer));
        let theirs: Vec<_> = peer
            .into_iter()
            .flat_map(|peer| imports_of(self.unit, peer))
            .collect();
        if peer.is_some_and(|peer| self.unit.text(peer) == self.base.text(level.module)) {
            return false;
        }
        let relocated = self.is_relocated(scion);
        let around: HashSet<_> = self
            .unit
            .children(scion.anchor)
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
        let leads_to_a_move = |import: &Import| {
            let is_relative = matches!(names_in(&import.path).next(), Some("super" | "self"))
                && import.path != "super::*";
            !is_standard(import)
                && (relocated && is_relative
                    || names_in(&import.path).any(|name| self.moved.contains(name)))
        };
        let is_stale = |import: &Import| {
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
            let (stale, sound): (Vec<_>, Vec<_>) =
                item.imports.iter().partition(|import| is_stale(import));
            if !stale.is_empty() {
                edits.replace(
                    item.bytes.clone(),
                    sound
                        .iter()
                        .map(|import| declaration(item, import))
                        .collect::<String>(),
                );
                changed = true;
            }
            dropped.extend(stale.iter().map(|import| import.name.as_str()));
            paths.extend(sound.iter().map(|import| import.path.as_str()));
            bound.extend(bound_by(item).filter(|name| !dropped.contains(name)));
        }
        let base_anchor = self.base.anchor(scion.root).unwrap_or(scion.root);
        let was_around: HashSet<_> = self
            .base
            .children(base_anchor)
            .flat_map(|id| bound_by(self.base.item(id)))
            .collect();
        let had_globs = imports_of(self.base, base_anchor).any(|(_, import)| import.name == "*")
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
        let from_the_parent = imports_of(self.base, base_anchor).filter(|(item, import)| {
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
    pub(super) fn without_promoted_imports(&self, scion: Scion) -> Option<String> {
        let item = Some(self.base.item(scion.root)).filter(|item| item.kind == ItemKind::Use)?;
        let production = self
            .unit
            .children(scion.anchor)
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
            && scion
                .peer
                .is_none_or(|peer| self.unit.text(peer) != self.base.text(scion.root)))
        .then(|| {
            rest.into_iter()
                .map(|import| declaration(item, import))
                .collect()
        })
    }

    /// Whether an import leads through a test-only item that the unit added, which is removed.
    fn names_new_test_code(&self, import: &Import) -> bool {
        names_in(&import.path).any(|name| self.new_test_code.contains(name))
    }
}
