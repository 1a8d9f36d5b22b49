//! Builds of the tree's own crates that outlive a stage, so that a run compiles only what changed.
//!
//! Cargo judges freshness by modification times, which say nothing about an export. So it is never
//! asked: a build whose sources differ in content is left out, with all that uses it, and cargo
//! finds it missing. The builds that are copied in get the present time, which makes them fresh.
//!
//! Say that `app` uses `money` and `text`, and a unit edits `text/src/lib.rs`. The stage then gets
//! the library and the tests of `money`, and nothing of `text` or `app` but the compiler's
//! incremental state, which the compiler checks by content itself.
//!
//! A build script may read anything. Its run is never kept, and nor is the package that it serves.

mod incremental;
mod index;
mod store;

use std::fs::{self, File, Metadata};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_tree::Files;

use super::outputs::outputs;
use crate::folder;
use crate::lineage::Contents;
use crate::runner::cargo::compiler::Compiler;
use crate::shelf::Shelf;
use crate::staged::StagedProject;
use index::{Builds, Index};

/// An entry of the cache holds these three.
const INDEX_FILE: &str = "index.json";
const TARGET: &str = "target";
const RECORDS: &str = "records";

/// One stage's use of the kept builds.
pub(super) struct OwnCrates {
    shelf: Shelf,
    incremental: Shelf,
    compiler: Compiler,
    stage: Utf8PathBuf,
    target: Utf8PathBuf,
    tree: Files,
    contents: Contents,
    /// A file made before any command ran. It tells the time by the file system's own clock.
    start: Metadata,
    seeded: Builds,
}

impl OwnCrates {
    /// Copies the builds that still hold into `target`, where the dependencies must already be.
    ///
    /// `None` where builds cannot be kept. An error means that the folder is half filled.
    pub(super) fn seed(
        staged: &StagedProject<'_>,
        key: String,
        target: &Utf8Path,
        compiler: &Compiler,
    ) -> io::Result<Option<Self>> {
        let can_keep = staged.lineage.has_lasting_path && target.starts_with(staged.stage);
        let (true, Some(incremental), Some(shelf)) = (
            can_keep,
            Shelf::new(staged, format!("incremental {key}")),
            Shelf::new(staged, key),
        ) else {
            return Ok(None);
        };
        let Some(contents) = (staged.lineage.contents)() else {
            return Ok(None);
        };
        let mut own = Self {
            shelf: shelf.giving_way(),
            incremental: incremental.giving_way(),
            compiler: compiler.clone(),
            stage: staged.stage.to_owned(),
            target: target.to_owned(),
            tree: staged.tree.clone(),
            contents,
            start: staged.disk_clock()?,
            seeded: Builds::new(),
        };
        if staged.lineage.may_reuse()
            && let Some(entry) = own.shelf.read()
            && let Ok(file) = File::open(entry.path().join(INDEX_FILE))
            && let Ok(index) = serde_json::from_reader(io::BufReader::new(file))
        {
            staged.lineage.note_a_use();
            own.copy_in(entry.path(), &index)?;
        }
        Ok(Some(own))
    }

    /// Where the rustc wrapper is to have the compiler keep its state.
    pub(super) fn incremental_folder(&self) -> Utf8PathBuf {
        self.target.join("hostcheck-incremental")
    }

    fn copy_in(&mut self, entry: &Utf8Path, index: &Index) -> io::Result<()> {
        self.seeded = index.still_valid(&self.contents, &self.target);
        let (target, records) = (entry.join(TARGET), entry.join(RECORDS));
        let now = self.start.modified()?;
        incremental::seed(&self.incremental, &self.seeded, &self.incremental_folder())?;
        let parts = outputs(&target, &self.seeded)?;
        folder::copy_parts(&target, &parts, &self.target, Some(now))?;
        // Cargo makes this folder for integration tests only when it compiles them.
        for folder in self.seeded.values().flat_map(|build| &build.temporary) {
            fs::create_dir_all(self.target.join(folder))?;
        }

        // A fresh build never reaches the compiler, so its record stands for it. Records come last,
        // since a build that is newer than its record counts as tampered with.
        let parts = outputs(&records, &self.seeded)?;
        folder::copy_parts(&records, &parts, self.compiler.folder(), Some(now))?;
        let listed = self.seeded.values().flat_map(|build| &build.listed);
        let listed: String = listed.flat_map(|line| [line, "\n"]).collect();
        let list = self.compiler.test_binaries();
        fs::write(
            &list,
            fs::read_to_string(&list).unwrap_or_default() + &listed,
        )
    }
}

impl Drop for OwnCrates {
    fn drop(&mut self) {
        // An entry that cannot be stored is a miss next time.
        let _ = self.store();
    }
}
