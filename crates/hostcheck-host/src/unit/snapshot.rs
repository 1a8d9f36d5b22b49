//! One tree, with what is learnt of it kept for the next check.

use std::sync::OnceLock;

use hostcheck_git::{EntryKind, Followed, Overlay, Tree};
use hostcheck_protocol::{Manifest, ProjectOverride};
use hostcheck_runners::{CheckCommand, Ecosystem, Override, Project, discover};

use crate::CheckError;

/// Nothing larger is read as configuration or source.
const MAX_TEXT_BYTES: u64 = 64 << 20;

pub(crate) struct Snapshot {
    pub(crate) tree: Tree,
    files: OnceLock<Result<Vec<String>, CheckError>>,
    projects: OnceLock<Vec<Project>>,
}

impl Snapshot {
    pub(crate) fn new(tree: Tree) -> Self {
        Self {
            tree,
            files: OnceLock::new(),
            projects: OnceLock::new(),
        }
    }

    pub(crate) fn with(&self, overlay: &Overlay) -> Result<Self, CheckError> {
        Ok(Self::new(self.tree.with(overlay)?))
    }

    /// Every file and link. This is the one step whose cost grows with the repository.
    pub(crate) fn listed(&self) -> Result<&[String], CheckError> {
        let list = || {
            let entries = self.tree.files()?.into_iter();
            let blobs = entries.filter(|file| file.entry.kind != EntryKind::Submodule);
            let mut files: Vec<String> = blobs.map(|file| file.path.to_string()).collect();
            files.sort_unstable();
            Ok(files)
        };
        self.files
            .get_or_init(list)
            .as_deref()
            .map_err(Clone::clone)
    }

    pub(crate) fn projects(&self, manifest: &Manifest) -> Result<&[Project], CheckError> {
        self.listed()?;
        Ok(self.projects.get_or_init(|| {
            let overrides: Vec<_> = manifest.projects.iter().map(as_override).collect();
            discover(self, &overrides)
        }))
    }

    /// Those of another tree's projects whose folders are in this one.
    pub(crate) fn still_has(&self, projects: &[Project]) -> Result<Vec<Project>, CheckError> {
        let mut present = Vec::new();
        for project in projects {
            if self.tree.entry(&project.root)?.is_some() {
                present.push(project.clone());
            }
        }
        Ok(present)
    }

    /// Whether a run of the project first compiles dependencies, which the cache can then keep.
    pub(crate) fn compiles_dependencies(&self, project: &Project) -> bool {
        let manifest = || {
            self.text(&format!("./{}/Cargo.toml", project.root))
                .unwrap_or_default()
        };
        let mentions = |word: &str| String::from_utf8_lossy(&manifest()).contains(word);
        project.ecosystem == Ecosystem::Cargo && (mentions("dependencies") || mentions("members"))
    }

    /// The projects, if a check has asked for them.
    pub(super) fn discovered(&self) -> Option<&[Project]> {
        self.projects.get().map(Vec::as_slice)
    }

    /// A file's bytes as a command in an export would read them, through any links.
    pub(crate) fn text(&self, path: &str) -> Option<Vec<u8>> {
        let Followed::Inside(file) = self.tree.follow(path).ok()? else {
            return None;
        };
        let fits =
            file.entry.kind.is_file() && self.tree.blob_size(file.entry.id).ok()? <= MAX_TEXT_BYTES;
        fits.then(|| self.tree.blob(file.entry.id).ok())?
    }
}

/// A tree that cannot be listed or read cannot be exported either, and that error is reported.
impl hostcheck_runners::Tree for Snapshot {
    fn files(&self) -> &[String] {
        self.listed().unwrap_or_default()
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.text(path)
    }
}

fn as_override(given: &ProjectOverride) -> Override {
    let check = |(name, command): (&String, &String)| CheckCommand {
        name: name.clone(),
        command: command.clone(),
    };
    Override {
        root: given.root.as_prefix().to_owned(),
        test: given.test.clone(),
        checks: given
            .checks
            .as_ref()
            .map(|checks| checks.iter().map(check).collect()),
        prepare: given.prepare.clone(),
        test_paths: given.test_paths.iter().map(ToString::to_string).collect(),
        junit: given.junit.as_ref().map(ToString::to_string),
    }
}
