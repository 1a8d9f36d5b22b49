//! Built dependencies that outlive a stage.
//!
//! Every run starts from its own copy of them. Only a run of the base's own tree gives any back,
//! and only builds of packages whose source lies outside the stage.

use std::collections::{BTreeMap, BTreeSet};
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};

use super::LOCK_FILE;
use crate::ecosystem::toml::Toml;
use crate::text::digest;
use crate::{Cache, Site, folder};

/// Holds the digest of the lock file that the entry was built for.
const BUILT_FOR: &str = "hostcheck-lock";
/// The folders of a profile whose entries carry the hash of one build of one package.
const OUTPUT_FOLDERS: [&str; 3] = [".fingerprint", "build", "deps"];

/// The base's claim on a cache entry. Dropping it stores the dependencies that were built.
pub(super) struct Warm {
    cache: Cache,
    key: String,
    stage: Utf8PathBuf,
    target: Utf8PathBuf,
    lock_file: Utf8PathBuf,
    /// The builds that the entry had; `None` where it was absent or built for another lock file.
    seeded: Option<BTreeSet<Utf8PathBuf>>,
}

impl Warm {
    /// Copies what the cache has into `target`. Only the base gets a claim.
    pub(super) fn seed(site: &Site<'_>, key: &str, target: &Utf8Path) -> Option<Self> {
        let cache = site.cache()?;
        if let Some(entry) = cache.read(key)
            && folder::copy(entry.path(), target).is_err()
        {
            folder::remove(target).ok()?;
        }
        let lock_file = site.folder().join(LOCK_FILE);
        let built_for = fs::read_to_string(target.join(BUILT_FOR)).ok();
        let is_current = || built_for == fs::read(&lock_file).ok().map(|lock| digest([lock]));
        site.is_base.then(|| Self {
            seeded: (built_for.is_some() && is_current())
                .then(|| profiles(target).iter().flat_map(|p| outputs(p)).collect()),
            cache,
            key: key.to_owned(),
            stage: site.stage.to_owned(),
            target: target.to_owned(),
            lock_file: lock_file.clone(),
        })
    }

    /// Whether the entry is being filled for this lock file for the first time.
    pub(super) fn is_filling(&self) -> bool {
        self.seeded.is_none()
    }

    fn store(&self) -> io::Result<()> {
        let lock = fs::read(&self.lock_file)?;
        let locked = Toml::parse(&lock).unwrap_or_default();
        let profiles = profiles(&self.target);
        let kept: BTreeSet<_> = profiles
            .iter()
            .flat_map(|p| self.reusable(p, &locked))
            .collect();
        if kept.is_empty() || self.seeded.as_ref().is_some_and(|old| kept.is_subset(old)) {
            return Ok(());
        }
        let Some(draft) = self.cache.write(&self.key) else {
            return Ok(());
        };
        folder::remove(draft.path())?;
        for from in &kept {
            let inside = from.strip_prefix(&self.target).map_err(io::Error::other)?;
            transfer(from, &draft.path().join(inside))?;
        }
        fs::write(draft.path().join(BUILT_FOR), digest([lock]))?;
        draft.commit();
        Ok(())
    }

    /// The outputs, in one profile's folder, of the packages that another stage can use as built.
    fn reusable(&self, profile: &Utf8Path, locked: &Toml) -> Vec<Utf8PathBuf> {
        let mut builds = BTreeMap::<String, Vec<Utf8PathBuf>>::new();
        for path in outputs(profile) {
            let stem = path.file_name().and_then(|name| name.split('.').next());
            if let Some((_, hash)) = stem.and_then(|stem| stem.rsplit_once('-')) {
                builds.entry(hash.to_owned()).or_default().push(path);
            }
        }
        let mut packages = BTreeMap::<String, Vec<Vec<Utf8PathBuf>>>::new();
        for fingerprint in entries(&profile.join(OUTPUT_FOLDERS[0])) {
            if let Some((name, hash)) = fingerprint.file_name().and_then(|n| n.rsplit_once('-')) {
                let build = builds.remove(hash).unwrap_or_default();
                packages.entry(name.to_owned()).or_default().push(build);
            }
        }
        let mut kept = Vec::new();
        for (name, builds) in packages {
            let same_name = locked
                .items(&["package"])
                .iter()
                .filter(|p| p["name"] == name);
            let versions: Vec<_> = same_name.collect();
            if versions.is_empty() || versions.iter().any(|locked| locked["source"].is_null()) {
                continue;
            }
            let folders = versions
                .iter()
                .map(|locked| match locked["source"].as_str() {
                    Some(source) if source.starts_with("git+") => "/checkouts/".to_owned(),
                    _ => format!(
                        "/{name}-{}/",
                        locked["version"].as_str().unwrap_or_default()
                    ),
                });
            let folders: Vec<String> = folders.collect();
            let inputs: Vec<String> = builds.iter().map(|build| inputs(build)).collect();
            if inputs.iter().any(|inputs| self.is_tied_to_stage(inputs)) {
                continue;
            }
            // A build with no list of inputs is the run of a build script.
            let is_locked = |inputs: &str| {
                inputs.is_empty() || folders.iter().any(|folder| inputs.contains(folder))
            };
            let current = builds
                .into_iter()
                .zip(&inputs)
                .filter(|(_, i)| is_locked(i));
            kept.extend(current.flat_map(|(build, _)| build));
        }
        kept
    }

    /// Whether a build read the stage's own files, or may hold a path that goes with the stage.
    fn is_tied_to_stage(&self, inputs: &str) -> bool {
        let (stage, target) = (self.stage.as_str(), self.target.as_str());
        // Each input has a line of its own that ends in a colon.
        let files = inputs.lines().filter_map(|line| line.strip_suffix(':'));
        let files: Vec<String> = files.map(|file| file.replace("\\ ", " ")).collect();
        let is_generated = |file: &String| file.contains("/build/") && file.contains("/out/");
        let is_staged = |file: &String| !file.starts_with('/') || file.starts_with(stage);
        let mut variables = inputs.lines().filter(|line| line.starts_with("# env-dep:"));
        let reads_private_path =
            variables.any(|line| line.contains(stage) || line.contains(target));
        // Such a path is harmless where it served to include generated code.
        files
            .iter()
            .any(|file| is_staged(file) && !is_generated(file))
            || (reads_private_path && !files.iter().any(is_generated))
    }
}

impl Drop for Warm {
    fn drop(&mut self) {
        // An entry that cannot be stored is a miss next time.
        let _ = self.store();
    }
}

fn entries(folder: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> + use<> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    entries.map(|entry| entry.into_path())
}

/// The folders such as `debug` and `<triple>/debug` that cargo built in.
fn profiles(target: &Utf8Path) -> Vec<Utf8PathBuf> {
    let candidates = entries(target).flat_map(|folder| entries(&folder).chain([folder]));
    candidates
        .filter(|folder| folder.join(OUTPUT_FOLDERS[0]).is_dir())
        .collect()
}

fn outputs(profile: &Utf8Path) -> Vec<Utf8PathBuf> {
    let folders = OUTPUT_FOLDERS.map(|name| profile.join(name));
    folders.iter().flat_map(|folder| entries(folder)).collect()
}

/// The compiler's lists of what one build read.
fn inputs(build: &[Utf8PathBuf]) -> String {
    let files = build
        .iter()
        .flat_map(|path| entries(path).chain([path.clone()]));
    let lists = files.filter(|file| file.extension() == Some("d"));
    lists
        .filter_map(|list| fs::read_to_string(list).ok())
        .collect()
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
