//! Where the packages of one Cargo project keep their tests.

use std::collections::{BTreeMap, BTreeSet};

use hostcheck_tree::ReadError;
use hostcheck_tree::path::{ancestors, join, relative, resolve, split, within};

use crate::cargo::packages::{DEVELOPMENT, NORMAL, Packages, dependencies};
use crate::roles::ecosystem::Convention;
use crate::roles::trees::{ParsedTree, Trees};
use crate::toml::Toml;

/// A package that only other packages' tests depend on.
enum TestDependency {
    Private(Convention),
    /// With its name.
    Published(String),
}

pub(super) struct CargoLayout {
    pub(super) base_packages: Packages,
    pub(super) unit_packages: Packages,
    /// The folders of the base's packages, and of those that the unit added in new folders.
    folders: BTreeSet<String>,
    /// The folders in which a library, a program or a build script has its root file.
    product: BTreeSet<String>,
    /// Files and folders that hold integration tests.
    tests: BTreeSet<String>,
    /// The files that `[[test]]` names.
    declared: BTreeSet<String>,
    /// Packages that the unit added under `tests`. They must stay, since the manifest that names them does.
    added: BTreeSet<String>,
    /// The packages that only other packages' tests depend on.
    test_only: BTreeMap<String, TestDependency>,
}

impl CargoLayout {
    pub(super) fn read(trees: &Trees<'_>, root: &str) -> Result<Self, ReadError> {
        let base = trees.base.files;
        let base_packages = Packages::read(base, root)?;
        let unit_packages = Packages::read(trees.unit.files, root)?;
        let all = || {
            base_packages
                .iter()
                .chain(unit_packages.iter())
                .map(|(folder, _)| folder)
        };
        let mut tests: BTreeSet<String> = all().map(|folder| join(folder, "tests")).collect();
        let mut declared = BTreeSet::new();
        for (folder, manifest) in base_packages.iter() {
            let targets = manifest.items(&["test"]).iter();
            declared.extend(targets.filter_map(|test| resolve(folder, test["path"].as_str()?)));
        }
        let source = source_folders(&base_packages);
        for file in &declared {
            let beside = split(file).0;
            let is_shared =
                source.contains(beside) || ancestors(beside).any(|it| split(it).1 == "src");
            tests.insert(if is_shared { file } else { beside }.to_owned());
        }
        let unit_folders = unit_packages.iter().map(|(folder, _)| folder);
        let new: BTreeSet<&str> = unit_folders
            .filter(|it| base.below(it).is_empty())
            .collect();
        let is_added = |it: &&str| {
            ancestors(it).any(|above| tests.contains(above)) && unit_packages.is_named(it)
        };
        let folders = base_packages
            .iter()
            .map(|(folder, _)| folder)
            .chain(new.iter().copied());
        Ok(Self {
            folders: folders.map(String::from).collect(),
            added: new
                .iter()
                .copied()
                .filter(is_added)
                .map(String::from)
                .collect(),
            product: product_folders(
                base_packages
                    .iter()
                    .chain(unit_packages.iter().filter(|(it, _)| new.contains(it))),
            ),
            test_only: test_only_packages(&trees.base, &base_packages)?,
            base_packages,
            unit_packages,
            tests,
            declared,
        })
    }

    pub(super) fn package_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        ancestors(path).find(|folder| self.folders.contains(*folder))
    }

    /// Whether a Rust file lies where a library, a program or a build script has its modules.
    /// One outside every package is taken to.
    pub(super) fn is_product(&self, path: &str) -> bool {
        let Some(package) = self.package_of(path) else {
            return !self.is_in_tests(path);
        };
        let mut folders = ancestors(path).take_while(|folder| within(package, folder));
        let has_root_file = split(path).0 == package || folders.any(|it| self.product.contains(it));
        within(&join(package, "src"), path) || has_root_file && !self.is_in_tests(path)
    }

    pub(super) fn is_in_tests(&self, path: &str) -> bool {
        ancestors(path).any(|above| self.tests.contains(above))
    }

    /// Whether cargo builds `path` as a test binary of its own.
    pub(super) fn is_test_target(&self, path: &str) -> bool {
        let (folder, name) = split(path);
        let holder = if name == "main.rs" {
            split(folder).0
        } else {
            folder
        };
        self.declared.contains(path) || split(holder).1 == "tests" && self.tests.contains(holder)
    }

    pub(super) fn is_in_new_package(&self, path: &str) -> bool {
        ancestors(path).any(|above| self.added.contains(above))
    }

    pub(super) fn test_only(&self, path: &str) -> Option<Convention> {
        let package = self.package_of(path)?;
        match self.test_only.get(package)? {
            TestDependency::Private(convention) => Some(convention.clone()),
            TestDependency::Published(name) => {
                Convention::of_offered_package(name, relative(package, path)?)
            }
        }
    }

    /// Whether the manifest in `folder` is one that cargo builds, as opposed to a test's sample.
    pub(super) fn is_built(&self, folder: &str) -> bool {
        folder.is_empty()
            || !self.is_in_tests(split(folder).0)
            || self.base_packages.is_named(folder)
    }
}

/// The root files that a manifest gives its library, programs and build script.
fn root_files(package: &str, manifest: &Toml) -> Vec<String> {
    let targets = manifest
        .items(&["bin"])
        .iter()
        .chain([manifest.get(&["lib"])]);
    let paths = targets.map(|target| &target["path"]);
    let paths = paths.chain([manifest.get(&["package", "build"])]);
    paths
        .filter_map(|path| resolve(package, path.as_str()?))
        .collect()
}

fn product_folders<'p>(packages: impl Iterator<Item = (&'p str, &'p Toml)>) -> BTreeSet<String> {
    let files = packages.flat_map(|(package, manifest)| root_files(package, manifest));
    files.map(|file| split(&file).0.to_owned()).collect()
}

/// The folders that are or hold a package, or one of its root files.
fn source_folders(packages: &Packages) -> BTreeSet<String> {
    let mut folders = BTreeSet::new();
    for (package, manifest) in packages.iter() {
        for path in root_files(package, manifest)
            .into_iter()
            .chain([package.to_owned()])
        {
            folders.extend(ancestors(&path).map(String::from));
        }
    }
    folders
}

fn test_only_packages(
    base: &ParsedTree<'_>,
    packages: &Packages,
) -> Result<BTreeMap<String, TestDependency>, ReadError> {
    let used_in = |tables: &'static [&str]| -> BTreeSet<&str> {
        let all = packages
            .iter()
            .flat_map(|(_, toml)| dependencies(toml, tables));
        all.map(|dependency| dependency.name).collect()
    };
    let (by_tests, by_source) = (used_in(&DEVELOPMENT), used_in(&NORMAL));
    let forbids = |toml: &Toml, keys| toml.get(keys).as_bool() == Some(false);
    let all_private = packages
        .iter()
        .any(|(_, it)| forbids(it, &["workspace", "package", "publish"]));
    let holding_others: BTreeSet<&str> = packages
        .iter()
        .flat_map(|(folder, _)| ancestors(folder).skip(1))
        .collect();
    let mut found = BTreeMap::new();
    for (folder, toml) in packages.iter() {
        let name = toml.get(&["package", "name"]).as_str().unwrap_or_default();
        let publish = &["package", "publish"];
        let is_private = forbids(toml, publish) || all_private && toml.get(publish).is_object();
        if !by_tests.contains(name) || by_source.contains(name) || holding_others.contains(folder) {
            continue;
        } else if !is_private {
            found.insert(
                folder.to_owned(),
                TestDependency::Published(name.to_owned()),
            );
            continue;
        }
        let mut has_own_tests = false;
        for path in base
            .files
            .below(folder)
            .iter()
            .filter(|it| it.ends_with(".rs"))
        {
            has_own_tests = has_own_tests || base.usage_with(path, ["test"])?.declares_tests();
        }
        let convention = Convention::of_test_only_package(name, has_own_tests);
        found.extend(convention.map(|it| (folder.to_owned(), TestDependency::Private(it))));
    }
    Ok(found)
}
