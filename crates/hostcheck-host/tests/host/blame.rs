//! Only what the unit caused is blamed on it.

use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass, Skipped};
use hostcheck_protocol::{Manifest, ProjectOverride, Severity, Workload};
use hostcheck_testkit::{TestRepo, tools};

use crate::samples::Sample;
use crate::support::{
    BOTH, INHERITED, assert_ready, closeout, expect, expect_open, finding, testing_with,
    with_scripts, write_package,
};

#[test]
fn a_known_test_failure_is_let_be_only_on_the_callers_word() {
    let Some(sample) = Sample::node().map(Sample::red) else {
        return;
    };
    let closeout = sample.touch_the_source().commit(BOTH);
    let refused = closeout.run().unwrap();
    finding(
        expect(&refused, "run_tests", Fail),
        "test-failed",
        "as it does at the base",
    );
    assert!(refused.repair_hint().contains("at the base too"));
    assert_ready(&closeout.allow_known_failures().run().unwrap());

    sample
        .repo
        .append(sample.tests, "it('is new', () => assert.fail());\n");
    let outcome = sample.commit(BOTH).allow_known_failures().run().unwrap();
    let evidence = expect(&outcome, "run_tests", Fail);
    let severity = |name| finding(evidence, "test-failed", name).severity;
    assert_eq!(
        [severity("is new"), severity("ceiling")],
        [Severity::Blocking, Severity::Advisory]
    );
}

#[test]
fn a_known_failure_that_stops_the_run_is_not_let_be() {
    let Some(sample) = Sample::pytest() else {
        return;
    };
    sample.repo.append(
        sample.tests,
        "\ndef test_after():\n    __import__('os')._exit(1)\n",
    );
    let closeout = sample.red();
    let closeout = closeout
        .touch_the_source()
        .commit(&["run_tests"])
        .allow_known_failures();
    let outcome = closeout.run().unwrap();
    expect(&outcome, "run_tests", Inconclusive);
}

#[test]
fn a_green_run_that_is_cut_short_is_blamed_only_if_the_bases_is_whole() {
    let exit = "\ndef test_after():\n    __import__('os')._exit(0)\n";
    let Some(shared) = Sample::pytest() else {
        return;
    };
    shared.repo.append(shared.tests, exit);
    let outcome = shared.green().touch_the_source().verify(&["run_tests"]);
    let evidence = expect(&outcome, "run_tests", Inconclusive);
    assert!(
        evidence.observation.contains("at the base"),
        "{evidence:#?}"
    );

    let Some(new) = Sample::pytest().map(Sample::green) else {
        return;
    };
    new.repo.append(new.tests, exit);
    expect(&new.verify(&["run_tests"]), "run_tests", Fail);
}

#[test]
fn a_bare_status_that_the_base_shares_says_so_and_is_never_let_be() {
    let repo = TestRepo::new();
    repo.write("a", "").commit_base();
    repo.write("a", "1").commit("Change");
    let closeout = closeout(&repo, &["run_tests"]).manifest(testing_with("exit 4"));
    assert!(
        closeout
            .run()
            .unwrap()
            .repair_hint()
            .contains("at the base too")
    );
    expect(
        &closeout.allow_known_failures().run().unwrap(),
        "run_tests",
        Inconclusive,
    );
}

#[test]
fn the_standard_workload_runs_any_failure_once_more() {
    let repo = TestRepo::new();
    repo.write("a", "").commit_base();
    repo.write("a", "1").commit("Change");
    let once = |name| {
        let marker = repo.beside(name);
        format!("! test -s a || test -e {marker} || {{ touch {marker}; exit 1; }}")
    };
    let with = |test, lint| {
        let project = ProjectOverride::new(".")
            .with_test(once(test))
            .with_check("lint", once(lint));
        closeout(&repo, &["run_checks", "run_tests", INHERITED])
            .manifest(Manifest::new().with_project(project))
    };
    let outcome = with("t1", "l1").run().unwrap();
    assert_eq!(outcome.workload.as_ref().unwrap().name, "standard");
    for check in ["run_checks:lint", "run_tests", INHERITED] {
        finding(expect(&outcome, check, Pass), "flaky", "and then succeeded");
    }
    let outcome = with("t2", "l2")
        .workload(Workload::software())
        .run()
        .unwrap();
    for check in ["run_checks:lint", "run_tests", INHERITED] {
        expect(&outcome, check, Fail);
    }
}

#[test]
fn data_that_a_check_script_reads_is_checked_as_the_unit_left_it_too() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    with_scripts(repo, r#""lint": "node scripts/validate.js""#);
    let script = "import fs from 'node:fs';\nJSON.parse(fs.readFileSync('shop.json'));\n";
    repo.write("scripts/validate.js", script)
        .write("shop.json", "{}")
        .commit_base();
    repo.write("shop.json", "{").commit("Change");
    expect(
        &closeout(repo, &["run_checks"]).run().unwrap(),
        "run_checks:lint",
        Fail,
    );
}

#[test]
fn a_configured_linter_that_is_not_installed_is_skipped() {
    let Some(sample) = Sample::unittest() else {
        return;
    };
    let Some(venv) = tools::pip_packages(&[tools::PYTEST]) else {
        return;
    };
    venv.link_into(sample.repo.path());
    sample.repo.write(".isort.cfg", "[settings]\n");
    let outcome = sample
        .green()
        .touch_the_source()
        .verify(&["run_checks", "run_tests"]);
    finding(
        expect(&outcome, "run_checks:isort", Skipped),
        "tool-missing",
        "isort",
    );
    assert_ready(&outcome);
}

#[test]
fn a_file_that_does_not_load_at_the_base_either_is_named_with_the_way_to_let_it_be() {
    let Some(sample) = Sample::pytest() else {
        return;
    };
    sample
        .repo
        .write("tests/test_old.py", "raise TypeError('too old')\n");
    let sample = sample.green();
    let closeout = sample.touch_the_source().commit(BOTH);
    let words = ["2 tests passed", "too old", "--allow-known-failures"];
    expect_open(&closeout.run().unwrap(), "run_tests", &words);
    assert_ready(&closeout.allow_known_failures().run().unwrap());
}

const RANDOM_NAMES: &str = "[__import__('uuid').uuid4().hex for _ in source.SIZES]";

/// A suite with a test whose parameters are `cases`, which may use `run`: 1 in its first run, then 2.
fn with_cases(cases: &str) -> Option<Sample> {
    let sample = Sample::pytest()?;
    let runs = sample.repo.beside("runs");
    let test = format!(
        "\nimport clamp as source\n
with open({runs:?}, 'a') as runs:\n    runs.write('.')\n    run = runs.tell()\n
@pytest.mark.parametrize('case', {cases})\ndef test_drawn(case):\n    if not source.OPEN:\n        pytest.skip()\n    assert source.SOUND\n"
    );
    sample.repo.append(sample.tests, &test);
    sample.repo.append(
        sample.source,
        "SIZES = [1, 2, 3]\nOPEN = True\nSOUND = True\n",
    );
    Some(sample.green())
}

#[test]
fn cases_that_the_base_draws_by_chance_too_may_be_missing() {
    for cases in ["range(20 - run)", RANDOM_NAMES] {
        let Some(sample) = with_cases(cases) else {
            return;
        };
        let outcome = sample.touch_the_source().verify(&[INHERITED]);
        finding(expect(&outcome, INHERITED, Pass), "flaky", "by chance");
    }
}

#[test]
fn cases_that_the_unit_leaves_out_skips_or_breaks_are_blamed() {
    let beside_a_series = "['s' * size for size in source.SIZES] + list(range(20 - run))";
    let skipped_once = "[pytest.param(n, marks=pytest.mark.skipif(run > 2 and n == 1, reason='')) for n in source.SIZES]";
    for (cases, old, new) in [
        ("source.SIZES", "2, 3]", "2]"),
        (beside_a_series, "2, 3]", "2]"),
        (&beside_a_series.replace("'s'", "100"), "2, 3]", "2]"),
        (skipped_once, "2, 3]", "2]"),
        (RANDOM_NAMES, "2, 3]", "2]"),
        (RANDOM_NAMES, "OPEN = True", "OPEN = False"),
        (RANDOM_NAMES, "SOUND = True", "SOUND = False"),
    ] {
        let Some(sample) = with_cases(cases) else {
            return;
        };
        sample.repo.replace(sample.source, old, new);
        let outcome = sample.verify(&[INHERITED]);
        let evidence = expect(&outcome, INHERITED, Fail);
        finding(evidence, "regression", "test_drawn");
    }
}
