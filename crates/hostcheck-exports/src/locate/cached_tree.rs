//! A tree that is asked about each path once.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io;

use hostcheck_tree::{PathKind, SourceTree};

/// Remembers what is at each path, and counts the bytes that were read.
pub(super) struct CachedTree<'t> {
    tree: &'t dyn SourceTree,
    kinds: RefCell<HashMap<String, Option<PathKind>>>,
    bytes_read: Cell<usize>,
}

impl<'t> CachedTree<'t> {
    pub(super) fn new(tree: &'t dyn SourceTree) -> Self {
        Self {
            tree,
            kinds: RefCell::default(),
            bytes_read: Cell::new(0),
        }
    }

    pub(super) fn bytes_read(&self) -> usize {
        self.bytes_read.get()
    }
}

impl SourceTree for CachedTree<'_> {
    fn kind(&self, path: &str) -> io::Result<Option<PathKind>> {
        if let Some(kind) = self.kinds.borrow().get(path) {
            return Ok(kind.clone());
        }
        let kind = self.tree.kind(path)?;
        self.kinds
            .borrow_mut()
            .insert(path.to_owned(), kind.clone());
        Ok(kind)
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let bytes = self.tree.read(path)?;
        self.bytes_read.set(self.bytes_read.get() + bytes.len());
        Ok(bytes)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.tree.list(path)
    }
}
