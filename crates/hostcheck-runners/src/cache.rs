//! The one cache: a folder for each key, beside a lock file.
//!
//! The lock file holds the entry's size once the entry is whole, and is empty while it is being
//! written, so that what a crash left is never read. Its modification time is the last use.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_tree::os;

use crate::digest::digest;
use crate::folder;

const DEFAULT_LIMIT_BYTES: u64 = 10 << 30;
const MAX_ENTRIES: usize = 2_000;
const VALUE_FILE: &str = "value";

/// A bounded cache that any number of threads and processes share.
///
/// The least recently used entries go first. Nothing waits and nothing fails: an entry that is
/// busy, damaged or cannot be stored is a miss.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: Utf8PathBuf,
    limit: u64,
    age: Duration,
}

impl Cache {
    /// The cache in `folder`, which is made on first use and holds at most 10 GiB.
    pub fn new(folder: &Utf8Path) -> Self {
        Self {
            folder: folder.join("entries"),
            limit: DEFAULT_LIMIT_BYTES,
            age: Duration::ZERO,
        }
    }

    /// Sets the size past which entries are dropped.
    #[must_use]
    pub fn limit(self, bytes: u64) -> Self {
        Self {
            limit: bytes,
            ..self
        }
    }

    /// Has new entries count as last used this long ago. One that does not fit then goes itself,
    /// and not the entries that are in use.
    #[must_use]
    pub fn backdating(self, age: Duration) -> Self {
        Self { age, ..self }
    }

    /// The bytes that were stored under `key`.
    pub fn get(&self, key: &str) -> Option<Vec<u8>> {
        let entry = self.read(key)?;
        let mut stored = fs::read(entry.path().join(VALUE_FILE)).ok()?;
        let value = stored.split_off(stored.iter().position(|byte| *byte == b'\n')? + 1);
        (stored.trim_ascii_end() == digest([&value]).as_bytes()).then_some(value)
    }

    /// Stores `value` under `key`.
    pub fn put(&self, key: &str, value: &[u8]) {
        let stored = [digest([value]).as_bytes(), b"\n", value].concat();
        if let Some(draft) = self.write(key)
            && fs::write(draft.path().join(VALUE_FILE), stored).is_ok()
        {
            draft.commit();
        }
    }

    /// The whole folder stored under `key`. It does not change or go while the entry is held.
    pub(crate) fn read(&self, key: &str) -> Option<Entry> {
        let entry = self.peek(key)?;
        let _ = entry.lock.set_modified(SystemTime::now());
        Some(entry)
    }

    /// The same, without counting as a use of the entry.
    pub(crate) fn peek(&self, key: &str) -> Option<Entry> {
        let path = self.folder.join(digest([key]));
        let lock = File::open(path.with_extension("lock")).ok()?;
        lock.try_lock_shared().ok()?;
        let entry = Entry { path, lock };
        (entry.is_current() && recorded_size(&entry.lock).is_some() && entry.path.is_dir())
            .then_some(entry)
    }

    /// The folder of `key` to write in, with what was last committed to it, unless it is in use.
    pub(crate) fn write(&self, key: &str) -> Option<Draft> {
        os::create_private_folder(&self.folder).ok()?;
        let entry = Entry::exclusive(self.folder.join(digest([key])))?;
        if recorded_size(&entry.lock).is_none() {
            folder::remove(&entry.path).ok()?;
        }
        entry.lock.set_len(0).ok()?;
        fs::create_dir_all(&entry.path).ok()?;
        Some(Draft {
            cache: self.clone(),
            entry,
            committed: false,
        })
    }

    fn evict(&self) -> io::Result<()> {
        let mut entries = Vec::new();
        for item in self.folder.read_dir_utf8()?.flatten() {
            if item.path().extension() == Some("lock")
                && let Ok(lock) = File::open(item.path())
            {
                let used = lock.metadata()?.modified()?;
                entries.push((used, recorded_size(&lock), item.path().with_extension("")));
            }
        }
        entries.sort();
        let sizes = entries.iter().filter_map(|(_, size, _)| *size);
        let (mut bytes, mut count) = (sizes.fold(0, u64::saturating_add), entries.len());
        for (_, size, path) in entries {
            let full = bytes > self.limit || count > MAX_ENTRIES;
            if (full || size.is_none())
                && let Some(entry) = Entry::exclusive(path)
                && (full || recorded_size(&entry.lock).is_none())
                && entry.remove().is_ok()
            {
                bytes = bytes.saturating_sub(size.unwrap_or(0));
                count -= 1;
            }
        }
        Ok(())
    }
}

fn recorded_size(lock: &File) -> Option<u64> {
    let mut text = String::new();
    lock.take(32).read_to_string(&mut text).ok()?;
    text.strip_suffix('\n')?.parse().ok()
}

/// A locked folder of the cache.
#[derive(Debug)]
pub(crate) struct Entry {
    path: Utf8PathBuf,
    lock: File,
}

impl Entry {
    pub(crate) fn path(&self) -> &Utf8Path {
        &self.path
    }

    fn exclusive(path: Utf8PathBuf) -> Option<Self> {
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        let lock = options.open(path.with_extension("lock")).ok()?;
        lock.try_lock().ok()?;
        Some(Self { path, lock }).filter(Self::is_current)
    }

    /// Whether the lock file was not evicted between being opened and being locked.
    fn is_current(&self) -> bool {
        let named = fs::metadata(self.path.with_extension("lock"));
        matches!((named, self.lock.metadata()), (Ok(a), Ok(b)) if os::inode(&a) == os::inode(&b))
    }

    fn remove(&self) -> io::Result<()> {
        self.lock.set_len(0)?;
        folder::remove(&self.path)?;
        fs::remove_file(self.path.with_extension("lock"))
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread forked shares the descriptor.
        let _ = self.lock.unlock();
    }
}

/// A folder of the cache that is being written. Unless it is committed, it is removed whole.
#[derive(Debug)]
pub(crate) struct Draft {
    cache: Cache,
    entry: Entry,
    committed: bool,
}

impl Draft {
    pub(crate) fn path(&self) -> &Utf8Path {
        self.entry.path()
    }

    /// Lets others read the folder, and makes room for it.
    pub(crate) fn commit(mut self) {
        let size = format!("{}\n", folder::size(self.path()));
        let mut lock = &self.entry.lock;
        self.committed = lock.rewind().is_ok() && lock.write_all(size.as_bytes()).is_ok();
        let _ = (self.entry.lock).set_modified(SystemTime::now() - self.cache.age);
        let cache = self.cache.clone();
        drop(self);
        let _ = cache.evict();
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.committed {
            let _ = self.entry.remove();
        }
    }
}
