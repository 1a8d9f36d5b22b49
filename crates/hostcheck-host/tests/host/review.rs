//! Which refusals can be approved, and which edits need no approval.

use hostcheck_protocol::EvidenceVerdict::{Fail, Pass};
use hostcheck_protocol::Manifest;
use hostcheck_testkit::TestRepo;
use serde_json::json;

use crate::samples::Sample;
use crate::support::{
    BOTH, INHERITED, approve, assert_ready, closeout, expect, finding, granting, write_package,
};

#[test]
fn an_approval_covers_later_work_and_no_other_expectation() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    let shown = sample
        .break_the_ceiling()
        .expect_the_broken_ceiling()
        .verify(BOTH);
    approve(&sample.repo, &shown);
    sample.repo.append(
        sample.tests,
        "it('is new', () => {\n  assert.ok(clamp(1));\n});\n",
    );
    assert_ready(&sample.touch_the_source().verify(BOTH));

    sample
        .repo
        .replace(sample.source, "9 - 2", "9 - 3")
        .replace(sample.tests, "7)", "6)");
    let outcome = sample.verify(BOTH);
    assert_eq!((outcome.review.len(), outcome.approvals.len()), (1, 0));
}

#[test]
fn a_red_suite_a_protected_path_and_uncovered_source_are_not_reviewable() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    sample.break_the_ceiling().expect_the_broken_ceiling();
    let manifest = Manifest::new().with_protected_paths(["src"]);
    let protected = sample
        .commit(&[INHERITED, "identity-untouched"])
        .manifest(manifest);
    assert_eq!(protected.run().unwrap().review, []);

    sample
        .repo
        .write("jvm/pom.xml", "<project/>")
        .write("jvm/A.java", "class A {}");
    assert_eq!(sample.verify(&[INHERITED]).review, []);

    sample
        .start_over()
        .break_the_ceiling()
        .expect_the_broken_ceiling();
    sample.repo.replace(sample.source, "max(0", "max(1");
    let outcome = sample.verify(&[INHERITED]);
    let findings = &expect(&outcome, INHERITED, Fail).findings;
    assert!(outcome.review.is_empty() && findings.iter().all(|it| it.exemption.is_none()));
}

#[test]
fn a_fixture_that_the_tests_now_need_is_named_and_is_the_narrowest_exemption() {
    let Some(sample) = Sample::pytest().map(Sample::green) else {
        return;
    };
    sample.repo.write(
        "tests/conftest.py",
        "import os\n\nos.environ['TOP'] = '9'\n",
    );
    sample.repo.replace(
        sample.source,
        "9 + 0",
        "int(__import__('os').environ['TOP'])",
    );
    let outcome = sample.verify(BOTH);
    let hint = &outcome.recovery.as_ref().unwrap().hint;
    assert!(
        hint.contains("tests/conftest.py changed, without which 2 tests fail"),
        "{hint}"
    );
    assert!(!hint.contains("<frozen"), "{hint}");
    let evidence = expect(&outcome, INHERITED, Fail);
    let exemption = json!({"kind": INHERITED, "exempt": ["tests/conftest.py"]});
    assert_eq!(evidence.findings[0].exemption, Some(exemption));

    let outcome = closeout(&sample.repo, BOTH)
        .contract(granting(evidence))
        .run()
        .unwrap();
    finding(
        expect(&outcome, INHERITED, Pass),
        "exempt",
        "tests/conftest.py",
    );
}

#[test]
fn a_public_rename_that_stops_the_build_is_one_change() {
    let sample = Sample::cargo().unwrap().green();
    sample
        .repo
        .replace(sample.source, "fn clamp", "fn limit")
        .replace(sample.tests, "::clamp", "::limit");
    let outcome = sample.verify(BOTH);
    let summaries: Vec<_> = outcome.review.iter().map(|it| &it.summary).collect();
    assert_eq!(summaries, ["`clamp` was renamed to `limit`, for 2 tests"]);
    assert_ready(&approve(&sample.repo, &outcome));
}

#[test]
fn one_cause_is_given_once_in_the_hint() {
    let Some(sample) = Sample::unittest().map(Sample::green) else {
        return;
    };
    sample.repo.replace(sample.source, "max(0", "maximum(0");
    let hint = sample.verify(BOTH).recovery.unwrap().hint;
    assert_eq!(
        hint.matches("'maximum' is not defined").count(),
        1,
        "{hint}"
    );
    assert_eq!(hint.matches("the same for").count(), 1, "{hint}");
    assert!(!hint.contains(INHERITED), "{hint}");
}

#[test]
fn a_moved_module_needs_no_review_and_hides_no_bug() {
    for (sample, from, to, import) in [
        (
            Sample::node(),
            "src/clamp.js",
            "src/range/limit.js",
            ["src/clamp", "src/range/limit"],
        ),
        (
            Sample::pytest(),
            "clamp.py",
            "limits.py",
            ["from clamp", "from limits"],
        ),
    ] {
        let Some(sample) = sample.map(Sample::green) else {
            continue;
        };
        let text = std::fs::read_to_string(sample.repo.path().join(from)).unwrap();
        sample
            .repo
            .remove(from)
            .write(to, text)
            .replace(sample.tests, import[0], import[1]);
        finding(
            expect(&sample.verify(BOTH), INHERITED, Pass),
            "wiring",
            "moved to",
        );

        sample.repo.append(to, "\n").replace(to, "9 + 0", "9 - 2");
        let outcome = sample.expect_the_broken_ceiling().verify(BOTH);
        expect(&outcome, INHERITED, Fail);
        let shown = outcome.review.iter().flat_map(|it| &it.differences);
        assert_eq!(shown.filter(|it| it.after.contains("7)")).count(), 1);
    }
}

#[test]
fn an_import_that_gains_its_extension_needs_no_review_unless_it_could_lead_elsewhere() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    let test = "const test = require('node:test');\nconst assert = require('node:assert');\nconst double = require('../src/double');\n
test('doubles', () => {\n  assert.equal(double(2), 4);\n});\n";
    let source = "module.exports = (n) => n * 2;\n";
    repo.replace("package.json", "module", "commonjs")
        .write("src/double.js", source)
        .write("test/double.test.js", test)
        .commit_base();
    let verify = || {
        repo.commit("Change");
        closeout(repo, BOTH).run().unwrap()
    };
    repo.remove("src/double.js")
        .write("src/double.cjs", "module.exports = (n) => n + n;\n")
        .replace("test/double.test.js", "src/double", "src/double.cjs");
    finding(expect(&verify(), INHERITED, Pass), "wiring", "spell out");

    repo.write("src/double.js", source.replace('2', "3"));
    expect(&verify(), INHERITED, Fail);
}

#[test]
fn a_test_file_that_moves_with_its_module_needs_no_review() {
    let Some(sample) = Sample::node() else {
        return;
    };
    let repo = &sample.repo;
    repo.git(&["add", "."]);
    repo.git(&["mv", sample.tests, "src/clamp.test.js"]);
    repo.replace("src/clamp.test.js", "../src/", "./")
        .write("src/index.js", "export {};\n")
        .commit_base();
    repo.write("src/range/index.js", "export {};\n");
    repo.git(&["mv", sample.source, "src/clamp.test.js", "src/range/"]);
    finding(
        expect(&sample.verify(BOTH), INHERITED, Pass),
        "wiring",
        "clamp.test.js moved",
    );
}

#[test]
fn a_private_rename_and_a_new_field_in_inline_tests_need_no_review() {
    let sample = Sample::cargo().unwrap();
    let inline = "struct Line {\n    price: u32,\n}\n\nfn cost(line: Line) -> u32 {\n    line.price\n}\n
#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn costs() {\n        assert_eq!(cost(Line { price: 7 }), 7);\n    }\n}\n";
    let repo = sample.repo.append(sample.source, inline);
    repo.commit_base();
    for (old, new) in [
        ("cost(", "total("),
        ("u32,\n}", "u32,\n    count: u32,\n}"),
        ("line.price", "line.price * line.count"),
        ("7 }", "7, count: 1 }"),
    ] {
        repo.replace(sample.source, old, new);
    }
    finding(
        expect(&sample.verify(BOTH), INHERITED, Pass),
        "wiring",
        "`count`",
    );

    repo.replace(sample.source, "* line", "+ line")
        .replace(sample.source, "), 7)", "), 8)");
    finding(
        expect(&sample.verify(BOTH), INHERITED, Fail),
        "regression",
        "costs",
    );
}

#[test]
fn a_test_whose_runner_names_no_file_is_shown_without_one() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    let tap =
        |last: &str| format!("console.log('TAP version 13\\n1..2\\nok 1 first\\nok 2 {last}');\n");
    repo.write(
        "package.json",
        r#"{"scripts": {"test": "node test/double.test.js"}}"#,
    )
    .write("test/double.test.js", tap("second"))
    .commit_base();
    repo.write("test/double.test.js", tap("second # SKIP"))
        .commit("Skip");
    let outcome = closeout(repo, &[INHERITED]).run().unwrap();
    let [change] = &outcome.review[..] else {
        panic!("{outcome:#?}");
    };
    assert_eq!(
        change.summary,
        "test/double.test.js changed, and the test \"second\" no longer runs"
    );
}

#[test]
fn a_rust_doctest_that_goes_with_its_function_can_be_approved() {
    let sample = Sample::cargo().unwrap();
    let function = |name: &str| {
        format!(
            "/// ```\n/// assert!(clamp::{name}());\n/// ```\npub fn {name}() -> bool {{\n    true\n}}\n"
        )
    };
    let repo = sample.repo.append(sample.source, &function("old"));
    repo.append(sample.source, &function("kept")).commit_base();
    repo.replace(sample.source, &function("old"), "");
    let outcome = sample.verify(BOTH);
    let summaries: Vec<_> = outcome.review.iter().map(|it| &it.summary).collect();
    assert_eq!(
        summaries,
        ["the test \"doc > old\" checks less, or no longer runs, in src/lib.rs"]
    );
    assert_ready(&approve(repo, &outcome));

    // That loss does not explain why another doctest stops.
    repo.replace(
        sample.source,
        "pub fn kept",
        "#[cfg(not(doc))]\npub fn kept",
    );
    let outcome = sample.verify(BOTH);
    finding(expect(&outcome, INHERITED, Fail), "regression", "kept");
    assert_eq!(outcome.review, []);
}

#[test]
fn a_python_doctest_that_goes_with_its_function_can_be_approved() {
    let Some(sample) = Sample::pytest() else {
        return;
    };
    let old = "\ndef old():\n    \"\"\"\n    >>> old()\n    1\n    \"\"\"\n    return 1\n";
    let repo = sample.repo.append(sample.source, old);
    repo.write("pytest.ini", "[pytest]\naddopts = --doctest-modules\n")
        .commit_base();
    repo.replace(sample.source, old, "");
    let outcome = sample.verify(BOTH);
    assert_eq!(outcome.review.len(), 1, "{outcome:#?}");
    assert_ready(&approve(repo, &outcome));
}
