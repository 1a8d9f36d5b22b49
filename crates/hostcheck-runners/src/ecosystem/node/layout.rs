//! What each file is to a Node project's commands.
//!
//! Some names leave no doubt. Others, and what a file's text or the configuration suggests, only
//! raise a suspicion, which is dropped if the package's own code reaches the file.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::imports::Imports;
use super::named::Named;
use super::names::{
    in_test_folder, is_aid_name, is_any_config, is_asserting_name, is_config, is_expected_output,
    is_shared_config, is_snapshot, is_test_name, is_tool_package, is_tsconfig, mentions_tests,
};
use super::package::{MANIFEST, Package};
use super::restore;
use super::script::{Script, is_script, module_name};
use crate::ecosystem::ProjectLayout;
use crate::ecosystem::generic::is_test_data;
use crate::tree::{ancestors, join, relative, split, within};
use crate::{Project, Purpose, Role, Tree};

/// Code that is another ecosystem's to judge.
const FOREIGN_EXTENSIONS: &[&str] = &[
    "py", "pyi", "rs", "go", "java", "kt", "rb", "c", "h", "cc", "cpp", "cs", "php", "swift",
    "toml", "mod",
];

pub(super) struct NodeLayout<'a> {
    project: &'a Project,
    base: Side<'a>,
    unit: Side<'a>,
    tests: OnceLock<Named>,
    checks: OnceLock<Named>,
}

struct Side<'a> {
    tree: &'a dyn Tree,
    imports: OnceLock<Imports<'a>>,
}

impl<'a> NodeLayout<'a> {
    pub(super) fn new(project: &'a Project, base: &'a dyn Tree, unit: &'a dyn Tree) -> Self {
        let side = |tree| Side {
            tree,
            imports: OnceLock::new(),
        };
        Self {
            project,
            base: side(base),
            unit: side(unit),
            tests: OnceLock::new(),
            checks: OnceLock::new(),
        }
    }

    fn named(&self, purpose: Purpose) -> &Named {
        let cell = match purpose {
            Purpose::Tests => &self.tests,
            Purpose::Checks => &self.checks,
        };
        cell.get_or_init(|| Named::new(self.base.tree, self.project, purpose))
    }

    /// The folder of the package that `path` belongs to. A manifest among tests is test data.
    fn package_of<'p>(&self, tree: &dyn Tree, path: &'p str) -> &'p str {
        let mut folders: Vec<&str> = ancestors(split(path).0).collect();
        folders.retain(|folder| within(&self.project.root, folder));
        let mut package = folders.pop().unwrap_or_default();
        for folder in folders.into_iter().rev() {
            let manifest = join(folder, MANIFEST);
            let own = relative(package, &manifest).unwrap_or_default();
            if tree.contains(&manifest) && !in_test_folder(own) && !is_test_data(own) {
                package = folder;
            }
        }
        package
    }

    /// The role of a file that can only be part of the suite.
    fn certain(&self, tree: &dyn Tree, path: &str) -> Option<Role> {
        // A manifest that the unit added must not move a file out of a test folder.
        let own = |tree| relative(self.package_of(tree, path), path).unwrap_or(path);
        let own = [own(self.base.tree), own(tree)]
            .into_iter()
            .find(|own| in_test_folder(own));
        match own {
            Some(own) if is_script(own) && !is_test_data(own) && !is_snapshot(own) => {
                Some(Role::Test)
            }
            Some(_) => Some(Role::Support),
            None if is_test_name(path) => Some(Role::Test),
            None => is_snapshot(path).then_some(Role::Support),
        }
    }

    /// The role that a file seems to have.
    fn suspected(&self, purpose: Purpose, tree: &dyn Tree, path: &str) -> Option<Role> {
        let named = self.named(purpose);
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        if purpose == Purpose::Checks
            || FOREIGN_EXTENSIONS.contains(&extension)
            || !within(&self.project.root, path)
        {
            return named.loads(path).then_some(Role::Config);
        }
        let package = self.package_of(tree, path);
        let own = relative(package, path).unwrap_or(path);
        let name = split(own).1;
        let script = is_script(path).then(|| Script::read(tree, path));
        let has = |quality: fn(&Script) -> bool| script.as_ref().is_some_and(quality);
        let asserts = has(Script::imports_assertions);
        let mut folders = ancestors(split(own).0).filter(|folder| !folder.is_empty());
        let in_suite_folder = folders.any(|folder| {
            let name = split(folder).1;
            let holds_tests = || {
                let mut files = tree.below(&join(package, folder)).iter();
                files.any(|file| is_test_name(file) || file.ends_with("Spec.js"))
            };
            is_aid_name(name)
                || ["src/test", "src/tests"].contains(&folder)
                || (["test", "tests", "spec", "specs", "e2e"].contains(&name) && holds_tests())
        });
        if has(Script::declares_tests)
            || (mentions_tests(name) && (asserts || has(Script::imports_runner)))
        {
            Some(Role::Test)
        } else if named.selects(path)
            || in_suite_folder
            || has(Script::imports_runner)
            || (is_aid_name(name) && (script.is_some() || extension == "json"))
            || (script.is_none() && is_expected_output(own))
            || (asserts && own.split('/').any(is_asserting_name))
        {
            Some(Role::Support)
        } else {
            named.loads(path).then_some(Role::Config)
        }
    }

    /// Whether the package's own code reaches `path`: it is an entry point, or has tests named
    /// after it, or is imported by a file that is under no suspicion or is itself so reached.
    fn is_production(&self, purpose: Purpose, side: &Side<'a>, path: &str) -> bool {
        let tree = side.tree;
        let imports = side
            .imports
            .get_or_init(|| Imports::read(tree, &self.project.root));
        let (mut pending, mut seen) = (vec![path], BTreeSet::from([path]));
        while let Some(path) = pending.pop() {
            if self.is_entry_point(tree, path) {
                return true;
            }
            for importer in imports.importers(path) {
                if self.certain(tree, importer).is_some() {
                    let subject = split(importer).1.split('.').next();
                    let own = relative(self.package_of(tree, path), path).unwrap_or(path);
                    // `cart.test.js` is named after `fixtures/cart.js` too.
                    let is_aid = split(own).0.split('/').any(is_aid_name)
                        && split(importer).0 != split(path).0;
                    let is_named_after = is_test_name(importer)
                        && is_script(path)
                        && !is_aid
                        && subject == Some(split(module_name(path)).1);
                    if is_named_after && !self.named(purpose).loads(path) {
                        return true;
                    }
                } else if !is_any_config(importer)
                    && !importer.contains(".stories.")
                    && seen.insert(importer)
                {
                    let purposes = [Purpose::Tests, Purpose::Checks];
                    if purposes
                        .iter()
                        .all(|purpose| self.suspected(*purpose, tree, importer).is_none())
                    {
                        return true;
                    }
                    pending.push(importer);
                }
            }
        }
        false
    }

    /// Entry points often name a build's output, so paths are compared below their first folder.
    fn is_entry_point(&self, tree: &dyn Tree, path: &str) -> bool {
        let package = self.package_of(tree, path);
        let module = module_name(path);
        let in_source = relative(&join(package, "src"), module);
        let entries = Package::read(tree, package).entry_points();
        entries.iter().map(|entry| module_name(entry)).any(|entry| {
            entry == module || in_source.is_some_and(|inner| entry.ends_with(&format!("/{inner}")))
        })
    }

    /// A workspace that the unit added has no earlier checks to be held to.
    fn is_in_new_workspace(&self, path: &str) -> bool {
        let (base, package) = (self.base.tree, self.package_of(self.unit.tree, path));
        base.below(package).is_empty()
            && !Package::read(base, &self.project.root)
                .members(base, &[package])
                .is_empty()
    }

    /// A monorepo keeps its tools' settings in private packages, such as `packages/eslint-config`.
    fn is_in_config_package(&self, purpose: Purpose, path: &str) -> bool {
        let package = self.package_of(self.base.tree, path);
        package != self.project.root
            && is_shared_config(split(package).1, purpose)
            && Package::read(self.base.tree, package).json["private"] == true
    }

    /// Committed packages are the unit's, unless they would stand in for a tool.
    fn installed_role(&self, folder: &str, path: &str) -> Role {
        let base = Package::read(self.base.tree, folder.trim_end_matches('/'));
        let mut for_development = base.json["devDependencies"]
            .as_object()
            .into_iter()
            .flatten();
        let is_tool = path.starts_with('.')
            || is_tool_package(module_name(path))
            || for_development.any(|(name, _)| within(name, module_name(path)));
        // One that lies nearer to the tests than any manifest is there to be found first.
        if is_tool || base.json.is_null() {
            Role::Config
        } else {
            Role::Source
        }
    }
}

impl ProjectLayout for NodeLayout<'_> {
    fn role(&self, purpose: Purpose, path: &str) -> Role {
        let (folder, name) = split(path);
        let root = &self.project.root;
        if let Some((above, installed)) = path.split_once("node_modules/")
            && (above.is_empty() || above.ends_with('/'))
            && (within(root, path) || within(above.trim_end_matches('/'), root))
        {
            let among_tests =
                purpose == Purpose::Tests && self.certain(self.base.tree, above).is_some();
            return if among_tests {
                Role::Support
            } else {
                self.installed_role(above, installed)
            };
        }
        let inside = within(root, path);
        let side = if self.base.tree.contains(path) {
            &self.base
        } else {
            &self.unit
        };
        let named = self.named(purpose);
        if purpose == Purpose::Tests
            && inside
            && let Some(role) = self.certain(side.tree, path)
        {
            return role;
        }
        if inside
            || within(folder, root)
            || named.reach.invocations.iter().any(|i| i.folder == folder)
        {
            if name == MANIFEST || name == "pnpm-workspace.yaml" || is_tsconfig(name) {
                return Role::Manifest;
            }
            if purpose == Purpose::Checks && self.is_in_new_workspace(path) {
                return Role::Source;
            }
            if name == "node_modules"
                || is_config(path, purpose, named.uses_vitest)
                || self.is_in_config_package(purpose, path)
            {
                return Role::Config;
            }
        }
        let suspected = self.suspected(purpose, side.tree, path);
        suspected
            .filter(|_| !self.is_production(purpose, side, path))
            .unwrap_or(Role::Source)
    }

    fn restore(
        &self,
        purpose: Purpose,
        path: &str,
        base: Option<&[u8]>,
        unit: Option<&[u8]>,
    ) -> Option<Vec<u8>> {
        let (folder, name) = split(path);
        let is_new_folder = self.base.tree.below(folder).is_empty();
        match (base, unit) {
            (_, None) if self.unit.tree.below(folder).is_empty() && purpose == Purpose::Checks => {
                None
            }
            (_, None) => base.map(<[u8]>::to_vec),
            (_, Some(unit)) if name == MANIFEST => restore::package(
                purpose,
                &self.named(purpose).reach.scripts,
                folder,
                base,
                unit,
            ),
            (None, Some(unit)) if is_tsconfig(name) && purpose == Purpose::Checks => {
                (is_new_folder || name != "tsconfig.json").then(|| unit.to_vec())
            }
            (Some(_), Some(unit)) if is_tsconfig(name) && self.named(purpose).tests_types() => {
                restore::tsconfig(Purpose::Checks, base, unit)
            }
            (_, Some(unit)) if is_tsconfig(name) => restore::tsconfig(purpose, base, unit),
            (_, Some(unit)) => restore::pnpm_workspace(base, unit),
        }
    }
}
