//! Whole folders on disk. Links are never followed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_tree::os::{set_mode, symlink};
use hostcheck_tree::parallel;
use hostcheck_tree::program;

/// Copies a folder into `to`, keeping links, modes and the files' modification times.
pub(crate) fn copy(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    copy_parts(from, &[Utf8PathBuf::new()], to, None)
}

/// Copies the files and folders at these paths below `from` to the same paths below `to`. Files
/// and folders get the modification time `dated`; without one, files keep their own.
pub(crate) fn copy_parts(
    from: &Utf8Path,
    parts: &[Utf8PathBuf],
    to: &Utf8Path,
    dated: Option<SystemTime>,
) -> io::Result<()> {
    let (mut files, mut folders, mut pending) = (Vec::new(), Vec::new(), Vec::new());
    for part in parts {
        let [from, to] = [from, to].map(|root| PathBuf::from(root.join(part)));
        fs::create_dir_all(to.parent().unwrap_or(&to))?;
        pending.push((from.symlink_metadata()?.file_type(), from, to));
    }
    while let Some((kind, from, to)) = pending.pop() {
        if kind.is_dir() {
            fs::create_dir_all(&to)?;
            for entry in fs::read_dir(from)? {
                let entry = entry?;
                pending.push((entry.file_type()?, entry.path(), to.join(entry.file_name())));
            }
            folders.push(to);
        } else if kind.is_symlink() {
            symlink(fs::read_link(from)?, to)?;
        } else if kind.is_file() {
            files.push((from, to));
        }
    }
    parallel::map::<_, _, io::Result<()>>(&files, |(from, to)| copy_file(from, to, dated))?;
    if let Some(time) = dated {
        for folder in folders {
            File::open(folder)?.set_modified(time)?;
        }
    }
    Ok(())
}

/// Moves the files and folders at these paths below `from` to the same paths below `to`. They are
/// copied where that is on another file system.
pub(crate) fn move_parts(from: &Utf8Path, parts: &[Utf8PathBuf], to: &Utf8Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    let mut left = Vec::new();
    for part in parts {
        let target = to.join(part);
        fs::create_dir_all(target.parent().unwrap_or(to))?;
        if fs::rename(from.join(part), target).is_err() {
            left.push(part.clone());
        }
    }
    copy_parts(from, &left, to, None)
}

/// Copies a file with its mode. Its modification time is `dated`, or else is kept.
fn copy_file(from: &Path, to: &Path, dated: Option<SystemTime>) -> io::Result<()> {
    program::copy(from, to)?;
    let time = dated.map_or_else(|| fs::metadata(from)?.modified(), Ok)?;
    File::open(to)?.set_modified(time)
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
