//! Carries out a plan: the unit's files with the base's test code in place of their own.

use std::collections::{BTreeSet, HashSet};

use hostcheck_syntax::suite::ItemKind;

use super::layout::files_of;
use super::plan::{Files, Plan};
use super::sources::ItemId;
use super::text::Edits;

impl Plan<'_> {
    pub(super) fn write(&self) -> Files {
        let mut files = Files::new();
        let mut edits: Vec<Edits> = self.unit.files.iter().map(|_| Edits::default()).collect();
        let mut unclaimed: BTreeSet<ItemId> = self
            .unit
            .production_files()
            .flat_map(|file| self.unit.test_roots(file))
            .collect();
        let mut scions: Vec<_> = self.scions().into_iter().collect();
        scions.sort_by_key(|scion| scion.offshoot);
        let mut names = HashSet::new();
        for file in self
            .unit
            .files
            .iter()
            .filter(|file| file.declared_by.is_some())
        {
            files.insert(file.path.clone(), None);
        }
        for scion in scions {
            let item = self.base.item(scion.root);
            let wanted = scion
                .peer
                .filter(|_| scion.offshoot)
                .map_or(&item.name, |peer| &self.unit.item(peer).name);
            let numbered = (2..).map(|number| format!("{wanted}_{number}"));
            let is_free = |name: &String| {
                names.insert((scion.anchor, name.clone()))
                    || !scion.offshoot
                        && self.base.files[scion.root.0].path
                            == self.unit.files[scion.anchor.0].path
            };
            let name = [wanted.clone()]
                .into_iter()
                .chain(numbered)
                .find(is_free)
                .unwrap_or_default();
            let Some(text) = self.render(scion, &name, &mut files) else {
                continue;
            };
            let (host, edits) = (self.unit.item(scion.anchor), &mut edits[scion.anchor.0]);
            match scion.peer.filter(|peer| unclaimed.remove(peer)) {
                Some(peer) => edits.replace(self.unit.item(peer).bytes.clone(), text),
                None => {
                    // A macro must be defined before it is used.
                    let first = self.unit.children(scion.anchor).next().filter(|_| {
                        text.contains("#[macro_use]")
                            || item.kind == ItemKind::Definition && text.contains("macro_rules!")
                    });
                    let at = first
                        .map(|first| self.unit.item(first).bytes.start)
                        .or(host.body.as_ref().map(|body| body.end));
                    edits.insert(at.unwrap_or(0), format!("\n{text}\n"));
                }
            }
        }
        for root in unclaimed {
            if self.has_production_twin(self.unit, root) {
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
        self.graft_doctests(&mut edits);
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
    fn restore_self_declared(&self, files: &mut Files) {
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
    pub(super) fn new_path(&self, file: usize, anchor_file: usize) -> String {
        let declarations: Vec<_> = std::iter::successors(Some(file), |&file| {
            Some(self.base.files[file].declared_by?.0)
        })
        .collect();
        let mut path = self.unit.files[anchor_file].path.clone();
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
