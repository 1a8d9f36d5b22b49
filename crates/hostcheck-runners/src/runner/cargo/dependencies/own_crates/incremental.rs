//! The compiler's incremental state, which the rustc wrapper keeps in a folder for each build.
//!
//! It is most of a target folder, and only a crate that is compiled again needs its own. The
//! compiler checks it by content, so that of an earlier base serves too, and only a base stores any.

use std::collections::BTreeSet;
use std::io;

use camino::{Utf8Path, Utf8PathBuf};

use super::super::outputs::{hashes_in, is_written_after, names_one_of};
use super::index::Builds;
use crate::folder;
use crate::runner::cargo::compiler::Compilation;
use crate::shelf::Shelf;

/// Copies the state of all but the `fresh` builds into `to`.
pub(super) fn seed(shelf: &Shelf, fresh: &Builds, to: &Utf8Path) -> io::Result<()> {
    let Some(entry) = shelf.read() else {
        return Ok(());
    };
    let mut parts = names(entry.path())?;
    parts.retain(|name| !names_one_of(name.as_str(), fresh));
    folder::copy_parts(entry.path(), &parts, to, None)
}

/// Replaces the state of the builds that were compiled, and drops that of builds which are no more.
pub(super) fn store(
    shelf: &Shelf,
    fresh: &Builds,
    from: &Utf8Path,
    compilations: &[Compilation],
) -> io::Result<()> {
    let mut compiled = BTreeSet::new();
    for compilation in compilations {
        if let Some(hash) = hashes_in(&compilation.hash).next()
            && let Some(record) = &compilation.record
            && from.join(hash).is_dir()
        {
            let mut is_untouched = true;
            folder::walk(from.join(hash).as_std_path(), |_, file| {
                is_untouched &= !is_written_after(file, record);
            });
            compiled.extend(is_untouched.then(|| Utf8PathBuf::from(hash)));
        }
    }
    let Some(draft) = (!compiled.is_empty()).then(|| shelf.amend()).flatten() else {
        return Ok(());
    };
    for name in names(draft.path())? {
        if compiled.contains(&name) || !names_one_of(name.as_str(), fresh) {
            folder::remove(draft.path().join(name))?;
        }
    }
    folder::move_parts(from, &Vec::from_iter(compiled), draft.path())?;
    draft.commit();
    Ok(())
}

fn names(folder: &Utf8Path) -> io::Result<Vec<Utf8PathBuf>> {
    let entries = folder.read_dir_utf8()?;
    entries.map(|entry| Ok(entry?.file_name().into())).collect()
}
