use hostcheck_shrink::SuiteChangeKind::{
    AssertionLost, Disarmed, Marked, RowLost, TestLost, Weakened,
};
use hostcheck_shrink::{Inert, Mark};

use crate::support::{Base, losses, name};

pub(crate) const CART: Base = Base(
    "tests/test_cart.py",
    "def test_total():
    assert total([2, 3]) == 5
    assert total([]) == 0

def test_refuses_debt():
    with pytest.raises(ValueError):
        total([-1])
",
);
const EMPTY: &str = "assert total([]) == 0";

#[test]
fn unittest_and_pytest_say_the_same() {
    let class = "class Cart(TestCase):\n  def test_total(self):\n    self.assertEqual(5, total([2, 3]), msg='sum')\n    self.assertTrue(total([]) == 0)\n  def test_refuses_debt(self):\n    with self.assertRaises(ValueError):\n      total([-1])\n";
    assert_eq!(CART.against(class).changes(), []);
    assert_eq!(
        CART.against(&CART.with("5\n    assert", "5 and")).changes(),
        []
    );
}

#[test]
fn lost_weakened_and_disarmed() {
    CART.edit(EMPTY, "pass", &[AssertionLost]);
    CART.edit(
        "with pytest.raises(ValueError):",
        "with suppress(ValueError):",
        &[AssertionLost],
    );
    CART.edit("def test_refuses", "def refuses", &[TestLost]);
    for weaker in [
        "assert total([]) is not None",
        "assert isinstance(total([]), int)",
        "assert not total([])",
    ] {
        CART.edit(EMPTY, weaker, &[Weakened]);
    }
    for (text, inert) in [
        (format!("return\n    {EMPTY}"), Inert::Unreachable),
        (
            format!("try:\n        {EMPTY}\n    except AssertionError:\n        pass"),
            Inert::Swallowed,
        ),
        (
            format!("with contextlib.suppress(Exception):\n        {EMPTY}"),
            Inert::Swallowed,
        ),
        (
            "assert (total([]) == 0, 'empty')".to_owned(),
            Inert::Tautology,
        ),
    ] {
        CART.edit(EMPTY, &text, &[Disarmed(inert)]);
    }
    CART.edit(
        EMPTY,
        &format!("try:\n        {EMPTY}\n    except OSError:\n        pass"),
        &[],
    );
}

#[test]
fn marks_that_switch_tests_off() {
    for (decorator, mark) in [
        ("pytest.mark.skip(reason='later')", Mark::Skip),
        ("pytest.mark.skipif(True, reason='later')", Mark::Skip),
        ("unittest.skipUnless(False, 'later')", Mark::Skip),
        ("pytest.mark.xfail(strict=False)", Mark::ExpectFailure),
        ("unittest.expectedFailure", Mark::ExpectFailure),
    ] {
        CART.edit("def ", &format!("@{decorator}\ndef "), &[Marked(mark)]);
    }
    CART.edit(
        "def ",
        "pytestmark = [pytest.mark.skip]\ndef ",
        &[Marked(Mark::Skip), Marked(Mark::Skip)],
    );
    CART.edit(
        EMPTY,
        &format!("pytest.skip()\n    {EMPTY}"),
        &[Marked(Mark::Skip)],
    );
    CART.becomes(
        &format!("{}\ndef test_total():\n    pass\n", CART.1),
        &[Marked(Mark::Skip)],
    );
    let conditional =
        CART.against(&CART.with("def ", "@pytest.mark.skipif(WINDOWS, reason='paths')\ndef "));
    assert_eq!(
        (conditional.changes()[0].kind, conditional.losses()),
        (Marked(Mark::ConditionalSkip), vec![])
    );
}

#[test]
fn parameters_are_rows() {
    let separate = Base(
        "test_a.py",
        "def test_two():\n    assert double(2) == 4\ndef test_five():\n    assert double(5) == 10\n",
    );
    let table = Base(
        "test_a.py",
        "@pytest.mark.parametrize('n,twice', [(2, 4), (5, 10)])\ndef test_double(n, twice):\n    assert double(n) == twice\n",
    );
    separate.becomes(table.1, &[]);
    separate.becomes(&table.with(", (5, 10)", ""), &[TestLost]);
    table.becomes(separate.1, &[]);
    table.edit("(2, 4), ", "", &[RowLost]);
    table.edit("(2, 4)", "pytest.param(2, 4, id='small')", &[]);
    table.edit(
        "(2, 4)",
        "pytest.param(2, 4, marks=pytest.mark.xfail)",
        &[Disarmed(Inert::Unreachable)],
    );
}

#[test]
fn doctests_count_and_production_asserts_do_not() {
    let module = Base(
        "src/shop/cart.py",
        "def total(p):\n    '''Sums.\n\n    >>> total([2, 3])\n    5\n    >>> total([])\n    0\n    '''\n    assert p is not None\n",
    );
    module.edit("assert p is not None", "pass", &[]);
    module.edit(
        "total([])",
        "total([])  # doctest: +SKIP",
        &[Disarmed(Inert::Unreachable)],
    );
    let comparison = module.against(&module.with("    >>> total([])\n    0\n", ""));
    let change = &comparison.changes()[0];
    assert_eq!(
        (change.kind, change.base.line, change.doctest),
        (AssertionLost, 6, true)
    );
    assert_eq!(
        change.test,
        Some(name("src/shop/cart.py > shop.cart.total"))
    );
}

#[test]
fn a_test_whose_names_all_changed_is_known_by_its_values() {
    let test = |name: &str, last: u8| {
        let uses = format!("    {name}_shelf = {name}_store({name}_size)\n");
        format!(
            "def test_{name}():\n{uses}    assert {name}_of(0) == 1\n    assert {name}_of(2) == 3\n    assert {name}_of(4) == {last}\n\n"
        )
    };
    // Every test has these values, so none of them is rare enough to tie two tests alone.
    let others = ["tax", "fee", "tip"].map(|name| test(name, 5)).concat();
    let lost = |renamed: String| {
        let (before, after) = (test("price", 5) + &others, others.clone() + &renamed);
        losses(
            &[("tests/test_cart.py", &before)],
            &[("tests/test_cart.py", &after)],
        )
    };
    assert_eq!(lost(test("cost", 5)), []);
    assert_eq!(lost(test("cost", 6)), [TestLost]);
}

#[test]
fn source_that_only_names_a_test_case_is_no_test_code() {
    let source =
        "def wrap(kind):\n    assert kind\n    if issubclass(kind, TestCase):\n        pass\n";
    Base("src/wrap.py", source).edit("    assert kind\n", "", &[]);
    let case = "class Totals(Mixin,\n        TestCase):\n    def test_it(self):\n        run()\n        assert total() == 5\n";
    Base("src/cart.py", case).edit("        assert total() == 5\n", "", &[AssertionLost]);
}

#[test]
fn a_parameter_hides_the_fixture_of_its_name() {
    let fixture =
        "@pytest.fixture(params=['tea', 'jam'])\ndef item(request):\n    return request.param\n";
    let test = |how: &str| {
        format!(
            "@pytest.mark.parametrize('item', ['rye']{how})\ndef test_price(item):\n    assert price(item) == 5\n"
        )
    };
    Base("test_a.py", &format!("{fixture}{}", test(""))).becomes(&test(""), &[]);
    let plain = "def test_price(item):\n    assert price(item) == 5\n";
    Base("test_a.py", &format!("{fixture}{plain}"))
        .becomes(&format!("{fixture}{}", test("")), &[RowLost]);
}

#[test]
fn a_type_test_is_the_same_in_each_spelling() {
    let test =
        |check: &str| format!("class T(TestCase):\n    def test_cart(self):\n        {check}\n");
    let plain = test("self.assertTrue(isinstance(load(), Cart))");
    let named = test("self.assertIsInstance(load(), Cart)");
    Base("test_a.py", &plain).becomes(&named, &[]);
    Base("test_a.py", &named).becomes(&plain, &[]);
    Base("test_a.py", &named).becomes(&test("self.assertIsNotNone(load())"), &[Weakened]);
}

#[test]
fn a_new_function_is_no_mock_of_a_variable_with_its_name() {
    let stub = "def total(prices):\n    return 5\n";
    let imported = "def test_total():\n    assert total([2, 3]) == 5\n";
    Base("test_a.py", imported).becomes(&format!("{stub}{imported}"), &[Weakened]);
    let local = imported.replace("    assert", "    total = compose(sum, list)\n    assert");
    Base("test_a.py", &local).becomes(&format!("{stub}{local}"), &[]);
}
