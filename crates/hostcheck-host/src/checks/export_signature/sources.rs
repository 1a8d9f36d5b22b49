//! A git tree as the export analyzer reads it.

use std::io;

use hostcheck_exports::{PathKind, SourceTree};
use hostcheck_git::{EntryKind, Tree};
use hostcheck_syntax::MAX_SOURCE_BYTES;

pub(super) struct Sources<'t>(pub(super) &'t Tree);

impl SourceTree for Sources<'_> {
    fn kind(&self, path: &str) -> io::Result<Option<PathKind>> {
        let Some(entry) = self.0.entry(path).map_err(io::Error::other)? else {
            return Ok(None);
        };
        Ok(Some(match entry.kind {
            EntryKind::File | EntryKind::Executable => PathKind::File,
            EntryKind::Directory => PathKind::Folder,
            EntryKind::Symlink => {
                PathKind::Link(String::from_utf8_lossy(&self.read(path)?).into_owned())
            }
            EntryKind::Submodule => PathKind::Opaque,
        }))
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let id = self
            .0
            .entry(path)
            .map_err(io::Error::other)?
            .ok_or(io::ErrorKind::NotFound)?
            .id;
        // A blob cannot be read in part, so one past the limit is not read at all.
        if self.0.blob_size(id).map_err(io::Error::other)? > MAX_SOURCE_BYTES as u64 {
            let limit = format!("it is over the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, limit));
        }
        self.0.blob(id).map_err(io::Error::other)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let entries = self.0.list(path).map_err(io::Error::other)?;
        Ok(entries
            .iter()
            .filter_map(|it| str::from_utf8(it.path.file_name()).ok())
            .map(str::to_owned)
            .collect())
    }
}
