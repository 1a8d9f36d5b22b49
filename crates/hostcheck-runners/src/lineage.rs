//! How an export stands to those of earlier and later runs, so that they can share builds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What decides whether a run may use earlier builds, and leave its own.
#[derive(Clone, Copy)]
pub struct Lineage<'a> {
    /// The id of the base's tree.
    pub base: &'a str,
    /// The id of the exported tree, if that is the unit's own, and so may become a base.
    pub revision: Option<&'a str>,
    /// Whether later stages for the same work get the same path. Compilers tie their output to it.
    pub has_lasting_path: bool,
    /// Lists the export. It is called only where there are builds to keep.
    pub contents: &'a (dyn Fn() -> Option<Contents> + Sync),
}

/// An id for all that is in an export, by path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contents(pub BTreeMap<String, Content>);

/// An id that changes whenever what it stands for does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Content {
    /// Of a plain file.
    File(String),
    /// Of anything else, such as a link or a submodule.
    Other(String),
}

/// What became of a plain file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Added,
    Edited,
    Removed,
}

impl Contents {
    /// The files that differ from `earlier`, provided that all are plain files with one of these
    /// extensions. After any other change, nothing says what a build step may have read.
    pub(crate) fn changed_sources<'a>(
        &'a self,
        earlier: &'a Self,
        extensions: &[&str],
    ) -> Option<BTreeMap<&'a str, Change>> {
        let mut changes = BTreeMap::new();
        for path in self.0.keys().chain(earlier.0.keys()) {
            let change = match (earlier.0.get(path), self.0.get(path)) {
                (before, after) if before == after => continue,
                (None, Some(Content::File(_))) => Change::Added,
                (Some(Content::File(_)), Some(Content::File(_))) => Change::Edited,
                (Some(Content::File(_)), None) => Change::Removed,
                _ => return None,
            };
            path.rsplit_once('.')
                .filter(|(_, extension)| extensions.contains(extension))?;
            changes.insert(path.as_str(), change);
        }
        Some(changes)
    }
}
