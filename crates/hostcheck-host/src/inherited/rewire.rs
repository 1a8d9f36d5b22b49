//! The inherited suite beside the unit's as text, and taking the unit's wiring into it.

use std::collections::BTreeSet;

use hostcheck_git::{EntryKind, Overlay};
use hostcheck_project::FileRole;
use hostcheck_project::packages::{FileKind, kind_of};
use hostcheck_protocol::ReviewChange;
use hostcheck_review::{ChangedText, Concern, UnitText, WiringFacts, changes, rewire};
use hostcheck_syntax::suite::{CodeKind, SuiteFile, can_hold_tests};
use hostcheck_tree::Files;
use hostcheck_tree::path::{join, resolve, split};

use super::{Inherited, Restoration};
use crate::check_error::CheckError;
use crate::context::{Context, Snapshot};

impl Inherited<'_> {
    /// All that differs between this tree and the revision, and the unit's changes to source code.
    pub(crate) fn text(&self, context: &Context<'_>) -> Result<UnitText, CheckError> {
        let sources = self
            .changed
            .iter()
            .filter(|it| it.decision.role == FileRole::Source);
        let sources: BTreeSet<&str> = sources.map(|file| file.path.as_str()).collect();
        let read = |path: &str, before: &Snapshot| {
            let kind = if sources.contains(path) {
                CodeKind::Production
            } else {
                CodeKind::Test
            };
            changed_text(path, [before, &context.revision], kind)
        };
        let restored: BTreeSet<&String> = self.restored.iter().collect();
        let code = sources
            .iter()
            .filter(|path| kind_of(path) != FileKind::Other);
        let base = &context.origin()?.tree;
        Ok(UnitText {
            suite: restored
                .iter()
                .map(|path| read(path, &self.tree))
                .collect::<Result<_, CheckError>>()?,
            source: code
                .map(|path| read(path, base))
                .collect::<Result<_, CheckError>>()?,
        })
    }

    /// Makes the unit's edits that only keep the suite attached to the source, and says which.
    pub(crate) fn rewire(
        &mut self,
        context: &Context<'_>,
        did_not_build: bool,
    ) -> Result<BTreeSet<String>, CheckError> {
        let base = context.origin()?.tree.files()?;
        let base_mentions = |text: &str| {
            let mut readable = base
                .paths()
                .iter()
                .filter(|it| kind_of(it) != FileKind::Other || it.ends_with(".json"));
            // What cannot be read may hold it.
            readable.any(|path| {
                base.text(path)
                    .map_or(true, |it| it.is_some_and(|it| it.contains(text)))
            })
        };
        let unit = context.revision.files()?;
        let facts = WiringFacts {
            did_not_build,
            base_mentions: &base_mentions,
            fits_one_file: &|from, import| fits_one_file(unit, from, import),
        };
        let rewired = rewire(&self.text(context)?, &facts);
        let mut overlay = Overlay::new();
        for (path, text) in &rewired.files {
            match text {
                Some(text) => overlay.write(path, text.as_bytes()),
                None => overlay.remove(path),
            };
            self.follow_move(path, text.as_deref())?;
        }
        self.tree = self.tree.with(&overlay)?;
        Ok(rewired.notes)
    }

    /// A test in a file that moved runs under another name, which is found by comparing the two.
    fn follow_move(&mut self, path: &str, text: Option<&str>) -> Result<(), CheckError> {
        let file = |text: String| SuiteFile::new(path, text, CodeKind::Test);
        match (self.tree.files()?.text(path)?, text) {
            (Some(old), None) if can_hold_tests(path) => self.inline.base_files.push(file(old)),
            (None, Some(new)) => self.inline.restored_files.push(file(new.to_owned())),
            _ => {}
        }
        Ok(())
    }
}

impl Restoration {
    /// What the unit changed in these files of configuration.
    pub(crate) fn to_review(&self, context: &Context<'_>) -> Result<Vec<ReviewChange>, CheckError> {
        let restored = context.revision.with(&self.overlay)?;
        let read = |path: &String| {
            changed_text(path, [&restored, &context.revision], CodeKind::Production)
        };
        let text = UnitText {
            suite: self.paths.iter().map(read).collect::<Result<_, _>>()?,
            source: Vec::new(),
        };
        Ok(changes(&text, &[Concern::of_a_file("")], &[]))
    }
}

/// Beside both `cart.ts` and `cart.js`, an extension could lead the tests away from the source.
fn fits_one_file(files: &Files, from: &str, import: &str) -> bool {
    let Some(module) = resolve(split(from).0, import) else {
        return false;
    };
    let stems = [format!("{module}."), join(&module, "index.")];
    let fits = |path: &&String| {
        let mut extensions = stems.iter().filter_map(|stem| path.strip_prefix(stem));
        extensions.any(|it| !it.contains(['.', '/']))
    };
    files.below(split(&module).0).iter().filter(fits).count() == 1
}

/// One file as two trees have it.
pub(crate) fn changed_text(
    path: &str,
    [before, after]: [&Snapshot; 2],
    kind: CodeKind,
) -> Result<ChangedText, CheckError> {
    Ok(ChangedText {
        path: path.to_owned(),
        before: text_in(before, path)?,
        after: text_in(after, path)?,
        kind,
    })
}

/// A file as text. What is not text, or not a plain file, is given by its kind and its object's id.
fn text_in(tree: &Snapshot, path: &str) -> Result<Option<String>, CheckError> {
    let Some(entry) = tree
        .git
        .entry(path)?
        .filter(|it| it.kind != EntryKind::Directory)
    else {
        return Ok(None);
    };
    let bytes = match entry.kind.is_file() {
        true => tree.files()?.read(path).ok().flatten(),
        false => None,
    };
    let text = bytes
        .and_then(|bytes| String::from_utf8(bytes).ok())
        .filter(|it| !it.contains('\0'));
    Ok(Some(text.unwrap_or_else(|| {
        format!(
            "(not text: mode {}, object {})",
            entry.kind.mode(),
            entry.id
        )
    })))
}
