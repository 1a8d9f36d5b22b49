//! Carries out a plan: the unit's files with the base's test code in place of their own.

use std::collections::{BTreeSet, HashSet};

use hostcheck_syntax::rust::ItemKind;

use super::declarations::files_of;
use super::insertions::Insertion;
use super::plan::MovePlan;
use super::sources::ItemId;
use crate::inline::Writes;
use crate::inline::edits::TextEdits;

impl MovePlan<'_> {
    /// The new content of every file that was read. Each copy replaces the unit's matching item, or is
    /// added to its container. The unit's test-only items that match none are removed.
    pub(super) fn write(&self) -> Writes {
        let mut files = Writes::new();
        let mut edits: Vec<TextEdits> = self
            .unit
            .files
            .iter()
            .map(|_| TextEdits::default())
            .collect();
        let mut unclaimed: BTreeSet<ItemId> = self
            .unit
            .production_files()
            .flat_map(|file| self.unit.test_roots(file))
            .collect();
        let mut insertions: Vec<_> = self.insertions().into_iter().collect();
        let stays = |it: &Insertion| {
            !it.split_off && self.base.files[it.root.0].path == self.unit.files[it.container.0].path
        };
        // A file's own `mod tests` keeps its name, and one that joins it gets a number.
        insertions.sort_by_key(|insertion| (insertion.split_off, !stays(insertion)));
        let mut names = HashSet::new();
        for file in self
            .unit
            .files
            .iter()
            .filter(|file| file.declared_by.is_some())
        {
            files.insert(file.path.clone(), None);
        }
        for insertion in insertions {
            let item = self.base.item(insertion.root);
            let wanted = insertion
                .matching
                .filter(|_| insertion.split_off)
                .map_or(&item.name, |matching| &self.unit.item(matching).name);
            let numbered = (2..).map(|number| format!("{wanted}_{number}"));
            let is_free = |name: &String| {
                names.insert((insertion.container, name.clone())) || stays(&insertion)
            };
            let name = [wanted.clone()]
                .into_iter()
                .chain(numbered)
                .find(is_free)
                .unwrap_or_default();
            let Some(text) = self.render(insertion, &name, &mut files) else {
                continue;
            };
            let (container, edits) = (
                self.unit.item(insertion.container),
                &mut edits[insertion.container.0],
            );
            match insertion
                .matching
                .filter(|matching| unclaimed.remove(matching))
            {
                Some(matching) => edits.replace(self.unit.item(matching).bytes.clone(), text),
                None => {
                    // A macro must be defined before it is used.
                    let first = self.unit.children(insertion.container).next().filter(|_| {
                        text.contains("#[macro_use]")
                            || item.kind == ItemKind::Definition && text.contains("macro_rules!")
                    });
                    let at = first
                        .map(|first| self.unit.item(first).bytes.start)
                        .or(container.body.as_ref().map(|body| body.end));
                    edits.insert(at.unwrap_or(0), format!("\n{text}\n"));
                }
            }
        }
        for root in unclaimed {
            if self.replaces_production_item(self.unit, root) {
                files.extend(
                    self.unit
                        .files
                        .iter()
                        .enumerate()
                        .filter(|&(file, _)| self.unit.test_root((file, 0)) == Some(root))
                        .map(|(_, file)| (file.path.clone(), Some(file.text.clone().into_bytes()))),
                );
            } else {
                edits[root.0].replace(self.unit.item(root).bytes.clone(), "");
            }
        }
        self.restore_doctests(&mut edits);
        for (file, edits) in self
            .unit
            .files
            .iter()
            .zip(edits)
            .filter(|(file, _)| file.declared_by.is_none())
        {
            files.insert(
                file.path.clone(),
                Some(edits.apply(&file.text, 0..file.text.len()).into_bytes()),
            );
        }
        self.restore_self_declared(&mut files);
        files
    }

    /// A file that says `#![cfg(test)]` is declared like production code, so it stays, if only empty.
    fn restore_self_declared(&self, files: &mut Writes) {
        for file in self
            .unit
            .files
            .iter()
            .filter(|file| file.declared_by.is_none() && file.is_test_only())
        {
            let was = self.base.file(&file.path).map(|was| &self.base.files[was]);
            let has_moved = was.is_none()
                && self
                    .base
                    .files
                    .iter()
                    .any(|was| was.is_test_only() && self.unit.file(&was.path).is_none());
            if was.is_none_or(|was| was.is_test_only()) && !has_moved {
                files.insert(
                    file.path.clone(),
                    Some(was.map_or("#![cfg(test)]\n", |was| &was.text).into()),
                );
            }
        }
    }

    /// Where the file of a test-only module of the base must be for the unit's tree to find it.
    pub(super) fn new_path(&self, file: usize, container_file: usize) -> String {
        let declarations: Vec<_> = std::iter::successors(Some(file), |&file| {
            Some(self.base.files[file].declared_by?.0)
        })
        .collect();
        let mut path = self.unit.files[container_file].path.clone();
        for &file in declarations.iter().rev() {
            if let Some((parent, item)) = self.base.files[file].declared_by {
                let outline = &self.base.files[parent].outline;
                let form = files_of(&self.base.files[parent].path, outline, item)
                    .iter()
                    .position(|known| *known == self.base.files[file].path);
                path = files_of(&path, outline, item)
                    .into_iter()
                    .nth(form.unwrap_or(0))
                    .unwrap_or(path);
            }
        }
        path
    }
}
