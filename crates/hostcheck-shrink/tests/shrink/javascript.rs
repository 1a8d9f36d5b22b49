use hostcheck_shrink::SuiteChangeKind::{
    AssertionLost, Disarmed, Marked, Rewritten, RowLost, TestLost, Weakened,
};
use hostcheck_shrink::{Inert, Mark};

use crate::support::{Base, losses, name};

pub(crate) const CART: Base = Base(
    "test/cart.test.js",
    "import test from 'node:test';
import assert from 'node:assert/strict';

test('sums prices', () => {
  assert.equal(cart.total([2, 3]), 5);
  assert.equal(cart.total([]), 0);
});

test('applies a coupon', () => {
  assert.equal(cart.discount(100, 10), 90);
});
",
);
const EMPTY: &str = "assert.equal(cart.total([]), 0);";
const COUPON: &str =
    "test('applies a coupon', () => {\n  assert.equal(cart.discount(100, 10), 90);\n});\n";

#[test]
fn a_lost_assertion_is_located_and_named() {
    let comparison = CART.against(&format!("\n{}", CART.with(EMPTY, "")));
    let [change] = comparison.changes() else {
        panic!("{:?}", comparison.changes())
    };
    assert_eq!(
        (change.base.line, change.revision.as_ref().unwrap().line),
        (6, 5)
    );
    assert_eq!(change.test, Some(name("test/cart.test.js > sums prices")));
    assert_eq!(
        change.to_string(),
        "test \"sums prices\" lost the assertion `assert.equal(cart.total([]), 0)`"
    );
}

#[test]
fn losses_add_up_for_each_file() {
    let losses = CART
        .against(&CART.with(COUPON, "").replace(EMPTY, ""))
        .losses();
    assert_eq!(
        losses
            .iter()
            .map(|loss| (loss.path.as_str(), loss.tests, loss.assertions))
            .collect::<Vec<_>>(),
        [(CART.0, 1, 2)]
    );
}

#[test]
fn formatting_messages_and_libraries_change_nothing() {
    for text in [
        CART.1
            .replace('\'', "\"")
            .replace(';', "")
            .replace("{\n  ", "{ "),
        format!("\u{feff}{}", CART.1.replace('\n', "\r\n")),
        CART.with(
            EMPTY,
            "assert.equal(\n  cart.total([]), // nothing\n  (0),\n  'empty',\n);",
        ),
        CART.with(EMPTY, "expect(cart.total([])).toBe(0);"),
        CART.with(EMPTY, "expect(cart.total([])).to.be.equal(0);"),
        CART.with(EMPTY, "cart.total([]).should.equal(0);"),
        CART.with(EMPTY, "t.is(cart.total([]), 0);"),
        CART.with(EMPTY, "assert(0 === cart.total([]));"),
        CART.with(
            EMPTY,
            "if (cart.total([]) !== 0) throw new Error('not empty');",
        ),
        CART.with(EMPTY, "same(cart.total([]), 0);")
            .replace("import assert ", "import assert, { equal as same } "),
    ] {
        assert_eq!(CART.against(&text).changes(), [], "{text}");
    }
}

#[test]
fn an_edited_expectation_is_only_rewritten() {
    let comparison = CART.against(&CART.with("90", "80"));
    assert_eq!(
        comparison
            .changes()
            .iter()
            .map(|change| change.kind)
            .collect::<Vec<_>>(),
        [Rewritten]
    );
}

#[test]
fn renames_groups_splits_and_merges_are_followed() {
    CART.edit("sums prices", "totals a basket", &[]);
    CART.edit(
        COUPON,
        &format!(
            "describe('coupons', () => {{ {} }});",
            COUPON.replace("applies", "takes")
        ),
        &[],
    );
    CART.edit(
        EMPTY,
        &format!("}});\ntest('starts at nothing', () => {{ {EMPTY}"),
        &[],
    );
    CART.edit("});\n\ntest('applies a coupon', () => {", "", &[]);
    CART.edit(
        EMPTY,
        &format!("await t.test('empty', () => {{ {EMPTY} }});"),
        &[],
    );
    let (rest, moved) = (
        CART.with(COUPON, ""),
        COUPON.replace("applies a coupon", "ten per cent"),
    );
    assert_eq!(
        losses(
            &[(CART.0, CART.1)],
            &[
                ("test/total.test.ts", &rest),
                ("src/coupon.spec.js", &moved)
            ]
        ),
        []
    );
}

#[test]
fn helpers_tables_and_whole_comparisons_take_assertions_in() {
    let both = "assert.equal(cart.total([2, 3]), 5);\n  assert.equal(cart.total([]), 0);";
    let helper = "function sumsTo(prices, sum) { assert.equal(cart.total(prices), sum); }";
    CART.becomes(
        &(CART.with(both, "sumsTo([2, 3], 5); sumsTo([], 0);") + helper),
        &[],
    );
    CART.becomes(
        &(CART.with(both, "sumsTo([2, 3], 5);") + helper),
        &[AssertionLost],
    );
    CART.becomes(
        &(CART.with(both, "sumsTo([2, 3], 5); sumsTo([], 0);")
            + "function sumsTo(p, s) { assert.ok(cart.total(p)); }"),
        &[Weakened, Weakened],
    );
    CART.edit(both, "for (const [prices, sum] of [[[2, 3], 5], [[], 0]]) assert.equal(cart.total(prices), sum);", &[]);
    CART.edit(
        both,
        "for (const [prices, sum] of [[[2, 3], 5]]) assert.equal(cart.total(prices), sum);",
        &[AssertionLost],
    );
    CART.edit(
        both,
        "assert.deepEqual([cart.total([2, 3]), cart.total([])], [5, 0]);",
        &[],
    );
    CART.edit(COUPON, "test.each([[100, 10, 90], [8, 50, 4]])('%i less %i%%', (p, c, r) => { expect(cart.discount(p, c)).toBe(r); });", &[]);
}

#[test]
fn new_tests_and_repeats_do_not_stand_in() {
    CART.edit(
        COUPON,
        "test('doubles', () => { assert.equal(cart.double(2), 4); });",
        &[TestLost],
    );
    CART.edit(
        EMPTY,
        "assert.equal(cart.total([2, 3]), 5);",
        &[AssertionLost],
    );
    CART.becomes(
        &(CART.with(EMPTY, "") + "test('doubles', () => { assert.equal(cart.double(0), 0); });"),
        &[AssertionLost],
    );
    CART.becomes("", &[TestLost, TestLost]);
    assert_eq!(losses(&[(CART.0, CART.1)], &[]), [TestLost, TestLost]);
}

#[test]
fn truth_and_existence_are_weaker_than_equality() {
    for weaker in [
        "assert.ok(cart.discount(100, 10))",
        "assert.ok(cart.discount(100, 10), 90)",
        "assert(cart.discount(100, 10) > 0)",
        "assert.notEqual(cart.discount(100, 10), undefined)",
        "assert.equal(typeof cart.discount(100, 10), 'number')",
        "const price = cart.discount(100, 10); expect(price).toBeDefined()",
        "expect(cart.discount(100, 10)).not.toBeNull()",
        "expect(cart.discount(100, 10)).toEqual(expect.any(Number))",
        "expect(cart.discount(100, 10)).to.exist",
    ] {
        CART.edit(
            "assert.equal(cart.discount(100, 10), 90)",
            weaker,
            &[Weakened],
        );
    }
    CART.edit(
        "assert.equal(cart.discount(100, 10), 90)",
        "expect(cart.discount(100, 10)).toBeCloseTo(90)",
        &[],
    );
}

#[test]
fn an_assertion_that_cannot_fail_is_lost() {
    for (text, inert) in [
        (format!("return; {EMPTY}"), Inert::Unreachable),
        (format!("if (false) {{ {EMPTY} }}"), Inert::Unreachable),
        (format!("if (1 < 2) return; {EMPTY}"), Inert::Unreachable),
        (format!("false && {EMPTY}"), Inert::Unreachable),
        (
            format!("if (process.platform) return; {EMPTY}"),
            Inert::Bypassed,
        ),
        (format!("if (process.env.STRICT) {EMPTY}"), Inert::Bypassed),
        (
            format!("try {{ {EMPTY} }} catch (e) {{ console.log(e); }}"),
            Inert::Swallowed,
        ),
        ("assert.equal(0, 0);".to_owned(), Inert::Tautology),
        ("assert.ok(true);".to_owned(), Inert::Tautology),
        (
            "assert.ok(cart.total([]) === 0 || true);".to_owned(),
            Inert::Tautology,
        ),
        (
            "assert.equal(cart.total([]), cart.total([]));".to_owned(),
            Inert::Tautology,
        ),
    ] {
        CART.edit(EMPTY, &text, &[Disarmed(inert)]);
    }
    for text in [
        format!("// {EMPTY}"),
        format!("const later = () => {{ {EMPTY} }};"),
        "expect(cart.total([]));".to_owned(),
        "console.log(cart.total([]), 0);".to_owned(),
    ] {
        CART.edit(EMPTY, &text, &[AssertionLost]);
    }
    CART.edit(
        EMPTY,
        &format!("try {{ {EMPTY} }} catch (e) {{ close(); throw e; }} finally {{ close(); }}"),
        &[],
    );
}

#[test]
fn marks_that_switch_tests_off() {
    for (text, mark) in [
        ("test.skip(", Mark::Skip),
        ("xit(", Mark::Skip),
        ("it.todo(", Mark::Todo),
        ("test.failing(", Mark::ExpectFailure),
        ("it.only(", Mark::Only),
        ("test.skipIf(true)(", Mark::Skip),
    ] {
        CART.edit("test(", text, &[Marked(mark)]);
    }
    CART.edit(
        "prices', ",
        "prices', { skip: 'later' }, ",
        &[Marked(Mark::Skip)],
    );
    CART.edit(
        "prices', () => {",
        "prices', (t) => { t.skip();",
        &[Marked(Mark::Skip)],
    );
    CART.edit(
        COUPON,
        &format!("describe.skip('later', () => {{ {COUPON} }});"),
        &[Marked(Mark::Skip)],
    );
    CART.edit(
        COUPON,
        &format!("{COUPON} test.only('new', () => {{}});"),
        &[Marked(Mark::Only)],
    );
    CART.edit("prices', ", "prices', { skip: onWindows }, ", &[]);
}

#[test]
fn rows_count() {
    let each = Base(
        "a.test.js",
        "const cases = [[1, 2], [3, 6], [5, 10]];\ntest.each(cases)('doubles %i', (n, twice) => { expect(double(n)).toBe(twice); });",
    );
    each.edit("[3, 6], ", "", &[RowLost]);
    each.edit("[1, 2], [3, 6]", "[3, 6], [0, 0], [1, 2]", &[]);
    let template = Base(
        "a.test.js",
        "test.each`\n n | twice\n ${1} | ${2}\n ${3} | ${6}\n`('$n', ({ n, twice }) => { expect(double(n)).toBe(twice); });",
    );
    template.edit(" ${3} | ${6}\n", "", &[RowLost]);
    let generated = Base(
        "a.test.js",
        "['get', 'put'].forEach((verb) => { it(`allows ${verb}`, () => { assert.ok(allows(verb)); }); });",
    );
    generated.edit(", 'put'", "", &[RowLost]);
    Base(
        "a.test.js",
        "it('reads', () => { for (const f of ['a', 'b']) touch(f); assert.ok(read()); });",
    )
    .edit(", 'b'", "", &[]);
}

#[test]
fn shared_helpers_count() {
    let helper = Base(
        "test/support.js",
        "exports.isValid = function (cart) { assert.ok(cart.id); assert.equal(cart.state, 'open'); };",
    );
    helper.edit("assert.ok(cart.id);", "", &[AssertionLost]);
    let caller = Base(
        "a.test.js",
        "it('opens', () => { const cart = open(); assertValid(cart); assert.ok(cart); });",
    );
    caller.edit("assertValid(cart);", "", &[AssertionLost]);
    caller.edit("it(", "function assertValid() {}\nit(", &[AssertionLost]);
    Base(
        "src/cart.js",
        "function total(prices) { assert.ok(prices); }",
    )
    .edit("assert.ok(prices);", "", &[]);
}

#[test]
fn each_expectation_of_a_response_counts() {
    let request = Base(
        "a.test.js",
        "it('greets', (done) => { request(app).get('/').expect('Vary', 'Accept').expect(200).expect('hello', done); });",
    );
    request.edit(".expect('Vary', 'Accept')", "", &[AssertionLost]);
    request.edit(
        ".expect(200).expect('hello', done)",
        ".expect(200, 'hello', done)",
        &[],
    );
}

#[test]
fn a_test_without_assertions_loses_its_code() {
    Base("a.test.js", "it('loads', () => { load('big.json'); });").edit(
        "load('big.json');",
        "",
        &[AssertionLost],
    );
}

#[test]
fn assertions_behind_an_inherited_condition_still_count() {
    let base = Base(
        "a.test.js",
        "it('links', () => { if (onWindows) return; link(); assert.equal(target(), 'a'); });",
    );
    base.edit("assert.equal(target(), 'a');", "", &[AssertionLost]);
    base.edit(
        "link();",
        "link(); return;",
        &[Disarmed(Inert::Unreachable)],
    );
}

#[test]
fn a_parameter_is_not_the_table_of_its_name_in_some_test() {
    let helper = "function parses(inputs) { for (const it of inputs) assert.ok(parse(it)); }\n";
    let urls = "it('urls', () => { const inputs = ['a.com', 'b.org']; parses(inputs); });\n";
    let emoji = "it('emoji', () => { const inputs = ['☃']; parses(inputs); });\n";
    Base("a.test.js", &format!("{helper}{urls}")).becomes(&format!("{helper}{emoji}{urls}"), &[]);
}

#[test]
fn a_macro_of_avas_is_the_body_of_each_test_that_names_it() {
    let plain = "import test from 'ava';
test('by day', t => { t.is(fare('noon'), 4); });
test('by night', t => { t.is(fare('midnight'), 6); });";
    let shared = "import test from 'ava';
const costs = (t, hour, price) => { t.is(fare(hour), price); };
test('by day', costs, 'noon', 4);
test('by night', costs, 'midnight', 6);";
    let (plain, shared) = (Base("test.js", plain), Base("test.js", shared));
    plain.becomes(shared.1, &[]);
    shared.becomes(plain.1, &[]);
    let night = "test('by night', costs, 'midnight', 6);";
    plain.becomes(&shared.with(night, ""), &[TestLost]);
    shared.edit(night, "", &[TestLost]);
    shared.edit("t.is(fare(hour), price);", "fare(hour);", &[AssertionLost]);
}
