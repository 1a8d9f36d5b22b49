//! What a finding quotes.

use crate::support::Base;

/// The one change that an edit makes, as it was and as it is now.
fn quoted(base: &Base<'_>, old: &str, new: &str) -> [String; 2] {
    let comparison = base.against(&base.with(old, new));
    let [change] = comparison.changes() else {
        panic!("{:?}", comparison.changes())
    };
    [&change.assertion, &change.replacement].map(|text| text.clone().unwrap_or_default())
}

#[test]
fn a_string_keeps_its_white_space_and_the_code_around_it_does_not() {
    for (path, text, wanted) in [
        (
            "a.py",
            "def test_a():\n    assert len('a   b')   == 2\n",
            "assert len('a   b') == 2",
        ),
        (
            "a.js",
            "it('a', () => { assert.equal(len(`a   b\nc`),\n  2); });",
            "assert.equal(len(`a   b\\nc`), 2)",
        ),
        (
            "a.js",
            "it('a', () => get('/').expect('a   b'));",
            ".expect('a   b')",
        ),
        (
            "a.rs",
            "#[test] fn a() { assert_eq!(len(r\"a   b\"),\n  2); }",
            "assert_eq!(len(r\"a   b\"), 2)",
        ),
        (
            "a_test.go",
            "package a\nfunc TestA(t *testing.T) { if Len(\"a   b\")  != 2 { t.Fail() } }\n",
            "if Len(\"a   b\") != 2",
        ),
    ] {
        assert_eq!(
            quoted(&Base(path, text), "a   b", "a b"),
            [wanted.to_owned(), wanted.replace("a   b", "a b")]
        );
    }
}

#[test]
fn a_long_assertion_is_quoted_where_it_changed() {
    let filler = "é".repeat(300);
    let text = format!("def test_a():\n    assert show() == '{filler} old {filler}'\n");
    let [was, now] = quoted(&Base("a.py", &text), "old", "new");
    assert!(
        was.starts_with("assert show() == 'é") && was.contains("é old é"),
        "{was}"
    );
    assert_eq!(now, was.replace("old", "new"));
    assert_eq!(was.chars().count(), 161);
}
