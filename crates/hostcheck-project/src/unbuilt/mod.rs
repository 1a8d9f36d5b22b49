//! Changed code that no run compiled.
//!
//! Tests can pass without a compiler ever seeing the change: it is behind a feature that is off,
//! in a file for another platform, or in a C extension that nothing builds. The runners record
//! what was compiled, as a [`Built`], and [`unbuilt`] holds the change against it.

mod built;
mod cause;
mod extensions;
mod features;
mod go;
mod go_constraints;
mod go_tags;
mod left_out;
mod rust;
mod sample_packages;
mod targets;

use hostcheck_tree::path::within;
use hostcheck_tree::{Files, ReadError};

pub use built::{Built, RustBuild};
pub use cause::UnbuiltCause;
pub use extensions::is_native_source;
pub use features::Features;
pub use targets::sample_targets;

use crate::{Ecosystem, Project};

/// Folders of code that is not part of the product, and that no test command is expected to build.
const SAMPLE_FOLDERS: [&str; 11] = [
    "bench",
    "benches",
    "benchmarks",
    "example",
    "examples",
    "fixtures",
    "fuzz",
    "samples",
    "test-data",
    "test_data",
    "testdata",
];

/// A file with changed code that was never compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unbuilt {
    /// The file.
    pub path: String,
    /// The first such line in the unit's file, where only a part was left out.
    pub line: Option<u32>,
    /// Why it was left out.
    pub cause: UnbuiltCause,
}

/// Of the `changed` source and test files, those with changed code that none of `runs` compiled.
///
/// `runs` are the runs of the unit's source that reached their end, each with its project. A file
/// outside all of these projects is not reported.
pub fn unbuilt(
    base: &Files,
    unit: &Files,
    changed: &[&str],
    runs: &[(&Project, &Built)],
) -> Result<Vec<Unbuilt>, ReadError> {
    let change = Change {
        base,
        unit,
        changed,
        runs,
    };
    let mut found = extensions::unbuilt(&change)?;
    found.extend(rust::unbuilt(&change)?);
    found.extend(go::unbuilt(&change)?);
    found.sort_by(|a, b| a.path.cmp(&b.path));
    found.dedup_by(|a, b| a.path == b.path);
    Ok(found)
}

/// The arguments of [`unbuilt`].
struct Change<'a> {
    base: &'a Files,
    unit: &'a Files,
    changed: &'a [&'a str],
    runs: &'a [(&'a Project, &'a Built)],
}

impl<'a> Change<'a> {
    /// The changed files that the unit still has.
    fn present(&self) -> impl Iterator<Item = &'a str> {
        let changed = self.changed.iter().copied();
        changed.filter(|path| self.unit.contains(path))
    }

    /// The runs whose command may have built `path` with the tools of `ecosystem`, each with the
    /// folder of that ecosystem's project.
    fn runs_over(
        &self,
        path: &str,
        ecosystem: Ecosystem,
    ) -> impl Iterator<Item = (&'a str, &'a Project, &'a Built)> {
        self.runs.iter().filter_map(move |(project, built)| {
            let mut all = project.with_companions();
            let holder = all.find(|one| one.ecosystem == ecosystem && within(&one.root, path))?;
            Some((holder.root.as_str(), *project, *built))
        })
    }

    /// Whether a run should have shown a compiler at work on `path`. A caller who accepts a bare
    /// exit status has a command that we cannot see into.
    fn expects_compiler(&self, path: &str, ecosystem: Ecosystem) -> bool {
        let mut runs = self.runs_over(path, ecosystem);
        runs.any(|(_, project, _)| !project.accepts_exit_status)
    }
}

/// Whether `path` lies in a folder of samples below `root`. The names above `root` do not count.
pub(crate) fn is_sample(root: &str, path: &str) -> bool {
    let mut names = path.get(root.len()..).unwrap_or_default().split('/');
    names.any(|name| SAMPLE_FOLDERS.contains(&name.trim_matches('_')))
}
