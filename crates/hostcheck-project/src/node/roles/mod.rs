//! The facts of Node projects.

mod named;
pub(crate) mod names;
mod packages;

use std::sync::Arc;

use hostcheck_syntax::usage::{TestForm, Usage};
use hostcheck_tree::ReadError;
use hostcheck_tree::path::{ancestors, join, relative, resolve, split, within};

use super::checks::TYPE_TESTERS;
use super::package::MANIFEST;
use super::restore;
use crate::project::{Ecosystem, Purpose};
use crate::roles::decision::{FileRole, Reason};
use crate::roles::ecosystem::{
    Convention, EcosystemFacts, Firmness, LanguageStyle, Shipping, manifest_role,
};
use crate::roles::names::{
    Hint, extension, has_word, hint_of, is_code, is_snapshot, is_test_data, mentions_tests,
};
use crate::roles::once_map::OnceMap;
use crate::roles::trees::Trees;
use named::NamedFiles;
use names::{
    in_test_folder, is_assertion_module, is_build_config, is_config, is_runner_module, is_script,
    is_test_library, is_test_name, is_tsconfig, is_vite_config, module_name, words_of_tests,
};
use packages::NodePackages;

pub(crate) struct NodeFacts<'a> {
    trees: Arc<Trees<'a>>,
    packages: NodePackages<'a>,
    /// By whether the purpose is the tests.
    named: OnceMap<bool, NamedFiles>,
    /// Whether a folder has files that are named as tests.
    holds_tests: OnceMap<String, bool>,
}

impl<'a> NodeFacts<'a> {
    pub(crate) fn new(trees: Arc<Trees<'a>>) -> Self {
        Self {
            packages: NodePackages::new(Arc::clone(&trees)),
            trees,
            named: OnceMap::default(),
            holds_tests: OnceMap::default(),
        }
    }

    fn named(&self, purpose: Purpose) -> Result<Arc<NamedFiles>, ReadError> {
        let read = || NamedFiles::read(&self.trees, purpose);
        self.named.get(purpose == Purpose::Tests, read)
    }

    /// What a script says of tests. Nothing, for most source.
    fn test_usage(&self, path: &str) -> Result<Arc<Usage>, ReadError> {
        match is_script(path) {
            true => self.trees.deciding(path).usage_with(path, words_of_tests()),
            false => Ok(Arc::default()),
        }
    }

    /// Whether `own`, a path from `package`, lies in a folder such as `spec` that has tests.
    fn in_folder_with_tests(&self, package: &str, own: &str) -> Result<bool, ReadError> {
        let is_named = |it: &&str| ["test", "tests", "spec", "specs", "e2e"].contains(&split(it).1);
        for folder in ancestors(split(own).0).filter(is_named) {
            let path = join(package, folder);
            let holds_tests = || {
                let mut files = self.trees.deciding(&path).files.below(&path).iter();
                Ok(files.any(|file| is_test_name(file) || file.ends_with("Spec.js")))
            };
            let is_usual = ["src/test", "src/tests"].contains(&folder);
            if is_usual || *self.holds_tests.get(path.clone(), holds_tests)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the type checker is what runs some of the tests.
    fn tests_types(&self) -> bool {
        let invocations = self.trees.trace(Purpose::Tests).invocations.iter();
        let mut words = invocations.flat_map(|invocation| &invocation.words);
        words.any(|it| it.starts_with("--typecheck") || TYPE_TESTERS.contains(&it.as_str()))
    }
}

impl EcosystemFacts for NodeFacts<'_> {
    fn is_own_code(&self, path: &str) -> bool {
        is_script(path) || ["vue", "svelte", "astro"].contains(&extension(path))
    }

    fn style(&self) -> LanguageStyle {
        LanguageStyle {
            package_files: &[MANIFEST],
            runs_plain_scripts: true,
            ..LanguageStyle::default()
        }
    }

    fn loaded_role(&self, purpose: Purpose, path: &str) -> Result<Option<FileRole>, ReadError> {
        let (lower, (folder, name)) = (path.to_ascii_lowercase(), split(path));
        let is_searched = |folder| self.trees.is_searched(Ecosystem::Node, folder);
        // What lies above the first such folder, whatever its letter case.
        let above = |inner: &str| {
            let at = format!("/{lower}").find(inner)?;
            Some(path[..at].trim_end_matches('/')).filter(|folder| is_searched(folder))
        };
        if let Some(package) = above("/node_modules/") {
            let installed = &path[join(package, "node_modules/").len()..];
            return self.packages.installed_role(package, installed);
        } else if above("/.yarn/releases/")
            .or_else(|| above("/.yarn/plugins/"))
            .is_some()
        {
            return Ok(Some(FileRole::Config));
        }
        let is_config = is_config(path, purpose)
            || name.eq_ignore_ascii_case("node_modules")
            || is_vite_config(path) && self.named(purpose)?.runs_vitest();
        let role = match manifest_role(name, &[MANIFEST, "pnpm-workspace.yaml"]) {
            Some(role) => role,
            None if is_tsconfig(name) => FileRole::Manifest,
            None if is_tsconfig(split(&lower).1) => FileRole::Config,
            None if is_config || self.packages.holds_shared_config(purpose, path)? => {
                // A workspace that the unit added has no earlier checks to be held to.
                if purpose == Purpose::Checks && self.packages.is_in_new_workspace(path)? {
                    return Ok(None);
                }
                FileRole::Config
            }
            None => return Ok(None),
        };
        let mut scripts = self.trees.trace(purpose).scripts.iter();
        let is_used = is_searched(folder)
            || self.named(purpose)?.starts_in(folder)
            || scripts.any(|call| call.is_made_in(folder));
        Ok(is_used.then_some(role))
    }

    fn is_named(&self, purpose: Purpose, path: &str) -> Result<bool, ReadError> {
        Ok(self.named(purpose)?.loads(path))
    }

    fn convention(&self, root: &str, path: &str) -> Result<Option<Convention>, ReadError> {
        let package = self.packages.folder_of(root, path)?;
        let own = relative(package, path).unwrap_or(path);
        let usage = self.test_usage(path)?;
        let imports = |is_one: fn(&str) -> bool| usage.imports.iter().any(|name| is_one(name));
        let found = |role, firmness| Ok(Some(Convention::new(role, firmness)));
        if in_test_folder(own) {
            let is_mock = has_word(split(own).0, &["mock"]);
            return match is_script(own) && !is_test_data(own) && !is_mock {
                _ if is_snapshot(own) => found(FileRole::Support, Firmness::Final),
                true => found(FileRole::Test, Firmness::Folder),
                false => found(FileRole::Support, Firmness::Folder),
            };
        } else if is_test_name(path) {
            // No production code imports a file that is named as a test and declares some.
            return match usage.declares_tests() {
                true => found(FileRole::Test, Firmness::Final),
                false => found(FileRole::Test, Firmness::Name),
            };
        } else if usage.declares_tests() {
            let reason = Reason::DeclaresTests;
            return Ok(Some(Convention::because(
                FileRole::Test,
                Firmness::Name,
                reason,
            )));
        } else if let Some(convention) = self.packages.test_only(root, package, path)? {
            return Ok(Some(convention));
        }
        let is_foreign =
            is_code(path) && !self.is_own_code(path) || ["toml", "mod"].contains(&extension(path));
        let name = split(own).1;
        if is_foreign || usage.tests.contains(&TestForm::InSource) {
            Ok(None)
        } else if mentions_tests(name)
            && hint_of(name) < Hint::TestAid
            && (imports(is_runner_module) || imports(is_assertion_module))
        {
            found(FileRole::Test, Firmness::Name)
        } else if self.is_selected(root, path)? {
            let reason = Reason::NamedByCommand;
            Ok(Some(Convention::because(
                FileRole::Support,
                Firmness::Name,
                reason,
            )))
        } else if self.in_folder_with_tests(package, own)? {
            found(FileRole::Support, Firmness::Name)
        } else {
            Ok(None)
        }
    }

    fn is_selected(&self, _: &str, path: &str) -> Result<bool, ReadError> {
        Ok(self.named(Purpose::Tests)?.selects(path))
    }

    fn shipping(&self, root: &str, path: &str) -> Result<Shipping, ReadError> {
        self.packages.shipping(root, path)
    }

    fn module_path<'p>(&self, path: &'p str) -> &'p str {
        module_name(path)
    }

    fn resolves(&self, user: &str, specifier: &str, path: &str) -> Result<bool, ReadError> {
        // A bundler takes options after `?`. Data is imported by its whole name, and JSON without it too.
        let specifier = specifier.split('?').next().unwrap_or(specifier);
        if !is_script(path) && is_script(specifier) {
            return Ok(false);
        }
        let module = module_name(path);
        let is_bare = extension(path) == "json" && !specifier.ends_with(".json");
        let alike = || self.trees.deciding(path).starting_with(module).iter();
        if is_bare && alike().any(|it| is_script(it) && module_name(it) == module)
            || is_script(path) && specifier.ends_with(".json")
        {
            return Ok(false);
        } else if specifier.starts_with('.') {
            let target = resolve(split(user).0, specifier).unwrap_or_default();
            return Ok(match target.split_once('*') {
                Some((start, _)) => path.starts_with(start),
                None => module_name(&target) == module,
            });
        }
        if self.packages.is_installed(specifier)? {
            return Ok(false);
        }
        // Aliases are not read. `@/a/b`, `#a` and `@scope/package/a` give the end of a path.
        let end = match specifier.split_once('/') {
            Some((_, rest)) => Some(rest),
            None => specifier.strip_prefix(['#', '~', '@']),
        };
        let start = end.and_then(|end| module.strip_suffix(module_name(end)));
        let Some(start) = start.filter(|start| start.is_empty() || start.ends_with('/')) else {
            return Ok(false);
        };
        // `@/utils` in the source does not mean `test/utils.js`.
        let start = start.trim_end_matches('/');
        Ok(within(start, user) || hint_of(start) == Hint::None || mentions_tests(user))
    }

    fn imports_from_outside(&self, _: &str, folder: &str, user: &str, specifier: &str) -> bool {
        let is_alias = ["@/", "~/", "#"].iter().any(|it| specifier.starts_with(it));
        let target = resolve(split(user).0, specifier);
        is_alias || specifier.starts_with("../") && target.is_some_and(|it| !within(folder, &it))
    }

    fn serves_developers(&self, path: &str) -> bool {
        path.contains(".stories.")
    }

    fn configures_build(&self, path: &str) -> bool {
        is_build_config(path)
    }

    fn imports_framework(&self, path: &str) -> Result<bool, ReadError> {
        let usage = self.test_usage(path)?;
        let is_framework = |name: &String| is_runner_module(name) || is_test_library(name);
        Ok(!usage.tests.contains(&TestForm::InSource) && usage.imports.iter().any(is_framework))
    }

    fn restore(
        &self,
        purpose: Purpose,
        path: &str,
        base: Option<&[u8]>,
        unit: Option<&[u8]>,
    ) -> Result<Option<Vec<u8>>, ReadError> {
        let (folder, name) = split(path);
        let trees = &self.trees;
        let is_gone = trees.unit.files.below(folder).is_empty();
        Ok(match (base, unit) {
            (_, None) if is_gone && purpose == Purpose::Checks => None,
            (_, None) => base.map(<[u8]>::to_vec),
            (_, Some(unit)) if name == MANIFEST => {
                restore::package(purpose, &trees.trace(purpose).scripts, folder, base, unit)
            }
            (None, Some(unit)) if is_tsconfig(name) && purpose == Purpose::Checks => {
                let is_new_folder = trees.base.files.below(folder).is_empty();
                (is_new_folder || name != "tsconfig.json").then(|| unit.to_vec())
            }
            (Some(_), Some(unit)) if is_tsconfig(name) && self.tests_types() => {
                restore::tsconfig(Purpose::Checks, base, unit)
            }
            (_, Some(unit)) if is_tsconfig(name) => restore::tsconfig(purpose, base, unit),
            (_, Some(unit)) => restore::pnpm_workspace(base, unit),
        })
    }
}
