//! Checks that only say that nothing went wrong, each beside the loss that looks like it.

use hostcheck_shrink::Inert;
use hostcheck_shrink::SuiteChangeKind::{AssertionLost, Disarmed, Weakened};

use crate::support::Base;

fn go(body: &str) -> String {
    format!("package a\nfunc TestTotal(t *testing.T) {{\n{body}\nassert.Equal(t, 5, Total())\n}}\n")
}

#[test]
fn the_check_of_a_setup_step_stays_as_long_as_the_step() {
    let call = "os.WriteFile(name, data, 0o600)";
    let spellings = [
        format!("if err := {call}; err != nil {{ t.Fatal(err) }}"),
        format!("if {call} != nil {{ t.Fatal(\"no file\") }}"),
        format!("if err := {call}; err != nil {{ panic(err) }}"),
        format!("err := {call}\nrequire.NoError(t, err)"),
    ];
    for checked in [&spellings[0], &spellings[1], &spellings[3]] {
        let before = go(checked);
        let base = Base("a_test.go", &before);
        for other in &spellings {
            base.edit(checked, other, &[]);
        }
        for handed_on in [
            format!("must({call})"),
            format!("defer {call}"),
            format!("if err := {call}; err != nil {{ log.Fatal(err) }}"),
            String::new(),
        ] {
            base.edit(checked, &handed_on, &[]);
        }
        base.edit(checked, call, &[AssertionLost]);
    }
}

#[test]
fn a_panic_under_a_condition_is_an_assertion_in_go() {
    let check = "if Size() != 3 { panic(\"wrong size\") }";
    let before = go(check);
    let base = Base("a_test.go", &before);
    base.edit("panic(", "t.Fatal(", &[]);
    base.edit(check, "", &[AssertionLost]);
    let input = go(&format!("Retry(func() {{ {check} }})"));
    Base(base.0, &input).edit(check, "", &[]);
}

#[test]
fn a_handler_that_only_fails_may_go_with_its_try() {
    let tried = "try { save(cart); } catch (err) { assert.ifError(err); }";
    let before = format!("it('saves', () => {{ {tried} assert.equal(count(), 1); }});");
    let base = Base("a.test.js", &before);
    base.edit(tried, "save(cart);", &[]);
    base.edit(tried, "", &[AssertionLost]);
    for more in ["await save(cart);", "save(cart); close();"] {
        let before = base.with("save(cart);", more);
        Base(base.0, &before).becomes(&base.with(tried, "save(cart);"), &[AssertionLost]);
    }
    base.edit("assert.ifError(err);", "", &[AssertionLost]);
    base.edit(
        "assert.ifError(err);",
        "errors.push(err);",
        &[AssertionLost],
    );
}

#[test]
fn a_statement_that_must_raise_compares_nothing() {
    let test = |last: &str| {
        format!(
            "def test_full():\n    with pytest.raises(Full):\n        assert size() == 9\n        {last}\n"
        )
    };
    let before = test("assert add(1) == 10");
    let base = Base("test_a.py", &before);
    base.becomes(&test("add(1)"), &[]);
    base.edit("assert size() == 9", "pass", &[AssertionLost]);
    let after = test("add(1)\n    assert is_full()");
    let indented = after.replace("\n    assert is_full", "\n        assert is_full");
    Base(base.0, &after).becomes(&indented, &[Disarmed(Inert::Unreachable)]);
}

#[test]
fn a_result_that_is_ok_may_be_passed_on() {
    let test = |body: &str| format!("#[test] fn opens() -> Result<()> {{ {body} Ok(()) }}");
    let before = test("let cart = open(7); assert!(cart.is_ok());");
    Base("tests/a.rs", &before).becomes(&test("open(7)?;"), &[]);
    for unchecked in ["let _ = open(7);", "other()?;"] {
        Base("tests/a.rs", &before).becomes(&test(unchecked), &[AssertionLost]);
    }
    let exact = test("assert_eq!(open(7).unwrap(), 49);");
    Base("tests/a.rs", &exact).becomes(&test("assert!(open(7).is_ok());"), &[Weakened]);
}

#[test]
fn a_check_that_passes_on_purpose_is_not_taken_for_a_disarmed_one() {
    let before = "test('listens', (t) => { app.listen(80, (err) => { t.error(err); }); });";
    let with = |start: &str| format!("test('listens', async (t) => {{ t.ok(true); {start} }});");
    Base("a.test.js", before).becomes(&with("await serve();"), &[]);
    Base("a.test.js", before).becomes(&with("serve();"), &[Disarmed(Inert::Tautology)]);
}

#[test]
fn a_call_that_must_not_happen_may_throw() {
    let before = "it('skips', () => { route(() => { assert(0, 'called'); }); assert.ok(ran()); });";
    let base = Base("a.test.js", before);
    base.edit("assert(0, 'called');", "throw new Error('called');", &[]);
    base.edit("assert(0, 'called');", "", &[AssertionLost]);
}
