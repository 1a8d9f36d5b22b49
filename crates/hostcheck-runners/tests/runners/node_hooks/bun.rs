use hostcheck_runners::{CoverageFloor, Mode, RunEnding};
use hostcheck_testkit::{Scratch, tools};

use super::{Sample, runners};
use crate::node_support::{TESTS, host_with, package};
use crate::support::{Host, assert_whole, outcomes, testing_with};

const SAMPLE: Sample = Sample {
    name: "bun",
    package: tools::BUN,
    command: "bun test",
    bailing: "bun test --bail --timeout 600000",
    // In bun, a test that takes an argument waits for it to be called.
    header: "const b = require('bun:test'); const test = (name, body) => b.test(name, () => body());",
    footer: "",
    pass: "",
};

common_tests!(SAMPLE);

#[test]
fn groups_skips_known_bugs_hooks_and_snapshots() {
    let Some(host) = SAMPLE.host() else { return };
    let tests = r"import { afterAll, describe, expect, test } from 'bun:test';
        describe('a > b', () => {
            test('same', () => {});
            test('same', () => expect(1).toBe(2));
            describe('inner', () => { test.skip('later', () => {}); test.todo('soon'); });
            test('two\n<lines>', () => {});
            afterAll(() => { throw new Error('no cleanup'); });
        });
        test.failing('broken', () => { throw new Error(); });
        test.failing('mended', () => {});
        test('snapshot', () => expect(1).toMatchSnapshot());";
    let run = host.run(&package("bun test -u").with(TESTS, tests));
    assert_eq!(
        outcomes(&run),
        [
            "Passed test/cart.test.js::broken",
            "Failed test/cart.test.js::mended",
            "Failed test/cart.test.js::snapshot",
            "Passed test/cart.test.js::a > b::same",
            "Failed test/cart.test.js::a > b::same #2",
            "Passed test/cart.test.js::a > b::two\n<lines>",
            "Skipped test/cart.test.js::a > b::inner::later",
            "Skipped test/cart.test.js::a > b::inner::soon",
        ]
    );
    let known = run.tests().filter(|test| test.mode == Mode::KnownBug);
    assert_eq!(
        known
            .map(|test| test.passed_unexpectedly)
            .collect::<Vec<_>>(),
        [false, true]
    );
    let errors: Vec<_> = run.errors().collect();
    assert!(
        errors.len() == 1 && errors[0].message.contains("no cleanup"),
        "{run:#?}"
    );
    assert_eq!(run.reports[0].unfinished, None);
    assert_whole(&host.run(&package("bun test --pass-with-no-tests")), &[]);
}

#[test]
fn it_is_found_however_it_is_started_and_not_inside_a_test() {
    let Some(modules) = tools::npm_packages(&[tools::BUN]) else {
        return;
    };
    let nested = "require('child_process').spawnSync('bun', ['test', './inner.js'])";
    let files = SAMPLE
        .project(
            "bun test",
            &SAMPLE.test("adds", &format!("assert.equal({nested}.status, 1)")),
        )
        .with(
            "inner.js",
            "require('bun:test').test('inner', () => { throw 1; });",
        );
    let on_path = || host_with(&[]).unwrap().with_programs(&modules.bin());
    let programs = Scratch::new();
    for program in [tools::program("sh").unwrap(), modules.bin().join("bun")] {
        std::os::unix::fs::symlink(&program, programs.join(program.file_name().unwrap())).unwrap();
    }
    let mut without_node = Host::new();
    without_node
        .env
        .insert("PATH".into(), programs.path().to_string());
    let installed = || SAMPLE.host().unwrap();
    for (host, line) in [
        (without_node, "bun run test"),
        (on_path(), "npm test"),
        (on_path(), "bun run test"),
        (installed(), "bun run test"),
        (
            installed(),
            "node_modules/.bin/bun --smol test --reporter=junit --reporter-outfile r.xml && test -s r.xml",
        ),
    ] {
        let run = host.overriding(testing_with(line)).run(&files);
        assert_whole(&run, &["Passed test/cart.test.js::adds"]);
        assert_eq!(
            (runners(&run), &run.command.ending),
            (vec!["bun"], &RunEnding::Exited(0))
        );
    }
}

#[test]
fn its_coverage_floor_is_waived_and_its_other_settings_stay() {
    let Some(mut host) = SAMPLE.host() else {
        return;
    };
    let files = SAMPLE
        .project(
            "bun test",
            &SAMPLE.test("adds", "assert(globalThis.loaded)"),
        )
        .with("setup.js", "globalThis.loaded = true;")
        .with(
            "bunfig.toml",
            "[test]\npreload = ['./setup.js']\ncoverage = true\ncoverageThreshold = 1.0\n",
        );
    assert_eq!(host.run(&files).command.ending, RunEnding::Exited(1));
    host.floor = CoverageFloor::Waived;
    let run = host.run(&files);
    assert_whole(&run, &["Passed test/cart.test.js::adds"]);
    assert_eq!(run.command.ending, RunEnding::Exited(0));
}
