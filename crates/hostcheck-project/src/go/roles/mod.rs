//! The facts of Go modules.

mod manifests;

use std::sync::Arc;

use hostcheck_syntax::Language;
use hostcheck_syntax::regions::{DeclarationKind, Regions};
use hostcheck_syntax::usage::Usage;
use hostcheck_tree::ReadError;
use hostcheck_tree::path::{ancestors, join, relative, split};

use super::directives::module_path;
use super::discover::{GOLANGCI_FILES, STATICCHECK_FILE};
use crate::project::{Ecosystem, Purpose};
use crate::roles::decision::{FileRole, Reason};
use crate::roles::ecosystem::{
    Convention, EcosystemFacts, Firmness, LanguageStyle, Shipped, Shipping, manifest_role,
};
use crate::roles::names::{Hint, extension, hint_of, is_any_of, is_test_word, mentions_tests};
use crate::roles::once_map::OnceMap;
use crate::roles::trees::Trees;
use manifests::GoManifests;

pub(crate) struct GoFacts<'a> {
    trees: Arc<Trees<'a>>,
    manifests: GoManifests<'a>,
    /// The import path of each folder's package.
    import_paths: OnceMap<String, Option<String>>,
}

impl<'a> GoFacts<'a> {
    pub(crate) fn new(trees: Arc<Trees<'a>>) -> Self {
        Self {
            manifests: GoManifests::new(Arc::clone(&trees)),
            trees,
            import_paths: OnceMap::default(),
        }
    }

    /// A generated mock must gain the methods that its interface gains, or the base's tests cannot compile.
    fn only_gained_generated_code(&self, path: &str) -> Result<bool, ReadError> {
        let (base, unit) = (&self.trees.base, &self.trees.unit);
        let (old, new) = (base.text(path)?, unit.text(path)?);
        if old == new || !old.contains("// Code generated ") {
            return Ok(false);
        }
        let (before, after) = (base.usage(path)?, unit.usage(path)?);
        let mut functions = before
            .functions
            .iter()
            .filter_map(|it| old.get(it.bytes.clone()));
        let inits = |usage: &Usage| {
            usage
                .functions
                .iter()
                .filter(|it| it.name == "init")
                .count()
        };
        Ok(functions.all(|text| new.contains(text)) && inits(&before) == inits(&after))
    }

    /// Whether a file of an ordinary package is there for its tests: it imports `testing`, and its
    /// name or its build constraint says so.
    fn is_helper_file(&self, path: &str) -> Result<bool, ReadError> {
        if !self.imports_framework(path)? {
            return Ok(false);
        }
        let usage = self.trees.usage(path)?;
        let mut tags = usage
            .build_constraint
            .iter()
            .flat_map(|it| it.split([' ', '(', ')']));
        let name = split(path).1;
        let is_named = hint_of(name) == Hint::TestAid
            || ["helper.go", "helpers.go", "testing.go"].contains(&name);
        Ok(is_named || tags.any(|tag| tag.starts_with("test")))
    }

    /// A plainly named file of the same package whose code uses a type that `path` declares.
    fn production_user(&self, path: &str) -> Result<Option<String>, ReadError> {
        let tree = self.trees.deciding(path);
        let text = tree.text(path)?;
        let declared = Regions::new(Language::Go, &text).map(|it| it.declarations());
        let mut declared = declared.unwrap_or_default();
        declared.retain(|it| it.kind == DeclarationKind::Type);
        let is_plain = |file: &&str| self.is_own_code(file) && hint_of(split(file).1) == Hint::None;
        for sibling in tree.files_in(split(path).0).into_iter().filter(is_plain) {
            let text = tree.text(sibling)?;
            let names = Regions::new(Language::Go, &text).map(|it| it.used_types());
            let names = names.unwrap_or_default();
            if declared.iter().any(|it| names.contains(&*it.name)) {
                return Ok(Some(sibling.to_owned()));
            }
        }
        Ok(None)
    }

    /// Whether `path` is a `go.mod` that the unit put above inherited tests, where `./...` stops.
    fn fences_off_tests(&self, path: &str) -> bool {
        let (base, (folder, name)) = (self.trees.base.files, split(path));
        is_any_of(name, &["go.mod"])
            && !base.contains(path)
            && base
                .below(folder)
                .iter()
                .any(|file| file.ends_with("_test.go"))
    }

    fn import_path(&self, folder: &str) -> Result<Arc<Option<String>>, ReadError> {
        self.import_paths.get(folder.to_owned(), || {
            let tree = self.trees.deciding(folder);
            let is_module = |above: &&str| tree.files.contains(&join(above, "go.mod"));
            let Some(root) = ancestors(folder).find(is_module) else {
                return Ok(None);
            };
            let go_mod = tree.text(&join(root, "go.mod"))?;
            let inside = relative(root, folder).unwrap_or_default();
            let path = module_path(&go_mod).map(|module| join(module, inside));
            Ok(path.map(|path| path.trim_end_matches('/').to_owned()))
        })
    }
}

impl EcosystemFacts for GoFacts<'_> {
    fn is_own_code(&self, path: &str) -> bool {
        extension(path) == "go"
    }

    fn style(&self) -> LanguageStyle {
        LanguageStyle {
            package_files: &["go.mod"],
            imports_folders: true,
            ..LanguageStyle::default()
        }
    }

    fn loaded_role(&self, purpose: Purpose, path: &str) -> Result<Option<FileRole>, ReadError> {
        let (trees, (folder, name)) = (&self.trees, split(path));
        if purpose == Purpose::Checks {
            let is_linters =
                is_any_of(name, &GOLANGCI_FILES) || is_any_of(name, &[STATICCHECK_FILE]);
            let is_read = is_linters && trees.is_searched(Ecosystem::Go, folder);
            return Ok(is_read.then_some(FileRole::Config));
        }
        let is_above = |_: &FileRole| trees.roots_below(Ecosystem::Go, folder).next().is_some();
        let role = match trees.root_above(Ecosystem::Go, path) {
            Some(root) if root == folder => manifest_role(name, &["go.mod", "go.sum"]),
            Some(_) => self.fences_off_tests(path).then_some(FileRole::Config),
            None => None,
        };
        Ok(role.or(manifest_role(name, &["go.work"]).filter(is_above)))
    }

    fn convention(&self, root: &str, path: &str) -> Result<Option<Convention>, ReadError> {
        let own = relative(root, path).unwrap_or(path);
        let found = |role, reason| Ok(Some(Convention::because(role, Firmness::Final, reason)));
        let in_folder = |names: &[&str]| split(own).0.split('/').any(|it| names.contains(&it));
        if let Some(vendored) = own.strip_prefix("vendor/") {
            match self.manifests.is_vendored_for_tests(root, vendored)? {
                true => found(FileRole::Support, Reason::InTestOnlyPackage),
                false => found(FileRole::Source, Reason::Unmarked),
            }
        } else if !self.is_own_code(path) {
            let is_data =
                in_folder(&["test", "tests"]) && !["go.mod", "go.sum"].contains(&split(path).1);
            Ok(is_data.then(|| Convention::new(FileRole::Support, Firmness::Folder)))
        } else if in_folder(&["testdata"]) {
            found(FileRole::Support, Reason::Convention)
        } else if path.ends_with("_test.go") {
            found(FileRole::Test, Reason::Convention)
        } else if hint_of(own) != Hint::None && self.only_gained_generated_code(path)? {
            found(FileRole::Source, Reason::Unmarked)
        } else if self.is_helper_file(path)? {
            found(FileRole::Support, Reason::ImportsFramework)
        } else if hint_of(split(own).0) == Hint::None && hint_of(split(own).1) > Hint::Helper {
            // `store/fake.go` is imported with its package, so imports do not show who uses it.
            match self.production_user(path)? {
                Some(user) => found(FileRole::Source, Reason::UsedByProduction(user)),
                None => Ok(Some(Convention::of_compiled_helper())),
            }
        } else {
            Ok(None)
        }
    }

    /// Every package that others can import is shipped, so that says little of one named as a helper.
    fn shipping(&self, root: &str, path: &str) -> Result<Shipping, ReadError> {
        let (tree, folder) = (self.trees.deciding(path), split(path).0);
        let own = relative(root, folder).unwrap_or_default();
        let (hint, is_internal) = (hint_of(own), own.split('/').any(|it| it == "internal"));
        let has_own_tests = || {
            tree.files_in(folder)
                .iter()
                .any(|it| it.ends_with("_test.go"))
        };
        // With tests of its own, `httptest` is a product. `internal/testutil` and `test/e2e` are not.
        let only_helps = is_internal && hint > Hint::Helper || own.split('/').any(is_test_word);
        let shipped = if !self.is_own_code(path) || only_helps {
            Shipped::No
        } else if own.is_empty() || has_own_tests() {
            Shipped::EntryPoint
        } else if !is_internal && hint == Hint::None {
            Shipped::Likely
        } else if !mentions_tests(own) && tree.usage_with(path, ["package main"])?.is_program {
            Shipped::EntryPoint
        } else {
            Shipped::No
        };
        Ok(Shipping::new(shipped, root))
    }

    fn module_path<'p>(&self, path: &'p str) -> &'p str {
        split(path).0
    }

    fn resolves(&self, _: &str, specifier: &str, path: &str) -> Result<bool, ReadError> {
        Ok(
            self.is_own_code(path)
                && self.import_path(split(path).0)?.as_deref() == Some(specifier),
        )
    }

    fn unimported_modules(&self, user: &str, _: &str) -> Vec<String> {
        let siblings = self.trees.base.files_in(split(user).0);
        siblings.into_iter().map(String::from).collect()
    }

    fn imports_framework(&self, path: &str) -> Result<bool, ReadError> {
        let usage = self
            .trees
            .deciding(path)
            .usage_with(path, ["\"testing\""])?;
        Ok(usage.imports.iter().any(|name| name == "testing"))
    }

    fn restore(
        &self,
        _: Purpose,
        path: &str,
        _: Option<&[u8]>,
        unit: Option<&[u8]>,
    ) -> Result<Option<Vec<u8>>, ReadError> {
        let restored = self.manifests.restore(path)?;
        Ok(restored
            .map(String::into_bytes)
            .or(unit.map(<[u8]>::to_vec)))
    }
}
