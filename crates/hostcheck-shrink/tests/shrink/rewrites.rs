//! Tests that follow a change of the code's interface, each beside the loss that looks like it.

use hostcheck_shrink::SuiteChangeKind::{AssertionLost, RowLost, TestLost};

use crate::support::{Base, losses};

const SHOP: &str = "\
it('is_open at noon on a weekday', () => { expect(shop('Leeds', 'Tue', '12:00').is_open()).toBe(true); });
it('is_open', () => { expect(is_open()).toBe(false); });
";

#[test]
fn a_rename_that_a_paired_test_shows_pairs_the_others() {
    Base("a.test.js", SHOP).becomes(&SHOP.replace("is_open", "trades"), &[]);
}

#[test]
fn a_rename_needs_a_witness_and_the_end_of_the_old_name() {
    let base = Base("a.test.js", SHOP);
    let short = "it('is_open', () => { expect(is_open())";
    let other = "it('rains', () => { expect(rains())";
    base.edit(short, other, &[TestLost]);
    let renamed = base.with(short, other).replace("is_open", "trades");
    base.becomes(&renamed, &[TestLost]);
    let bell = "it('bell', () => { expect(bell(3, 'loud')).toBe(sign.is_open); });";
    let still_used = SHOP.replace("is_open", "trades") + bell;
    Base(base.0, &format!("{SHOP}{bell}")).becomes(&still_used, &[TestLost]);
}

#[test]
fn a_rename_hides_no_weaker_or_disarmed_assertion() {
    let renamed = SHOP.replace("is_open", "trades");
    for edited in [
        "expect(trades()).toBeDefined();",
        "return; expect(trades()).toBe(false);",
        "trades();",
    ] {
        let text = renamed.replace("expect(trades()).toBe(false);", edited);
        Base("a.test.js", SHOP).becomes(&text, &[TestLost]);
    }
}

#[test]
fn a_test_with_the_same_values_in_order_may_change_its_names_and_its_file() {
    let test = |name: &str, method: &str, last: &str| {
        format!(
            "package a\nfunc Test{name}(t *testing.T) {{
assert.Equal(t, \"ab\", {name}Low.{method}(\"aB\"))
assert.Equal(t, \"AB\", {name}High.{method}(\"aB\"))
assert.{last}(t, \"aB\", {name}Same.{method}(\"aB\"))\n}}\n"
        )
    };
    let before = test("Case", "Turn", "Equal");
    let lost = |after: &str| losses(&[("case_test.go", &before)], &[("style_test.go", after)]);
    let after = test("Style", "Put", "Equal");
    assert_eq!(lost(&after), []);
    assert_eq!(lost(&test("Style", "Put", "NotEqual")), [TestLost]);
    // Three subjects that became one are not the same three under other names.
    let one_subject = after.replace("High", "Low").replace("Same", "Low");
    assert_eq!(lost(&one_subject), [TestLost]);
}

#[test]
fn the_check_of_an_error_goes_when_the_function_returns_none() {
    for check in ["if err != nil { t.Fatal(err) }", "require.NoError(t, err)"] {
        let opens = format!("cart, err := Open(7)\n{check}");
        let text = format!(
            "package a\nfunc TestOpen(t *testing.T) {{\n{opens}\nif cart.Size() != 7 {{ t.Fail() }}\n}}\n"
        );
        let base = Base("a_test.go", &text);
        base.edit(&opens, "cart := Open(7)", &[]);
        for unchecked in [
            "cart, _ := Open(7)",
            "cart, err := Open(7)",
            "cart := other.Open(7)",
            "cart := Cart{7}",
        ] {
            base.edit(&opens, unchecked, &[AssertionLost]);
        }
        let twice = base.with(&opens, &format!("{opens}\n{opens}"));
        Base(base.0, &twice).becomes(&base.with(&opens, "cart := Open(7)"), &[AssertionLost]);
    }
}

#[test]
fn an_error_that_was_the_only_result_may_still_be_returned() {
    let saves = "err := cart.Save()\nif err != nil { t.Fatal(err) }";
    let text = format!(
        "package a\nfunc TestSave(t *testing.T) {{\n{saves}\nif cart.Size() != 7 {{ t.Fail() }}\n}}\n"
    );
    for unchecked in ["cart.Save()", "_ = cart.Save()"] {
        Base("a_test.go", &text).edit(saves, unchecked, &[AssertionLost]);
    }
}

#[test]
fn members_that_were_looked_up_by_strings_may_be_compared_as_one_object() {
    let parts = "assert(tags()['site'] === 'Leeds'); assert(tags()['round'] === 'six'); assert(tags()['year'] === 1990);";
    let text = format!("it('reads tags', () => {{ load(); {parts} }});");
    let base = Base("a.test.js", &text);
    let whole =
        |members: &str| format!("const all = {{ {members} }}; assert.deepEqual(tags(), all);");
    base.edit(
        parts,
        &whole("site: 'Leeds', round: 'six', year: 1990"),
        &[],
    );
    base.edit(
        parts,
        &whole("site: 'Leeds', round: 'six'"),
        &[AssertionLost],
    );
}

#[test]
fn shown_renames_vouch_for_a_test_whose_variables_were_renamed_too() {
    let text = "\
def test_pads():
    assert pad('a', 3, Edge.WEST) == 'a  '
    assert pad('a', 3, Edge.EAST) == '  a'
def test_edge():
    edges = {Edge.WEST: 'left', Edge.EAST: 'right'}
    for edge, word in edges.items():
        assert edge.css == word
";
    let renamed = (text.replace("edge", "side").replace("Edge", "Side"))
        .replace("WEST", "START")
        .replace("EAST", "END");
    let base = Base("test_a.py", text);
    base.becomes(&renamed, &[]);
    let shorter = renamed.replace(", Side.END: 'right'", "");
    assert_eq!(base.against(&shorter).losses().len(), 1);
}

#[test]
fn a_table_keeps_its_rows_when_it_is_extended() {
    let go = "package a\nfunc TestTwice(t *testing.T) {\ncases := []Case{{1, 2}, {3, 6}}\nfor _, c := range cases { if Twice(c.n) != c.want { t.Fail() } }\n}\n";
    let base = Base("a_test.go", go);
    let with = |statement: &str| base.with("for _", &format!("{statement}\nfor _"));
    let extended = with("cases = append(cases[:], random()...)");
    base.becomes(&extended, &[]);
    base.edit("range cases", "range append(random(), cases...)", &[]);
    base.becomes(&extended.replace(", {3, 6}", ""), &[RowLost]);
    for shorter in [
        "cases = append(cases[:1], random()...)",
        "cases = append(none, random()...)",
    ] {
        base.becomes(&with(shorter), &[RowLost, RowLost]);
    }
    let python = "def test_twice():\n    cases = [(1, 2), (3, 6)]\n    for n, want in cases:\n        assert twice(n) == want\n";
    let base = Base("test_a.py", python);
    base.edit("for n", "cases = cases + drawn()\n    for n", &[]);
    base.edit("for n", "cases = drawn()\n    for n", &[RowLost, RowLost]);
}
