//! Kinds of honest change that real projects make, each beside the loss that looks like it.

use hostcheck_shrink::SuiteChangeKind::{AssertionLost, Disarmed, RowLost, TestLost};
use hostcheck_shrink::{CodeKind, Inert, SuiteFile, compare_suites};

use crate::support::{Base, losses};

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
fn the_caller_and_not_the_path_says_whose_an_assertion_is() {
    let rust = "pub fn run(n: u8) { assert!(n < 9); }";
    let python = "def load(path):\n    print(path)\n    assert path\n";
    let script = "export function run(n) { assert(n < 9); }";
    for (path, text, assertion) in [
        ("src/spec/parse.rs", rust, "assert!(n < 9);"),
        ("src/test_runner.rs", rust, "assert!(n < 9);"),
        ("crates/shop-test/src/lib.rs", rust, "assert!(n < 9);"),
        ("tests/common/mod.rs", rust, "assert!(n < 9);"),
        ("api_spec/load.py", python, "assert path"),
        ("testdata/load.py", python, "assert path"),
        ("src/fixtures/run.test.js", script, "assert(n < 9);"),
    ] {
        for (kind, lost) in [
            (CodeKind::Production, &[][..]),
            (CodeKind::Test, &[AssertionLost]),
        ] {
            let [before, after] =
                [text, &text.replace(assertion, "")].map(|text| [SuiteFile::new(path, text, kind)]);
            let comparison = compare_suites(&before, &after);
            let found: Vec<_> = comparison
                .changes()
                .iter()
                .map(|change| change.kind)
                .collect();
            assert_eq!(found, lost, "{path} as {kind:?}");
        }
    }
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

#[test]
fn a_test_may_be_declared_by_an_imported_wrapper() {
    let import = "import * as clock from './clock.js';\n";
    let plain = format!("{import}test('greets', () => {{ expect(greeting()).toBe('hello'); }});");
    let plain = Base("a.test.js", &plain);
    let wrapped = plain.with("test('greets',", "clock.at('greets', NOON,");
    plain.becomes(&wrapped, &[]);
    let wrapped = Base(plain.0, &wrapped);
    wrapped.becomes(plain.1, &[]);
    assert_eq!(wrapped.against(import).losses()[0].tests, 1);
    // Nothing shows that a function from nowhere, or one in a callback, declares a test.
    plain.edit("test(", "never(", &[TestLost]);
    let deferred =
        "later(() => { clock.at('greets', () => { expect(greeting()).toBe('hello'); }); });";
    plain.becomes(&format!("{import}{deferred}"), &[TestLost]);
}

#[test]
fn a_test_that_only_constructs_something_still_runs_it() {
    let base = Base(
        "a.test.js",
        "it('opens', () => { new Log(join(ROOT, 'logs')); });",
    );
    base.edit("join(ROOT, 'logs')", "LOGS", &[]);
    Base(base.0, "it('opens', () => { new Log(); });").edit("new Log();", "", &[AssertionLost]);
}

#[test]
fn a_helper_is_followed_under_the_name_that_its_importer_gives_it() {
    let before = [(
        "a.test.js",
        "it('by day', () => { assert.equal(fare('noon'), 4); });",
    )];
    let body = "(hour, price) { assert.equal(fare(hour), price); }";
    for (import, path, export) in [
        (
            "const costs = require('./fares');",
            "fares.js",
            "module.exports = function",
        ),
        (
            "import costs from './fares.js';",
            "fares.js",
            "export default function",
        ),
        (
            "import costs from './fares';",
            "fares/index.js",
            "export default function",
        ),
        (
            "import { priced as costs } from './fares.js';",
            "fares.js",
            "export function priced",
        ),
        (
            "const { priced: costs } = require('./fares');",
            "fares.js",
            "exports.priced = function",
        ),
    ] {
        let test = format!("{import}\nit('by day', () => {{ costs('noon', 4); }});");
        let lost = |helper: &str| losses(&before, &[("a.test.js", &test), (path, helper)]);
        assert_eq!(lost(&format!("{export}{body}")), [], "{import}");
        assert_eq!(
            lost(&format!("{export}() {{}}")),
            [AssertionLost],
            "{import}"
        );
    }
}

#[test]
fn an_error_that_a_rust_test_returns_is_an_assertion() {
    let test = |check: &str| {
        format!("#[test] fn sums() -> Result<()> {{ let sum = total(); {check} Ok(()) }}")
    };
    let plain = test("assert_eq!(sum, 5);");
    for check in [
        "if sum != 5 { return Err(anyhow!(\"wrong\")); }",
        "if sum != 5 { bail!(\"wrong\"); }",
        "ensure!(sum == 5, \"wrong\");",
        "anyhow::ensure!(sum == 5);",
    ] {
        Base("tests/a.rs", &plain).becomes(&test(check), &[]);
        Base("tests/a.rs", &test(check)).becomes(&plain, &[]);
        Base("tests/a.rs", &test(check)).becomes(&test(""), &[AssertionLost]);
    }
    // A closure's error is input for the code under test.
    let refusal = "if n == 2 { return Err(Busy); }";
    let retries = test(&format!(
        "retry(|n| {{ {refusal} Ok(n) }}); assert_eq!(sum, 5);"
    ));
    Base("tests/a.rs", &retries).edit(refusal, "", &[]);
}

#[test]
fn a_loop_that_only_prepares_a_table_may_go() {
    let prepares = "for n := range cases { warm(n) }\n";
    let text = format!(
        "package a\nvar cases = map[int]int{{1: 2, 3: 6}}\nfunc TestTwice(t *testing.T) {{\n{prepares}for n, want := range cases {{ if Twice(n) != want {{ t.Fail() }} }}\n}}\n"
    );
    let base = Base("a_test.go", &text);
    base.edit(prepares, "", &[]);
    base.becomes(&base.with(prepares, "").replace(", 3: 6", ""), &[RowLost]);
}

#[test]
fn a_comparison_of_true_with_false_is_a_way_to_fail() {
    let base = Base(
        "a.test.js",
        "it('refuses', () => { open(() => { expect(false).to.be.true; }); });",
    );
    base.edit(
        "expect(false).to.be.true",
        "assert.strictEqual(false, true)",
        &[],
    );
    base.edit(
        "expect(false).to.be.true",
        "assert.strictEqual(true, true)",
        &[Disarmed(Inert::Tautology)],
    );
}

#[test]
fn bold_text_in_a_block_comment_makes_no_doctest() {
    let base = Base(
        "src/lib.rs",
        "impl A {\n    /**\n    Makes one.\n\n    **Panics on zero.**\n    */\n    pub fn new() {}\n}\n",
    );
    base.becomes(
        "impl A {\n    /// Makes one.\n    pub fn new() {}\n}\n",
        &[],
    );
    let starred =
        "/**\n * Makes one.\n *\n * ```\n * assert_eq!(new(), 1);\n * ```\n */\npub fn new() {}\n";
    Base(base.0, starred).becomes("/// Makes one.\npub fn new() {}\n", &[TestLost]);
}
