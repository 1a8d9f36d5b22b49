use super::{Sample, runners};
use crate::node_support::{SOURCE, package};
use crate::support::{assert_whole, unfinished};

const SAMPLE: Sample = Sample {
    name: "uvu",
    package: hostcheck_testkit::tools::UVU,
    command: "uvu test",
    bailing: "uvu test --bail",
    header: "const { suite, test } = require('uvu');",
    footer: "test.run();",
    pass: "",
};

common_tests!(SAMPLE);

#[test]
fn suites_skips_and_hooks_with_or_without_the_command_line() {
    let Some(host) = SAMPLE.host() else { return };
    let tests = "import { suite } from 'uvu'; import * as assert from 'uvu/assert';
        const cart = suite('cart');
        cart('same', () => {}); cart('same', () => assert.is(1, 2)); cart.skip('later', () => {});
        cart.run();
        const tax = suite('tax');
        tax.before.each(() => { throw new Error('no rate'); });
        tax.only('chosen', () => {}); tax('other', () => {});
        tax.run();";
    for script in ["uvu test", "node test/a.mjs"] {
        let run = host.run(&package(script).with("test/a.mjs", tests));
        assert_whole(
            &run,
            &[
                "Skipped test/a.mjs::cart::(skipped)",
                "Passed test/a.mjs::cart::same",
                "Failed test/a.mjs::cart::same #2",
                "Failed test/a.mjs::tax::chosen",
                "Skipped test/a.mjs::tax::other",
            ],
        );
        assert_eq!(runners(&run), ["uvu"]);
    }
}

#[test]
fn tests_that_uvu_drops_without_failing_leave_the_report_unfinished() {
    let Some(host) = SAMPLE.host() else { return };
    let tests = SAMPLE.test("first", "await cart.work()") + &SAMPLE.test("second", "");
    for (work, hook) in [
        ("throw 1", ""),
        ("return new Promise(() => {})", ""),
        ("", "test.before(() => { throw new Error(); });"),
    ] {
        let files = SAMPLE.project(SAMPLE.command, &format!("{tests}{hook}"));
        let run = host.run(&files.with(SOURCE, format!("exports.work = () => {{ {work} }};")));
        assert_eq!(unfinished(&run).len(), 1, "{run:#?}");
    }
}
