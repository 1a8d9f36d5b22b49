//! What a path's name alone says about it in a Node project.

use hostcheck_tree::path::split;

use crate::project::{Ecosystem, Purpose};
use crate::roles::names::{extension, has_word};
use crate::runners::Runner;

const EXTENSIONS: &[&str] = &[
    "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "coffee",
];
/// Files that package managers, task runners and transpilers load unasked. Here and in the lists
/// below, a name is in lower case and stands for itself with any extension.
const SHARED_CONFIGS: &[&str] = &[
    ".npmrc",
    ".yarnrc",
    ".pnpmfile",
    "bunfig",
    ".nvmrc",
    ".node-version",
    "turbo.json",
    "turbo.jsonc",
    "nx.json",
    "lerna.json",
    ".babelrc",
    ".babelignore",
    "babel.config",
    ".swcrc",
    "gruntfile",
    "gulpfile",
];
/// Those of coverage tools, and of runners that report nothing here.
const TEST_CONFIGS: &[&str] = &[
    ".nycrc",
    "nyc.config",
    ".c8rc",
    "c8.config",
    ".istanbul",
    "karma.conf",
    "playwright.config",
    "cypress.config",
    "web-test-runner.config",
    "craco.config",
    ".env.test",
];
/// Loaded for the tests only by vitest.
const VITE_CONFIGS: &[&str] = &["vite.config", "postcss.config", ".postcssrc"];
const LINT_CONFIGS: &[&str] = &[
    "eslint.config",
    ".eslintrc",
    ".eslintignore",
    "eslint-suppressions",
    "prettier.config",
    ".prettierrc",
    ".prettierignore",
    "biome.json",
    "biome.jsonc",
    ".oxlintrc",
    "oxlint.config",
    ".oxfmtrc",
    "xo.config",
    ".xo-config",
    ".jshintrc",
    ".jshintignore",
    "tslint.json",
    "stylelint.config",
    ".stylelintrc",
    ".stylelintignore",
    ".editorconfig",
    ".markdownlint",
    ".markdownlintrc",
    ".markdownlintignore",
    ".markdownlint-cli2",
    ".remarkrc",
    ".remarkignore",
    "knip.json",
    "knip.config",
    ".knip",
    "dprint.json",
    ".dprint",
    ".flowconfig",
    ".gitignore",
];
const BUILD_CONFIGS: &[&str] = &[
    "webpack.config",
    "rollup.config",
    "rolldown.config",
    "rspack.config",
    "tsup.config",
    "tsdown.config",
    "build.config",
    "next.config",
    "nuxt.config",
    "svelte.config",
    "astro.config",
    ".parcelrc",
];
/// Libraries that only tests have a use for.
const TEST_LIBRARIES: &[&str] = &["chai", "expect", "should", "sinon", "@testing-library"];
/// Other packages that run, transform or judge tests and checks, with the scopes of their parts.
const TOOL_PACKAGES: &[&str] = &[
    "vite",
    "assert",
    "nyc",
    "c8",
    "cross-env",
    "tsx",
    "ts-node",
    "typescript",
    "@babel",
    "eslint",
    "@eslint",
    "prettier",
    "node",
    "npm",
    "pnpm",
    "yarn",
];

pub(crate) fn is_script(path: &str) -> bool {
    EXTENSIONS.contains(&extension(path))
}

/// A path as an import may write it: without a script's extension, or the `index` of a folder.
pub(super) fn module_name(path: &str) -> &str {
    let has_extension = is_script(path) || path.ends_with(".json");
    let stem = path.rsplit_once('.').filter(|_| has_extension);
    let stem = stem.map_or(path, |(stem, _)| stem);
    stem.strip_suffix("/index")
        .unwrap_or(if stem == "index" { "" } else { stem })
}

/// Whether a tool loads the file unasked, in any letter case.
pub(super) fn is_config(path: &str, purpose: Purpose) -> bool {
    let lists: &[&[&str]] = match purpose {
        Purpose::Tests => &[SHARED_CONFIGS, TEST_CONFIGS],
        Purpose::Checks => &[SHARED_CONFIGS, LINT_CONFIGS, BUILD_CONFIGS, VITE_CONFIGS],
    };
    // A runner that comes with the toolchain reads the file that the toolchain reads for anything.
    let applies = |runner: &&Runner| purpose == Purpose::Tests || runner.packages.is_empty();
    let runners = Runner::all_of(Ecosystem::Node).filter(applies);
    let mut lists = lists
        .iter()
        .copied()
        .chain(runners.map(|it| it.config_files));
    lists.any(|stems| is_one_of(split(path).1, stems))
}

pub(super) fn is_vite_config(path: &str) -> bool {
    is_one_of(split(path).1, VITE_CONFIGS)
}

/// Whether a file configures a bundler, and not a test runner as well.
pub(super) fn is_build_config(path: &str) -> bool {
    is_one_of(split(path).1, BUILD_CONFIGS)
}

fn is_one_of(name: &str, stems: &[&str]) -> bool {
    stems.iter().any(|stem| {
        name.split_at_checked(stem.len())
            .is_some_and(|(start, rest)| {
                start.eq_ignore_ascii_case(stem) && (rest.is_empty() || rest.starts_with('.'))
            })
    })
}

pub(super) fn is_tsconfig(name: &str) -> bool {
    (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json")
}

/// The package or scope that a specifier starts with.
fn package_name(specifier: &str) -> &str {
    let mut parts = specifier.trim_start_matches("node:").split('/');
    parts.next().unwrap_or(specifier)
}

/// Whether a package runs, transforms or judges tests and checks.
pub fn is_tool_package(name: &str) -> bool {
    let first = package_name(name);
    TOOL_PACKAGES.contains(&first)
        || TEST_LIBRARIES.contains(&first)
        || first.starts_with("jest-")
        || Runner::all_of(Ecosystem::Node).any(|runner| runner.packages.contains(&first))
}

pub(super) fn is_runner_module(specifier: &str) -> bool {
    Runner::all_of(Ecosystem::Node).any(|runner| runner.is_imported_as(specifier))
}

pub(super) fn is_test_library(specifier: &str) -> bool {
    TEST_LIBRARIES.contains(&package_name(specifier))
}

/// Whether a module has assertions. Production code uses Node's own too.
pub(super) fn is_assertion_module(specifier: &str) -> bool {
    package_name(specifier) == "assert" || is_test_library(specifier)
}

/// A script with none of these words neither declares tests nor imports anything for them.
pub(super) fn words_of_tests() -> impl Iterator<Item = &'static str> {
    let modules = Runner::all_of(Ecosystem::Node).flat_map(|runner| runner.modules);
    let calls = &["test", "describe", "suite", "it(", "it.", "it (", "assert"];
    calls.iter().chain(TEST_LIBRARIES).chain(modules).copied()
}

/// `cart.test.js` and its like, which nothing but a test is called.
pub(crate) fn is_test_name(path: &str) -> bool {
    let mut middle = split(path).1.rsplit('.').skip(1);
    let marks = ["test", "spec", "test-d", "spec-d", "tst", "e2e-spec", "cy"];
    is_script(path)
        && middle.next().is_some_and(|part| marks.contains(&part))
        && middle.next().is_some()
}

/// Whether a path, from its package's folder, lies where nothing but tests and their aids do.
pub(crate) fn in_test_folder(path: &str) -> bool {
    let names = [
        "__tests__",
        "__test__",
        "__mocks__",
        "__snapshots__",
        "__fixtures__",
    ];
    let mut folders = split(path).0.split('/');
    path.starts_with("test/")
        || path.starts_with("tests/")
        || folders.any(|name| names.contains(&name))
}

/// Whether a package is named as one that holds other packages' configuration.
pub(super) fn is_shared_config(name: &str, purpose: Purpose) -> bool {
    let tools: &[&str] = match purpose {
        Purpose::Tests => &["jest", "vitest", "mocha"],
        Purpose::Checks => &["eslint", "prettier", "typescript", "ts"],
    };
    has_word(name, tools) && has_word(name, &["config", "preset"])
        || purpose == Purpose::Checks && name == "tsconfig"
}
