use gix::objs::TreeRefIter;
use gix::validate::path::component;

use crate::error::{GitError, Result, TreeFault};
use crate::{Entry, EntryKind, ObjectId};

pub(crate) type Name = Box<[u8]>;

/// One tree object, whose names are safe and distinct.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Directory {
    /// Sorted by the bytes of the name, which is not git's order.
    pub(crate) entries: Vec<(Name, Entry)>,
}

impl Directory {
    pub(crate) fn parse(id: ObjectId, bytes: &[u8]) -> Result<Self> {
        let mut entries: Vec<(Name, Entry)> = Vec::new();
        for parsed in TreeRefIter::from_bytes(bytes, id.0.kind()) {
            let parsed = parsed.map_err(|_| GitError::damaged(id, "it is not a valid tree"))?;
            if !is_allowed(parsed.filename) {
                let fault = TreeFault::ForbiddenName;
                return Err(GitError::unsafe_entry(parsed.filename, fault));
            }
            let entry = Entry {
                kind: EntryKind::of(parsed.mode),
                id: ObjectId(parsed.oid.to_owned()),
            };
            entries.push((Name::from(&**parsed.filename), entry));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(GitError::unsafe_entry(&pair[0].0, TreeFault::Duplicate));
        }
        Ok(Self { entries })
    }

    pub(crate) fn get(&self, name: &[u8]) -> Option<Entry> {
        let found = self.entries.binary_search_by(|(own, _)| (**own).cmp(name));
        found.ok().map(|index| self.entries[index].1)
    }

    /// The tree object that git would write.
    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_cached_key(|(name, entry)| match entry.kind {
            EntryKind::Directory => [name, &b"/"[..]].concat(),
            _ => name.to_vec(),
        });
        let mut bytes = Vec::new();
        for (name, Entry { kind, id }) in entries {
            for part in [kind.mode().as_bytes(), b" ", name, b"\0", id.as_bytes()] {
                bytes.extend_from_slice(part);
            }
        }
        bytes
    }
}

/// Whether a name stays inside its directory and is not `.git` on any file system.
pub(crate) fn is_allowed(name: &[u8]) -> bool {
    if matches!(name, [] | b"." | b"..") || name.iter().any(|byte| matches!(byte, b'/' | 0)) {
        return false;
    }
    let options = component::Options {
        protect_windows: false,
        protect_hfs: true,
        protect_ntfs: true,
    };
    // Every spelling of `.git` starts with a dot, a `g` or an invisible character.
    let suspect = matches!(name[0], b'.' | b'g' | b'G' | 0x80..);
    !suspect || component(name.into(), None, options).is_ok()
}
