//! Finding the files of one build, without knowing any folder of cargo's by name.
//!
//! Cargo tells the compiler a hash for each build, and all that belongs to the build has that hash
//! in its name or lies in a folder that does. For `-C extra-filename=-6c1e`, one release keeps
//! `deps/libitoa-6c1e.rlib` and `.fingerprint/itoa-6c1e/`, and another `build/itoa/6c1e/`. What has
//! no such name is not stored, so a mistake here costs a rebuild and never lets one tree's code
//! into another's run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_tree::os;

use crate::folder;
use crate::runner::cargo::compiler::Compilation;

/// A shorter run of hexadecimal digits may be a word.
const MIN_HASH_DIGITS: usize = 12;

pub(super) fn hashes_in(name: &str) -> impl Iterator<Item = &str> {
    let runs = name.split(|c: char| !c.is_ascii_hexdigit());
    runs.filter(|run| run.len() >= MIN_HASH_DIGITS)
}

/// Whether `name` has the hash of one of the builds.
pub(super) fn names_one_of<T>(name: &str, builds: &BTreeMap<String, T>) -> bool {
    hashes_in(name).any(|hash| builds.contains_key(hash))
}

/// The files and folders that are named with the hash of one of the builds, as paths from `root`.
pub(super) fn outputs<T>(
    root: &Utf8Path,
    builds: &BTreeMap<String, T>,
) -> io::Result<Vec<Utf8PathBuf>> {
    let (mut found, mut pending) = (Vec::new(), vec![Utf8PathBuf::new()]);
    while let Some(folder) = pending.pop() {
        for entry in root.join(&folder).read_dir_utf8()?.flatten() {
            let name = entry.file_name();
            if names_one_of(name, builds) {
                found.push(folder.join(name));
            } else if hashes_in(name).next().is_none() && entry.file_type()?.is_dir() {
                pending.push(folder.join(name));
            }
        }
    }
    Ok(found)
}

/// The hashes of the compilations whose files a test or a script wrote to afterwards.
pub(super) fn tampered_with<'c>(
    target: &Utf8Path,
    compilations: &'c [Compilation],
) -> BTreeSet<&'c str> {
    let record = |it: &'c Compilation| Some((hashes_in(&it.hash).next()?, it.record.as_ref()?));
    let records: BTreeMap<&str, &Metadata> = compilations.iter().filter_map(record).collect();
    // Cargo's own notes on a build are written after its record, and lie in another folder.
    let folders: BTreeSet<_> = compilations.iter().map(|it| &it.output).collect();
    let mut found = BTreeSet::new();
    for output in folders.into_iter().filter(|it| it.starts_with(target)) {
        folder::walk(output.as_std_path(), |path, file| {
            let inside = path.strip_prefix(target).unwrap_or(path).to_string_lossy();
            let made_by = hashes_in(&inside).filter_map(|hash| records.get_key_value(hash));
            let spoilt = made_by.filter(|(_, record)| is_written_after(file, record));
            found.extend(spoilt.map(|(hash, _)| *hash));
        });
    }
    found
}

/// Whether `file` may have been written after the file `mark` was.
pub(super) fn is_written_after(file: &Metadata, mark: &Metadata) -> bool {
    // Cargo gives programs a second name, which counts as a change of the file too.
    let has_changed = os::changed_at(file) > os::changed_at(mark) && os::names(file) == 1;
    !file.is_dir() && (has_changed || file.modified().ok() > mark.modified().ok())
}
