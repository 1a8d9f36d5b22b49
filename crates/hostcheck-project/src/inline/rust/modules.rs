//! The text of a test module of the base, as it must read in the unit's tree.

use std::collections::{HashMap, HashSet};

use hostcheck_syntax::rust::ItemKind;

use super::insertions::{Insertion, ModulePair};
use super::names::{differs_only_in_paths, names_in};
use super::plan::MovePlan;
use super::sources::{ItemId, RustFiles, is_test, label};
use crate::inline::Writes;
use crate::inline::edits::TextEdits;

impl MovePlan<'_> {
    /// The text of a copy, or none if all its tests went elsewhere. Adds the files that it declares.
    pub(super) fn render(
        &self,
        insertion: Insertion,
        name: &str,
        files: &mut Writes,
    ) -> Option<String> {
        let root = self.base.item(insertion.root);
        if let Some(rest) = self.without_promoted_imports(insertion) {
            return Some(rest);
        }
        if root.kind != ItemKind::Module {
            return self
                .item_text(insertion, insertion.root, insertion.matching)
                .map(str::to_owned);
        }
        let levels = self.levels(insertion);
        let tests = || {
            levels
                .iter()
                .flat_map(|level| self.base.children(level.module))
                .filter(|&id| is_test(self.base, id))
        };
        let divided = tests().any(|test| self.destination(test) != Some(insertion.container));
        if divided
            && insertion.matching.is_none()
            && tests().all(|test| self.destination(test) != Some(insertion.container))
        {
            return None;
        }
        let mut edits: HashMap<usize, TextEdits> = HashMap::new();
        let needed =
            (divided || insertion.split_off).then(|| self.names_needed(insertion, &levels));
        for &level in &levels {
            self.edit_level(
                insertion,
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
            match file.declared_by.filter(|_| insertion.split_off) {
                Some(declaration) if declaration == insertion.root => content = text,
                Some(declaration) => {
                    let end = self.base.item(declaration).bytes.end;
                    edits
                        .entry(declaration.0)
                        .or_default()
                        .replace(end - 1..end, format!(" {{\n{text}\n}}"));
                }
                None => drop(files.insert(
                    self.new_path(level.module.0, insertion.container.0),
                    Some(text.into_bytes()),
                )),
            }
        }
        let (source, edits) = (
            &self.base.files[insertion.root.0].text,
            edits.remove(&insertion.root.0).unwrap_or_default(),
        );
        if !insertion.split_off && (name == root.name || root.body.is_none()) {
            return Some(edits.apply(source, root.bytes.clone()));
        }
        let body = root
            .body
            .clone()
            .map_or(content, |body| edits.apply(source, body));
        Some(format!("{}\nmod {name} {{\n{body}\n}}", root.conditions))
    }

    /// The modules of a copy, outermost first.
    fn levels(&self, insertion: Insertion) -> Vec<ModulePair> {
        let mut levels = vec![ModulePair {
            module: self.base.content(insertion.root),
            matching: insertion
                .matching
                .filter(|&matching| self.unit.item(matching).kind == ItemKind::Module),
        }];
        let mut at = 0;
        while let Some(&ModulePair { module, matching }) = levels.get(at) {
            let matches = self.labelled(matching);
            let inner = self
                .base
                .children(module)
                .filter(|&id| self.base.item(id).kind == ItemKind::Module);
            levels.extend(inner.map(|id| ModulePair {
                module: self.base.content(id),
                matching: matches.get(&label(self.base.item(id))).copied(),
            }));
            at += 1;
        }
        levels.retain(|level| self.base.item(level.module).body.is_some());
        levels
    }

    /// The text to write for one of the base's items. That is the base's, unless the test is exempt
    /// or the unit only followed a move. `None` leaves it out of this copy.
    fn item_text(
        &self,
        insertion: Insertion,
        id: ItemId,
        matching: Option<ItemId>,
    ) -> Option<&str> {
        let was = self.base.text(id);
        let now = self
            .counterparts
            .get(&id)
            .copied()
            .or(matching)
            .map(|now| self.unit.text(now));
        if is_test(self.base, id) && self.destination(id) != Some(insertion.container) {
            None
        } else if now != Some(was)
            && self.base.item(id).kind == ItemKind::Test
            && self.is_test_exempt(self.base, id)
        {
            now
        } else {
            Some(
                now.filter(|now| {
                    *now != was
                        && differs_only_in_paths(
                            was,
                            now,
                            &self.moved,
                            self.is_relocated(insertion),
                        )
                })
                .unwrap_or(was),
            )
        }
    }

    /// Whether a copy goes into another file or module than its original was in.
    pub(super) fn is_relocated(&self, insertion: Insertion) -> bool {
        let was = self
            .base
            .container(insertion.root)
            .unwrap_or(insertion.root);
        self.base.files[was.0].path != self.unit.files[insertion.container.0].path
            || self.base.key(was) != self.unit.key(insertion.container)
    }

    /// The names that a copy's tests use, directly or through helpers.
    fn names_needed(&self, insertion: Insertion, levels: &[ModulePair]) -> HashSet<&str> {
        let items: Vec<_> = levels
            .iter()
            .flat_map(|level| self.base.children(level.module))
            .collect();
        let tests = items
            .iter()
            .filter(|&&id| is_test(self.base, id))
            .filter_map(|&id| self.item_text(insertion, id, None));
        names_used_by(self.base, tests.collect(), &items)
    }

    /// Edits one module of a copy. With `needed`, helpers that neither those names nor the unit
    /// have are left out, since they may use code that stayed behind.
    fn edit_level(
        &self,
        insertion: Insertion,
        level: ModulePair,
        needed: Option<&HashSet<&str>>,
        edits: &mut TextEdits,
    ) {
        let matches = self.labelled(level.matching);
        let (mut kept, mut borrowed, mut pruned) = (Vec::new(), Vec::new(), false);
        for id in self.base.children(level.module) {
            let item = self.base.item(id);
            if matches!(item.kind, ItemKind::Use | ItemKind::Module) {
                kept.extend(
                    (item.kind == ItemKind::Module).then(|| self.base.text(self.base.content(id))),
                );
                continue;
            }
            let matching = matches.get(&label(item)).copied();
            let is_spare = !is_test(self.base, id)
                && matching.is_none()
                && needed.is_some_and(|needed| !needed.contains(item.name.as_str()));
            let text = self
                .item_text(
                    insertion,
                    id,
                    matching.filter(|_| item.kind != ItemKind::MacroCall),
                )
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
        let mut new: Vec<_> = matches
            .iter()
            .filter(|&(label, &id)| !own.contains(label) && !is_test(self.unit, id))
            .map(|(_, &id)| id)
            .collect();
        new.sort_unstable();
        let wanted = names_used_by(self.unit, borrowed, &new);
        let brought = new.into_iter().filter(|&id| {
            matches!(
                self.unit.item(id).kind,
                ItemKind::Definition | ItemKind::Implementation
            ) && wanted.contains(self.unit.item(id).name.as_str())
        });
        let mut added: String = brought.flat_map(|id| [self.unit.text(id), "\n"]).collect();
        let used = kept.into_iter().flat_map(names_in).collect();
        let rewired = self.reconcile_imports(insertion, level, &used, &wanted, edits, &mut added);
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
fn names_used_by<'s>(
    sources: &'s RustFiles,
    mut texts: Vec<&'s str>,
    items: &[ItemId],
) -> HashSet<&'s str> {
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
