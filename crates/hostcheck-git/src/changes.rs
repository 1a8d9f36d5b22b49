use crate::error::Result;
use crate::extent::Extents;
use crate::{Entry, Limit, ObjectId, RepoPath, Tree};

/// The bytes of paths after which a comparison stops to measure both trees. A usual change never
/// gets there, and so never reads the subtrees that it left alone.
const UNMEASURED_BYTES: usize = 1 << 20;

/// A file, link or submodule that differs between two trees in content, mode or presence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Where it is.
    pub path: RepoPath,
    /// What the older tree has there; `None` if it was added.
    pub old: Option<Entry>,
    /// What the newer tree has there; `None` if it was removed.
    pub new: Option<Entry>,
}

impl Tree {
    /// What differs from this tree to `newer`, sorted by path.
    ///
    /// A move is a removal and an addition.
    /// Directories are never listed, only what is in them.
    pub fn changes(&self, newer: &Tree) -> Result<Vec<Change>> {
        let mut comparison = Comparison {
            trees: [self, newer],
            changes: Vec::new(),
            allowance: Some(UNMEASURED_BYTES),
        };
        comparison.directories(&RepoPath::default(), [Some(self.root), Some(newer.root)], 0)?;
        comparison.changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(comparison.changes)
    }
}

struct Comparison<'a> {
    trees: [&'a Tree; 2],
    changes: Vec<Change>,
    /// `None` once both trees are known to be within the limits.
    allowance: Option<usize>,
}

impl Comparison<'_> {
    fn directories(
        &mut self,
        path: &RepoPath,
        ids: [Option<ObjectId>; 2],
        level: u64,
    ) -> Result<()> {
        if ids[0] == ids[1] {
            return Ok(());
        }
        Limit::Depth.check(level)?;
        let old = self.trees[0].directory_or_empty(ids[0])?;
        let new = self.trees[1].directory_or_empty(ids[1])?;
        self.spend(old.entries.len() + new.entries.len())?;
        let mut sides = [&old, &new].map(|directory| directory.entries.iter().peekable());
        while let Some(name) = sides
            .iter_mut()
            .filter_map(|s| s.peek().map(|&e| &e.0))
            .min()
        {
            let entries = sides
                .each_mut()
                .map(|s| s.next_if(|e| e.0 == *name).map(|e| e.1));
            if entries[0] != entries[1] {
                self.entries(path.join(name), entries, level)?;
            }
        }
        Ok(())
    }

    fn entries(&mut self, path: RepoPath, entries: [Option<Entry>; 2], level: u64) -> Result<()> {
        self.spend(path.as_bytes().len())?;
        let subtrees = entries.map(|entry| entry.and_then(Entry::subtree));
        self.directories(&path, subtrees, level + 1)?;
        let [old, new] = entries.map(|entry| entry.filter(|entry| entry.subtree().is_none()));
        if old != new {
            self.changes.push(Change { path, old, new });
        }
        Ok(())
    }

    fn spend(&mut self, amount: usize) -> Result<()> {
        if let Some(allowance) = self.allowance {
            self.allowance = allowance.checked_sub(amount);
            if self.allowance.is_none() {
                for tree in self.trees {
                    Extents::of(tree, tree.root)?;
                }
            }
        }
        Ok(())
    }
}
