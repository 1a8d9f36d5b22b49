//! The text of a test module of the base, as it must read in the unit's tree.

use std::collections::{HashMap, HashSet};

use hostcheck_syntax::suite::ItemKind;

use super::plan::{Files, Plan, Scion, is_test};
use super::sources::{ItemId, Sources, label};
use super::text::{Edits, names_in, only_requalified};

/// One module of a scion, with the unit's module for it.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub(super) module: ItemId,
    pub(super) peer: Option<ItemId>,
}

impl Plan<'_> {
    /// The text of a scion, or none if all its tests went elsewhere. Adds the files that it declares.
    pub(super) fn render(&self, scion: Scion, name: &str, files: &mut Files) -> Option<String> {
        let root = self.base.item(scion.root);
        if let Some(rest) = self.without_promoted_imports(scion) {
            return Some(rest);
        }
        if root.kind != ItemKind::Module {
            return self
                .item_text(scion, scion.root, scion.peer)
                .map(str::to_owned);
        }
        let levels = self.levels(scion);
        let tests = || {
            levels
                .iter()
                .flat_map(|level| self.base.children(level.module))
                .filter(|&id| is_test(self.base, id))
        };
        let divided = tests().any(|test| self.destination(test) != Some(scion.anchor));
        if divided
            && scion.peer.is_none()
            && tests().all(|test| self.destination(test) != Some(scion.anchor))
        {
            return None;
        }
        let mut edits: HashMap<usize, Edits> = HashMap::new();
        let needed = (divided || scion.offshoot).then(|| self.names_needed(scion, &levels));
        for &level in &levels {
            self.edit_level(
                scion,
                level,
                needed.as_ref(),
                edits.entry(level.module.0).or_default(),
            );
        }
        // Inner files come later, so each is finished before the module that takes it in.
        let mut content = String::new();
        for level in levels.iter().rev().filter(|level| level.module.1 == 0) {
            let file = &self.base.files[level.module.0];
            let text = edits
                .remove(&level.module.0)
                .unwrap_or_default()
                .apply(&file.text, 0..file.text.len());
            match file.declared_by.filter(|_| scion.offshoot) {
                Some(declaration) if declaration == scion.root => content = text,
                Some(declaration) => {
                    let end = self.base.item(declaration).bytes.end;
                    edits
                        .entry(declaration.0)
                        .or_default()
                        .replace(end - 1..end, format!(" {{\n{text}\n}}"));
                }
                None => drop(files.insert(
                    self.new_path(level.module.0, scion.anchor.0),
                    Some(text.into_bytes()),
                )),
            }
        }
        let (source, edits) = (
            &self.base.files[scion.root.0].text,
            edits.remove(&scion.root.0).unwrap_or_default(),
        );
        if !scion.offshoot && (name == root.name || root.body.is_none()) {
            return Some(edits.apply(source, root.bytes.clone()));
        }
        let body = root
            .body
            .clone()
            .map_or(content, |body| edits.apply(source, body));
        Some(format!("{}\nmod {name} {{\n{body}\n}}", root.conditions))
    }

    /// The modules of a scion, outermost first.
    fn levels(&self, scion: Scion) -> Vec<Level> {
        let mut levels = vec![Level {
            module: self.base.content(scion.root),
            peer: scion
                .peer
                .filter(|&peer| self.unit.item(peer).kind == ItemKind::Module),
        }];
        let mut at = 0;
        while let Some(&Level { module, peer }) = levels.get(at) {
            let peers = self.labelled(peer);
            let inner = self
                .base
                .children(module)
                .filter(|&id| self.base.item(id).kind == ItemKind::Module);
            levels.extend(inner.map(|id| Level {
                module: self.base.content(id),
                peer: peers.get(&label(self.base.item(id))).copied(),
            }));
            at += 1;
        }
        levels.retain(|level| self.base.item(level.module).body.is_some());
        levels
    }

    /// The text that stands for one of the base's items in a scion, if any does.
    fn item_text(&self, scion: Scion, id: ItemId, peer: Option<ItemId>) -> Option<&str> {
        let was = self.base.text(id);
        let now = self
            .counterparts
            .get(&id)
            .copied()
            .or(peer)
            .map(|now| self.unit.text(now));
        if is_test(self.base, id) && self.destination(id) != Some(scion.anchor) {
            None
        } else if now != Some(was)
            && self.base.item(id).kind == ItemKind::Test
            && self.is_exempt(self.base, id, false)
        {
            now
        } else {
            Some(
                now.filter(|now| {
                    *now != was && only_requalified(was, now, &self.moved, self.is_relocated(scion))
                })
                .unwrap_or(was),
            )
        }
    }

    pub(super) fn is_relocated(&self, scion: Scion) -> bool {
        let was = self.base.anchor(scion.root).unwrap_or(scion.root);
        self.base.files[was.0].path != self.unit.files[scion.anchor.0].path
            || self.base.key(was) != self.unit.key(scion.anchor)
    }

    /// The names that a scion's tests use, directly or through helpers.
    fn names_needed(&self, scion: Scion, levels: &[Level]) -> HashSet<&str> {
        let items: Vec<_> = levels
            .iter()
            .flat_map(|level| self.base.children(level.module))
            .collect();
        let tests = items
            .iter()
            .filter(|&&id| is_test(self.base, id))
            .filter_map(|&id| self.item_text(scion, id, None));
        reach(self.base, tests.collect(), &items)
    }

    fn edit_level(
        &self,
        scion: Scion,
        level: Level,
        needed: Option<&HashSet<&str>>,
        edits: &mut Edits,
    ) {
        let peers = self.labelled(level.peer);
        let (mut kept, mut borrowed, mut pruned) = (Vec::new(), Vec::new(), false);
        for id in self.base.children(level.module) {
            let item = self.base.item(id);
            if matches!(item.kind, ItemKind::Use | ItemKind::Module) {
                kept.extend(
                    (item.kind == ItemKind::Module).then(|| self.base.text(self.base.content(id))),
                );
                continue;
            }
            let peer = peers.get(&label(item)).copied();
            let is_spare = !is_test(self.base, id)
                && peer.is_none()
                && needed.is_some_and(|needed| !needed.contains(item.name.as_str()));
            let text = self
                .item_text(scion, id, peer.filter(|_| item.kind != ItemKind::MacroCall))
                .filter(|_| !is_spare);
            if text != Some(self.base.text(id)) {
                edits.replace(item.bytes.clone(), text.unwrap_or(""));
                borrowed.extend(text);
                pruned = true;
            }
            kept.extend(text);
        }
        // A test that stays as the unit left it brings the helpers that it needs.
        let own: HashSet<_> = self
            .base
            .children(level.module)
            .map(|id| label(self.base.item(id)))
            .collect();
        let mut new: Vec<_> = peers
            .iter()
            .filter(|&(label, &id)| !own.contains(label) && !is_test(self.unit, id))
            .map(|(_, &id)| id)
            .collect();
        new.sort_unstable();
        let wanted = reach(self.unit, borrowed, &new);
        let brought = new.into_iter().filter(|&id| {
            matches!(
                self.unit.item(id).kind,
                ItemKind::Definition | ItemKind::Implementation
            ) && wanted.contains(self.unit.item(id).name.as_str())
        });
        let mut added: String = brought.flat_map(|id| [self.unit.text(id), "\n"]).collect();
        let used = kept.into_iter().flat_map(names_in).collect();
        let rewired = self.reconcile_imports(scion, level, &used, &wanted, edits, &mut added);
        if pruned || rewired {
            let body = self
                .base
                .item(level.module)
                .body
                .clone()
                .unwrap_or_default();
            let start = if self.base.files[level.module.0].text.starts_with('\u{feff}') {
                body.start.max(3)
            } else {
                body.start
            };
            edits.insert(start, "\n#![allow(unused)]\n");
            edits.insert(
                self.base
                    .children(level.module)
                    .next()
                    .map_or(body.end, |first| self.base.item(first).bytes.start),
                added,
            );
        }
    }
}

/// The names in some texts, in the items that those name, and so on.
fn reach<'s>(sources: &'s Sources, mut texts: Vec<&'s str>, items: &[ItemId]) -> HashSet<&'s str> {
    let mut by_name: HashMap<&str, Vec<ItemId>> = HashMap::new();
    for &id in items.iter().filter(|&&id| !is_test(sources, id)) {
        by_name.entry(&sources.item(id).name).or_default().push(id);
    }
    let mut names = HashSet::new();
    while let Some(text) = texts.pop() {
        for name in names_in(text).filter(|&name| names.insert(name)) {
            texts.extend(
                by_name
                    .get(name)
                    .into_iter()
                    .flatten()
                    .map(|&id| sources.text(id)),
            );
        }
    }
    names
}
