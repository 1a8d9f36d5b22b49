use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// What the compilers of one run were seen to build. Paths start at the repository's root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Built {
    /// The compilations of Rust, those with the same options taken together.
    pub rust: Vec<RustBuild>,
    /// The folders of the Go modules that go was seen to build in.
    pub go_modules: BTreeSet<String>,
    /// The files of those modules that the build constraints let in.
    pub go_files: BTreeSet<String>,
    /// The file names of the native libraries and programs that were made from the tree, such as
    /// `_fast.cpython-311-x86_64-linux-gnu.so`.
    pub binaries: BTreeSet<String>,
}

/// The files that rustc read while one set of options was on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RustBuild {
    /// The options, as rustc prints them: `test`, `feature="sale"`, `target_os="linux"`.
    pub cfg: BTreeSet<String>,
    /// The files.
    pub files: BTreeSet<String>,
}

impl Built {
    /// Adds one compilation of Rust.
    pub fn add_rust(&mut self, cfg: BTreeSet<String>, files: impl IntoIterator<Item = String>) {
        let files: BTreeSet<String> = files.into_iter().collect();
        match self.rust.binary_search_by(|build| build.cfg.cmp(&cfg)) {
            Ok(at) => self.rust[at].files.extend(files),
            Err(_) if files.is_empty() => {}
            Err(at) => self.rust.insert(at, RustBuild { cfg, files }),
        }
    }
}
