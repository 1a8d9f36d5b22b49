//! Applying the output of `git diff`, `git format-patch` or `diff -u`.
//!
//! As with `git apply`, a hunk may lie at other lines than it says, its context must match exactly,
//! and either all of a patch applies or none of it.

use std::collections::BTreeMap;

use diffy::binary::BinaryPatch;
use diffy::patch_set::{FileMode, PatchKind};
use gix::bstr::ByteSlice;

use super::binary_patch;
use super::patch_text::{Step, commits, steps};
use crate::error::{GitError, Result};
use crate::{Entry, EntryKind, Limit, ObjectId, Overlay, RepoPath, Tree};

/// A patch gives a submodule as a file of this one line.
const SUBMODULE: &str = "Subproject commit ";

#[derive(Clone)]
struct File {
    bytes: Vec<u8>,
    kind: EntryKind,
}

impl Tree {
    /// This tree with `patch` applied. An empty patch changes nothing.
    pub fn patched(&self, patch: &[u8]) -> Result<Tree> {
        Limit::UncommittedBytes.check(patch.len() as u64)?;
        let mut commits = commits(patch).into_iter();
        commits.try_fold(self.clone(), |tree, text| {
            apply(&tree, steps(&text, &tree)?)
        })
    }
}

fn apply(tree: &Tree, mut steps: Vec<Step<'_>>) -> Result<Tree> {
    // A path may be given up and taken by the same patch, in either order.
    steps.sort_by_key(|step| step.to.is_some());
    let moved = steps
        .iter()
        .filter(|step| step.patch.operation().is_rename());
    let mut edited: BTreeMap<RepoPath, Option<File>> = moved
        .filter_map(|step| Some((step.from.clone()?, None)))
        .collect();
    let mut held = 0;
    for step in &steps {
        let current = |path: &RepoPath| match edited.get(path) {
            Some(file) => Ok(file.clone()),
            None => read(tree, path),
        };
        let is_in_place = step.from == step.to;
        let old = match &step.from {
            Some(path) if is_in_place => current(path)?,
            Some(path) => read(tree, path)?,
            None => None,
        };
        if step.from.is_some() && old.is_none() {
            return Err(refusal(step.from.as_ref(), "there is no such file"));
        }
        let new = step.result(old)?;
        held += new.bytes.len() as u64;
        Limit::UncommittedBytes.check(held)?;
        match &step.to {
            Some(path) if !is_in_place && current(path)?.is_some() => {
                return Err(refusal(Some(path), "the file is there already"));
            }
            Some(path) => drop(edited.insert(path.clone(), Some(new))),
            None if new.bytes.is_empty() => edited.extend(step.from.clone().map(|it| (it, None))),
            None => {
                return Err(refusal(
                    step.from.as_ref(),
                    "the file holds more than the patch deletes",
                ));
            }
        }
    }
    tree.with(&overlay(edited)?).map_err(|error| match error {
        GitError::UnsafeEntry { path, fault } => refusal(Some(&path), &format!("it {fault}")),
        other => other,
    })
}

impl Step<'_> {
    fn result(&self, old: Option<File>) -> Result<File> {
        let refuse = |cause: &str| refusal(self.to.as_ref().or(self.from.as_ref()), cause);
        let (old, old_kind) = old.map_or((Vec::new(), EntryKind::File), |it| (it.bytes, it.kind));
        let bytes = match self.patch.patch() {
            PatchKind::Text(text) => diffy::apply_bytes(&old, text)
                .map_err(|error| refuse(&format!("{error}: its lines are not in the file")))?,
            // The way back shows that the patch was made from this very file.
            PatchKind::Binary(BinaryPatch::Full { forward, reverse }) => {
                binary_patch::apply(forward, &old)
                    .filter(|new| binary_patch::apply(reverse, new).as_ref() == Some(&old))
                    .ok_or_else(|| refuse("its binary data is damaged, or is for another file"))?
            }
            PatchKind::Binary(_) if self.to.is_none() => Vec::new(),
            PatchKind::Binary(_) => {
                return Err(refuse(
                    "it lacks the file's content; make it with `git diff --binary`",
                ));
            }
        };
        let kind = self.patch.new_mode().map_or(old_kind, |mode| match mode {
            FileMode::Regular => EntryKind::File,
            FileMode::Executable => EntryKind::Executable,
            FileMode::Symlink => EntryKind::Symlink,
            FileMode::Gitlink => EntryKind::Submodule,
        });
        Ok(File { bytes, kind })
    }
}

fn read(tree: &Tree, path: &RepoPath) -> Result<Option<File>> {
    let entry = tree
        .entry(path)?
        .filter(|it| it.kind != EntryKind::Directory);
    let Some(Entry { kind, id }) = entry else {
        return Ok(None);
    };
    let bytes = match kind {
        EntryKind::Submodule => format!("{SUBMODULE}{id}\n").into_bytes(),
        _ => tree.blob(id)?,
    };
    Ok(Some(File { bytes, kind }))
}

fn overlay(edited: BTreeMap<RepoPath, Option<File>>) -> Result<Overlay> {
    let mut overlay = Overlay::new();
    for (path, file) in edited {
        match file {
            None => overlay.remove(path),
            Some(File {
                bytes,
                kind: kind @ EntryKind::Submodule,
            }) => {
                let id = bytes
                    .to_str()
                    .ok()
                    .and_then(|line| line.strip_prefix(SUBMODULE));
                let id = id.and_then(|id| ObjectId::from_hex(id.trim_end()));
                let id =
                    id.ok_or_else(|| refusal(Some(&path), "it names no commit of the submodule"))?;
                overlay.copy(path, Entry { kind, id })
            }
            Some(File { bytes, kind }) => overlay.write_as(path, bytes, kind),
        };
    }
    Ok(overlay)
}

fn refusal(path: Option<&RepoPath>, cause: &str) -> GitError {
    GitError::Patch {
        path: path.cloned(),
        cause: cause.to_owned(),
    }
}
