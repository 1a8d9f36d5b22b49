use crate::error::Result;
use crate::path::components;
use crate::{Entry, EntryKind, RepoPath, Tree, TreeEntry};

/// Linux's limits on the links in one lookup, and on a link's target.
const MOST_LINKS: usize = 40;
const LONGEST_TARGET: u64 = 4096;

/// Where a path leads when its symbolic links are followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Followed {
    /// To this entry, which is not a link.
    Inside(TreeEntry),
    /// To nothing, or round in a circle.
    Missing,
    /// Out of the tree, by an absolute path or by `..`.
    Outside,
}

impl Tree {
    /// Follows `path` as the file system would in an export, `..` and links included.
    pub fn follow(&self, path: impl AsRef<[u8]>) -> Result<Followed> {
        let root = TreeEntry {
            path: RepoPath::default(),
            entry: Entry::directory(self.root),
        };
        let mut trail: Vec<TreeEntry> = Vec::new();
        let mut pending: Vec<Vec<u8>> = Vec::new();
        let mut target = Some(path.as_ref().to_vec());
        let mut links = 0;
        loop {
            if let Some(target) = target.take() {
                if target.starts_with(b"/") {
                    return Ok(Followed::Outside);
                }
                pending.extend(components(&target).rev().map(<[u8]>::to_vec));
            }
            let here = trail.last().unwrap_or(&root);
            let Some(name) = pending.pop() else {
                return Ok(Followed::Inside(here.clone()));
            };
            let Some(directory) = here.entry.subtree() else {
                return Ok(Followed::Missing);
            };
            if name == b".." {
                if trail.pop().is_none() {
                    return Ok(Followed::Outside);
                }
                continue;
            }
            match self.directory(directory)?.get(&name) {
                None => return Ok(Followed::Missing),
                Some(link) if link.kind == EntryKind::Symlink => {
                    links += 1;
                    if links > MOST_LINKS || self.blob_size(link.id)? > LONGEST_TARGET {
                        return Ok(Followed::Missing);
                    }
                    target = Some(self.blob(link.id)?);
                }
                Some(entry) => {
                    let path = here.path.join(&name);
                    trail.push(TreeEntry { path, entry });
                }
            }
        }
    }
}
