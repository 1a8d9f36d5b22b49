//! `new-tests`: some new test must notice the unit's change.

use hostcheck_protocol::EvidenceVerdict::{Fail, Pass};
use hostcheck_protocol::{ExpectationCheck, Outcome};
use hostcheck_testkit::{TestRepo, tools};

use crate::samples::Sample;
use crate::support::{
    assert_ready, closeout, contract, expect, expect_open, finding, testing_with, write_package,
};

const NEW: &str = "new-tests";

fn judged(repo: &TestRepo) -> Outcome {
    repo.commit("Work");
    closeout(repo, &[NEW]).run().unwrap()
}

/// `test` is a test that clamps `INPUT` to `RESULT`.
fn needs_a_test_that_notices(sample: Option<Sample>, test: &str) {
    let Some(sample) = sample.map(Sample::red) else {
        return;
    };
    let with_test = |input, result| {
        let test = test.replace("INPUT", input).replace("RESULT", result);
        sample.repo.append(sample.tests, &test);
        sample.verify(&[NEW])
    };

    let outcome = sample.mend_the_ceiling().verify(&[NEW]);
    finding(expect(&outcome, NEW, Fail), "no-new-test", "add a test");

    sample.start_over().mend_the_ceiling();
    finding(
        expect(&with_test("2", "2"), NEW, Fail),
        "passes-without-the-change",
        "added",
    );

    sample.start_over().mend_the_ceiling();
    let outcome = with_test("70", "9");
    let evidence = expect(&outcome, NEW, Pass);
    assert_eq!(evidence.observation, "the change is shown by 1 test");
    finding(evidence, "shows-the-change", "added");
}

macro_rules! on_each {
    ($($($runner:ident),*: $test:expr;)*) => {$($(
        #[test]
        fn $runner() {
            needs_a_test_that_notices(Sample::$runner(), $test);
        }
    )*)*};
}

on_each! {
    node, jest, vitest, mocha: "it('added', () => assert.strictEqual(clamp(INPUT), RESULT));\n";
    pytest: "\ndef test_added():\n    assert clamp(INPUT) == RESULT\n";
    unittest: "\n    def test_added(self):\n        self.assertEqual(clamp(INPUT), RESULT)\n";
    cargo: "#[test]\nfn added() {\n    assert_eq!(clamp::clamp(INPUT), RESULT);\n}\n";
    go: "func Test_added(t *testing.T) {\n\tif Clamp(INPUT) != RESULT {\n\t\tt.Fail()\n\t}\n}\n";
}

#[test]
fn an_inline_test_is_tried_on_the_old_code_of_its_file() {
    let sample = Sample::cargo().unwrap().red();
    let inline =
        |input| format!("#[test]\nfn added() {{\n    assert!(clamp({input}) == {input});\n}}\n");

    sample
        .mend_the_ceiling()
        .repo
        .append(sample.source, &inline(2));
    expect(&sample.verify(&[NEW]), NEW, Fail);

    sample
        .start_over()
        .mend_the_ceiling()
        .repo
        .append(sample.source, &inline(8));
    finding(
        expect(&sample.verify(&[NEW]), NEW, Pass),
        "shows-the-change",
        "fails on",
    );
}

const HALVES: &str = "import test from 'node:test';\nimport assert from 'node:assert';\nimport { half } from '../src/half.js';
test('halves', () => assert.equal(half(4), 2));\n";

#[test]
fn the_old_test_files_do_not_run_on_the_bases_source() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    let log = repo.beside("log");
    repo.append(
        "test/double.test.js",
        &format!("(await import('node:fs')).appendFileSync({log:?}, 'x');\n"),
    )
    .commit_base();

    let outcome = judged(
        repo.write("src/half.js", "export const half = (n) => n / 2;\n")
            .write("test/half.test.js", HALVES),
    );

    finding(
        expect(&outcome, NEW, Pass),
        "shows-the-change",
        "does not build or load",
    );
    assert_eq!(std::fs::read_to_string(log).unwrap(), "x");
}

#[test]
fn a_test_that_needs_an_old_test_file_keeps_it() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    repo.append("test/double.test.js", "export const half = (n) => n / 2;\n")
        .commit_base();
    repo.append("src/double.js", "\n").write(
        "test/half.test.js",
        HALVES.replace("../src/half.js", "./double.test.js"),
    );

    finding(
        expect(&judged(repo), NEW, Fail),
        "passes-without-the-change",
        "halves",
    );
}

#[test]
fn an_old_test_does_not_count_because_its_file_imports_something_new() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    repo.commit_base();
    repo.append("src/double.js", "export const half = (n) => n / 2;\n")
        .replace("test/double.test.js", "{ double }", "{ double, half }");

    finding(
        expect(&judged(repo), NEW, Fail),
        "no-new-test",
        "add a test",
    );
}

#[test]
fn a_new_row_in_a_data_file_counts() {
    let Some(_) = tools::python() else { return };
    let repo = TestRepo::new();
    let tests = "import json, unittest\nfrom size import size\n\nclass Rows(unittest.TestCase):\n    def test_rows(self):
        for given, wanted in json.load(open('tests/rows.json')):\n            self.assertEqual(size(given), wanted)\n";
    repo.write_all(&[
        ("size.py", "def size(n):\n    return n\n"),
        ("tests/__init__.py", ""),
        ("tests/test_size.py", tests),
        ("tests/rows.json", "[[1, 1]]"),
    ])
    .commit_base();
    repo.replace("size.py", "return n", "return abs(n)")
        .write("tests/rows.json", "[[1, 1], [-1, 1]]");

    finding(
        expect(&judged(&repo), NEW, Pass),
        "shows-the-change",
        "test_rows",
    );
}

#[test]
fn a_contract_that_expects_it_brings_the_check() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    let expected: ExpectationCheck = serde_json::from_str(r#"{"kind": "new-tests"}"#).unwrap();
    let closeout = sample.touch_the_source().commit(&["run_tests"]);

    assert_ready(&closeout.run().unwrap());
    expect(
        &closeout.contract(contract(expected)).run().unwrap(),
        NEW,
        Fail,
    );
}

#[test]
fn a_bare_exit_status_cannot_show_it() {
    let repo = TestRepo::new();
    repo.write("a", "").commit_base();
    repo.write("b", "").commit("Work");

    let outcome = closeout(&repo, &[NEW])
        .manifest(testing_with("true"))
        .run()
        .unwrap();

    expect_open(&outcome, NEW, &["per-test results"]);
}
