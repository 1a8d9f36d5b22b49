use std::collections::HashMap;

use crate::error::Result;
use crate::{Limit, ObjectId, Tree};

/// What a directory holds when it is written out in full.
#[derive(Clone, Copy, Default)]
struct Extent {
    entries: u64,
    path_bytes: u64,
    depth: u64,
    has_files: bool,
}

/// The extents of a directory and of all below it, each within the limits.
///
/// A few small trees that name each other many times can stand for billions of paths. Each is
/// measured once, so refusing them takes as long as reading them.
pub(crate) struct Extents(HashMap<ObjectId, Extent>);

impl Extents {
    pub(crate) fn of(tree: &Tree, root: ObjectId) -> Result<Self> {
        let mut extents = Self(HashMap::new());
        extents.measure(tree, root, 0)?;
        Ok(extents)
    }

    /// How many files and directories lie below this one.
    pub(crate) fn entries(&self, directory: ObjectId) -> u64 {
        self.0.get(&directory).map_or(0, |e| e.entries)
    }

    /// Whether anything but directories lies below this one.
    pub(crate) fn has_files(&self, directory: ObjectId) -> bool {
        self.0.get(&directory).is_some_and(|e| e.has_files)
    }

    fn measure(&mut self, tree: &Tree, id: ObjectId, level: u64) -> Result<Extent> {
        if let Some(&known) = self.0.get(&id) {
            return Ok(known);
        }
        Limit::Depth.check(level)?;
        let mut extent = Extent::default();
        for (name, entry) in &tree.directory(id)?.entries {
            let mut entries = 1;
            if let Some(id) = entry.subtree() {
                let below = self.measure(tree, id, level + 1)?;
                entries += below.entries;
                extent.path_bytes += below.path_bytes;
                extent.depth = extent.depth.max(below.depth + 1);
                extent.has_files |= below.has_files;
            } else {
                extent.has_files = true;
            }
            extent.entries += entries;
            extent.path_bytes += entries * (name.len() as u64 + 1);
            Limit::Entries.check(extent.entries)?;
            Limit::PathBytes.check(extent.path_bytes)?;
        }
        Limit::Depth.check(extent.depth)?;
        self.0.insert(id, extent);
        Ok(extent)
    }
}
