//! What an incremental tsc left, kept for the next run of the same command.
//!
//! tsc compares each source's text with its notes and compiles what differs. It trusts that its
//! output is still there and untouched, and never removes any. So output is kept only as tsc
//! wrote it, and is used only where sources were edited or added and nothing else changed.

mod build_info;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_tree::os;
use hostcheck_tree::path::split;
use serde::{Deserialize, Serialize};

use crate::folder;
use crate::lineage::{Change, Contents};
use crate::runner::report_file;
use crate::shelf::Shelf;
use crate::staged::StagedProject;
use build_info::{BuildInfo, CODE, SOURCES, stem};

const INDEX_FILE: &str = "index.json";
const FILES: &str = "files";

#[derive(Serialize, Deserialize)]
struct Index {
    contents: Contents,
    notes: Vec<String>,
    outputs: Vec<String>,
}

/// One command's use of the kept output.
pub(super) struct Incremental<'a> {
    staged: StagedProject<'a>,
    shelf: Shelf,
    contents: Contents,
    /// When the command was about to start, by the file system's own clock.
    start: (i64, i64),
    seeded_notes: Vec<String>,
    seeded_outputs: Vec<Utf8PathBuf>,
}

/// Whether the tree asks anywhere for incremental builds.
pub(super) fn is_wanted(staged: &StagedProject<'_>) -> bool {
    let is_setting = |path: &&String| {
        let name = split(path).1;
        name == "package.json" || name.starts_with("tsconfig") && name.ends_with(".json")
    };
    let settings = staged.tree.paths().iter().filter(is_setting);
    let mut texts = settings.filter_map(|path| staged.tree.text(path).ok()?);
    texts.any(|text| text.contains("incremental") || text.contains("composite"))
}

impl<'a> Incremental<'a> {
    /// Puts what the last run of the command left into the stage. `key` is all else that it rests on.
    pub(super) fn seed(staged: &StagedProject<'a>, key: String) -> Option<Self> {
        let mut incremental = Self {
            staged: *staged,
            shelf: Shelf::new(staged, key)?,
            contents: (staged.lineage.contents)()?,
            start: os::changed_at(&staged.disk_clock().ok()?),
            seeded_notes: Vec::new(),
            seeded_outputs: Vec::new(),
        };
        if staged.lineage.may_reuse()
            && let Some(entry) = incremental.shelf.read()
            && let Some(seeded) = incremental.copy_in(entry.path())
        {
            staged.lineage.note_a_use();
            (incremental.seeded_notes, incremental.seeded_outputs) = seeded;
        }
        Some(incremental)
    }

    /// Called once the command has run.
    pub(super) fn finish(self, has_succeeded: bool) {
        // As under `rm -rf dist && tsc`, where the notes lie outside `dist`: tsc took the files for written.
        let is_gone = |path| !self.staged.stage.join(path).exists();
        if self.seeded_outputs.iter().any(is_gone) {
            self.staged.lineage.reuse.inspect(|it| it.note_a_fault());
        } else if has_succeeded {
            // An entry that cannot be stored is a miss next time.
            let _ = self.store();
        }
    }

    /// Gives the notes and the outputs that were copied. The notes come last, since without them tsc writes everything.
    fn copy_in(&self, entry: &Utf8Path) -> Option<(Vec<String>, Vec<Utf8PathBuf>)> {
        let index: Index = serde_json::from_slice(&fs::read(entry.join(INDEX_FILE)).ok()?).ok()?;
        let changes = self.contents.changed_sources(&index.contents, &SOURCES)?;
        let (from, stage) = (entry.join(FILES), self.staged.stage);
        // An earlier command has built here, or a link would lead the copy out of the stage.
        let is_in_the_way = |path: &String| {
            let mut folders = Utf8Path::new(path).ancestors();
            stage.join(path).exists() || folders.any(|it| stage.join(it).is_symlink())
        };
        if changes.values().any(|change| *change == Change::Removed)
            || index.notes.iter().chain(&index.outputs).any(is_in_the_way)
        {
            return None;
        }
        // Should tsc not get to an edited source, its old code must not be there to run.
        let edited: BTreeSet<&str> = changes.keys().filter_map(|it| stem(it, &SOURCES)).collect();
        let is_edited = |path: &str, extensions: &[&str]| {
            stem(path, extensions).is_some_and(|stem| edited.contains(stem))
        };
        let outputs = index.outputs.iter().filter(|path| !is_edited(path, &CODE));
        let outputs: Vec<_> = outputs.map(Utf8PathBuf::from).collect();
        // `tsc --build` reads only the sources that are newer than its notes.
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
        folder::copy_parts(&from, &outputs, stage, Some(long_ago)).ok()?;
        for path in &index.notes {
            let notes = BuildInfo::parse(path, &fs::read(from.join(path)).ok()?, self.staged.tree)?;
            // Outputs are told apart by name alone, so each namesake of an edited source is compiled.
            let text = notes.forgetting(|source| is_edited(source, &SOURCES));
            let file = stage.join(path);
            fs::create_dir_all(file.parent()?).ok()?;
            fs::write(&file, text).ok()?;
            File::open(file).ok()?.set_modified(long_ago).ok()?;
        }
        Some((index.notes, outputs))
    }

    /// Keeps what tsc has written, if the command ran it.
    fn store(self) -> io::Result<()> {
        if !self.shelf.is_writable() {
            return Ok(());
        }
        let StagedProject { stage, tree, .. } = self.staged;
        let mut made = BTreeMap::new();
        folder::walk(stage.as_std_path(), |path, file| {
            let inside = path.strip_prefix(stage).ok().and_then(|it| it.to_str());
            if let Some(path) = inside.filter(|it| file.is_file() && !tree.contains(it)) {
                made.insert(path.to_owned(), os::changed_at(file));
            }
        });
        let (mut notes, mut outputs) = (Vec::new(), Vec::new());
        for (path, written) in &made {
            if !path.ends_with(".tsbuildinfo")
                || *written <= self.start && !self.seeded_notes.contains(path)
            {
                continue;
            }
            let Some(info) = BuildInfo::parse(path, &report_file::read(&stage.join(path))?, tree)
            else {
                continue;
            };
            let own = made.iter().filter(|(it, _)| info.may_have_written(it));
            let own: Vec<_> = own.collect();
            // tsc writes its notes last. A later step's edits would be made twice.
            if own.iter().all(|(_, time)| *time <= written)
                && info.is_whole_with(own.iter().map(|(path, _)| path.as_str()))
            {
                notes.push(path.clone());
                outputs.extend(own.into_iter().map(|(path, _)| path.clone()));
            }
        }
        outputs.sort();
        outputs.dedup();
        let Some(draft) = (!notes.is_empty()).then(|| self.shelf.write()).flatten() else {
            return Ok(());
        };
        let parts: Vec<_> = notes
            .iter()
            .chain(&outputs)
            .map(Utf8PathBuf::from)
            .collect();
        folder::copy_parts(stage, &parts, &draft.path().join(FILES), None)?;
        let index = Index {
            contents: self.contents,
            notes,
            outputs,
        };
        fs::write(draft.path().join(INDEX_FILE), serde_json::to_vec(&index)?)?;
        draft.commit();
        Ok(())
    }
}
