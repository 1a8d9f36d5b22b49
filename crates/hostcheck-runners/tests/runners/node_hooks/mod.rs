//! Runners whose tests are not written with `describe` and `it`, each held to the same rules.

/// The tests that every runner must pass.
macro_rules! common_tests {
    ($sample:ident) => {
        #[test]
        fn reports_every_test() {
            $sample.reports_every_test();
        }

        #[test]
        fn never_passes_a_run_that_was_cut_short() {
            $sample.never_passes_a_run_that_was_cut_short();
        }
    };
}

mod ava;
mod bun;
mod node_tap;
mod uvu;

use std::collections::BTreeSet;
use std::fs;

use hostcheck_project::Ecosystem;
use hostcheck_project::runners::Runner;
use hostcheck_runners::{RunEnding, SuiteRun};

use crate::node_support::{SOURCE, TESTS, host_with, package};
use crate::support::{Files, Host, assert_whole, named, outcomes, unfinished};

/// How to write and run tests for one runner.
struct Sample {
    name: &'static str,
    package: &'static str,
    command: &'static str,
    /// The same, told to stop at the first failure.
    bailing: &'static str,
    /// Starts a test file, on one line, and defines `test`.
    header: &'static str,
    /// Ends a test file.
    footer: &'static str,
    /// Ends the body of a test that passes, where one must assert something.
    pass: &'static str,
}

impl Sample {
    fn host(&self) -> Option<Host> {
        host_with(&[self.package])
    }

    fn test_file(&self, body: &str) -> String {
        let common = "const assert = require('assert'); const cart = require('../src/cart.js');";
        format!("{} {common}\n{body}\n{}", self.header, self.footer)
    }

    /// A test that passes unless `work` throws.
    fn test(&self, name: &str, work: &str) -> String {
        format!(
            "test('{name}', async (t) => {{ {work}; {} }});\n",
            self.pass
        )
    }

    fn project(&self, script: &str, body: &str) -> Files {
        package(script)
            .with(SOURCE, "exports.total = 5; exports.work = () => {};\n")
            .with(TESTS, self.test_file(body))
    }

    /// Two files, the first of which fails, under the flag that would stop there.
    fn reports_every_test(&self) {
        let Some(host) = self.host() else { return };
        let starts_a_runner = "assert.equal(require('child_process').spawnSync('node', ['--test', 'inner.js']).status, 1)";
        let body = [
            self.test("breaks", "assert.equal(cart.total, 6, 'wrong total')"),
            self.test("prints", "console.log('building')"),
            self.test("starts one", starts_a_runner),
        ];
        let files = self
            .project(self.bailing, &body.concat())
            .with(
                "inner.js",
                "require('node:test')('inner', () => { throw 1; });",
            )
            .with(
                "test/more.test.js",
                self.test_file(&self.test("breaks", "")),
            );
        let run = host.run(&files);
        assert_whole(
            &run,
            &[
                "Failed test/cart.test.js::breaks",
                "Passed test/cart.test.js::prints",
                "Passed test/cart.test.js::starts one",
                "Passed test/more.test.js::breaks",
            ],
        );
        assert_eq!(runners(&run), [self.name]);
        assert_eq!(run.command.ending, RunEnding::Exited(1));
        let failed = named(&run, "test/cart.test.js::breaks");
        assert_eq!(failed.place, Some((TESTS.to_owned(), 2)), "{failed:?}");
        let message = failed.message.as_deref().unwrap();
        assert!(
            message.contains("wrong total") && !message.contains("/stage"),
            "{message}"
        );

        // A test's id does not depend on which other files there are.
        let run = host.run(&self.project(self.command, &self.test("prints", "")));
        assert_whole(&run, &["Passed test/cart.test.js::prints"]);
    }

    fn never_passes_a_run_that_was_cut_short(&self) {
        let Some(host) = self.host() else { return };
        let body = self.test("first", "") + &self.test("second", "cart.work()");
        let files = self.project(self.command, &body);
        for source in ["process.exit(0);", "exports.work = () => process.exit(0);"] {
            let run = host.run(&files.with(SOURCE, source));
            assert_eq!(unfinished(&run).len(), 1, "{run:#?}");
            assert!(
                !outcomes(&run).contains(&format!("Passed {TESTS}::second")),
                "{run:#?}"
            );
        }
        let run = host.run(&files.with(SOURCE, "throw new Error('no ' + 'cart');"));
        assert!(
            run.errors().any(|error| error.message.contains("no cart")),
            "{run:#?}"
        );
        assert_eq!(outcomes(&run), [""; 0]);
    }
}

pub(crate) fn runners(run: &SuiteRun) -> Vec<&str> {
    run.reports
        .iter()
        .map(|report| report.runner.name())
        .collect()
}

#[test]
fn each_descriptor_has_its_hook_and_each_hook_its_descriptor() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/runner/node/hooks");
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    // A hook is a file that starts a report, under its runner's name.
    let hooks: BTreeSet<(String, String)> = files
        .filter_map(|file| {
            let text = fs::read_to_string(file.path()).unwrap();
            let name = text.split_once("Report.start('")?.1.split('\'').next()?;
            Some((file.file_name().into_string().unwrap(), name.to_owned()))
        })
        .collect();
    let described = Runner::all_of(Ecosystem::Node)
        .filter_map(|runner| Some((runner.hook?.to_owned(), runner.name.to_owned())));
    assert_eq!(hooks, described.collect());
}
