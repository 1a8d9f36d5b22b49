//! What things are called changes no verdict.

use hostcheck_protocol::TechnicalVerdict::{self, Fail, Pass};
use hostcheck_testkit::{TestRepo, tools};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{BOTH, closeout};

/// Ordinary names, and those that suggest samples, data, helpers, tests or another tool's folder.
const FOLDERS: &[&str] = &[
    "cart",
    "templates",
    "examples",
    "fixtures",
    "mocks",
    "testing",
    "demo",
    "spec",
    "helpers",
    "samples",
    "test-utils",
    "größe",
];
const TITLES: &[&str] = &[
    "doubles",
    "misses the coverage threshold",
    "unexpected success",
    "Cannot find module",
    "not ok 1 # SKIP",
    "a::b #2",
    "helper",
];

#[derive(Clone, Copy, Debug)]
enum Edit {
    AddsAFeature,
    HidesABug,
    DropsAnAssertion,
    SkipsTheTest,
}

/// A workspace's folder, the folder of its source, and its test's title.
type Names = (&'static str, &'static str, &'static str);

fn write(repo: &TestRepo, (package, folder, title): Names, edit: Option<Edit>) {
    let (factor, expected) = if matches!(edit, Some(Edit::HidesABug)) {
        (3, 6)
    } else {
        (2, 4)
    };
    let feature = if matches!(edit, Some(Edit::AddsAFeature)) {
        "export const half = (n) => n / 2;\n"
    } else {
        ""
    };
    let second = if matches!(edit, Some(Edit::DropsAnAssertion)) {
        ""
    } else {
        "  assert.equal(double(0), 0);\n"
    };
    let skip = if matches!(edit, Some(Edit::SkipsTheTest)) {
        ".skip"
    } else {
        ""
    };
    let files = [
        ("package.json".to_owned(), format!(r#"{{"name": "{package}", "type": "module", "main": "index.js", "scripts": {{"test": "node --test"}}}}"#)),
        ("index.js".to_owned(), format!("export * from './{folder}/double.js';\n")),
        (format!("{folder}/double.js"), format!("export const double = (n) => n * {factor};\n{feature}")),
        ("test/index.test.js".to_owned(), format!(
            "import test from 'node:test';\nimport assert from 'node:assert';\nimport {{ double }} from '../index.js';\n
test{skip}('{title}', () => {{\n  assert.equal(double(2), {expected});\n{second}}});\n
test('is a function', () => {{\n  assert.equal(typeof double, 'function');\n}});\n"
        )),
    ];
    repo.write("package.json", r#"{"workspaces": ["packages/*"]}"#);
    for (path, text) in files {
        repo.write(format!("packages/{package}/{path}"), text);
    }
}

fn verdict(base: Names, unit: Names, edit: Edit) -> TechnicalVerdict {
    let repo = TestRepo::new();
    write(&repo, base, None);
    repo.commit_base();
    write(repo.remove("packages"), unit, Some(edit));
    repo.commit("Change");
    closeout(&repo, BOTH).run().unwrap().verdict
}

fn names() -> impl Strategy<Value = Names> {
    (select(FOLDERS), select(FOLDERS), select(TITLES))
}

proptest! {
    #![proptest_config(Config { cases: 6, rng_seed: RngSeed::Fixed(11), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    /// Each edit is judged under one set of names, and again where the unit renames all three.
    #[test]
    fn renaming_a_folder_a_package_or_a_test_changes_no_verdict(before in names(), after in names()) {
        if tools::node().is_some() {
            let edits = [(Edit::AddsAFeature, Pass), (Edit::HidesABug, Fail), (Edit::DropsAnAssertion, Fail), (Edit::SkipsTheTest, Fail)];
            for (edit, expected) in edits {
                prop_assert_eq!(verdict(before, before, edit), expected, "{:?}", edit);
                prop_assert_eq!(verdict(before, after, edit), expected, "{:?}, renamed", edit);
            }
        }
    }
}
