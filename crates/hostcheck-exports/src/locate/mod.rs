//! Which file an import means, by each language's rules.

mod go;
mod python;
mod rust;
mod script;

use std::cell::RefCell;
use std::collections::HashMap;

use hostcheck_syntax::outline::Import;
use hostcheck_syntax::{MAX_SOURCE_BYTES, decode};

use crate::{ExportError, PathKind, SourceTree};

/// How many links one path may pass through, as on Linux.
const MAX_LINKS: usize = 40;

pub(crate) type Outcome<T> = Result<T, ExportError>;

/// Where a path or an import leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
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

impl Target {
    fn exists(&self) -> bool {
        !matches!(self, Self::Missing(_))
    }
}

/// A tree, with what has been learned of its paths.
pub(crate) struct Paths<'t> {
    tree: &'t dyn SourceTree,
    kinds: RefCell<HashMap<String, Option<PathKind>>>,
    /// Whether the `package.json` that governs a folder says `"type": "module"`.
    module_types: RefCell<HashMap<String, bool>>,
}

impl<'t> Paths<'t> {
    pub(crate) fn new(tree: &'t dyn SourceTree) -> Self {
        Self {
            tree,
            kinds: RefCell::default(),
            module_types: RefCell::default(),
        }
    }

    pub(crate) fn locate(&self, from: &str, import: &Import) -> Outcome<Target> {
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
    pub(crate) fn follow(&self, folder: &str, relative: &str) -> Outcome<Target> {
        let mut path = folder.to_owned();
        let (mut pending, mut links) = (Vec::new(), 0);
        let mut next = Some(relative.to_owned());
        loop {
            if let Some(relative) = next.take() {
                if relative.starts_with('/') {
                    return Ok(Target::Outside);
                }
                pending.extend(
                    relative
                        .rsplit('/')
                        .filter(|it| !matches!(*it, "" | "."))
                        .map(str::to_owned),
                );
            }
            let Some(name) = pending.pop() else {
                return Ok(Target::Folder(path));
            };
            if name == ".." {
                if path.is_empty() {
                    return Ok(Target::Outside);
                }
                path.truncate(parent(&path).len());
                continue;
            }
            let child = join(&path, &name);
            match self.kind(&child)? {
                Some(PathKind::Folder) => path = child,
                Some(PathKind::File) if pending.is_empty() => return Ok(Target::File(child)),
                Some(PathKind::Link(target)) if links < MAX_LINKS => {
                    (next, links) = (Some(target), links + 1)
                }
                Some(PathKind::Opaque) => {
                    return Ok(Target::Opaque(format!(
                        "the content of `{child}` is not in the tree"
                    )));
                }
                _ if pending.last().is_some_and(|it| it == "..") => _ = pending.pop(),
                _ if pending.iter().any(|it| it == "..") => path = child,
                _ => {
                    return Ok(Target::Missing(
                        pending
                            .iter()
                            .rev()
                            .fold(child, |path, name| join(&path, name)),
                    ));
                }
            }
        }
    }

    /// The first of several relative paths that is a file, or that cannot be known not to be one.
    fn first_file(
        &self,
        folder: &str,
        candidates: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Outcome<Option<Target>> {
        for candidate in candidates {
            match self.follow(folder, candidate.as_ref())? {
                Target::Missing(_) | Target::Folder(_) => {}
                found => return Ok(Some(found)),
            }
        }
        Ok(None)
    }

    fn kind(&self, path: &str) -> Outcome<Option<PathKind>> {
        if let Some(kind) = self.kinds.borrow().get(path) {
            return Ok(kind.clone());
        }
        let kind = self.tree.kind(path).map_err(unreadable(path))?;
        self.kinds
            .borrow_mut()
            .insert(path.to_owned(), kind.clone());
        Ok(kind)
    }

    pub(crate) fn read(&self, path: &str) -> Outcome<Vec<u8>> {
        self.tree.read(path).map_err(unreadable(path))
    }

    fn list(&self, folder: &str) -> Outcome<Vec<String>> {
        let mut names = self.tree.list(folder).map_err(unreadable(folder))?;
        names.sort_unstable();
        Ok(names)
    }

    /// The text of a folder's file, if it has one of that name.
    fn text_in(&self, folder: &str, name: &str) -> Outcome<Option<String>> {
        let Target::File(path) = self.follow(folder, name)? else {
            return Ok(None);
        };
        let bytes = self.read(&path)?;
        Ok(decode(&bytes)
            .filter(|text| text.len() <= MAX_SOURCE_BYTES)
            .map(Into::into))
    }

    /// The nearest folder at or above `folder` that has a file of this name, with the file's text.
    fn nearest<'p>(&self, folder: &'p str, name: &str) -> Outcome<Option<(&'p str, String)>> {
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
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

/// A folder, then each folder above it, up to the root.
fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        (!folder.is_empty()).then(|| parent(folder))
    })
}
