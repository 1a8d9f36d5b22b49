//! Which Node package a file is in, and what that package ships.

use std::collections::BTreeSet;
use std::sync::Arc;

use hostcheck_tree::ReadError;
use hostcheck_tree::path::{ancestors, join, relative, resolve, split, within};

use super::names::{in_test_folder, is_shared_config, is_test_name, is_tool_package, module_name};
use crate::node::package::{MANIFEST, Package, package_folders};
use crate::project::{Ecosystem, Purpose};
use crate::roles::decision::FileRole;
use crate::roles::ecosystem::{Convention, Shipped, Shipping};
use crate::roles::names::{Hint, hint_of, in_source_folder, is_test_data, mentions_tests};
use crate::roles::once_map::OnceMap;
use crate::roles::trees::Trees;

pub(super) struct NodePackages<'a> {
    trees: Arc<Trees<'a>>,
    manifests: OnceMap<String, Package>,
    listed: OnceMap<&'static str, BTreeSet<String>>,
}

impl<'a> NodePackages<'a> {
    pub(super) fn new(trees: Arc<Trees<'a>>) -> Self {
        Self {
            trees,
            manifests: OnceMap::default(),
            listed: OnceMap::default(),
        }
    }

    /// A folder's manifest, as the base has it or else as the unit added it.
    fn manifest(&self, folder: &str) -> Result<Arc<Package>, ReadError> {
        let read = || Package::read(self.trees.deciding(folder).files, folder);
        self.manifests.get(folder.to_owned(), read)
    }

    /// The folder of the package that `path` belongs to. A manifest among tests is test data, and
    /// one that the unit put into a folder of the base does not count.
    pub(super) fn folder_of<'p>(&self, root: &str, path: &'p str) -> Result<&'p str, ReadError> {
        let mut folders: Vec<&str> = ancestors(split(path).0).collect();
        folders.retain(|folder| within(root, folder));
        let mut package = folders.pop().unwrap_or_default();
        for folder in folders.into_iter().rev() {
            let manifest = join(folder, MANIFEST);
            let own = relative(package, &manifest).unwrap_or_default();
            if self.trees.deciding(folder).files.contains(&manifest)
                && !in_test_folder(own)
                && (!is_test_data(own) || self.trees.is_member(folder)?)
            {
                package = folder;
            }
        }
        Ok(package)
    }

    fn package_of(&self, path: &str) -> Result<(&'a str, Arc<Package>), ReadError> {
        let root = self.trees.root_above(Ecosystem::Node, path);
        let root = root.unwrap_or_default();
        Ok((root, self.manifest(self.folder_of(root, path)?)?))
    }

    pub(super) fn shipping(&self, root: &str, path: &str) -> Result<Shipping, ReadError> {
        let folder = self.folder_of(root, path)?;
        let (package, module) = (self.manifest(folder)?, module_name(path));
        let own = relative(folder, path).unwrap_or(path);
        let entries = package.entry_points();
        // An entry point often names a build's output, so paths below `src` are compared by their ends.
        let built = relative(&join(folder, "src"), module).map(|inner| format!("/{inner}"));
        let is_entry = |entry: &String| {
            let entry = module_name(entry);
            entry == module || built.as_ref().is_some_and(|end| entry.ends_with(end))
        };
        let is_namesake = package
            .name()
            .is_some_and(|name| module == join(folder, split(name).1));
        if entries.iter().any(is_entry) || is_namesake {
            return Ok(Shipping::new(Shipped::EntryPoint, folder));
        } else if in_source_folder(own) {
            return Ok(Shipping::new(Shipped::Likely, folder));
        }
        let holds_path = |above: &String| {
            above != folder && within(above, path) && !mentions_tests(split(above).1)
        };
        let files = package.json["files"].as_array().into_iter().flatten();
        let mut listed = files.filter_map(|it| {
            resolve(
                folder,
                it.as_str()?.split('*').next()?.trim_start_matches('/'),
            )
        });
        let mut beside_entries = entries.iter().map(|entry| split(entry).0.to_owned());
        Ok(match listed.find(holds_path) {
            Some(listed) if listed == path => Shipping::new(Shipped::EntryPoint, folder),
            Some(listed) => Shipping::new(Shipped::Packaged, &listed),
            None => match beside_entries.find(holds_path) {
                Some(above) => Shipping::new(Shipped::Likely, &above),
                None => Shipping::new(Shipped::No, folder),
            },
        })
    }

    /// The names that the base's packages have, or list under a key such as `dependencies`.
    fn listed(&self, key: &'static str) -> Result<Arc<BTreeSet<String>>, ReadError> {
        self.listed.get(key, || {
            let mut names = BTreeSet::new();
            for folder in package_folders(self.trees.base.files) {
                let package = self.manifest(folder)?;
                let entries = package.json[key].as_object().into_iter().flatten();
                names.extend(entries.map(|(name, _)| name.clone()));
                names.extend(package.json[key].as_str().map(String::from));
            }
            Ok(names)
        })
    }

    /// Whether a specifier leads into a dependency that is no package of this repository.
    pub(super) fn is_installed(&self, specifier: &str) -> Result<bool, ReadError> {
        let is_in = |key| {
            let names = self.listed(key)?;
            Ok::<_, ReadError>(ancestors(specifier).any(|name| names.contains(name)))
        };
        Ok((is_in("dependencies")? || is_in("devDependencies")?) && !is_in("name")?)
    }

    /// The convention for `path` in a workspace with a helper's name that others need in development.
    pub(super) fn test_only(
        &self,
        root: &str,
        folder: &str,
        path: &str,
    ) -> Result<Option<Convention>, ReadError> {
        let (package, base) = (self.manifest(folder)?, self.trees.base.files);
        let name = package.name().unwrap_or_default();
        let short = split(name).1;
        if folder == root
            || hint_of(short) == Hint::None
            || !self.listed("devDependencies")?.contains(name)
        {
            return Ok(None);
        } else if package.json["private"] != true || self.listed("dependencies")?.contains(name) {
            return Ok(Convention::of_offered_package(
                short,
                relative(folder, path).unwrap_or(path),
            ));
        }
        let has_own_tests = base.below(folder).iter().any(|path| is_test_name(path));
        Ok(Convention::of_test_only_package(short, has_own_tests))
    }

    pub(super) fn is_in_new_workspace(&self, path: &str) -> Result<bool, ReadError> {
        let (base, (root, package)) = (self.trees.base.files, self.package_of(path)?);
        Ok(base.below(&package.folder).is_empty()
            && !self
                .manifest(root)?
                .members(base, &[&package.folder])?
                .is_empty())
    }

    /// A monorepo keeps its tools' settings in private packages, such as `packages/eslint-config`.
    pub(super) fn holds_shared_config(
        &self,
        purpose: Purpose,
        path: &str,
    ) -> Result<bool, ReadError> {
        let is_named = |folder: &str| is_shared_config(split(folder).1, purpose);
        if !path.contains("config") && !path.contains("preset") {
            return Ok(false);
        }
        let (root, package) = self.package_of(path)?;
        Ok(package.folder != root && is_named(&package.folder) && package.json["private"] == true)
    }

    /// The role of `installed`, a path in the `node_modules` of `folder`. Committed packages are
    /// the unit's, unless they would stand in for a tool.
    pub(super) fn installed_role(
        &self,
        folder: &str,
        installed: &str,
    ) -> Result<Option<FileRole>, ReadError> {
        let root = self.trees.root_above(Ecosystem::Node, folder);
        let own = join(folder, "node_modules");
        if relative(root.unwrap_or_default(), &own).is_some_and(in_test_folder) {
            return Ok(Some(FileRole::Support));
        }
        let base = Package::read(self.trees.base.files, folder)?;
        let module = module_name(installed).to_ascii_lowercase();
        let mut for_development = base.json["devDependencies"]
            .as_object()
            .into_iter()
            .flatten();
        let is_tool = module.starts_with('.')
            || is_tool_package(&module)
            || for_development.any(|(name, _)| within(name, &module));
        // One that lies nearer to the tests than any manifest is there to be found first.
        Ok(Some(match is_tool || base.json.is_null() {
            true => FileRole::Config,
            false => FileRole::Source,
        }))
    }
}
