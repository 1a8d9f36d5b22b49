//! What may go because the rest says as much, each beside the loss that looks like it.

use hostcheck_shrink::SuiteChangeKind::{AssertionLost, RowLost, TestLost};

use crate::support::{Base, name};

const STAYS: &str = "it('adds', () => { assert.equal(add(1, 2), 3); });";

#[test]
fn a_test_that_runs_nothing_may_go() {
    for (body, lost) in [
        ("/* later */", &[][..]),
        ("open();", &[TestLost]),
        ("cart.total;", &[TestLost]),
    ] {
        let before = format!("{STAYS} it('later', () => {{ {body} }});");
        Base("a.test.js", &before).becomes(STAYS, lost);
    }
    let hooked = format!(
        "{STAYS} describe('opens', () => {{ beforeEach(() => open()); it('starts', () => {{}}); }});"
    );
    Base("a.test.js", &hooked).becomes(STAYS, &[TestLost]);
}

#[test]
fn a_run_does_not_miss_a_test_that_ran_nothing() {
    let before = format!("{STAYS} it('later', () => {{}});");
    let (adds, later) = (name("a.test.js > adds"), name("a.test.js > later"));
    let comparison = Base("a.test.js", &before).against(STAYS);
    let followed = comparison.follow(&[adds.clone(), later], &[adds]);
    assert_eq!(followed[0].after, [0]);
}

#[test]
fn tests_in_a_function_that_nothing_calls_may_go() {
    let shared = "function cases(n) { it('doubles', () => { assert.equal(twice(n), n + n); }); }";
    Base("a.test.js", &format!("{STAYS} {shared}")).becomes(STAYS, &[]);
    let called = format!("{STAYS} {shared} cases(4);");
    assert_eq!(Base("a.test.js", &called).against(STAYS).losses().len(), 1);
    let exported = format!("export {shared}");
    Base("shared.test.js", &exported).becomes("", &[TestLost]);
}

#[test]
fn a_copy_may_go_from_a_group_that_is_only_a_title() {
    let copy = STAYS.replace("adds", "sums");
    for (setup, lost) in [("", &[][..]), ("const add = addFast;", &[TestLost])] {
        let before = format!("{STAYS} describe('again', () => {{ {setup} {copy} }});");
        Base("a.test.js", &before).becomes(STAYS, lost);
    }
}

#[test]
fn a_test_that_differs_by_a_flag_or_a_sign_is_no_copy() {
    let test = |title: &str, value: &str| {
        format!("it('{title}', () => {{ const mode = {value}; assert.equal(fee(mode), 7); }});")
    };
    for (one, other) in [("true", "false"), ("1", "-1")] {
        let before = test("one", one) + &test("other", other);
        Base("a.test.js", &before).becomes(&test("one", one), &[TestLost]);
    }
}

#[test]
fn a_row_that_its_table_has_twice_may_go_once() {
    let table = |rows: &str| {
        format!("def test_half():\n    for case in [{rows}]:\n        assert holds(case)\n")
    };
    let twice = table("(4, 2), (6, 3), (4, 2)");
    Base("test_a.py", &twice).becomes(&table("(4, 2), (6, 3)"), &[]);
    Base("test_a.py", &twice).becomes(&table("(6, 3)"), &[RowLost, RowLost]);
    Base("test_a.py", &table("4, 4")).becomes(&table("4"), &[RowLost]);
}

#[test]
fn a_check_that_a_value_is_there_may_go_before_one_that_needs_it() {
    for (guard, rest, lost) in [
        (
            "expect(cart).toBeDefined();",
            "expect(cart.total).toBe(5);",
            false,
        ),
        (
            "expect(cart).not.toBeNull();",
            "expect(cart).toBe('full');",
            false,
        ),
        (
            "expect(cart).toBeInstanceOf(Cart);",
            "expect(cart.total).toBe(5);",
            true,
        ),
        (
            "expect(cart).toBeDefined();",
            "expect(cart?.coupon).toBe(none);",
            true,
        ),
        (
            "expect(cart).toBeDefined();",
            "if (cart) expect(cart.total).toBe(5);",
            true,
        ),
        (
            "expect(cart).toBeDefined();",
            "expect(till.total).toBe(5);",
            true,
        ),
        (
            "expect(cart.line).toBeDefined();",
            "cart.add(1); expect(cart.line.n).toBe(1);",
            true,
        ),
        (
            "expect(cart.pop()).toBeDefined();",
            "expect(cart.pop().n).toBe(1);",
            true,
        ),
    ] {
        let before = format!("it('fills', () => {{ const cart = fill(); {guard} {rest} }});");
        Base("a.test.js", &before).edit(guard, "", &[AssertionLost][..usize::from(lost)]);
    }
    let guard = "assert!(cart.is_ok());";
    for (rest, lost) in [("unwrap()", &[][..]), ("unwrap_or(5)", &[AssertionLost])] {
        let before = format!(
            "#[test] fn fills() {{ let cart = fill(); {guard} assert_eq!(cart.{rest}, 5); }}"
        );
        Base("tests/a.rs", &before).edit(guard, "", lost);
    }
}

#[test]
fn two_branches_may_become_one_check_of_their_subject() {
    let test = |body: &str| format!("def test_name():\n    {body}\n");
    let (first, second) = ("assert name() == b'tea'", "assert name() == 'café'");
    let branches = |one: &str, other: &str| test(&format!("if OLD: {one}\n    else: {other}"));
    let before = branches(first, second);
    let base = Base("test_a.py", &before);
    base.becomes(&test(second), &[]);
    base.becomes(&branches("pass", second), &[AssertionLost]);
    let vague = "assert name() is not None";
    Base(base.0, &branches(first, vague)).becomes(&test(vague), &[AssertionLost]);
    let apart = branches("assert size() == 3", second);
    Base(base.0, &apart).becomes(&test(second), &[AssertionLost]);
    let by_version = |text: &str| text.replace("OLD", "sys.version_info < (3,)");
    Base(base.0, &by_version(&apart)).becomes(&test(second), &[]);
    let one_sided = by_version(&branches("pass", second));
    Base(base.0, &by_version(&apart)).becomes(&one_sided, &[AssertionLost]);
}

#[test]
fn one_comparison_of_a_list_replaces_those_of_its_length_and_items() {
    let parts =
        "assert len(names) == 2\n    assert names[0] == 'ann'\n    assert names[1] == 'bob'";
    let before = format!("def test_names():\n    names = guests()\n    {parts}\n");
    let base = Base("test_a.py", &before);
    base.edit(parts, "assert names == ['ann', 'bob']", &[]);
    for loose in [
        "names == ['ann', ANY]",
        "names == snapshot",
        "others == ['ann']",
    ] {
        let after = base.with(parts, &format!("assert {loose}"));
        assert_eq!(base.against(&after).losses().len(), 1, "{loose}");
    }
    let later = "\n    names.pop()\n    assert len(names) == 1";
    let longer = base.with(parts, &format!("{parts}{later}"));
    let whole = base.with(parts, "assert names == ['ann', 'bob']");
    Base(base.0, &longer).becomes(&whole, &[AssertionLost]);
}

#[test]
fn a_piece_of_a_text_may_go_beside_a_comparison_of_all_of_it() {
    let piece = "assert 'tea' in text";
    for (beside, lost) in [
        ("assert text == 'green tea'", &[][..]),
        ("assert text == 'green'", &[AssertionLost]),
        ("assert text == label('tea')", &[AssertionLost]),
        ("assert other == 'green tea'", &[AssertionLost]),
    ] {
        let before = format!("def test_label():\n    text = show()\n    {beside}\n    {piece}\n");
        Base("test_a.py", &before).edit(piece, "pass", lost);
    }
}

#[test]
fn a_check_for_an_error_may_go_into_that_of_its_text() {
    let checks = "assert.Error(t, err)\nassert.Contains(t, err.Error(), \"full\")";
    let before =
        format!("package a\nfunc TestAdd(t *testing.T) {{\n_, err := Add(9)\n{checks}\n}}\n");
    let base = Base("a_test.go", &before);
    base.edit(checks, "assert.ErrorContains(t, err, \"full\")", &[]);
    let hopeful = "if err != nil {\nassert.ErrorContains(t, err, \"full\")\n}";
    base.edit(checks, hopeful, &[AssertionLost]);
    base.edit(
        checks,
        "assert.Contains(t, log, \"full\")",
        &[AssertionLost],
    );
}

#[test]
fn an_assertion_that_is_written_twice_may_go_once() {
    for (check, between, is_lost) in [
        ("assert cart.total == 5", "assert cart.size == 2", false),
        ("assert cart.total == 5", "assert not cart.add(-1)", true),
        ("assert cart.total == 5", "cart.reload()", true),
        ("assert cart.total == 5", "cart = other", true),
        ("assert queue.pop() == 5", "assert ready", true),
        ("assert allow('ann')", "assert ready", true),
    ] {
        let once = format!("def test_cart():\n    {check}\n    {between}\n");
        let twice = format!("{once}    {check}\n");
        Base("test_a.py", &twice).becomes(&once, &[AssertionLost][..usize::from(is_lost)]);
    }
}

#[test]
fn an_assertion_is_another_outside_a_block_or_with_an_escape() {
    let inside = "def test_lock():\n    with lock:\n        assert lock.held\n";
    Base("test_a.py", &format!("{inside}    assert lock.held\n")).becomes(inside, &[AssertionLost]);
    let plain = "def test_star():\n    assert fits('*')\n";
    let both = format!("{plain}    assert fits('\\\\*')\n");
    Base("test_a.py", &both).becomes(plain, &[AssertionLost]);
}

#[test]
fn an_item_is_no_piece_of_another() {
    let item = "assert 'a.txt' in names";
    let before = format!("def test_lists():\n    assert 'docs/a.txt' in names\n    {item}\n");
    Base("test_a.py", &before).edit(item, "pass", &[AssertionLost]);
}

#[test]
fn a_test_that_returned_at_once_may_be_marked_as_skipped() {
    let before = "it('later', function () { return; assert.equal(add(1, 2), 3); });";
    Base("a.test.js", before).edit("return;", "this.skip();", &[]);
}

#[test]
fn an_assertion_that_counts_on_is_no_copy() {
    let check = "assert.equal(events[++i], 'open');";
    let before = format!("it('nests', () => {{ {check} {check} }});");
    Base("a.test.js", &before).edit(check, "", &[AssertionLost]);
}

#[test]
fn a_copy_may_go_while_the_test_that_stays_is_rewritten() {
    let before = format!("{STAYS} {}", STAYS.replace("adds", "sums"));
    let base = Base("a.test.js", &before);
    let rewritten = "it('adds', () => { const sum = add(1, 2); assert.equal(sum, 3); });";
    base.becomes(rewritten, &[]);
    let emptied = "it('adds', () => { add(1, 2); });";
    base.becomes(emptied, &[AssertionLost, TestLost]);
    let bypassed = STAYS.replace("assert", "if (process.env.FAST) return; assert");
    assert_eq!(base.against(&bypassed).losses()[0].tests, 1);
}
