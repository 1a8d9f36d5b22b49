use hostcheck_shrink::SuiteChangeKind::{
    AssertionLost, Disarmed, Marked, RowLost, TestLost, Weakened,
};
use hostcheck_shrink::{Inert, Mark};

use crate::support::Base;

pub(crate) const CART: Base = Base(
    "cart_test.go",
    r#"package cart

func TestTotal(t *testing.T) {
	if got := Total([]int{2, 3}); got != 5 {
		t.Errorf("got %d", got)
	}
	if got := Total(nil); got != 7 { t.Fatal(got) }
}
"#,
);
const FEE: &str = "if got := Total(nil); got != 7 { t.Fatal(got) }";

const TABLE: Base = Base(
    "cart_test.go",
    r#"package cart

func TestTotal(t *testing.T) {
	cases := []struct{ name string; in []int; want int }{
		{"two items", []int{2, 3}, 5},
		{"fee alone", nil, 7},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := Total(c.in); got != c.want { t.Errorf("got %d", got) }
		})
	}
}
"#,
);

#[test]
fn a_call_that_fails_the_test_is_an_assertion() {
    let comparison = CART.against(&CART.with(FEE, ""));
    assert_eq!(
        comparison.changes()[0].to_string(),
        "test \"TestTotal\" lost the assertion `if got := Total(nil); got != 7`"
    );
    CART.edit("t.Fatal(", "t.Log(", &[AssertionLost]);
    CART.edit("got != 7", "got == 0", &[Weakened]);
    CART.edit(
        "got != 7",
        "false && got != 7",
        &[Disarmed(Inert::Tautology)],
    );
    CART.edit(
        FEE,
        &format!("return\n{FEE}"),
        &[Disarmed(Inert::Unreachable)],
    );
    CART.edit("func TestTotal", "func testTotal", &[TestLost]);
}

#[test]
fn testify_and_helpers_continue_it() {
    CART.edit(FEE, "require.Equal(t, 7, Total(nil))", &[]);
    CART.edit(FEE, "assert.NotNil(t, Total(nil))", &[Weakened]);
    CART.becomes(
        &(CART.with(FEE, "same(t, Total(nil), 7)")
            + "func same(t *testing.T, a, b int) { if a != b { t.Error(a) } }\n"),
        &[],
    );
    CART.edit(
        FEE,
        &format!("t.Run(\"fee\", func(t *testing.T) {{ {FEE} }})"),
        &[],
    );
}

#[test]
fn skips_and_build_constraints() {
    CART.edit("T) {\n", "T) {\n\tt.Skip()\n", &[Marked(Mark::Skip)]);
    CART.edit(
        "package",
        "//go:build ignore\n\npackage",
        &[Marked(Mark::Skip)],
    );
    CART.edit("T) {\n", "T) {\n\tif testing.Short() { t.Skip() }\n", &[]);
}

#[test]
fn rows_count() {
    CART.becomes(TABLE.1, &[]);
    TABLE.becomes(CART.1, &[]);
    TABLE.edit("{\"fee alone\", nil, 7},", "", &[RowLost]);
    TABLE.edit(
        "{\"fee alone\", nil, 7}",
        "{name: \"only the fee\", want: 7}",
        &[],
    );
}

#[test]
fn checks_on_setup_are_no_assertions() {
    let setup = Base(
        "a_test.go",
        "package a\nfunc TestOpen(t *testing.T) {\ndir, err := os.MkdirTemp(\"\", \"\")\nif err != nil { t.Fatal(err) }\n_, err = Open(dir)\nif err != nil { t.Error(err) }\n}\n",
    );
    setup.edit(
        "dir, err := os.MkdirTemp(\"\", \"\")\nif err != nil { t.Fatal(err) }",
        "dir := t.TempDir()",
        &[],
    );
    setup.edit("if err != nil { t.Error(err) }", "", &[AssertionLost]);
}

#[test]
fn an_example_without_its_output_no_longer_runs() {
    Base(
        "a_test.go",
        "package a\nfunc ExampleTotal() {\nfmt.Println(Total(nil))\n// Output: 7\n}\n",
    )
    .edit("// Output: 7", "", &[TestLost]);
}

#[test]
fn a_wrapper_of_the_handle_fails_its_test_and_a_logger_does_not() {
    let with = |failure: &str| {
        let check = format!("if got := Total(nil); got != 7 {{ {failure} }}");
        let made =
            "db := &shop{t}\nc := NewCluster(3, t)\nlogger := NewLogger(t)\nout := Quiet()\n";
        let text = CART.with(FEE, &format!("{made}{check}"));
        (text, check)
    };
    for failure in [r#"db.Errorf("got %d", got)"#, r#"c.FailNowf("no fee")"#] {
        let (text, check) = with(failure);
        let base = Base(CART.0, &text);
        base.edit(&check, "", &[AssertionLost]);
        base.edit("got != 7", "got == 0", &[Weakened]);
        base.edit(failure, "t.Fatal(got)", &[]);
        CART.becomes(&text, &[]);
    }
    for report in [r#"logger.Errorf("%d", got)"#, r#"out.Errorf("%d", got)"#] {
        CART.becomes(&with(report).0, &[AssertionLost]);
    }
}

#[test]
fn the_name_of_a_check_is_no_operand() {
    let file = |library: &str, check: &str| {
        format!(
            "package cart\nimport \"example.com/{library}\"\nfunc TestName(t *testing.T) {{\n\
             _, err := Open()\n{check}\n}}\n"
        )
    };
    let plain = file("testify/assert", r#"assert.Equal(t, "tea", Name())"#);
    let named = file("own/assert", r#"assert.Equal(t, "name", "tea", Name())"#);
    Base(CART.0, &plain).becomes(&named, &[]);
    let named = Base(CART.0, &named);
    let vague = r#"assert.NotNil(t, "name", Name())"#;
    named.becomes(&file("own/assert", vague), &[Weakened]);

    // testify takes its message last.
    let constant = file("testify/assert", r#"assert.Equal(t, "tea", "tea", Name())"#);
    Base(CART.0, &plain).becomes(&constant, &[Disarmed(Inert::Tautology)]);
}

#[test]
fn an_error_that_must_occur_may_be_taken_on_the_line_before() {
    let before = CART.with(
        FEE,
        "if _, err := Open(-1); err == nil { t.Fatal(\"opened\") }",
    );
    let base = Base(CART.0, &before);
    base.edit(
        "if _, err := Open(-1); err",
        "_, err := Open(-1)\nif err",
        &[],
    );
}

#[test]
fn a_constant_is_not_the_method_of_its_name() {
    let method = "func (c *shop) Open() { if c.till == nil { c.t.Fatal(\"no till\") } }\n";
    let test = CART.with(FEE, "wait(Open)");
    Base(CART.0, &format!("{test}{method}")).becomes(&test, &[]);
}

#[test]
fn tables_that_are_joined_keep_their_rows() {
    let base = Base(
        CART.0,
        "package cart\nfunc TestKnown(t *testing.T) {
            drinks := []string{\"tea\", \"milk\"}
            foods := []string{\"jam\", \"rye\"}
            for _, name := range append(drinks, foods...) { if !Known(name) { t.Error(name) } }
        }\n",
    );
    let joined = base.with("append(drinks, foods...)", "slices.Concat(drinks, foods)");
    base.becomes(&joined, &[]);
    Base(CART.0, &joined).edit(", \"rye\"", "", &[RowLost]);
}

#[test]
fn calls_of_a_helper_with_a_loop_may_become_rows() {
    let suite = |body: &str| {
        format!(
            "package cart\nfunc restores(t *testing.T, size int) {{
                for i, entry := range Restore(size) {{
                    if Compare(entry, Entry(i)) != 0 {{ t.Fatal(entry) }}
                }}
            }}\nfunc TestRestore(t *testing.T) {{\n{body}\n}}\n"
        )
    };
    let before = suite("restores(t, 2)\nrestores(t, 30)\nrestores(t, 400)");
    let table = |rows: &str| {
        let each = "t.Run(name(size), func(t *testing.T) { restores(t, size) })";
        suite(&format!(
            "for _, size := range []int{{{rows}}} {{ {each} }}"
        ))
    };
    let base = Base(CART.0, &before);
    base.becomes(&table("2, 30, 400"), &[]);
    base.becomes(&table("2, 30"), &[AssertionLost]);
}

#[test]
fn a_new_subtest_keeps_its_tests_assertion_although_another_test_had_the_same() {
    let check = "caught := Try(pass)\nassert.False(t, caught)";
    let file = |first: &str, second: &str| {
        format!(
            "package a\nfunc TestTry(t *testing.T) {{\n{first}\n}}
func TestAgain(t *testing.T) {{\nReset(till)\n{second}\n}}\n"
        )
    };
    let before = file(check, check);
    let subtest = format!("t.Run(\"passes\", func(t *testing.T) {{\n{check}\n}})");
    let base = Base("a_test.go", &before);
    base.becomes(&file("assert.False(t, Try(pass))", &subtest), &[]);
    base.becomes(&file("Try(pass)", &subtest), &[AssertionLost]);
}

#[test]
fn a_helper_with_type_arguments_is_followed() {
    let helper = "func builds[G any](t *testing.T, options ...Option) {\n_, err := Build[G](options...)\nrequire.NoError(t, err)\n}";
    for call in ["builds[Cart](t)", "builds[Cart](t, Strict())"] {
        let before = format!(
            "package a\n{helper}\nfunc TestCart(t *testing.T) {{\n{call}\nassert.Equal(t, 5, Total())\n}}\n"
        );
        Base("a_test.go", &before).edit(call, "", &[AssertionLost]);
    }
}
