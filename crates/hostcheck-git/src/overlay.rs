use std::collections::BTreeMap;
use std::sync::Arc;

use gix::objs::Kind;

use crate::directory::{Directory, is_allowed};
use crate::error::{GitError, Result, TreeFault};
use crate::path::components;
use crate::tree::Added;
use crate::{Entry, EntryKind, Limit, ObjectId, RepoPath, Tree};

/// Edits to lay over a tree, with [`Tree::with`].
///
/// The last edit of a path wins, and an edit of a directory comes before the edits inside it.
/// Whatever stands where a new file needs a directory is replaced, a link included: no link is
/// followed.
#[derive(Clone, Debug, Default)]
pub struct Overlay(BTreeMap<RepoPath, Edit>);

#[derive(Clone, Debug)]
enum Edit {
    Set(Option<Entry>),
    Write(Arc<[u8]>, Option<EntryKind>),
}

impl Overlay {
    /// An overlay that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether it has no edits.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Removes a file or a whole directory, if it is there.
    pub fn remove(&mut self, path: impl AsRef<[u8]>) -> &mut Self {
        self.set(path, None)
    }

    /// Puts an entry from any commit of the same repository at `path`.
    pub fn copy(&mut self, path: impl AsRef<[u8]>, entry: Entry) -> &mut Self {
        self.set(path, Some(entry))
    }

    /// Copies `entry`, or removes the path for `None`. With a [`Change`](crate::Change)'s `old`, it
    /// undoes that change.
    pub fn set(&mut self, path: impl AsRef<[u8]>, entry: Option<Entry>) -> &mut Self {
        self.edit(path.as_ref(), Edit::Set(entry))
    }

    /// Puts a file with these bytes at `path`. It is executable if the file that it replaces was.
    pub fn write(&mut self, path: impl AsRef<[u8]>, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.edit(path.as_ref(), Edit::Write(bytes.as_ref().into(), None))
    }

    /// Puts a plain file, an executable one or a link with these bytes at `path`.
    pub fn write_as(
        &mut self,
        path: impl AsRef<[u8]>,
        bytes: impl AsRef<[u8]>,
        kind: EntryKind,
    ) -> &mut Self {
        self.edit(
            path.as_ref(),
            Edit::Write(bytes.as_ref().into(), Some(kind)),
        )
    }

    fn edit(&mut self, path: &[u8], edit: Edit) -> &mut Self {
        // An absolute path stays one, to be refused.
        let path = match path {
            [b'/', ..] => path.into(),
            _ => RepoPath::normalized(path),
        };
        self.0.insert(path, edit);
        self
    }
}

/// The edits at and below one path.
#[derive(Default)]
struct Edits<'a> {
    own: Option<&'a Edit>,
    below: BTreeMap<&'a [u8], Edits<'a>>,
}

impl Tree {
    /// This tree with `overlay` laid over it. Nothing is written, and the cost depends only on the
    /// directories that the edits touch.
    pub fn with(&self, overlay: &Overlay) -> Result<Tree> {
        let mut edits = Edits::default();
        for (path, edit) in &overlay.0 {
            let path = path.as_bytes();
            if matches!(path, [] | [b'/', ..]) || !components(path).all(is_allowed) {
                return Err(GitError::unsafe_entry(path, TreeFault::ForbiddenName));
            }
            Limit::Depth.check(components(path).skip(1).count() as u64)?;
            let place =
                components(path).fold(&mut edits, |at, name| at.below.entry(name).or_default());
            place.own = Some(edit);
        }
        let mut added = Added::clone(&self.added);
        let root = self.apply(Some(Entry::directory(self.root)), &edits, &mut added)?;
        let empty = ObjectId(gix::ObjectId::empty_tree(self.root.0.kind()));
        Ok(Tree {
            root: root.map_or(empty, |root| root.id),
            added: Arc::new(added),
            ..self.clone()
        })
    }

    fn apply(&self, old: Option<Entry>, edits: &Edits, added: &mut Added) -> Result<Option<Entry>> {
        let objects = self.repo.objects();
        let entry = match edits.own {
            None => old,
            Some(Edit::Set(entry)) => *entry,
            Some(Edit::Write(bytes, kind)) => {
                let id = objects.id_of(Kind::Blob, bytes)?;
                added.blobs.insert(id, Arc::clone(bytes));
                let old_kind = old.map(|old| old.kind).filter(|kind| kind.is_file());
                let kind = kind.or(old_kind).unwrap_or(EntryKind::File);
                Some(Entry { kind, id })
            }
        };
        if edits.below.is_empty() {
            return Ok(entry);
        }
        let before = self.directory_or_empty(entry.and_then(Entry::subtree))?;
        let mut children: BTreeMap<_, _> = before.entries.iter().cloned().collect();
        for (&name, edits) in &edits.below {
            if let Some(child) = self.apply(children.remove(name), edits, added)? {
                children.insert(name.into(), child);
            }
        }
        let entries = children.into_iter().collect();
        let after = Directory { entries };
        if after == *before {
            return Ok(entry);
        } else if after.entries.is_empty() {
            return Ok(None);
        }
        let id = objects.id_of(Kind::Tree, &after.encode())?;
        added.directories.insert(id, Arc::new(after));
        Ok(Some(Entry::directory(id)))
    }
}
