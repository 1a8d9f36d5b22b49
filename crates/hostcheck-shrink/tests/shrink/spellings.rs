//! Less common ways to write an assertion or a test.

use hostcheck_shrink::SuiteChangeKind::{AssertionLost, TestLost, Weakened};

use crate::support::Base;

fn go(body: &str) -> String {
    format!("package a\nfunc TestTotal(t *testing.T) {{\nopen()\n{body}\n}}\n")
}

#[test]
fn a_matcher_in_go_is_an_assertion() {
    let plain = go("assert.Equal(t, 5, Total())");
    for (exact, vague) in [
        ("So(Total(), ShouldEqual, 5)", "So(Total(), ShouldNotBeNil)"),
        (
            "c.Assert(Total(), check.Equals, 5)",
            "c.Assert(Total(), NotNil)",
        ),
        (
            "qt.Assert(t, Total(), qt.Equals, 5)",
            "qt.Assert(t, Total(), qt.Not(qt.IsNil))",
        ),
        (
            "g.Expect(Total()).To(Equal(5))",
            "g.Expect(Total()).NotTo(BeNil())",
        ),
    ] {
        let before = go(exact);
        let base = Base("a_test.go", &before);
        base.becomes(&plain, &[]);
        base.edit(exact, vague, &[Weakened]);
        base.edit(exact, "Total()", &[AssertionLost]);
    }
}

#[test]
fn a_failure_after_an_early_return_asserts_the_condition() {
    let helper = |body: &str| {
        go("same(t, Total(), 5)")
            + &format!("func same(t *testing.T, got, want int) {{\n{body}\n}}\n")
    };
    let early = helper("if got == want {\nreturn\n}\nt.Errorf(\"wrong\")");
    let base = Base("a_test.go", &early);
    base.becomes(&helper("if got != want {\nt.Errorf(\"wrong\")\n}"), &[]);
    base.edit("got == want", "got != 0", &[Weakened]);
}

#[test]
fn a_struct_that_is_filled_in_is_not_its_own_answer() {
    let before =
        go("got := Cart{}\nwant := Cart{Size: 0}\nerr := Decode(&got)\nassert.Equal(t, want, got)");
    let base = Base("a_test.go", &before);
    base.edit("Size: 0", "", &[]);
    base.edit("Cart{Size: 0}", "got", &[Weakened]);
}

#[test]
fn a_subtest_may_call_its_handle_anything() {
    let before = "test('adds', (t) => { t.test('small', (inner) => { inner.equal(add(1, 2), 3); inner.equal(add(0, 0), 0); }); });";
    let base = Base("a.test.js", before);
    base.becomes(&before.replace("inner", "st"), &[]);
    base.edit("inner.equal(add(0, 0), 0);", "", &[AssertionLost]);
}

#[test]
fn handing_on_done_checks_the_error() {
    let ends = ".end((err) => { assert.ifError(err); done(); })";
    let before = format!("it('greets', (done) => {{ request(app).get('/').expect(200){ends}; }});");
    let base = Base("a.test.js", &before);
    base.edit(ends, ".end(done)", &[]);
    base.edit(ends, ".on('error', done).end(done)", &[]);
    base.edit(ends, ".end(() => done())", &[AssertionLost]);
}

#[test]
fn a_method_of_the_test_codes_own_class_is_no_mock() {
    let test = "it('sends', () => { const res = new Reply(); send(res); assert.equal(res.header('a'), 'b'); });";
    let method = "Reply.prototype.header = function (name) { return this.all[name]; };";
    let own = format!("function Reply() {{}}\n{test}");
    Base("a.test.js", &own).becomes(&format!("{own}\n{method}"), &[]);
    Base("a.test.js", test).becomes(&format!("{method}\n{test}"), &[Weakened]);
}

#[test]
fn a_local_function_hides_a_method_of_its_name() {
    let before = "class TestBell(TestCase):\n    def test_rings(self):\n        def heard(n):\n            assert n == 3\n        ring(heard)\n";
    let method = "    def heard(self, n):\n        pass\n";
    Base("test_a.py", before).becomes(&format!("{before}{method}"), &[]);
}

#[test]
fn a_macro_that_wraps_quickcheck_holds_tests() {
    let before = "quickcheck! { fn twice(n: u8) -> bool { double(n) == n + n } }";
    let base = Base("tests/a.rs", before);
    base.edit("quickcheck!", "quickcheck_briefly!", &[]);
    base.edit("quickcheck!", "nothing!", &[TestLost]);
}

#[test]
fn a_doctest_that_had_to_fail_may_say_how() {
    let before = "/// ```rust,should_fail\n/// open(0);\n/// ```\npub fn open(n: u8) {}\n";
    Base("src/lib.rs", before).edit("should_fail", "compile_fail", &[]);
}

#[test]
fn testify_may_be_bound_to_a_test_or_a_suite() {
    let plain = go("assert.Equal(t, 5, Total())\nassert.Contains(t, Names(), \"tea\")");
    let calls = "r.Equal(5, Total())\nr.Contains(Names(), \"tea\")";
    for text in [
        go(&format!("r := require.New(t)\n{calls}")),
        go(&format!("r := s.Require()\n{calls}")),
        go(calls).replace("func ", "func (r *Carts) "),
        go(calls).replace(
            "\nfunc",
            "\nimport r \"github.com/stretchr/testify/require\"\nfunc",
        ),
    ] {
        Base("a_test.go", &plain).becomes(&text, &[]);
        Base("a_test.go", &text).edit("r.Contains(Names(), \"tea\")", "", &[AssertionLost]);
    }
    let other = go(&format!("r := ring.New(t)\n{calls}"));
    Base("a_test.go", &plain).becomes(&other, &[AssertionLost, AssertionLost]);
}

#[test]
fn taps_assertions_may_be_taken_apart_or_planned() {
    let checks = "t.equal(add(1, 2), 3); t.same(pair(), [1, 2]);";
    let plain = format!("test('adds', (t) => {{ {checks} }});");
    for text in [
        plain.replace("(t)", "({ equal, same })").replace("t.", ""),
        plain
            .replace("t.", "plan.")
            .replacen("plan.", "const plan = tspl(t); plan.", 1),
    ] {
        Base("a.test.js", &plain).becomes(&text, &[]);
        let fewer = text.replace("same(pair(), [1, 2])", "end()");
        Base("a.test.js", &text).becomes(&fewer, &[AssertionLost]);
    }
}

#[test]
fn a_helper_that_only_guards_setup_may_go_with_it() {
    for (call, lost) in [("os.Open", &[][..]), ("cart.Open", &[AssertionLost])] {
        let opens = format!("file, err := {call}(\"a\")\nassertNil(t, err)");
        let before = go(&format!("{opens}\nassert.Equal(t, 5, Total())"));
        Base("a_test.go", &before).edit(&opens, "", lost);
    }
}

#[test]
fn a_benchmark_has_no_subtests() {
    let before = go("b.Run(\"small\", func(b *testing.B) {\nassert.Equal(b, 5, Total())\n})");
    let check = "assert.Equal(b, 5, Total())";
    Base("a_test.go", &before).edit(check, "", &[AssertionLost]);
    Base("a_test.go", &before.replace("TestTotal", "BenchmarkTotal")).edit(check, "", &[]);
}

#[test]
fn waiting_for_a_callback_does_not_replace_an_assertion_in_it() {
    let script = "test('posts', async (t) => { await post({ body: 'tea', seen: (sent) => { t.is(sent.method, 'POST'); t.is(sent.body, 'tea'); } }); });";
    Base("a.test.js", script).edit("t.is(sent.body, 'tea');", "", &[AssertionLost]);
    let rust = "#[test] fn sends() { spawn(|| { let n = send(3); assert_eq!(n, 3); }).join().unwrap(); assert!(sent()); }";
    Base("tests/a.rs", rust).edit("assert_eq!(n, 3);", "", &[AssertionLost]);
}

#[test]
fn closing_is_setup_only_for_what_the_standard_library_opened() {
    let check = "if err := till.Close(); err != nil {\nt.Fatal(err)\n}";
    for (call, lost) in [("os.Open", &[][..]), ("NewTill", &[AssertionLost])] {
        let before = go(&format!(
            "till, _ := {call}(\"a\")\n{check}\nassert.Equal(t, 5, Total())"
        ));
        Base("a_test.go", &before).edit(check, "till.Close()", lost);
    }
}

#[test]
fn a_comparison_with_a_flag_is_the_condition_itself() {
    let before = "#[test] fn fills() { assert_eq!(cart().is_empty(), false); }";
    Base("tests/a.rs", before).edit(
        "assert_eq!(cart().is_empty(), false)",
        "assert!(!cart().is_empty())",
        &[],
    );
    let helper = "func same(t *testing.T, got, want any) { if got != want { t.Fail() } }\n";
    for (call, plain, lost) in [
        ("same(t, ready, true)", "assert.True(t, ready)", &[][..]),
        ("same(t, err, nil)", "assert.NoError(t, err)", &[]),
        ("same(t, ready, want)", "assert.True(t, ready)", &[Weakened]),
    ] {
        Base("a_test.go", &(go(call) + helper)).edit(call, plain, lost);
    }
}

#[test]
fn a_function_that_compares_may_be_the_one_under_test() {
    let check = "assert.ok(kit.deepEqual([1], [1]));";
    let before = format!("it('compares', () => {{ assert.ok(kit.ready); {check} }});");
    Base("a.test.js", &before).edit(check, "", &[AssertionLost]);
}

#[test]
fn a_method_may_be_named_in_quotes() {
    let before = "test('is full', (t) => { t.throws(() => add(9), Full); t.end(); });";
    let base = Base("a.test.js", before);
    base.edit("t.throws", "t['throws']", &[]);
    base.edit("t.throws", "t['comment']", &[AssertionLost]);
}

#[test]
fn testify_may_be_handed_to_a_helper() {
    let plain = go("assert.Equal(t, 5, Total())");
    let handed =
        go("sums(assert.New(t))") + "func sums(a *assert.Assertions) { a.Equal(5, Total()) }\n";
    Base("a_test.go", &plain).becomes(&handed, &[]);
    Base("a_test.go", &handed).edit("a.Equal(5, Total())", "", &[AssertionLost]);
}

#[test]
fn a_type_or_a_length_of_zero_says_more_than_that_a_value_is_there() {
    for (exact, vague) in [
        ("isinstance(cart, Cart)", "cart is not None"),
        ("len(cart) == 0", "len(cart) is not None"),
    ] {
        let before = format!("def test_cart():\n    assert {exact}\n");
        Base("test_a.py", &before).edit(exact, vague, &[Weakened]);
    }
}

#[test]
fn a_script_may_return_before_its_assertions() {
    let before = "const t = require('tap');\nt.equal(add(1, 2), 3);\n";
    let comparison =
        Base("a.test.js", before).against(&before.replace("t.equal", "return;\nt.equal"));
    assert_eq!(comparison.losses().len(), 1);
}

#[test]
fn a_skip_that_a_handler_sets_up_is_conditional() {
    let test = "def test_draws():\n    assert draw() == 3\n";
    for (name, decorator) in [("needs_ink", "@needs_ink\n"), ("pytestmark", "")] {
        let skip = format!("{name} = pytest.mark.skip('no ink')\n");
        let base = Base("test_a.py", test);
        let tried = format!("try:\n    import ink\nexcept ImportError:\n    {skip}");
        base.becomes(&format!("{tried}{decorator}{test}"), &[]);
        let always = base.against(&format!("{skip}{decorator}{test}"));
        assert_eq!(always.losses().len(), 1, "{name}");
    }
}

#[test]
fn an_assertion_in_a_macro_can_be_disarmed_too() {
    let check = "assert_eq!(twice($n), $want);";
    let before = format!(
        "macro_rules! doubles {{ ($n:expr, $want:expr) => {{ {check} }}; }}\n#[test] fn small() {{ doubles!(2, 4); }}"
    );
    let base = Base("tests/a.rs", &before);
    for disarmed in [
        format!("return; {check}"),
        format!("if false {{ {check} }}"),
    ] {
        assert_eq!(
            base.against(&base.with(check, &disarmed)).losses().len(),
            1,
            "{disarmed}"
        );
    }
    base.edit(check, "let got = twice($n); assert_eq!(got, $want);", &[]);
}

#[test]
fn a_comparison_of_tuples_is_one_assertion_for_each_item() {
    let python = |body: &str| format!("def test_line():\n    line = first()\n    {body}\n");
    let apart = python("assert line.name == 'tea'\n    assert line.price == 5");
    let joined = python("assert (line.name, line.price) == ('tea', 5)");
    Base("test_a.py", &apart).becomes(&joined, &[]);
    Base("test_a.py", &joined).becomes(&apart, &[]);
    Base("test_a.py", &joined).becomes(&python("assert line.name == 'tea'"), &[AssertionLost]);

    Base("test_a.py", &joined).becomes(&python("assert line == Line('tea', 5)"), &[]);
    let labelled = python("assert (line, price(line)) == (line, 5)");
    Base("test_a.py", &labelled).becomes(&python("assert price(line) == 5, line"), &[]);

    let rust = "#[test]\nfn line() { assert_eq!((name(), price(), tax()), (\"tea\", 5, 1)); }\n";
    let base = Base("tests/a.rs", rust);
    base.edit(
        ", tax()), (\"tea\", 5, 1)",
        "), (\"tea\", 5)",
        &[AssertionLost],
    );
}

#[test]
fn a_relation_that_is_handed_the_test_is_an_assertion() {
    let test = |check: &str| format!("test('label', (t) => {{ print(); {check} }});\n");
    let (own, imported) = (
        test("t.match(label(), 'tea');"),
        test("match(label(), 'tea', t);"),
    );
    Base("a.test.js", &own).becomes(&imported, &[]);
    Base("a.test.js", &imported).becomes(&test(""), &[AssertionLost]);
    Base("a.test.js", &own).becomes(&test("match(label(), 'tea');"), &[AssertionLost]);
}

#[test]
fn an_operand_may_move_into_a_variable_of_a_test_that_was_split_off() {
    let setup = "    shelf = stock('tea', 'jam', 'rye')\n";
    let count = format!("def test_shelf():\n{setup}    assert count(shelf) == 3\n");
    let before = format!("{count}    assert next(shelf) is not None\n");
    let split = |value: &str| {
        format!(
            "{count}def test_first():\n{setup}    item = {value}\n    assert item is not None\n"
        )
    };
    let base = Base("test_a.py", &before);
    base.becomes(&split("next(shelf)"), &[]);
    base.becomes(&split("object()"), &[AssertionLost]);
}

#[test]
fn a_helper_with_a_type_argument_is_no_type_test() {
    let checks = "expect(res.status).toBe(200); expect(res.body).toBe('tea');";
    let test = |body: &str| format!("it('gets', () => {{ const res = get(); {body} }});");
    let helper = format!("function expectOk<T>(res: T) {{ {checks} }}\n");
    Base("a.test.ts", &test(checks)).becomes(&(helper + &test("expectOk<Cart>(res);")), &[]);
}

#[test]
fn a_type_test_says_the_same_in_each_library() {
    let before = "expectType<Cart>(open());\nexpectType<string | null>(open().owner);\nexpectNotType<any>(close());";
    let after = "expect(open()).type.toBe<Cart>();\nexpect(open().owner).type.toBe<string | null>();\nexpect(close()).type.not.toBe<any>();";
    let base = Base("a.test.ts", before);
    base.becomes(after, &[]);
    base.becomes(
        &after.replace("expect(open()).type.toBe<Cart>();", ""),
        &[AssertionLost],
    );
    base.edit("expectType<Cart>(open());", "open();", &[AssertionLost]);
    base.edit("expectType<Cart>", "expectNotType<never>", &[Weakened]);
}
