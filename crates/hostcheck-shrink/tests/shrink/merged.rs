//! One check that says what several said, each beside the loss that looks like it.

use hostcheck_shrink::SuiteChangeKind::{AssertionLost, RowLost, TestLost};

use crate::support::Base;

#[test]
fn a_comparison_of_the_whole_covers_what_was_taken_from_it() {
    let parts = "line, ok := cart.Lines[\"tea\"]
if !ok { t.Fatal() }
if line.Price != 45 { t.Fatal() }
for _, tag := range cart.Tags { if tag != \"green\" { t.Fatal() } }";
    let before = format!(
        "package a\nfunc TestLoad(t *testing.T) {{\ncart := Load()\ntill := Open()\n{parts}\n}}\n"
    );
    let base = Base("a_test.go", &before);
    let whole = |subject: &str, tag: &str| {
        let want = format!("want := Cart{{Lines: Lines{{\"tea\": {{45}}}}, Tags: Tags{{{tag}}}}}");
        base.with(parts, &format!("{want}\nassert.Equal(t, want, {subject})"))
    };
    base.becomes(&whole("cart", "\"green\""), &[]);
    base.becomes(&whole("cart", ""), &[AssertionLost]);
    assert_eq!(base.against(&whole("till", "\"green\"")).losses().len(), 1);
}

#[test]
fn the_message_of_an_error_covers_its_fields() {
    let fields = "match add(9).unwrap_err() { Full { name, by } => { assert_eq!(name, \"tin\"); assert_eq!(by, \"g\"); } _ => panic!() }";
    let before = format!("#[test] fn overflows() {{ {fields} }}");
    let message = |text: &str| format!("assert_eq!(add(9).unwrap_err().to_string(), \"{text}\");");
    let base = Base("tests/a.rs", &before);
    base.edit(fields, &message("tin is over by g"), &[]);
    assert_eq!(
        base.against(&base.with(fields, &message("tin is over")))
            .losses()
            .len(),
        1
    );
}

#[test]
fn an_input_is_no_expected_value() {
    let cause = "assert_eq!(error.source().to_string(), \"inner\");";
    let before = format!(
        "#[test] fn wraps() {{ let error = wrap(\"inner\"); assert_eq!(error.to_string(), \"outer\"); {cause} }}"
    );
    let base = Base("tests/a.rs", &before);
    base.edit(cause, "", &[AssertionLost]);
    base.becomes(
        &base.with(cause, "").replace("outer", "around"),
        &[AssertionLost],
    );
}

#[test]
fn catching_an_error_covers_its_text_but_not_a_count() {
    let before = |check: &str| {
        format!(
            "def test_full():\n    with pytest.raises(Full) as caught:\n        add(9)\n    assert {check}\n"
        )
    };
    let after = "def test_full():\n    text = 'no room'\n    with pytest.raises(Full, match=text):\n        add(9)\n";
    for (check, lost) in [
        ("str(caught.value).startswith('no room left')", &[][..]),
        ("len(caught.value.items) == 2", &[AssertionLost]),
        ("size() == limit", &[AssertionLost]),
    ] {
        Base("test_a.py", &before(check)).becomes(after, lost);
    }
}

#[test]
fn a_test_may_become_one_row_of_a_table_that_compares_the_whole() {
    let table = |rows: &str, compared: &str| {
        format!(
            "def test_split():\n    for text, want in [('a', ['a']), {rows}]:\n        got = split(text){compared}\n        assert got == want\n"
        )
    };
    let test = "def test_dashes():\n    got = split('x-y')\n    assert got.first == 'x'\n    assert got.last == 'y'\n    assert len(got) == 2\n";
    let row = "('x-y', ['x', 'y'])";
    Base("test_a.py", &(table("", "") + test)).becomes(&table(row, ""), &[]);
    Base("test_a.py", &(table("", ".first") + test)).becomes(&table(row, ".first"), &[TestLost]);
}

#[test]
fn loops_and_tests_over_one_table_may_merge() {
    let over = |cases: &str, checks: &str| format!("    for n in {cases}:\n        {checks}\n");
    let test = |loops: String| format!("def test_even():\n    cases = [2, 14]\n{loops}");
    let (even, whole) = ("assert even(n)", "assert half(n) * 2 == n");
    let before = test(over("cases", even) + &over("cases", whole));
    let base = Base("test_a.py", &before);
    base.becomes(&test(over("cases", &format!("{even}; {whole}"))), &[]);
    let fewer = test(over("cases", even) + &over("cases[:1]", whole));
    base.becomes(&fewer, &[RowLost, RowLost]);
}

#[test]
fn a_table_may_move_to_the_class_around_its_tests() {
    let table = |rows: &str| format!("@pytest.mark.parametrize('n', [{rows}])\n");
    let test = |name: &str| format!("def test_{name}(n): assert {name}(n) == n\n");
    let before = [table("2, 14"), test("floor"), table("2, 14"), test("ceil")].concat();
    let class = |rows: &str| {
        format!(
            "{}class TestWhole:\n    {}    {}",
            table(rows),
            test("floor"),
            test("ceil")
        )
    };
    Base("test_a.py", &before).becomes(&class("2, 14"), &[]);
    Base("test_a.py", &before).becomes(&class("2"), &[RowLost, RowLost]);
}

#[test]
fn a_range_covers_both_of_its_bounds() {
    let bounds = "assert!(n >= 3u8 && n < 42u8);";
    let before = format!("#[test] fn rolls() {{ let n = roll(3, 42); {bounds} }}");
    let base = Base("tests/a.rs", &before);
    base.edit(bounds, "assert!((3..42).contains(&n));", &[]);
    base.edit(bounds, "assert!((3..).contains(&n));", &[AssertionLost]);
}

#[test]
fn the_words_of_a_helper_make_no_two_of_its_calls_one() {
    let helper = "function same(got, want) { assert.deepEqual(plain(got), plain(want)); }\n";
    let test = |body: &str| format!("{helper}it('loads', () => {{ {body} }});");
    let before = test("same(status, 200); same(body, empty);");
    Base("a.test.js", &before).becomes(&test("same(reply.status, 200);"), &[AssertionLost]);
}

#[test]
fn a_new_expected_value_covers_nothing_that_the_old_one_did_not() {
    let test = |lines: &str| {
        format!(
            "def test_it():\n    v = make(3)\n    {}\n",
            lines.replace("; ", "\n    ")
        )
    };
    for (before, after) in [
        ("assert v == '3.'; assert parse(v) == 3", "assert v == '3,'"),
        (
            "assert str(v) == '1.2'; assert v.is_stable()",
            "assert str(v) == '1.2.0'",
        ),
        (
            "assert v == ['a']; assert len(v.errors) == 0",
            "assert v == ['b']",
        ),
        (
            "assert v.count == 1; assert v.total == 10",
            "assert v == R(total=10)",
        ),
        (
            "assert v.total == 10; assert v.is_open",
            "assert v == R(total=10)",
        ),
        (
            "assert v.total == 7; v.total = 5; assert len(v) == 2",
            "assert v == R(total=7); v.total = 5",
        ),
    ] {
        Base("test_a.py", &test(before)).becomes(&test(after), &[AssertionLost]);
    }
    let looked_up = test("assert v.get('a') == 1; assert v.get('b') == 2");
    Base("test_a.py", &looked_up).becomes(&test("assert v == dict(a=1, b=2)"), &[]);
}

#[test]
fn a_matcher_a_snapshot_or_a_length_is_not_the_whole() {
    let parts = "expect(r.n).toBe(3); expect(r.length).toBe(2);";
    let before = format!("it('loads', () => {{ const r = load(); {parts} }});");
    let base = Base("a.test.js", &before);
    base.edit(parts, "expect(r).toEqual({ n: 3, length: 2 });", &[]);
    for loose in [
        "toEqual(expect.objectContaining({ n: 3 }))",
        "toMatchSnapshot()",
        "toHaveLength(2)",
    ] {
        let after = base.with(parts, &format!("expect(r).{loose};"));
        assert_eq!(base.against(&after).losses().len(), 1, "{loose}");
    }
}

#[test]
fn catching_an_error_covers_no_other_check_of_it() {
    let test = |body: &str| {
        format!("package a\nfunc TestAdd(t *testing.T) {{\nerr := Add(9)\n{body}\n}}\n")
    };
    let after = test("assert.EqualError(t, err, \"bad input\")");
    for other in [
        "assert.True(t, IsRetryable(err))",
        "assert.Empty(t, stderr.String())",
    ] {
        let before = test(&format!("assert.EqualError(t, err, \"bad\")\n{other}"));
        Base("a_test.go", &before).becomes(&after, &[AssertionLost]);
    }
}

#[test]
fn a_row_does_not_stand_for_a_call_with_other_options() {
    let table = |row: &str| {
        format!(
            "def test_split():\n    for text, want in [('a', ['a']), {row}]:\n        got = split(text)\n        assert got == want\n"
        )
    };
    for (option, check) in [
        (", strict=True", "got[1] == 'y'"),
        ("", "got.frozen"),
        ("", "is_lazy(got)"),
    ] {
        let test = format!(
            "def test_dashes():\n    got = split('x-y'{option})\n    assert got[0] == 'x'\n    assert {check}\n"
        );
        let comparison =
            Base("test_a.py", &(table("") + &test)).against(&table("('x-y', ['x', 'y'])"));
        assert_eq!(comparison.losses().len(), 1, "{option}{check}");
    }
}
