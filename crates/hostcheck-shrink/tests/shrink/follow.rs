use hostcheck_shrink::TestLines;

use crate::support::{Files, comparison, file, name};
use crate::{go, javascript, python, rust};

/// For each absent test, its index and those of the tests that continue it.
fn follow(
    before: Files<'_>,
    after: Files<'_>,
    ran: &[&str],
    runs: &[&str],
) -> Vec<(usize, Vec<usize>)> {
    let names = |ids: &[&str]| ids.iter().map(|id| name(id)).collect::<Vec<_>>();
    let found = comparison(before, after).follow(&names(ran), &names(runs));
    found
        .into_iter()
        .map(|found| (found.before, found.after))
        .collect()
}

const SUM: &str =
    "it('sums', () => { assert.equal(total([2, 3]), 5); assert.equal(total([]), 0); });";

#[test]
fn a_renamed_moved_and_regrouped_test_goes_on() {
    let moved = format!(
        "describe('cart', () => {{ {} }});",
        SUM.replace("sums", "adds")
    );
    assert_eq!(
        follow(
            &[("a.test.js", SUM)],
            &[("b.test.js", &moved)],
            &["a.test.js > sums"],
            &["b.test.js > cart > adds"]
        ),
        [(0, vec![0])]
    );
}

#[test]
fn splits_and_merges_go_on() {
    let split = "it('two', () => { assert.equal(total([2, 3]), 5); }); it('none', () => { assert.equal(total([]), 0); });";
    let (one, two) = (
        ["a.test.js > sums"],
        ["a.test.js > two", "a.test.js > none"],
    );
    assert_eq!(
        follow(&[("a.test.js", SUM)], &[("a.test.js", split)], &one, &two),
        [(0, vec![0, 1])]
    );
    assert_eq!(
        follow(&[("a.test.js", split)], &[("a.test.js", SUM)], &two, &one),
        [(0, vec![0]), (1, vec![0])]
    );
}

#[test]
fn an_unrelated_test_does_not_stand_in() {
    let other = "it('sum', () => { assert.equal(double(4), 8); });";
    assert_eq!(
        follow(
            &[("a.test.js", SUM)],
            &[("a.test.js", other)],
            &["a.test.js > sums"],
            &["a.test.js > sum"]
        ),
        [(0, vec![])]
    );
    assert_eq!(
        follow(
            &[],
            &[("a.test.js", SUM)],
            &["b.test.js > sums"],
            &["a.test.js > sums"]
        ),
        [(0, vec![])]
    );
}

#[test]
fn a_test_that_is_written_but_not_run_is_lost() {
    assert_eq!(
        follow(
            &[("a.test.js", SUM)],
            &[("a.off.test.js", SUM)],
            &["a.test.js > sums"],
            &[]
        ),
        [(0, vec![])]
    );
}

#[test]
fn generated_tests_go_on_one_for_one() {
    let each = "test.each([1, 2])('doubles %i', (n) => { expect(double(n)).toBe(n + n); });";
    let ran = ["a.test.js > doubles 1", "a.test.js > doubles 2"];
    let (before, renamed) = (
        [("a.test.js", each)],
        each.replace("doubles %i", "%i is doubled"),
    );
    assert_eq!(
        follow(
            &before,
            &[("a.test.js", &renamed)],
            &ran,
            &["a.test.js > 1 is doubled", "a.test.js > 2 is doubled"]
        ),
        [(0, vec![0]), (1, vec![1])]
    );
    assert_eq!(
        follow(
            &before,
            &[("a.test.js", &each.replace("1, ", ""))],
            &ran,
            &ran[1..]
        ),
        [(0, vec![])]
    );

    let table = "@pytest.mark.parametrize('n', NUMBERS)\ndef test_double(n):\n    assert double(n) == n + n\n";
    let found = follow(
        &[("test_a.py", table)],
        &[("test_a.py", &table.replace("test_double", "test_twice"))],
        &["test_a.py > test_double[1]", "test_a.py > test_double[2]"],
        &["test_a.py > test_twice[2]"],
    );
    assert_eq!(found, [(0, vec![]), (1, vec![0])]);
}

#[test]
fn go_subtests_follow_their_parent() {
    let test = "package a\nfunc TestSum(t *testing.T) { for _, c := range cases { t.Run(c.name, func(t *testing.T) { if Sum(c.in) != c.want { t.Fail() } }) } }\n";
    let found = follow(
        &[("a_test.go", test)],
        &[("a_test.go", &test.replace("TestSum", "TestTotal"))],
        &["a_test.go > TestSum", "a_test.go > TestSum > two_items"],
        &["a_test.go > TestTotal", "a_test.go > TestTotal > two_items"],
    );
    assert_eq!(found, [(0, vec![0]), (1, vec![1])]);
}

#[test]
fn cargo_names_lead_to_module_files_and_doctests() {
    let ran = [
        "src/lib.rs > cart > tests > sums",
        "src/cart.rs > doc > cart::total",
    ];
    let runs = [
        "src/shop/basket/mod.rs > doc > shop::basket::total",
        "src/lib.rs > shop > basket > tests > sums",
    ];
    assert_eq!(
        follow(
            &[("src/cart.rs", rust::CART.1)],
            &[("src/shop/basket/mod.rs", rust::CART.1)],
            &ran,
            &runs
        ),
        [(0, vec![1]), (1, vec![0])]
    );
}

#[test]
fn tests_that_no_changed_file_spells_follow_by_name() {
    let ran = ["tests/a.rs > old > made_1", "tests/a.rs > old > made_2"];
    assert_eq!(
        follow(&[], &[], &ran, &["tests/a.rs > new > made_2"]),
        [(0, vec![]), (1, vec![0])]
    );
}

#[test]
fn reported_tests_are_located() {
    for (base, id, line) in [
        (
            javascript::CART,
            "test/cart.test.js > applies a coupon",
            Some(9),
        ),
        (javascript::CART, "test/cart.test.js > unknown", None),
        (
            python::CART,
            "tests/test_cart.py > test_refuses_debt[1]",
            Some(5),
        ),
        (rust::CART, "src/lib.rs > tests > sums", Some(13)),
        (rust::CART, "src/lib.rs > doc > total", Some(1)),
        (
            go::CART,
            "cart_test.go > TestTotal > made_elsewhere",
            Some(3),
        ),
    ] {
        assert_eq!(
            TestLines::new(&file(base.0, base.1)).line_of(&name(id)),
            line,
            "{id}"
        );
    }
}
