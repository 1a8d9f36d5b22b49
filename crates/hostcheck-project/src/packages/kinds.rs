//! What a file's name says: whether it is code, and which build system it is for.

use std::collections::HashMap;
use std::sync::LazyLock;

use hostcheck_tree::path::split;

use crate::project::Ecosystem;
use crate::runners::PYTEST_FILES;

/// What a file is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Code that has to be built before it runs.
    Compiled,
    /// Code that runs as it is.
    Script,
    /// A file that declares a package, or says how to build it.
    BuildFile,
    /// A document, data or anything else.
    Other,
}

/// The files that declare a Python project, besides pytest's own.
pub(crate) const PYTHON_MANIFESTS: [&str; 6] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "manage.py",
    "Pipfile",
];

/// The tools that build one family of languages. Lists are words parted by spaces.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct BuildSystem {
    pub(super) ecosystem: Ecosystem,
    /// The files that make their folder a package. `*.x` stands for an extension.
    manifests: &'static str,
    /// The extensions of the code that it builds.
    code: &'static [&'static str],
    /// Its other build files.
    build_files: &'static str,
}

const JVM: &str = "java kt scala groovy clj cljc";
const DOTNET: &str = "cs fs vb razor cshtml";
/// Other ecosystems build these too, as extension modules.
const NATIVE: &str = "c h cc cpp cxx c++ hh hpp hxx m mm cu s asm f f90";
const JAVASCRIPT: &str = "js mjs cjs jsx ts mts cts tsx vue svelte astro coffee";
const OTHER_COMPILED: &str = "rs go pyx pxd swift dart zig hs lhs ml mli ex erl";
const OTHER_SCRIPTS: &str =
    "py pyi rb rake erb php exs kts pl pm lua r jl sh bash zsh ksh ps1 bat cmd";

const fn known(
    ecosystem: Ecosystem,
    manifests: &'static str,
    code: &'static [&'static str],
    build_files: &'static str,
) -> BuildSystem {
    BuildSystem {
        ecosystem,
        manifests,
        code,
        build_files,
    }
}

const fn custom(
    manifests: &'static str,
    code: &'static [&'static str],
    build_files: &'static str,
) -> BuildSystem {
    known(Ecosystem::Custom, manifests, code, build_files)
}

/// Those that we run come first, so that they win where two share a folder.
const BUILD_SYSTEMS: &[BuildSystem] = &[
    known(
        Ecosystem::Node,
        "package.json",
        &[JAVASCRIPT],
        "binding.gyp",
    ),
    known(Ecosystem::Python, "", &["py pyi pyx pxd"], ""),
    known(Ecosystem::Cargo, "Cargo.toml", &["rs"], ""),
    known(Ecosystem::Go, "go.mod", &["go"], "go.work"),
    custom(
        "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts build.sbt build.mill project.clj deps.edn",
        &[JVM, "kts"],
        "*.gradle *.sbt gradle.properties",
    ),
    custom(
        "*.sln *.slnx *.csproj *.fsproj *.vbproj",
        &[DOTNET],
        "Directory.Build.props Directory.Build.targets",
    ),
    custom("Gemfile *.gemspec", &["rb rake erb"], "Rakefile"),
    custom("composer.json", &["php"], ""),
    custom("mix.exs rebar.config", &["ex exs erl"], ""),
    custom("Package.swift", &["swift", NATIVE], ""),
    custom(
        "CMakeLists.txt meson.build configure.ac",
        &[NATIVE],
        "*.cmake Makefile.am",
    ),
    custom(
        "MODULE.bazel WORKSPACE WORKSPACE.bazel",
        &[JVM, NATIVE, JAVASCRIPT, "go rs py swift"],
        "BUILD BUILD.bazel *.bzl",
    ),
    custom("pubspec.yaml", &["dart"], ""),
    custom("build.zig", &["zig", NATIVE], "build.zig.zon"),
    custom("*.cabal cabal.project stack.yaml", &["hs lhs"], ""),
    custom("dune-project", &["ml mli"], "dune"),
    custom("deno.json deno.jsonc", &[JAVASCRIPT], ""),
];

fn extension(path: &str) -> &str {
    split(path).1.rsplit_once('.').map_or("", |(_, end)| end)
}

fn has_extension(lists: &[&str], path: &str) -> bool {
    let mut listed = lists.iter().flat_map(|list| list.split(' '));
    let extension = extension(path);
    listed.any(|it| it.eq_ignore_ascii_case(extension))
}

/// Every file of a tree is looked up, so the table is turned round once.
static BY_MANIFEST: LazyLock<HashMap<&str, &BuildSystem>> = LazyLock::new(|| {
    let names = |system: &'static BuildSystem| {
        let python = PYTHON_MANIFESTS.into_iter().chain(PYTEST_FILES);
        let python = python.filter(|_| system.ecosystem == Ecosystem::Python);
        system
            .manifests
            .split_whitespace()
            .chain(python)
            .map(move |name| (name, system))
    };
    BUILD_SYSTEMS.iter().flat_map(names).collect()
});

impl BuildSystem {
    /// The system for which `path` makes its folder a package.
    pub(super) fn of_manifest(path: &str) -> Option<&'static Self> {
        let by_extension = || BY_MANIFEST.get(format!("*.{}", extension(path)).as_str());
        BY_MANIFEST
            .get(split(path).1)
            .or_else(by_extension)
            .copied()
    }

    /// Whether `path` is its code or one of its build files.
    pub(super) fn builds(&self, path: &str) -> bool {
        match Self::of_manifest(path) {
            Some(system) => system == self,
            None => has_extension(self.code, path) || self.has_build_file(path),
        }
    }

    /// Whether the two have a language in common, so that a package of one can hold the other's.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.code.iter().any(|list| other.code.contains(list))
    }

    fn has_build_file(&self, path: &str) -> bool {
        let mut names = self.build_files.split_whitespace();
        names.any(|name| name == split(path).1 || name.strip_prefix("*.") == Some(extension(path)))
    }
}

/// Whether `path` is C or its like, which a package of any ecosystem may build.
pub(super) fn is_native(path: &str) -> bool {
    has_extension(&[NATIVE], path)
}

/// What a file is made for, by its name alone.
pub fn kind_of(path: &str) -> FileKind {
    // Django's `manage.py` marks a project, but builds nothing.
    let is_manifest = BuildSystem::of_manifest(path).is_some() && split(path).1 != "manage.py";
    if is_manifest || BUILD_SYSTEMS.iter().any(|it| it.has_build_file(path)) {
        FileKind::BuildFile
    } else if has_extension(&[JVM, DOTNET, NATIVE, OTHER_COMPILED], path) {
        FileKind::Compiled
    } else if has_extension(&[JAVASCRIPT, OTHER_SCRIPTS], path) {
        FileKind::Script
    } else {
        FileKind::Other
    }
}

/// Whether a file's name or format is one in which tools keep their settings.
pub fn may_hold_settings(path: &str) -> bool {
    let name = split(path).1;
    name.starts_with('.')
        || !name.contains('.')
        || name.contains(".conf")
        || has_extension(&["json jsonc json5 yaml yml toml ini cfg xml"], path)
        || kind_of(path) == FileKind::BuildFile
}
