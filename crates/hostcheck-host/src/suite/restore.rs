//! The unit's source under the base's suite or check configuration.

use hostcheck_git::{Change, Overlay};
use hostcheck_runners::{Layout, Purpose, Role};
use hostcheck_shrink::{Graft, TestName, graft};

use super::{ExemptFiles, TestPatterns};
use crate::checks::inherited_terms;
use crate::unit::Snapshot;
use crate::{CheckError, Unit};

/// What it takes to undo the unit's changes to the files that serve one purpose.
#[derive(Default)]
pub(crate) struct Restoration {
    pub(crate) overlay: Overlay,
    /// Every changed path, with what it is to the base's commands.
    pub(crate) roles: Vec<(String, Role)>,
    /// The paths that the overlay touches.
    pub(crate) restored: Vec<String>,
}

/// `base` is the tree whose projects decide what each file is: the merge base, with any withheld tests.
pub(crate) fn restore(
    unit: &Unit<'_>,
    base: &Snapshot,
    purpose: Purpose,
    is_exempt: impl Fn(&str, Role) -> bool,
) -> Result<Restoration, CheckError> {
    unit.revision.listed()?;
    let layout = Layout::new(unit.projects(base)?, base, &unit.revision);
    let mut restoration = Restoration::default();
    for change in unit.changes()? {
        let path = change.path.to_string();
        let role = layout.role(purpose, &path);
        let overlay = &mut restoration.overlay;
        let restored = match role {
            _ if is_exempt(&path, role) => None,
            Role::Source => None,
            Role::Manifest if has_only_files(change) => {
                let theirs = unit.revision.text(&path);
                match layout.restore(
                    purpose,
                    &path,
                    base.text(&path).as_deref(),
                    theirs.as_deref(),
                ) {
                    merged if merged == theirs && theirs.is_some() == change.new.is_some() => None,
                    Some(merged) => Some(overlay.write(&change.path, merged)),
                    None => Some(overlay.remove(&change.path)),
                }
            }
            _ => Some(overlay.set(&change.path, change.old)),
        };
        if restored.is_some() {
            restoration.restored.push(path.clone());
        }
        restoration.roles.push((path, role));
    }
    Ok(restoration)
}

/// A manifest that is a link may lead anywhere, so it is restored whole.
fn has_only_files(change: &Change) -> bool {
    [change.old, change.new]
        .into_iter()
        .flatten()
        .all(|entry| entry.kind.is_file())
}

/// Tree I: the base's whole suite, inline tests and doctests included, over the unit's source.
pub(crate) struct Inherited {
    pub(crate) tree: Snapshot,
    pub(crate) restoration: Restoration,
    pub(crate) graft: Graft,
    pub(crate) exempt_files: ExemptFiles,
    pub(crate) exempt_tests: TestPatterns,
}

impl Inherited {
    /// `may_exempt` says which of the files that the contract exempts are really left as they are.
    pub(crate) fn under(
        unit: &Unit<'_>,
        base: &Snapshot,
        may_exempt: impl Fn(&str, Role) -> bool,
    ) -> Result<Self, CheckError> {
        let exempt_files = ExemptFiles::new(inherited_terms(unit).flat_map(|terms| &terms.exempt));
        let exempt_tests =
            TestPatterns::new(inherited_terms(unit).flat_map(|terms| &terms.exempt_tests));
        let mut restoration = restore(unit, base, Purpose::Tests, |path, role| {
            exempt_files.covers(path) && may_exempt(path, role)
        })?;

        let sources = restoration
            .roles
            .iter()
            .filter(|(path, role)| *role == Role::Source && !exempt_files.covers(path));
        let sources: Vec<&str> = sources.map(|(path, _)| path.as_str()).collect();
        let is_exempt = |test: &TestName| !exempt_tests.naming(test, 0).is_empty();
        let graft = graft(
            &sources,
            &|path| base.text(path),
            &|path| unit.revision.text(path),
            &is_exempt,
        );
        for (path, bytes) in graft
            .files
            .iter()
            .filter(|(path, _)| !exempt_files.covers(path))
        {
            match bytes {
                Some(bytes) => restoration.overlay.write(path, bytes),
                None => restoration.overlay.remove(path),
            };
            restoration.restored.push(path.clone());
        }
        let tree = unit.revision.with(&restoration.overlay)?;
        Ok(Self {
            tree,
            restoration,
            graft,
            exempt_files,
            exempt_tests,
        })
    }
}
