//! Which file an import means, by each language's rules.

mod cached_tree;
mod go;
mod python;
mod rust;
mod script;

use std::cell::RefCell;
use std::collections::HashMap;

use hostcheck_syntax::outline::Import;
use hostcheck_syntax::{MAX_SOURCE_BYTES, decode};
use hostcheck_tree::path::{ancestors, join, split};
use hostcheck_tree::{Destination, follow};

use crate::{ExportError, PathKind, SourceTree};
use cached_tree::CachedTree;

/// No longer path names a file, as on Linux.
const MAX_PATH_BYTES: usize = 4096;

pub(crate) type ExportResult<T> = Result<T, ExportError>;

/// Where a path or an import leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Located {
    File(String),
    Folder(String),
    /// Nothing is at this path.
    Missing(String),
    /// The path climbs or links out of the tree.
    Outside,
    /// A package that is not in the tree.
    Foreign(String),
    /// Something in the tree that cannot be read as source, and why.
    Opaque(String),
}

impl Located {
    fn exists(&self) -> bool {
        !matches!(self, Self::Missing(_))
    }
}

/// A tree, with what has been learned of its paths.
pub(crate) struct PathResolver<'t> {
    tree: CachedTree<'t>,
    /// Whether the `package.json` that governs a folder says `"type": "module"`.
    module_types: RefCell<HashMap<String, bool>>,
}

impl<'t> PathResolver<'t> {
    pub(crate) fn new(tree: &'t dyn SourceTree) -> Self {
        Self {
            tree: CachedTree::new(tree),
            module_types: RefCell::default(),
        }
    }

    pub(crate) fn locate(&self, from: &str, import: &Import) -> ExportResult<Located> {
        match import {
            Import::Script(specifier) => self.script(from, specifier),
            Import::Python(dots, name) => self.python(from, *dots, name),
            Import::PythonSubmodules => Ok(python::package_of(from)),
            Import::RustChild { names, path } => self.rust_child(from, names, path.as_deref()),
            Import::RustParent => self.rust_parent(from),
            Import::RustRoot => self.rust_root(from),
            Import::RustCrate(name) => self.rust_crate(from, name),
            Import::GoPackage(path) => self.go_package(from, path.as_deref()),
        }
    }

    /// Follows `relative` from a folder, through any links, without leaving the tree.
    ///
    /// Unlike the file system, a module loader lets `..` cancel a folder that does not exist.
    pub(crate) fn follow(&self, folder: &str, relative: &str) -> ExportResult<Located> {
        if relative.starts_with('/') {
            return Ok(Located::Outside);
        } else if relative.len() > MAX_PATH_BYTES {
            return Ok(Located::Missing(join(folder, relative)));
        }
        let mut path = folder.to_owned();
        for name in relative.split('/').filter(|name| !["", "."].contains(name)) {
            if name != ".." {
                path = join(&path, name);
                continue;
            }
            path = match self.target_of(path)? {
                Located::Folder(root) if root.is_empty() => return Ok(Located::Outside),
                Located::Folder(path) | Located::File(path) | Located::Missing(path) => {
                    parent(&path).to_owned()
                }
                other => return Ok(other),
            };
        }
        self.target_of(path)
    }

    fn target_of(&self, path: String) -> ExportResult<Located> {
        Ok(
            match follow(&self.tree, &path).map_err(unreadable(&path))? {
                Destination::Inside(file, PathKind::File) => Located::File(file),
                Destination::Inside(folder, PathKind::Folder) => Located::Folder(folder),
                Destination::Inside(other, _) => {
                    Located::Opaque(format!("the content of `{other}` is not in the tree"))
                }
                Destination::Missing => Located::Missing(path),
                Destination::Outside => Located::Outside,
            },
        )
    }

    /// The first of several relative paths that is a file, or that cannot be known not to be one.
    fn first_file(
        &self,
        folder: &str,
        candidates: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> ExportResult<Option<Located>> {
        for candidate in candidates {
            match self.follow(folder, candidate.as_ref())? {
                Located::Missing(_) | Located::Folder(_) => {}
                found => return Ok(Some(found)),
            }
        }
        Ok(None)
    }

    pub(crate) fn bytes_read(&self) -> usize {
        self.tree.bytes_read()
    }

    pub(crate) fn read(&self, path: &str) -> ExportResult<Vec<u8>> {
        self.tree.read(path).map_err(unreadable(path))
    }

    fn list(&self, folder: &str) -> ExportResult<Vec<String>> {
        let mut names = self.tree.list(folder).map_err(unreadable(folder))?;
        names.sort_unstable();
        Ok(names)
    }

    /// The text of a folder's file, if it has one of that name.
    fn text_in(&self, folder: &str, name: &str) -> ExportResult<Option<String>> {
        let Located::File(path) = self.follow(folder, name)? else {
            return Ok(None);
        };
        let bytes = self.read(&path)?;
        Ok(decode(&bytes)
            .filter(|text| text.len() <= MAX_SOURCE_BYTES)
            .map(Into::into))
    }

    /// The nearest folder at or above `folder` that has a file of this name, with the file's text.
    fn nearest<'p>(&self, folder: &'p str, name: &str) -> ExportResult<Option<(&'p str, String)>> {
        for folder in ancestors(folder) {
            if let Some(text) = self.text_in(folder, name)? {
                return Ok(Some((folder, text)));
            }
        }
        Ok(None)
    }
}

fn unreadable(path: &str) -> impl FnOnce(std::io::Error) -> ExportError {
    move |source| ExportError::Unreadable {
        path: path.to_owned(),
        source,
    }
}

fn parent(path: &str) -> &str {
    split(path).0
}

fn file_name(path: &str) -> &str {
    split(path).1
}
