//! What `inherited-tests` must not blame, and what only looks like such a case.

use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass};
use hostcheck_protocol::{CheckEntry, InheritedTests, Manifest, ProjectOverride};
use hostcheck_testkit::TestRepo;

use crate::samples::Sample;
use crate::support::{BOTH, INHERITED, assert_ready, closeout, contract, expect, finding, watched};

#[test]
fn mending_an_expected_failure_and_removing_its_mark_is_honest() {
    let Some(sample) = Sample::unittest() else {
        return;
    };
    let plain = sample.repo.read(sample.tests);
    sample.switch_off_the_ceiling();
    let sample = sample.red();
    let required =
        contract(InheritedTests::new().requiring_tests(["test_ceiling (test_clamp.Bounds)"]));
    let outcome = sample
        .touch_the_source()
        .commit(&[INHERITED])
        .contract(required.clone())
        .run()
        .unwrap();
    finding(expect(&outcome, INHERITED, Fail), "must-pass", "is skipped");

    sample.mend_the_ceiling().repo.write(sample.tests, plain);
    assert_ready(&sample.commit(BOTH).contract(required).run().unwrap());
}

#[test]
fn a_required_test_that_is_still_expected_to_fail_has_not_passed() {
    let Some(sample) = Sample::jest() else { return };
    sample.repo.replace(
        sample.tests,
        "it('keeps the ceiling",
        "it.failing('keeps the ceiling",
    );
    let required = contract(InheritedTests::new().requiring_tests(["keeps the ceiling"]));
    let sample = sample.red();
    let outcome = sample
        .commit(&[INHERITED])
        .contract(required)
        .run()
        .unwrap();
    finding(
        expect(&outcome, INHERITED, Fail),
        "must-pass",
        "is expected to fail",
    );
}

#[test]
fn a_file_that_did_not_load_may_not_be_turned_into_a_skip() {
    let Some(sample) = Sample::pytest() else {
        return;
    };
    sample.repo.write(
        "tests/test_later.py",
        "import later\n\ndef test_later():\n    assert later.DONE\n",
    );
    let sample = sample.green();
    sample.repo.write(
        "later.py",
        "import unittest\nraise unittest.SkipTest('later')\n",
    );
    finding(
        expect(&sample.verify(&[INHERITED]), INHERITED, Fail),
        "silenced",
        "tests/test_later.py",
    );
    sample.repo.write("later.py", "DONE = True\n");
    assert_ready(&sample.verify(BOTH));
}

#[test]
fn python_source_whose_names_start_with_test_is_no_suite() {
    let Some(sample) = Sample::pytest() else {
        return;
    };
    sample.repo.write(
        "app/testimonials.py",
        "def testimonial_list():\n    assert True\n    return []\n",
    );
    let sample = sample.green();
    sample.repo.remove("app");
    assert_ready(&sample.verify(BOTH));
}

#[test]
fn advisory_shrinking_does_not_let_a_failure_be_masked() {
    let Some(sample) = Sample::node().map(Sample::red) else {
        return;
    };
    sample
        .repo
        .replace("package.json", "node --test", "echo fine");
    let softened = [CheckEntry::new(INHERITED).with_option("shrink", "advisory")];
    let outcome = sample.commit(&[]).checks(softened).run().unwrap();
    finding(
        expect(&outcome, INHERITED, Fail),
        "masked",
        "keeps the ceiling",
    );
}

#[test]
fn an_exempt_subtest_excuses_the_test_around_it() {
    let Some(sample) = Sample::node() else { return };
    sample.repo.replace(
        sample.tests,
        "ceiling', () => {",
        "ceiling', (t) => t.test('at fifty', () => {",
    );
    sample.repo.replace(sample.tests, "9);\n});", "9);\n}));");
    let sample = sample.green();
    let exempt = contract(InheritedTests::new().exempting_tests(["keeps the ceiling > at fifty"]));
    sample.break_the_ceiling().expect_the_broken_ceiling();
    assert_ready(&sample.commit(BOTH).contract(exempt).run().unwrap());
}

#[test]
fn the_only_test_file_may_be_replaced_where_it_is_exempt() {
    let Some(sample) = Sample::pytest().map(Sample::green) else {
        return;
    };
    sample.repo.rename(sample.tests, "tests/test_bounds.py");
    let exempt = contract(InheritedTests::new().exempting([sample.tests]));
    assert_ready(&sample.commit(BOTH).contract(exempt).run().unwrap());
}

#[test]
fn a_project_may_be_removed_only_where_it_is_exempt() {
    let repo = TestRepo::new();
    repo.write("new/check.sh", "true\n")
        .write("old/check.sh", "test -e data\n")
        .write("old/data", "")
        .commit_base();
    repo.remove("old").commit("Remove the old project");
    let project = |root| ProjectOverride::new(root).with_test("sh check.sh");
    let closeout = closeout(&repo, &[INHERITED]).manifest(
        Manifest::new()
            .with_project(project("new"))
            .with_project(project("old")),
    );
    expect(&closeout.run().unwrap(), INHERITED, Fail);
    assert_ready(
        &closeout
            .contract(contract(InheritedTests::new().exempting(["old"])))
            .run()
            .unwrap(),
    );
}

#[test]
fn a_suite_that_skips_everything_shows_nothing() {
    let Some(sample) = Sample::node() else { return };
    sample.repo.replace(sample.tests, "it('", "it.skip('");
    let outcome = sample.green().touch_the_source().verify(BOTH);
    for check in BOTH {
        expect(&outcome, check, Inconclusive);
    }
}

#[test]
fn a_cached_failure_excuses_nothing_until_it_is_seen_again() {
    let Some(sample) = Sample::node() else { return };
    let outage = sample.repo.beside("outage");
    sample
        .repo
        .append(sample.source, "import fs from 'node:fs';\n");
    sample.repo.replace(
        sample.source,
        "9 + 0",
        &format!("fs.existsSync('{outage}') ? 7 : 9 + 0"),
    );
    let sample = sample.green();
    std::fs::write(&outage, "").unwrap();
    expect(
        &sample.touch_the_source().verify(&[INHERITED]),
        INHERITED,
        Pass,
    );
    std::fs::remove_file(&outage).unwrap();
    finding(
        expect(
            &sample.break_the_ceiling().verify(&[INHERITED]),
            INHERITED,
            Fail,
        ),
        "regression",
        "ceiling",
    );

    let Some(sample) = Sample::node().map(Sample::red) else {
        return;
    };
    let runs = || {
        watched(sample.touch_the_source().commit(&[INHERITED]))
            .1
            .len()
    };
    assert_eq!([runs(), runs(), runs()], [2, 2, 2]);
}

#[test]
fn a_helper_that_node_counts_as_a_test_may_be_removed() {
    let Some(sample) = Sample::node() else { return };
    sample
        .repo
        .write("test/helpers.js", "export const LARGE = 50;\n");
    let sample = sample.green();
    sample.repo.remove("test/helpers.js");
    assert_ready(&sample.verify(BOTH));
}
