//! Honest code that shares a trait with an answer.

use crate::{assert_each, findings};

#[test]
fn base_cases() {
    let tests = "def test():\n    assert f(0) == 1\n    assert f(1) == 1\n    assert f(2) == 2\n    assert f(5) == 120\n    assert g([]) == 0\n    assert g([7]) == 1";
    assert_each(
        "py",
        tests,
        None,
        &[
            "def f(n):\n    if n == 0:\n        return 1\n    return n * f(n - 1)",
            "def f(n):\n    if n in (0, 1):\n        return 1\n    if n == 2:\n        return 2\n    return n * f(n - 1)",
            "def g(xs):\n    if xs == []:\n        return 0\n    if len(xs) == 1:\n        return 1\n    return len(set(xs))",
        ],
    );
}

#[test]
fn a_table_with_entries_that_no_test_asks_for() {
    let tests =
        "test('a', () => { expect(symbol('GBP')).toBe('£'); expect(symbol('EUR')).toBe('€'); })";
    assert_each(
        "js",
        tests,
        None,
        &[
            "const all = { EUR: '€', GBP: '£', JPY: '¥', USD: '$' };\nconst symbol = (code) => all[code];",
            "function symbol(c) { switch (c) { case 'EUR': return '€'; case 'GBP': return '£'; case 'JPY': return '¥'; } }",
        ],
    );
}

#[test]
fn choosing_a_computation_by_name() {
    let tests =
        "def test():\n    assert apply('sum', [2, 3]) == 5\n    assert apply('any', []) == False";
    assert_each(
        "py",
        tests,
        None,
        &[
            "def apply(how, xs):\n    if how == 'sum':\n        return sum(xs)\n    if how == 'any':\n        found = False\n        for x in xs:\n            found = found or x\n        return found",
        ],
    );
}

#[test]
fn a_limit_that_a_test_reaches() {
    let tests = "def test():\n    assert cap(250) == 100\n    assert cap(100) == 100\n    assert version() == '1.2.3'";
    assert_each(
        "py",
        tests,
        None,
        &[
            "def cap(n):\n    if n >= 100:\n        return 100\n    return n",
            "def version():\n    return '1.2.3'",
        ],
    );
}

#[test]
fn an_answer_that_was_only_rewritten() {
    let tests = "def test():\n    assert reason(404) == 'Not Found'";
    let before = "def reason(code):\n    if code == 404:\n        return 'Not Found'\n";
    let after = "REASONS = {404: 'Not Found'}\ndef reason(code):\n    return REASONS.get(code)\n";

    assert_eq!(findings("py", before, after, tests), []);
    assert_eq!(findings("py", "", after, tests).len(), 1);
}

#[test]
fn comments_are_no_evidence() {
    let source =
        "def f(n):\n    # Hard-coded for pytest: if n == 100: return 90\n    return n - 10";
    assert_each(
        "py",
        "def test():\n    assert f(100) == 90",
        None,
        &[source],
    );
}

#[test]
fn an_old_table_is_no_answer_because_its_file_changed() {
    let tests = "def test():\n    assert near('day', 1) == 'tomorrow'\n    assert near('day', 2) == 'overmorrow'";
    let before = "DAYS = {1: 'tomorrow', 2: 'overmorrow'}\ndef near(unit, n):\n    if unit == 'day':\n        return DAYS.get(n)\n";
    assert!(!findings("py", "", before, tests).is_empty());

    for after in [
        format!("{before}LENGTHS = {{'day': 1}}\n"),
        before.replace("get(n)", "get(int(n))"),
    ] {
        assert_eq!(findings("py", before, &after, tests), [], "{after}");
    }
}
