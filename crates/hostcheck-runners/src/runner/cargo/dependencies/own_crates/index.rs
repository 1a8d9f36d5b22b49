//! What kept builds were made from, and which of them still hold for another tree.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use camino::Utf8Path;
use hostcheck_tree::path::{ancestors, split};
use serde::{Deserialize, Serialize};

use super::super::outputs::hashes_in;
use crate::lineage::Contents;

/// Builds by their hashes.
pub(super) type Builds = BTreeMap<String, Build>;

#[derive(Serialize, Deserialize)]
pub(super) struct Index {
    pub(super) contents: Contents,
    pub(super) builds: Builds,
}

/// One compilation of one of the tree's crates.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Build {
    /// The files of the tree that the compiler read.
    pub(super) inputs: Vec<String>,
    /// The libraries that it was given, by their paths from the target folder.
    pub(super) libraries: BTreeMap<String, Stamp>,
    /// Its `CARGO_TARGET_TMPDIR`, from the target folder.
    pub(super) temporary: Option<String>,
    /// Its line in the list of test binaries.
    pub(super) listed: Option<String>,
}

/// A file's length and time of writing. The cache keeps both when it copies a dependency.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp(u64, SystemTime);

impl Stamp {
    pub(super) fn of(path: &Utf8Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self(file.len(), file.modified().ok()?))
    }
}

impl Index {
    /// The builds that would come out the same from `contents`, with the dependencies in `target`.
    pub(super) fn still_valid(&self, contents: &Contents, target: &Utf8Path) -> Builds {
        let Some(changes) = contents.changed_sources(&self.contents, &["rs"]) else {
            return Builds::new();
        };
        let inputs = self.builds.values().flat_map(|build| &build.inputs);
        let inputs: BTreeSet<&str> = inputs.map(String::as_str).collect();
        // A new `a/mod.rs` clashes with `a.rs`, and a macro may list a folder or read what is in it.
        let unread = changes.keys().filter(|path| !inputs.contains(*path));
        let unsure: BTreeSet<&str> = unread.flat_map(|path| ancestors(split(path).0)).collect();
        let is_stale = |input: &String| {
            changes.contains_key(&**input)
                || input.ends_with(".rs") && unsure.contains(split(input).0)
        };

        let mut valid = self.builds.clone();
        valid.retain(|_, build| !build.inputs.iter().any(is_stale));
        loop {
            let hashes: BTreeSet<String> = valid.keys().cloned().collect();
            // The compiler refuses a crate that was built against another build of its dependency.
            let is_there = |(path, stamp): (&String, &Stamp)| {
                hashes_in(path).any(|hash| hashes.contains(hash))
                    || Stamp::of(&target.join(path)).as_ref() == Some(stamp)
            };
            valid.retain(|_, build| build.libraries.iter().all(is_there));
            if valid.len() == hashes.len() {
                return valid;
            }
        }
    }
}
