//! The trees in which the unit's tests are tried: on the base's source, and without the old test files.

use std::collections::BTreeSet;

use hostcheck_git::Overlay;
use hostcheck_project::packages::{FileKind, kind_of};
use hostcheck_project::{FileRole, Purpose, Roles, inline};
use hostcheck_runners::TestResult;
use hostcheck_tree::path::split;

use crate::check_error::CheckError;
use crate::context::{Context, Snapshot};
use crate::inherited::Changed;
use crate::runs::TreeRun;

/// The revision with the base's source. Its inline tests stay the unit's.
pub(super) fn with_the_old_source(
    context: &Context<'_>,
    changed: &[Changed<'_>],
) -> Result<Snapshot, CheckError> {
    let (mut overlay, mut sources) = (Overlay::new(), Vec::new());
    for file in changed
        .iter()
        .filter(|it| it.decision.role == FileRole::Source)
    {
        overlay.set(&file.change.path, file.change.old);
        sources.push(file.path.as_str());
    }
    let (old, new) = (context.origin()?.tree.files()?, context.revision.files()?);
    // The two sides change places, so the tests that are put back are the unit's.
    let inline = inline::restore(&sources, new, old, &|_| false, hostcheck_shrink::pair_tests)?;
    for (path, bytes) in &inline.files {
        match bytes {
            Some(bytes) => overlay.write(path, bytes),
            None => overlay.remove(path),
        };
    }
    context.revision.with(&overlay)
}

/// Empties the test files that hold none of `wanted`, which narrows the run under any runner.
/// A command that names such a file still finds it.
pub(super) fn narrowing(
    own: &TreeRun,
    wanted: &[&TestResult],
    roles: &Roles<'_>,
) -> Result<Overlay, CheckError> {
    let kept: BTreeSet<&str> = wanted.iter().map(|test| test.id.file.as_str()).collect();
    let folders: BTreeSet<&str> = kept.iter().map(|file| split(file).0).collect();
    let files: BTreeSet<&str> = own.tests().map(|test| test.id.file.as_str()).collect();
    let mut overlay = Overlay::new();
    for file in files.difference(&kept).filter(|file| !file.is_empty()) {
        let is_built_with_them =
            kind_of(file) == FileKind::Compiled && folders.contains(split(file).0);
        if !is_built_with_them && roles.of(Purpose::Tests, file)?.role == FileRole::Test {
            overlay.write(file, b"");
        }
    }
    Ok(overlay)
}
