use std::io;

use hostcheck_tree::{Destination, PathKind, SourceTree};

use crate::error::{GitError, Result};
use crate::{EntryKind, RepoPath, Tree, TreeEntry};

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
    /// Follows `path` as the file system would in an export, `..` and links included. It does not
    /// enter a submodule.
    pub fn follow(&self, path: impl AsRef<[u8]>) -> Result<Followed> {
        let path = RepoPath::from(path.as_ref()).to_string();
        let end = hostcheck_tree::follow(&WithoutOpaque(self), &path).map_err(|error| {
            (error.downcast()).unwrap_or_else(|error| GitError::unreadable(&path, &error))
        })?;
        Ok(match end {
            Destination::Inside(path, _) => (self.find_spelled(&path)?)
                .filter(|found| found.entry.kind != EntryKind::Symlink)
                .map_or(Followed::Missing, Followed::Inside),
            Destination::Missing => Followed::Missing,
            Destination::Outside => Followed::Outside,
        })
    }
}

/// Shows a submodule as a file, so that a path below it is missing and does not end at it.
struct WithoutOpaque<'a>(&'a Tree);

impl SourceTree for WithoutOpaque<'_> {
    fn kind(&self, path: &str) -> io::Result<Option<PathKind>> {
        Ok(match self.0.kind(path)? {
            Some(PathKind::Opaque) => Some(PathKind::File),
            other => other,
        })
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        SourceTree::read(self.0, path)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        SourceTree::list(self.0, path)
    }
}
