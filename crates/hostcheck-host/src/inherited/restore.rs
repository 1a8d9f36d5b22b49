//! Undoing the unit's changes to the files that serve one purpose.

use hostcheck_git::{Change, EntryKind, Overlay};
use hostcheck_project::{FileRole, Purpose, RoleDecision, Roles};

use crate::check_error::CheckError;
use crate::context::Context;

/// A file that the unit changed, with what it is to the base's commands.
pub(crate) struct Changed<'a> {
    pub(crate) path: String,
    pub(crate) change: &'a Change,
    pub(crate) decision: RoleDecision,
}

pub(crate) fn changed_files<'a>(
    context: &'a Context<'_>,
    roles: &Roles<'_>,
    purpose: Purpose,
) -> Result<Vec<Changed<'a>>, CheckError> {
    let decide = |change: &'a Change| {
        let path = change.path.to_string();
        let mut entries = [change.old, change.new].into_iter().flatten();
        let decision = match entries.any(|entry| entry.kind == EntryKind::Submodule) {
            true => submodule_role(roles, purpose, &path)?,
            false => roles.of(purpose, &path)?,
        };
        Ok(Changed {
            path,
            change,
            decision,
        })
    };
    context.origin()?.changes.iter().map(decide).collect()
}

/// A submodule has the role that a file in its folder would have.
pub(crate) fn submodule_role(
    roles: &Roles<'_>,
    purpose: Purpose,
    path: &str,
) -> Result<RoleDecision, CheckError> {
    Ok(roles.of(purpose, &format!("{path}/-"))?)
}

/// Edits to the revision that give it the base's suite, or the base's check configuration.
#[derive(Default)]
pub(crate) struct Restoration {
    pub(crate) overlay: Overlay,
    /// The paths that the overlay touches.
    pub(crate) paths: Vec<String>,
}

impl Restoration {
    pub(crate) fn new<'c>(
        context: &Context<'_>,
        roles: &Roles<'_>,
        purpose: Purpose,
        files: impl IntoIterator<Item = &'c Changed<'c>>,
    ) -> Result<Self, CheckError> {
        let mut restoration = Self::default();
        for Changed {
            path,
            change,
            decision,
        } in files
        {
            // A manifest that is a link may lead anywhere, so it is restored whole.
            let is_plain = [change.old, change.new]
                .into_iter()
                .flatten()
                .all(|entry| entry.kind.is_file());
            match decision.role {
                FileRole::Source => {}
                FileRole::Manifest if is_plain => {
                    let merged = roles.restore(purpose, path)?;
                    if merged != context.revision.files()?.read(path)? {
                        restoration.write(path, merged.as_deref());
                    }
                }
                _ => {
                    restoration.overlay.set(&change.path, change.old);
                    restoration.paths.push(path.clone());
                }
            }
        }
        Ok(restoration)
    }

    /// Gives a file these bytes, or with `None` removes it.
    pub(super) fn write(&mut self, path: &str, bytes: Option<&[u8]>) {
        match bytes {
            Some(bytes) => self.overlay.write(path, bytes),
            None => self.overlay.remove(path),
        };
        self.paths.push(path.to_owned());
    }
}
