//! The facts of Cargo projects.
//!
//! A Rust file outside the test targets is source here: the tests inside it are restored by parsing.

mod workspace;

use std::collections::BTreeSet;
use std::sync::Arc;

use hostcheck_syntax::rust::modules::{declaring_files, folder_and_name};
use hostcheck_tree::ReadError;
use hostcheck_tree::path::{ancestors, join, relative, split};

use super::MANIFEST;
use super::discover::{CLIPPY_FILES, RUSTFMT_FILES};
use super::manifest::Restoration;
use crate::inline::feeds_doctests;
use crate::project::{Ecosystem, Purpose};
use crate::roles::decision::{FileRole, Reason, WrittenTests};
use crate::roles::ecosystem::{
    Convention, EcosystemFacts, Firmness, LanguageStyle, Shipped, Shipping, manifest_role,
};
use crate::roles::names::{Hint, extension, hint_of, is_any_of, is_test_data};
use crate::roles::once_map::OnceMap;
use crate::roles::trees::{ParsedTree, Trees};
use workspace::CargoLayout;

/// rustup reads these, and cargo its `.cargo` folder, where it starts and in each folder above.
const TOOL_FILES: [&str; 2] = ["rust-toolchain", "rust-toolchain.toml"];
const TEST_TOOL_FILES: [&str; 4] = [
    ".config/nextest.toml",
    ".config/insta.yaml",
    "insta.yaml",
    ".insta.yaml",
];

pub(crate) struct CargoFacts<'a> {
    trees: Arc<Trees<'a>>,
    workspaces: OnceMap<String, CargoLayout>,
}

impl<'a> CargoFacts<'a> {
    pub(crate) fn new(trees: Arc<Trees<'a>>) -> Self {
        Self {
            trees,
            workspaces: OnceMap::default(),
        }
    }

    fn workspace(&self, root: &str) -> Result<Arc<CargoLayout>, ReadError> {
        let read = || CargoLayout::read(&self.trees, root);
        self.workspaces.get(root.to_owned(), read)
    }

    /// Whether the package's integration tests have a path through the module at `path`, and the
    /// rest of the package has none.
    fn only_integration_tests_use(
        &self,
        workspace: &CargoLayout,
        path: &str,
    ) -> Result<bool, ReadError> {
        let (tree, name) = (self.trees.deciding(path), folder_and_name(path).1);
        let (inner, last) = (format!("{name}::"), format!("::{name}"));
        let files = tree
            .files
            .below(workspace.package_of(path).unwrap_or_default());
        let mut is_used = false;
        for other in files
            .iter()
            .filter(|it| self.is_own_code(it) && *it != path)
        {
            let text = tree.text(other)?;
            if text.contains(&inner) || text.contains(&last) {
                if workspace.is_product(other) {
                    return Ok(false);
                }
                is_used |= workspace.is_in_tests(other);
            }
        }
        Ok(is_used)
    }

    /// Whether `path` is one of `names`, in a project or in a folder above one.
    fn is_one_of(&self, names: &[&str], path: &str) -> bool {
        ancestors(path).any(|folder| {
            relative(folder, path).is_some_and(|name| is_any_of(name, names))
                && self.trees.is_searched(Ecosystem::Cargo, folder)
        })
    }
}

impl EcosystemFacts for CargoFacts<'_> {
    fn is_own_code(&self, path: &str) -> bool {
        extension(path) == "rs"
    }

    fn style(&self) -> LanguageStyle {
        LanguageStyle {
            package_files: &[MANIFEST],
            has_inline_tests: true,
            ..LanguageStyle::default()
        }
    }

    fn loaded_role(&self, purpose: Purpose, path: &str) -> Result<Option<FileRole>, ReadError> {
        let (folder, name) = split(path);
        if let Some(role) = manifest_role(name, &[MANIFEST])
            && let Some(root) = self.trees.root_above(Ecosystem::Cargo, path)
        {
            return Ok(self.workspace(root)?.is_built(folder).then_some(role));
        }
        let is_config = |names: &[&str]| self.is_one_of(names, path);
        let is_own = match purpose {
            Purpose::Tests => is_config(&TEST_TOOL_FILES),
            Purpose::Checks => is_config(&CLIPPY_FILES) || is_config(&RUSTFMT_FILES),
        };
        let is_config = is_own || is_config(&TOOL_FILES) || self.is_one_of(&[".cargo"], folder);
        Ok(is_config.then_some(FileRole::Config))
    }

    fn convention(&self, root: &str, path: &str) -> Result<Option<Convention>, ReadError> {
        let (workspace, is_rust) = (self.workspace(root)?, self.is_own_code(path));
        let found = |role, firmness| Ok(Some(Convention::new(role, firmness)));
        let (folder, name) = split(path);
        if workspace.is_in_new_package(path) {
            return found(FileRole::Source, Firmness::Final);
        } else if name == MANIFEST
            && workspace.is_built(folder)
            && !is_test_data(relative(root, folder).unwrap_or_default())
        {
            return Ok(None);
        } else if is_rust && workspace.is_in_tests(path) {
            let is_test =
                workspace.is_test_target(path) || self.trees.usage(path)?.declares_tests();
            return found(
                if is_test {
                    FileRole::Test
                } else {
                    FileRole::Support
                },
                Firmness::Final,
            );
        } else if let Some(convention) = workspace.test_only(path) {
            return Ok(Some(convention));
        }
        let Some(own) = workspace.package_of(path).and_then(|it| relative(it, path)) else {
            return Ok(None);
        };
        if !is_rust {
            let is_data =
                workspace.is_in_tests(path) || split(own).0.split('/').any(|it| it == "tests");
            return Ok(is_data.then(|| Convention::new(FileRole::Support, Firmness::Folder)));
        }
        let reason = if workspace.is_product(path) {
            if hint_of(own) > Hint::Helper && self.only_integration_tests_use(&workspace, path)? {
                return Ok(Some(Convention::of_compiled_helper()));
            }
            Reason::Shipped
        } else if own.starts_with("examples/") || own.starts_with("benches/") {
            Reason::Unmarked
        } else {
            // No target leads here. It may be a test's input, or what a test takes in by `#[path]`.
            return Ok(None);
        };
        let source = Convention::because(FileRole::Source, Firmness::Final, reason);
        Ok((own.starts_with("src/") || !is_test_data(own)).then_some(source))
    }

    fn shipping(&self, root: &str, path: &str) -> Result<Shipping, ReadError> {
        let workspace = self.workspace(root)?;
        // Data is in the product only where the code names it.
        let shipped = match self.is_own_code(path) && workspace.is_product(path) {
            true => Shipped::EntryPoint,
            false => Shipped::No,
        };
        Ok(Shipping::new(
            shipped,
            workspace.package_of(path).unwrap_or(root),
        ))
    }

    fn module_path<'p>(&self, path: &'p str) -> &'p str {
        path.trim_end_matches(".rs")
    }

    /// `use` names no file. Which files are compiled follows from the targets.
    fn resolves(&self, _: &str, _: &str, _: &str) -> Result<bool, ReadError> {
        Ok(false)
    }

    /// The modules in or above its folder that it declares, or that one of its paths goes through.
    fn unimported_modules(&self, user: &str, text: &str) -> Vec<String> {
        let is_gap = |c: char| !c.is_alphanumeric() && c != '_';
        let declared = text
            .split("mod ")
            .skip(1)
            .filter_map(|it| it.split(is_gap).next());
        let in_paths = text.split("::").filter_map(|it| it.rsplit(is_gap).next());
        let names: BTreeSet<&str> = declared.chain(in_paths).collect();
        let modules =
            ancestors(split(user).0).flat_map(|it| names.iter().map(|name| join(it, name)));
        modules
            .flat_map(|it| [format!("{it}.rs"), format!("{it}/mod.rs")])
            .collect()
    }

    fn imports_framework(&self, _: &str) -> Result<bool, ReadError> {
        Ok(false)
    }

    fn written_tests(&self, path: &str, role: FileRole) -> Result<WrittenTests, ReadError> {
        let has_doctests = || feeds_doctests(self.trees.deciding(path).files, path);
        let counts = role == FileRole::Source
            && (self.is_own_code(path) || extension(path) == "md" && has_doctests()?);
        Ok(match counts {
            true => WrittenTests::Count,
            false => WrittenTests::Ignored,
        })
    }

    fn is_test_module(&self, tree: &ParsedTree<'_>, path: &str) -> Result<bool, ReadError> {
        let (folder, name) = folder_and_name(path);
        let above = ancestors(folder)
            .map(split)
            .take_while(|(_, name)| !["src", ""].contains(name));
        for (folder, name) in [(folder, name)].into_iter().chain(above) {
            for parent in declaring_files(folder)
                .iter()
                .filter(|it| tree.files.contains(it))
            {
                if tree.usage(parent)?.test_modules.iter().any(|it| it == name) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn restore(
        &self,
        purpose: Purpose,
        path: &str,
        base: Option<&[u8]>,
        unit: Option<&[u8]>,
    ) -> Result<Option<Vec<u8>>, ReadError> {
        let Some(unit) = unit else {
            return Ok(None);
        };
        let root = self.trees.root_above(Ecosystem::Cargo, path);
        let workspace = self.workspace(root.unwrap_or_default())?;
        let restoration = Restoration {
            folder: split(path).0,
            base_tree: self.trees.base.files,
            unit_tree: self.trees.unit.files,
            base_packages: &workspace.base_packages,
            unit_packages: &workspace.unit_packages,
        };
        let restored = restoration.apply(purpose, base.unwrap_or_default(), unit)?;
        Ok(Some(restored.unwrap_or_else(|| unit.to_vec())))
    }
}
