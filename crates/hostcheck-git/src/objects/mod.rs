//! The only way to an object's content, which is checked against its id.

mod delta_cache;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gix::objs::{Find, FindHeader, Kind};

use self::delta_cache::DeltaCache;
use crate::directory::Directory;
use crate::error::{GitError, Result};
use crate::{Limit, ObjectId};

/// The most entries to keep parsed, at about 100 bytes each.
const CACHED_ENTRIES: usize = 400_000;
const KEPT_BUFFER_BYTES: usize = 4 << 20;

pub(crate) struct Objects {
    store: Arc<gix::odb::Store>,
    /// A reader serves one thread at a time, and is slow until it has seen the packs.
    idle: Mutex<Vec<Reader>>,
    parsed: Mutex<Parsed>,
}

struct Reader {
    handle: gix::odb::HandleArc,
    buffer: Vec<u8>,
}

#[derive(Default)]
struct Parsed {
    directories: HashMap<ObjectId, Arc<Directory>>,
    entries: usize,
}

impl Objects {
    pub(crate) fn new(store: Arc<gix::odb::Store>) -> Self {
        Self {
            store,
            idle: Mutex::default(),
            parsed: Mutex::default(),
        }
    }

    pub(crate) fn hash_kind(&self) -> gix::hash::Kind {
        self.store.object_hash()
    }

    pub(crate) fn id_of(&self, kind: Kind, bytes: &[u8]) -> Result<ObjectId> {
        gix::objs::compute_hash(self.hash_kind(), kind, bytes)
            .map(ObjectId)
            .map_err(|error| GitError::unreadable(format_args!("a {kind}"), &error))
    }

    /// Gives the content of an object of the `expected` kind to `consume`.
    pub(crate) fn read<T>(
        &self,
        id: ObjectId,
        expected: Kind,
        consume: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<T> {
        self.with_reader(id, |Reader { handle, buffer }| {
            let object = match handle.try_find(&id.0, buffer) {
                Ok(found) => found.ok_or(GitError::MissingObject { id })?,
                Err(error) => {
                    Limit::ObjectBytes.check(header(handle, id)?.size)?;
                    return Err(unreadable(id, &error));
                }
            };
            if self.id_of(object.kind, object.data)? != id {
                return Err(GitError::damaged(id, "its content has another id"));
            }
            if object.kind != expected {
                let cause = format!("it is a {}, not a {expected}", object.kind);
                return Err(GitError::damaged(id, cause));
            }
            consume(object.data)
        })
    }

    /// An object's kind and size, which only reading it confirms.
    pub(crate) fn header(&self, id: ObjectId) -> Result<gix::objs::Header> {
        self.with_reader(id, |reader| header(&reader.handle, id))
    }

    pub(crate) fn directory(&self, id: ObjectId) -> Result<Arc<Directory>> {
        if let Some(directory) = lock(&self.parsed).directories.get(&id) {
            return Ok(Arc::clone(directory));
        }
        // Git knows the empty tree without storing it.
        if id.0.is_empty_tree() {
            return Ok(Arc::default());
        }
        let directory = Arc::new(self.read(id, Kind::Tree, |bytes| Directory::parse(id, bytes))?);
        let mut parsed = lock(&self.parsed);
        if parsed.entries > CACHED_ENTRIES {
            *parsed = Parsed::default();
        }
        parsed.entries += 1 + directory.entries.len();
        parsed.directories.insert(id, Arc::clone(&directory));
        Ok(directory)
    }

    fn with_reader<T>(
        &self,
        id: ObjectId,
        work: impl FnOnce(&mut Reader) -> Result<T>,
    ) -> Result<T> {
        if id.0.kind() != self.hash_kind() {
            return Err(GitError::MissingObject { id });
        }
        let idle = lock(&self.idle).pop();
        let mut reader = idle.unwrap_or_else(|| {
            let mut handle = self.store.to_cache_arc();
            handle.ignore_replacements = true;
            handle.set_pack_cache(|| Box::<DeltaCache>::default());
            let buffer = Vec::new();
            Reader { handle, buffer }
        });
        let outcome = work(&mut reader);
        if reader.buffer.capacity() > KEPT_BUFFER_BYTES {
            reader.buffer = Vec::new();
        }
        lock(&self.idle).push(reader);
        outcome
    }
}

fn header(handle: &gix::odb::HandleArc, id: ObjectId) -> Result<gix::objs::Header> {
    let found = handle.try_header(&id.0).map_err(|e| unreadable(id, &e))?;
    found.ok_or(GitError::MissingObject { id })
}

fn unreadable(id: ObjectId, error: &gix::Error) -> GitError {
    GitError::unreadable(format_args!("the git object {id}"), error)
}

/// What these locks guard is only a cache, and whole between any two statements.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
