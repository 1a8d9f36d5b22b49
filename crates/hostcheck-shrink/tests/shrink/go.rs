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
