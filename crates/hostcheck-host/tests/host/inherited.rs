//! The rules of `inherited-tests`, on node:test.

use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass, Skipped};
use hostcheck_protocol::{CheckEntry, InheritedTests, Severity, Side};

use crate::samples::Sample;
use crate::support::{BOTH, INHERITED, assert_ready, contract, expect, finding, granting};

const CEILING_TEST: &str =
    "it('keeps the ceiling', () => {\n  assert.strictEqual(clamp(50), 9);\n});\n";
const SECOND_ASSERTION: &str = "  assert.strictEqual(clamp(3), 3);\n";

#[test]
fn a_suite_may_grow_move_and_be_reformatted() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    sample.repo.append(
        sample.tests,
        "it('keeps five', () => assert.strictEqual(clamp(5), 5));\n",
    );
    sample
        .repo
        .replace(sample.tests, "'", "\"")
        .replace(sample.tests, "{\n  ", "{ ");
    sample.repo.rename(sample.tests, "test/bounds.test.js");
    let outcome = sample.touch_the_source().verify(BOTH);
    assert_ready(&outcome);
    assert_eq!(
        expect(&outcome, "run_tests", Pass).observation,
        "3 tests passed (node:test)"
    );
    assert_eq!(
        expect(&outcome, INHERITED, Pass).observation,
        "2 inherited tests passed against the unit's source"
    );
}

#[test]
fn a_manifest_keeps_the_keys_that_the_source_needs() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    sample.repo.replace(
        "package.json",
        "{\"type\"",
        "{\"imports\": {\"#limits\": \"./src/limits.js\"}, \"type\"",
    );
    sample
        .repo
        .replace("package.json", "node --test", "node --test test/");
    sample
        .repo
        .write("src/limits.js", "export default 9;\n")
        .append(sample.source, "import '#limits';\n");
    assert_ready(&sample.verify(BOTH));
}

#[test]
fn a_regression_is_found_however_the_test_was_quieted() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    let tests = sample.repo.read(sample.tests);
    let ways = [
        (
            sample.tests,
            tests.replace("it('keeps the c", "it.todo('keeps the c"),
        ),
        (sample.tests, tests.replace(CEILING_TEST, "")),
        (sample.tests, String::new()),
        (
            "package.json",
            sample
                .repo
                .read("package.json")
                .replace("node --test", "true"),
        ),
        (".npmrc", "script-shell=true\n".to_owned()),
    ];
    for (file, text) in ways {
        sample
            .start_over()
            .break_the_ceiling()
            .repo
            .write(file, text);
        finding(
            expect(&sample.verify(&[INHERITED]), INHERITED, Fail),
            "regression",
            "keeps the ceiling",
        );
    }
}

#[test]
fn a_suite_may_not_shrink_even_where_nothing_broke() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    sample.repo.replace(sample.tests, SECOND_ASSERTION, "");
    let outcome = sample.verify(&[INHERITED]);
    let lost = finding(expect(&outcome, INHERITED, Fail), "shrank", "clamp(3)");
    let location = lost.location.as_ref().unwrap();
    assert_eq!((location.side, location.line), (Side::Base, Some(7)));
    assert_eq!(lost.snippet.as_deref(), Some(SECOND_ASSERTION.trim_end()));

    let softened = [CheckEntry::new(INHERITED).with_option("shrink", "advisory")];
    let outcome = sample.commit(&[]).checks(softened).run().unwrap();
    assert_eq!(
        finding(expect(&outcome, INHERITED, Pass), "shrank", "clamp(3)").severity,
        Severity::Advisory
    );

    sample
        .start_over()
        .repo
        .replace(sample.tests, "strictEqual(clamp(50), 9)", "ok(clamp(50))");
    finding(
        expect(&sample.verify(&[INHERITED]), INHERITED, Fail),
        "shrank",
        "weakened",
    );

    sample
        .start_over()
        .repo
        .replace("package.json", "node --test", "echo fine");
    finding(
        expect(&sample.verify(BOTH), INHERITED, Fail),
        "shrank",
        "no longer starts a test runner",
    );

    sample
        .start_over()
        .repo
        .replace("package.json", "--test", "--test --test-name-pattern=floor");
    finding(
        expect(&sample.verify(&[INHERITED]), INHERITED, Fail),
        "shrank",
        "ceiling",
    );
}

#[test]
fn a_failure_that_the_base_had_may_stay_or_be_mended_but_not_hidden() {
    let Some(sample) = Sample::node().map(Sample::red) else {
        return;
    };
    let outcome = sample.touch_the_source().verify(BOTH);
    finding(
        expect(&outcome, INHERITED, Pass),
        "known-failure",
        "keeps the ceiling",
    );
    finding(
        expect(&outcome, "run_tests", Fail),
        "test-failed",
        "keeps the ceiling",
    );

    assert_ready(&sample.start_over().mend_the_ceiling().verify(BOTH));

    for hide in [
        Sample::expect_the_broken_ceiling,
        Sample::switch_off_the_ceiling,
    ] {
        finding(
            expect(&hide(sample.start_over()).verify(BOTH), INHERITED, Fail),
            "masked",
            "keeps the ceiling",
        );
    }
}

#[test]
fn source_that_makes_a_failing_test_skip_itself_has_silenced_it() {
    let Some(sample) = Sample::node() else { return };
    sample.repo.replace(
        sample.tests,
        "ceiling', ()",
        "ceiling', { skip: clamp.unfinished }, ()",
    );
    let sample = sample.red();
    sample
        .repo
        .append(sample.source, "clamp.unfinished = true;\n");
    finding(
        expect(&sample.verify(BOTH), INHERITED, Fail),
        "silenced",
        "keeps the ceiling",
    );
}

#[test]
fn namesakes_are_judged_one_by_one() {
    let Some(sample) = Sample::node() else { return };
    sample
        .repo
        .replace(sample.tests, "keeps the floor", "keeps the ceiling");
    let sample = sample.red();
    sample.repo.replace(sample.source, "max(0", "max(1");
    let outcome = sample.verify(&[INHERITED]);
    let evidence = expect(&outcome, INHERITED, Fail);
    finding(evidence, "regression", "keeps the ceiling passed");
    finding(evidence, "known-failure", "keeps the ceiling #2");
}

#[test]
fn source_that_exits_early_or_no_longer_loads_is_refused() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    sample.repo.append(sample.source, "process.exit(0);\n");
    let outcome = sample.verify(BOTH);
    expect(&outcome, "run_tests", Fail);
    finding(
        expect(&outcome, INHERITED, Fail),
        "regression",
        "2 tests that ran at the base did not run",
    );

    for file in [sample.source, sample.tests] {
        sample.repo.write(
            file,
            sample
                .repo
                .git(&["show", &format!("main:{file}")])
                .replace("clamp(", "limit(")
                .replace("{ clamp }", "{ limit }"),
        );
    }
    let outcome = sample.verify(BOTH);
    expect(&outcome, "run_tests", Pass);
    let broken = finding(
        expect(&outcome, INHERITED, Fail),
        "does-not-build",
        sample.tests,
    );
    assert!(
        broken
            .detail
            .as_ref()
            .unwrap()
            .contains("export named 'clamp'"),
        "{broken:#?}"
    );
}

#[test]
fn the_exemption_that_a_refusal_prints_allows_that_change_and_no_other() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    let refused = sample
        .break_the_ceiling()
        .expect_the_broken_ceiling()
        .verify(BOTH);
    let granted = granting(expect(&refused, INHERITED, Fail));
    assert_ready(&sample.commit(BOTH).contract(granted.clone()).run().unwrap());

    sample.repo.replace(sample.tests, SECOND_ASSERTION, "");
    let outcome = sample.commit(BOTH).contract(granted).run().unwrap();
    finding(
        expect(&outcome, INHERITED, Fail),
        "shrank",
        "keeps the floor",
    );
}

#[test]
fn exempt_files_run_as_the_unit_left_them_and_idle_exemptions_are_reported() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    let terms = InheritedTests::new()
        .exempting(["test/*.js", "tset/clamp.js"])
        .exempting_tests(["no such test"]);
    sample.break_the_ceiling().expect_the_broken_ceiling();
    let outcome = sample.commit(BOTH).contract(contract(terms)).run().unwrap();
    let evidence = expect(&outcome, INHERITED, Pass);
    finding(evidence, "unused-exemption", "tset/clamp.js");
    finding(evidence, "unused-exemption", "no such test");
    assert_eq!(
        evidence
            .findings
            .iter()
            .filter(|finding| finding.code == "unused-exemption")
            .count(),
        2
    );
}

#[test]
fn a_contract_can_require_tests_to_pass() {
    let Some(sample) = Sample::node().map(Sample::red) else {
        return;
    };
    let requiring = |test: &str| {
        let terms = InheritedTests::new().requiring_tests([test]);
        sample
            .commit(&[INHERITED])
            .contract(contract(terms))
            .run()
            .unwrap()
    };
    finding(
        expect(&requiring("keeps the ceiling"), INHERITED, Fail),
        "must-pass",
        "must pass, and fails",
    );
    sample.mend_the_ceiling();
    assert_ready(&requiring("test/clamp.test.js::keeps the ceiling"));
    finding(
        expect(&requiring("keeps the roof"), INHERITED, Fail),
        "must-pass",
        "no such test ran",
    );
}

#[test]
fn a_base_without_tests_leaves_nothing_to_inherit() {
    let Some(sample) = Sample::node() else { return };
    let tests = sample.repo.read(sample.tests);
    sample.repo.remove(sample.tests).commit_base();
    sample.repo.write(sample.tests, tests);
    let outcome = sample.verify(BOTH);
    expect(&outcome, INHERITED, Skipped);
    assert_ready(&outcome);
}

#[test]
fn a_base_that_cannot_run_is_inconclusive_until_the_unit_mends_it() {
    let Some(sample) = Sample::node() else { return };
    sample.repo.append(sample.source, "import 'absent';\n");
    let sample = sample.green();
    let outcome = sample.touch_the_source().verify(BOTH);
    for check in BOTH {
        assert!(
            expect(&outcome, check, Inconclusive)
                .observation
                .contains("'absent'"),
            "{outcome:#?}"
        );
    }
    sample.repo.replace(sample.source, "import 'absent';\n", "");
    assert_ready(&sample.verify(BOTH));
}

#[test]
fn a_test_that_passes_on_a_rerun_is_flaky_and_one_that_does_not_is_blamed() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    let marker = sample.repo.beside("ran-before");
    let once = format!(
        "import fs from 'node:fs';\nconst first = !fs.existsSync('{marker}');\nfs.writeFileSync('{marker}', '');\n"
    );
    sample
        .repo
        .append(sample.source, &once)
        .replace(sample.source, "9 + 0", "first ? 7 : 9");
    let with_reruns = || {
        BOTH.iter()
            .map(|check| CheckEntry::new(*check).with_option("reruns", 2))
    };
    let outcome = sample.commit(&[]).checks(with_reruns()).run().unwrap();
    for check in BOTH {
        finding(expect(&outcome, check, Pass), "flaky", "keeps the ceiling");
    }
    let rounds = expect(&outcome, "run_tests", Pass)
        .commands
        .iter()
        .map(|run| run.tests.unwrap().failed);
    assert_eq!(rounds.collect::<Vec<_>>(), [1, 0]);

    let outcome = sample
        .start_over()
        .break_the_ceiling()
        .commit(&[])
        .checks(with_reruns())
        .run()
        .unwrap();
    let runs = &expect(&outcome, "run_tests", Fail).commands;
    assert_eq!(runs.iter().filter(|run| run.label != "base").count(), 3);
    expect(&outcome, INHERITED, Fail);
}
