//! Assertions that move into or out of helpers, wrappers, base classes, hooks and fixtures.

use hostcheck_shrink::Inert;
use hostcheck_shrink::SuiteChangeKind::{AssertionLost, Disarmed, RowLost, TestLost, Weakened};

use crate::support::{Base, comparison, losses, name};

const SCRIPT: Base = Base(
    "fare.test.js",
    "it('by day', () => { assert.equal(fare('noon'), 4); });
it('by night', () => { assert.equal(fare('midnight'), 6); });",
);

const CLASS: Base = Base(
    "test_fare.py",
    "class Bus(TestCase):
    def test_day(self):
        self.assertEqual(fare('noon'), 4)
        self.assertEqual(change(10), 6)
",
);

fn sentences(base: &Base<'_>, text: &str) -> Vec<String> {
    base.against(text)
        .changes()
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn a_wrapper_makes_the_assertion_of_each_test_that_it_builds() {
    let wrapped = Base(
        SCRIPT.0,
        "const costs = (hour, price) => () => { assert.equal(fare(hour), price); };
it('by day', costs('noon', 4));
it('by night', costs('midnight', 6));",
    );
    SCRIPT.becomes(wrapped.1, &[]);
    wrapped.becomes(SCRIPT.1, &[]);
    wrapped.edit("costs('noon', 4)", "() => {}", &[AssertionLost]);
    SCRIPT.becomes(
        &wrapped.with("assert.equal(fare(hour), price)", "assert.ok(fare(hour))"),
        &[Weakened, Weakened],
    );
}

#[test]
fn a_decorator_and_a_context_manager_are_wrappers() {
    let plain = Base(
        "test_a.py",
        "def test_day():\n    assert fare('noon') == 4\n",
    );
    let decorated = Base(
        plain.0,
        "def returns(price):\n    def wrap(body):\n        def run():\n            assert body() == price\n        return run\n    return wrap\n\n@returns(4)\ndef test_day():\n    return fare('noon')\n",
    );
    plain.becomes(decorated.1, &[]);
    decorated.edit("@returns(4)\n", "", &[AssertionLost]);
    let managed = Base(
        plain.0,
        "@contextmanager\ndef totals(price):\n    seen = []\n    yield seen\n    assert sum(seen) == price\n\ndef test_day():\n    with totals(4) as seen:\n        seen.append(fare('noon'))\n",
    );
    plain.becomes(managed.1, &[]);
    managed.edit("totals(4)", "nullcontext([])", &[AssertionLost]);
}

#[test]
fn a_method_is_the_one_that_the_class_inherits() {
    let steps = "class Idle:\n    def pays(self):\n        pass\n\nclass Steps:\n    def pays(self):\n        self.assertEqual(fare('noon'), 4)\n        self.assertEqual(change(10), 6)\n\nclass Bus(Steps, TestCase):\n    def test_day(self):\n        self.pays()\n";
    assert_eq!(CLASS.against(steps).changes(), []);
    CLASS.becomes(
        &steps.replace("Bus(Steps", "Bus(Idle"),
        &[AssertionLost, AssertionLost],
    );
    Base(CLASS.0, steps).becomes(
        &format!("{steps}    def pays(self):\n        pass\n"),
        &[AssertionLost],
    );
}

#[test]
fn a_test_runs_in_each_class_that_inherits_it() {
    let apart = format!("{}{}", CLASS.1, CLASS.1.replace("Bus", "Tram"));
    let shared = CLASS.with("Bus(TestCase)", "Fares")
        + "class Bus(Fares, TestCase):\n    pass\nclass Tram(Fares, TestCase):\n    pass\n";
    let (apart, shared) = (Base(CLASS.0, &apart), Base(CLASS.0, &shared));
    assert_eq!(apart.against(shared.1).changes(), []);
    assert_eq!(shared.against(apart.1).changes(), []);
    assert_eq!(
        sentences(&shared, &shared.with("Tram(Fares, ", "Tram(")),
        ["test \"Tram > test_day\" is gone"]
    );
    shared.edit("self.assertEqual(change(10), 6)", "", &[AssertionLost]);
    let renamed = shared.against(&shared.with("test_day", "test_noon"));
    let followed = renamed.follow(
        &[name("test_fare.py > Tram > test_day")],
        &[
            name("test_fare.py > Bus > test_noon"),
            name("test_fare.py > Tram > test_noon"),
        ],
    );
    assert_eq!(followed[0].after, [1]);
}

#[test]
fn a_function_may_declare_the_tests_of_several_groups() {
    let groups = |body: &str| {
        let group =
            |it| format!("describe('{it}', () => {{ before(() => board('{it}')); {body} }});\n");
        group("bus") + &group("tram")
    };
    let shared = format!(
        "function fares() {{ {} }}\n{}",
        SCRIPT.1,
        groups("fares();")
    );
    let apart = groups(SCRIPT.1);
    let (apart, shared) = (Base(SCRIPT.0, &apart), Base(SCRIPT.0, &shared));
    apart.becomes(shared.1, &[]);
    shared.becomes(apart.1, &[]);
    apart.becomes(&shared.with("fares();", ""), &[TestLost, TestLost]);
    shared.edit("fares();", "", &[AssertionLost]);
}

#[test]
fn a_hook_makes_its_assertion_for_the_tests_around_it_and_no_others() {
    let balanced = "assert.equal(till.debt(), 0);";
    let each = SCRIPT.1.replace("); }", &format!("); {balanced} }}"));
    let hook = format!("afterEach(() => {{ {balanced} }});");
    let hooked = format!("{hook}\n{}", SCRIPT.1);
    Base(SCRIPT.0, &each).becomes(&hooked, &[]);
    Base(SCRIPT.0, &hooked).becomes(&each, &[]);
    Base(SCRIPT.0, &hooked).edit(balanced, "", &[AssertionLost]);
    Base(SCRIPT.0, &each).becomes(
        &format!("describe('other', () => {{ {hook} }});\n{}", SCRIPT.1),
        &[AssertionLost, AssertionLost],
    );
}

#[test]
fn a_fixture_asserts_only_for_the_tests_that_ask_for_it() {
    let plain = Base(
        "test_a.py",
        "def test_day():\n    assert fare('noon') == 4\n    assert till.debt() == 0\n",
    );
    let asked = Base(
        plain.0,
        "@pytest.fixture\ndef balanced():\n    yield\n    assert till.debt() == 0\n\ndef test_day(balanced):\n    assert fare('noon') == 4\n",
    );
    let unasked = asked.with("(balanced)", "()");
    plain.becomes(asked.1, &[]);
    asked.becomes(plain.1, &[]);
    plain.becomes(&unasked, &[AssertionLost]);
    asked.becomes(&unasked, &[AssertionLost]);
    asked.edit("assert till.debt() == 0", "", &[AssertionLost]);
    plain.becomes(&unasked.replace("fixture", "fixture(autouse=True)"), &[]);
    plain.becomes(
        &unasked.replace("def test", "@pytest.mark.usefixtures('balanced')\ndef test"),
        &[],
    );
}

#[test]
fn the_parameters_of_a_fixture_are_rows_of_its_tests() {
    let apart = Base(
        "test_a.py",
        "def test_day():\n    assert fare('noon') == 4\ndef test_night():\n    assert fare('midnight') == 6\n",
    );
    let fixture = Base(
        apart.0,
        "@pytest.fixture(params=[('noon', 4), ('midnight', 6)])\ndef ride(request):\n    return request.param\n\ndef test_fare(ride):\n    assert fare(ride[0]) == ride[1]\n",
    );
    apart.becomes(fixture.1, &[]);
    fixture.becomes(apart.1, &[]);
    apart.becomes(&fixture.with(", ('midnight', 6)", ""), &[TestLost]);
    fixture.edit(", ('midnight', 6)", "", &[RowLost]);
}

const HELPED: Base = Base(
    "a.test.js",
    "function settled(till) { assert.equal(till.debt(), 0); assert.equal(till.state, 'shut'); }
it('by day', () => { settled(day()); });
it('by night', () => { settled(night()); });",
);

#[test]
fn one_edit_is_one_change_at_the_line_that_was_edited() {
    assert_eq!(
        sentences(&HELPED, &HELPED.with("assert.equal(till.debt(), 0);", "")),
        ["helper \"settled\" lost the assertion `assert.equal(till.debt(), 0)`"]
    );
    assert_eq!(
        sentences(&HELPED, &HELPED.with("settled(night());", "night();")),
        ["test \"by night\" lost the assertion `settled(night())`"]
    );
    assert_eq!(
        sentences(&HELPED, &HELPED.with("night()", "dusk()")),
        ["test \"by night\" rewrote `settled(night())` as `settled(dusk())`"]
    );
    HELPED.edit(
        "{ assert",
        "{ return; assert",
        &[Disarmed(Inert::Unreachable); 2],
    );
    HELPED.edit(
        "settled(day());",
        "if (false) settled(day());",
        &[Disarmed(Inert::Unreachable)],
    );
}

#[test]
fn a_helper_must_be_inlined_whole() {
    let inlined = |rest: &str| {
        HELPED.with(
            "settled(day());",
            &format!("const till = day(); assert.equal(till.debt(), 0); {rest}"),
        )
    };
    HELPED.becomes(&inlined("assert.equal(till.state, 'shut');"), &[]);
    assert_eq!(
        sentences(&HELPED, &inlined("")).last().unwrap(),
        "test \"by day\" lost the assertion `assert.equal(till.state, 'shut')`"
    );
}

#[test]
fn a_helper_may_move_to_a_file_that_is_read_or_to_one_that_is_not() {
    let (helper, tests) = HELPED.1.split_once('\n').unwrap();
    let before = [(HELPED.0, HELPED.1)];
    assert_eq!(
        comparison(&before, &[(HELPED.0, tests), ("support.js", helper)]).changes(),
        []
    );
    assert_eq!(comparison(&before, &[(HELPED.0, tests)]).changes(), []);
    let hollow = helper.replace("assert.equal(till.debt(), 0);", "");
    assert_eq!(
        losses(&before, &[(HELPED.0, tests), ("support.js", &hollow)]),
        [AssertionLost]
    );
}

#[test]
fn helpers_that_call_each_other_many_times_are_still_compared() {
    let helpers = (0..12).map(|n| {
        format!(
            "function step{n}() {{ assert.equal(at({n}), {n}); {} }}\n",
            format!("step{}();", (n + 1) % 12).repeat(30)
        )
    });
    let text = helpers.collect::<String>() + "it('walks', () => { step0(); });";
    let changed = Base("a.test.js", &text).against(&text.replace("assert.equal(at(11), 11);", ""));
    assert!(
        changed
            .changes()
            .iter()
            .any(|change| change.kind == AssertionLost && change.base.line == 12)
    );
}

#[test]
fn each_test_may_have_a_local_helper_of_the_same_name() {
    let test = |name: &str| {
        format!(
            "test('{name}', (t) => {{\n  const spy = (x) => t.is(x.{name}, 1);\n  send({{fetch: spy}});\n}});\n"
        )
    };
    let one = test("priority");

    Base("a.test.js", &one).becomes(&(test("priority") + &test("next")), &[]);
}

#[test]
fn a_test_may_be_split_into_calls_of_a_new_wrapper() {
    let base = Base(
        "a.test.js",
        "it('sums', () => {\n  assert.equal(sum([1, 8]), 9);\n  assert.equal(sum([]), 0);\n});\n",
    );
    let wrapper = "const yields = (wanted, compute) => () => assert.equal(compute(), wanted);\nit('sums', yields(9, () => sum([1, 8])));\n";

    base.becomes(
        &format!("{wrapper}it('is empty', yields(0, () => sum([])));\n"),
        &[],
    );
    base.becomes(wrapper, &[AssertionLost]);
}

#[test]
fn pieces_of_a_text_may_become_the_whole() {
    let base = Base(
        "test_a.py",
        "def test_page():\n    assert 'Title' in page()\n    assert 'Body' in page()\n",
    );
    let with = |check: &str| format!("def test_page():\n    assert {check}\n");

    base.becomes(&with("page() == 'Title and Body'"), &[]);
    base.becomes(&with("'Title and Body' in page()"), &[]);
    base.becomes(&with("'Title and more' in page()"), &[AssertionLost]);
}

#[test]
fn assertions_may_become_a_helper_that_says_yes_or_no() {
    let base = Base(
        "test_a.py",
        "def test_box():\n    assert box().width == 31\n    assert box().height == 47\n",
    );
    let with = |condition: &str| {
        format!(
            "def fits(it):\n    return {condition}\n\ndef test_box():\n    assert fits(box()) is True\n"
        )
    };

    base.becomes(&with("it.width == 31 and it.height == 47"), &[]);
    assert!(!base.against(&with("it.width == 31")).losses().is_empty());
}

#[test]
fn a_bare_name_is_not_the_method_of_that_name() {
    let base = Base(
        "tests/a.rs",
        "impl Drop for Guard { fn drop(&mut self) { assert!(self.open); } }\n#[test] fn frees() { let b = make(); assert!(b.ok()); drop(b); }",
    );

    base.becomes(&base.with("drop(b);", ""), &[]);
}

#[test]
fn a_test_may_be_split_into_larger_ones() {
    let test = |name: &str, good: &str| {
        format!("it('{name}', () => {{ accepts({{ rule: 'code', good: [{good}] }}); }});\n")
    };
    let before = test("reads codes", "'aa', 'bb', 'cc', 'dd'");
    let halves = [
        test("short", "'aa', 'bb', 'e', 'f', 'g', 'h'"),
        test("long", "'cc', 'dd', 'i', 'j', 'k', 'l'"),
    ];

    Base("a.test.js", &before).becomes(&halves.concat(), &[]);
    let others = halves
        .concat()
        .replace("'aa', 'bb', ", "")
        .replace("'cc', 'dd', ", "")
        .replace("accepts", "formats");
    Base("a.test.js", &before).becomes(&others, &[TestLost]);
}

#[test]
fn the_code_around_a_callback_does_not_stand_in_for_an_assertion_in_it() {
    let checks = "n := Count(2)\nif n != 2 { t.Error(n) }\nAdd(2, 3)\nif n != 3 { t.Error(n) }\n";
    let wrapper = "func onEach(t *testing.T, run func()) {
        for _, name := range names() {
            if err := Open(name); err != nil { t.Fatal(err) }
            run()
        }
    }";
    for around in [
        "onEach(t, func() { CHECKS })",
        "if err := View(func() { CHECKS }); err != nil { t.Fatal(err) }",
        "require.NoError(t, View(func() { CHECKS }))",
        "for _, c := range []row{{\"two\", func() { CHECKS }}} { c.run()\n assert.True(t, Ok())\n assert.Nil(t, Err()) }",
    ] {
        let body = around.replace("CHECKS", checks);
        let text =
            format!("package cart\n{wrapper}\nfunc TestCount(t *testing.T) {{\n{body}\n}}\n");
        let base = Base("cart_test.go", &text);
        base.edit("if n != 3 { t.Error(n) }", "", &[AssertionLost]);
        base.edit("Add(2, 3)", "Add(3, 2)", &[]);
    }
}
