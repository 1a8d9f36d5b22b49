//! A change's id follows what it shows, and nothing else.

use hostcheck_review::{WiringFacts, rewire};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{review, unit};

/// Each language's file, with `@` for the expected value and `~` for an input that all tests share.
const SUITES: [(&str, &str, &str); 4] = [
    (
        "t.py",
        "test_it",
        "BASE = ~\n\ndef test_it():\n    assert f(BASE) == @\n",
    ),
    (
        "t.js",
        "it",
        "const base = ~;\ntest('it', () => {\n  expect(f(base)).toBe(@);\n});\n",
    ),
    (
        "t.rs",
        "it",
        "const BASE: u8 = ~;\n#[test]\nfn it() {\n    assert_eq!(f(BASE), @);\n}\n",
    ),
    (
        "t_test.go",
        "TestIt",
        "package p\nconst base = ~\nfunc TestIt(t *testing.T) {\n\tif f(base) != @ {\n\t\tt.Fail()\n\t}\n}\n",
    ),
];

/// The ids for a unit that gives the value, the shared input and a data file these numbers.
fn ids(language: usize, [value, shared, data]: [u8; 3], blank_lines: usize) -> Vec<String> {
    let (path, name, text) = SUITES[language];
    let fill = |value: u8, shared: u8| {
        text.replace('@', &value.to_string())
            .replace('~', &shared.to_string())
    };
    let (before, after) = (fill(0, 0), "\n".repeat(blank_lines) + &fill(value, shared));
    let suite = [
        (path, &*before, &*after),
        ("data.txt", "0", &*data.to_string()),
    ];
    let found = review(&unit(&[], &suite), &[&format!("{path}::{name}")], &[]);
    found.iter().map(|change| change.id.to_string()).collect()
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_id_survives_a_change_of_content(language in 0..4_usize, first in [1..4_u8, 0..3, 0..3], second in [1..4_u8, 0..3, 0..3], blank_lines in 0..3_usize) {
        let (shown, later) = (ids(language, first, 0), ids(language, second, blank_lines));
        prop_assert!(!later.is_empty());
        prop_assert_eq!(later.iter().all(|id| shown.contains(id)), first == second);
    }

    #[test]
    fn no_text_makes_it_panic(language in 0..4_usize, cuts in proptest::collection::vec((any::<prop::sample::Index>(), "[\"'`({\\[\\]}),:;é\r\n _a-c]{0,4}"), 0..6)) {
        let (path, name, text) = SUITES[language];
        let (before, mut after) = (text.replace(['@', '~'], "_a"), text.replace(['@', '~'], "_b"));
        for (at, new) in &cuts {
            after.insert_str(after.floor_char_boundary(at.index(after.len())), new);
        }
        for (before, after) in [(&before, &after), (&after, &before)] {
            let source = [("a.py", "_a = 1", ""), ("b.py", "", "_b = 1")];
            let unit = unit(&source, &[(path, before, after)]);
            let found = review(&unit, &[&format!("{path}::{name}")], &[]);
            prop_assert!(!found.is_empty());
            rewire(&unit, &WiringFacts { did_not_build: true, base_mentions: &|_| false, fits_one_file: &|_, _| true });
        }
    }
}

#[test]
fn another_failing_test_under_the_same_edit_is_another_change() {
    let unit = unit(&[], &[("conftest.py", "A = 1", "A = 2")]);
    let id = |failing| review(&unit, failing, &[]).remove(0).id;
    assert_ne!(id(&["t.py::test_a"]), id(&["t.py::test_a", "t.py::test_b"]));
}
