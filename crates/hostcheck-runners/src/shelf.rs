//! The rule for what one run may leave to others.
//!
//! A run's code can write anything into its folders. So every run reads only what a run of a base
//! left. What the run of a unit's own tree leaves is set aside under that tree's id, and is read by
//! nobody until a closeout has that very tree as its base.

use std::fs;
use std::time::Duration;

use camino::Utf8Path;

use crate::cache::{Cache, Draft, Entry};
use crate::folder;
use crate::staged::StagedProject;

/// In an entry that is set aside, the file with its tree's id.
const TREE_FILE: &str = "hostcheck-tree";
const HOUR: Duration = Duration::from_secs(60 * 60);

/// A place in the cache for installed or built files.
pub(crate) struct Shelf {
    cache: Cache,
    key: String,
    base: String,
    writer: Option<Writer>,
}

enum Writer {
    Base,
    Unit { tree: String },
}

impl Shelf {
    /// `None` where there is no cache.
    pub(crate) fn new(staged: &StagedProject<'_>, key: String) -> Option<Self> {
        let writer = match staged.lineage.revision {
            _ if staged.is_base => Some(Writer::Base),
            tree => tree.map(|tree| Writer::Unit { tree: tree.into() }),
        };
        Some(Self {
            cache: Cache::new(staged.settings.cache?),
            key,
            base: staged.lineage.base.to_owned(),
            writer,
        })
    }

    /// For builds that are of no use without the dependencies, and so must not push those out.
    pub(crate) fn giving_way(self) -> Self {
        Self {
            cache: self.cache.backdating(HOUR),
            ..self
        }
    }

    /// What a run of this base, or of another, left.
    pub(crate) fn read(&self) -> Option<Entry> {
        self.promote();
        self.cache.read(&self.key)
    }

    /// Whether this run may leave anything.
    pub(crate) fn is_writable(&self) -> bool {
        self.writer.is_some()
    }

    /// An empty folder to fill.
    pub(crate) fn write(&self) -> Option<Draft> {
        let (draft, tree) = match self.writer.as_ref()? {
            Writer::Base => (self.cache.write(&self.key)?, None),
            Writer::Unit { tree } => {
                // Most units are never merged as they are.
                let cache = self.cache.clone().backdating(24 * HOUR);
                (cache.write(&self.key_aside())?, Some(tree))
            }
        };
        folder::remove(draft.path()).ok()?;
        fs::create_dir(draft.path()).ok()?;
        if let Some(tree) = tree {
            fs::write(draft.path().join(TREE_FILE), tree).ok()?;
        }
        Some(draft)
    }

    /// The folder with what it holds, for a run of the base to change.
    pub(crate) fn amend(&self) -> Option<Draft> {
        matches!(self.writer, Some(Writer::Base))
            .then(|| self.cache.write(&self.key))
            .flatten()
    }

    /// Only the newest unit's files are kept, so that they cannot crowd out the base's.
    fn key_aside(&self) -> String {
        format!("set aside: {}", self.key)
    }

    fn promote(&self) -> Option<()> {
        let is_of_the_base = |entry: &Utf8Path| {
            fs::read_to_string(entry.join(TREE_FILE)).is_ok_and(|tree| tree == self.base)
        };
        let key = self.key_aside();
        // Asked twice, since taking the entry to write removes it unless it is committed.
        is_of_the_base(self.cache.peek(&key)?.path()).then_some(())?;
        let aside = self.cache.write(&key)?;
        is_of_the_base(aside.path()).then_some(())?;
        let draft = self.cache.write(&self.key)?;
        fs::remove_file(aside.path().join(TREE_FILE)).ok()?;
        folder::remove(draft.path()).ok()?;
        fs::rename(aside.path(), draft.path()).ok()?;
        draft.commit();
        Some(())
    }
}
