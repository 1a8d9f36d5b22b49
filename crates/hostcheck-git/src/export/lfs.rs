//! Git LFS files, from the objects that the repository already has.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use crate::Repository;

const OPENING: &[u8] = b"version https://git-lfs.github.com/spec/";
const LONGEST_POINTER: usize = 1024;

pub(super) fn is_pointer(blob: &[u8]) -> bool {
    blob.len() < LONGEST_POINTER && blob.starts_with(OPENING)
}

/// The digest and the size that a pointer gives.
fn read_pointer(pointer: &[u8]) -> Option<(gix::ObjectId, u64)> {
    // Any other line names an extension, which is a program that changes the content.
    let lines: Vec<_> = str::from_utf8(pointer).ok()?.lines().collect();
    let [_, oid, size] = lines[..] else {
        return None;
    };
    let sha256 = gix::ObjectId::from_hex(oid.strip_prefix("oid sha256:")?.as_bytes()).ok()?;
    Some((sha256, size.strip_prefix("size ")?.parse().ok()?))
}

/// Copies `content` to `target`, and gives its digest.
fn copy_and_hash(mut content: impl Read, target: impl Write) -> io::Result<gix::ObjectId> {
    let mut hashing = gix::hash::io::Write::new(target, gix::hash::Kind::Sha256);
    io::copy(&mut content, &mut hashing)?;
    hashing.hash.try_finalize().map_err(io::Error::other)
}

/// Whether `blob` is the pointer to `content`.
pub(crate) fn points_to(blob: &[u8], content: impl Read) -> bool {
    let named = is_pointer(blob).then(|| read_pointer(blob)).flatten();
    named.is_some_and(|(sha256, _)| copy_and_hash(content, io::sink()).is_ok_and(|it| it == sha256))
}

/// A file in the repository's LFS store that has the size which a pointer gives.
pub(super) struct LfsObject {
    file: File,
    sha256: gix::ObjectId,
    pub(super) size: u64,
}

impl LfsObject {
    pub(super) fn find(repo: &Repository, pointer: &[u8]) -> Option<Self> {
        let (sha256, size) = read_pointer(pointer)?;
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
        if copy_and_hash(self.file.take(self.size), &mut *target)? == self.sha256 {
            return Ok(true);
        }
        target.set_len(0)?;
        target.rewind()?;
        Ok(false)
    }
}
