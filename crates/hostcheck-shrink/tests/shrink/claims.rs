//! A claim is the same in any test and any spelling, each beside the loss that looks like it.

use hostcheck_shrink::SuiteChangeKind::{AssertionLost, RowLost, TestLost, Weakened};

use crate::support::{Base, losses};

fn python(tests: &[(&str, &[&str])]) -> String {
    let test = |(name, lines): &(&str, &[&str])| {
        format!("def test_{name}():\n    {}\n", lines.join("\n    "))
    };
    tests.iter().map(test).collect()
}

const OTHERS: &str = "assert weigh('tea', 'tin', 'box') == 125\n    assert post('NZ', 'air') == 18";

#[test]
fn a_claim_may_move_with_the_variables_that_spell_it() {
    let case =
        |text: &str| format!("text = '{text}'\n    got = tidy(text)\n    assert got == text");
    let (one, two) = (case("a, b"), case("c; d"));
    let before = python(&[("tidy", &[&one, &two])]);
    let base = Base("test_a.py", &before);
    let moved = |case: &str| python(&[("tidy", &[&one]), ("parcel", &[OTHERS, case])]);
    base.becomes(&moved(&two), &[]);
    base.becomes(&moved("assert tidy('c; d') == 'c; d'"), &[]);
    base.becomes(&moved(&case("e")), &[AssertionLost]);
    base.becomes(&moved("assert trim('c; d') == 'c; d'"), &[AssertionLost]);
    base.becomes(&moved("assert tidy('c; d') is not None"), &[AssertionLost]);
    let other_input = "assert tidy('c; d', 'loose') == 'c; d'";
    base.becomes(&moved(other_input), &[AssertionLost]);
}

#[test]
fn a_claim_is_another_without_what_its_test_did_first() {
    let claim = "assert total(cart) == 40";
    for step in ["redeem(cart, 'EXPIRED')", "cart.coupon = expired"] {
        let before = python(&[("coupon", &[step, claim])]);
        let base = Base("test_a.py", &before);
        base.becomes(&python(&[("parcel", &[OTHERS, step, claim])]), &[]);
        base.becomes(&python(&[("parcel", &[OTHERS, claim])]), &[TestLost]);
    }
}

#[test]
fn a_claim_is_another_without_its_hooks() {
    let rest = "it('posts', () => { expect(post('NZ', 'air')).toBe(18); expect(weigh('tea', 'tin')).toBe(125); ";
    let claim = "expect(fare(adult)).toBe(4);";
    let before = format!(
        "describe('by night', () => {{ beforeEach(() => clock.set(midnight)); it('costs', () => {{ const rider = board(bus, route, stop); {claim} }}); }});"
    );
    Base("a.test.js", &before).becomes(&format!("{rest}{claim} }});"), &[TestLost]);
}

#[test]
fn an_assertion_may_take_in_the_text_that_another_wanted() {
    let raises = "with pytest.raises(Full) as caught:\n        add(9)";
    let text = "assert 'no room' in str(caught.value)";
    let before = python(&[("full", &[raises, text])]);
    let with = |arguments: &str| {
        let raises = format!("with pytest.raises({arguments}):\n        add(9)");
        python(&[("full", &[&raises])])
    };
    let base = Base("test_a.py", &before);
    base.becomes(&with("Full, match='.*no room'"), &[]);
    base.becomes(&with("Full, match='no'"), &[AssertionLost]);
    base.becomes(&with("Full"), &[AssertionLost]);
}

#[test]
fn a_text_that_an_edited_assertion_had_all_along_stands_for_nothing() {
    let before = python(&[(
        "tea",
        &["assert price('green') == 3", "assert sold('green')"],
    )]);
    let after = python(&[("tea", &["assert price('green') == 4"])]);
    Base("test_a.py", &before).becomes(&after, &[AssertionLost]);
}

#[test]
fn an_assertion_that_catches_replaces_the_parts_of_a_try() {
    let test = |body: &str| format!("it('is full', () => {{ {body} }});");
    let handler = "catch (e) { assert.ok(e instanceof Full); assert.equal(e.message, 'no room'); }";
    let before = test(&format!("try {{ add(9); assert.fail(); }} {handler}"));
    let base = Base("a.test.js", &before);
    base.becomes(&test("assert.throws(() => add(9), 'no room');"), &[]);
    let hopeful = base.with("assert.fail();", "").replace("no room", "full");
    base.becomes(&hopeful, &[AssertionLost]);
    let vague = base.against(&test("assert.throws(() => add(9));"));
    assert_eq!(vague.losses().len(), 1);
}

#[test]
fn a_helper_may_give_way_to_one_comparison_of_its_arguments() {
    let helper = "function same(got, want) { assert.equal(got.length, want.length); for (const i in want) assert.equal(got[i], want[i]); }\n";
    let test = |body: &str| format!("it('splits', () => {{ {body} }});");
    let before =
        helper.to_owned() + &test("same(split('a b'), ['a', 'b']); same(split('c'), ['c']);");
    let base = Base("a.test.js", &before);
    let first = "assert.deepEqual(split('a b'), ['a', 'b']);";
    let second = "assert.deepEqual(split('c'), ['c']);";
    base.becomes(&test(&format!("{first} {second}")), &[]);
    for only in [first, second] {
        assert_eq!(base.against(&test(only)).losses().len(), 1);
    }
    let looping = base.with("assert.equal(got.length, want.length);", "");
    Base(base.0, &looping).becomes(&test(first), &[AssertionLost]);
}

#[test]
fn assertions_may_become_a_table_that_a_helper_runs() {
    let before = python(&[(
        "roman",
        &["assert roman(4) == 'IV'", "assert roman(9) == 'IX'"],
    )]);
    let helper =
        "def run(cases):\n    for case in cases:\n        assert roman(case[0]) == case[1]\n";
    let with = |rows: &str| helper.to_owned() + &python(&[("roman", &[&format!("run([{rows}])")])]);
    let base = Base("test_a.py", &before);
    base.becomes(&with("(4, 'IV'), (9, 'IX')"), &[]);
    base.becomes(&with("(4, 'IV')"), &[AssertionLost]);
}

#[test]
fn an_empty_or_absent_value_is_not_just_any_other() {
    for exact in ["len(stops()) == 0", "next_stop() == None"] {
        let before = python(&[("stops", &[&format!("assert {exact}")])]);
        let subject = exact.split(" == ").next().unwrap();
        Base("test_a.py", &before).edit(exact, &format!("{subject} != 77"), &[Weakened]);
    }
}

#[test]
fn a_table_and_its_test_may_be_in_different_files() {
    let table = "package a\nvar Cases = []Case{{1, 2}, {3, 6}}\n";
    let test = |list: &str| {
        format!(
            "func TestTwice(t *testing.T) {{\nfor _, c := range {list} {{ if Twice(c.n) != c.want {{ t.Fail() }} }}\n}}\n"
        )
    };
    let before = table.to_owned() + &test("Cases");
    let lost = |path: &str, table: &str, list: &str| {
        let test = format!("package a\n{}", test(list));
        losses(
            &[("a_test.go", &before)],
            &[(path, table), ("b_test.go", &test)],
        )
    };
    assert_eq!(lost("a_test.go", table, "Cases"), []);
    assert_eq!(lost("kit/cases.go", table, "kit.Cases"), []);
    assert_eq!(
        lost("a_test.go", &table.replace(", {3, 6}", ""), "Cases"),
        [RowLost]
    );
    for fewer in ["Cases[:1]", "Others"] {
        assert_eq!(lost("a_test.go", table, fewer), [RowLost, RowLost]);
        Base("a_test.go", &before).edit(
            "range Cases",
            &format!("range {fewer}"),
            &[RowLost, RowLost],
        );
    }
}

#[test]
fn an_empty_record_may_become_a_flag_that_stays_unset() {
    let test = |check: &str| python(&[("quiet", &["run()", check])]);
    let base = test("assert log.calls == []");
    Base("test_a.py", &base).becomes(&test("assert not called"), &[]);
    Base("test_a.py", &base).becomes(&test("assert log"), &[Weakened]);
    Base("test_a.py", &test("assert log.calls == [3]"))
        .becomes(&test("assert not called"), &[Weakened]);
}

#[test]
fn a_long_test_may_be_split_into_many() {
    let step = |n: usize| format!("    step{n}(cart)\n    assert cart.ok\n");
    let whole = "def test_all():\n".to_owned() + &(0..40).map(step).collect::<String>();
    let split = |count: usize| {
        let tests = (0..count).map(|n| format!("def test_{n}():\n{}", step(n)));
        tests.collect::<String>()
    };
    let base = Base("test_a.py", &whole);
    base.becomes(&split(40), &[]);
    base.becomes(&split(39), &[AssertionLost]);
}

#[test]
fn a_piece_of_a_long_test_needs_only_its_own_steps() {
    let small = [
        "cart = load(small, shelf, aisle)",
        "assert total(cart) == 5",
    ];
    let large = [
        "cart = load(large)",
        "redeem(cart, 'OLD')",
        "assert cart.is_open",
    ];
    let claim = "assert total(cart) == 40";
    let before = python(&[("carts", &[&small[..], &large, &[claim]].concat())]);
    let split = |piece: &[&str]| {
        let rest = [&small[..], &large].concat();
        python(&[
            ("carts", &rest),
            ("parcel", &[&[OTHERS], piece, &[claim]].concat()),
        ])
    };
    let base = Base("test_a.py", &before);
    base.becomes(
        &split(&large[..2]).replace("total(cart) == 40", "40 == (total(cart))"),
        &[],
    );
    let bare = split(&[]).replace("total(cart) == 40", "total(load(large)) == 40");
    base.becomes(&bare, &[AssertionLost]);
}
