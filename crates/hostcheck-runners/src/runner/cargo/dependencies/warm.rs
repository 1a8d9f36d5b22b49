//! Built dependencies that outlive a stage.
//!
//! Every run starts from its own copy of them. Only builds of packages whose source lies outside
//! the stage are given back, so they serve in a stage at any path.

use std::collections::{BTreeMap, BTreeSet};
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_project::toml::Toml;
use serde::{Deserialize, Serialize};

use super::LOCK_FILE;
use super::outputs::{hashes_in, is_written_after, outputs, tampered_with};
use crate::digest::digest;
use crate::folder;
use crate::runner::cargo::compiler::{Compilation, Compiler};
use crate::shelf::Shelf;
use crate::staged::StagedProject;

const INDEX_FILE: &str = "hostcheck-builds.json";

/// What an entry of the cache holds. A build that is still fresh never reaches the compiler, so
/// only this says that it may stay.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Index {
    /// The digest of the lock file that the entry was built for.
    lock: String,
    /// The package of each build, by the build's hash.
    builds: BTreeMap<String, LockedPackage>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct LockedPackage {
    name: String,
    version: String,
    source: String,
}

/// A run's claim on a cache entry. Dropping it stores the dependencies that were built.
pub(super) struct Warm {
    shelf: Shelf,
    compiler: Compiler,
    /// The stage and its scratch folder, which no later run has.
    private: [Utf8PathBuf; 2],
    target: Utf8PathBuf,
    lock_file: Utf8PathBuf,
    seeded: Index,
    /// A file made once the seeded builds were in place.
    seeded_at: fs::Metadata,
}

impl Warm {
    /// Copies what the cache has into `target`. Only a run that may store gets a claim.
    pub(super) fn seed(
        staged: &StagedProject<'_>,
        key: String,
        target: &Utf8Path,
        compiler: &Compiler,
    ) -> Option<Self> {
        let shelf = Shelf::new(staged, key)?;
        if let Some(entry) = shelf.read()
            && folder::copy(entry.path(), target).is_err()
        {
            folder::remove(target).ok()?;
        }
        let index = || serde_json::from_slice(&fs::read(target.join(INDEX_FILE)).ok()?).ok();
        let seeded_at = staged.disk_clock().ok()?;
        shelf.is_writable().then(|| Self {
            seeded_at,
            shelf,
            compiler: compiler.clone(),
            private: [staged.stage, staged.scratch].map(Utf8Path::to_owned),
            target: target.to_owned(),
            lock_file: staged.folder().join(LOCK_FILE),
            seeded: index().unwrap_or_default(),
        })
    }

    /// Whether the entry is being filled for this lock file for the first time.
    pub(super) fn is_filling(&self) -> bool {
        !fs::read(&self.lock_file).is_ok_and(|lock| digest([lock]) == self.seeded.lock)
    }

    fn store(&self) -> io::Result<()> {
        let lock = fs::read(&self.lock_file)?;
        let compilations = self.compiler.compilations()?;
        let compilations = compilations.into_iter().collect::<io::Result<Vec<_>>>()?;
        let locked = downloaded(&Toml::parse(&lock).unwrap_or_default());
        let index = Index {
            builds: self.reusable(&locked, &compilations),
            lock: digest([lock]),
        };
        if index.builds.is_empty() || index == self.seeded || self.is_spoilt(&index, &compilations)
        {
            return Ok(());
        }
        let outputs = outputs(&self.target, &index.builds)?;
        let Some(draft) = (!outputs.is_empty()).then(|| self.shelf.write()).flatten() else {
            return Ok(());
        };
        folder::move_parts(&self.target, &outputs, draft.path())?;
        fs::write(draft.path().join(INDEX_FILE), serde_json::to_vec(&index)?)?;
        draft.commit();
        Ok(())
    }

    /// The builds, seeded or new, that another stage can use as they are.
    fn reusable(
        &self,
        locked: &[LockedPackage],
        compilations: &[Compilation],
    ) -> BTreeMap<String, LockedPackage> {
        let mut builds = self.seeded.builds.clone();
        let (mut refused_hashes, mut refused_packages) = (BTreeSet::new(), BTreeSet::new());
        for compilation in compilations {
            let (name, version) = &compilation.package;
            let package = (locked.iter()).find(|one| (&one.name, &one.version) == (name, version));
            let hashes = self.hashes(compilation);
            match package {
                Some(package) if !self.is_tied_to_stage(compilation) => {
                    builds.extend(hashes.into_iter().map(|hash| (hash, package.clone())));
                }
                _ => {
                    refused_hashes.extend(hashes);
                    refused_packages.extend(package);
                }
            }
        }
        builds.retain(|hash, package| {
            locked.contains(package)
                && !refused_packages.contains(package)
                && !refused_hashes.contains(hash)
        });
        builds
    }

    /// Whether a test or a script wrote to one of the builds.
    fn is_spoilt(&self, index: &Index, compilations: &[Compilation]) -> bool {
        let mut tampered = tampered_with(&self.target, compilations).into_iter();
        let mut is_spoilt = tampered.any(|hash| index.builds.contains_key(hash));
        let mut fresh = self.seeded.builds.clone();
        for hash in compilations.iter().flat_map(|it| self.hashes(it)) {
            fresh.remove(&hash);
        }
        for part in outputs(&self.target, &fresh).unwrap_or_default() {
            folder::walk(self.target.join(part).as_std_path(), |_, file| {
                is_spoilt |= is_written_after(file, &self.seeded_at);
            });
        }
        is_spoilt
    }

    /// The hash of a compilation, and that of the run of its package's build script.
    fn hashes(&self, compilation: &Compilation) -> Vec<String> {
        let folders = compilation.generated.iter().chain([&compilation.output]);
        let inside = folders.filter_map(|folder| folder.strip_prefix(&self.target).ok());
        let of_folders = inside.filter_map(|inside| hashes_in(inside.as_str()).last());
        let all = hashes_in(&compilation.hash).chain(of_folders);
        all.map(String::from).collect()
    }

    /// Whether a build read the stage's own files, or may hold a path that goes with the stage.
    fn is_tied_to_stage(&self, compilation: &Compilation) -> bool {
        let generated = compilation.generated.as_ref();
        let (generated, written): (Vec<_>, Vec<_>) = (compilation.inputs.iter())
            .partition(|input| generated.is_some_and(|folder| input.starts_with(folder)));
        self.private.iter().any(|private| {
            let mut variables = compilation.variables.iter();
            // Such a path is harmless where it served to include generated code.
            let holds_path =
                generated.is_empty() && variables.any(|v| v.contains(private.as_str()));
            holds_path || written.iter().any(|input| input.starts_with(private))
        })
    }
}

impl Drop for Warm {
    fn drop(&mut self) {
        // An entry that cannot be stored is a miss next time.
        let _ = self.store();
    }
}

/// The locked packages that come from a registry or from git, and have no namesake at a path.
fn downloaded(lock: &Toml) -> Vec<LockedPackage> {
    let packages = lock.items(&["package"]).iter();
    let (local, others): (Vec<_>, Vec<_>) = packages.partition(|one| one["source"].is_null());
    let is_local = |name: &str| local.iter().any(|one| one["name"] == name);
    let others = others.into_iter();
    let read = others.filter_map(|one| LockedPackage::deserialize(one).ok());
    read.filter(|one| !is_local(&one.name)).collect()
}
