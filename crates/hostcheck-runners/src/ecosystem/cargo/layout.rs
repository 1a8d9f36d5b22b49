//! Which files of a Cargo project belong to its suite and to its configuration.
//!
//! Rust files under `src` are source here: the tests inside them are restored by parsing.

use std::collections::BTreeSet;

use super::MANIFEST;
use super::discover::{CLIPPY_FILES, RUSTFMT_FILES};
use super::manifest::Restoration;
use super::packages::Packages;
use crate::ecosystem::ProjectLayout;
use crate::tree::{ancestors, join, relative, resolve, split, within};
use crate::{Project, Purpose, Role, Tree};

/// rustup reads these, and cargo its `.cargo` folder, where it starts and in each folder above.
const TOOL_FILES: [&str; 2] = ["rust-toolchain", "rust-toolchain.toml"];
const TEST_TOOL_FILES: [&str; 4] = [
    ".config/nextest.toml",
    ".config/insta.yaml",
    "insta.yaml",
    ".insta.yaml",
];
/// Folders, at any depth, whose files other than Rust are read by tests.
const DATA_FOLDERS: [&str; 8] = [
    "tests",
    "testdata",
    "test_data",
    "test-data",
    "test_fixtures",
    "test-fixtures",
    "proptest-regressions",
    "__snapshots__",
];

pub(super) struct CargoLayout<'a> {
    root: &'a str,
    base: &'a dyn Tree,
    unit: &'a dyn Tree,
    base_packages: Packages,
    unit_packages: Packages,
    /// Files and folders that hold integration tests.
    tests: BTreeSet<String>,
    /// Packages that are there only to help other packages' tests.
    helpers: BTreeSet<String>,
}

impl<'a> CargoLayout<'a> {
    pub(super) fn new(project: &'a Project, base: &'a dyn Tree, unit: &'a dyn Tree) -> Self {
        let base_packages = Packages::read(base, &project.root);
        let unit_packages = Packages::read(unit, &project.root);
        let mut tests = BTreeSet::new();
        for (folder, _) in base_packages.iter().chain(unit_packages.iter()) {
            tests.insert(join(folder, "tests"));
        }
        for (folder, manifest) in base_packages.iter() {
            let declared = manifest.items(&["test"]).iter();
            for file in declared.filter_map(|test| resolve(folder, test["path"].as_str()?)) {
                let beside = split(&file).0;
                let is_its_own = !holds_source(&base_packages, beside);
                tests.insert(if is_its_own { beside } else { &file }.to_owned());
            }
        }
        Self {
            root: &project.root,
            base,
            unit,
            helpers: base_packages.test_helpers(),
            base_packages,
            unit_packages,
            tests,
        }
    }

    /// Whether `path` is one of `names`, in the project or in a folder above it.
    fn is_one_of(&self, names: &[&str], path: &str) -> bool {
        ancestors(path).any(|folder| {
            relative(folder, path).is_some_and(|name| names.contains(&name))
                && (within(folder, self.root) || within(self.root, folder))
        })
    }

    fn suite_role(&self, path: &str) -> Role {
        let (folder, name) = split(path);
        let is_rust = name.ends_with(".rs");
        if self.is_in_new_package(path) {
            return Role::Source;
        }
        if ancestors(path).any(|above| self.tests.contains(above)) {
            return if is_rust { Role::Test } else { Role::Support };
        }
        let Some(inside) = relative(self.root, path) else {
            return Role::Source;
        };
        let in_fixtures = |(package, _)| within(&join(package, "fixtures"), folder);
        let is_data = name.ends_with(".snap")
            || name.ends_with(".proptest-regressions")
            || (split(inside).0.split('/')).any(|name| DATA_FOLDERS.contains(&name))
            || self.base_packages.iter().any(in_fixtures);
        if (is_data && !is_rust) || ancestors(folder).any(|above| self.helpers.contains(above)) {
            Role::Support
        } else {
            Role::Source
        }
    }

    /// A package that the unit added under `tests` must stay, since the manifest that names it does.
    fn is_in_new_package(&self, path: &str) -> bool {
        self.unit_packages.iter().any(|(package, _)| {
            within(package, path)
                && self.base.below(package).is_empty()
                && ancestors(package).any(|above| self.tests.contains(above))
                && self.unit_packages.is_named(package)
        })
    }

    /// Whether a manifest is one that cargo builds, as opposed to a test's sample.
    fn is_built(&self, folder: &str) -> bool {
        let is_sample = |above| self.tests.contains(above) && above != folder;
        within(self.root, folder)
            && (!ancestors(folder).any(is_sample) || self.base_packages.is_named(folder))
    }
}

/// Whether `folder` is, holds or lies in a package's source, or holds a package.
fn holds_source(packages: &Packages, folder: &str) -> bool {
    packages.iter().any(|(package, manifest)| {
        let targets = manifest
            .items(&["bin"])
            .iter()
            .chain([manifest.get(&["lib"])]);
        let mut roots = targets.filter_map(|target| resolve(package, target["path"].as_str()?));
        within(folder, package)
            || within(&join(package, "src"), folder)
            || roots.any(|root| within(folder, &root))
    })
}

impl ProjectLayout for CargoLayout<'_> {
    fn role(&self, purpose: Purpose, path: &str) -> Role {
        let (folder, name) = split(path);
        let is_config = |names: &[&str]| self.is_one_of(names, path);
        match purpose {
            _ if name == MANIFEST && self.is_built(folder) => Role::Manifest,
            _ if is_config(&TOOL_FILES) || self.is_one_of(&[".cargo"], folder) => Role::Config,
            Purpose::Tests if is_config(&TEST_TOOL_FILES) => Role::Config,
            Purpose::Tests => self.suite_role(path),
            Purpose::Checks if is_config(&CLIPPY_FILES) || is_config(&RUSTFMT_FILES) => {
                Role::Config
            }
            Purpose::Checks => Role::Source,
        }
    }

    fn restore(
        &self,
        purpose: Purpose,
        path: &str,
        base: Option<&[u8]>,
        unit: Option<&[u8]>,
    ) -> Option<Vec<u8>> {
        let restoration = Restoration {
            folder: split(path).0,
            base_tree: self.base,
            unit_tree: self.unit,
            base_packages: &self.base_packages,
            unit_packages: &self.unit_packages,
        };
        let unit = unit?;
        let restored = restoration.apply(purpose, base.unwrap_or_default(), unit);
        Some(restored.unwrap_or_else(|| unit.to_vec()))
    }
}
