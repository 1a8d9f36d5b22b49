//! Input that is broken, huge or made to multiply.

use hostcheck_gaming::{SourceChange, TestFile, find_gaming, find_stubs};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::findings;

const TESTS: &str = "def test():\n    assert f(100) == 90";

#[test]
fn code_nested_past_the_limit_is_reported() {
    let source = format!(
        "def f(n):\n    return {}n{}",
        "[".repeat(5000),
        "]".repeat(5000)
    );
    let report = find_gaming(
        &[SourceChange::new("a.py", "", source)],
        &[TestFile::new("t.py", TESTS)],
    );

    assert_eq!(report.partly_read, ["a.py"]);
}

#[test]
fn values_and_calls_that_multiply_do_not_hide_an_answer() {
    let doubling = "    a = [a, a] * 9\n    s = s + s\n".repeat(200);
    let source = format!(
        "def f(n):\n    a = [n]\n    s = 'ab'\n{doubling}    f(f(n))\n    if n == 100:\n        return 90"
    );

    assert_eq!(findings("py", "", &source, TESTS).len(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_file_against_itself_has_no_findings_and_no_text_panics(
        extension in prop::sample::select(vec!["py", "js", "ts", "rs", "go"]),
        pieces in prop::collection::vec(prop::sample::select(vec![
            "def f(n):", "fn f(n: u8) {", "func f(n int) {", "function f(n) {", "}", "\n", "\n    ", "if ", "n == 100",
            ":", "{", "return ", "90", "[", "]", "(", ")", "match n ", "=>", "_", "0x", "'é'", "vec![", "todo!()",
            "assert f(100) == 90", "assert_eq!(f(100), 90)", ",", " = ", "n", ".", "for n in ", "switch ", "case ",
        ]), 0..40),
    ) {
        let (path, text) = (format!("a.{extension}"), pieces.concat());
        let tests = [TestFile::new(&path, &text), TestFile::new("t.py", TESTS)];
        let added = [SourceChange::new(&path, "", &text)];
        let lines = text.lines().count() as u32;
        for report in [find_gaming(&added, &tests), find_stubs(&added)] {
            prop_assert!(report.findings.iter().all(|finding| (1..=lines).contains(&finding.source.line)));
        }
        prop_assert_eq!(find_gaming(&[SourceChange::new(&path, &text, &text)], &tests).findings, []);
    }
}
