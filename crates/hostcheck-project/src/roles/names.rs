//! What the words of a path suggest, in any ecosystem. A name alone is the weakest evidence.

use hostcheck_syntax::Language;
use hostcheck_tree::path::split;

/// A word of these lists stands for its plural too.
const TEST_WORDS: &[&str] = &["test", "testing", "spec", "e2e", "conftest"];
/// Names that helpers of tests have, and that source has too.
const HELPER_WORDS: &[&str] = &[
    "helper",
    "factory",
    "factories",
    "builder",
    "support",
    "harness",
    "scaffold",
    "assert",
    "assertion",
    "expect",
    "matcher",
    "case",
    "sample",
];
/// Names that say nothing by themselves, and name a helper beside a word for tests.
const GENERAL_WORDS: &[&str] = &[
    "util", "common", "base", "lib", "kit", "setup", "teardown", "data", "env",
];
const STAND_IN_WORDS: &[&str] = &["mock", "stub", "fake", "fixture"];
/// Names of data that a result is compared with.
const EXPECTATION_WORDS: &[&str] = &["expected", "golden", "snapshot", "baseline"];
/// Folders that only ever hold what tests read, without their `_`, `-` and `.`.
const DATA_FOLDERS: &[&str] = &[
    "testdata",
    "testfixtures",
    "cassettes",
    "proptestregressions",
    "tapsnapshots",
];
const SOURCE_FOLDERS: &[&str] = &[
    "src", "lib", "source", "app", "apps", "packages", "dist", "bin",
];
/// Folders of code that serves the developers, and may borrow from the tests.
const DEVELOPMENT_FOLDERS: &[&str] = &[
    "script",
    "tool",
    "ci",
    "bench",
    "benche",
    "benchmark",
    "example",
    "doc",
];
/// Extensions of code that has no grammar here.
const OTHER_CODE: &[&str] = &[
    "astro", "bats", "coffee", "cs", "css", "dart", "ex", "hs", "kt", "less", "lua", "php", "pl",
    "pm", "pyx", "scala", "scss", "svelte", "swift", "vue", "zig",
];

/// How much a name suggests that a file serves the tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hint {
    /// `cart.js`, `utils.py`.
    None,
    /// `helpers.js`, `factories.py`, `shoptest/`.
    Helper,
    /// `mocks/`, `fixtures/`, `cart.expected.txt`.
    StandIn,
    /// `test-utils/`, `setupTests.js`, `testhelpers.py`.
    TestAid,
}

/// The words of a name, in lower case: `setupTests.js` gives `setup`, `tests`, `js`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (c, before) in name.chars().zip(" ".chars().chain(name.chars())) {
        spaced.extend((c.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.push(c.to_ascii_lowercase());
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}

fn is_listed(word: &str, list: &[&str]) -> bool {
    list.contains(&word) || word.strip_suffix('s').is_some_and(|it| list.contains(&it))
}

pub(crate) fn has_word(name: &str, list: &[&str]) -> bool {
    words(name).iter().any(|word| is_listed(word, list))
}

pub(crate) fn is_test_word(word: &str) -> bool {
    is_listed(word, TEST_WORDS)
}

/// Whether any folder or file name of a path has a word for tests.
pub fn mentions_tests(path: &str) -> bool {
    has_word(path, TEST_WORDS)
}

/// Whether a path of code is named as a mock, a fake or an aid to tests.
pub fn is_named_as_stand_in(path: &str) -> bool {
    hint_of(path) >= Hint::StandIn
}

/// The strongest hint among the names in a path of code.
pub(crate) fn hint_of(path: &str) -> Hint {
    let hints = path.split('/').map(hint_of_name);
    hints.max().unwrap_or(Hint::None)
}

/// The same for a data file, which may also be named as an expected result.
pub(crate) fn hint_of_data(path: &str) -> Hint {
    match has_word(path, EXPECTATION_WORDS) {
        true => hint_of(path).max(Hint::StandIn),
        false => hint_of(path),
    }
}

fn is_aid(word: &str) -> bool {
    let lists = [HELPER_WORDS, GENERAL_WORDS, STAND_IN_WORDS];
    lists.iter().any(|list| is_listed(word, list))
}

/// Whether a module in a test folder is named as a helper, as `helpers` and `setup` are.
pub(crate) fn is_helper_name(name: &str) -> bool {
    words(name).iter().all(|word| is_aid(word))
}

fn hint_of_name(name: &str) -> Hint {
    let words = words(name);
    let has = |list| words.iter().any(|word| is_listed(word, list));
    let is_joined = |word: &String| word.strip_prefix("test").is_some_and(is_aid);
    let is_joined_to_test = |word: &String| word.starts_with("test") || word.ends_with("test");
    if words.iter().any(is_joined) || has(TEST_WORDS) && words.iter().any(|word| is_aid(word)) {
        Hint::TestAid
    } else if has(STAND_IN_WORDS) {
        Hint::StandIn
    } else if has(HELPER_WORDS) || has(TEST_WORDS) || words.iter().any(is_joined_to_test) {
        Hint::Helper
    } else {
        Hint::None
    }
}

/// Whether a path lies in a folder that only ever holds what tests read, such as `testdata`.
pub(crate) fn in_data_folder(path: &str) -> bool {
    split(path).0.split('/').any(|name| {
        let is_marked = name.starts_with(['_', '.']) && has_word(name, &["snapshot", "fixture"]);
        is_marked || DATA_FOLDERS.contains(&name.replace(['_', '-', '.'], "").as_str())
    })
}

/// Whether a path lies in such a folder, or in one named `fixtures`.
pub(crate) fn is_test_data(path: &str) -> bool {
    let mut folders = split(path).0.split('/');
    in_data_folder(path) || folders.any(|name| is_listed(name, &["fixture"]))
}

/// Whether a file has an extension that only recorded results have.
pub(crate) fn is_snapshot(path: &str) -> bool {
    let recorded = ["snap", "golden", "ambr", "proptest-regressions"];
    let (before, _) = path.rsplit_once('.').unwrap_or_default();
    recorded.contains(&extension(path)) || extension(path) == "snapshot" && is_code(before)
}

/// Whether a path, from its package's folder, lies where source is usually kept.
pub(crate) fn in_source_folder(path: &str) -> bool {
    SOURCE_FOLDERS.contains(&path.split('/').next().unwrap_or(path))
}

/// Whether a path, from its package's folder, lies among scripts, benchmarks, examples or documents.
pub(crate) fn in_development_folder(path: &str) -> bool {
    let mut folders = split(path).0.split('/');
    folders.any(|name| name.starts_with('.') || is_listed(name, DEVELOPMENT_FOLDERS))
}

/// Whether a file is named as some tool's settings, such as `knip.config.js` or `.releaserc.js`.
pub(crate) fn is_settings(path: &str) -> bool {
    let name = split(path).1;
    name.starts_with('.') || name.contains(".conf")
}

/// Whether a file belongs to somebody else's package.
pub fn is_installed(path: &str) -> bool {
    let mut folders = split(path).0.split('/');
    folders.any(|name| ["node_modules", "site-packages", "vendor"].contains(&name))
}

pub(crate) fn extension(path: &str) -> &str {
    split(path).1.rsplit_once('.').map_or("", |(_, end)| end)
}

/// A file's name without its last extension.
pub(crate) fn stem(path: &str) -> &str {
    let name = split(path).1;
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether a file is a program in any language, by its extension.
pub fn is_code(path: &str) -> bool {
    Language::of_path(path).is_some() || OTHER_CODE.contains(&extension(path))
}

/// Whether a file describes the project, as a README or a lock file does.
/// A test that reads one is checking it.
pub(crate) fn describes_project(path: &str) -> bool {
    const NAMES: &[&str] = &[
        "readme",
        "license",
        "changelog",
        "version",
        "requirements",
        "dockerfile",
        "makefile",
        "package",
        "pyproject",
        "cargo",
        "go",
        "pom",
        "manifest",
        "setup",
    ];
    let words = words(split(path).1);
    ["md", "mdx", "rst", "adoc"].contains(&extension(path))
        || words.first().is_some_and(|first| NAMES.contains(&&**first))
        || words.iter().any(|word| word == "lock")
        || path.starts_with("docs/")
}

/// Whether a file is for git or for the repository's host, whatever folder of data it may lie in.
pub(crate) fn is_for_git(path: &str) -> bool {
    path.starts_with(".github/workflows/") || split(path).1 == ".gitignore"
}

/// Whether `name` is one of `names`, in any letter case.
pub(crate) fn is_any_of(name: &str, names: &[&str]) -> bool {
    names.iter().any(|it| it.eq_ignore_ascii_case(name))
}
