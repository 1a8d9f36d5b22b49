use hostcheck_runners::Mode;
use hostcheck_testkit::tools;

use super::{Sample, runners};
use crate::node_support::{TESTS, package};
use crate::support::{assert_whole, named, outcomes, unfinished};

const SAMPLE: Sample = Sample {
    name: "ava",
    package: tools::AVA,
    command: "ava --timeout=10m",
    bailing: "ava --timeout=10m --fail-fast --serial",
    header: "const test = require('ava');",
    footer: "",
    pass: "t.pass();",
};

common_tests!(SAMPLE);

#[test]
fn skips_known_bugs_and_snapshots_under_any_reporter_and_worker() {
    let Some(host) = SAMPLE.host() else { return };
    let body = "test.skip('later', (t) => t.fail()); test.todo('soon');
        test.failing('broken', (t) => t.fail()); test.failing('mended', (t) => t.pass());
        test('snapshot', (t) => t.snapshot(1)); test('unequal', (t) => t.is(1, 20));";
    for flags in ["--tap", "--no-worker-threads"] {
        let run = host.run(&SAMPLE.project(&format!("{} -u {flags}", SAMPLE.command), body));
        assert_whole(
            &run,
            &[
                "Passed test/cart.test.js::broken",
                "Skipped test/cart.test.js::later",
                "Failed test/cart.test.js::mended",
                "Failed test/cart.test.js::snapshot",
                "Skipped test/cart.test.js::soon",
                "Failed test/cart.test.js::unequal",
            ],
        );
        assert_eq!(runners(&run), ["ava"]);
        let known = run.tests().filter(|test| test.mode == Mode::KnownBug);
        assert_eq!(
            known
                .map(|test| test.passed_unexpectedly)
                .collect::<Vec<_>>(),
            [false, true]
        );
        let message = &named(&run, "test/cart.test.js::unequal").message;
        assert!(message.as_ref().unwrap().contains("20"), "{message:?}");
    }
}

#[test]
fn a_failing_hook_or_a_repeated_title_is_an_error_of_its_file() {
    let Some(host) = SAMPLE.host() else { return };
    let test = SAMPLE.test("adds", "");
    for (more, words) in [
        (
            "test.before(() => { throw new Error('no database'); });",
            "no database",
        ),
        (&test, "Duplicate test title"),
    ] {
        let run = host.run(&SAMPLE.project(SAMPLE.command, &format!("{test}{more}")));
        let error = run.errors().next().unwrap();
        assert!(
            error.scope.as_deref() == Some(TESTS) && error.message.contains(words),
            "{run:#?}"
        );
        assert!(
            outcomes(&run).is_empty() && unfinished(&run).is_empty(),
            "{run:#?}"
        );
    }
    assert_whole(&host.run(&package(SAMPLE.command)), &[]);
}

#[test]
fn version_3_reports_too() {
    let old = Sample {
        package: "ava@3.15.0",
        ..SAMPLE
    };
    let Some(host) = old.host() else { return };
    let body = "test('equal', (t) => t.is(1, 1)); test('unequal', (t) => t.is(1, 20));";
    assert_whole(
        &host.run(&old.project(old.bailing, body)),
        &[
            "Passed test/cart.test.js::equal",
            "Failed test/cart.test.js::unequal",
        ],
    );
}
