use hostcheck_runners::{CoverageFloor, RunEnding};
use hostcheck_testkit::tools;

use super::{SOURCE, Sample, runners};
use crate::node_support::package;
use crate::support::{assert_whole, unfinished};

const SAMPLE: Sample = Sample {
    name: "node-tap",
    package: tools::TAP,
    command: "tap --timeout=0 --disable-coverage",
    bailing: "tap --timeout=0 --disable-coverage --bail -j1",
    header: "const tap = require('tap'); const { test } = tap;",
    footer: "",
    pass: "t.pass();",
};

common_tests!(SAMPLE);

#[test]
fn subtests_and_outer_assertions_are_tests_with_or_without_the_command_line() {
    let Some(host) = SAMPLE.host() else { return };
    let body = "tap.equal(cart.total, 5, 'outside');
        test('cart', async (t) => {
            t.test('same', async (t) => { t.ok(1); t.ok(2); });
            t.test('same', async (t) => { t.ok(1); t.equal(1, 2); });
            t.test('later', { skip: true }, async (t) => t.fail());
            t.todo('soon');
        });
        test('snapshot', async (t) => t.matchSnapshot(1));";
    for script in [
        "tap --timeout=0 --snapshot -R dot",
        "TAP_SNAPSHOT=1 TAP_BAIL=1 node test/cart.test.js",
    ] {
        let run = host.run(&SAMPLE.project(script, body));
        assert_whole(
            &run,
            &[
                "Passed test/cart.test.js::outside",
                "Failed test/cart.test.js::snapshot",
                "Skipped test/cart.test.js::cart::later",
                "Passed test/cart.test.js::cart::same",
                "Failed test/cart.test.js::cart::same #2",
                "Skipped test/cart.test.js::cart::soon",
            ],
        );
        assert_eq!(runners(&run), ["node-tap"]);
    }
    assert_whole(&host.run(&package("tap")), &[]);
}

#[test]
fn its_coverage_floor_is_waived() {
    let Some(mut host) = SAMPLE.host() else {
        return;
    };
    let files = SAMPLE.project("tap --timeout=0", &SAMPLE.test("adds", ""));
    for (floor, status) in [(CoverageFloor::Enforced, 1), (CoverageFloor::Waived, 0)] {
        host.floor = floor;
        let run = host.run(&files);
        assert_whole(&run, &["Passed test/cart.test.js::adds"]);
        assert_eq!(run.command.ending, RunEnding::Exited(status), "{run:#?}");
    }
}

#[test]
fn an_old_version_reports_under_any_reporter() {
    let sample = Sample {
        package: tools::OLD_TAP,
        ..SAMPLE
    };
    let Some(host) = sample.host() else { return };
    let body = "test('adds', async (t) => t.ok(1)); test('breaks', async (t) => t.ok(0));";
    for script in ["tap -t0 -R classic", "tap -t0 --no-coverage"] {
        let run = host.run(&sample.project(script, body));
        let tests = [
            "Passed test/cart.test.js::adds",
            "Failed test/cart.test.js::breaks",
        ];
        assert_whole(&run, &tests);
        assert_eq!(runners(&run), ["node-tap"]);
    }
    let unrecorded = "test('snapshot', async (t) => t.matchSnapshot(1));";
    let run = host.run(&sample.project("tap -t0 --snapshot --no-coverage", unrecorded));
    assert_whole(&run, &["Failed test/cart.test.js::snapshot"]);
    let cut_short = "tap.pass('loads'); cart.exit();";
    let files = sample.project("tap -t0 -R dot --no-coverage", cut_short);
    let run = host.run(&files.with(SOURCE, "exports.exit = () => process.exit(0);"));
    assert_eq!(unfinished(&run).len(), 1, "{run:#?}");
}
