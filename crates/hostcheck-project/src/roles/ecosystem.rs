//! What an ecosystem tells the rules.

use hostcheck_tree::ReadError;

use super::decision::{FileRole, Reason, Ruling, WrittenTests};
use super::names::{Hint, hint_of, in_source_folder, is_code, is_test_data};
use super::trees::ParsedTree;
use crate::project::Purpose;

/// The facts of one ecosystem. Paths start at the repository's root, and `root` is a project's folder.
pub(crate) trait EcosystemFacts: Send + Sync {
    /// Whether a file is in the ecosystem's language.
    fn is_own_code(&self, path: &str) -> bool;

    /// How its tests and imports work.
    fn style(&self) -> LanguageStyle;

    /// The role of a manifest, or of a file that a tool loads unasked. Letter case does not count.
    fn loaded_role(&self, purpose: Purpose, path: &str) -> Result<Option<FileRole>, ReadError>;

    /// Whether the base's commands or configuration tell a tool to load the file.
    fn is_named(&self, _purpose: Purpose, _path: &str) -> Result<bool, ReadError> {
        Ok(false)
    }

    /// What the ecosystem's conventions make of a file.
    fn convention(&self, root: &str, path: &str) -> Result<Option<Convention>, ReadError>;

    /// Whether the project's configuration has a runner look for tests in the file.
    fn is_selected(&self, _root: &str, _path: &str) -> Result<bool, ReadError> {
        Ok(false)
    }

    /// Whether the file is part of what its package ships.
    fn shipping(&self, root: &str, path: &str) -> Result<Shipping, ReadError>;

    /// The part of a path that an import spells: without an extension, or the folder alone.
    fn module_path<'p>(&self, path: &'p str) -> &'p str;

    /// Whether `user` loads `path`, which may be data, when it imports `specifier`.
    fn resolves(&self, user: &str, specifier: &str, path: &str) -> Result<bool, ReadError>;

    /// The paths whose code `user`, which has this text, may call though no import resolves to
    /// them. They need not exist.
    fn unimported_modules(&self, _user: &str, _text: &str) -> Vec<String> {
        Vec::new()
    }

    /// Whether `user` reaches code of the package at `root`, outside `folder`, with `specifier`.
    fn imports_from_outside(
        &self,
        _root: &str,
        _folder: &str,
        _user: &str,
        _specifier: &str,
    ) -> bool {
        false
    }

    /// Whether a module is for developers alone, though it is no test.
    fn serves_developers(&self, _path: &str) -> bool {
        false
    }

    /// Whether a module tells a bundler what to build.
    fn configures_build(&self, _path: &str) -> bool {
        false
    }

    /// Whether a file that is no part of the suite holds tests all the same.
    fn written_tests(&self, _path: &str, _role: FileRole) -> Result<WrittenTests, ReadError> {
        Ok(WrittenTests::Ignored)
    }

    /// Whether a file imports a test runner, or a library that only tests have a use for.
    fn imports_framework(&self, path: &str) -> Result<bool, ReadError>;

    /// Whether a file that lies among the source is compiled for tests alone.
    fn is_test_module(&self, _revision: &ParsedTree<'_>, _path: &str) -> Result<bool, ReadError> {
        Ok(false)
    }

    /// The unit's manifest with the base's keys for `purpose`; `None` where no file results.
    /// Where those keys already agree, it is the unit's bytes unchanged.
    fn restore(
        &self,
        purpose: Purpose,
        path: &str,
        base: Option<&[u8]>,
        unit: Option<&[u8]>,
    ) -> Result<Option<Vec<u8>>, ReadError>;
}

/// How a language's tests and imports work.
#[derive(Clone, Copy, Default)]
pub(crate) struct LanguageStyle {
    /// The files that make a folder a package.
    pub(crate) package_files: &'static [&'static str],
    /// Whether any source file may hold tests.
    pub(crate) has_inline_tests: bool,
    /// Whether a script that declares no test can run as one.
    pub(crate) runs_plain_scripts: bool,
    /// Whether an import names a folder, whose tests lie in it.
    pub(crate) imports_folders: bool,
}

/// The role that a file has by convention, and what it takes to overrule that.
#[derive(Clone, Debug)]
pub(crate) struct Convention {
    pub(crate) ruling: Ruling,
    pub(crate) firmness: Firmness,
}

/// How firm a convention is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Firmness {
    /// The file's name or text. Any production code that uses the file overrules it.
    Name,
    /// A test folder. Only shipped code overrules it, since benchmarks and scripts borrow from tests.
    Folder,
    /// The toolchain's own rule, such as Go's `_test.go`. Nothing overrules it.
    Final,
}

impl Convention {
    pub(crate) fn new(role: FileRole, firmness: Firmness) -> Self {
        Self::because(role, firmness, Reason::Convention)
    }

    pub(crate) fn because(role: FileRole, firmness: Firmness, reason: Reason) -> Self {
        let ruling = Ruling::new(role, reason);
        Self { ruling, firmness }
    }

    /// For a file that is compiled with the product and so stays the unit's, but may serve only tests.
    pub(crate) fn of_compiled_helper() -> Self {
        Self {
            ruling: Ruling::source(Reason::Shipped).certain_if(false),
            firmness: Firmness::Final,
        }
    }

    /// For `own`, a file of a package that other packages' tests depend on, and that others may use too.
    pub(crate) fn of_offered_package(name: &str, own: &str) -> Option<Self> {
        let is_module = is_code(own) && in_source_folder(own) && !is_test_data(own);
        (is_module && hint_of(name) > Hint::Helper).then(Self::of_compiled_helper)
    }

    /// For the files of an unpublished package that only other packages' tests depend on.
    /// `None` where the package is itself under test.
    pub(crate) fn of_test_only_package(name: &str, has_own_tests: bool) -> Option<Self> {
        let hint = hint_of(name);
        let role = match hint {
            Hint::None | Hint::Helper if has_own_tests => return None,
            Hint::None => FileRole::Source,
            _ => FileRole::Support,
        };
        let ruling = Ruling::new(role, Reason::InTestOnlyPackage);
        Some(Self {
            ruling: ruling.certain_if(hint == Hint::TestAid && !has_own_tests),
            firmness: Firmness::Final,
        })
    }
}

/// Whether a package ships a file.
#[derive(Clone, Debug)]
pub(crate) struct Shipping {
    pub(crate) shipped: Shipped,
    /// The package's own folder. Its name and those above it are no hint, whatever they are.
    pub(crate) folder: String,
}

impl Shipping {
    pub(crate) fn new(shipped: Shipped, folder: &str) -> Self {
        let folder = folder.to_owned();
        Self { shipped, folder }
    }
}

/// How sure it is that a file is shipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shipped {
    /// Nothing says so.
    No,
    /// It lies among the source, from which a build takes what it needs.
    Likely,
    /// It lies in a folder that is shipped whole.
    Packaged,
    /// The manifest names this very module, or the project is named like it.
    EntryPoint,
}

/// The role of a manifest called `name`. Under another letter case it is configuration, and is
/// restored whole: a disk that ignores case loads it, and another does not.
pub(crate) fn manifest_role(name: &str, manifests: &[&str]) -> Option<FileRole> {
    let manifest = manifests.iter().find(|it| it.eq_ignore_ascii_case(name))?;
    Some(if *manifest == name {
        FileRole::Manifest
    } else {
        FileRole::Config
    })
}
