//! The packages of a whole tree.

use std::collections::{BTreeMap, BTreeSet};

use hostcheck_tree::path::{ancestors, join, split};
use hostcheck_tree::{Files, ReadError};

use super::kinds::{BuildSystem, FileKind, is_native, kind_of};
use super::named::{NamedFolders, WORKSPACE_FILES};
use super::samples::{
    is_install_name, is_sample_name, is_skipped, is_test_folder_name, is_vendor_name,
};
use crate::node::package::Package;
use crate::project::{Ecosystem, ProjectId};

/// Every folder of a tree that has a manifest, and whether it is a package or only a sample.
///
/// A folder named like a sample is presumed to be one, with all below it. Evidence overrules the
/// name: a package lists the folder as a member or depends on it, or the repository has nothing
/// else. With `"workspaces": ["packages/*"]` at the root, `packages/templates` is a package, while
/// `examples/shop` and `packages/templates/fixtures/app` are samples.
pub struct PackageMap<'a> {
    files: &'a Files,
    manifests: BTreeMap<&'a str, Vec<Manifest<'a>>>,
    /// The folders that evidence shows to be the repository's own, whatever they are called.
    confirmed: BTreeSet<&'a str>,
    /// Vendored packages that another depends on. They are built and tested as part of it.
    vendored: BTreeSet<&'a str>,
}

#[derive(Clone, Copy)]
struct Manifest<'a> {
    path: &'a str,
    system: &'static BuildSystem,
}

/// The nearest package that a file belongs to. For many files, read one [`PackageMap`].
pub fn package_of(files: &Files, path: &str) -> Result<Option<ProjectId>, ReadError> {
    PackageMap::read(files)?.package_of(path)
}

impl<'a> PackageMap<'a> {
    /// Finds the packages among `files`.
    pub fn read(files: &'a Files) -> Result<Self, ReadError> {
        let mut manifests = BTreeMap::<_, Vec<Manifest<'_>>>::new();
        for path in files.paths() {
            if let Some(system) = BuildSystem::of_manifest(path) {
                let here = manifests.entry(split(path).0).or_default();
                here.push(Manifest { path, system });
                here.sort_by_key(|manifest| manifest.system.ecosystem);
            }
        }
        let (confirmed, vendored) = Default::default();
        let mut map = Self {
            files,
            manifests,
            confirmed,
            vendored,
        };
        map.confirm_named_folders()?;
        if map.manifests.keys().all(|folder| map.leaves_out(folder)) {
            map.confirmed.extend(only_sample_folder(files));
            map.confirm_named_folders()?;
        }
        Ok(map)
    }

    /// Whether `folder` is hidden, or lies in samples or other people's code.
    pub fn leaves_out(&self, folder: &str) -> bool {
        let mut unconfirmed = ancestors(folder).take_while(|it| !self.confirmed.contains(it));
        unconfirmed.any(|it| is_skipped(split(it).1) && !self.is_python_subpackage(it))
    }

    /// The nearest package that a file belongs to. For code, that is one that builds its language.
    ///
    /// `None` for a file of a sample, and for one outside every package, such as a stray script.
    pub fn package_of(&self, path: &str) -> Result<Option<ProjectId>, ReadError> {
        let is_code = kind_of(path) != FileKind::Other;
        let mut found = self.nearest(path, |system| !is_code || system.builds(path))?;
        if found.is_none() && is_native(path) {
            found = self.nearest(path, |system| system.ecosystem != Ecosystem::Custom)?;
        }
        Ok(match found {
            Some(manifest) if self.is_sample(manifest) => None,
            Some(manifest) => Some(ProjectId {
                root: split(self.outermost(manifest).path).0.to_owned(),
                ecosystem: manifest.system.ecosystem,
            }),
            None => self.undeclared_python_package(path),
        })
    }

    /// The folders of one ecosystem's packages, parents first.
    pub(crate) fn folders(&self, ecosystem: Ecosystem) -> Vec<&'a str> {
        let mut folders: Vec<&str> = self.of(ecosystem).map(|it| split(it.path).0).collect();
        folders.dedup();
        folders
    }

    /// One manifest of each outermost package in a build system that we do not run.
    pub(crate) fn custom_build_files(&self) -> Vec<&'a str> {
        let outermost = self
            .of(Ecosystem::Custom)
            .filter(|it| self.outermost(*it).path == it.path);
        let mut paths: Vec<&str> = outermost.map(|it| it.path).collect();
        paths.dedup_by_key(|path| split(path).0);
        paths
    }

    /// Whether another package lists `folder` as a member or depends on it.
    pub(crate) fn is_confirmed(&self, folder: &str) -> bool {
        self.confirmed.contains(folder)
    }

    fn of(&self, ecosystem: Ecosystem) -> impl Iterator<Item = Manifest<'a>> {
        let all = self.manifests.values().flatten().copied();
        all.filter(move |it| it.system.ecosystem == ecosystem && !self.is_sample(*it))
    }

    fn at(&self, folder: &str) -> impl Iterator<Item = Manifest<'a>> + use<'_, 'a> {
        self.manifests.get(folder).into_iter().flatten().copied()
    }

    /// A build file that we do not know, among another project's tests, is their data.
    fn is_sample(&self, manifest: Manifest<'_>) -> bool {
        let folder = split(manifest.path).0;
        let is_custom = manifest.system.ecosystem == Ecosystem::Custom;
        self.leaves_out(folder)
            || is_custom
                && self
                    .outermost(manifest)
                    .path
                    .split('/')
                    .any(is_test_folder_name)
    }

    /// The modules of a build system that we do not run are one project, that of the top folder.
    fn outermost<'m>(&self, manifest: Manifest<'m>) -> Manifest<'m>
    where
        'a: 'm,
    {
        let holds_it = |outer: &Manifest<'_>| {
            [outer, &manifest]
                .iter()
                .all(|it| it.system.ecosystem == Ecosystem::Custom)
                && outer.system.overlaps(manifest.system)
                && !self.leaves_out(split(outer.path).0)
        };
        let above = ancestors(split(manifest.path).0).filter_map(|it| self.at(it).find(holds_it));
        above.last().unwrap_or(manifest)
    }

    fn nearest(
        &self,
        path: &str,
        fits: impl Fn(&BuildSystem) -> bool,
    ) -> Result<Option<Manifest<'a>>, ReadError> {
        let folders = ancestors(split(path).0).filter(|it| !self.vendored.contains(it));
        for manifest in folders.flat_map(|folder| self.at(folder)) {
            if fits(manifest.system) && !self.only_configures(manifest)? {
                return Ok(Some(manifest));
            }
        }
        Ok(None)
    }

    /// Whether a manifest only holds settings for part of the package above it, as a
    /// `package.json` with nothing but `"type"` does.
    fn only_configures(&self, manifest: Manifest<'_>) -> Result<bool, ReadError> {
        let folder = split(manifest.path).0;
        let ecosystem = manifest.system.ecosystem;
        let mut above = ancestors(folder).skip(1).flat_map(|it| self.at(it));
        Ok(match ecosystem {
            Ecosystem::Python => self.is_python_part(folder),
            Ecosystem::Node if above.any(|it| it.system.ecosystem == ecosystem) => {
                let package = Package::read(self.files, folder)?;
                package.name().is_none()
                    && package
                        .scripts()
                        .chain(package.dependencies())
                        .next()
                        .is_none()
            }
            _ => false,
        })
    }

    /// Whether `folder` is imported as part of the Python project above it.
    pub(crate) fn is_python_part(&self, folder: &str) -> bool {
        !folder.is_empty()
            && self.is_importable(folder)
            && !self.files.contains(&join(folder, "manage.py"))
            && !self.is_confirmed(folder)
    }

    fn is_importable(&self, folder: &str) -> bool {
        self.files.contains(&join(folder, "__init__.py"))
    }

    fn is_python_subpackage(&self, folder: &str) -> bool {
        let (parent, name) = split(folder);
        is_sample_name(name)
            && self.is_importable(folder)
            && (self.is_importable(parent) || split(parent).1 == "src")
            && !parent.split('/').any(is_test_folder_name)
    }

    /// Python needs no manifest. Its code is a package where it has tests, or can be imported as one.
    fn undeclared_python_package(&self, path: &str) -> Option<ProjectId> {
        let is_python = [".py", ".pyi", ".pyx"]
            .iter()
            .any(|end| path.ends_with(end));
        let folder = split(path).0;
        if !is_python || self.leaves_out(folder) {
            return None;
        }
        let has_requirements = |it: &&str| self.files.contains(&join(it, "requirements.txt"));
        let root = ancestors(folder).find(has_requirements).unwrap_or_default();
        let is_own_test = |file: &String| {
            let (folder, name) = split(file);
            let mut above = ancestors(folder).flat_map(|it| self.at(it));
            name.ends_with(".py")
                && is_named_like_a_test(name)
                && !self.leaves_out(folder)
                && !above.any(|it| it.system.ecosystem == Ecosystem::Python)
        };
        let is_package =
            self.is_importable(folder) || self.files.below(root).iter().any(is_own_test);
        is_package.then(|| ProjectId {
            root: root.to_owned(),
            ecosystem: Ecosystem::Python,
        })
    }

    /// Reads each package once, and confirms the doubtful folders that it names. A folder that is
    /// confirmed may hold more packages, which are read in the next round.
    fn confirm_named_folders(&mut self) -> Result<(), ReadError> {
        let is_doubtful = |folder: &&str| {
            !folder.split('/').any(is_install_name)
                && (self.leaves_out(folder)
                    || self.is_python_part(folder)
                    || folder.contains("test"))
        };
        let mut doubtful: BTreeSet<&str> =
            self.manifests.keys().copied().filter(is_doubtful).collect();
        if doubtful.is_empty() {
            return Ok(());
        }
        let workspaces = self.files.paths().iter().filter_map(|path| {
            let (folder, name) = split(path);
            let (_, ecosystem) = WORKSPACE_FILES.iter().find(|(file, _)| *file == name)?;
            Some((folder, *ecosystem))
        });
        let packages = self.manifests.values().flatten();
        let packages = packages.map(|it| (split(it.path).0, it.system.ecosystem));
        let mut unread: BTreeSet<_> = packages.chain(workspaces).collect();
        loop {
            let round: Vec<_> = unread
                .extract_if(.., |(folder, _)| !self.leaves_out(folder))
                .collect();
            if round.is_empty() {
                return Ok(());
            }
            for (folder, ecosystem) in round {
                let named = NamedFolders::read(self.files, folder, ecosystem)?;
                let manifests = &self.manifests;
                let is_alike = |other: &str| {
                    manifests[other]
                        .iter()
                        .any(|it| it.system.ecosystem == ecosystem)
                };
                if let Some((included, excluded)) = named.members {
                    let is_member =
                        |it: &&str| is_alike(it) && included.matches(it) && !excluded.matches(it);
                    self.confirmed.extend(doubtful.extract_if(.., is_member));
                }
                for path in named.dependencies {
                    match doubtful.get(path.as_str()) {
                        Some(it) if it.split('/').any(is_vendor_name) => self.vendored.insert(it),
                        Some(it) => self.confirmed.insert(it),
                        None => false,
                    };
                }
                self.vendored.retain(|it| !self.confirmed.contains(it));
            }
        }
    }
}

fn is_named_like_a_test(name: &str) -> bool {
    let mut words = name.split(['_', '.', '-']);
    words.any(is_test_folder_name)
}

/// The one sample-named folder that holds all of a repository's manifests and tests, if there is one.
fn only_sample_folder(files: &Files) -> Option<&str> {
    let shows_a_project = |path: &&String| {
        BuildSystem::of_manifest(path).is_some()
            || path.split('/').any(is_named_like_a_test) && kind_of(path) != FileKind::Other
    };
    let outermost_skipped = |path: &'_ String| -> Option<usize> {
        let skipped = ancestors(split(path).0).filter(|it| is_skipped(split(it).1));
        skipped.last().map(str::len)
    };
    let mut only = None;
    for path in files.paths().iter().filter(shows_a_project) {
        let folder = &path[..outermost_skipped(path)?];
        if is_sample_name(split(folder).1) && *only.get_or_insert(folder) != folder {
            return None;
        }
    }
    only
}
