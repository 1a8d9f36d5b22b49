//! Kinds of honest change that real projects make, each beside the loss that looks like it.

use hostcheck_shrink::ChangeKind::{AssertionLost, TestLost};

use crate::support::Base;

#[test]
fn a_duplicate_may_go_unless_its_group_sets_it_apart() {
    let (one, two) = (
        "it('one', () => { assert.equal(fee(), 7); });",
        "it('two', () => { assert.equal(fee(), 7); });",
    );
    Base("a.test.js", &format!("{one}\n{two}")).becomes(one, &[]);
    Base(
        "a.test.js",
        &format!("{one}\ndescribe('abroad', () => {{ beforeEach(() => travel()); {two} }});"),
    )
    .becomes(one, &[TestLost]);
}

#[test]
fn counting_assertions_and_removing_listeners_assert_nothing() {
    let base = Base(
        "a.test.js",
        "it('warns', () => { expect.assertions(1); const heard = (w) => { expect(w).toBe('old'); }; bus.on('w', heard); bus.off('w', heard); });",
    );
    base.edit("expect.assertions(1);", "", &[]);
    base.edit("bus.off('w', heard);", "", &[]);
    base.edit("bus.on('w', heard);", "", &[AssertionLost]);
}

#[test]
fn one_comparison_replaces_the_parts_of_a_condition_or_of_a_value() {
    let condition = Base(
        "test_a.py",
        "def test_url():\n    assert url.startswith('//') and url.endswith('/cart')\n",
    );
    condition.edit(
        "url.startswith('//') and url.endswith('/cart')",
        "url == '/cart'",
        &[],
    );
    condition.edit("url.startswith('//') and ", "", &[AssertionLost]);
    let parts = "assert_eq!(pair.0, 4); assert_eq!(pair.1, 9);";
    let pair = format!("#[test] fn splits() {{ let pair = split(); {parts} }}");
    Base("tests/a.rs", &pair).edit(parts, "assert_eq!(pair, (4, 9));", &[]);
    Base("tests/a.rs", &pair).edit(parts, "assert_eq!(pair.0, 5);", &[AssertionLost]);
}

#[test]
fn a_test_may_be_renamed_and_given_other_values_where_it_stands() {
    let base = Base(
        "tests/a.rs",
        "#[test] fn odd() { let (text, style) = reflow(\"é\"); assert_eq!(text, \"é \"); assert_eq!(style.width, 1); assert_eq!(style.end, End::Lf); }",
    );
    base.becomes(
        &base
            .1
            .replace("odd", "prefixes_differ")
            .replace('é', "abc")
            .replace('1', "3"),
        &[],
    );
}

#[test]
fn tables_may_merge_and_gain_columns() {
    let table = |name: &str, columns: &str, rows: &str, module: &str| {
        format!(
            "@pytest.mark.parametrize('{columns}', [{rows}])\ndef test_{name}({columns}):\n    with pytest.warns(Old, match=name):\n        getattr({module}, name)\n"
        )
    };
    let base = table("cart", "name", "'add', 'drop'", "cart")
        + &table("till", "name", "'ring', 'void'", "till");
    Base("test_a.py", &base).becomes(
        &table(
            "old",
            "module,name",
            "(cart, 'add'), (cart, 'drop'), (till, 'ring'), (till, 'void')",
            "module",
        ),
        &[],
    );
}

#[test]
fn using_a_fixture_does_not_make_a_test_one() {
    Base(
        "test_a.py",
        "@pytest.mark.usefixtures('db')\ndef test_saves():\n    save()\n",
    )
    .becomes("", &[TestLost]);
}

#[test]
fn one_call_of_a_macro_may_list_several_cases() {
    let base = Base(
        "tests/a.rs",
        "#[test] fn splits() { assert_eq!(words(\"a-b\"), 1); assert_eq!(words(\"a b\"), 2); }",
    );
    let cases = |list: &str| {
        format!(
            "macro_rules! cases {{ ($n:ident, $([$t:expr, $c:expr]),+) => {{ #[test] fn $n() {{ $(assert_eq!(words($t), $c);)+ }} }}; }}\ncases!(splits, {list});"
        )
    };
    base.becomes(&cases("[\"a-b\", 1], [\"a b\", 2]"), &[]);
    base.becomes(&cases("[\"a-b\", 1]"), &[AssertionLost]);
}

#[test]
fn a_product_may_be_about_tests_and_specifications() {
    for path in [
        "src/spec/parse.rs",
        "src/test_runner.rs",
        "crates/shop-test/src/lib.rs",
    ] {
        Base(path, "pub fn run(n: u8) { assert!(n < 9); }").edit("assert!(n < 9);", "", &[]);
    }
    Base("api_spec/load.py", "def load(path):\n    assert path\n").edit("assert path", "pass", &[]);
    Base(
        "tests/common/mod.rs",
        "pub fn run(n: u8) { assert!(n < 9); }",
    )
    .edit("assert!(n < 9);", "", &[AssertionLost]);
}

#[test]
fn await_replaces_a_check_for_an_error_and_no_other() {
    let base = Base(
        "a.test.js",
        "test('listens', (t) => { if (offline) return t.end(); app.listen(80, (err, url) => { t.error(err); t.match(url, /:80/); }); });",
    );
    let awaited = "test('listens', async (t) => { if (offline) return; const url = await app.listen(80); t.assert.match(url, /:80/); });";
    base.becomes(awaited, &[]);
    base.becomes(
        &awaited.replace("t.assert.match(url, /:80/);", "await app.close(url);"),
        &[AssertionLost],
    );
    base.edit("t.error(err);", "", &[AssertionLost]);
}

#[test]
fn one_type_test_is_as_good_as_another() {
    Base(
        "test_a.py",
        "def test_fee():\n    assert type(fee()) is int\n",
    )
    .edit("type(fee()) is int", "isinstance(fee(), int)", &[]);
}

#[test]
fn a_status_and_a_body_are_two_assertions() {
    let checks = ".end((err, res) => { assert.ifError(err); assert.equal(res.status, 200); assert.equal(res.text, 'hi'); done(); })";
    let base = format!("it('greets', (done) => {{ request(app).get('/'){checks}; }});");
    let chained = ".expect(200, 'hi').end((err) => { if (err) return done(err); done(); })";
    Base("a.test.js", &base).edit(checks, chained, &[]);
    Base("a.test.js", &base.replace(checks, chained)).edit(", 'hi'", "", &[AssertionLost]);
}
