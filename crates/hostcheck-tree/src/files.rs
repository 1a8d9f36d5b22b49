use std::sync::Arc;
use std::{fmt, io};

use crate::{Destination, MemoryTree, PathKind, SourceTree, follow};

/// A file that a tree has, and could not give.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{path} cannot be read: {cause}")]
pub struct ReadError {
    path: String,
    cause: Arc<io::Error>,
}

impl ReadError {
    /// The failure to read `path`.
    pub fn new(path: &str, cause: io::Error) -> Self {
        Self {
            path: path.to_owned(),
            cause: Arc::new(cause),
        }
    }

    /// The file, from the tree's root.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What kind of failure it was.
    pub fn kind(&self) -> io::ErrorKind {
        self.cause.kind()
    }
}

/// The files of one revision, listed once. Paths start at the root and use `/`. Clones are cheap.
#[derive(Clone)]
pub struct Files {
    tree: Arc<dyn SourceTree + Send + Sync>,
    paths: Arc<[String]>,
}

impl Files {
    /// `paths` names every file and link of `tree`.
    pub fn new(tree: impl SourceTree + Send + Sync + 'static, mut paths: Vec<String>) -> Self {
        paths.sort_unstable();
        Self {
            tree: Arc::new(tree),
            paths: paths.into(),
        }
    }

    /// The tree that the files are read from.
    pub fn tree(&self) -> &(dyn SourceTree + Send + Sync) {
        &*self.tree
    }

    /// Every file and link, sorted.
    pub fn paths(&self) -> &[String] {
        &self.paths
    }

    /// Whether `path` is a file or a link.
    pub fn contains(&self, path: &str) -> bool {
        self.paths
            .binary_search_by(|file| file.as_str().cmp(path))
            .is_ok()
    }

    /// The files at any depth below `folder`; the empty string is the root.
    pub fn below(&self, folder: &str) -> &[String] {
        if folder.is_empty() {
            return &self.paths;
        }
        let prefix = format!("{folder}/");
        let rest = &self.paths[self.paths.partition_point(|file| *file < prefix)..];
        &rest[..rest.partition_point(|file| file.starts_with(&prefix))]
    }

    /// A file's bytes as a command in a checkout would read them, through any links.
    /// `None` says that no file is there.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>, ReadError> {
        let read = || {
            // No folder above a listed path is a link, so most reads have nothing to follow.
            if self.contains(path) && self.tree.kind(path)? == Some(PathKind::File) {
                return self.tree.read(path).map(Some);
            }
            match follow(&*self.tree, path)? {
                Destination::Inside(path, PathKind::File) => self.tree.read(&path).map(Some),
                _ => Ok(None),
            }
        };
        read().map_err(|cause| ReadError::new(path, cause))
    }

    /// A file's text as UTF-8, without a byte order mark.
    pub fn text(&self, path: &str) -> Result<Option<String>, ReadError> {
        let as_text = |bytes: Vec<u8>| {
            let text = String::from_utf8_lossy(&bytes);
            text.trim_start_matches('\u{feff}').to_owned()
        };
        Ok(self.read(path)?.map(as_text))
    }
}

impl<P: Into<String>, C: Into<Vec<u8>>> FromIterator<(P, C)> for Files {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(files: I) -> Self {
        let tree = MemoryTree::from_iter(files);
        let paths = tree.paths_under("").map(str::to_owned).collect();
        Self::new(tree, paths)
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.paths()).finish()
    }
}
