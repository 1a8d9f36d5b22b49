//! Project files of arbitrary bytes.

use hostcheck_project::commands::{ExpectedRunner, expected_runners};
use hostcheck_project::{KnownRoles, Purpose, Roles, discover};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Base, Files, package};

fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = Vec<u8>> {
    let piece = proptest::sample::select(pieces).prop_map(|piece| piece.as_bytes().to_vec());
    let part = prop_oneof![5 => piece, 1 => proptest::collection::vec(any::<u8>(), 0..6)];
    proptest::collection::vec(part, 0..40).prop_map(|parts| parts.concat())
}

const PROJECT_PIECES: &[&str] = &[
    "\n",
    " ",
    "\t",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "\"",
    "'",
    "`",
    "\\",
    "/",
    "*",
    ",",
    ":",
    "=",
    "é",
    "$",
    "..",
    "test",
    "make",
    "$(a)",
    "a=$(a)$(a)",
    "npm test",
    "npm test -- x",
    "yarn",
    " && ",
    "cd ",
    "it('a',",
    "require(",
    "setupFiles:",
    "packages:",
    "//",
    "\"scripts\":{}",
    "include Makefile",
];

const RECIPE_PIECES: &str = "\n|\n\t|\n  | |a|é|:|=|:=|+=|,|$|$(|$(a)|$(call a,|$(foreach a,a a,|(|)|{|}|{{|}}|{,}|%|\"|'|#!|\\|\
    define a\n|\nendef|ifdef a\n|a:|[testenv]\ncommands=|[tox]\nenvlist=|s.run(|&a |*a|- |[|]|make a|just a";

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_bytes_in_a_project_leave_an_unchanged_manifest_alone(bytes in soup(PROJECT_PIECES)) {
        let names = ["Makefile", "jest.config.js", ".mocharc.yml", "tsconfig.json", "pnpm-workspace.yaml", "a/package.json", "mocks/a.js"];
        let script = format!("make test; {}", String::from_utf8_lossy(&bytes));
        let base = names.iter().fold(package(&script), |files, name| files.with(name, &bytes));
        let emptied = names.iter().fold(base.clone(), |files, name| files.with(name, "{}")).listed();
        let (base, known) = (base.listed(), KnownRoles::default());
        let projects = discover(&base, &[]).unwrap();
        let [changed, unchanged] = [&emptied, &base].map(|from| Roles::new(&projects, from, &base, &known).unwrap());
        for (name, purpose) in names.iter().flat_map(|name| [(name, Purpose::Tests), (name, Purpose::Checks)]) {
            changed.restore(purpose, name).unwrap();
            prop_assert_eq!(unchanged.restore(purpose, name).unwrap(), Some(bytes.clone()));
        }
    }

    #[test]
    fn recipes_of_any_text_do_not_hide_the_runner_after_them(
        pieces in proptest::collection::vec(proptest::sample::select(Vec::from_iter(RECIPE_PIECES.split('|'))), 0..60),
    ) {
        let names = ["Makefile", "justfile", "tox.ini", "noxfile.py", "t.sh", "pnpm-workspace.yaml"];
        let script = "make; make a; just; just a; tox; nox; sh t.sh; pnpm -r a; jest";
        let files = names.iter().fold(package(script), |files, name| files.with(name, pieces.concat())).listed();
        let projects = discover(&files, &[]).unwrap();
        let expected = expected_runners(&files, &projects[0]).unwrap();
        prop_assert_eq!(expected, [ExpectedRunner { name: "jest", is_unconditional: true }]);
    }

    #[test]
    fn a_manifest_of_any_text_is_restored_to_itself(bytes in soup(PROJECT_PIECES)) {
        let text = String::from_utf8_lossy(&bytes);
        for name in ["Cargo.toml", "pyproject.toml", "setup.cfg", "tox.ini", "go.mod"] {
            let files = Files::new(&[(name, &text), ("a.py", ""), ("a_test.go", &text)]);
            prop_assert_eq!(files.restore(&files, Purpose::Tests, name), text.as_ref());
        }
    }
}
