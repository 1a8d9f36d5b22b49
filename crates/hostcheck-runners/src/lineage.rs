//! How an export stands to those of earlier and later runs, so that they can share builds.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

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
    /// The switch for kept builds of the tree's own code. Without it, none are used.
    pub reuse: Option<&'a Reuse>,
    /// Lists the export. It is called only where there are builds to keep.
    pub contents: &'a (dyn Fn() -> Option<Contents> + Sync),
}

/// One closeout's use of kept builds of the tree's own code.
#[derive(Debug, Default)]
pub struct Reuse {
    is_paused: AtomicBool,
    is_faulty: AtomicBool,
    uses: AtomicUsize,
}

impl Reuse {
    /// Does some work with none.
    pub fn without<T>(&self, work: impl FnOnce() -> T) -> T {
        self.is_paused.store(true, Relaxed);
        let done = work();
        self.is_paused.store(false, Relaxed);
        done
    }

    /// How many runs have started with some.
    pub fn uses(&self) -> usize {
        self.uses.load(Relaxed)
    }

    /// Says that they changed a result. No more are used, and the runs so far count for nothing.
    pub fn note_a_fault(&self) {
        self.is_faulty.store(true, Relaxed);
    }

    /// Whether a fault was noted.
    pub fn is_faulty(&self) -> bool {
        self.is_faulty.load(Relaxed)
    }
}

impl Lineage<'_> {
    pub(crate) fn may_reuse(&self) -> bool {
        self.reuse
            .is_some_and(|it| !it.is_paused.load(Relaxed) && !it.is_faulty())
    }

    pub(crate) fn note_a_use(&self) {
        if let Some(reuse) = self.reuse {
            reuse.uses.fetch_add(1, Relaxed);
        }
    }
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
