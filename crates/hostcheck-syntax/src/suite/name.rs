use std::fmt;

use serde::{Deserialize, Serialize};

/// A test, as a runner reports it or as it is written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TestName {
    /// Its file, from the repository's root; empty where a runner does not say. Cargo gives the
    /// root file of the test's target.
    pub file: String,
    /// The groups, classes, modules and tests around it, outermost first.
    pub groups: Vec<String>,
    /// Its own name.
    pub name: String,
}

impl fmt::Display for TestName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self
            .groups
            .iter()
            .chain([&self.name])
            .filter(|part| !part.is_empty())
            .map(String::as_str)
            .collect();
        f.write_str(&parts.join(" > "))
    }
}

impl TestName {
    /// The name with its file, as contracts spell it: `file::group::name`.
    pub fn qualified(&self) -> String {
        let parts = [&self.file]
            .into_iter()
            .chain(&self.groups)
            .chain([&self.name]);
        let parts = parts.map(String::as_str).filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join("::")
    }
}
