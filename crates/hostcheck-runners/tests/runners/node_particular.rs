//! What is particular to one Node runner or one way of starting it.

use hostcheck_project::Override;
use hostcheck_runners::{Mode, RunnerName, Status};
use hostcheck_testkit::tools;

use crate::node_support::{Runner, SOURCE, TESTS, host_with};
use crate::support::{assert_whole, named, outcomes, unfinished};

const PASSING: &str = "it('adds', () => assert.equal(cart.total, 5));";
const PASSED: &str = "Passed test/cart.test.js::adds";

#[test]
fn node_test_counts_parents_scripts_and_shared_tests_under_the_file_that_ran() {
    let Some(host) = Runner::NodeTest.host() else {
        return;
    };
    let body = "it('parent', async (t) => { await t.test('child', () => {}); });
        it('soon', { todo: true }, () => assert.fail());
        require('../shared.js');";
    let files = Runner::NodeTest
        .project("node --test --test-force-exit", body)
        .with("shared.js", "require('node:test')('shared', () => {});")
        .with("test/good.js", "process.exit(0);")
        .with("test/bad.js", "process.exitCode = 1;");
    let expected = [
        "Failed test/bad.js::bad.js",
        "Passed test/cart.test.js::parent",
        "Passed test/cart.test.js::shared",
        "Skipped test/cart.test.js::soon",
        "Passed test/cart.test.js::parent::child",
        "Passed test/good.js::good.js",
    ];
    assert_whole(&host.run(&files), &expected);
}

#[test]
fn node_test_is_found_without_its_flag() {
    let Some(host) = Runner::NodeTest.host() else {
        return;
    };
    let api = "require('node:test').run({ files: ['test/cart.test.js'] }).resume();";
    for script in [
        "node test/cart.test.js",
        "node api.js",
        "node -r ./src/cart.js --test",
    ] {
        let files = Runner::NodeTest
            .project(script, PASSING)
            .with("api.js", api);
        assert_whole(&host.run(&files), &[PASSED]);
        assert_eq!(
            unfinished(&host.run(&files.with(SOURCE, "process.exit(0);"))).len(),
            1
        );
    }
}

#[test]
fn node_test_reports_without_isolation_where_node_has_the_flag() {
    let Some(host) = Runner::NodeTest.host() else {
        return;
    };
    let script = "node --test $(node --test-isolation=none -p \"'--test-isolation=none'\")";
    assert_whole(
        &host.run(&Runner::NodeTest.project(script, PASSING)),
        &[PASSED],
    );
}

#[test]
fn a_failing_hook_is_an_error() {
    for (runner, after) in [
        (Runner::NodeTest, "require('node:test').after"),
        (Runner::Mocha, "after"),
    ] {
        let Some(host) = runner.host() else { return };
        let body = format!(
            "describe('cart', () => {{ {after}(() => {{ throw new Error('no cleanup'); }}); {PASSING} }});"
        );
        let run = host.run(&runner.project(runner.command(), &body));
        assert_eq!(outcomes(&run), ["Passed test/cart.test.js::cart::adds"]);
        assert!(
            run.errors()
                .any(|e| e.scope.as_deref() == Some(TESTS) && e.message.contains("no cleanup")),
            "{run:?}"
        );
    }
}

#[test]
fn an_expected_failure_is_a_known_bug_and_a_missing_snapshot_fails() {
    for (runner, script, word) in [
        (Runner::Jest, "jest -u --ci=false", "failing"),
        (Runner::Vitest, "vitest run -u", "fails"),
    ] {
        let Some(host) = runner.host() else { return };
        let body = format!(
            "it.{word}('inverted', () => assert.fail()); it.{word}('mended', () => {{}}); it('snapshot', () => {{ expect(1).toMatchSnapshot(); }});"
        );
        let run = host.run(&runner.project(script, &body));
        assert_whole(
            &run,
            &[
                "Passed test/cart.test.js::inverted",
                "Failed test/cart.test.js::mended",
                "Failed test/cart.test.js::snapshot",
            ],
        );
        assert_eq!(
            run.tests()
                .map(|test| (test.mode, test.passed_unexpectedly))
                .collect::<Vec<_>>(),
            [
                (Mode::KnownBug, false),
                (Mode::KnownBug, true),
                (Mode::Normal, false)
            ]
        );
    }
}

#[test]
fn parallel_workers_and_a_second_runner_all_report() {
    let Some(host) = host_with(&[tools::MOCHA]) else {
        return;
    };
    let files = Runner::Mocha
        .project(
            "mocha --parallel --jobs 2 && node --test more/a.js",
            PASSING,
        )
        .with(
            "test/b.js",
            "describe('b', () => { it('same', () => {}); it('same', () => {}); it('later'); });",
        )
        .with("more/a.js", Runner::NodeTest.test_file(PASSING));
    let run = host.run(&files);
    let expected = [
        "Passed more/a.js::adds",
        "Skipped test/b.js::b::later",
        "Passed test/b.js::b::same",
        "Passed test/b.js::b::same #2",
        PASSED,
    ];
    assert_whole(&run, &expected);
    let runners: Vec<_> = run
        .reports
        .iter()
        .map(|report| report.runner.clone())
        .collect();
    assert_eq!(
        runners,
        [RunnerName::new("mocha"), RunnerName::new("node:test")]
    );
}

#[test]
fn coverage_wrappers_hide_nothing() {
    for (wrapper, script) in [(tools::C8, "c8 mocha"), (tools::NYC, "nyc mocha")] {
        let Some(host) = host_with(&[tools::MOCHA, wrapper]) else {
            return;
        };
        let run = host.run(&Runner::Mocha.project(script, PASSING));
        assert_whole(&run, &[PASSED]);
        assert!(
            run.command.output.contains("cart.js"),
            "{}",
            run.command.output
        );
    }
}

#[test]
fn a_dry_run_passes_nothing() {
    let Some(host) = Runner::Mocha.host() else {
        return;
    };
    let run = host.run(&Runner::Mocha.project("mocha --dry-run", PASSING));
    assert_whole(&run, &["Skipped test/cart.test.js::adds"]);
}

#[test]
fn tap_and_junit_that_repeat_a_report_are_not_counted_again() {
    let Some(host) = Runner::NodeTest.host() else {
        return;
    };
    let host = host.overriding(Override {
        junit: Some("r.xml".to_owned()),
        ..Override::default()
    });
    let script = "node --test --test-reporter=tap --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=r.xml";
    assert_whole(
        &host.run(&Runner::NodeTest.project(script, PASSING)),
        &[PASSED],
    );
}

#[test]
fn node_test_marks_known_bugs_where_node_has_them() {
    let Some(host) = Runner::NodeTest.host() else {
        return;
    };
    let body = "it('plain', () => {});
        it('broken', { expectFailure: true }, () => assert.fail());
        it('mended', { expectFailure: true }, () => {});";
    let run = host.run(&Runner::NodeTest.project("node --test", body));
    let facts: Vec<_> = run
        .tests()
        .map(|test| (test.mode, test.passed_unexpectedly))
        .collect();
    // An older Node ignores the option, and so fails the test that is broken.
    let expected = match named(&run, "test/cart.test.js::broken").status {
        Status::Failed => [(Mode::Normal, false); 3],
        _ => [
            (Mode::Normal, false),
            (Mode::KnownBug, false),
            (Mode::KnownBug, true),
        ],
    };
    assert_eq!(facts, expected, "{run:#?}");
}

#[test]
fn node_test_reports_under_the_permission_model() {
    let Some(host) = Runner::NodeTest.host() else {
        return;
    };
    let flag = "$(node --permission -p \"'--permission'\" || echo --experimental-permission)";
    let script = format!("node {flag} --allow-fs-read=\"$PWD\" test/cart.test.js");
    assert_whole(
        &host.run(&Runner::NodeTest.project(&script, PASSING)),
        &[PASSED],
    );
}

#[test]
fn mocha_3_reports_too() {
    let Some(host) = host_with(&["mocha@3.5.3"]) else {
        return;
    };
    let body =
        format!("describe('cart', () => {{ it('fails', () => assert.fail()); {PASSING} }});");
    assert_whole(
        &host.run(&Runner::Mocha.project("mocha --bail", &body)),
        &[
            "Passed test/cart.test.js::cart::adds",
            "Failed test/cart.test.js::cart::fails",
        ],
    );
}
