//! Rows that are handed to helpers, or that trade places with calls and tests.

use hostcheck_shrink::SuiteChangeKind::{RowLost, TestLost};

use crate::support::Base;

#[test]
fn a_row_may_become_a_call_of_its_test() {
    let text = "@pytest.mark.parametrize('unit', ['inch', 'foot', 'mile'])\ndef test_unit(unit):\n    assert convert(unit).ok\n";
    let shorter = text.replace(", 'mile'", "");

    Base("test_a.py", text).becomes(
        &format!("{shorter}def test_mile():\n    test_unit('mile')\n"),
        &[],
    );
    Base("test_a.py", text).becomes(
        &format!("{shorter}def test_yard():\n    test_unit('yard')\n"),
        &[RowLost],
    );
}

#[test]
fn a_table_may_be_handed_to_a_helper_that_loops() {
    let base = Base(
        "test_a.py",
        "def test_units():\n    for unit, size in [('inch', 25), ('foot', 305)]:\n        assert mm(unit) == size\n",
    );
    let with = |rows: &str| {
        format!(
            "def each(table):\n    for unit, size in table.rows:\n        assert mm(unit) == size\n\ndef test_units():\n    each(Table(rows=[{rows}]))\n"
        )
    };

    base.becomes(&with("('inch', 25), ('foot', 305)"), &[]);
    assert!(!base.against(&with("('inch', 25)")).losses().is_empty());
}

#[test]
fn a_test_may_become_a_row_of_another() {
    let table = |rows: &str| {
        format!(
            "@pytest.mark.parametrize('text, fault', [('', 'empty'){rows}])\ndef test_faults(text, fault):\n    assert read(text).fault == fault\n"
        )
    };
    let before = table("")
        + "def test_overflow():\n    outcome = decode_small('n = 500')\n    assert outcome.problem == 'too large'\n";

    Base("test_a.py", &before).becomes(&table(", ('n = 500', 'too large')"), &[]);
    Base("test_a.py", &before).becomes(&table(", ('n =', 'cut short')"), &[TestLost]);
}

#[test]
fn one_call_of_a_helper_takes_the_place_of_one_row() {
    let suite = |body: &str| {
        format!(
            "def connects(url):\n    link = open_link(url)\n    assert link.is_up\n    assert link.ping() == 1\n\
             \x20   assert link.close()\ndef test_links():\n    {body}\n"
        )
    };
    let before = suite("for url in [HOST + '?tls', HOST + '?plain']:\n        connects(url)");
    let base = Base("test_links.py", &before);
    base.becomes(
        &suite("connects(HOST + '?tls')\n    connects(HOST + '?plain')"),
        &[],
    );
    base.becomes(&suite("connects(HOST + '?tls')"), &[RowLost]);
}

#[test]
fn a_table_that_is_handed_to_a_helper_has_rows() {
    for (path, text) in [
        (
            "a.test.js",
            "function parses(mode, inputs) { inputs.forEach((it) => assert.ok(parse(it, mode))); }
            it('urls', () => { parses(['x', 'y'], [\"a.com\", \"b.org\"]); });",
        ),
        (
            "test_a.py",
            "class T(TestCase):\n  def parses(self, mode, inputs):\n    for it in inputs:\n      assert parse(it, mode)\n\
             \x20 def test_urls(self):\n    urls = [\"a.com\", \"b.org\"]\n    self.parses(['x', 'y'], urls)\n",
        ),
        (
            "a_test.go",
            "package a\nfunc parses(t *testing.T, mode, inputs []string) {
                for _, it := range inputs { if !Parse(it, mode) { t.Error(it) } }
            }\nfunc TestUrls(t *testing.T) { parses(t, []rune{'x', 'y'}, []string{\"a.com\", \"b.org\"}) }\n",
        ),
        (
            "tests/a.rs",
            "fn parses(mode: &[char], inputs: &[&str]) { for it in inputs.iter() { assert!(parse(it, mode)); } }
            #[test] fn urls() { parses(&['x', 'y'], &[\"a.com\", \"b.org\"]); }",
        ),
    ] {
        let base = Base(path, text);
        base.edit(", \"b.org\"", "", &[RowLost]);
        base.edit("\"b.org\"", "\"b.org\", \"c.net\"", &[]);
        base.edit(", 'y'", "", &[]);
    }
}

#[test]
fn a_loop_that_declares_tests_may_become_each() {
    let looped =
        "for (const s of Object.keys(out)) { it(s, () => { expect(parse(s)).toEqual(out[s]); }); }";
    let before = format!(
        "describe('collected', () => {{ const out = load(); {looped} }});
        it('parses', () => {{ expect(Object.keys(parse(out))).toEqual([]); }});"
    );
    let base = Base("a.test.js", &before);
    let each =
        |body: &str| format!("it.each(Object.entries(out))('%s', (text, want) => {{ {body} }});");
    base.edit(looped, &each("expect(parse(text)).toEqual(want);"), &[]);
    for body in [
        "parse(text);",
        "expect(parse(text)).toBeDefined();",
        "expect(upper(text)).toEqual(want);",
    ] {
        assert_eq!(
            base.against(&base.with(looped, &each(body))).losses().len(),
            1
        );
    }
}
