//! Whole folders on disk. Links are never followed.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use hostcheck_tree::os::{set_mode, symlink};

/// Copies a folder into `to`, keeping links, modes and the files' modification times.
pub(crate) fn copy(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    let mut pending = vec![(from.as_ref().to_owned(), to.as_ref().to_owned())];
    while let Some((from, to)) = pending.pop() {
        fs::create_dir_all(&to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            let (kind, target) = (entry.file_type()?, to.join(entry.file_name()));
            if kind.is_dir() {
                pending.push((entry.path(), target));
            } else if kind.is_symlink() {
                symlink(fs::read_link(entry.path())?, target)?;
            } else if kind.is_file() {
                copy_file(entry.path(), target)?;
            }
        }
    }
    Ok(())
}

/// Copies a file, keeping its mode and modification time.
pub(crate) fn copy_file(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    fs::copy(&from, &to)?;
    File::open(to)?.set_modified(fs::metadata(from)?.modified()?)
}

/// Removes a file, link or folder if it is there, read-only folders included.
pub fn remove(path: impl AsRef<Path>) -> io::Result<()> {
    let path = path.as_ref();
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            walk(path, |path, metadata| {
                if metadata.is_dir() {
                    let _ = set_mode(path, 0o700);
                }
            });
            fs::remove_dir_all(path)
        }),
        _ => fs::remove_file(path),
    }
}

/// About how many bytes a folder takes on disk.
pub(crate) fn size(folder: impl AsRef<Path>) -> u64 {
    let mut bytes = 0u64;
    walk(folder.as_ref(), |_, metadata| {
        bytes = bytes.saturating_add(metadata.len().max(1).next_multiple_of(4096));
    });
    bytes
}

/// Visits `root` and all that can be read below it, each folder before its entries.
pub(crate) fn walk(root: &Path, mut visit: impl FnMut(&Path, &fs::Metadata)) {
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        let Ok(metadata) = fs::symlink_metadata(&path) else {
            continue;
        };
        visit(&path, &metadata);
        if metadata.is_dir() {
            let entries = fs::read_dir(path).into_iter().flatten().flatten();
            pending.extend(entries.map(|entry| entry.path()));
        }
    }
}
