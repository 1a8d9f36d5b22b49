//! Built dependencies that outlive a stage.
//!
//! Every run starts from its own copy of them. Only a run of the base's own tree gives any back,
//! and only builds of packages whose source lies outside the stage.
//!
//! No folder of cargo's is known by name. Cargo tells the compiler a hash for each build, and all
//! that belongs to the build has that hash in its name or lies in a folder that does. For
//! `-C extra-filename=-6c1e`, one release keeps `deps/libitoa-6c1e.rlib` and
//! `.fingerprint/itoa-6c1e/`, and another `build/itoa/6c1e/`. What has no such name is not stored,
//! so a mistake here costs a rebuild and never lets one tree's code into another's run.

use std::collections::{BTreeMap, BTreeSet};
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_project::toml::Toml;
use serde::{Deserialize, Serialize};

use super::LOCK_FILE;
use crate::cache::Cache;
use crate::digest::digest;
use crate::folder;
use crate::runner::cargo::compiler::{Compilation, Compiler};
use crate::staged::StagedProject;

const INDEX_FILE: &str = "hostcheck-builds.json";
/// A shorter run of hexadecimal digits may be a word.
const MIN_HASH_DIGITS: usize = 12;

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

/// The base's claim on a cache entry. Dropping it stores the dependencies that were built.
pub(super) struct Warm {
    cache: Cache,
    key: String,
    compiler: Compiler,
    /// The stage and its scratch folder, which no later run has.
    private: [Utf8PathBuf; 2],
    target: Utf8PathBuf,
    lock_file: Utf8PathBuf,
    seeded: Index,
}

impl Warm {
    /// Copies what the cache has into `target`. Only the base gets a claim.
    pub(super) fn seed(
        staged: &StagedProject<'_>,
        key: &str,
        target: &Utf8Path,
        compiler: &Compiler,
    ) -> Option<Self> {
        let cache = staged.cache()?;
        if let Some(entry) = cache.read(key)
            && folder::copy(entry.path(), target).is_err()
        {
            folder::remove(target).ok()?;
        }
        let index = || serde_json::from_slice(&fs::read(target.join(INDEX_FILE)).ok()?).ok();
        staged.is_base.then(|| Self {
            cache,
            key: key.to_owned(),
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
        let index = Index {
            builds: self.reusable(&downloaded(&Toml::parse(&lock).unwrap_or_default()))?,
            lock: digest([lock]),
        };
        if index.builds.is_empty() || index == self.seeded {
            return Ok(());
        }
        let outputs = outputs(&self.target, &index)?;
        let Some(draft) = self.cache.write(&self.key).filter(|_| !outputs.is_empty()) else {
            return Ok(());
        };
        folder::remove(draft.path())?;
        for from in &outputs {
            let inside = from.strip_prefix(&self.target).map_err(io::Error::other)?;
            transfer(from, &draft.path().join(inside))?;
        }
        fs::write(draft.path().join(INDEX_FILE), serde_json::to_vec(&index)?)?;
        draft.commit();
        Ok(())
    }

    /// The builds, seeded or new, that another stage can use as they are.
    fn reusable(&self, locked: &[LockedPackage]) -> io::Result<BTreeMap<String, LockedPackage>> {
        let mut builds = self.seeded.builds.clone();
        let (mut refused_hashes, mut refused_packages) = (BTreeSet::new(), BTreeSet::new());
        for compilation in self.compiler.compilations()? {
            let compilation = compilation?;
            let (name, version) = &compilation.package;
            let package = (locked.iter()).find(|one| (&one.name, &one.version) == (name, version));
            let hashes = self.hashes(&compilation);
            match package {
                Some(package) if !self.is_tied_to_stage(&compilation) => {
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
        Ok(builds)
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

fn hashes_in(name: &str) -> impl Iterator<Item = &str> {
    let runs = name.split(|c: char| !c.is_ascii_hexdigit());
    runs.filter(|run| run.len() >= MIN_HASH_DIGITS)
}

/// The files and folders below `target` that are named with the hash of one of the builds.
fn outputs(target: &Utf8Path, index: &Index) -> io::Result<Vec<Utf8PathBuf>> {
    let (mut found, mut pending) = (Vec::new(), vec![target.to_owned()]);
    while let Some(folder) = pending.pop() {
        for entry in folder.read_dir_utf8()?.flatten() {
            let hashes: Vec<&str> = hashes_in(entry.file_name()).collect();
            if hashes.iter().any(|hash| index.builds.contains_key(*hash)) {
                found.push(entry.into_path());
            } else if hashes.is_empty() && entry.file_type()?.is_dir() {
                pending.push(entry.into_path());
            }
        }
    }
    Ok(found)
}

/// Moves a file or folder, or copies it where the cache is on another file system.
fn transfer(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    match fs::rename(from, to) {
        Err(_) if from.is_dir() => folder::copy(from, to),
        Err(_) => folder::copy_file(from, to),
        moved => moved,
    }
}
