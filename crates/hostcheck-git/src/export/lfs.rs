//! Git LFS files, from the objects that the repository already has.

use std::fs::File;
use std::io::{self, Read, Seek};

use crate::Repository;

const OPENING: &[u8] = b"version https://git-lfs.github.com/spec/";
const LONGEST_POINTER: usize = 1024;

pub(super) fn is_pointer(blob: &[u8]) -> bool {
    blob.len() < LONGEST_POINTER && blob.starts_with(OPENING)
}

/// A file in the repository's LFS store that has the size which a pointer gives.
pub(super) struct LfsObject {
    file: File,
    sha256: gix::ObjectId,
    pub(super) size: u64,
}

impl LfsObject {
    pub(super) fn find(repo: &Repository, pointer: &[u8]) -> Option<Self> {
        // Any other line names an extension, which is a program that changes the content.
        let lines: Vec<_> = str::from_utf8(pointer).ok()?.lines().collect();
        let [_, oid, size] = lines[..] else {
            return None;
        };
        let sha256 = gix::ObjectId::from_hex(oid.strip_prefix("oid sha256:")?.as_bytes()).ok()?;
        let size = size.strip_prefix("size ")?.parse().ok()?;
        let name = sha256.to_string();
        let path = format!("lfs/objects/{}/{}/{name}", &name[..2], &name[2..4]);
        let path = repo.common_dir().join(path);
        // Opening a pipe would wait for ever.
        let metadata = path.metadata().ok()?;
        if !metadata.is_file() || metadata.len() != size {
            return None;
        }
        let file = File::open(path).ok()?;
        Some(Self { file, sha256, size })
    }

    /// Copies it into the empty `target`, and tells whether it was what the pointer names. If not,
    /// `target` is left empty.
    pub(super) fn copy_to(self, target: &mut File) -> io::Result<bool> {
        let mut hashing = gix::hash::io::Write::new(&mut *target, gix::hash::Kind::Sha256);
        io::copy(&mut self.file.take(self.size), &mut hashing)?;
        if hashing.hash.try_finalize().map_err(io::Error::other)? == self.sha256 {
            return Ok(true);
        }
        target.set_len(0)?;
        target.rewind()?;
        Ok(false)
    }
}
