//! Coverage thresholds fail a run unless they are waived.

use std::process::Command;

use hostcheck_runners::{CoverageFloor, RunEnding};
use hostcheck_testkit::tools;

use crate::node_support::{Runner, SOURCE, host_with};
use crate::support::{Files, Host, assert_whole};

const PASSING: &str = "it('adds', () => assert.equal(cart.total, 5));";

fn half_covered(runner: Runner, script: &str) -> Files {
    let source =
        "module.exports = { total: 5 };\nmodule.exports.unused = function () {\n  return 1;\n};\n";
    runner.project(script, PASSING).with(SOURCE, source)
}

#[track_caller]
fn assert_waivable(host: &mut Host, files: &Files) {
    for (floor, status) in [(CoverageFloor::Enforced, 1), (CoverageFloor::Waived, 0)] {
        host.floor = floor;
        let run = host.run(files);
        assert_whole(&run, &["Passed test/cart.test.js::adds"]);
        assert_eq!(run.command.ending, RunEnding::Exited(status), "{run:#?}");
    }
}

#[test]
fn jest() {
    let Some(mut host) = Runner::Jest.host() else {
        return;
    };
    let config = "module.exports = { coverageThreshold: { global: { lines: 100 } } };";
    let files = half_covered(Runner::Jest, "jest --coverage").with("jest.config.js", config);
    assert_waivable(&mut host, &files);
}

#[test]
fn vitest() {
    let Some(modules) = tools::npm_packages(&[tools::VITEST, tools::VITEST_COVERAGE]) else {
        return;
    };
    let mut host = Host::new();
    modules.link_into(&host.worktree);
    let script = "vitest run --coverage --coverage.thresholds.100";
    assert_waivable(&mut host, &half_covered(Runner::Vitest, script));
}

#[test]
fn c8_and_nyc_by_flag_and_by_command() {
    for (package, name) in [(tools::C8, "c8"), (tools::NYC, "nyc")] {
        let Some(mut host) = host_with(&[tools::MOCHA, package]) else {
            return;
        };
        // The waived run passes only if none of the three checks the threshold.
        let script = format!(
            "{name} --check-coverage --lines 100 mocha && {name} report --check-coverage --lines 100 && {name} check-coverage --lines 100"
        );
        assert_waivable(&mut host, &half_covered(Runner::Mocha, &script));
    }
}

#[test]
fn node_test_does_not_measure_the_hooks_and_waives_its_thresholds_where_it_has_them() {
    let Some(mut host) = Runner::NodeTest.host() else {
        return;
    };
    let script = "node --test --experimental-test-coverage";
    let output = host
        .run(&half_covered(Runner::NodeTest, script))
        .command
        .output;
    assert!(
        output.contains("cart.js") && !output.contains("preload.cjs"),
        "{output}"
    );
    let flag = "--test-coverage-lines=100";
    if Command::new("node")
        .args([flag, "-e", "0"])
        .output()
        .unwrap()
        .status
        .success()
    {
        assert_waivable(
            &mut host,
            &half_covered(Runner::NodeTest, &format!("{script} {flag}")),
        );
    }
}
