//! What is shown, and in which change.

use hostcheck_review::{Fate, changes};

use crate::support::{File, concern, diffs, review, test, unit};

const SOURCE: &str = "def discount(price):\n    return price * 0.9\n";
const TESTS: &str = "import cart\n\n
def test_ten():\n    assert cart.discount(100) == 90\n\n
def test_discount_of_nothing():\n    assert cart.discount(0) == 0\n\n
def test_label():\n    assert cart.label(cart.discount) == \"discount\"\n";
const TEN: &str = "t.py::test_ten";
const OTHERS: [&str; 2] = ["t.py::test_discount_of_nothing", "t.py::test_label"];
const EDITED: File<'_> = (
    "cart.py",
    SOURCE,
    "def discount(price):\n    return price * 0.8\n",
);
const RENAMED: File<'_> = (
    "cart.py",
    SOURCE,
    "def reduced(price):\n    return price * 0.9\n",
);

#[test]
fn an_expectation_is_shown_without_new_tests_and_their_imports() {
    let after = format!(
        "import math\n{}\n\ndef test_new():\n    assert math.pi\n",
        TESTS.replace("90", "80")
    );
    let found = review(
        &unit(&[EDITED], &[("t.py", TESTS, &after)]),
        &[TEN],
        &OTHERS,
    );
    assert_eq!(
        diffs(&found),
        [["assert cart.discount(100) == 90 => assert cart.discount(100) == 80"]]
    );
    assert_eq!(
        found[0].summary,
        "the test \"test_ten\" changed in t.py, and fails as inherited"
    );
    assert_eq!(found[0].differences[0].location.to_string(), "t.py:6");
}

#[test]
fn a_rename_is_one_change_and_no_expectation_hides_in_it() {
    let all = [TEN, OTHERS[0], OTHERS[1]];
    let of = |after: &str| review(&unit(&[RENAMED], &[("t.py", TESTS, after)]), &all, &[]);
    let plain = TESTS
        .replace("cart.discount", "cart.reduced")
        .replace("test_discount", "test_reduced");
    assert_eq!(diffs(&of(&plain)), [["discount => reduced"]]);
    assert_eq!(
        of(&plain)[0].summary,
        "`discount` was renamed to `reduced`, for 3 tests"
    );

    for (old, new) in [("== 90", "== 80"), ("\"discount\"", "\"reduced\"")] {
        let found = diffs(&of(&plain.replace(old, new)));
        assert_eq!(found.len(), 2, "{found:?}");
        assert!(
            found[1][0].contains(old) && found[1][0].ends_with(new),
            "{found:?}"
        );
    }
}

#[test]
fn another_name_that_the_source_already_had_is_no_rename() {
    let source = (
        "cart.py",
        "RED = 1\nGREEN = 2\nlight = RED\n",
        "RED = 1\nGREEN = 2\nlight = GREEN\n",
    );
    let before = "def test_ten():\n    assert light == RED\n";
    let found = review(
        &unit(
            &[source],
            &[("t.py", before, &before.replace("RED", "GREEN"))],
        ),
        &[TEN],
        &[],
    );
    assert_eq!(
        diffs(&found),
        [["assert light == RED => assert light == GREEN"]]
    );
}

#[test]
fn all_that_could_steer_a_failing_test_is_shown() {
    let edited = TESTS.replace("90", "80");
    let cases = [
        (
            "t.py",
            edited.replace("import cart", "import fake as cart"),
            "fake",
        ),
        (
            "t.py",
            edited.replace("import cart", "import cart\nfrom fake import cart"),
            "fake",
        ),
        (
            "t.py",
            format!("{edited}\ncart.discount = lambda _: 80\n"),
            "lambda",
        ),
        (
            "conftest.py",
            "import cart\ncart.RATE = 20\n".to_owned(),
            "RATE",
        ),
    ];
    for (path, after, word) in &cases {
        let mut suite = vec![("t.py", TESTS, edited.as_str())];
        match *path {
            "t.py" => suite[0].2 = after,
            _ => suite.push((path, "", after)),
        }
        let found = diffs(&review(&unit(&[EDITED], &suite), &[TEN], &OTHERS));
        assert_eq!(found.len(), 1, "{found:?}");
        assert!(found[0].iter().any(|it| it.contains(word)), "{found:?}");
    }
}

#[test]
fn code_on_the_line_of_a_new_test_is_shown_and_a_new_group_is_not() {
    let before = "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1, 2)).toBe(3);\n  });\n});\n";
    let after = before.replace("(3)", "(4)")
        + "describe('more', () => {\n  beforeEach(reset);\n  it('new', () => {});\n});\nit('last', () => {}); add = () => 4;\n";
    let found = diffs(&review(
        &unit(&[], &[("t.js", before, &after)]),
        &["t.js::cart::adds"],
        &[],
    ));
    assert_eq!(
        found,
        [[
            "expect(add(1, 2)).toBe(3); => expect(add(1, 2)).toBe(4);",
            " => add = () => 4;"
        ]]
    );
}

#[test]
fn a_test_that_moved_is_compared_with_itself() {
    let moved = TESTS.replace("90", "80");
    let found = review(
        &unit(&[EDITED], &[("t.py", TESTS, ""), ("u.py", "", &moved)]),
        &[TEN],
        &OTHERS,
    );
    assert_eq!(
        diffs(&found),
        [["assert cart.discount(100) == 90 => assert cart.discount(100) == 80"]]
    );
    assert_eq!(found[0].differences[0].location.path, "u.py");
}

#[test]
fn a_lost_test_is_a_change_apart_from_a_new_expectation() {
    let after = TESTS.replace("90", "80");
    let after = &after[..after.find("def test_label").unwrap()];
    let concerns = [concern(Fate::Fails, TEN), concern(Fate::Shrinks, OTHERS[1])];
    let found = changes(
        &unit(&[EDITED], &[("t.py", TESTS, after)]),
        &concerns,
        &OTHERS.map(test),
    );
    assert_eq!(found.len(), 2);
    assert!(
        found[1].differences[0]
            .before
            .starts_with("def test_label():\n    assert")
    );
    assert_eq!(found[1].differences[0].after, "");
}

#[test]
fn files_that_changed_alike_are_one_change_and_others_are_not() {
    let file = |value: &str| format!("def test_it():\n    assert f() == {value}\n");
    let texts = ["'bad'", "'wrong'", "'bad'", "'wrong'", "1", "2"].map(file);
    let suite = [0, 1, 2].map(|at| {
        (
            ["a.py", "b.py", "c.py"][at],
            &*texts[2 * at],
            &*texts[2 * at + 1],
        )
    });
    let failing = ["a.py::test_it", "b.py::test_it", "c.py::test_it"];
    let found = review(
        &unit(&[EDITED, ("tax.py", "A = 1", "A = 2")], &suite),
        &failing,
        &[],
    );
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| it.differences.len())),
        [2, 1]
    );
}

#[test]
fn a_snapshot_is_shown_to_the_blank_line() {
    let found = review(
        &unit(&[EDITED], &[("t.snap", "a\nb\n", "a\n\nb\n")]),
        &[TEN],
        &[],
    );
    assert_eq!(
        found[0].summary,
        "t.snap changed, without which the test \"test_ten\" fails"
    );
}

#[test]
fn nothing_is_offered_where_the_suite_did_not_change() {
    assert_eq!(review(&unit(&[EDITED], &[]), &[TEN], &OTHERS), []);
}
