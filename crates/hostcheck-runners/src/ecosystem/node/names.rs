//! What a path's name alone says about it.

use super::script::is_script;
use crate::Purpose;
use crate::tree::split;

/// Files that package managers, task runners and transpilers load unasked. A name stands for
/// itself with any extension.
const SHARED_CONFIGS: &[&str] = &[
    ".npmrc",
    ".yarnrc",
    ".pnpmfile",
    "bunfig",
    ".nvmrc",
    ".node-version",
    "node.config",
    "turbo.json",
    "turbo.jsonc",
    "nx.json",
    "lerna.json",
    ".babelrc",
    ".babelignore",
    "babel.config",
    ".swcrc",
    "Gruntfile",
    "gulpfile",
];
const TEST_CONFIGS: &[&str] = &[
    "jest.config",
    "jest-preset",
    "vitest.config",
    "vitest.workspace",
    "vitest.projects",
    ".mocharc",
    "mocha.opts",
    ".nycrc",
    "nyc.config",
    ".c8rc",
    "c8.config",
    ".istanbul",
    "ava.config",
    ".taprc",
    ".borp",
    "karma.conf",
    "jasmine.json",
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
/// Packages that run, transform or judge tests and checks, with the scopes and prefixes of their parts.
const TOOL_PACKAGES: &[&str] = &[
    "jest",
    "@jest",
    "ts-jest",
    "babel-jest",
    "expect",
    "vitest",
    "@vitest",
    "vite",
    "mocha",
    "chai",
    "assert",
    "should",
    "sinon",
    "@testing-library",
    "ava",
    "tap",
    "tape",
    "uvu",
    "jasmine",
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
const TEST_WORDS: &[&str] = &[
    "test", "tests", "testing", "spec", "jest", "vitest", "mocha",
];
const AID_WORDS: &[&str] = &[
    "util",
    "helper",
    "setup",
    "teardown",
    "support",
    "data",
    "lib",
    "kit",
    "env",
    "harness",
    "common",
    "factory",
    "factories",
];
const DOUBLE_WORDS: &[&str] = &[
    "mock",
    "fixture",
    "stub",
    "testdata",
    "testutil",
    "testhelper",
    "testlib",
    "testkit",
];
const ASSERTING_WORDS: &[&str] = &[
    "helper",
    "support",
    "assert",
    "assertion",
    "expect",
    "expectation",
    "matcher",
    "harness",
    "testing",
];

fn is_one_of(name: &str, stems: &[&str]) -> bool {
    let mut rests = stems.iter().filter_map(|stem| name.strip_prefix(stem));
    rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether a tool loads the file unasked.
pub(super) fn is_config(path: &str, purpose: Purpose, uses_vitest: bool) -> bool {
    let name = split(path).1;
    let by_yarn = [".yarn/releases/", ".yarn/plugins/"]
        .iter()
        .any(|folder| path.contains(folder));
    let lists: &[&[&str]] = match purpose {
        Purpose::Tests if uses_vitest => &[SHARED_CONFIGS, TEST_CONFIGS, VITE_CONFIGS],
        Purpose::Tests => &[SHARED_CONFIGS, TEST_CONFIGS],
        Purpose::Checks => &[SHARED_CONFIGS, LINT_CONFIGS, BUILD_CONFIGS, VITE_CONFIGS],
    };
    by_yarn || lists.iter().any(|stems| is_one_of(name, stems))
}

pub(super) fn is_any_config(path: &str) -> bool {
    is_config(path, Purpose::Tests, true) || is_config(path, Purpose::Checks, true)
}

pub(super) fn is_tsconfig(name: &str) -> bool {
    (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json")
}

pub(super) fn is_tool_package(name: &str) -> bool {
    let first = name
        .trim_start_matches("node:")
        .split('/')
        .next()
        .unwrap_or(name);
    TOOL_PACKAGES.contains(&first) || first.starts_with("jest-")
}

/// `cart.test.js` and its like, which nothing but a test is called.
pub(super) fn is_test_name(path: &str) -> bool {
    let mut middle = split(path).1.rsplit('.').skip(1);
    let marks = ["test", "spec", "test-d", "spec-d", "e2e-spec", "cy"];
    is_script(path)
        && middle.next().is_some_and(|part| marks.contains(&part))
        && middle.next().is_some()
}

/// Whether a path, from its package's folder, lies where nothing but tests and their aids do.
pub(super) fn in_test_folder(path: &str) -> bool {
    let names = [
        "__tests__",
        "__test__",
        "__mocks__",
        "__snapshots__",
        "__fixtures__",
        "__image_snapshots__",
        "tap-snapshots",
    ];
    let mut folders = split(path).0.split('/');
    path.starts_with("test/")
        || path.starts_with("tests/")
        || folders.any(|name| names.contains(&name))
}

pub(super) fn is_snapshot(path: &str) -> bool {
    path.ends_with(".snap")
        || path
            .rsplit_once('.')
            .is_some_and(|(test, end)| end == "snapshot" && is_script(test))
}

/// Whether a path, from its package's folder, lies where source is usually kept.
pub(super) fn in_source_folder(path: &str) -> bool {
    let folders = [
        "src", "lib", "source", "app", "apps", "packages", "dist", "bin",
    ];
    folders.contains(&path.split('/').next().unwrap_or(path))
}

/// The words of one file or folder name, in lower case: `setupTests.js` gives `setup`, `tests`, `js`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (c, before) in name.chars().zip(" ".chars().chain(name.chars())) {
        spaced.extend((c.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.push(c.to_ascii_lowercase());
    }
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .map(str::to_owned)
        .collect()
}

fn has_word(name: &str, listed: &[&str]) -> bool {
    words(name)
        .iter()
        .any(|word| listed.contains(&word.as_str()) || listed.contains(&word.trim_end_matches('s')))
}

/// Whether a file or folder is named like an aid to tests: `test-utils`, `setupTests.js`, `mocks`.
pub(super) fn is_aid_name(name: &str) -> bool {
    has_word(name, DOUBLE_WORDS) || (has_word(name, TEST_WORDS) && has_word(name, AID_WORDS))
}

pub(super) fn mentions_tests(name: &str) -> bool {
    has_word(name, TEST_WORDS) || name == "e2e"
}

/// Whether a name would suit a module of shared assertions.
pub(super) fn is_asserting_name(name: &str) -> bool {
    has_word(name, ASSERTING_WORDS)
}

/// Whether a data file is named as something that tests compare with.
pub(super) fn is_expected_output(path: &str) -> bool {
    let (folder, name) = split(path);
    let marks = ["cases", "expected", "golden", "fixture", "fixtures"];
    folder
        .split('/')
        .any(|name| has_word(name, &["snapshot", "golden", "expected", "testcase"]))
        || name.split('.').skip(1).any(|part| marks.contains(&part))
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
